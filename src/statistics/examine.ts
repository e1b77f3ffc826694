// All of a summary that takes passes over the rows.

import { inputError } from "../data/errors.ts";
import { Precision } from "../kernel/precision.ts";
import { MemoryReducer } from "../kernel/reducer.ts";
import { GramKind } from "../kernel/requests.ts";
import type { Steps } from "../kernel/steps.ts";
import { reorder } from "../kernel/targets.ts";
import type { Workspace } from "../kernel/workspace.ts";
import { checkBoundsMatter } from "../model/column-penalties.ts";
import { type HessianShape, hessianShape, mostUnknowns } from "../solver/hessian-plan.ts";
import { Information } from "../solver/information.ts";
import { Objective } from "../solver/objective.ts";
import { estimateCovariance, hasTooFewUnits } from "./covariance.ts";
import { type Diagnosis, diagnose, NEGLIGIBLE } from "./diagnose.ts";
import type { Evidence } from "./evidence.ts";
import { inferWithFirth } from "./firth-inference.ts";
import { inflationFactors } from "./inflation.ts";
import { measureFit } from "./likelihood.ts";
import { sketchRows } from "./sketch.ts";
import type { Loaded, Subject } from "./subject.ts";
import type { FitMeasures, SummaryFields } from "./summary.ts";
import { type Inference, listTerms } from "./terms.ts";

export interface Examination extends Omit<Evidence, "weights"> {
  diagnosis: Diagnosis;
  numbers: FitMeasures & Pick<SummaryFields, "terms" | "covariance" | "vif">;
}

export function* examine(workspace: Workspace, subject: Subject): Steps<Examination> {
  const { fitted, settings, set, clusters, level } = subject;
  const { factors, bounds } = set.terms;
  const isPenalised = settings.C < Infinity && (factors?.l2.some((factor) => factor > 0) ?? true);
  checkBoundsMatter(set.terms, set.classes.length, settings.C);
  // A penalised model takes one pass, so its rows need not stay.
  const design = set.design(workspace, {
    order: clusters?.order,
    residentBytes: isPenalised && !set.targets.offsets ? 0 : undefined,
  });
  const targets = reorder(set.targets, clusters?.order);
  const problem = set.weighting.problem(isPenalised ? settings.C : Infinity);
  const objective = new Objective(new MemoryReducer(design, targets, new Precision(false)), {
    ...problem,
    penalty: { ...problem.penalty, bounds },
  });
  const point = objective.newPoint();
  const shapes = isPenalised ? undefined : checkShapes(objective);
  objective.setUncentred(point.model, fitted.weights);
  objective.negligible = NEGLIGIBLE;
  yield* objective.evaluateFirst(point);
  const { loss } = point;

  const infer = settings.firth ? inferWithFirth : inferFromLikelihood;
  const inference: Inference = shapes
    ? yield* infer(subject, { design, targets, objective, point, shapes })
    : { diagnosis: { kind: "penalised", constant: [], collinear: [], onBound: [] } };
  const { diagnosis, covariance } = inference;
  const measures = yield* measureFit(objective, loss, diagnosis, subject);
  const { likelihoodRatio = measures.likelihoodRatio } = inference;
  const centre = objective.shape.centre?.slice();
  const isComparable =
    diagnosis.kind === "optimum" && measures.aic !== null && diagnosis.onBound.length === 0;
  design.release();
  return {
    diagnosis,
    numbers: { ...listTerms(fitted, objective, inference, level), ...measures, likelihoodRatio },
    centre,
    covariance,
    sketch: isComparable
      ? sketchRows(workspace, set, centre, settings.fitIntercept, diagnosis.parameterCount)
      : undefined,
  };
}

function* inferFromLikelihood(subject: Subject, loaded: Loaded): Steps<Inference> {
  const { weights, robust } = subject;
  const { design, targets, objective, point, shapes } = loaded;
  const withoutOffsets = new MemoryReducer(design, { ...targets, offsets: undefined }, objective.precision);
  const plain = new Objective(withoutOffsets, objective.problem);
  plain.negligible = NEGLIGIBLE;
  const diagnosis = yield* diagnose(objective, point, shapes, weights.trialsPerWeight, plain);
  if (diagnosis.kind !== "optimum") return { diagnosis };

  const { information, parameterCount, kept } = diagnosis;
  const hasErrors = (robust || weights.isLikelihood) && !hasTooFewUnits(subject, parameterCount);
  return {
    diagnosis,
    covariance: hasErrors ? yield* estimateCovariance(subject, loaded, information) : undefined,
    inflation: yield* inflationFactors(
      targets.classCount === 2 ? information : yield* Information.at(objective, point, shapes[0], kept),
    ),
  };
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
