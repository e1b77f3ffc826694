// The dense matrices that users pass in and get back. Reading one never copies or changes it.

import {
  badNumber,
  checkInteger,
  isList,
  isRecord,
  isTypedArray,
  type NumberArray,
  outOfRange,
  type TypedArray,
  typeName,
  wrongKind,
} from "./checks.ts";
import { type Argument, at, inputError, propertyOf } from "./errors.ts";
import { copyNumbers, copyTyped } from "./numbers.ts";

/** Row-major: the entry in row i and column j is `data[i * cols + j]`. */
export interface FlatMatrix<Data extends TypedArray = TypedArray> {
  data: Data;
  rows: number;
  cols: number;
}

export type RowMatrix = readonly (readonly number[] | NumberArray)[];

export type FloatArray = Float32Array | Float64Array;

export const MAX_COLUMNS = 2 ** 20;
/** Sums of squares of larger numbers could overflow. */
export const MAX_MAGNITUDE = 1e140;

/** A checked view of the user's matrix, from which rows can be copied out. */
export class DenseRows {
  readonly isSparse = false;
  readonly rowCount: number;
  readonly columnCount: number;
  readonly isFloat32: boolean;
  /** The entries, where the matrix is flat. */
  readonly flat: TypedArray | undefined;
  readonly #rows: RowMatrix = [];
  readonly #argument: Argument;

  /** Checks the shape. An array of no rows is taken to have `columnsIfEmpty` columns. */
  constructor(argument: Argument, matrix: unknown, columnsIfEmpty = 0) {
    this.#argument = argument;
    if (Array.isArray(matrix)) {
      if (matrix.length > 0 && !isList(matrix[0])) {
        throw wrongKind(
          at(argument, { row: 0 }),
          "an array of numbers (write one row as [[1, 2, 3]])",
          matrix[0],
        );
      }
      this.#rows = matrix;
      this.rowCount = matrix.length;
      this.columnCount = matrix.length > 0 ? matrix[0].length : columnsIfEmpty;
      // Unlike `every`, this stops at a hole.
      this.isFloat32 = matrix.findIndex((row) => !isFloat32Array(row)) < 0;
    } else if (isRecord(matrix) && "data" in matrix) {
      if (!isTypedArray(matrix.data))
        throw wrongKind(propertyOf(argument, "data"), "a typed array", matrix.data);
      this.flat = matrix.data;
      this.rowCount = checkInteger(propertyOf(argument, "rows"), matrix.rows, 0);
      this.columnCount = checkInteger(propertyOf(argument, "cols"), matrix.cols, 0);
      this.isFloat32 = isFloat32Array(matrix.data);
      const size = this.rowCount * this.columnCount;
      if (matrix.data.length !== size) {
        throw outOfRange(propertyOf(argument, "data"), `rows × cols = ${size} entries`, matrix.data.length);
      }
    } else {
      throw wrongKind(
        argument,
        "an array of rows or records, { data, rows, cols } or { values, indices, indptr, rows, cols }",
        matrix,
      );
    }
    if (this.columnCount > MAX_COLUMNS) {
      throw outOfRange(argument, `at most ${MAX_COLUMNS} columns`, this.columnCount);
    }
  }

  get entriesPerRow(): number {
    return this.columnCount;
  }

  /** The size of the user's numbers. */
  get byteCount(): number {
    return this.flat?.byteLength ?? this.rowCount * this.columnCount * (this.isFloat32 ? 4 : 8);
  }

  /** Copies `count` rows into `out` from index `at`. Refuses non-numbers, but lets NaN and infinity through. */
  copyRows(firstRow: number, count: number, out: FloatArray, at: number): void {
    const { flat, columnCount } = this;
    if (flat) {
      copyTyped(flat, firstRow * columnCount, count * columnCount, out, at);
      return;
    }
    for (let index = 0; index < count; index++) {
      const row = this.#row(firstRow + index);
      if (!copyNumbers(row, 0, columnCount, out, at + index * columnCount))
        this.checkCells(firstRow + index, 1);
    }
  }

  /** As for sparse rows, with an entry for every cell. */
  copyEntries(
    firstRow: number,
    count: number,
    indicesOut: Int32Array,
    indexAt: number,
    valuesOut: FloatArray,
    valueAt: number,
  ): number {
    const { columnCount } = this;
    this.copyRows(firstRow, count, valuesOut, valueAt);
    for (let row = 0; row < count; row++)
      for (let column = 0; column < columnCount; column++)
        indicesOut[indexAt + row * columnCount + column] = column;
    return count * columnCount;
  }

  /** Explains a sum or score that was not finite. */
  refuse(firstRow = 0, count = this.rowCount): never {
    this.checkCells(firstRow, count);
    throw overflowError(this.#argument);
  }

  /** Throws at the first cell that is not a usable number. Slow: the kernel finds out first whether there is one. */
  checkCells(firstRow = 0, count = this.rowCount): void {
    const { flat, columnCount } = this;
    for (let row = firstRow; row < firstRow + count; row++) {
      const cells = flat ?? this.#row(row);
      const start = flat ? row * columnCount : 0;
      for (let column = 0; column < columnCount; column++) {
        checkCell(this.#argument, row, column, flat ? Number(cells[start + column]) : cells[column]);
      }
    }
  }

  #row(index: number): RowMatrix[number] {
    const row = this.#rows[index];
    if (!isList(row)) throw wrongKind(at(this.#argument, { row: index }), "an array of numbers", row);
    if (row.length !== this.columnCount) {
      throw outOfRange(
        at(this.#argument, { row: index }),
        `${this.columnCount} columns, as in row 0`,
        row.length,
      );
    }
    return row;
  }
}

export function isUsable(cell: unknown): cell is number {
  return typeof cell === "number" && Math.abs(cell) <= MAX_MAGNITUDE;
}

export function refuseNumber(argument: Argument, cell: unknown): never {
  const expected = Number.isFinite(cell) ? `a number within ±${MAX_MAGNITUDE}` : "a finite number";
  throw badNumber(argument, expected, cell);
}

export function checkCell(argument: Argument, row: number, column: number | string, cell: unknown): void {
  if (!isUsable(cell)) refuseNumber(at(argument, { row, column }), cell);
}

export function overflowError(argument: Argument): RangeError {
  return inputError(RangeError, argument, "its products with the coefficients overflow");
}

function isFloat32Array(value: unknown): boolean {
  return ArrayBuffer.isView(value) && typeName(value) === "Float32Array";
}

/** A record may have a column of any of these names, but hardly of two. */
export function isFlatOrSparse(value: unknown): value is Record<string, unknown> {
  return isRecord(value) && typeof value.cols === "number" && (isList(value.data) || isList(value.indptr));
}

/** Makes arrays of `rowCount` flat rows, from `values[start]`, and puts them in `out` from `firstRow`. */
export function toRows(
  values: ArrayLike<number>,
  rowCount: number,
  cols: number,
  start = 0,
  out = new Array<number[]>(rowCount),
  firstRow = 0,
): number[][] {
  for (let index = 0; index < rowCount; index++) {
    const row = new Array<number>(cols);
    for (let column = 0; column < cols; column++) row[column] = values[start + index * cols + column];
    out[firstRow + index] = row;
  }
  return out;
}
