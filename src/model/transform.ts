// Encoded rows, as a matrix that `fit` takes.

import { type FlatMatrix, toRows } from "../data/matrix.ts";
import type { SparseMatrix, SparseRows } from "../data/sparse.ts";
import { type Columns, readRows } from "./inputs.ts";

export type EncodedRows = number[][] | FlatMatrix<Float64Array> | SparseMatrix;

export function transform(columns: Columns, X: unknown): EncodedRows {
  const rows = readRows("X", X, columns);
  if (rows.isSparse) return withoutZeros(rows);
  const { rowCount, columnCount: cols } = rows;
  const data = new Float64Array(rowCount * cols);
  rows.copyRows(0, rowCount, data, 0);
  if (!data.every(Number.isFinite)) rows.refuse();
  return Array.isArray(X) ? toRows(data, rowCount, cols) : { data, rows: rowCount, cols };
}

function withoutZeros({ rowCount, columnCount, starts, ...given }: SparseRows): SparseMatrix {
  const values = new Float64Array(given.values.length);
  const indices = new Int32Array(values.length);
  const indptr = new Int32Array(rowCount + 1);
  let count = 0;
  for (let row = 0; row < rowCount; row++) {
    for (let entry = starts[row]; entry < starts[row + 1]; entry++) {
      if (given.values[entry] === 0) continue;
      values[count] = given.values[entry];
      indices[count++] = given.indices[entry];
    }
    indptr[row + 1] = count;
  }
  return {
    values: values.subarray(0, count),
    indices: indices.subarray(0, count),
    indptr,
    rows: rowCount,
    cols: columnCount,
  };
}
