// The one entrance for a matrix of any kind.

import { isRecord, isTypedArray, wrongKind } from "./checks.ts";
import { type Argument, at, inputError } from "./errors.ts";
import { asTable, type Foreign, type Table } from "./foreign.ts";
import { DenseRows, type FlatMatrix, type RowMatrix } from "./matrix.ts";
import { type SparseMatrix, SparseRows } from "./sparse.ts";
import { TableRows } from "./table-rows.ts";
import { asTensor, asVector, readReals, type Tensor, type TensorView } from "./tensors.ts";

/** An object literal may only have the keys that its type knows. An interface has no index signature, so needs the other form. */
type InlineRecord = { readonly [column: string]: unknown };

/** One object a row. Its cells are numbers, text, booleans, vectors or null. */
export type Records = readonly (InlineRecord | (object & { readonly [Symbol.iterator]?: never }))[];

export type Matrix = RowMatrix | Records | readonly Tensor[] | FlatMatrix | SparseMatrix | Foreign;

/** One row: its numbers, a record, or a matrix of one row. */
export type Row = RowMatrix[number] | Records[number] | Exclude<Matrix, readonly unknown[]>;

/** A result has rows where the input had rows or records, and is flat otherwise. */
export type MatrixLike<X extends Matrix> = X extends readonly unknown[]
  ? number[][]
  : FlatMatrix<Float64Array>;

export type Rows = DenseRows | SparseRows;

/** The most entries that a row has. */
export function longestRow(rows: Rows): number {
  if (!rows.isSparse) return rows.columnCount;
  let longest = 0;
  for (let row = 0; row < rows.rowCount; row++)
    longest = Math.max(longest, rows.starts[row + 1] - rows.starts[row]);
  return longest;
}

/** An array of no rows is taken to have `columnsIfEmpty` columns. */
export function readMatrix(
  argument: Argument,
  matrix: unknown,
  columnsIfEmpty = 0,
  defersIndices = false,
): Rows {
  if (Array.isArray(matrix) && asTensor(matrix[0]))
    return new DenseRows(
      argument,
      matrix.map((row, index) => asVector(row) ?? refuseRow(at(argument, { row: index }), row)),
    );
  if (!isRecord(matrix)) return new DenseRows(argument, matrix, columnsIfEmpty);
  // Tables come first: a data frame has a property for each column, and one may be named "indices".
  const table = asTable(matrix);
  if (table) return vectorRows(argument, table) ?? new TableRows(argument, table);
  if ("indptr" in matrix || "indices" in matrix) return new SparseRows(argument, matrix, defersIndices);
  const tensor = asTensor(matrix);
  return new DenseRows(argument, tensor ? flattenTensor(argument, tensor) : matrix);
}

/** A lone column of vectors, such as Arrow's lists of one size, is the matrix of them. */
function vectorRows(argument: Argument, table: Table): DenseRows | undefined {
  if (table.columnCount !== 1 || table.rowCount === 0) return undefined;
  const { at: cellAt } = table.column(0);
  if (!asVector(cellAt(0))) return undefined;
  return new DenseRows(
    argument,
    Array.from({ length: table.rowCount }, (_, row) => asVector(cellAt(row)) ?? cellAt(row)),
  );
}

function flattenTensor(argument: Argument, tensor: TensorView): unknown {
  const { shape } = tensor;
  if (shape.length !== 2) throw wrongShape(argument, "a tensor of rank 2", shape);
  const [entries, [rows, cols]] = [readReals(argument, tensor), shape];
  if (isTypedArray(entries)) return { data: entries, rows, cols };
  return Array.from({ length: rows }, (_, row) => (entries as unknown[]).slice(row * cols, (row + 1) * cols));
}

function refuseRow(place: Argument, row: unknown): never {
  const tensor = asTensor(row);
  if (!tensor) throw wrongKind(place, "a tensor, like row 0", row);
  readReals(place, tensor);
  throw wrongShape(place, "a tensor of one row", tensor.shape);
}

function wrongShape(argument: Argument, expected: string, shape: readonly number[]): Error {
  return inputError(RangeError, argument, `expected ${expected}, got the shape [${shape.join(", ")}]`);
}
