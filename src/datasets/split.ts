import { checkInteger, checkKeys, checkNumber, outOfRange, type TypedArray } from "../data/checks.ts";
import { Copies, drawCopies, weighCopies } from "../data/copies.ts";
import type { Foreign, OwnTable } from "../data/foreign.ts";
import { encodeLabels, type LabelSource, type Labels } from "../data/labels.ts";
import { readList } from "../data/lists.ts";
import type { FlatMatrix } from "../data/matrix.ts";
import { sum } from "../data/numbers.ts";
import { DEFAULT_SEED, Random } from "../data/random.ts";
import type { SparseMatrix } from "../data/sparse.ts";
import { checkSampleWeight } from "../data/weights.ts";
import { take, takerOf } from "./take.ts";
import { splitWhole, type WholeSplitOptions } from "./whole-split.ts";

export interface SplitOptions extends WholeSplitOptions {
  /** Below 1, the share of rows to test on, rounded up; otherwise their number. 0.25 by default. */
  testSize?: number;
  seed?: number;
  /** Weight k counts as k copies, which may fall on both sides. If any weight has a fraction, rows stay whole. */
  sampleWeight?: ArrayLike<number> | Foreign;
}

/** Some rows of `Whole`, in the same kind of container. */
export type Subset<Whole, Otherwise = FlatMatrix | OwnTable> =
  Whole extends FlatMatrix<infer Data>
    ? FlatMatrix<Data>
    : Whole extends SparseMatrix
      ? SparseMatrix
      : Whole extends TypedArray
        ? Whole
        : Whole extends ArrayLike<infer Row>
          ? Row[]
          : Otherwise;

export interface Split<X, Y> {
  XTrain: Subset<X>;
  XTest: Subset<X>;
  yTrain: Subset<Y, Labels>;
  yTest: Subset<Y, Labels>;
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

type Splittable = readonly unknown[] | FlatMatrix | SparseMatrix | Foreign;

/**
 * Shuffles the rows into two sets with the same class proportions. Every class keeps a row for
 * training. Where `X` is an array, the sets share its rows; any other matrix is copied.
 */
export function trainTestSplit<X extends Splittable, Y extends LabelSource>(
  X: X,
  y: Y,
  options: SplitOptions & { sampleWeight: ArrayLike<number> | Foreign },
): Split<X, Y> & SplitWeights;
export function trainTestSplit<X extends Splittable, Y extends LabelSource>(
  X: X,
  y: Y,
  options?: SplitOptions,
): Split<X, Y> & Partial<SplitWeights>;
export function trainTestSplit<X extends Splittable, Y extends LabelSource>(
  X: X,
  y: Y,
  options: SplitOptions = {},
): Split<X, Y> {
  checkKeys("options", options, ["testSize", "seed", "sampleWeight", "groups", "ordered", "folds"]);
  if (options.folds !== undefined && options.testSize !== undefined)
    throw outOfRange("testSize", "none, as each row's fold is given", options.testSize);
  const { testSize = 0.25, seed = DEFAULT_SEED } = options;
  const isSize = (size: number): boolean => size > 0 && (size < 1 || Number.isInteger(size));
  checkNumber("testSize", testSize, "a share between 0 and 1, or a whole number of rows", isSize);
  const random = new Random(checkInteger("seed", seed, 0));
  const { rowCount, takeRows } = takerOf(X);
  if (rowCount === 0) throw outOfRange("X", "at least 2 rows", rowCount);
  const list = readList("y", y) as Labels;
  const labels = encodeLabels("y", list, rowCount);
  const { classes, codes } = labels;

  const weights = checkSampleWeight(options.sampleWeight, rowCount);
  const copies = new Copies(rowCount, weights);
  const { rows: listed, total, unlisted } = copies;
  if (total < 2) throw outOfRange("X", "at least 2 rows", total);
  const sizes = new Array<number>(classes.length).fill(0);
  for (let at = 0; at < listed.length; at++) sizes[codes[listed[at]]]++;

  // Shrunk a little, or 0.07 × 100 would round up to 8.
  const testCount = testSize < 1 ? Math.ceil(testSize * total * (1 - 1e-15)) : testSize;
  const classCount = sizes.filter(Boolean).length;
  if (options.folds === undefined && testCount > total - classCount) {
    const expected = `at most ${total - classCount} of ${total} rows, to leave one of each class for training`;
    throw outOfRange("testSize", expected, testSize);
  }
  const gather = (
    [trainIndices, testIndices]: number[][],
    weightsOf?: (set: number) => Float64Array,
  ): Split<X, Y> =>
    ({
      XTrain: takeRows(trainIndices),
      XTest: takeRows(testIndices),
      yTrain: take(list, trainIndices),
      yTest: take(list, testIndices),
      trainIndices,
      testIndices,
      ...(weightsOf && {
        sampleWeightTrain: take(weightsOf(0), trainIndices),
        sampleWeightTest: take(weightsOf(1), testIndices),
      }),
    }) as Split<X, Y>;
  if (options.groups !== undefined || options.folds !== undefined || (options.ordered ?? false) !== false)
    return gather(splitWhole(labels, copies, testCount, options, random), weights && (() => weights));

  const listedCount = Math.min(Math.round(testCount * (listed.length / total)), listed.length - classCount);
  const quotas = testQuotas(sizes, listedCount, random);
  const order = random.shuffle(listed);
  const sets = [new Array<number>(order.length - listedCount), new Array<number>(listedCount)];
  for (let index = 0, tested = 0; index < order.length; index++) {
    const row = order[index];
    if (quotas[codes[row]]-- > 0) sets[1][tested++] = row;
    else sets[0][index - tested] = row;
  }

  if (!weights) return gather(sets);
  const tested = copies.tally(sets[1], unlisted && drawCopies(unlisted, testCount - listedCount, random));
  const taken = [tested.map((count, row) => (copies.counts as Float64Array)[row] - count), tested];
  return gather(
    taken.map((counts, set) => distinctRows(sets[set], counts)),
    (set) => weighCopies(taken[set], copies, weights),
  );
}

/** Test rows for each class, by largest remainder, with ties broken at random. Never a whole class. */
function testQuotas(sizes: number[], testCount: number, random: Random): number[] {
  const total = sum(sizes);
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
