// A Gram matrix squares the columns' closeness, so it loses what sets apart, say, start and end timestamps.
// Left at the damping, such a pivot would overstate the curvature and hide the gap. So it is measured anew, on the data.

import type { Steps } from "../kernel/steps.ts";
import { testStep } from "../kernel/sums.ts";
import type { SymmetricMatrix } from "../kernel/symmetric.ts";
import type { Vector } from "../kernel/workspace.ts";
import { DAMPING, type HessianRequest, LOST_PIVOT } from "./assemble.ts";
import type { Objective } from "./objective.ts";
import type { Point } from "./point.ts";

export interface Factor {
  /** The Cholesky factor of a matrix with a unit diagonal. */
  matrix: SymmetricMatrix;
  /** As in `FactoredHessian`. */
  pivots: readonly number[];
  /** Writes the step of the model that an unknown adds to those before it. */
  findOwnDirection(index: number, out: Vector): Steps<void>;
}

const MOST_MEASURED = 32;
/** Along a lost pivot's direction, a smaller slope or curvature is rounding too: the columns are collinear. */
const LEAST_SLOPE = 2e-14;
export const LEAST_CURVATURE = 1e-23;
/** A direction must also move the scores by this many times what errors alone would. */
const LEAST_ROUNDINGS = 16;

/** Mends the factor's lost pivots. Returns the part of the Newton decrement that lies along them. */
export function* measureLostPivots(
  objective: Objective,
  point: Point,
  { plan, isEstimate, numberBytes }: HessianRequest,
  { matrix, pivots, findOwnDirection }: Factor,
): Steps<number> {
  const { workspace, data } = objective;
  const lost = [...pivots.keys()].filter((index) => pivots[index] > 0 && pivots[index] < LOST_PIVOT);
  if (lost.length === 0 || numberBytes === 4 || data.numberBytes === 4) return 0;
  // Stretched this far, a direction between near twins still moves no score. One that does has lost its curvature
  // to rows far out on the loss's tail, and is better left damped.
  const stretch = 1e3 * Math.sqrt(objective.rowCount);
  const totalCurvature = point.sums.curvatures.reduce((sum, part) => sum + part);
  const direction = workspace.vector(objective.length);
  const penalised = workspace.vector(objective.length);
  let decrement = 0;
  for (const index of lost.slice(0, MOST_MEASURED)) {
    yield* findOwnDirection(index, direction);
    const slope = workspace.dot(direction, point.slope);
    if (Math.abs(slope) < LEAST_SLOPE) continue;
    workspace.multiply(direction, stretch, direction);
    const test = yield* testStep(data, { model: point.model, rows: plan.rows, negligible: 0 }, direction);
    if (test.overreaches) continue;
    // Off-centre twins differ by their own rounding, and a model that fitted that could not be used on them.
    const blur = LEAST_ROUNDINGS * objective.scoreRounding(direction);
    if (test.curvature * plan.rowRatio < blur * blur * totalCurvature) continue;
    workspace.multiply(penalised, 1, direction, objective.penalties);
    const curvature =
      (test.curvature * (isEstimate ? plan.rowRatio : 1) + workspace.dot(penalised, direction)) /
      (stretch * stretch);
    if (curvature <= Math.max(LEAST_CURVATURE, leakedCurvature(pivots.slice(0, index)))) continue;
    matrix.add(index, index, Math.sqrt(curvature) - matrix.diagonal(index));
    decrement += (slope * slope) / curvature;
  }
  workspace.free(direction);
  workspace.free(penalised);
  return decrement;
}

/** Damping tilts the direction between exact twins towards the columns before them, the more so if those are close. */
function leakedCurvature(earlierPivots: readonly number[]): number {
  const least = earlierPivots.reduce((low, pivot) => (pivot < LOST_PIVOT ? low : Math.min(low, pivot)), 1);
  return (LEAST_ROUNDINGS * DAMPING * DAMPING) / least;
}
