// A fit multiplies all weights together. Inference needs them apart: frequencies are rows, each with its own score,
// while sampling weights and class weights multiply the score of one row.

import { areCounts } from "../data/weights.ts";
import type { TrainingSet } from "../model/training-set.ts";
import type { WeightKind } from "./summary.ts";

export interface Weights {
  kind: WeightKind;
  /** Whether the kind was taken from the numbers, and makes a difference. */
  isKindInferred: boolean;
  observations: number;
  hasClassWeights: boolean;
  /** Whether the weighted loss is a log-likelihood, on which tests and plain standard errors rest. */
  isLikelihood: boolean;
  /** Frequency × (the other weights)² for each row, on the objective's scale. Undefined where all are 1. */
  ofScores: Float64Array | undefined;
}

const ROUNDING = 1e-12;

export function splitWeights(set: TrainingSet, declared: WeightKind | undefined): Weights {
  const { targets, weighting, rows } = set;
  const given = set.outcomes.weights;
  const kind = declared ?? (!given || areCounts(given) ? "frequency" : "sampling");
  const weightScale = weighting.scale;
  let [observations, hasClassWeights] = [targets.weights ? 0 : rows.rowCount, false];
  const ofScores = targets.weights?.map((weight, row) => {
    if (weight === 0) return 0;
    const own = given?.[row] ?? 1;
    const frequency = kind === "frequency" ? own : 1;
    observations += frequency;
    hasClassWeights ||= Math.abs((weight * weightScale) / own - 1) > ROUNDING;
    return weight * ((weight * weightScale) / frequency);
  });
  return {
    kind,
    isKindInferred: !declared && !!given?.some((weight) => weight !== 0 && weight !== 1),
    observations,
    hasClassWeights,
    isLikelihood: kind === "frequency" && !hasClassWeights,
    ofScores,
  };
}
