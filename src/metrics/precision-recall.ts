import type { LabelSource } from "../data/labels.ts";
import { readTruth } from "./inputs.ts";
import { type Ranking, rank } from "./ranking.ts";
import { meanOverClasses } from "./roc.ts";
import { positiveCode, readScores, type ScoreOptions, type Scores } from "./scores.ts";

/** Point i is what predicting positive at `score ≥ thresholds[i]` gives. One more point, (1, 0), ends the curve. */
export interface PrecisionRecallCurve {
  precision: Float64Array;
  recall: Float64Array;
  /** The distinct scores, ascending. */
  thresholds: Float64Array;
}

export function precisionRecallCurve(
  yTrue: LabelSource,
  scores: Scores,
  options: ScoreOptions = {},
): PrecisionRecallCurve {
  const truth = readTruth(yTrue, options, ["classes", "positive"], scores);
  const table = readScores("scores", scores, truth);
  const { falsePositives, truePositives, thresholds } = rank(
    truth,
    table,
    positiveCode(truth, table, options),
  );
  const last = thresholds.length - 1;
  const precision = new Float64Array(last + 1).fill(1, last);
  const recall = new Float64Array(last + 1);
  for (let point = 1; point <= last; point++) {
    precision[last - point] = truePositives[point] / (truePositives[point] + falsePositives[point]);
    recall[last - point] = truePositives[point] / truePositives[last];
  }
  return { precision, recall, thresholds: thresholds.slice(1).reverse() };
}

/**
 * The precision at each threshold, weighted by the recall that it adds. With more than two classes and no
 * `positive`, the mean over the classes present of each against the rest.
 */
export function averagePrecision(yTrue: LabelSource, scores: Scores, options: ScoreOptions = {}): number {
  const truth = readTruth(yTrue, options, ["classes", "positive"], scores);
  return meanOverClasses(truth, readScores("scores", scores, truth), options, areaUnderPrecision);
}

export function areaUnderPrecision({ falsePositives, truePositives }: Ranking): number {
  let area = 0;
  for (let point = 1; point < truePositives.length; point++) {
    const found = truePositives[point];
    area += (found - truePositives[point - 1]) * (found / (found + falsePositives[point]));
  }
  return Math.min(area / truePositives[truePositives.length - 1], 1);
}
