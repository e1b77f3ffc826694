// The mean training row, which explanations are measured from. It comes from passes that a fit makes anyway.

import type { FitRemains } from "../incremental/state.ts";

/** Where mean² is under this many variances, six digits do, and keep a saved model short. */
const NEAR_ZERO = 100;

/** Worked out when first asked for. A column that has no weight needs no mean, and gets 0. */
export function meansAfterFit(
  { curvature, columns }: FitRemains,
  weights: Float64Array,
): (() => Float64Array) | undefined {
  if (!curvature) return undefined;
  let means: Float64Array | undefined;
  return () => {
    if (means) return means;
    const width = weights.length / curvature.outputs.length;
    means = new Float64Array(width - 1);
    for (const [place, mean] of curvature.means.entries()) {
      const column = columns?.[place] ?? place;
      if (curvature.outputs.every((_, output) => weights[output * width + column] === 0)) continue;
      means[column] =
        mean * mean < NEAR_ZERO * curvature.variances[place] ? Number(mean.toPrecision(6)) : mean;
    }
    return means;
  };
}
