// How well the model fits as a whole.

import type { Steps } from "../kernel/steps.ts";
import type { TrainingSet } from "../model/training-set.ts";
import { Objective } from "../solver/objective.ts";
import { fitNullModel } from "../solver/start.ts";
import type { Diagnosis } from "./diagnose.ts";
import { chiSquareTail, logChoose } from "./distributions.ts";
import type { Subject } from "./subject.ts";
import type { FitMeasures } from "./summary.ts";
import type { Weights } from "./weights.ts";

/** `scaledLoss` is the cross-entropy on the objective's scale. */
export function* measureFit(
  objective: Objective,
  scaledLoss: number,
  diagnosis: Diagnosis,
  { set, settings, weights, clusters }: Subject,
): Steps<FitMeasures> {
  const { workspace, shape, problem } = objective;
  const loss = scaledLoss * problem.weightScale;
  const nullLoss = (yield* findNullLoss(objective)) * problem.weightScale;
  const saturated = saturatedLoss(set);
  const orderings = weights.hasSoftLabels ? null : logOrderings(set, weights);
  const devianceOf = (value: number): number => Math.max(0, 2 * (value - saturated));
  // Under complete separation, the likelihood only shows where the solver happened to stop.
  const isMeaningful = diagnosis.kind !== "completely-separated";
  const logLikelihood = isMeaningful && orderings !== null ? orderings - loss : null;
  const measures: FitMeasures = {
    logLikelihood,
    nullLogLikelihood: orderings === null ? null : orderings - nullLoss,
    deviance: isMeaningful ? devianceOf(loss) : null,
    nullDeviance: devianceOf(nullLoss),
    aic: null,
    bic: null,
    mcFaddenR2: logLikelihood !== null && nullLoss > 0 ? 1 - loss / nullLoss : null,
    likelihoodRatio: { statistic: null, df: null, p: null },
  };
  if (
    diagnosis.kind !== "optimum" ||
    !weights.isLikelihood ||
    clusters ||
    settings.firth ||
    logLikelihood === null
  )
    return measures;

  // A bound that the rows ran into is neither a parameter nor none. Equal bounds only fix a coefficient.
  const held = diagnosis.onBound.map((column) => objective.penalty.on(column));
  if (held.some(({ lower, upper }) => lower < upper)) return measures;
  const { parameterCount } = diagnosis;
  measures.aic = 2 * parameterCount - 2 * logLikelihood;
  measures.bic = workspace.log(weights.observations) * parameterCount - 2 * logLikelihood;
  if (held.some(({ lower }) => lower !== 0)) return measures;

  const df = parameterCount - (problem.fitIntercept ? shape.classCount - 1 : 0);
  const statistic = Math.max(0, 2 * (nullLoss - loss));
  return { ...measures, likelihoodRatio: { statistic, df, p: df > 0 ? chiSquareTail(statistic, df) : null } };
}

/** Of the intercept and the offsets alone, whatever the bounds. */
function* findNullLoss(objective: Objective): Steps<number> {
  const { rows, problem } = objective;
  if (!problem.offsets) return objective.nullValue();
  if (problem.fitIntercept && problem.classTotals.includes(0)) return 0;
  return (yield* fitNullModel(new Objective(rows, { ...problem, penalty: { ridge: 0, lasso: 0 } }))).loss;
}

/** The loss of a model that gives each row its own share of successes. */
function saturatedLoss({ targets: { minority, weights }, weighting }: TrainingSet): number {
  let sum = 0;
  for (let row = 0; minority && row < minority.length; row++) {
    const share = minority[row];
    if (share > 0)
      sum -= (weights?.[row] ?? 1) * (share * Math.log(share) + (1 - share) * Math.log1p(-share));
  }
  return sum * weighting.scale;
}

/** Σ weight · log C(trials, successes): what the likelihood of counts has beyond that of their single trials. */
function logOrderings({ outcomes: { minority } }: TrainingSet, { trials, sampleWeights }: Weights): number {
  let sum = 0;
  for (let row = 0; minority && trials && row < minority.length; row++) {
    if (minority[row] > 0)
      sum += (sampleWeights?.[row] ?? 1) * logChoose(trials[row], trials[row] * minority[row]);
  }
  return sum;
}
