// The receiver operating characteristic.

import { describe } from "../data/checks.ts";
import { inputError } from "../data/errors.ts";
import type { LabelSource } from "../data/labels.ts";
import { readTruth, type Truth } from "./inputs.ts";
import { presentCodes, type Ranking, rank, sharesOf } from "./ranking.ts";
import {
  classMismatch,
  positiveCode,
  readScores,
  type ScoreOptions,
  type Scores,
  type ScoreTable,
} from "./scores.ts";

/** Point i is what predicting positive at `score ≥ thresholds[i]` gives. The first threshold is Infinity. */
export interface RocCurve {
  falsePositiveRate: Float64Array;
  truePositiveRate: Float64Array;
  thresholds: Float64Array;
}

/** The curve from (0, 0) to (1, 1), with one point for each distinct score. */
export function rocCurve(yTrue: LabelSource, scores: Scores, options: ScoreOptions = {}): RocCurve {
  const truth = checkTwoPresent(readTruth(yTrue, options, ["classes", "positive"], scores));
  const table = readScores("scores", scores, truth);
  const { falsePositives, truePositives, thresholds } = rank(
    truth,
    table,
    positiveCode(truth, table, options),
  );
  return {
    falsePositiveRate: sharesOf(falsePositives),
    truePositiveRate: sharesOf(truePositives),
    thresholds,
  };
}

/**
 * The chance that a positive row outscores a negative one, a tie counting half. With more than two
 * classes and no `positive`, the mean over the classes present of each against the rest.
 */
export function rocAuc(yTrue: LabelSource, scores: Scores, options: ScoreOptions = {}): number {
  const truth = checkTwoPresent(readTruth(yTrue, options, ["classes", "positive"], scores));
  return meanOverClasses(truth, readScores("scores", scores, truth), options, areaUnderRoc);
}

/** Of the positive class, or with more than two classes and no `positive`, of each that is present against the rest. */
export function meanOverClasses(
  truth: Truth,
  table: ScoreTable,
  options: ScoreOptions,
  measure: (ranking: Ranking) => number,
): number {
  const isAveraged = options.positive === undefined && truth.classes.length > 2;
  if (isAveraged && table.columnCount === 1) throw classMismatch("scores", 1, truth);
  const positives = isAveraged ? presentCodes(truth) : [positiveCode(truth, table, options)];
  return positives.reduce((sum, code) => sum + measure(rank(truth, table, code)), 0) / positives.length;
}

export function checkTwoPresent(truth: Truth): Truth {
  const present = presentCodes(truth);
  if (present.length >= 2) return truth;
  const counted = truth.weights ? " with weight above 0" : "";
  throw inputError(
    RangeError,
    "yTrue",
    `expected rows of two classes${counted}, got only ${describe(truth.classes[present[0]])}`,
  );
}

export function areaUnderRoc({ falsePositives, truePositives }: Ranking): number {
  const last = falsePositives.length - 1;
  let twiceArea = 0;
  // Each factor is a share, so that huge weights cannot overflow.
  for (let point = 1; point <= last; point++)
    twiceArea +=
      ((falsePositives[point] - falsePositives[point - 1]) / falsePositives[last]) *
      (truePositives[point] / truePositives[last] + truePositives[point - 1] / truePositives[last]);
  return Math.min(twiceArea / 2, 1);
}
