// Scores a model on a fold's rows, where they already lie in the kernel. Rows count with their weights.

import { range } from "../data/random.ts";
import { Prediction, predictChunks, predictionWidth } from "../kernel/predict.ts";
import type { Steps } from "../kernel/steps.ts";
import { SumLevel } from "../kernel/sums.ts";
import { accuracy } from "../metrics/confusion.ts";
import { rocAuc } from "../metrics/roc.ts";
import type { Scoring } from "../model/fitted.ts";
import type { Targets } from "../model/weighting.ts";
import type { Objective } from "../solver/objective.ts";
import { Point } from "../solver/point.ts";

export interface HeldOut extends Targets {
  /** The position of its first row. */
  first: number;
}

/** `objective` runs over the held-out rows. */
export function* scoreHeldOut(
  objective: Objective,
  model: Float64Array,
  fold: HeldOut,
  scoring: Scoring,
): Steps<number> {
  const { data, problem } = objective;
  const { codes, weights: sampleWeight } = fold;
  const point = new Point(objective);
  objective.setUncentred(point.model, model);
  if (scoring === "logLoss") {
    yield* objective.evaluate(point, SumLevel.Loss);
    return point.sums.loss / (sampleWeight?.reduce((sum, weight) => sum + weight) ?? codes.length);
  }
  // Scores and logarithms still rank rows whose probabilities have rounded to 1.
  const ranking = data.classCount === 2 ? Prediction.Scores : Prediction.LogProbabilities;
  const kind = scoring === "auc" ? ranking : Prediction.ClassIndex;
  const cols = predictionWidth(kind, data.classCount);
  const results = new Float64Array(codes.length * cols);
  yield* predictChunks(
    data,
    objective.probe(point.model),
    problem.threshold,
    kind,
    (values, start, firstRow, rowCount) => {
      results.set(values.subarray(start, start + rowCount * cols), (firstRow - fold.first) * cols);
    },
  );
  if (scoring === "accuracy") return accuracy(codes, results, { sampleWeight });
  const scores = cols === 1 ? results : { data: results, rows: codes.length, cols };
  return rocAuc(codes, scores, { sampleWeight, classes: range(data.classCount) });
}
