// Scores a model on a fold's rows, where they already lie in the kernel. Rows count with their weights.

import { splitOutcomes } from "../data/outcomes.ts";
import { range } from "../data/random.ts";
import { listPredictions } from "../kernel/predict.ts";
import { reduceBy } from "../kernel/reducer.ts";
import { Prediction, predictionWidth, SumLevel } from "../kernel/requests.ts";
import type { Steps } from "../kernel/steps.ts";
import { reorder } from "../kernel/targets.ts";
import { accuracy } from "../metrics/confusion.ts";
import { rocAuc } from "../metrics/roc.ts";
import type { Scoring } from "../model/fitted.ts";
import { Objective } from "../solver/objective.ts";
import type { Point } from "../solver/point.ts";
import type { Part } from "./fold-data.ts";

export function* scoreHeldOut(part: Part, weights: Float64Array, scoring: Scoring): Steps<number> {
  const { rows, targets, weighting } = part;
  const { classCount } = targets;
  if (scoring === "logLoss") {
    const { objective, point } = place(part, weights);
    yield* objective.evaluate(point, SumLevel.Loss);
    return (point.loss * weighting.scale) / weighting.totalWeight;
  }
  // Scores and logarithms still rank rows whose probabilities have rounded to 1.
  const ranking = classCount === 2 ? Prediction.Scores : Prediction.LogProbabilities;
  const prediction = scoring === "auc" ? ranking : Prediction.ClassIndex;
  const cols = predictionWidth(prediction, classCount);
  const own = yield* predictHeldOut(part, weights, prediction);
  const { codes, weights: sampleWeight } = splitOutcomes(reorder(targets, rows.positions()));
  const results =
    codes.length === rows.rowCount ? own : Float64Array.from(codes, (_, entry) => own[entry % own.length]);
  if (scoring === "accuracy") return accuracy(codes, results, { sampleWeight });
  const scores = cols === 1 ? results : { data: results, rows: codes.length, cols };
  return rocAuc(codes, scores, { sampleWeight, classes: range(classCount) });
}

/** In the order of the part's positions. */
export function* predictHeldOut(
  part: Part,
  weights: Float64Array,
  prediction: Prediction,
): Steps<Float64Array> {
  const { objective, point } = place(part, weights);
  const { threshold } = objective.problem;
  return yield* reduceBy(part.rows, listPredictions, { ...objective.at(point.model), prediction, threshold });
}

function place({ rows, weighting }: Part, weights: Float64Array): { objective: Objective; point: Point } {
  const objective = new Objective(rows, weighting.problem(Infinity));
  const point = objective.newPoint();
  objective.setUncentred(point.model, weights);
  return { objective, point };
}
