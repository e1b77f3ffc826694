// A fit multiplies sample weights and class weights together. Inference needs them apart: only the first are counts.

import { checkSampleWeight } from "../data/weights.ts";
import type { TrainingSet } from "../model/training-set.ts";

export interface Weights {
  observations: number;
  hasClassWeights: boolean;
  hasFractions: boolean;
  /** Sample weight × class weight² for each row, on the objective's scale. Undefined where all are 1. */
  ofScores: Float64Array | undefined;
}

const ROUNDING = 1e-12;

export function splitWeights({ targets, weighting, rows }: TrainingSet, sampleWeight: unknown): Weights {
  const counts = checkSampleWeight(sampleWeight, rows.rowCount);
  const { weightScale } = weighting.problem();
  let [observations, hasClassWeights, hasFractions] = [targets.weights ? 0 : rows.rowCount, false, false];
  const ofScores = targets.weights?.map((weight, row) => {
    if (weight === 0) return 0;
    const count = counts?.[row] ?? 1;
    const classWeight = (weight * weightScale) / count;
    observations += count;
    hasClassWeights ||= Math.abs(classWeight - 1) > ROUNDING;
    hasFractions ||= !Number.isInteger(count);
    return weight * classWeight;
  });
  return { observations, hasClassWeights, hasFractions, ofScores };
}
