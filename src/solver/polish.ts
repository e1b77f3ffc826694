// Unpenalised coefficients are read beside their standard errors, and a small gap is not enough for that.
// The decrement is the squared distance to the optimum in standard errors, and a gap of 1e-6 lets it grow with the rows.

import { GramKind } from "../kernel/requests.ts";
import { type HessianPlan, hessianShapes, planHessian } from "./hessian-plan.ts";
import type { Objective } from "./objective.ts";
import type { Point } from "./point.ts";

export interface Polish {
  /** The decrement to reach. */
  decrement: number;
  /** To be made anew for each step. Without it, a step is one plain pass. */
  hessian?: HessianPlan;
}

/** The default. A looser `tol` asks for speed. */
export const LOOSEST_TOL = 1e-6;
/** A few milliseconds, and about one. */
const CHEAP_HESSIAN_CYCLES = 1.5e7;
const CHEAP_PASS_CYCLES = 3e6;
/** Two or three are usual. An outlier's tail takes more. */
export const MOST_POLISH_STEPS = 12;

/** What is left to do once the gap is within `tol`, if anything. */
export function planPolish(objective: Objective, point: Point, tol: number): Polish | undefined {
  if (!objective.penalty.isZero || objective.prior || tol > LOOSEST_TOL) return undefined;
  const rounding = point.value * objective.precision.limits.leastDecrement;
  const shape = hessianShapes(objective, point).find(({ kind }) => kind === GramKind.Pairs);
  const hessian = shape && planHessian(objective, point, shape, Infinity);
  if (hessian && hessian.cycles <= CHEAP_HESSIAN_CYCLES) return { decrement: rounding, hessian };
  const standardErrors = objective.passCycles <= CHEAP_PASS_CYCLES ? 1e-5 : 1e-2;
  const close = (standardErrors * standardErrors) / Math.max(1, objective.problem.weightScale);
  return { decrement: Math.max(rounding, close) };
}
