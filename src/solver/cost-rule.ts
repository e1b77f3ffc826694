// The solver's one choice of method: go on with plain passes, or pay for a better preconditioner.
// One is bought when it costs less than the passes it should save, and not far more than has been spent.

import { GramKind } from "../kernel/requests.ts";
import { Challenge, TRIAL_ITERATIONS } from "./challenge.ts";
import {
  type HessianPlan,
  type HessianShape,
  hessianShape,
  hessianShapes,
  mostUnknowns,
  planHessian,
} from "./hessian-plan.ts";
import type { Objective } from "./objective.ts";
import type { Point } from "./point.ts";

/** A better kind of preconditioner may cost this many passes at the start, and this many more each iteration. */
const FIRST_CREDIT = 4;
const CREDIT = 6;
/** Renewing the same kind, or leaving each class's own curvature, may cost this many passes for each one that it has served. */
const RENEWAL_CREDIT = 1.5;
/**
 * A crowded lasso's every step may take a Hessian that is this small, or that costs a pass for this much of the squared
 * inflation. Plain steps suit unrelated columns, and take thousands of iterations on close ones.
 */
const SMALL_SIZE = 200;
const SQUARED_INFLATION_PER_PASS = 2;
/** A pass shrinks the decrement by about the Hessian's terms for each unknown; a whole fit, by about 2 to this power. */
const HALVINGS_IN_A_FIT = 18;
/** A pooled Hessian shrinks it by no more than this, so a diagonal that does nearly as well is kept. */
const POOLED_RATE = 6;
/** Work this small is not worth saving. */
const FREE_CYCLES = 3e5;

/** No plan stands for the diagonal. */
type Choice = HessianPlan | undefined;

interface Renewal {
  plan: Choice;
  /** Whether no step may come before it. The next is likely to be so too. */
  isUrgent?: boolean;
}

export class CostRule {
  readonly #objective: Objective;
  readonly #challenge = new Challenge();
  #current: Choice;
  /** The decrement at each iteration since the current preconditioner was made. */
  #decrements: number[] = [];
  #valueWhenMade = Infinity;
  #passesWhenMade = 0;
  #iterations = 0;
  /** The iteration at which the current kind was taken up. */
  #kindSince = 0;
  /** Samples grow by this factor once they have proved too small. */
  #growth = 1;

  constructor(objective: Objective) {
    this.#objective = objective;
  }

  get iterations(): number {
    return this.#iterations;
  }

  /** Whether Hessians are no longer sampled. */
  get isExact(): boolean {
    return this.#growth === Infinity;
  }

