import { checkBoolean, checkChoice, checkKeys, checkNumber } from "../data/checks.ts";
import { inputError } from "../data/errors.ts";
import type { Label, LabelSource } from "../data/labels.ts";
import { ROW_OPTIONS } from "../data/outcomes.ts";
import type { Matrix } from "../data/rows.ts";
import { Precision } from "../kernel/precision.ts";
import { MemoryReducer } from "../kernel/reducer.ts";
import { GramKind } from "../kernel/requests.ts";
import { runToEnd } from "../kernel/steps.ts";
import { reorder } from "../kernel/targets.ts";
import { inWorkspace, type Workspace } from "../kernel/workspace.ts";
import { type Classifier, type FitOptions, partsOf } from "../model/classifier.ts";
import { checkBoundsMatter } from "../model/column-penalties.ts";
import { checkOffsetGiven } from "../model/predict.ts";
import { TrainingSet } from "../model/training-set.ts";
import { type HessianShape, hessianShape, mostUnknowns } from "../solver/hessian-plan.ts";
import { Information } from "../solver/information.ts";
import { Objective } from "../solver/objective.ts";
import { readClusters } from "./clusters.ts";
import { estimateCovariance, hasTooFewUnits } from "./covariance.ts";
import { type Diagnosis, diagnose, NEGLIGIBLE } from "./diagnose.ts";
import { inflationFactors } from "./inflation.ts";
import { measureFit } from "./likelihood.ts";
import { LIBRARY_ADVICE, writeNotes } from "./notes.ts";
import type { Advice, Subject } from "./subject.ts";
import { type Summary, WEIGHT_KINDS, type WeightKind } from "./summary.ts";
import { printingAsTable } from "./table.ts";
import { type Estimates, listTerms } from "./terms.ts";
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
  checkOffsetGiven(fitted.needsOffset, options);

  // Without a learning rate the columns are centred, which keeps their digits.
  const set = new TrainingSet(X, y, options, { ...settings, learningRate: undefined }, fitted);
  const weights = splitWeights(set, options);
  const clusters =
    options.cluster === undefined
      ? undefined
      : readClusters(options.cluster, set.rows.rowCount, set.targets.weights);
  const robust = options.robust ?? (!!clusters || !weights.isLikelihood);
  const subject = { fitted, settings, set, weights, clusters, robust, level, advice };
  const { diagnosis, numbers } = runToEnd(inWorkspace(settings, (workspace) => examine(workspace, subject)));
  const { observations } = weights;
  const notes = writeNotes(subject, diagnosis);
  return printingAsTable({
    classes: [...fitted.classes],
    observations,
    level,
    robust,
    weightKind: weights.kind,
    clusters: clusters?.count ?? null,
    ...numbers,
    notes,
  }) as Summary<L>;
}

function* examine(workspace: Workspace, subject: Subject) {
  const { fitted, settings, set, weights, clusters, robust, level } = subject;
  const order = clusters?.order;
  const targets = reorder(set.targets, order);
  const { factors, bounds } = set.terms;
  const isPenalised = settings.C < Infinity && (factors?.l2.some((factor) => factor > 0) ?? true);
  checkBoundsMatter(set.terms, set.classes.length, settings.C);
  // A penalised model takes one pass, so its rows need not stay.
  const design = set.design(workspace, {
    order,
    residentBytes: isPenalised && !set.targets.offsets ? 0 : undefined,
  });
  const precision = new Precision(false);
  const problem = set.weighting.problem(isPenalised ? settings.C : Infinity);
  const objective = new Objective(new MemoryReducer(design, targets, precision), {
    ...problem,
    penalty: { ...problem.penalty, bounds },
  });
  const point = objective.newPoint();
  const shapes = isPenalised ? undefined : checkShapes(objective);
  objective.setUncentred(point.model, fitted.weights);
  objective.negligible = NEGLIGIBLE;
  yield* objective.evaluateFirst(point);
  const { loss } = point;
  let diagnosis: Diagnosis = { kind: "penalised", constant: [], collinear: [], onBound: [] };
  if (shapes) {
    const plain = new Objective(
      new MemoryReducer(design, { ...targets, offsets: undefined }, precision),
      problem,
    );
    plain.negligible = NEGLIGIBLE;
    diagnosis = yield* diagnose(objective, point, shapes, weights.trialsPerWeight, plain);
  }

  const estimates: Estimates = {};
  if (diagnosis.kind === "optimum" && shapes) {
    const { information, parameterCount, kept } = diagnosis;
    if ((robust || weights.isLikelihood) && !hasTooFewUnits(subject, parameterCount))
      estimates.covariance = yield* estimateCovariance(subject, { design, objective, point }, information);
    estimates.inflation = yield* inflationFactors(
      set.classes.length === 2 ? information : yield* Information.at(objective, point, shapes[0], kept),
    );
  }
  const terms = listTerms(fitted, objective, diagnosis, estimates, level);
  return { diagnosis, numbers: { ...terms, ...(yield* measureFit(objective, loss, diagnosis, subject)) } };
}

/** One matrix for the columns alone, and the whole Hessian. */
function checkShapes(objective: Objective): HessianShape[] {
  const { width, shape } = objective;
  const whole = hessianShape(objective, GramKind.Pairs, shape.classCount - 1);
  if (whole) return [(shape.classCount > 2 && hessianShape(objective, GramKind.Pooled, 1)) || whole, whole];
  throw inputError(
    RangeError,
    "X",
    `expected few enough columns and classes for a covariance matrix (at most about ${Math.floor(mostUnknowns(objective))} coefficients), ` +
      `got ${(shape.classCount - 1) * width}, for ${shape.columnCount} columns and ${shape.classCount} classes`,
  );
}
