// When a fit may end: the bounds on value − optimum, and the rule for when a Hessian is worth building to prove one.
// Both solvers end here. Slow progress alone proves nothing.

import { GramKind, SumLevel } from "../kernel/requests.ts";
import type { Steps } from "../kernel/steps.ts";
import { temporary } from "../kernel/vector-program.ts";
import type { Vector } from "../kernel/workspace.ts";
import { type HessianPlan, hessianShapes } from "./hessian-plan.ts";
import type { Objective } from "./objective.ts";
import type { Status } from "./outcome.ts";
import type { Point } from "./point.ts";
import type { QuasiNewton } from "./quasi-newton.ts";
import { hasLostRank, isCompletelySeparated, NULL_PIVOT } from "./separation.ts";

export interface Tolerance {
  tol: number;
  /** A rough fit trusts its own estimate of the gap. */
  isRough?: boolean;
}

/** Float64 cannot show a smaller gap. */
export const LEAST_TOL = 1e-13;
/** Where the whole Hessian does not fit in memory, no bound is proved, and the estimates must pass by this factor. */
const UNPROVED_SAFETY = 1e6;
/** Covers the bias's curvature being known only class by class, and the column means being out of date. */
const BIAS_SAFETY = 100;

// Rows far out on the loss's exponential tail have slope but almost no curvature, so a small Newton step can hide a
// large gap. A step this long carries them out of sight.
const TAIL_STEP = 32;
/** Tails that this many long steps have not crossed are held in place by other rows, and hide less than a share of the gap. */
const MOST_TAIL_STEPS = 8;
const HELD_TAIL_SHARE = 1e-3;
/** Rounding explains a measured decrement of up to this share of the value. */
const NOISY_SHARE = 1e-5;
/** For a solver that takes no long steps. */
const UNCROSSED_TAIL_SHARE = 1e-6;

export class Certificate {
  /** The length that the next step should have. */
  stepLength = 1;
  readonly #objective: Objective;
  readonly #search: QuasiNewton;
  readonly #tolerance: Tolerance;
  readonly #crossesTails: boolean;
  /** 1/√(2·l2) for each column, where every one has a ridge. */
  readonly #ridgeScales: Vector | undefined;
  readonly #byClass: Vector;
  /** At the point that was last checked. */
  #ridgeBound = Infinity;
  /** A proof is tried again only once the decrement is below this. */
  #retryBelow = Infinity;
  /** Penalised columns may separate the rows all along, and each test takes passes. True separation drives the loss to 0. */
  #separableBelow = Infinity;
  #tailSteps = 0;
  #stepEnd: Point | undefined;

  constructor(objective: Objective, search: QuasiNewton, tolerance: Tolerance, crossesTails: boolean) {
    const { workspace, width, penalty } = objective;
    this.#objective = objective;
    this.#search = search;
    this.#tolerance = tolerance;
    this.#crossesTails = crossesTails;
    this.#byClass = workspace.vector(objective.outputCount);
    const scales = workspace.vector(width);
    for (let column = 0; column < width - 1; column++) scales[column] = 1 / Math.sqrt(2 * penalty.l2[column]);
    this.#ridgeScales = scales.includes(Infinity) ? undefined : scales;
  }

