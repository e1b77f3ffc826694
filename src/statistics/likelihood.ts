// How well the model fits as a whole.

import type { Objective } from "../solver/objective.ts";
import type { Diagnosis } from "./diagnose.ts";
import { chiSquareTail } from "./distributions.ts";
import type { SummaryFields } from "./summary.ts";
import type { Weights } from "./weights.ts";

type Measures = Omit<
  SummaryFields,
  "classes" | "observations" | "level" | "robust" | "weightKind" | "terms" | "notes"
>;

/** `loss` is the cross-entropy on the objective's scale. */
export function measureFit(
  objective: Objective,
  loss: number,
  diagnosis: Diagnosis,
  weights: Weights,
): Measures {
  const { workspace, shape, problem } = objective;
  const deviance = 2 * loss * problem.weightScale;
  const nullDeviance = 2 * objective.nullValue() * problem.weightScale;
  // Under complete separation, the likelihood only shows where the solver happened to stop.
  const isMeaningful = diagnosis.kind !== "completely-separated";
  const measures: Measures = {
    logLikelihood: isMeaningful ? -deviance / 2 : null,
    nullLogLikelihood: -nullDeviance / 2,
    deviance: isMeaningful ? deviance : null,
    nullDeviance,
    aic: null,
    bic: null,
    mcFaddenR2: isMeaningful && nullDeviance > 0 ? 1 - deviance / nullDeviance : null,
    likelihoodRatio: { statistic: null, df: null, p: null },
  };
  if (diagnosis.kind !== "optimum" || !weights.isLikelihood) return measures;

  const { parameterCount } = diagnosis;
  const df = parameterCount - (problem.fitIntercept ? shape.classCount - 1 : 0);
  const statistic = Math.max(0, nullDeviance - deviance);
  return {
    ...measures,
    aic: deviance + 2 * parameterCount,
    bic: deviance + workspace.log(weights.observations) * parameterCount,
    likelihoodRatio: { statistic, df, p: df > 0 ? chiSquareTail(statistic, df) : null },
  };
}
