// How a model does on rows that it has not seen: a second fit, in which those rows weigh nothing.
// Their levels still get a column, so none of them is unknown to that fit.

import type { Label } from "../data/labels.ts";
import { sum } from "../data/numbers.ts";
import { type RowOptions, readOutcomes, readRowWeights, splitOutcomes } from "../data/outcomes.ts";
import { areCounts } from "../data/weights.ts";
import { trainTestSplit } from "../datasets/split.ts";

export const HELD_OUT_SHARE = 0.2;

export interface Figures {
  /** Whole-number weights and trials count as copies. */
  rows: number;
  logLoss: number;
  accuracy: number;
  /** Null where the rows are all of one class. */
  auc: number | null;
}

/** Weighted labels, one for each row. With trials there are two: all rows' failures, and then their successes. */
export interface Observations {
  labels: Label[];
  weights: Float64Array;
  rowCount: number;
}

export function observationsOf(y: Label[], options: RowOptions = {}): Observations {
  const rowCount = y.length;
  if (options.trials === undefined)
    return {
      labels: y,
      weights: readRowWeights(options, rowCount) ?? new Float64Array(rowCount).fill(1),
      rowCount,
    };
  const split = splitOutcomes(readOutcomes(y, options, rowCount));
  const weights = new Float64Array(2 * rowCount);
  for (const [entry, code] of split.codes.entries())
    weights[code * rowCount + (entry % rowCount)] = split.weights?.[entry] ?? 1;
  return { labels: Array.from(weights, (_, entry) => Number(entry >= rowCount)), weights, rowCount };
}

/** The rows that the observations stand for. Where a weight has a fraction, each row counts once. */
export function countRows({ weights, rowCount }: Observations): number {
  return areCounts(weights) ? sum(weights) : sum(rowsWithWeight(weights, rowCount));
}

function rowsWithWeight(weights: Float64Array, rowCount: number): Float64Array {
  return weights.slice(0, rowCount).map((weight, row) => Math.sign(weight + (weights[rowCount + row] ?? 0)));
}

/** The weight that is held out of each observation. The draw is stratified, and every class keeps a row to train on. */
export function drawHeldOut(
  { labels, weights, rowCount }: Observations,
  share = HELD_OUT_SHARE,
  seed = 0,
  groups?: Label[],
): Float64Array {
  if (!groups && areCounts(weights)) return drawCounts(labels, weights, share, seed);
  // A row stays whole, or the successes that were trained on would give away its held-out failures.
  const commoner = labels
    .slice(0, rowCount)
    .map((label, row) => (weights[rowCount + row] > weights[row] ? 1 : label));
  const isHeld = drawCounts(commoner, rowsWithWeight(weights, rowCount), share, seed, groups);
  return weights.map((weight, entry) => weight * isHeld[entry % rowCount]);
}

function drawCounts(
  labels: Label[],
  counts: Float64Array,
  share: number,
  seed: number,
  groups?: Label[],
): Float64Array {
  const total = sum(counts);
  const testSize = Math.min(
    Math.round(share * total),
    total - new Set(labels.filter((_, row) => counts[row])).size,
  );
  const held = new Float64Array(counts.length);
  if (testSize <= 0) return held;
  const { testIndices, sampleWeightTest } = trainTestSplit(labels, labels, {
    testSize,
    seed,
    sampleWeight: counts,
    groups,
  });
  for (const [index, row] of testIndices.entries()) held[row] = sampleWeightTest[index];
  return held;
}