  /** How the fit ends, if it may. */
  *check(point: Point): Steps<Status | undefined> {
    const objective = this.#objective;
    const search = this.#search;
    const excess = point.value - objective.penalty.minimum;
    const maySeparate = !objective.isCoercive && point.separatesAll && excess <= this.#separableBelow;
    const mayEnd = (): boolean => maySeparate || this.#isBoundByRidge(point) || this.#isReadyToProve(point);
    if (!this.#tolerance.isRough) this.#ridgeBound = yield* this.#boundByRidge(point);
    if (point.isEstimate && !this.#tolerance.isRough && mayEnd()) {
      yield* search.verify(point);
      this.#ridgeBound = yield* this.#boundByRidge(point);
    }
    if (maySeparate) {
      if (yield* isCompletelySeparated(objective, point)) return "separable";
      this.#separableBelow = excess / 2;
    }
    if (this.#tolerance.isRough) return search.decrement <= this.#target(point) ? "converged" : undefined;
    if (this.#isBoundByRidge(point)) return "converged";
    return this.#isReadyToProve(point) ? yield* this.prove(point) : undefined;
  }

  /** The factor by which the decrement has still to shrink, before one bound or the other can end the fit. */
  shrinkageLeft(point: Point): number {
    const { decrement, rule } = this.#search;
    const target = this.#target(point);
    if (this.#tolerance.isRough) return decrement / target;
    const plan = rule.bestPlan(point);
    // After a proof that failed, the decrement has further to fall than the target alone says.
    const toProve = decrement * Math.max(safety(plan), target / this.#retryBelow);
    // A proof that is due and has not been made costs more than the ridge's bound will.
    const isPassedOver =
      this.#ridgeBound < Infinity && (toProve <= target || !this.#isWorthProving(plan, toProve));
    return Math.min(this.#ridgeBound, isPassedOver ? Infinity : toProve) / target;
  }

  /**
   * Tries to bound the gap by the Newton decrement, from the sampled terms as they are. Leaving terms out only lowers
   * the curvature, so a sample that misses rare rows can delay the end of a fit but never hasten it.
   * If it fails, a matrix from all the rows becomes the preconditioner. Without a plan, the diagonal stands in.
   * A search that `isStuck` on a tail cannot be called converged, but may be shown to have no end.
   */
  *prove(point: Point, isStuck = false): Steps<Status | undefined> {
    const objective = this.#objective;
    const search = this.#search;
    const plan = this.#proofPlan(point);
    const isWhole = plan?.kind === GramKind.Pairs;
    const isKept = !plan || plan.rowRatio === 1;
    if (isKept) search.dropHessian();
    if (!plan) yield* search.renewDiagonal(point);
    const hessian = plan && (yield* search.build(point, plan, false));
    const step = objective.workspace.vector(objective.length);
    const decrement = yield* (hessian ?? search.diagonal).newtonStep(step, point);
    const mayHaveLostRank =
      !objective.isCoercive && (!isWhole || hessian?.factor.pivots.some((pivot) => pivot < NULL_PIVOT));
    if (isKept) yield* search.adopt(point, plan, hessian);
    else hessian?.free();

    const target = this.#target(point);
    const isWithin = (part: number): boolean =>
      part <= (isWhole ? target : (target * (plan?.shortfall ?? 1)) / UNPROVED_SAFETY) &&
      (!plan?.entries || point.workingSet?.isComplete === true) &&
      !hessian?.isBlind &&
      !search.needsPrecision(point);
    // A tail hides nothing along directions that were measured on the data, and must be crossed whatever noise they show.
    // A real gain there comes first, by a step of its own length: a longer one would stop one twin at 0, and not the other.
    const measured = hessian?.measured ?? 0;
    const unmeasured = Math.max(0, decrement - measured);
    // While the step leaves every probability positive, they are a feasible point of the dual problem.
    const isOnTail =
      isWithin(unmeasured) &&
      measured <= Math.max(target, NOISY_SHARE * point.value) &&
      (yield* objective.testStep(point, step, plan?.rows)).isDualInfeasible;
    // No tail hides anything below the penalty's own minimum.
    const isTailSlight =
      unmeasured < target * this.#tailShare || point.value - objective.penalty.minimum <= target;
    const isBounded = !isOnTail || isTailSlight;
    const covered = plan?.entries && plan.size < objective.length ? plan.entries : undefined;
    const isProved =
      isWithin(decrement) &&
      (isBounded || isStuck) &&
      !(covered && (yield* this.#gainBeyond(point, step, covered)) > target);
    objective.workspace.free(step);
    if (isProved) {
      // With nothing to hold it back, a tail that the solver cannot cross has no end.
      if (isOnTail && !this.#crossesTails && !objective.isCoercive) return "separable";
      if (mayHaveLostRank && (yield* hasLostRank(objective, point, search.diagonal.columnScales)))
        return "separable";
      if (isBounded) return "converged";
    }

    // Only the exact Hessian's word on a tail counts, and what a tail gains is too small for coarse sums to show.
    if (!isOnTail) this.#tailSteps = 0;
    else if (!plan || plan.shortfall === 1) {
      if (!objective.precision.isFull) yield* search.escalate(point, false);
      this.stepLength = TAIL_STEP;
      this.#tailSteps++;
    }
    this.#retryBelow = isOnTail ? Infinity : search.decrement / 4;
    // A sample that lacks a rare column overstates the gap by more than any steps can make up.
    const isHopeless = isWhole && search.decrement * target < LEAST_TOL * point.value * decrement;
    search.rule.growSamples((isOnTail ? plan?.rowRatio === 1 : isHopeless) ? Infinity : 4);
    return undefined;
  }

  /** After a step of `stepLength`, or an attempt at one. */
  *noteStep(point: Point, hasMoved: boolean): Steps<void> {
    const search = this.#search;
    const wasLong = this.stepLength > 1;
    this.stepLength = 1;
    // No way down at all settles the tails as well as any long step.
    if (!hasMoved && search.rule.isFreshAndExact(point)) this.#tailSteps = MOST_TAIL_STEPS;
    if (!hasMoved || !wasLong) return;
    yield* search.startAfresh(point);
    // The step also overshot in every other direction. A plain one mends that before the next proof.
    this.#retryBelow = search.decrement;
  }

  /** After the search has begun anew. */
  restart(): void {
    this.#retryBelow = Infinity;
  }

  get #tailShare(): number {
    if (!this.#crossesTails) return UNCROSSED_TAIL_SHARE;
    return this.#tailSteps >= MOST_TAIL_STEPS ? HELD_TAIL_SHARE : 0;
  }

  #target({ value }: Point): number {
    return Math.max(this.#tolerance.tol, LEAST_TOL) * value;
  }

  /**
   * A step on the working set can free weights outside it, which gain much if they are nearly twins of those inside.
   * This is about the most, as their steepest slope at the step's end times the size of the model.
   */
  *#gainBeyond({ model }: Point, step: Vector, entries: Uint32Array): Steps<number> {
    const objective = this.#objective;
    this.#stepEnd ??= objective.newPoint();
    const end = this.#stepEnd;
    objective.workspace.addScaled(end.model, model, 1, step);
    yield* objective.evaluate(end, SumLevel.Gradient);
    for (const entry of entries) end.pseudoGradient[entry] = 0;
    return (
      end.pseudoGradient.reduce((most, slope) => Math.max(most, Math.abs(slope)), 0) *
      model.reduce((size, weight) => size + Math.abs(weight), 0)
    );
  }

  /** From the ridge's curvature alone. It is free, but loose where data is plentiful. */
  *#boundByRidge({ pseudoGradient, sums, value }: Point): Steps<number> {
    const { program, width, penalty } = this.#objective;
    if (!this.#ridgeScales) return Infinity;
    // A bound that forces a huge penalty must not excuse a bias whose rows are all far out, and have no curvature.
    const margin = (BIAS_SAFETY * value) / Math.abs(value - penalty.minimum) || BIAS_SAFETY;
    let ofBiases = 0;
    for (const [output, curvature] of sums.curvatures.entries()) {
      const ofBias = pseudoGradient[(output + 1) * width - 1];
      this.#byClass[output] = -ofBias;
      if (ofBias !== 0) ofBiases += (margin * ofBias * ofBias) / curvature;
    }
    const [ofWeights] = yield* program
      .addScaled(temporary, pseudoGradient, this.#byClass, this.#search.diagonal.means)
      .multiply(temporary, 1, temporary, this.#ridgeScales)
      .dot(temporary, temporary)
      .run();
    // With old means the two parts are not at right angles, so their lengths add.
    return ofWeights + ofBiases + 2 * Math.sqrt(ofWeights * ofBiases);
  }

  /** The bound leans on column means that may be old, so the search's own estimate must agree. */
  #isBoundByRidge(point: Point): boolean {
    return this.#search.decrement / 2 <= this.#target(point) && this.#ridgeBound <= this.#target(point);
  }

  /** A Hessian is to prove the gap when it should succeed, and the free bound would take longer. */
  #isReadyToProve(point: Point): boolean {
    const { decrement } = this.#search;
    const target = this.#target(point);
    if (decrement > target || decrement >= this.#retryBelow) return false;
    const plan = this.#proofPlan(point);
    return this.#isWorthProving(plan, target) && decrement * safety(plan) <= target;
  }

  /** Whether a proof costs less than the iterations that would bring the ridge's bound down to `level`. */
  #isWorthProving(plan: HessianPlan | undefined, level: number): boolean {
    const { passCycles, iterationCycles } = this.#objective;
    const cycles = (plan?.cycles ?? 0) + passCycles / (plan?.rowRatio ?? 1);
    return (
      this.#ridgeBound === Infinity ||
      cycles < iterationCycles * this.#search.rule.passesToShrink(this.#ridgeBound / level)
    );
  }

  #proofPlan(point: Point): HessianPlan | undefined {
    const { decrement, rule } = this.#search;
    const canProve = hessianShapes(this.#objective, point).at(-1)?.kind === GramKind.Pairs;
    return rule.bestPlan(point, canProve && decrement > 0 ? this.#target(point) / decrement : 1);
  }
}

/** How far a proof by this plan may overstate the decrement. */
function safety(plan: HessianPlan | undefined): number {
  return plan?.kind === GramKind.Pairs ? plan.shortfall : UNPROVED_SAFETY;
}
