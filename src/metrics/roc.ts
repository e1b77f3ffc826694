// The receiver operating characteristic: rows are ranked by score, and tied rows make one step.

import { describe, outOfRange } from "../data/checks.ts";
import { inputError } from "../data/errors.ts";
import type { Labels } from "../data/labels.ts";
import { readTruth, type Truth } from "./inputs.ts";
import {
  classMismatch,
  positiveCode,
  readScores,
  type ScoreOptions,
  type Scores,
  type ScoreTable,
} from "./scores.ts";
import { sortDescending } from "./sort.ts";

/** Point i is what predicting positive at `score ≥ thresholds[i]` gives. The first threshold is Infinity. */
export interface RocCurve {
  falsePositiveRate: Float64Array;
  truePositiveRate: Float64Array;
  thresholds: Float64Array;
}

/** The curve from (0, 0) to (1, 1), with one point for each distinct score. */
export function rocCurve(yTrue: Labels, scores: Scores, options: ScoreOptions = {}): RocCurve {
  const [truth, table] = readInputs(yTrue, scores, options);
  return traceCurve(truth, table, positiveCode(truth, table, options));
}

/**
 * The chance that a positive row outscores a negative one, a tie counting half. With more than two
 * classes and no `positive`, the mean over the classes present of each against the rest.
 */
export function rocAuc(yTrue: Labels, scores: Scores, options: ScoreOptions = {}): number {
  const [truth, table, present] = readInputs(yTrue, scores, options);
  const isAveraged = options.positive === undefined && truth.classes.length > 2;
  if (isAveraged && table.columnCount === 1) throw classMismatch("scores", 1, truth);
  const positives = isAveraged ? present : [positiveCode(truth, table, options)];
  return (
    positives.reduce((sum, code) => sum + areaUnder(traceCurve(truth, table, code)), 0) / positives.length
  );
}

/** Also gives the codes of the classes that have any weight. */
function readInputs(yTrue: Labels, scores: Scores, options: ScoreOptions): [Truth, ScoreTable, number[]] {
  const truth = readTruth(yTrue, options, ["classes", "positive"], scores);
  const { classes, codes, weights } = truth;
  const isPresent = new Uint8Array(classes.length);
  for (let row = 0; row < codes.length; row++) {
    if (!weights || weights[row] > 0) isPresent[codes[row]] = 1;
  }
  const present = [...classes.keys()].filter((code) => isPresent[code]);
  if (present.length < 2) {
    const counted = weights ? " with weight above 0" : "";
    throw inputError(
      RangeError,
      "yTrue",
      `expected rows of two classes${counted}, got only ${describe(classes[present[0]])}`,
    );
  }
  return [truth, readScores("scores", scores, truth), present];
}

function traceCurve(truth: Truth, table: ScoreTable, positive: number): RocCurve {
  const [scores, signedWeights] = rankRows(truth, table, positive);
  let pointCount = 1;
  for (let rank = 0; rank < scores.length; rank++) {
    if (rank === 0 || scores[rank] !== scores[rank - 1]) pointCount++;
  }
  const falsePositiveRate = new Float64Array(pointCount);
  const truePositiveRate = new Float64Array(pointCount);
  const thresholds = new Float64Array(pointCount);
  thresholds[0] = Infinity;
  let negativeWeight = 0;
  let positiveWeight = 0;
  for (let rank = 0, point = 0; rank < scores.length; rank++) {
    if (scores[rank] !== thresholds[point]) thresholds[++point] = scores[rank];
    negativeWeight += Math.max(-signedWeights[rank], 0);
    positiveWeight += Math.max(signedWeights[rank], 0);
    falsePositiveRate[point] = negativeWeight;
    truePositiveRate[point] = positiveWeight;
  }
  if (positiveWeight === 0)
    throw outOfRange("positive", "a class with rows in yTrue, of weight above 0", truth.classes[positive]);
  for (let point = 0; point < pointCount; point++) {
    falsePositiveRate[point] /= negativeWeight;
    truePositiveRate[point] /= positiveWeight;
  }
  return { falsePositiveRate, truePositiveRate, thresholds };
}

/** Scores from high to low, and their weights, negated for negative rows. Rows of no weight are left out. */
function rankRows(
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

function areaUnder({ falsePositiveRate: x, truePositiveRate: y }: RocCurve): number {
  let twiceArea = 0;
  for (let point = 1; point < x.length; point++)
    twiceArea += (x[point] - x[point - 1]) * (y[point] + y[point - 1]);
  return Math.min(twiceArea / 2, 1);
}
