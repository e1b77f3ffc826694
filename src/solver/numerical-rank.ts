// A Gram matrix squares the columns' closeness, so it loses what sets apart, say, start and end timestamps.
// Left at the damping, such a pivot would overstate the curvature and hide the gap. So it is measured anew, on the data.

import type { StepTest } from "../kernel/requests.ts";
import type { Steps } from "../kernel/steps.ts";
import { temporary } from "../kernel/vector-program.ts";
import type { Vector } from "../kernel/workspace.ts";
import type { HessianRequest } from "./assemble.ts";
import { Cholesky, DAMPING, RANK_TOLERANCE, type System } from "./cholesky.ts";
import type { Objective } from "./objective.ts";
import type { Point } from "./point.ts";

/** Each pair of them takes a pass. */
const MOST_MEASURED = 32;
/** Along a null vector, a smaller slope or curvature is rounding too: the columns are collinear. */
const LEAST_SLOPE = 2e-14;
export const LEAST_CURVATURE = 1e-23;
/** A direction must also move the scores by this many times what errors alone would. */
const LEAST_ROUNDINGS = 16;

export interface Mended {
  factor: Cholesky;
  /** What the damping took from Newton's step, and the decrement along the null vectors: infinite if they are too many. */
  step?: Float64Array;
  decrement: number;
}

export function mayMeasure({ precision }: Objective, { isRough }: HessianRequest): boolean {
  return !isRough && precision.isFull;
}

/** Takes over the factor of a part of `whole`, and mends it past its numerical rank. The slopes include any kinks. */
export function* mendRank(
  objective: Objective,
  point: Point,
  request: HessianRequest,
  whole: System,
  factor: Cholesky,
  findSlopes = (): Vector => point.gradient,
): Steps<Mended> {
  const { lost, system } = factor;
  if (lost.length === 0 || !mayMeasure(objective, request)) return { factor, decrement: 0 };
  // A null vector is conjugate only to the unknowns before it, so the lost ones must come last.
  const places = new Map(whole.entries.map((entry, index) => [entry, index]));
  const isLost = new Set(lost.map((index) => system.entries[index]));
  const order = system.entries
    .toSorted((left, right) => Number(isLost.has(left)) - Number(isLost.has(right)))
    .map((entry) => places.get(entry) as number);
  factor.free();
  const reordered = yield* Cholesky.ofPart(objective.workspace, whole, order);
  return yield* measureNullSpace(objective, point, request, reordered, findSlopes());
}

function* measureNullSpace(
  objective: Objective,
  point: Point,
  { plan, isEstimate }: HessianRequest,
  factor: Cholesky,
  slopes: Vector,
): Steps<Mended> {
  const { workspace, penalty, program, length } = objective;
  const { pivots } = factor;
  // Stretched this far, a direction between near twins still moves no score. One that does has lost its curvature
  // to rows far out on the loss's tail, and is better left damped.
  const stretch = 1e3 * Math.sqrt(objective.rows.rowCount);
  const leastWhole = stretch * stretch * Math.max(LEAST_CURVATURE, leakedCurvature(pivots));
  function* measure(step: Vector): Steps<StepTest & { whole: number }> {
    const test = yield* plan.rows.reduce({ kind: "step", model: point.model, negligible: 0, step });
    const [ofRidge] = yield* program.multiply(temporary, 1, step, penalty.l2).dot(temporary, step).run();
    return { ...test, whole: test.curvature * (isEstimate ? plan.rowRatio : 1) + ofRidge };
  }
  const [step, sum, direction] = [0, 0, 0].map(() => workspace.vector(length));
  const measured: { index: number; direction: Vector; whole: number }[] = [];
  let decrement = 0;

  for (const index of factor.lost) {
    yield* factor.nullVector(index, direction);
    yield* penalty.centreClasses(direction);
    if (Math.abs(workspace.dot(direction, slopes)) < LEAST_SLOPE) continue;
    workspace.multiply(direction, stretch, direction);
    let test = yield* measure(direction);
    const isSound = (): boolean => {
      // Off-centre twins differ by their own rounding, and a model that fitted that could not be used on them.
      const blur = LEAST_ROUNDINGS * objective.scoreRounding(direction);
      return (
        !test.isDualInfeasible &&
        test.curvature * plan.rowRatio >= blur * blur * point.totalCurvature &&
        test.whole > leastWhole
      );
    };
    if (!isSound()) continue;
    if (measured.length === MOST_MEASURED) {
      decrement = Infinity;
      break;
    }

    // Gram–Schmidt, with each product from the polarisation identity.
    const shares: number[] = [];
    for (const earlier of measured) {
      const ratio = Math.sqrt(test.whole / earlier.whole);
      workspace.addScaled(sum, direction, ratio, earlier.direction);
      shares.push(((yield* measure(sum)).whole / 2 - test.whole) / (ratio * earlier.whole));
    }
    for (const [place, earlier] of measured.entries()) {
      workspace.addScaled(direction, direction, -shares[place], earlier.direction);
      factor.subtractNullVector(index, earlier.index, shares[place]);
    }
    if (measured.length > 0) test = yield* measure(direction);
    if (!isSound()) continue;
    factor.system.matrix.clearRow(index);
    factor.setPivot(index, test.whole / (stretch * stretch));
    const kept = workspace.vector(length);
    kept.set(direction);
    measured.push({ index, direction: kept, whole: test.whole });
    const slope = workspace.dot(direction, slopes);
    decrement += (slope * slope) / test.whole;
    const hidden = Math.max(0, 1 - test.whole / (stretch * stretch * pivots[index]));
    workspace.addScaled(step, step, (-hidden * slope) / test.whole, direction);
  }
  const result = { factor, step: step.slice(), decrement };
  for (const vector of [step, sum, direction, ...measured.map((each) => each.direction)])
    workspace.free(vector);
  return result;
}

/** Damping tilts the direction between exact twins towards the columns before them, the more so if those are close. */
function leakedCurvature(pivots: readonly number[]): number {
  const least = pivots.reduce((low, pivot) => (pivot < RANK_TOLERANCE ? low : Math.min(low, pivot)), 1);
  return (LEAST_ROUNDINGS * DAMPING * DAMPING) / least;
}
