// A fit multiplies all weights together. Inference needs them apart: frequencies are rows, each with its own score,
// while sampling weights, class weights and trials multiply the score of one row.

import { type RowOptions, readTrials } from "../data/outcomes.ts";
import { areCounts, readWeights } from "../data/weights.ts";
import type { TrainingSet } from "../model/training-set.ts";
import type { WeightKind } from "./summary.ts";

export interface Weights {
  kind: WeightKind;
  /** Whether the kind was taken from the numbers, and makes a difference. */
  isKindInferred: boolean;
  observations: number;
  /** The trials that a weight of 1 in the objective stands for. The scale of sampling weights says nothing of it. */
  trialsPerWeight: number;
  hasClassWeights: boolean;
  /** Whether some successes or trials are not whole numbers. */
  hasSoftLabels: boolean;
  /** Whether the weighted loss is a log-likelihood, on which tests and plain standard errors rest. */
  isLikelihood: boolean;
  /** As they were given. Default 1. */
  sampleWeights: Float64Array | undefined;
  trials: Float64Array | undefined;
}

const ROUNDING = 1e-12;

export function splitWeights(set: TrainingSet, options: RowOptions & { weightKind?: WeightKind }): Weights {
  const { targets, weighting, outcomes } = set;
  const { rowCount } = set.rows;
  const trials = readTrials(options, rowCount);
  const given = options.sampleWeight && readWeights("sampleWeight", options.sampleWeight, rowCount);
  const kind = options.weightKind ?? (!given || areCounts(given) ? "frequency" : "sampling");
  let [observations, trialCount, hasClassWeights, hasSoftLabels] = [0, 0, false, false];
  for (let row = 0; row < rowCount; row++) {
    const weight = targets.weights ? targets.weights[row] : 1;
    if (weight === 0) continue;
    const frequency = given && kind === "frequency" ? given[row] : 1;
    const size = trials ? trials[row] : 1;
    observations += frequency;
    trialCount += frequency * size;
    hasClassWeights ||=
      Math.abs((weight * weighting.scale) / (outcomes.weights?.[row] ?? 1) - 1) > ROUNDING ||
      targets.minority?.[row] !== outcomes.minority?.[row];
    if (trials) hasSoftLabels ||= !isWhole(size) || !isWhole(size * (outcomes.minority?.[row] ?? 0));
  }
  return {
    kind,
    isKindInferred: !options.weightKind && !!given?.some((weight) => weight !== 0 && weight !== 1),
    observations,
    trialsPerWeight: kind === "sampling" ? trialCount / rowCount : weighting.scale,
    hasClassWeights,
    hasSoftLabels,
    isLikelihood: kind === "frequency" && !hasClassWeights && !hasSoftLabels,
    sampleWeights: given,
    trials,
  };
}

/** What multiplies each row's score, on the objective's scale: k independent copies add k squares of it, not k². */
export function scoreFactors(
  { targets }: TrainingSet,
  { kind, sampleWeights }: Weights,
): Float64Array | undefined {
  if (kind !== "frequency" || !sampleWeights) return targets.weights;
  return targets.weights?.map((weight, row) => weight && weight / Math.sqrt(sampleWeights[row]));
}

/** A count may have been worked out from a share. */
function isWhole(count: number): boolean {
  return Math.abs(count - Math.round(count)) <= 1e-9 * count;
}
