// Judges a model's options on rows that each fit has not seen. The folds share one design.

import { checkKeys, wrongKind } from "../data/checks.ts";
import { inputError } from "../data/errors.ts";
import { type Label, type LabelSource, markColumnOrder } from "../data/labels.ts";
import { toRows } from "../data/matrix.ts";
import { sum } from "../data/numbers.ts";
import { ROW_OPTIONS, splitOutcomes } from "../data/outcomes.ts";
import type { Matrix, MatrixLike } from "../data/rows.ts";
import { areCounts } from "../data/weights.ts";
import type { GroupOptions } from "../datasets/groups.ts";
import { Prediction } from "../kernel/requests.ts";
import { runToEnd, type Steps } from "../kernel/steps.ts";
import { reorder } from "../kernel/targets.ts";
import { inWorkspace } from "../kernel/workspace.ts";
import { type Evaluation, evaluateProbabilities, FIGURE_NAMES, type Figures } from "../metrics/evaluation.ts";
import type { FitOptions } from "../model/classifier.ts";
import type { Report } from "../model/fitted.ts";
import { withEncoding } from "../model/inputs.ts";
import type { LogisticRegression } from "../model/logistic-regression.ts";
import type { Settings } from "../model/options.ts";
import { Monitor, pose, solve, startsAtZero, warnAtLimit } from "../model/train.ts";
import { TrainingSet } from "../model/training-set.ts";
import { Objective } from "../solver/objective.ts";
import type { FoldPlan } from "./assigned-folds.ts";
import { checkFoldOptions, type FoldOptions, loadFolds, shareDesign, splitIntoFolds } from "./fold-data.ts";
import { predictHeldOut } from "./held-out.ts";

export interface CrossValidateOptions extends FitOptions, FoldOptions, GroupOptions {}

export interface CrossValidation<L extends Label = Label, Probabilities = number[][]> {
  /** For each row, from the fit that held it out. NaN for a row that no fold held out. */
  probabilities: Probabilities;
  /** One for each column of `probabilities`. */
  classes: L[];
  folds: Evaluation<L>[];
  /** Each figure's mean over the folds. For `auc` and `averagePrecision`, over those with two classes. */
  mean: Figures;
}

/** Fits the model's options once for each fold. The model itself need not be fitted, and is left as it is. */
export function crossValidate<X extends Matrix, L extends Label = number>(
  model: LogisticRegression<Label>,
  X: X,
  y: LabelSource<L>,
  options: CrossValidateOptions = {},
): CrossValidation<L, MatrixLike<X>> {
  if (!model?.internalSettings) throw wrongKind("model", "a LogisticRegression from logit-wasm", model);
  if ("Cs" in model)
    throw inputError(TypeError, "model", "expected a LogisticRegression, got a LogisticRegressionCV", {
      advice: "Judge a search on rows that it has not seen, with trainTestSplit and evaluate",
    });
  checkKeys("crossValidate options", options, [...ROW_OPTIONS, "folds", "groups", "ordered"]);
  const plan = { ...checkFoldOptions(options), groups: options.groups };
  const settings = model.internalSettings();
  // Class weights belong to each fold's fit, and not to the rows that judge it.
  const unweighted = { ...settings, classWeight: undefined };
  const { classes, folds, data } = runToEnd(
    withEncoding({ X, options }, settings, undefined, (rows, encoding) =>
      fitFolds(new TrainingSet<L>(rows, y, options, unweighted, { encoding }), plan, settings),
    ),
  );
  const cols = classes.length;
  const rows = data.length / cols;
  const probabilities = Array.isArray(X) ? toRows(data, rows, cols) : { data, rows, cols };
  const meanOf = (name: keyof Figures): number | null => {
    // Where all rows are positive, any ranking has an average precision of 1.
    const values = folds.flatMap((fold) =>
      name === "averagePrecision" && fold.auc === null ? [] : (fold[name] ?? []),
    );
    return values.length > 0 ? sum(values) / values.length : null;
  };
  const names = Object.keys(FIGURE_NAMES) as (keyof Figures)[];
  return {
    probabilities: markColumnOrder(probabilities, classes) as MatrixLike<X>,
    classes,
    folds,
    mean: Object.fromEntries(names.map((name) => [name, meanOf(name)])) as unknown as Figures,
  };
}

/** Enters a fold's probabilities. Where a row's copies lie in several folds, it gets their mean. */
function blend(
  { data, heldWeights }: { data: Float64Array; heldWeights: Float64Array },
  positions: Uint32Array,
  order: Uint32Array | undefined,
  own: Float64Array,
  weights: Float64Array | undefined,
  scale: number,
): void {
  const cols = own.length / positions.length;
  for (let at = 0; at < positions.length; at++) {
    const row = order ? order[positions[at]] : positions[at];
    const weight = (weights ? weights[at] : 1) * scale;
    if (weight === 0) continue;
    const isFirst = heldWeights[row] === 0;
    heldWeights[row] += weight;
    for (let from = at * cols, to = row * cols; from < (at + 1) * cols; from++, to++)
      data[to] = isFirst ? own[from] : data[to] + (weight / heldWeights[row]) * (own[from] - data[to]);
  }
}

function fitFolds<L extends Label>(
  set: TrainingSet<L>,
  plan: FoldPlan,
  settings: Settings,
): Steps<{ classes: L[]; folds: Evaluation<L>[]; data: Float64Array }> {
  const split = splitIntoFolds(set, plan, settings.seed);
  if (startsAtZero(settings)) set.dropUnusedColumns();
  const classes = [...set.classes];
  const cols = classes.length;
  const given = splitOutcomes(set.outcomes).weights;
  const isCounted = !given || areCounts(given);

  return inWorkspace(settings, function* (workspace) {
    const shared = shareDesign(workspace, set, split, settings);
    const data = new Float64Array(set.rows.rowCount * cols).fill(Number.NaN);
    const heldWeights = new Float64Array(set.rows.rowCount);
    const folds: Evaluation<L>[] = [];
    const reports: Report[] = [];
    let previous: Float64Array | undefined;
    for (const { training, heldOut } of loadFolds(set, shared, split, settings, settings.classWeight)) {
      const { problem } = yield* pose(training.rows, training.weighting, set.terms, settings);
      const { weights, report } = yield* workspace.temporarily(() => {
        const objective = new Objective(training.rows, problem());
        // The last fit saw these rows, so it may be the start only where the end does not depend on that.
        const isSafe =
          settings.solver === "auto" && objective.isCoercive && reports.at(-1)?.status === "converged";
        return solve(objective, settings, isSafe ? previous : undefined, new Monitor());
      });
      previous = weights;
      reports.push(report);

      const own = yield* workspace.temporarily(() =>
        predictHeldOut(heldOut, weights, Prediction.Probabilities),
      );
      const positions = heldOut.rows.positions();
      const targets = reorder(heldOut.targets, positions);
      blend({ data, heldWeights }, positions, shared.order, own, targets.weights, heldOut.weighting.scale);
      const entries = splitOutcomes(targets);
      const restored =
        given &&
        entries.weights?.map((scaled) => {
          const weight = scaled * heldOut.weighting.scale;
          return isCounted ? Math.round(weight) : weight;
        });
      folds.push(
        evaluateProbabilities({ classes, codes: entries.codes, weights: restored }, own, settings.threshold),
      );
    }
    warnAtLimit(reports, settings);
    return { classes, folds, data };
  });
}
