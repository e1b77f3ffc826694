// The rows of another library's table. Columns are turned into rows a block at a time, never all at once.

import { describe, type NumberArray, type TypedArray, typeName } from "./checks.ts";
import { type Column, findColumns, type Table } from "./foreign.ts";
import { checkCell, DenseRows, type FloatArray } from "./matrix.ts";

/** The errors that an encoding would have spared: of a named table, with a cell that is not a number. */
export const asksForEncoding = new WeakSet<Error>();

export class TableRows extends DenseRows {
  declare readonly rowCount: number;
  declare readonly isFloat32: boolean;
  declare readonly columnNames: readonly string[] | undefined;
  readonly #argument: string;
  readonly #columns: Column[];
  /** The table's own rows, where they have the wanted columns in order. */
  readonly #stored: DenseRows | undefined;

  /** If the table names its columns, takes the `wanted` ones, in that order. */
  constructor(argument: string, table: Table, wanted?: readonly string[]) {
    const names = table.names && (wanted ?? table.names);
    const places = names
      ? findColumns(argument, table.names as string[], names)
      : Array.from({ length: table.columnCount }, (_, index) => index);
    super(argument, [], places.length);
    this.#argument = argument;
    this.#columns = places.map((place) => table.column(place));
    const isWhole = places.length === table.columnCount && places.every((place, index) => place === index);
    this.#stored = table.rows && isWhole ? new DenseRows(argument, table.rows) : undefined;
    this.rowCount = table.rowCount;
    this.columnNames = names;
    this.isFloat32 = this.#columns.every(({ buffers }) =>
      buffers?.every((buffer) => typeName(buffer) === "Float32Array"),
    );
  }

  override copyRows(firstRow: number, count: number, out: FloatArray, at: number): void {
    if (this.#stored) {
      try {
        this.#stored.copyRows(firstRow, count, out, at);
      } catch (error) {
        // Only this class knows the column's name.
        this.checkCells(firstRow, count);
        throw error;
      }
      return;
    }
    const width = this.columnCount;
    const cells = this.#columns.map((column) => this.#read(column, firstRow, count));
    let column = 0;
    for (; column + 4 <= width; column += 4) interleave(cells, column, out, at + column, width);
    for (; column < width; column++) {
      const from = cells[column];
      for (let row = 0; row < count; row++) out[at + row * width + column] = from[row];
    }
  }

  override checkCells(firstRow = 0, count = this.rowCount): void {
    const names = this.columnNames?.map(describe);
    for (let row = firstRow; row < firstRow + count; row++) {
      for (const [index, column] of this.#columns.entries()) {
        const cell = column.at(row);
        try {
          checkCell(this.#argument, row, names?.[index] ?? index, typeof cell === "bigint" ? 0 : cell);
        } catch (error) {
          if (names) asksForEncoding.add(error as Error);
          throw error;
        }
      }
    }
  }

  /** Some cells of one column as floats, which keeps the copying loops fast: a view, if they are stored so. */
  #read(column: Column, firstRow: number, count: number): FloatArray {
    const parts: TypedArray[] = [];
    let start = firstRow;
    for (const buffer of column.buffers ?? []) {
      if (start + count <= 0) break;
      if (start < buffer.length) parts.push(buffer.subarray(Math.max(start, 0), start + count));
      start -= buffer.length;
    }
    if (parts.length === 1 && typeName(parts[0]).startsWith("Float")) return parts[0] as FloatArray;
    const cells = new Float64Array(count);
    let row = 0;
    for (const part of parts) {
      if (typeof part[0] !== "bigint") cells.set(part as NumberArray, row);
      else for (let index = 0; index < part.length; index++) cells[row + index] = Number(part[index]);
      row += part.length;
    }
    for (; row < count; row++) {
      const cell = column.at(firstRow + row);
      if (typeof cell !== "number" && typeof cell !== "bigint") this.checkCells(firstRow + row, 1);
      cells[row] = Number(cell);
    }
    return cells;
  }
}

// Four columns at once take a quarter of the trips through `out`.
function interleave(
  cells: FloatArray[],
  column: number,
  out: FloatArray,
  start: number,
  width: number,
): void {
  const [a, b, c, d] = cells.slice(column, column + 4);
  for (let row = 0, at = start, count = a.length; row < count; row++, at += width) {
    out[at] = a[row];
    out[at + 1] = b[row];
    out[at + 2] = c[row];
    out[at + 3] = d[row];
  }
}
