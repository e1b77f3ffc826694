// The "auto" solver: L-BFGS, preconditioned by the best Hessian that pays for itself.
// Where Hessians are cheap it is Newton's method. It ends when a bound on the gap says so.

import type { Steps } from "../kernel/steps.ts";
import { GramKind, SumLevel } from "../kernel/sums.ts";
import { CostRule } from "./cost-rule.ts";
import { Curvature, needsMoments, UNPROVED_SAFETY } from "./curvature.ts";
import { type HessianPlan, hessianShapes } from "./hessian-plan.ts";
import { Lbfgs } from "./lbfgs.ts";
import { searchLine } from "./line-search.ts";
import type { Objective } from "./objective.ts";
import type { Observer, Outcome, Status } from "./outcome.ts";
import { Point } from "./point.ts";
import { MOST_POLISH_STEPS, planPolish } from "./polish.ts";
import { Tails } from "./tails.ts";

export interface NewtonSettings {
  tol: number;
  maxIterations: number;
  /** A rough fit trusts its own estimate of the gap. */
  isRough?: boolean;
}

/** Float64 cannot show a smaller gap. */
export const LEAST_TOL = 1e-13;
const MOST_IDLE_ITERATIONS = 8;

/** `start` must have been evaluated with its moments. */
export function minimise(
  objective: Objective,
  start: Point,
  settings: NewtonSettings,
  observe: Observer,
): Steps<Outcome> {
  return new Search(objective, start, settings).run(observe);
}

class Search {
  readonly #objective: Objective;
  readonly #settings: NewtonSettings;
  readonly #curvature: Curvature;
  readonly #lbfgs: Lbfgs;
  readonly #rule: CostRule;
  readonly #tails = new Tails();
  #point: Point;
  #trial: Point;
  #decrement = 0;
  /** A proof is tried again only once the decrement is below this. */
  #retryBelow = Infinity;
  /** Whether the direction is a lasso's proximal step. */
  #isProximal = false;
  /** A long fit may once read its float64 rows from a float32 copy. */
  #narrowing: "allowed" | "on" | "over";
  /** What the next step evaluates. */
  #level = SumLevel.Gradient;

  constructor(objective: Objective, start: Point, settings: NewtonSettings) {
    this.#objective = objective;
    this.#settings = settings;
    this.#curvature = new Curvature(objective);
    this.#lbfgs = new Lbfgs(objective);
    this.#rule = new CostRule(objective);
    this.#narrowing = !settings.isRough && objective.data.numberBytes === 8 ? "allowed" : "over";
    this.#point = start;
    this.#trial = new Point(objective);
  }

