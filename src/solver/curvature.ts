// What the solver knows of the curvature: the current preconditioner, and the bounds on the gap that it can prove.

import type { Steps } from "../kernel/steps.ts";
import { GramKind, SumLevel, testStep } from "../kernel/sums.ts";
import type { Vector } from "../kernel/workspace.ts";
import { type FactoredHessian, LOST_PIVOT } from "./assemble.ts";
import { Diagonal, type Preconditioner } from "./diagonal.ts";
import { Hessian } from "./hessian.ts";
import { type HessianPlan, type HessianShape, hessianShapes, planHessian } from "./hessian-plan.ts";
import type { Objective } from "./objective.ts";
import { Point } from "./point.ts";
import { ProximalHessian } from "./proximal.ts";
import { workingSet } from "./working-set.ts";

/** The pivots below which float32 is too coarse: for the Gram matrix, and for the data's own products. */
const LEAST_PIVOT_FOR_GRAM = 1e-4;
const LEAST_PIVOT_FOR_DATA = 1e-8;

/** Where the whole Hessian does not fit in memory, no bound is proved, and the estimates must pass by this factor. */
export const UNPROVED_SAFETY = 1e6;

/** A pivot has collapsed if it is this small, and this far below what it was at the null model. */
const NULL_PIVOT = 1e-11;
const COLLAPSE = 1e-3;
/** Below this objective, curvatures have left the range of the fast Gram matrix. */
const LEAST_VALUE_FOR_GRAM = 1e-9;

export interface Verdict {
  /** How the fit ends, if it may. */
  status?: "converged" | "separable";
  /** Whether the decrement is small, but its step reaches so far that curvature may fall away along it. */
  overreaches: boolean;
}

/** Whether a preconditioner leans on the diagonal at its own point. */
export function needsMoments(plan: HessianPlan | undefined): boolean {
  return !plan || plan.rowRatio > 1 || (plan.columns !== undefined && plan.shortfall > 1);
}

export class Curvature {
  readonly diagonal: Diagonal;
  /** Whether the last Hessian showed columns too nearly collinear for float32 data. */
  needsFloat64 = false;
  readonly #objective: Objective;
  readonly #step: Vector;
  #hessian: FactoredHessian | undefined;
  #gramBytes: 4 | 8;

  constructor(objective: Objective) {
    this.#objective = objective;
    this.#gramBytes = objective.data.isSparse ? 8 : 4;
    this.diagonal = new Diagonal(objective);
    this.#step = objective.workspace.vector(objective.length);
  }

  get preconditioner(): Preconditioner {
    return this.#hessian ?? this.diagonal;
  }

  /** Renews the preconditioner at `point`: a Hessian by `plan`, or without one the diagonal. */
  *renew(point: Point, plan?: HessianPlan): Steps<void> {
    this.#replace(undefined);
    if (needsMoments(plan) || point.level === SumLevel.Diagonal) yield* this.renewDiagonal(point);
    if (plan) this.#replace(yield* this.#build(point, plan, true));
  }

  *renewDiagonal(point: Point): Steps<void> {
    if (point.level !== SumLevel.Diagonal) yield* this.#objective.evaluate(point, SumLevel.Diagonal);
    this.diagonal.update(point);
  }

  /** Writes the step to the minimum of a lasso's quadratic model, and returns its decrement. Needs a fresh Hessian. */
  *aimProximal(step: Vector, point: Point): Steps<number | undefined> {
    return this.#objective.orthant && this.#hessian ? yield* this.#hessian.aim(step, point) : undefined;
  }

  /**
   * Tries to bound value − optimum by `gap`, from the sampled terms as they are. Leaving terms out only lowers the
   * curvature, so a sample that misses rare rows can delay the end of a fit but never hasten it.
   * A matrix from all the rows becomes the preconditioner. Without a plan, the diagonal stands in.
   * A step that overreaches proves nothing, and passes only if its decrement is below `tailShare` of the gap.
   */
  *certify(point: Point, plan: HessianPlan | undefined, gap: number, tailShare: number): Steps<Verdict> {
    const objective = this.#objective;
    const isWhole = plan?.kind === GramKind.Pairs;
    const target = isWhole ? gap : (gap * (plan?.shortfall ?? 1)) / UNPROVED_SAFETY;
    const isKept = !plan || plan.rowRatio === 1;
    if (isKept) this.#replace(undefined);
    const hessian = plan && (yield* this.#build(point, plan, false));
    const decrement = yield* hessian ? hessian.aim(this.#step, point) : this.#aimByDiagonal(point);
    if (isKept) this.#replace(hessian);
    else hessian?.free();

    const isComplete = !plan?.columns || workingSet(objective, point).isComplete;
    if (!(decrement <= target) || !isComplete || this.needsFloat64) return { overreaches: false };
    const { overreaches } = yield* testStep(
      objective.data,
      objective.probe(point.model, plan?.rows),
      this.#step,
    );
    if (overreaches && !(decrement < gap * tailShare)) return { overreaches };
    const mayBeSeparable =
      isWhole && !objective.isPenalised && hessian?.pivots.some((pivot) => pivot < NULL_PIVOT);
    return {
      status: mayBeSeparable && (yield* this.#hasLostRank(point)) ? "separable" : "converged",
      overreaches,
    };
  }

  *#aimByDiagonal(point: Point): Steps<number> {
    const { workspace } = this.#objective;
    yield* this.renewDiagonal(point);
    yield* this.diagonal.apply(this.#step, point.slope, point);
    workspace.multiply(this.#step, -1, this.#step);
    return -workspace.dot(this.#step, point.slope);
  }

  /** Whether some direction has curvature at the null model but none at `point`: its rows were fitted perfectly. */
  *#hasLostRank(point: Point): Steps<boolean> {
    const objective = this.#objective;
    this.#replace(undefined);
    const pivots = yield* this.#sortedPivots(point);
    if (pivots[0] >= NULL_PIVOT) return false;
    const origin = new Point(objective);
    yield* objective.evaluate(origin, SumLevel.Gradient);
    const before = yield* this.#sortedPivots(origin);
    return pivots.some(
      (pivot, rank) => pivot < NULL_PIVOT && pivot < COLLAPSE * before[rank] && before[rank] > LOST_PIVOT,
    );
  }

  *#sortedPivots(point: Point): Steps<number[]> {
    const shape = hessianShapes(this.#objective, point).at(-1) as HessianShape;
    const hessian = yield* this.#build(point, planHessian(this.#objective, point, shape, Infinity), false);
    hessian.free();
    return hessian.pivots.toSorted((left, right) => left - right);
  }

  *#build(point: Point, plan: HessianPlan, isEstimate: boolean): Steps<FactoredHessian> {
    if (point.value < LEAST_VALUE_FOR_GRAM) this.#gramBytes = 8;
    const request = {
      plan,
      isEstimate,
      numberBytes: this.#gramBytes,
      columnScales: this.diagonal.columnScales,
    };
    const hessian = yield* plan.columns
      ? ProximalHessian.build(this.#objective, point, request, this.diagonal)
      : Hessian.build(this.#objective, point, request);
    if (this.#gramBytes === 4 && hessian.leastPivot < LEAST_PIVOT_FOR_GRAM) {
      hessian.free();
      this.#gramBytes = 8;
      return yield* this.#build(point, plan, isEstimate);
    }
    this.needsFloat64 = hessian.leastPivot < LEAST_PIVOT_FOR_DATA && this.#objective.data.numberBytes === 4;
    return hessian;
  }

  #replace(hessian: FactoredHessian | undefined): void {
    this.#hessian?.free();
    this.#hessian = hessian;
  }
}
