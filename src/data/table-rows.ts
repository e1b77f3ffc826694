// The rows of another library's table. Columns are turned into rows a block at a time, never all at once.

import { type TypedArray, typeName } from "./checks.ts";
import { copyInto } from "./copy.ts";
import type { Argument } from "./errors.ts";
import { type Column, findColumns, type Table } from "./foreign.ts";
import { checkCell, DenseRows, type FloatArray } from "./matrix.ts";
import { copyTyped } from "./numbers.ts";

const SHORT_RUN = 128;

const isFloats = (buffer: TypedArray): buffer is FloatArray => typeName(buffer).startsWith("Float");

export class TableRows extends DenseRows {
  declare readonly rowCount: number;
  declare readonly isFloat32: boolean;
  readonly #names: readonly string[] | undefined;
  readonly #argument: Argument;
  readonly #columns: Column[];
  /** For each column that is one array of floats, that array. */
  readonly #floats: (FloatArray | undefined)[];
  /** The table's own rows, where they have the wanted columns in order. */
  readonly #stored: DenseRows | undefined;

  /** If the table names its columns, takes the `wanted` ones, in that order. */
  constructor(argument: Argument, table: Table, wanted?: readonly string[]) {
    const names = table.names && (wanted ?? [...new Set(table.names)]);
    const places = names
      ? findColumns(argument, table.names as string[], names)
      : Array.from({ length: table.columnCount }, (_, index) => index);
    super(argument, [], places.length);
    this.#argument = argument;
    this.#columns = places.map((place) => table.column(place));
    this.#floats = this.#columns.map(({ buffers }) =>
      buffers?.length === 1 && isFloats(buffers[0]) ? buffers[0] : undefined,
    );
    const isWhole = places.length === table.columnCount && places.every((place, index) => place === index);
    this.#stored = table.rows && isWhole ? new DenseRows(argument, table.rows) : undefined;
    this.rowCount = table.rowCount;
    this.#names = names;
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
    for (let column = 0; column < width; column++)
      this.copyColumn(column, firstRow, count, out, at + column, width);
  }

  get isColumnar(): boolean {
    return !this.#stored;
  }

  override checkCells(firstRow = 0, count = this.rowCount): void {
    const names = this.#names;
    for (let row = firstRow; row < firstRow + count; row++) {
      for (const [index, column] of this.#columns.entries()) {
        const cell = column.at(row);
        checkCell(this.#argument, row, names?.[index] ?? index, typeof cell === "bigint" ? 0 : cell);
      }
    }
  }

  /** Copies some cells of one column to `out`, from index `at`, `stride` apart. */
  copyColumn(index: number, firstRow: number, count: number, out: FloatArray, at: number, stride = 1): void {
    const floats = this.#floats[index];
    const cells = floats ?? this.#readColumn(index, firstRow, count);
    const from = floats ? firstRow : 0;
    // A wide table is read in many short runs, for which a view costs more than a loop.
    if (stride === 1 && count >= SHORT_RUN) copyInto(out, cells.subarray(from, from + count), at);
    else for (let row = 0; row < count; row++) out[at + row * stride] = cells[from + row];
  }

  /** As floats, which keeps the copying loops fast: a view, if they are stored so. */
  #readColumn(index: number, firstRow: number, count: number): FloatArray {
    const column = this.#columns[index];
    const parts: TypedArray[] = [];
    let start = firstRow;
    for (const buffer of column.buffers ?? []) {
      if (start + count <= 0) break;
      if (start < buffer.length) parts.push(buffer.subarray(Math.max(start, 0), start + count));
      start -= buffer.length;
    }
    if (parts.length === 1 && isFloats(parts[0])) return parts[0];
    const cells = new Float64Array(count);
    let row = 0;
    for (const part of parts) {
      copyTyped(part, 0, part.length, cells, row);
      row += part.length;
    }
    for (; row < count; row++) cells[row] = this.#readCell(column, firstRow + row);
    return cells;
  }

  /** Copies one column's cells in the given rows into `out`, from index `at`. */
  gatherColumn(index: number, rows: Uint32Array, out: FloatArray, at: number): void {
    const column = this.#columns[index];
    if (column.buffers) gather(column.buffers, rows, out, at);
    else
      for (let place = 0; place < rows.length; place++) out[at + place] = this.#readCell(column, rows[place]);
  }

  #readCell(column: Column, row: number): number {
    const cell = column.at(row);
    if (typeof cell !== "number" && typeof cell !== "bigint") this.checkCells(row, 1);
    return Number(cell);
  }
}

export function gather(buffers: TypedArray[], rows: Uint32Array, out: FloatArray, at: number): void {
  const starts = new Uint32Array(buffers.length);
  for (let index = 1; index < starts.length; index++)
    starts[index] = starts[index - 1] + buffers[index - 1].length;
  for (let place = 0; place < rows.length; place++) {
    const row = rows[place];
    // The last buffer that starts at the row or before it.
    let found = 0;
    for (let span = starts.length; span > 1; span -= span >> 1)
      found += (span >> 1) * +(starts[found + (span >> 1)] <= row);
    out[at + place] = Number(buffers[found][row - starts[found]]);
  }
}
