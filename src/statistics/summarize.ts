import { checkBoolean, checkChoice, checkKeys, checkNumber } from "../data/checks.ts";
import { inputError } from "../data/errors.ts";
import type { Label, LabelSource } from "../data/labels.ts";
import { ROW_OPTIONS } from "../data/outcomes.ts";
import type { Matrix } from "../data/rows.ts";
import { runToEnd } from "../kernel/steps.ts";
import { inWorkspace } from "../kernel/workspace.ts";
import { type Classifier, type FitOptions, partsOf } from "../model/classifier.ts";
import { checkOffsetGiven } from "../model/linear.ts";
import { TrainingSet } from "../model/training-set.ts";
import { readClusters } from "./clusters.ts";
import { withEvidence } from "./evidence.ts";
import { examine } from "./examine.ts";
import { LIBRARY_ADVICE, writeNotes } from "./notes.ts";
import type { Advice } from "./subject.ts";
import { type Summary, WEIGHT_KINDS, type WeightKind } from "./summary.ts";
import { printingAsTable } from "./table.ts";
import { splitWeights } from "./weights.ts";

export interface SummaryOptions extends FitOptions {
  /** Of the confidence intervals. Default 0.95. */
  level?: number;
  /** Sandwich standard errors (HC0). Default false, or true with sampling weights, class weights or soft labels. */
  robust?: boolean;
  /** Default `"frequency"` where every sample weight is a whole number, else `"sampling"`. */
  weightKind?: WeightKind;
  /** Each row's cluster, for standard errors that allow the rows of one cluster to depend on each other. */
  cluster?: LabelSource;
}

/** The coefficient table and the measures of fit, for a model and the rows that it was fitted to. */
export function summarize<L extends Label>(
  model: Classifier<L>,
  X: Matrix,
  y: LabelSource<L>,
  options: SummaryOptions = {},
): Summary<L> {
  return summarizeWith(LIBRARY_ADVICE, model, X, y, options);
}

export function summarizeWith<L extends Label>(
  advice: Advice,
  model: Classifier<L>,
  X: Matrix,
  y: LabelSource<L>,
  options: SummaryOptions,
): Summary<L> {
  const { fitted, settings } = partsOf(model, "summarize");
  checkKeys("summarize options", options, [...ROW_OPTIONS, "level", "robust", "weightKind", "cluster"]);
  const { level = 0.95, weightKind } = options;
  checkNumber("level", level, "a number between 0 and 1, such as 0.95", (share) => share > 0 && share < 1);
  if (options.robust !== undefined) checkBoolean("robust", options.robust);
  if (weightKind !== undefined) checkChoice("weightKind", weightKind, WEIGHT_KINDS);
  if (options.robust === false && options.cluster !== undefined)
    throw inputError(
      TypeError,
      "robust",
      "expected true beside cluster, as clustered errors are robust ones, got false",
    );
  if (settings.firth && (options.robust || options.cluster !== undefined))
    throw inputError(
      TypeError,
      options.cluster === undefined ? "robust" : "cluster",
      "has no meaning with Firth's method, whose tests and intervals rest on the likelihood",
    );
  checkOffsetGiven(fitted.needsOffset, options);

  // Without a learning rate the columns are centred, which keeps their digits.
  const set = new TrainingSet(X, y, options, { ...settings, learningRate: undefined }, fitted);
  const weights = splitWeights(set, options);
  const clusters =
    options.cluster === undefined
      ? undefined
      : readClusters(options.cluster, set.rows.rowCount, set.targets.weights);
  const robust = options.robust ?? (!settings.firth && (!!clusters || !weights.isLikelihood));
  const subject = { fitted, settings, set, weights, clusters, robust, level, advice };
  const { diagnosis, numbers, ...evidence } = runToEnd(
    inWorkspace(settings, (workspace) => examine(workspace, subject)),
  );
  const { observations } = weights;
  const notes = writeNotes(subject, diagnosis, numbers.terms);
  const summary = printingAsTable({
    classes: [...fitted.classes],
    observations,
    level,
    robust,
    firth: settings.firth,
    weightKind: weights.kind,
    clusters: clusters?.count ?? null,
    ...numbers,
    notes,
  }) as Summary<L>;
  return withEvidence(summary, { weights: fitted.weights, ...evidence });
}
