// The containers of other libraries, known by their shape, so that none of those libraries is imported.

import { type ArrowTable, type ArrowVector, arrowColumn } from "./arrow.ts";
import { describe, isRecord, outOfRange } from "./checks.ts";
import type { Column } from "./column.ts";
import type { Argument, Place } from "./errors.ts";
import type { Tensor } from "./tensors.ts";

export type { Column };

/** An ml-matrix `Matrix`, or a view of one. */
export interface MlMatrix {
  readonly rows: number;
  readonly columns: number;
  get(row: number, column: number): number;
}

/** A danfo.js `DataFrame` or `Series`. */
export interface DanfoFrame {
  readonly $isSeries: boolean;
  readonly columns: readonly string[];
  readonly values: readonly unknown[];
}

export type Foreign = MlMatrix | Tensor | DanfoFrame | ArrowVector | ArrowTable | OwnTable;

export interface Table {
  rowCount: number;
  columnCount: number;
  names?: string[];
  column(index: number): Column;
  /** The library's own rows, where it stores rows. */
  rows?: readonly unknown[];
  /** Where a row came from, for an error. */
  place?(row: number): Place;
  /** For records: how many of them have each column's key. */
  listedCounts?: number[];
  /** For records: how many come before the first that lacks each column's key. */
  leadingCounts?: number[];
}

export type NamedTable = Table & { names: string[] };

/** A table made within this package. Its `buffers` may hold NaN for missing cells. */
export class OwnTable implements Table {
  declare readonly rowCount: number;
  declare readonly names: string[];
  declare readonly column: Table["column"];
  readonly columnCount: number;

  constructor(table: Omit<NamedTable, "columnCount">) {
    Object.assign(this, table);
    this.columnCount = table.names.length;
  }

  get [Symbol.toStringTag](): string {
    return "logit-wasm table";
  }

  /** It may come from `require`, and the model from `import`. */
  static [Symbol.hasInstance](value: unknown): boolean {
    return (value as OwnTable | undefined)?.[Symbol.toStringTag] === "logit-wasm table";
  }
}

export function isArrowTable(value: unknown): value is ArrowTable {
  return isRecord(value) && !!value.schema && !!value.getChildAt;
}

/** A view of anything foreign but a tensor. A vector or series is one unnamed column. */
export function asTable(value: unknown): Table | undefined {
  if (!isRecord(value)) return undefined;
  if (value instanceof OwnTable) return value;
  if ("$isSeries" in value) return danfoTable(value as unknown as DanfoFrame);
  if (isArrowTable(value)) return arrowTable(value);
  if (typeof value.get !== "function") return undefined;
  if (typeof value.columns === "number") return mlTable(value as unknown as MlMatrix);
  if (!Array.isArray(value.data) || !isRecord(value.type) || !("typeId" in value.type)) return undefined;
  const vector = value as unknown as ArrowVector;
  return { rowCount: vector.length, columnCount: 1, column: () => arrowColumn(vector) };
}

/** The place of each wanted column. No name is wanted twice. */
export function findColumns(argument: Argument, names: string[], wanted: readonly string[]): number[] {
  if (names.length === wanted.length && names.every((name, place) => name === wanted[place]))
    return names.map((_, place) => place);
  const places = new Map<string, number>();
  for (const [place, name] of names.entries()) places.set(name, places.has(name) ? -1 : place);
  return wanted.map((name) => {
    const place = places.get(name);
    if (place !== undefined && place >= 0) return place;
    throw outOfRange(
      argument,
      `one column named ${describe(name)}`,
      names.filter((own) => own === name).length,
    );
  });
}

function mlTable(matrix: MlMatrix & { data?: unknown }): Table {
  const { rows, columns, data } = matrix;
  // A fit to the stored rows takes a third of the time. Only `get` is promised, so it has to vouch for them.
  const agrees = (row: number): boolean => {
    const stored = (data as (number[] | undefined)[])[row];
    return stored?.length === columns && stored.every((cell, column) => cell === matrix.get(row, column));
  };
  const hasRows = Array.isArray(data) && data.length === rows && [0, rows >> 1, rows - 1].every(agrees);
  return {
    rowCount: rows,
    columnCount: columns,
    column: (index) => ({ at: (row) => matrix.get(row, index) }),
    rows: hasRows ? data : undefined,
  };
}

function danfoTable({ $isSeries, columns, values }: DanfoFrame): Table {
  const rowCount = values.length;
  if ($isSeries) return { rowCount, columnCount: 1, column: () => ({ at: (row) => values[row] }) };
  const names = columns.map(String);
  const columnCount = names.length;
  const cellsOf = (index: number): Column => ({ at: (row) => (values[row] as unknown[])[index] });
  // danfo.js numbers the columns that were given no names.
  if (names.every((name, index) => name === `${index}`))
    return { rowCount, columnCount, column: cellsOf, rows: values };
  let numbers: (Float64Array | undefined)[] | undefined;
  return {
    rowCount,
    columnCount,
    names,
    column(index) {
      numbers ??= numericColumns(values as unknown[][], columnCount);
      const buffer = numbers[index];
      return { ...cellsOf(index), buffers: buffer && [buffer] };
    },
  };
}

/** Each column that holds only numbers. A block of rows stays in cache while its columns are read. */
function numericColumns(rows: unknown[][], columnCount: number): (Float64Array | undefined)[] {
  const columns = Array.from({ length: columnCount }, (_, index) =>
    typeof rows[0]?.[index] === "number" ? new Float64Array(rows.length) : undefined,
  );
  for (let first = 0; first < rows.length; first += 64) {
    const end = Math.min(first + 64, rows.length);
    for (let index = 0; index < columnCount; index++) {
      const column = columns[index];
      for (let row = first; column && row < end; row++) {
        const cell = rows[row][index];
        if (typeof cell === "number") column[row] = cell;
        else columns[index] = undefined;
      }
    }
  }
  return columns;
}

function arrowTable(table: ArrowTable): Table {
  const names = table.schema.fields.map(({ name }) => name);
  return {
    rowCount: table.numRows,
    columnCount: names.length,
    names,
    column: (index) => arrowColumn(table.getChildAt(index) as ArrowVector),
  };
}
