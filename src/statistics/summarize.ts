import { checkBoolean, checkChoice, checkKeys, checkNumber } from "../data/checks.ts";
import { inputError } from "../data/errors.ts";
import type { Label, LabelSource } from "../data/labels.ts";
import type { Matrix } from "../data/rows.ts";
import { Precision } from "../kernel/precision.ts";
import { MemoryReducer } from "../kernel/reducer.ts";
import { GramKind } from "../kernel/requests.ts";
import { runToEnd } from "../kernel/steps.ts";
import { inWorkspace, type Workspace } from "../kernel/workspace.ts";
import { type Classifier, type FitOptions, partsOf } from "../model/classifier.ts";
import { TrainingSet } from "../model/training-set.ts";
import { type HessianShape, hessianShapes, mostUnknowns } from "../solver/hessian-plan.ts";
import { Objective } from "../solver/objective.ts";
import type { Point } from "../solver/point.ts";
import { type Diagnosis, diagnose, NEGLIGIBLE } from "./diagnose.ts";
import { measureFit } from "./likelihood.ts";
import { type Advice, LIBRARY_ADVICE, type Subject, writeNotes } from "./notes.ts";
import { sumScoreProducts } from "./sandwich.ts";
import { standardErrors } from "./standard-errors.ts";
import { printingAsTable, type Summary, WEIGHT_KINDS, type WeightKind } from "./summary.ts";
import { listTerms } from "./terms.ts";
import { splitWeights } from "./weights.ts";

export interface SummaryOptions extends FitOptions {
  /** Of the confidence intervals. Default 0.95. */
  level?: number;
  /** Sandwich standard errors (HC0). Default false, or true with sampling weights or class weights. */
  robust?: boolean;
  /** Default `"frequency"` where every sample weight is a whole number, else `"sampling"`. */
  weightKind?: WeightKind;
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
  checkKeys("summarize options", options, ["sampleWeight", "level", "robust", "weightKind"]);
  const { sampleWeight, level = 0.95, weightKind } = options;
  checkNumber("level", level, "a number between 0 and 1, such as 0.95", (share) => share > 0 && share < 1);
  if (options.robust !== undefined) checkBoolean("robust", options.robust);
  if (weightKind !== undefined) checkChoice("weightKind", weightKind, WEIGHT_KINDS);

  // Without a learning rate the columns are centred, which keeps their digits.
  const set = new TrainingSet(X, y, { sampleWeight }, { ...settings, learningRate: undefined }, fitted);
  const weights = splitWeights(set, weightKind);
  const robust = options.robust ?? !weights.isLikelihood;
  const subject = { fitted, settings, set, weights, robust, advice };
  const { diagnosis, numbers } = runToEnd(
    inWorkspace(settings, (workspace) => examine(workspace, subject, level)),
  );
  const { observations } = weights;
  const notes = writeNotes(subject, diagnosis);
  return printingAsTable({
    classes: [...fitted.classes],
    observations,
    level,
    robust,
    weightKind: weights.kind,
    ...numbers,
    notes,
  }) as Summary<L>;
}

function* examine(workspace: Workspace, { fitted, settings, set, weights, robust }: Subject, level: number) {
  // A penalised model takes one pass, so its rows need not stay.
  const design = set.design(workspace, { residentBytes: settings.C < Infinity ? 0 : undefined });
  const rows = new MemoryReducer(design, set.targets, new Precision(false));
  const objective = new Objective(rows, set.weighting.problem());
  const point = objective.newPoint();
  const shapes = objective.penalty.isZero ? checkShapes(objective, point) : undefined;
  objective.setUncentred(point.model, fitted.weights);
  objective.negligible = NEGLIGIBLE;
  yield* objective.evaluateFirst(point);
  const { loss } = point;
  // The scale of sampling weights says nothing about precision.
  const observationsPerRow =
    weights.kind === "sampling" ? weights.observations / set.rows.rowCount : objective.problem.weightScale;
  const diagnosis: Diagnosis = shapes
    ? yield* diagnose(objective, point, shapes, observationsPerRow)
    : { kind: "penalised", constant: [], collinear: [] };

  let errors: number[] | undefined;
  if (diagnosis.kind === "optimum" && (robust || weights.isLikelihood)) {
    const scored = { design, codes: set.targets.codes, weights: weights.ofScores };
    const middle = robust ? yield* sumScoreProducts(objective, point, scored) : undefined;
    errors = yield* standardErrors(objective, diagnosis.information, middle);
  }
  const terms = listTerms(fitted, objective, diagnosis, errors, level);
  return { diagnosis, numbers: { terms, ...measureFit(objective, loss, diagnosis, weights) } };
}

function checkShapes(objective: Objective, point: Point): HessianShape[] {
  const shapes = hessianShapes(objective, point);
  if (shapes.at(-1)?.kind === GramKind.Pairs) return shapes;
  const { width, shape } = objective;
  throw inputError(
    RangeError,
    "X",
    `expected few enough columns and classes for a covariance matrix (at most about ${Math.floor(mostUnknowns(objective))} coefficients), ` +
      `got ${(shape.classCount - 1) * width}, for ${shape.columnCount} columns and ${shape.classCount} classes`,
  );
}
