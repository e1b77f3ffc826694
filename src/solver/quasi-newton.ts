// The search direction: L-BFGS, preconditioned by the best model of the curvature that pays for itself.
// Where Hessians are cheap, it is Newton's direction, or with kinks the proximal Newton one.

import { GramKind, SumLevel } from "../kernel/requests.ts";
import type { Steps } from "../kernel/steps.ts";
import type { Vector } from "../kernel/workspace.ts";
import { ClassBlocks } from "./class-blocks.ts";
import { CostRule } from "./cost-rule.ts";
import { Diagonal } from "./diagonal.ts";
import { Estimates } from "./estimates.ts";
import { Hessian } from "./hessian.ts";
import {
  classBlockBytes,
  type HessianPlan,
  hasManyUnknowns,
  mostUnknowns,
  suitsClassBlocks,
} from "./hessian-plan.ts";
import { Lbfgs } from "./lbfgs.ts";
import type { Line } from "./line-search.ts";
import type { Objective } from "./objective.ts";
import type { Point } from "./point.ts";
import type { FactoredHessian, Preconditioner } from "./preconditioner.ts";
import { ProximalHessian } from "./proximal.ts";
import { ScoreSearch } from "./score-search.ts";

/** A rough Gram matrix cannot show a smaller pivot, or the curvature of a smaller objective. */
const LEAST_ROUGH_PIVOT = 1e-4;
const LEAST_ROUGH_VALUE = 1e-9;
/** With fewer passes to go, class blocks would not repay their directions. */
const PASSES_FOR_BLOCKS = 6;
/** Blocks that only take up what columns have in common gain less. Where that is mild, the fit must first prove slow. */
const PASSES_WHEN_STIFF = 30;
const HIGH_STIFFNESS = 100;
const MILD_STIFFNESS = 20;
const SLOW_ITERATIONS = 20;
/** Later steps leave the biases so little to gain that only every other one repays a score search. */
const SEARCHED_STEPS = 16;

export class QuasiNewton {
  readonly diagonal: Diagonal;
  readonly rule: CostRule;
  /** −gradientᵀ·direction: twice the gain that the model expects. */
  decrement = 0;
  readonly #objective: Objective;
  readonly #lbfgs: Lbfgs;
  readonly #direction: Vector;
  /** Each output has its own curvature: in a block for dense rows, and on the diagonal for many classes of sparse ones. */
  #blocks: ClassBlocks | undefined;
  #blocksSince = Infinity;
  #isByClass: boolean;
  readonly #isSearching: boolean;
  #hessian: FactoredHessian | undefined;
  #isProximal = false;
  #isGramRough: boolean;
  /** Of the last Hessian that was built. */
  #leastPivot = 1;
  readonly #estimates: Estimates;
  #mayEstimate = false;
  #scoreSearch: ScoreSearch | undefined;
  /** What the next step evaluates. */
  #level = SumLevel.Gradient;

  constructor(objective: Objective, isSearching = true) {
    this.diagonal = new Diagonal(objective);
    this.rule = new CostRule(objective);
    this.#objective = objective;
    this.#lbfgs = new Lbfgs(objective);
    this.#direction = objective.workspace.uncleared(objective.length);
    this.#isSearching = isSearching;
    this.#isByClass = isSearching && objective.shape.isSparse && hasManyUnknowns(objective);
    this.#isGramRough = !objective.shape.isSparse;
    this.#estimates = new Estimates(objective, this.rule);
    const { outputCount, penalty } = objective;
    if (outputCount > 1 && !penalty.kinks && penalty.isCoercive)
      this.#scoreSearch = new ScoreSearch(objective);
  }

  /** At a point that was evaluated with its moments. */
  *start(point: Point): Steps<void> {
    const objective = this.#objective;
    // With two classes, the floor only slows the fit.
    const isMany = objective.outputCount > 1 && objective.length > mostUnknowns(objective);
    if (objective.problem.penalty.lasso > 0 && isMany) yield* this.diagonal.addLassoFloor();
    this.#takeUpBlocks(point, Infinity);
    yield* this.renew(point);
  }

