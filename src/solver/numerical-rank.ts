// A Gram matrix squares the columns' closeness, so it loses what sets apart, say, start and end timestamps.
// Left at the damping, such a pivot would overstate the curvature and hide the gap. So it is measured anew, on the data.

import type { Steps } from "../kernel/steps.ts";
import type { HessianRequest } from "./assemble.ts";
import { type Cholesky, DAMPING, RANK_TOLERANCE } from "./cholesky.ts";
import type { Objective } from "./objective.ts";
import type { Point } from "./point.ts";

const MOST_MEASURED = 32;
/** Along a null vector, a smaller slope or curvature is rounding too: the columns are collinear. */
const LEAST_SLOPE = 2e-14;
export const LEAST_CURVATURE = 1e-23;
/** A direction must also move the scores by this many times what errors alone would. */
const LEAST_ROUNDINGS = 16;

/** Mends the pivots past the factor's numerical rank. Returns the part of the Newton decrement along their null vectors. */
export function* measureNullSpace(
  objective: Objective,
  point: Point,
  { plan, isEstimate, isRough }: HessianRequest,
  factor: Cholesky,
): Steps<number> {
  const { workspace, penalty } = objective;
  const { pivots } = factor;
  const deficient = [...pivots.keys()].filter((index) => pivots[index] > 0 && pivots[index] < RANK_TOLERANCE);
  if (deficient.length === 0 || isRough || !objective.precision.isFull) return 0;
  // Stretched this far, a direction between near twins still moves no score. One that does has lost its curvature
  // to rows far out on the loss's tail, and is better left damped.
  const stretch = 1e3 * Math.sqrt(objective.rows.rowCount);
  const { totalCurvature } = point;
  const direction = workspace.vector(objective.length);
  let decrement = 0;
  for (const index of deficient.slice(0, MOST_MEASURED)) {
    yield* factor.nullVector(index, direction);
    yield* penalty.centreClasses(direction);
    const slope = workspace.dot(direction, point.pseudoGradient);
    if (Math.abs(slope) < LEAST_SLOPE) continue;
    workspace.multiply(direction, stretch, direction);
    const test = yield* plan.rows.reduce({
      kind: "step",
      model: point.model,
      negligible: 0,
      step: direction,
    });
    if (test.isDualInfeasible) continue;
    // Off-centre twins differ by their own rounding, and a model that fitted that could not be used on them.
    const blur = LEAST_ROUNDINGS * objective.scoreRounding(direction);
    if (test.curvature * plan.rowRatio < blur * blur * totalCurvature) continue;
    const [ofRidge] = yield* objective.program
      .multiply(objective.work, 1, direction, penalty.l2)
      .dot(objective.work, direction)
      .run();
    const curvature = (test.curvature * (isEstimate ? plan.rowRatio : 1) + ofRidge) / (stretch * stretch);
    if (curvature <= Math.max(LEAST_CURVATURE, leakedCurvature(pivots.slice(0, index)))) continue;
    factor.setPivot(index, curvature);
    decrement += (slope * slope) / curvature;
  }
  workspace.free(direction);
  return decrement;
}

/** Damping tilts the direction between exact twins towards the columns before them, the more so if those are close. */
function leakedCurvature(earlierPivots: readonly number[]): number {
  const least = earlierPivots.reduce(
    (low, pivot) => (pivot < RANK_TOLERANCE ? low : Math.min(low, pivot)),
    1,
  );
  return (LEAST_ROUNDINGS * DAMPING * DAMPING) / least;
}
