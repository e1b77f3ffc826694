// The mean training row, which explanations are measured from.

import type { FitRemains } from "../incremental/state.ts";

/** Where mean² is under this many variances, six digits do, and keep a saved model short. */
const NEAR_ZERO = 100;

/** Worked out when first asked for. A column that has no weight needs no mean, and gets 0. */
export function meansAfterFit(
  measured: Float64Array | undefined,
  { curvature, columns }: FitRemains,
  weights: Float64Array,
  columnCount: number,
): (() => Float64Array) | undefined {
  if (!measured) return undefined;
  let means: Float64Array | undefined;
  return () => {
    if (means) return means;
    means = new Float64Array(columnCount);
    for (const [place, mean] of measured.entries()) {
      const column = columns?.[place] ?? place;
      let entry = column;
      while (weights[entry] === 0) entry += columnCount + 1;
      if (entry >= weights.length) continue;
      const variance = curvature?.variances[place] ?? 0;
      means[column] = mean * mean < NEAR_ZERO * variance ? Number(mean.toPrecision(6)) : mean;
    }
    return means;
  };
}