  /** Whether the columns are too nearly collinear, or the objective too small, for the present sums. */
  needsPrecision({ value }: Point): boolean {
    const { leastPivot, leastSum } = this.#objective.precision.limits;
    return this.#leastPivot < leastPivot || value < leastSum;
  }

  line(stepLength = 1): Line {
    const { iterations } = this.rule;
    const isSearched = iterations < SEARCHED_STEPS || iterations % 2 === 0;
    return {
      direction: this.#direction,
      slope: -this.decrement,
      stepLength,
      level: this.#level,
      mayEstimate: this.#mayEstimate,
      scoreSearch: stepLength === 1 && isSearched ? this.#scoreSearch : undefined,
      stopsAtZero: !this.#isProximal || stepLength > 1,
    };
  }

  /** Learns from a step. */
  *update(from: Point, to: Point): Steps<void> {
    this.#objective.expectValue(to.value);
    this.#mayEstimate = false;
    yield* this.#lbfgs.remember(this.#preconditioner, from, to);
    yield* this.#findDirection(to);
    this.rule.noteIteration(this.decrement);
  }

  /** Buys what pays, when the decrement has still to shrink by `factor`: a better preconditioner, or faster sums. */
  *improve(point: Point, factor: number): Steps<void> {
    const { iterations } = this.rule;
    // The first blocks are from even curvatures. Only the next pass keeps each row's own.
    const isDue =
      iterations === this.#blocksSince + 1 || this.#takeUpBlocks(point, this.rule.passesToShrink(factor));
    const renewal = isDue ? { plan: undefined } : this.rule.chooseRenewal(point, factor, this.#isByClass);
    const hasMoments = point.level === SumLevel.Diagonal;
    // Moments cost far less as part of the next pass than in one of their own.
    const canWait = renewal && !renewal.isUrgent && this.#needsMoments(renewal.plan) && !hasMoments;
    const needsExact = canWait || renewal?.isUrgent;
    this.#level = needsExact ? SumLevel.Diagonal : SumLevel.Gradient;
    if (renewal && !canWait) yield* this.renew(point, renewal.plan);
    this.#mayEstimate = this.#estimates.mayFollow(point, this.decrement, factor) && !needsExact;
  }

  /** Renews the preconditioner at `point`: a Hessian by `plan`, or without one the diagonal. */
  *renew(point: Point, plan?: HessianPlan): Steps<void> {
    this.dropHessian();
    if (this.#needsMoments(plan) || point.level === SumLevel.Diagonal) yield* this.renewDiagonal(point, true);
    if (this.#blocks && !plan) yield* this.#blocks.update(point, this.rule.iterations);
    else if (this.#isByClass && !plan && this.rule.iterations > 0) yield* this.diagonal.updateByClass(point);
    yield* this.adopt(point, plan, plan && (yield* this.build(point, plan, true)));
  }

  *renewDiagonal(point: Point, onlySteers = false): Steps<void> {
    if (point.level !== SumLevel.Diagonal) yield* this.#objective.evaluate(point, SumLevel.Diagonal);
    yield* this.diagonal.update(point, onlySteers);
  }

  /** Forgets all earlier steps, and takes the best Hessian there is, or none. */
  *startAfresh(point: Point, withHessian = true): Steps<void> {
    yield* this.renewDiagonal(point);
    yield* this.#lbfgs.restart(this.diagonal, point, 0);
    yield* this.renew(point, withHessian ? this.rule.bestPlan(point) : undefined);
  }

  /** Brings finer sums to bear or, if the search is stuck, the exact Hessian. Returns false if both are spent. */
  *escalate(point: Point, isStuck: boolean): Steps<boolean> {
    if (isStuck && point.isEstimate) {
      this.#estimates.scaleTrust(1 / 30);
      yield* this.verify(point);
      return true;
    }
    this.#objective.closeTrail();
    if (this.#objective.precision.raise()) yield* this.#objective.evaluate(point, SumLevel.Diagonal);
    else if (this.rule.isFreshAndExact(point)) return false;
    else if (isStuck) this.rule.growSamples(Infinity);
    yield* this.startAfresh(point);
    return true;
  }

  /** Replaces an estimate by exact sums. */
  *verify(point: Point): Steps<void> {
    yield* this.#objective.evaluate(point, SumLevel.Gradient);
    yield* this.#lbfgs.solveGradient(this.#preconditioner, point);
    yield* this.#findDirection(point);
  }

  *build(point: Point, plan: HessianPlan, isEstimate: boolean): Steps<FactoredHessian> {
    const objective = this.#objective;
    this.#isGramRough &&= point.value >= LEAST_ROUGH_VALUE;
    const request = {
      plan,
      isEstimate,
      isRough: this.#isGramRough,
      columnScales: this.diagonal.columnScales,
    };
    const hessian = yield* plan.entries
      ? ProximalHessian.build(objective, point, request, this.diagonal)
      : Hessian.build(objective, point, request);
    this.#leastPivot = hessian.factor.leastPivot;
    if (!this.#isGramRough || this.#leastPivot >= LEAST_ROUGH_PIVOT) return hessian;
    hessian.free();
    this.#isGramRough = false;
    return yield* this.build(point, plan, isEstimate);
  }

  /** The whole Hessian knows better than any earlier step. A rougher matrix still gains from the last few. */
  *adopt(point: Point, plan: HessianPlan | undefined, hessian: FactoredHessian | undefined): Steps<void> {
    const { penalty } = this.#objective;
    const isWhole = plan?.kind === GramKind.Pairs;
    this.#hessian = hessian;
    if (isWhole) this.#scoreSearch = undefined;
    yield* this.#lbfgs.restart(this.#preconditioner, point, isWhole ? 0 : 3);
    if (hessian && penalty.kinks) {
      yield* hessian.newtonStep(this.#direction, point);
      this.decrement = -penalty.slopeAlong(this.#direction, point);
      this.#isProximal = true;
    } else yield* this.#findDirection(point);
    this.rule.notePreconditioner(plan, point, this.decrement);
  }

  /** Makes room for another, which must then be adopted. */
  dropHessian(): void {
    this.#hessian?.free();
    this.#hessian = undefined;
  }

  #takeUpBlocks(point: Point, passesLeft: number): boolean {
    const objective = this.#objective;
    if (this.#blocks || !this.#isSearching || !(passesLeft > PASSES_FOR_BLOCKS)) return false;
    const leastStiffness = this.rule.iterations < SLOW_ITERATIONS ? HIGH_STIFFNESS : MILD_STIFFNESS;
    const isStiff =
      !this.#hessian && passesLeft > PASSES_WHEN_STIFF && this.#lbfgs.stiffness > leastStiffness;
    if (!suitsClassBlocks(objective, point, isStiff)) return false;
    if (!objective.workspace.canSpare(classBlockBytes(objective))) return false;
    this.#blocks = new ClassBlocks(objective);
    this.#blocksSince = this.rule.iterations;
    this.#isByClass = true;
    return true;
  }

  get #preconditioner(): Preconditioner {
    return this.#hessian ?? this.#blocks ?? this.diagonal;
  }

  *#findDirection(point: Point): Steps<void> {
    this.decrement = yield* this.#lbfgs.searchDirection(this.#direction, point);
    this.#isProximal = false;
  }

  /** Whether a preconditioner leans on the pooled diagonal at its own point. */
  #needsMoments(plan: HessianPlan | undefined): boolean {
    return plan ? plan.rowRatio > 1 || (plan.entries !== undefined && plan.shortfall > 1) : !this.#isByClass;
  }
}
