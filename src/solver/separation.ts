// Whether the objective has no minimum, because some rows can be fitted perfectly by weights that nothing holds back.

import { range } from "../data/random.ts";
import { GramKind, SumLevel } from "../kernel/requests.ts";
import type { Steps } from "../kernel/steps.ts";
import type { Vector } from "../kernel/workspace.ts";
import { assemble, referenceClass } from "./assemble.ts";
import { Cholesky, DAMPING, equilibrate, RANK_TOLERANCE } from "./cholesky.ts";
import { type HessianShape, hessianShape, planHessian } from "./hessian-plan.ts";
import type { Objective } from "./objective.ts";
import type { Point } from "./point.ts";

/** A pivot has collapsed if it is this small, and this far below what it was at the zero model. */
export const NULL_PIVOT = 1e-11;
const COLLAPSE = 1e-3;

/** Whether the weights that can escape put every row on its own side, so that the loss falls for ever. */
export function* isCompletelySeparated(objective: Objective, point: Point): Steps<boolean> {
  const { workspace, width, penalty, problem } = objective;
  if (objective.isCoercive || !point.separatesAll) return false;
  // No finite model has a loss of 0.
  if (point.value === 0 || (penalty.isZero && !penalty.kinks && !problem.offsets)) return true;
  const direction = objective.newPoint();
  direction.model.set(
    point.model.map((weight, entry) =>
      entry % width === width - 1 || penalty.letsEscape(entry % width, weight) ? weight : 0,
    ),
  );
  yield* objective.evaluate(direction, SumLevel.Loss, { isDirection: true });
  const { separatesAll } = direction;
  for (const part of [direction.model, direction.sums.all, direction.pseudoGradient]) workspace.free(part);
  return separatesAll;
}

/** Whether some direction of escape has curvature at the zero model but none at `point`: its rows were fitted perfectly. */
export function* hasLostRank(objective: Objective, point: Point, columnScales: Vector): Steps<boolean> {
  const { penalty, shape, outputCount, width, length } = objective;
  const escapes = (column: number): boolean => {
    const { lower, upper } = penalty.on(column);
    const weight = point.model[column];
    return penalty.letsEscape(column, outputCount === 1 ? weight : 0) && weight > lower && weight < upper;
  };
  const entries = range(length).filter((entry) => entry % width === width - 1 || escapes(entry % width));
  const subset = hessianShape(objective, GramKind.Pairs, shape.classCount - 1, entries);
  if (!subset) return false;
  const pivots = yield* sortedPivots(objective, point, subset, columnScales);
  if (pivots[0] >= NULL_PIVOT) return false;
  const origin = objective.newPoint();
  yield* objective.evaluate(origin, SumLevel.Loss);
  const before = yield* sortedPivots(objective, origin, subset, columnScales);
  return pivots.some(
    (pivot, rank) => pivot < NULL_PIVOT && pivot < COLLAPSE * before[rank] && before[rank] > RANK_TOLERANCE,
  );
}

function* sortedPivots(
  objective: Objective,
  point: Point,
  shape: HessianShape,
  columnScales: Vector,
): Steps<number[]> {
  const request = {
    plan: planHessian(objective, point, shape, Infinity),
    isEstimate: false,
    isRough: false,
    columnScales,
  };
  const system = yield* assemble(objective, point, request, referenceClass(point));
  equilibrate(objective.workspace, system, DAMPING);
  const factor = yield* Cholesky.of(objective.workspace, system);
  factor.free();
  return factor.pivots.toSorted((left, right) => left - right);
}
