import { checkKeys, outOfRange } from "../data/checks.ts";
import type { Label, LabelSource } from "../data/labels.ts";
import { ROW_OPTIONS, readOutcomes, splitOutcomes } from "../data/outcomes.ts";
import type { Matrix } from "../data/rows.ts";
import { checkSampleWeight } from "../data/weights.ts";
import { type Evaluation, evaluateProbabilities } from "../metrics/evaluation.ts";
import { type Classifier, type FitOptions, partsOf } from "../model/classifier.ts";
import { readRows } from "../model/inputs.ts";
import { Prediction, predictFlat } from "../model/predict.ts";

/** How well a fitted model predicts `y`. The result prints as a table. */
export function evaluate<L extends Label>(
  model: Classifier<L>,
  X: Matrix,
  y: LabelSource,
  options: FitOptions = {},
): Evaluation<L> {
  const { fitted, settings } = partsOf(model, "evaluate");
  checkKeys("evaluate options", options, ROW_OPTIONS);
  const rows = readRows("X", X, fitted);
  if (rows.rowCount === 0) throw outOfRange("X", "at least one row", 0);
  const classes = [...fitted.classes] as L[];
  const { codes, weights } = splitOutcomes(readOutcomes(y, options, rows.rowCount, {}, classes));
  const truth = { classes, codes, weights: checkSampleWeight(weights, codes.length) };
  const { data } = predictFlat(fitted, settings, rows, options, Prediction.Probabilities);
  return evaluateProbabilities(truth, data, settings.threshold);
}
