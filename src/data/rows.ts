// The one entrance for a matrix of any kind.

import { isRecord, wrongKind } from "./checks.ts";
import { type Argument, inputError } from "./errors.ts";
import { asTable, type Foreign, isTensor, type Tensor } from "./foreign.ts";
import { DenseRows, type FlatMatrix, type RowMatrix } from "./matrix.ts";
import { type SparseMatrix, SparseRows } from "./sparse.ts";
import { TableRows } from "./table-rows.ts";

/** An object literal may only have the keys that its type knows. An interface has no index signature, so needs the other form. */
type InlineRecord = { readonly [column: string]: unknown };

/** One object a row. Its cells are numbers, text, booleans or null. */
export type Records = readonly (InlineRecord | (object & { readonly [Symbol.iterator]?: never }))[];

export type Matrix = RowMatrix | Records | FlatMatrix | SparseMatrix | Foreign;

/** A result has rows where the input had rows or records, and is flat otherwise. */
export type MatrixLike<X extends Matrix> = X extends RowMatrix | Records
  ? number[][]
  : FlatMatrix<Float64Array>;

export type Rows = DenseRows | SparseRows;

/** An array of no rows is taken to have `columnsIfEmpty` columns. */
export function readMatrix(argument: Argument, matrix: unknown, columnsIfEmpty = 0): Rows {
  if (!isRecord(matrix)) return new DenseRows(argument, matrix, columnsIfEmpty);
  // Tables come first: a data frame has a property for each column, and one may be named "indices".
  const table = asTable(matrix);
  if (table) return new TableRows(argument, table);
  if ("indptr" in matrix || "indices" in matrix) return new SparseRows(argument, matrix);
  return new DenseRows(argument, isTensor(matrix) ? flattenTensor(argument, matrix) : matrix);
}

function flattenTensor(argument: Argument, tensor: Tensor): unknown {
  const { shape, dtype } = tensor;
  if (shape.length !== 2)
    throw inputError(
      RangeError,
      argument,
      `expected a tensor of rank 2, got the shape [${shape.join(", ")}]`,
    );
  if (dtype === "string" || dtype === "complex64")
    throw wrongKind(argument, "a tensor of real numbers", dtype);
  return { data: tensor.dataSync(), rows: shape[0], cols: shape[1] };
}
