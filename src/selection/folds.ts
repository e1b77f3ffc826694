// Stratified folds.

import { outOfRange } from "../data/checks.ts";
import { Copies, drawCopies, weighCopies } from "../data/copies.ts";
import { inputError } from "../data/errors.ts";
import { sum } from "../data/numbers.ts";
import { Random } from "../data/random.ts";
import { sortByKey } from "../datasets/groups.ts";
import type { Targets } from "../kernel/targets.ts";

/** What a fold trains on and what it holds out. For each row, the two add up to its weight in `Targets`. */
export interface Fold {
  training: Float64Array;
  heldOut: Float64Array;
}

export interface WholeFolds {
  count: number;
  /** Each row's fold, or `count` if it is never held out. */
  ofRow: Uint32Array;
  /** Whether a fold may not train on the folds after it. */
  isOrdered?: boolean;
}

/** Where some row's copies lie in several folds. */
export interface SharedFolds extends Iterable<Fold> {
  count: number;
}

export type Folds = (WholeFolds | SharedFolds) & {
  /** For each class, its rows with any weight, or their copies. A class is in that many folds, or in all. */
  classSizes: number[];
};

/**
 * Deals out each class's copies in turn, so that whole-number sample weights get the folds of the repeated rows.
 * The only copy of a class always stays in training. With `areEntries`, the rows are the two outcomes of each real one.
 */
export function stratifiedFolds(
  { codes, weights }: Pick<Targets, "codes" | "weights">,
  sampleWeight: Float64Array | undefined,
  classCount: number,
  foldCount: number,
  seed: number,
  areEntries = false,
): Folds {
  const rowCount = codes.length;
  // A class weight of 0 leaves a row no copies either.
  const copies = new Copies(
    rowCount,
    weights?.map((weight, row) => weight && (sampleWeight?.[row] ?? 1)),
  );
  const classSizes = new Array<number>(classCount).fill(0);
  for (let at = 0; at < copies.rows.length; at++) classSizes[codes[copies.rows[at]]]++;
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
  const isShared = areEntries || copies.counts?.some((count) => count > 1);
  // The fold of each row or, where rows are shared, of each shuffled copy.
  const dealtTo = new Uint32Array(isShared ? shuffled.length : rowCount).fill(foldCount);
  for (let at = 0; at < shuffled.length; at++) {
    const code = codes[shuffled[at]];
    if (classSizes[code] > 1) dealtTo[isShared ? at : shuffled[at]] = turns[code]++ % foldCount;
  }
  if (!isShared) return { count: foldCount, classSizes, ofRow: dealtTo };
  const { order, ends } = sortByKey(dealtTo, foldCount + 1);

  return {
    count: foldCount,
    classSizes,
    *[Symbol.iterator]() {
      const random = new Random(seed + 1);
      let pool = copies.unlisted;
      for (let fold = 0; fold < foldCount; fold++) {
        const drawn = pool && drawCopies(pool, Math.round(sum(pool) / (foldCount - fold)), random);
        pool = drawn && pool?.map((count, row) => count - drawn[row]);
        const heldOut = copies.tally(
          order.subarray(ends[fold - 1] ?? 0, ends[fold]).map((at) => shuffled[at]),
          drawn,
        );
        const training = heldOut.map((count, row) => (copies.counts?.[row] ?? 1) - count);
        yield {
          training: weighCopies(training, copies, weights),
          heldOut: weighCopies(heldOut, copies, weights),
        };
      }
    },
  };
}
