// Tells gradient descent when it has reached its tolerance. Slow progress alone proves nothing, so it only
// prompts a look at the same bounds that end the "auto" solver.

import type { Steps } from "../kernel/steps.ts";
import { GramKind, SumLevel } from "../kernel/sums.ts";
import { Curvature } from "./curvature.ts";
import { hessianShapes, planHessian } from "./hessian-plan.ts";
import type { Objective } from "./objective.ts";
import type { Status } from "./outcome.ts";
import type { Point } from "./point.ts";

const TAIL_SHARE = 1e-6;

export class GapWatch {
  readonly #objective: Objective;
  readonly #curvature: Curvature;
  readonly #tol: number;
  #lastValue: number;
  #nextEpoch = 1;

  /** `start` must have been evaluated with its moments. */
  constructor(objective: Objective, start: Point, tol: number) {
    this.#objective = objective;
    this.#curvature = new Curvature(objective);
    this.#curvature.diagonal.update(start);
    this.#tol = tol;
    this.#lastValue = start.value;
  }

  *judge(point: Point, epoch: number): Steps<Status | undefined> {
    const objective = this.#objective;
    if (objective.isSeparatedAt(point)) return "separable";
    const target = this.#tol * point.value;
    const isSlow = Math.abs(this.#lastValue - point.value) <= target;
    this.#lastValue = point.value;
    if (!isSlow || epoch < this.#nextEpoch) return undefined;

    if (point.level === SumLevel.Loss) yield* objective.evaluate(point, SumLevel.Gradient);
    if (this.#curvature.diagonal.ridgeGap(point) <= target) return "converged";
    const shape = hessianShapes(objective, point).at(-1);
    const plan = shape?.kind === GramKind.Pairs ? planHessian(objective, point, shape, Infinity) : undefined;
    // Looking takes at most about a third of the time.
    this.#nextEpoch = epoch + 4;
    const passes = (plan?.cycles ?? 0) / objective.passCycles;
    if (passes > epoch) return undefined;
    this.#nextEpoch += Math.max(epoch / 8, passes);
    const { status, overreaches } = yield* this.#curvature.certify(point, plan, target, TAIL_SHARE);
    if (this.#curvature.needsFloat64 && objective.widen())
      yield* objective.evaluate(point, SumLevel.Gradient);
    // Descent cannot stride across a tail. With no penalty, one that it is still on has no end.
    return status && overreaches && !objective.isPenalised ? "separable" : status;
  }
}