  *run(observe: Observer): Steps<Outcome> {
    const objective = this.#objective;
    const end = (status: Status): Outcome => {
      // The rows may serve another fit.
      if (this.#narrowing === "on") objective.widen();
      return { status, point: this.#point };
    };
    let best = { value: Infinity, decrement: Infinity };
    let idle = 0;
    let valueWhenStuck = Infinity;
    yield* this.#renew(undefined);

    for (let iteration = 0; ; iteration++) {
      if (this.#narrowing === "on" && (objective.isSeparatedAt(this.#point) || this.#mayEnd()))
        yield* this.#leaveFloat32();
      if (objective.isSeparatedAt(this.#point)) return end("separable");
      const status = yield* this.#judge();
      if (status) return end(yield* this.#polish(status, observe, iteration));
      if (iteration >= this.#settings.maxIterations) return end("iteration-limit");
      yield* this.#considerRenewal();
      if (this.#curvature.needsFloat64 || objective.isTooSmallForPrecision(this.#point))
        yield* this.#escalate(false);

      const hasMoved = yield* this.#advance();
      if (hasMoved && !observe(this.#point)) return end("stopped");
      const { value } = this.#point;
      idle = value < best.value || this.#decrement < best.decrement / 2 ? 0 : idle + 1;
      best = { value: Math.min(best.value, value), decrement: Math.min(best.decrement, this.#decrement) };

      const isStuck = !hasMoved || idle >= MOST_IDLE_ITERATIONS;
      if (isStuck) {
        const isSpent = value === valueWhenStuck && this.#rule.isExact;
        if (isSpent || !(yield* this.#escalate(true)))
          return end((yield* this.#prove()) ?? "iteration-limit");
        valueWhenStuck = value;
        best = { value: Infinity, decrement: Infinity };
      }
    }
  }

  /** Goes on for as long as `planPolish` asks. Where only some rows are separable, the rest still have an optimum. */
  *#polish(status: Status, observe: Observer, iteration: number): Steps<Status> {
    const { tol, maxIterations, isRough } = this.#settings;
    const polish = isRough ? undefined : planPolish(this.#objective, this.#point, tol);
    if (!polish) return status;
    // Finding the separation has used up the preconditioner.
    if (status === "separable" && !polish.hessian) yield* this.#renew(this.#rule.bestPlan(this.#point));
    this.#level = SumLevel.Gradient;
    const steps = Math.min(MOST_POLISH_STEPS, maxIterations - iteration);
    for (let step = 0; step < steps && this.#decrement > polish.decrement; step++) {
      if (polish.hessian) yield* this.#renew(polish.hessian);
      if (!(yield* this.#advance())) break;
      if (!observe(this.#point)) return "stopped";
    }
    return status;
  }

  get #target(): number {
    return Math.max(this.#settings.tol, LEAST_TOL) * this.#point.value;
  }

  get #canProve(): boolean {
    return hessianShapes(this.#objective, this.#point).at(-1)?.kind === GramKind.Pairs;
  }

  #proofPlan(): HessianPlan | undefined {
    return this.#rule.bestPlan(
      this.#point,
      this.#canProve && this.#decrement > 0 ? this.#target / this.#decrement : 1,
    );
  }

  #safety(plan: HessianPlan | undefined): number {
    return plan && this.#canProve ? plan.shortfall : UNPROVED_SAFETY;
  }

  /** Ends the search if the gap is known to be small. */
  *#judge(): Steps<Status | undefined> {
    const target = this.#target;
    if (this.#settings.isRough) return this.#decrement <= target ? "converged" : undefined;
    if (this.#isBoundByRidge()) return "converged";
    return this.#isReadyToProve() ? yield* this.#prove() : undefined;
  }

  /** The bound leans on column means that may be old, so the search's own estimate must agree. */
  #isBoundByRidge(): boolean {
    return Math.max(this.#curvature.diagonal.ridgeGap(this.#point), this.#decrement / 2) <= this.#target;
  }

  #mayEnd(): boolean {
    return this.#isBoundByRidge() || this.#isReadyToProve();
  }

  /** A Hessian is to prove the gap when it should succeed, and the free bound would take longer. */
  #isReadyToProve(): boolean {
    const target = this.#target;
    if (this.#decrement > target || this.#decrement >= this.#retryBelow) return false;
    const ridgeGap = this.#curvature.diagonal.ridgeGap(this.#point);
    const plan = this.#proofPlan();
    const passes = (plan?.cycles ?? 0) / this.#objective.passCycles + 1 / (plan?.rowRatio ?? 1);
    const isWorthIt = ridgeGap === Infinity || passes < this.#rule.passesToShrink(ridgeGap / target);
    return isWorthIt && this.#decrement * this.#safety(plan) <= target;
  }

  *#prove(): Steps<Status | undefined> {
    const curvature = this.#curvature;
    const plan = this.#proofPlan();
    const proof = yield* curvature.certify(this.#point, plan, this.#target, this.#tails.allowance);
    if (proof.status) return proof.status;

    if (!plan || plan.rowRatio === 1) yield* this.#adopt(plan);
    const isBest = !plan || plan.shortfall === 1;
    // What a tail gains is too small for float32 to show.
    if (proof.overreaches && isBest && this.#objective.data.numberBytes === 4) yield* this.#escalate(false);
    this.#tails.noteProof(proof.overreaches, isBest);
    this.#retryBelow = proof.overreaches ? Infinity : this.#decrement / 4;
    this.#rule.growSamples(proof.overreaches && plan?.rowRatio === 1 ? Infinity : 4);
    return undefined;
  }

  *#considerRenewal(): Steps<void> {
    if (this.#tails.stride > 1) return;
    const { diagonal } = this.#curvature;
    const toProve = this.#settings.isRough
      ? this.#decrement
      : Math.min(
          diagonal.ridgeGap(this.#point),
          // After a proof that failed, the decrement has further to fall than the target alone says.
          this.#decrement *
            Math.max(this.#safety(this.#rule.bestPlan(this.#point)), this.#target / this.#retryBelow),
        );
    const renewal = this.#rule.chooseRenewal(this.#point, toProve / this.#target);
    // Moments cost far less as part of the next pass than in one of their own.
    const canWait = renewal && needsMoments(renewal.plan) && this.#point.level !== SumLevel.Diagonal;
    this.#level = canWait ? SumLevel.Diagonal : SumLevel.Gradient;
    if (renewal && !canWait) yield* this.#renew(renewal.plan);

    if (this.#narrowing !== "allowed" || !this.#rule.isLong(toProve / this.#target)) return;
    if (this.#point.level !== SumLevel.Diagonal) this.#level = SumLevel.Diagonal;
    else this.#narrowing = this.#objective.narrow(this.#point) ? "on" : "over";
  }

  /** Float64 rows decide in float64 when their fit ends. */
  *#leaveFloat32(): Steps<void> {
    this.#narrowing = "over";
    this.#objective.widen();
    yield* this.#objective.evaluate(this.#point, SumLevel.Gradient);
    yield* this.#lbfgs.restart(this.#curvature.preconditioner, this.#point, 5);
    this.#decrement = this.#lbfgs.aim(this.#point);
  }

  *#renew(plan: HessianPlan | undefined): Steps<void> {
    yield* this.#curvature.renew(this.#point, plan);
    yield* this.#adopt(plan);
  }

  // The whole Hessian knows better than any earlier step. A rougher matrix still gains from the last few.
  *#adopt(plan: HessianPlan | undefined): Steps<void> {
    yield* this.#lbfgs.restart(
      this.#curvature.preconditioner,
      this.#point,
      plan?.kind === GramKind.Pairs ? 0 : 3,
    );
    const proximal = yield* this.#curvature.aimProximal(this.#lbfgs.direction, this.#point);
    this.#isProximal = proximal !== undefined;
    const { workspace } = this.#objective;
    this.#decrement = this.#isProximal
      ? -workspace.dot(this.#point.slope, this.#lbfgs.direction)
      : this.#lbfgs.aim(this.#point);
    this.#rule.notePreconditioner(plan, this.#point, this.#decrement);
  }

  *#advance(): Steps<boolean> {
    const [from, to, stride] = [this.#point, this.#trial, this.#tails.takeStride()];
    const line = {
      direction: this.#lbfgs.direction,
      stride,
      level: this.#level,
      stopsAtZero: !this.#isProximal || stride > 1,
    };
    this.#isProximal = false;
    if (!(yield* searchLine(this.#objective, from, line, to))) {
      if (this.#rule.isFreshAndExact(this.#point)) this.#tails.settle();
      return false;
    }
    [this.#point, this.#trial] = [to, from];
    this.#objective.expectValue(to.value);
    yield* this.#lbfgs.remember(this.#curvature.preconditioner, from, to);
    this.#decrement = this.#lbfgs.aim(to);
    this.#rule.noteIteration(this.#decrement);
    if (stride > 1) {
      yield* this.#startAfresh();
      // The stride also overshot in every other direction. A plain step mends that before the next proof.
      this.#retryBelow = this.#decrement;
    }
    return true;
  }

  /** Brings more precision or the exact Hessian to bear. Returns false if both are spent. */
  *#escalate(isStuck: boolean): Steps<boolean> {
    const wasFresh = this.#rule.isFreshAndExact(this.#point);
    this.#narrowing = "over";
    if (this.#objective.widen()) {
      this.#curvature.needsFloat64 = false;
      yield* this.#objective.evaluate(this.#point, SumLevel.Diagonal);
    } else if (wasFresh) {
      return false;
    } else if (isStuck) {
      this.#rule.growSamples(Infinity);
    }
    yield* this.#startAfresh();
    return true;
  }

  *#startAfresh(): Steps<void> {
    yield* this.#curvature.renewDiagonal(this.#point);
    yield* this.#lbfgs.restart(this.#curvature.diagonal, this.#point, 0);
    this.#retryBelow = Infinity;
    yield* this.#renew(this.#rule.bestPlan(this.#point));
  }
}
