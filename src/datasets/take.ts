// Some rows of a container, in one that `fit` reads in the same way.

import { type TypedArray, typeName } from "../data/checks.ts";
import { asTable, type Column, OwnTable } from "../data/foreign.ts";
import type { DenseRows, FlatMatrix } from "../data/matrix.ts";
import { touchRows } from "../data/numbers.ts";
import { readMatrix } from "../data/rows.ts";
import type { SparseMatrix, SparseRows } from "../data/sparse.ts";
import { gather } from "../data/table-rows.ts";

/** Few enough to stay in cache between being touched and being copied. */
const BLOCK_ENTRIES = 2 ** 13;
/** A view of fewer adjacent numbers costs more than copying them one by one. */
const LONG_RUN = 40;

/** Another library's table keeps its names. Its other containers become flat matrices. */
export function takerOf(X: unknown): { rowCount: number; takeRows(rows: number[]): unknown } {
  if (Array.isArray(X)) return { rowCount: X.length, takeRows: (rows) => take(X, rows) };
  const table = asTable(X);
  if (table?.names) {
    const { rowCount, names } = table;
    const takeRows = (rows: number[]): OwnTable => {
      const order = Uint32Array.from(rows);
      return new OwnTable({
        rowCount: order.length,
        names,
        column: (index) => takeCells(table.column(index), order),
      });
    };
    return { rowCount, takeRows };
  }
  const matrix = readMatrix("X", X);
  const { rowCount, columnCount } = matrix;
  if (matrix.isSparse) return { rowCount, takeRows: (rows) => takeSparse(matrix, rows) };
  const flat = matrix.flat ?? flatten(matrix);
  return { rowCount, takeRows: (rows) => takeFlat(flat, columnCount, rows) };
}

function takeCells(column: Column, rows: Uint32Array): Column {
  const at = (row: number): unknown => column.at(rows[row]);
  if (!column.buffers) return { at };
  const numbers = new Float64Array(rows.length);
  gather(column.buffers, rows, numbers, 0);
  return { at, buffers: [numbers] };
}

function flatten(matrix: DenseRows): TypedArray {
  const flat = new (matrix.isFloat32 ? Float32Array : Float64Array)(matrix.rowCount * matrix.columnCount);
  matrix.copyRows(0, matrix.rowCount, flat, 0);
  return flat;
}

/** By name, since a subclass's constructor, such as Buffer's, may not take a length. */
function listLike<List extends ArrayLike<unknown>>(list: List, length: number): List {
  return new (globalThis as unknown as Record<string, new (length: number) => List>)[typeName(list)](length);
}

export function take(list: ArrayLike<unknown>, rows: number[]): unknown {
  const taken = listLike(list as unknown[], rows.length);
  for (let at = 0; at < rows.length; at++) taken[at] = list[rows[at]];
  return taken;
}

function takeFlat(flat: TypedArray, cols: number, rows: number[]): FlatMatrix {
  const data = listLike(flat, rows.length * cols);
  const order = new Uint32Array(rows);
  const blockRows = Math.ceil(BLOCK_ENTRIES / cols);
  for (let first = 0; first < order.length; first += blockRows) {
    const block = order.subarray(first, first + blockRows);
    touchRows(flat, cols, block);
    gatherRows(flat, cols, block, data, first * cols);
  }
  return { data, rows: rows.length, cols };
}

function gatherRows(flat: TypedArray, cols: number, rows: Uint32Array, out: TypedArray, to: number): void {
  for (let at = 0; at < rows.length; ) {
    let from = rows[at] * cols;
    while (++at < rows.length && rows[at] === rows[at - 1] + 1);
    const end = (rows[at - 1] + 1) * cols;
    if (end - from < LONG_RUN) while (from < end) out[to++] = flat[from++];
    else {
      (out as Float64Array).set((flat as Float64Array).subarray(from, end), to);
      to += end - from;
    }
  }
}

function takeSparse(matrix: SparseRows, rows: number[]): SparseMatrix {
  const indptr = matrix.startsInOrder(rows);
  const indices = new Int32Array(indptr[rows.length]);
  const values = new (matrix.isFloat32 ? Float32Array : Float64Array)(indices.length);
  for (const [at, row] of rows.entries()) matrix.copyEntries(row, 1, indices, indptr[at], values, indptr[at]);
  return { values, indices, indptr, rows: rows.length, cols: matrix.columnCount };
}
