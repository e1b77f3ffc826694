// Rows ranked by score, where tied rows make one step. Every curve and threshold is read from these sums.

import { outOfRange } from "../data/checks.ts";
import type { Truth } from "./inputs.ts";
import type { ScoreTable } from "./scores.ts";
import { sortDescending } from "./sort.ts";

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

export function rank(truth: Truth, table: ScoreTable, positive: number): Ranking {
  const [scores, signedWeights] = sortRows(truth, table, positive);
  let pointCount = 1;
  for (let at = 0; at < scores.length; at++) if (at === 0 || scores[at] !== scores[at - 1]) pointCount++;
  const falsePositives = new Float64Array(pointCount);
  const truePositives = new Float64Array(pointCount);
  const thresholds = new Float64Array(pointCount);
  thresholds[0] = Infinity;
  let negativeWeight = 0;
  let positiveWeight = 0;
  for (let at = 0, point = 0; at < scores.length; at++) {
    if (scores[at] !== thresholds[point]) thresholds[++point] = scores[at];
    negativeWeight += Math.max(-signedWeights[at], 0);
    positiveWeight += Math.max(signedWeights[at], 0);
    falsePositives[point] = negativeWeight;
    truePositives[point] = positiveWeight;
  }
  if (positiveWeight === 0)
    throw outOfRange("positive", "a class with rows in yTrue, of weight above 0", truth.classes[positive]);
  return { falsePositives, truePositives, thresholds };
}

/** Each of some ascending sums, as a share of the last. */
export function sharesOf(sums: Float64Array): Float64Array {
  const shares = new Float64Array(sums.length);
  const total = sums[sums.length - 1];
  for (let point = 0; point < sums.length; point++) shares[point] = sums[point] / total;
  return shares;
}

/** Scores from high to low, and their weights, negated for negative rows. Rows of no weight are left out. */
function sortRows(
  { codes, weights }: Truth,
  table: ScoreTable,
  positive: number,
): [Float64Array, Float64Array] {
  const { values, columnCount } = table;
  const column = columnCount === 1 ? 0 : positive;
  const scores = new Float64Array(codes.length);
  const signedWeights = new Float64Array(codes.length);
  let count = 0;
  for (let row = 0; row < codes.length; row++) {
    const weight = weights ? weights[row] : 1;
    if (weight === 0) continue;
    scores[count] = values[row * columnCount + column];
    signedWeights[count++] = codes[row] === positive ? weight : -weight;
  }
  const ranked: [Float64Array, Float64Array] = [scores.subarray(0, count), signedWeights.subarray(0, count)];
  sortDescending(...ranked);
  return ranked;
}
