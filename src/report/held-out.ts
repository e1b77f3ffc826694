// How a model does on rows that it has not seen: a second fit, in which those rows weigh nothing.
// Their levels still get a column, so none of them is unknown to that fit.

import type { Label } from "../data/labels.ts";
import { trainTestSplit } from "../datasets/split.ts";
import { accuracy, logLoss, rocAuc } from "../metrics/index.ts";

export const HELD_OUT_SHARE = 0.2;

export interface Figures {
  rows: number;
  logLoss: number;
  accuracy: number;
  /** Null where the rows are all of one class. */
  auc: number | null;
}

/** A stratified draw, in which every class keeps a row to train on. */
export function drawHeldOut(y: Label[], share = HELD_OUT_SHARE, seed = 0): Uint32Array {
  const testSize = Math.min(Math.round(share * y.length), y.length - new Set(y).size);
  return Uint32Array.from(testSize > 0 ? trainTestSplit(y, y, { testSize, seed }).testIndices : []);
}

/** The sample weights of the second fit. */
export function weightsWithout(heldOut: Uint32Array, rowCount: number, weight = 1): Float64Array {
  const weights = new Float64Array(rowCount).fill(weight);
  for (const row of heldOut) weights[row] = 0;
  return weights;
}

export function figuresOf(
  truth: Label[],
  predicted: Label[],
  probabilities: Parameters<typeof logLoss>[1],
  classes: readonly Label[],
): Figures {
  return {
    rows: truth.length,
    logLoss: logLoss(truth, probabilities, { classes }),
    accuracy: accuracy(truth, predicted),
    auc: truth.some((label) => label !== truth[0]) ? rocAuc(truth, probabilities, { classes }) : null,
  };
}
