// Stratified folds. A fold is two vectors of weights over the one set of rows: what it trains on, and what it holds out.

import { outOfRange } from "../data/checks.ts";
import { Copies, drawCopies, weighCopies } from "../data/copies.ts";
import { inputError } from "../data/errors.ts";
import { sum } from "../data/numbers.ts";
import { Random } from "../data/random.ts";
import type { Targets } from "../kernel/targets.ts";

/** For each row, the two add up to its weight in `Targets`. */
export interface Fold {
  training: Float64Array;
  heldOut: Float64Array;
}

export interface Folds extends Iterable<Fold> {
  count: number;
  /** For each class, its rows with any weight, or their copies. A class is in that many folds, or in all. */
  classSizes: number[];
  /** Where no row is shared among folds, they are also runs of a reordering of the rows. */
  runs?: Runs;
}

export interface Runs {
  /** The rows fold by fold, shuffled within each, and then those that are never held out. */
  order: Uint32Array;
  /** Where each fold ends in `order`, and then the row count. */
  groupEnds: number[];
  /** Whether a fold may not train on the folds after it. */
  isOrdered?: boolean;
}

/** `folds` has the fold of each of `rows`, or `foldCount` for none. The order has room for all rows. */
export function sortByFold(rows: Uint32Array, folds: Uint32Array, foldCount: number, rowCount: number): Runs {
  const next = new Array<number>(foldCount + 2).fill(0);
  for (let index = 0; index < folds.length; index++) next[folds[index] + 1]++;
  for (let fold = 1; fold < next.length; fold++) next[fold] += next[fold - 1];
  const groupEnds = next.slice(1, -1);
  const order = new Uint32Array(Math.max(rows.length, rowCount));
  for (let index = 0; index < rows.length; index++) order[next[folds[index]]++] = rows[index];
  return { order, groupEnds };
}

/**
 * Deals out each class's copies in turn, so that whole-number sample weights get the folds of the repeated rows.
 * The only copy of a class always stays in training.
 */
export function stratifiedFolds(
  { codes, weights }: Pick<Targets, "codes" | "weights">,
  sampleWeight: Float64Array | undefined,
  classCount: number,
  foldCount: number,
  seed: number,
): Folds {
  const rowCount = codes.length;
  // A class weight of 0 leaves a row no copies either.
  const copies = new Copies(
    rowCount,
    weights?.map((weight, row) => weight && (sampleWeight?.[row] ?? 1)),
  );
  const classSizes = new Array<number>(classCount).fill(0);
  for (const row of copies.rows) classSizes[codes[row]]++;
  // Each class takes up the deal where the last left off, so that the folds' sizes differ by one at most.
  let dealt = 0;
  const turns = classSizes.map((size) => {
    dealt += size > 1 ? size : 0;
    return dealt - size;
  });
  if (dealt === 0)
    throw inputError(
      RangeError,
      "y",
      "expected a class of two rows or more to cross-validate, got one row of each",
    );
  if (dealt < foldCount)
    throw outOfRange("folds", `at most ${dealt}, the rows that can be held out`, foldCount);

  const shuffled = new Random(seed).shuffle(copies.rows);
  const groups = shuffled.map((row) =>
    classSizes[codes[row]] === 1 ? foldCount : turns[codes[row]]++ % foldCount,
  );
  const { order, groupEnds } = sortByFold(shuffled, groups, foldCount, rowCount);

  const isShared = copies.counts?.some((count) => count > 1);
  for (let row = 0, at = shuffled.length; !isShared && at < rowCount; row++)
    if (copies.counts?.[row] === 0) order[at++] = row;

  return {
    count: foldCount,
    classSizes,
    runs: isShared ? undefined : { order, groupEnds: [...groupEnds, rowCount] },
    *[Symbol.iterator]() {
      const random = new Random(seed + 1);
      let pool = copies.unlisted;
      for (const [fold, end] of groupEnds.entries()) {
        const drawn = pool && drawCopies(pool, Math.round(sum(pool) / (foldCount - fold)), random);
        pool = drawn && pool?.map((count, row) => count - drawn[row]);
        const heldOut = copies.tally(order.subarray(groupEnds[fold - 1] ?? 0, end), drawn);
        const training = heldOut.map((count, row) => (copies.counts?.[row] ?? 1) - count);
        yield {
          training: weighCopies(training, copies, weights),
          heldOut: weighCopies(heldOut, copies, weights),
        };
      }
    },
  };
}