  /** Whether no better preconditioner is to be had at this point. */
  isFreshAndExact(point: Point): boolean {
    const current = this.#current;
    const isBest = current?.kind === hessianShapes(this.#objective, point).at(-1)?.kind;
    return this.isExact && this.#decrements.length === 1 && isBest && (current?.shortfall ?? 1) === 1;
  }

  noteIteration(decrement: number): void {
    this.#decrements.push(decrement);
    this.#iterations++;
  }

  notePreconditioner(plan: Choice, point: Point, decrement: number): void {
    if (plan?.kind !== this.#current?.kind) this.#kindSince = this.#iterations;
    this.#current = plan;
    this.#decrements = [decrement];
    this.#valueWhenMade = point.value;
    this.#passesWhenMade = this.#objective.passes;
  }

  growSamples(factor: number): void {
    this.#growth *= factor;
  }

  /** The passes that would shrink the decrement by `factor` at the recent rate. */
  passesToShrink(factor: number): number {
    const { workspace } = this.#objective;
    const recent = this.#decrements.slice(-1 - Math.max(2, this.#decrements.length >> 1));
    const gain = recent[0] / recent[recent.length - 1];
    // A first step that promises more than the whole value shows columns that go together.
    const most =
      10 *
      (this.#iterations ? this.#iterations + 1 : Math.sqrt(Math.max(1, recent[0] / this.#valueWhenMade)));
    if (factor <= 1) return 0;
    return gain > 1
      ? Math.min(most, ((recent.length - 1) * workspace.log(factor)) / workspace.log(gain))
      : most;
  }

  /** The preconditioner to make now, if any, when the decrement has still to shrink by `factor`. */
  chooseRenewal(point: Point, factor: number, isByClass: boolean): Renewal | undefined {
    const objective = this.#objective;
    const { passCycles, iterationCycles, workspace, penalty, trail, length, rows, precision } = objective;
    const age = this.#decrements.length - 1;
    const passesLeft = this.passesToShrink(factor);
    const pays = (plan: HessianPlan, credit: number): boolean => {
      const isKnownRough = plan.kind === GramKind.Pooled && this.#iterations > 0;
      const rate = Math.min(plan.terms / plan.size, isKnownRough ? POOLED_RATE : 1000);
      const passesThen = Math.max(2, workspace.log(factor) / workspace.log(rate));
      const saving = passesLeft * iterationCycles - passesThen * (iterationCycles + plan.size * length);
      return plan.cycles <= Math.min(saving, credit * passCycles);
    };

    const change = isByClass && this.#chooseChange(point, passesLeft);
    if (change) return change;

    // Climb one kind at a time, unless the best is cheap.
    const current = this.#current;
    const shapes = hessianShapes(objective, point);
    const currentRung = shapes.findIndex(({ kind }) => kind === current?.kind);
    const better = shapes.slice(currentRung + 1).map((shape) => this.#usualPlan(point, shape));
    const fall = this.#valueWhenMade / point.value;
    // A plain step lets far more weights into a lasso than the rows or a Hessian can hold, and they are slow to leave.
    // A proximal step admits only the working set.
    const mostHeld = Math.min(rows.rowCount, rows.shape.isSparse ? Infinity : mostUnknowns(objective));
    const isCrowded = penalty.terms.lasso > 0 && length > mostHeld;
    const isIncomplete = point.workingSet?.isComplete === false;
    if (isCrowded && shapes[0] && (!current || fall > 1.001 || isIncomplete)) {
      const plan = this.#usualPlan(point, shapes[0]);
      const credit = (precision.inflation * precision.inflation) / SQUARED_INFLATION_PER_PASS;
      if (plan.size < SMALL_SIZE || plan.cycles < credit * passCycles) return { plan, isUrgent: true };
    }
    const credit = isByClass ? RENEWAL_CREDIT : CREDIT;
    const upgrade = better.findLast((plan, rung) =>
      pays(plan, FIRST_CREDIT + (rung === 0 ? credit * (this.#iterations - this.#kindSince) : 0)),
    );
    if (upgrade && !isIncomplete) return { plan: upgrade };

    // Each class's own curvature changes for as long as the value falls much, and with the free set.
    if (isByClass && !current) {
      const isDue =
        (fall > 1.01 && age >= Math.min(8, this.#iterations / 2)) ||
        age >= (penalty.kinks ? 10 : Math.max(16, Math.min(32, this.#iterations / 2)));
      return isDue ? { plan: undefined } : undefined;
    }
    // A rough kind is slow however fresh it is, so it is renewed only when the model has changed much.
    // Among estimates, the exact pass that it needs costs more.
    const isOld = age >= Math.max(trail ? 8 : 3, this.#iterations / 2);
    if (current?.kind !== GramKind.Pairs && !(fall > 1.3 && isOld)) return undefined;
    // A working set can outgrow the memory.
    if (!current || currentRung < 0) return { plan: undefined };
    // An exact Hessian that is slow nearby has met its damping, which only the memory of earlier steps undoes.
    if (current.shortfall === 1 && fall < 1.01 && age < 8) return undefined;
    const plan = this.#usualPlan(point, shapes[currentRung]);
    if (!pays(plan, RENEWAL_CREDIT * (objective.passes - this.#passesWhenMade))) return undefined;
    if (fall < 1.01) this.growSamples(2);
    return { plan };
  }

  /** The best kind of Hessian, from the smallest sample that may overstate the decrement by at most `room`. */
  bestPlan(point: Point, room = 1): Choice {
    const shape = hessianShapes(this.#objective, point).at(-1);
    if (!shape) return undefined;
    const usual = this.#usualPlan(point, shape);
    const terms = Math.max((2 * usual.terms * usual.shortfall) / room, usual.terms / 8, 4 * shape.size);
    return this.#growth === 1 && terms < usual.terms
      ? planHessian(this.#objective, point, shape, terms)
      : usual;
  }

  /** Between each class's diagonal and a pooled Hessian. */
  #chooseChange(point: Point, passesLeft: number): Renewal | undefined {
    const objective = this.#objective;
    const { shape, penalty, outputCount, passCycles } = objective;
    const pooled = shape.isSparse && !penalty.kinks && hessianShape(objective, GramKind.Pooled, 1);
    if (!pooled) return undefined;
    const plan = this.#usualPlan(point, pooled);
    const pooledCycles = passCycles + (outputCount * pooled.size * pooled.size) / 2;
    const isWorthTrying = passesLeft * passCycles > 2 * (plan.cycles + TRIAL_ITERATIONS * pooledCycles);
    const isPooled = this.#current !== undefined;
    return this.#challenge.isChangeDue(
      point.value,
      isPooled,
      isPooled ? pooledCycles : passCycles,
      isWorthTrying,
    )
      ? { plan: isPooled ? undefined : plan }
      : undefined;
  }

  /** Doubles the sample for as long as that should save more passes than it costs. */
  #usualPlan(point: Point, shape: HessianShape): HessianPlan {
    const objective = this.#objective;
    const { size, termCycles } = shape;
    let doublings = 2;
    for (const { iterationCycles } = objective; doublings < 9; doublings++) {
      const saving = (HALVINGS_IN_A_FIT / doublings / (doublings + 1)) * iterationCycles;
      if ((size << doublings) * termCycles >= Math.max(saving, FREE_CYCLES)) break;
    }
    return planHessian(objective, point, shape, (size << doublings) * this.#growth);
  }
}
