import {
  checkInteger,
  checkKeys,
  checkNumber,
  outOfRange,
  type TypedArray,
  typeName,
  wrongKind,
} from "../data/checks.ts";
import { encodeLabels, type Labels } from "../data/labels.ts";
import type { FlatMatrix } from "../data/matrix.ts";
import { touchRows } from "../data/numbers.ts";
import { DEFAULT_SEED, Random, range } from "../data/random.ts";
import { readMatrix } from "../data/rows.ts";
import type { SparseMatrix, SparseRows } from "../data/sparse.ts";

export interface SplitOptions {
  /** Below 1, the share of rows to test on, rounded up; otherwise their number. 0.25 by default. */
  testSize?: number;
  seed?: number;
}

/** Some rows of `Whole`, in the same kind of container. */
export type Subset<Whole> =
  Whole extends FlatMatrix<infer Data>
    ? FlatMatrix<Data>
    : Whole extends SparseMatrix
      ? SparseMatrix
      : Whole extends TypedArray
        ? Whole
        : Whole extends ArrayLike<infer Row>
          ? Row[]
          : never;

export interface Split<X, Y> {
  XTrain: Subset<X>;
  XTest: Subset<X>;
  yTrain: Subset<Y>;
  yTest: Subset<Y>;
  /** Where each training row was in `X`. */
  trainIndices: number[];
  /** Where each test row was in `X`. */
  testIndices: number[];
}

/** Few enough to stay in cache between being touched and being copied. */
const BLOCK_ENTRIES = 2 ** 13;

/**
 * Shuffles the rows into two sets with the same class proportions. Every class keeps a row for
 * training. Where `X` is an array, the sets share its rows; any other matrix is copied.
 */
export function trainTestSplit<X extends readonly unknown[] | FlatMatrix | SparseMatrix, Y extends Labels>(
  X: X,
  y: Y,
  options: SplitOptions = {},
): Split<X, Y> {
  checkKeys("options", options, ["testSize", "seed"]);
  const { testSize = 0.25, seed = DEFAULT_SEED } = options;
  const isSize = (size: number): boolean => size > 0 && (size < 1 || Number.isInteger(size));
  checkNumber("testSize", testSize, "a share between 0 and 1, or a whole number of rows", isSize);
  const random = new Random(checkInteger("seed", seed, 0));
  const matrix = Array.isArray(X) ? undefined : readMatrix("X", X);
  if (matrix && !matrix.isSparse && !matrix.flat)
    throw wrongKind("X", "an array of rows, or a flat or sparse matrix", X);
  const rowCount = matrix ? matrix.rowCount : (X as unknown[]).length;
  if (rowCount < 2) throw outOfRange("X", "at least 2 rows", rowCount);
  const { classes, codes } = encodeLabels("y", y as Labels, rowCount);

  // Shrunk a little, or 0.07 × 100 would round up to 8.
  const testCount = testSize < 1 ? Math.ceil(testSize * rowCount * (1 - 1e-15)) : testSize;
  const spareCount = rowCount - classes.length;
  if (testCount > spareCount) {
    const expected = `at most ${spareCount} of ${rowCount} rows, to leave one of each class for training`;
    throw outOfRange("testSize", expected, testSize);
  }
  const quotas = testQuotas(codes, classes.length, testCount, random);
  const order = random.shuffle(range(rowCount));
  const sets = [new Array<number>(rowCount - testCount), new Array<number>(testCount)];
  const [trainIndices, testIndices] = sets;
  for (let index = 0, tested = 0; index < rowCount; index++) {
    const row = order[index];
    if (quotas[codes[row]]-- > 0) testIndices[tested++] = row;
    else trainIndices[index - tested] = row;
  }

  const [XTrain, XTest] = sets.map((rows) =>
    matrix?.isSparse
      ? takeSparse(matrix, rows)
      : matrix?.flat
        ? takeFlat(matrix.flat, matrix.columnCount, rows)
        : take(X as unknown[], rows),
  );
  const [yTrain, yTest] = sets.map((rows) => take(y, rows));
  return { XTrain, XTest, yTrain, yTest, trainIndices, testIndices } as Split<X, Y>;
}

/** Test rows for each class, by largest remainder, with ties broken at random. Never a whole class. */
function testQuotas(codes: Uint16Array, classCount: number, testCount: number, random: Random): number[] {
  const sizes = new Array<number>(classCount).fill(0);
  for (let row = 0; row < codes.length; row++) sizes[codes[row]]++;
  const quotas = sizes.map((size) => Math.floor((size * testCount) / codes.length));
  const remainders = sizes.map((size) => (size * testCount) % codes.length);
  const order = random.shuffle([...sizes.keys()]).sort((left, right) => remainders[right] - remainders[left]);
  let unplaced = quotas.reduce((rest, quota) => rest - quota, testCount);
  for (let turn = 0; unplaced > 0; turn++) {
    const code = order[turn % classCount];
    if (quotas[code] + 1 === sizes[code]) continue;
    quotas[code]++;
    unplaced--;
  }
  return quotas;
}

/** By name, since a subclass's constructor, such as Buffer's, may not take a length. */
function listLike<List extends ArrayLike<unknown>>(list: List, length: number): List {
  return new (globalThis as unknown as Record<string, new (length: number) => List>)[typeName(list)](length);
}

function take(list: ArrayLike<unknown>, rows: number[]): unknown {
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
  for (let at = 0; at < rows.length; at++)
    for (let from = rows[at] * cols, end = from + cols; from < end; from++) out[to++] = flat[from];
}

function takeSparse(matrix: SparseRows, rows: number[]): SparseMatrix {
  const indptr = matrix.startsInOrder(rows);
  const indices = new Int32Array(indptr[rows.length]);
  const values = new (matrix.isFloat32 ? Float32Array : Float64Array)(indices.length);
  for (const [at, row] of rows.entries()) matrix.copyEntries(row, 1, indices, indptr[at], values, indptr[at]);
  return { values, indices, indptr, rows: rows.length, cols: matrix.columnCount };
}
