// The covariance of the unknowns of `Information`, as a square row by row: H⁻¹, or the sandwich H⁻¹·M·H⁻¹.
// The entries of unknowns that a flat direction changes mean nothing.

import { MemoryReducer, reduceBy } from "../kernel/reducer.ts";
import { sumScoreProducts } from "../kernel/scores.ts";
import type { Steps } from "../kernel/steps.ts";
import type { Information } from "../solver/information.ts";
import type { Loaded, Subject } from "./subject.ts";
import { scoreFactors } from "./weights.ts";

/** The scores of independent units sum to 0, so a sandwich needs more of them than there are parameters. */
export function hasTooFewUnits({ robust, clusters, weights }: Subject, parameterCount: number): boolean {
  return robust && (clusters?.count ?? weights.observations) <= parameterCount;
}

export function* estimateCovariance(
  { set, weights, robust, clusters }: Subject,
  { design, targets, objective, point }: Loaded,
  information: Information,
): Steps<Float64Array> {
  const { weightScale } = objective.problem;
  if (!robust) return (yield* information.inverse()).map((entry) => entry / weightScale);

  // A row's copies are independent of each other, unless they share its cluster.
  const scored = clusters ? targets : { ...targets, weights: scoreFactors(set, weights) };
  const middle = yield* reduceBy(new MemoryReducer(design, scored, objective.precision), sumScoreProducts, {
    ...objective.at(point.model),
    ends: clusters?.ends,
  });
  const size = information.scales.length;
  const half = yield* information.solve(size, (out, row) =>
    out.set(middle.subarray(row * size, (row + 1) * size)),
  );
  const whole = yield* information.solve(size, (out, column) => {
    for (let row = 0; row < size; row++) out[row] = half[row][column];
  });
  // Stata's factor for few clusters.
  const factor = clusters ? clusters.count / (clusters.count - 1) : 1;
  return middle.map((_, at) => factor * whole[Math.floor(at / size)][at % size]);
}

/** The covariance of the coefficients on the user's own columns, where each intercept is its bias − centre·weights. */
export function uncentre(
  covariance: Float64Array,
  centre: ArrayLike<number> | undefined,
  width: number,
): Float64Array {
  const size = Math.sqrt(covariance.length);
  const result = covariance.slice();
  for (const [along, across] of centre
    ? [
        [1, size],
        [size, 1],
      ]
    : []) {
    for (let line = 0; line < size; line++) {
      for (let first = 0; first < size; first += width) {
        const at = line * across + first * along;
        let shift = 0;
        for (let column = 0; column < width - 1; column++)
          shift += (centre as ArrayLike<number>)[column] * result[at + column * along];
        result[at + (width - 1) * along] -= shift;
      }
    }
  }
  return result;
}
