// Rows ranked by score, where tied rows make one step. Every curve and threshold is read from these sums.

import { outOfRange } from "../data/checks.ts";
import type { Truth } from "./inputs.ts";
import type { ScoreTable } from "./scores.ts";
import { orderDescending } from "./sort.ts";

/** Point i holds the weights predicted positive at `score ≥ thresholds[i]`. They fall from Infinity. */
export interface Ranking {
  falsePositives: Float64Array;
  truePositives: Float64Array;
  thresholds: Float64Array;
}

/** The codes of the classes that have any weight. */
export function presentCodes({ classes, codes, weights }: Truth): number[] {
  const isPresent = new Uint8Array(classes.length);
  for (let row = 0; row < codes.length; row++) if (!weights || weights[row] > 0) isPresent[codes[row]] = 1;
  return [...classes.keys()].filter((code) => isPresent[code]);
}

/** Rows of no weight are left out. */
export function rank(
  { classes, codes, weights }: Truth,
  { values, columnCount }: ScoreTable,
  positive: number,
): Ranking {
  const { length } = codes;
  const scores = columnCount === 1 ? values : new Float64Array(length);
  for (let row = 0; columnCount > 1 && row < length; row++)
    scores[row] = values[row * columnCount + positive];
  const order = orderDescending(scores);
  const falsePositives = new Float64Array(length + 1);
  const truePositives = new Float64Array(length + 1);
  const thresholds = new Float64Array(length + 1).fill(Infinity, 0, 1);
  let [point, negativeWeight, positiveWeight] = [0, 0, 0];
  for (let at = 0; at < length; at++) {
    const row = order[at];
    const weight = weights ? weights[row] : 1;
    if (weight === 0) continue;
    if (scores[row] !== thresholds[point]) thresholds[++point] = scores[row];
    // The class cannot be foreseen, so arithmetic picks the sum, and not a branch.
    const found = weight * +(codes[row] === positive);
    falsePositives[point] = negativeWeight += weight - found;
    truePositives[point] = positiveWeight += found;
  }
  if (positiveWeight === 0)
    throw outOfRange("positive", "a class with rows in yTrue, of weight above 0", classes[positive]);
  const used = (line: Float64Array): Float64Array => (point < length ? line.slice(0, point + 1) : line);
  return {
    falsePositives: used(falsePositives),
    truePositives: used(truePositives),
    thresholds: used(thresholds),
  };
}

/** Each of some ascending sums, as a share of the last. */
export function sharesOf(sums: Float64Array): Float64Array {
  const shares = new Float64Array(sums.length);
  const total = sums[sums.length - 1];
  for (let point = 0; point < sums.length; point++) shares[point] = sums[point] / total;
  return shares;
}
