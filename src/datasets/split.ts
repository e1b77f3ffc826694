import {
  checkInteger,
  checkKeys,
  checkNumber,
  outOfRange,
  type TypedArray,
  typeName,
  wrongKind,
} from "../data/checks.ts";
import { Copies, drawCopies, weighCopies } from "../data/copies.ts";
import { encodeLabels, type Labels } from "../data/labels.ts";
import type { FlatMatrix } from "../data/matrix.ts";
import { touchRows } from "../data/numbers.ts";
import { DEFAULT_SEED, Random } from "../data/random.ts";
import { readMatrix } from "../data/rows.ts";
import type { SparseMatrix, SparseRows } from "../data/sparse.ts";
import { checkSampleWeight } from "../data/weights.ts";

export interface SplitOptions {
  /** Below 1, the share of rows to test on, rounded up; otherwise their number. 0.25 by default. */
  testSize?: number;
  seed?: number;
  /** Weight k counts as k copies, which may fall on both sides. If any weight has a fraction, rows stay whole. */
  sampleWeight?: ArrayLike<number>;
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

/** The weights of the rows in each set. */
export interface SplitWeights {
  sampleWeightTrain: Float64Array;
  sampleWeightTest: Float64Array;
}

type Splittable = readonly unknown[] | FlatMatrix | SparseMatrix;

/** Few enough to stay in cache between being touched and being copied. */
const BLOCK_ENTRIES = 2 ** 13;

/**
 * Shuffles the rows into two sets with the same class proportions. Every class keeps a row for
 * training. Where `X` is an array, the sets share its rows; any other matrix is copied.
 */
export function trainTestSplit<X extends Splittable, Y extends Labels>(
  X: X,
  y: Y,
  options: SplitOptions & { sampleWeight: ArrayLike<number> },
): Split<X, Y> & SplitWeights;
export function trainTestSplit<X extends Splittable, Y extends Labels>(
  X: X,
  y: Y,
  options?: SplitOptions,
): Split<X, Y> & Partial<SplitWeights>;
export function trainTestSplit<X extends Splittable, Y extends Labels>(
  X: X,
  y: Y,
  options: SplitOptions = {},
): Split<X, Y> {
  checkKeys("options", options, ["testSize", "seed", "sampleWeight"]);
  const { testSize = 0.25, seed = DEFAULT_SEED } = options;
  const isSize = (size: number): boolean => size > 0 && (size < 1 || Number.isInteger(size));
  checkNumber("testSize", testSize, "a share between 0 and 1, or a whole number of rows", isSize);
  const random = new Random(checkInteger("seed", seed, 0));
  const matrix = Array.isArray(X) ? undefined : readMatrix("X", X);
  if (matrix && !matrix.isSparse && !matrix.flat)
    throw wrongKind("X", "an array of rows, or a flat or sparse matrix", X);
  const rowCount = matrix ? matrix.rowCount : (X as unknown[]).length;
  if (rowCount === 0) throw outOfRange("X", "at least 2 rows", rowCount);
  const { classes, codes } = encodeLabels("y", y as Labels, rowCount);

  const weights = checkSampleWeight(options.sampleWeight, rowCount);
  const copies = new Copies(rowCount, weights);
  const { rows: listed, total, unlisted } = copies;
  if (total < 2) throw outOfRange("X", "at least 2 rows", total);
  const sizes = new Array<number>(classes.length).fill(0);
  for (let at = 0; at < listed.length; at++) sizes[codes[listed[at]]]++;

  // Shrunk a little, or 0.07 × 100 would round up to 8.
  const testCount = testSize < 1 ? Math.ceil(testSize * total * (1 - 1e-15)) : testSize;
  const classCount = sizes.filter(Boolean).length;
  if (testCount > total - classCount) {
    const expected = `at most ${total - classCount} of ${total} rows, to leave one of each class for training`;
    throw outOfRange("testSize", expected, testSize);
  }
  const listedCount = Math.min(Math.round(testCount * (listed.length / total)), listed.length - classCount);
  const quotas = testQuotas(sizes, listedCount, random);
  const order = random.shuffle(listed);
  let sets = [new Array<number>(order.length - listedCount), new Array<number>(listedCount)];
  for (let index = 0, tested = 0; index < order.length; index++) {
    const row = order[index];
    if (quotas[codes[row]]-- > 0) sets[1][tested++] = row;
    else sets[0][index - tested] = row;
  }

  let shares = {};
  if (weights) {
    const tested = copies.tally(sets[1], unlisted && drawCopies(unlisted, testCount - listedCount, random));
    const taken = [tested.map((count, row) => (copies.counts as Float64Array)[row] - count), tested];
    sets = taken.map((counts, set) => distinctRows(sets[set], counts));
    const [sampleWeightTrain, sampleWeightTest] = taken.map((counts, set) =>
      take(weighCopies(counts, copies, weights), sets[set]),
    );
    shares = { sampleWeightTrain, sampleWeightTest };
  }

  const [trainIndices, testIndices] = sets;
  const [XTrain, XTest] = sets.map((rows) =>
    matrix?.isSparse
      ? takeSparse(matrix, rows)
      : matrix?.flat
        ? takeFlat(matrix.flat, matrix.columnCount, rows)
        : take(X as unknown[], rows),
  );
  const [yTrain, yTest] = sets.map((rows) => take(y, rows));
  return { XTrain, XTest, yTrain, yTest, trainIndices, testIndices, ...shares } as Split<X, Y>;
}

/** Test rows for each class, by largest remainder, with ties broken at random. Never a whole class. */
function testQuotas(sizes: number[], testCount: number, random: Random): number[] {
  const total = sizes.reduce((sum, size) => sum + size);
  const quotas = sizes.map((size) => Math.floor((size * testCount) / total));
  const remainders = sizes.map((size) => (size * testCount) % total);
  const present = [...sizes.keys()].filter((code) => sizes[code] > 0);
  const order = random.shuffle(present).sort((left, right) => remainders[right] - remainders[left]);
  let unplaced = quotas.reduce((rest, quota) => rest - quota, testCount);
  for (let turn = 0; unplaced > 0; turn++) {
    const code = order[turn % order.length];
    if (quotas[code] + 1 === sizes[code]) continue;
    quotas[code]++;
    unplaced--;
  }
  return quotas;
}

/** Each row that a set has copies of, once, in the order of their first `listed` copies. */
function distinctRows(listed: number[], counts: Float64Array): number[] {
  const isMet = new Uint8Array(counts.length);
  const rows: number[] = [];
  for (const list of [listed, counts.keys()]) {
    for (const row of list) {
      if (counts[row] > 0 && !isMet[row]) rows.push(row);
      isMet[row] = 1;
    }
  }
  return rows;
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
