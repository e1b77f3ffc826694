// Limited-memory BFGS on top of a preconditioner M (Nocedal and Wright, "Numerical Optimization", §7.2).
// Each pair keeps M⁻¹y beside s and y, so that an iteration solves with M only once.

import type { Steps } from "../kernel/steps.ts";
import type { Vector, Workspace } from "../kernel/workspace.ts";
import type { Preconditioner } from "./diagonal.ts";
import type { Objective } from "./objective.ts";
import type { Orthant } from "./orthant.ts";
import type { Point } from "./point.ts";

interface Pair {
  step: Vector;
  change: Vector;
  solvedChange: Vector;
  /** stepᵀ·change */
  curvature: number;
}

const MEMORY_BYTES = 12 * 2 ** 20;
/** On a quadratic, two steps see the same curvature in each other. This is the squared difference that may pass. */
const MOST_SKEW = 0.01;
/** A step with less of its curvature left would magnify its errors. */
const LEAST_REST = 0.3;

export class Lbfgs {
  readonly direction: Vector;
  readonly #objective: Objective;
  readonly #workspace: Workspace;
  readonly #orthant: Orthant | undefined;
  /** Not without a penalty: curvature may then fall to rounding error, which subtracting pairs would magnify. */
  readonly #keepsConjugate: boolean;
  readonly #capacity: number;
  readonly #solvedGradient: Vector;
  readonly #work: Vector;
  /** Oldest first. */
  readonly #pairs: Pair[] = [];
  readonly #spares: Pair[] = [];

  constructor(objective: Objective) {
    const { workspace, length, orthant, isPenalised } = objective;
    this.#objective = objective;
    this.#keepsConjugate = isPenalised;
    this.#orthant = orthant;
    this.#workspace = workspace;
    this.#capacity = Math.max(5, Math.min(30, Math.floor(MEMORY_BYTES / (24 * length))));
    this.direction = workspace.vector(length);
    this.#solvedGradient = workspace.vector(length);
    this.#work = workspace.vector(length);
  }

  /** Takes up a new preconditioner, keeping at most the newest `pairCount` pairs. */
  *restart(preconditioner: Preconditioner, point: Point, pairCount: number): Steps<void> {
    this.#spares.push(...this.#pairs.splice(0, Math.max(0, this.#pairs.length - pairCount)));
    for (const pair of this.#pairs) yield* preconditioner.apply(pair.solvedChange, pair.change, point);
    yield* preconditioner.apply(this.#solvedGradient, point.slope, point);
  }

  *remember(preconditioner: Preconditioner, from: Point, to: Point): Steps<void> {
    const workspace = this.#workspace;
    const pair = this.#takePair();
    workspace.addScaled(pair.step, to.model, -1, from.model);
    workspace.addScaled(pair.change, to.gradient, -1, from.gradient);
    workspace.multiply(pair.solvedChange, -1, this.#solvedGradient);
    yield* preconditioner.apply(this.#solvedGradient, to.slope, to);
    workspace.addScaled(pair.solvedChange, pair.solvedChange, 1, this.#solvedGradient);
    if (this.#orthant) {
      // A lasso's slopes do not differ by the change of gradient, and only its free weights matter.
      this.#orthant.keepFree(pair.change, to);
      yield* preconditioner.apply(pair.solvedChange, pair.change, to);
    }
    pair.curvature = workspace.dot(pair.step, pair.change);
    const last = this.#pairs.at(-1);
    if (last && this.#keepsConjugate) this.#makeConjugate(pair, last);
    const isUsable = pair.curvature > 0 && workspace.dot(pair.change, pair.solvedChange) > 0;
    (isUsable ? this.#pairs : this.#spares).push(pair);
  }

  /** Sets `direction`, and returns the decrement −slopeᵀ·direction: twice the gain that the model expects. */
  aim(point: Point): number {
    const workspace = this.#workspace;
    const { direction } = this;
    const pairs = this.#pairs;
    const rest = this.#work;
    const shares: number[] = [];
    workspace.multiply(rest, -1, point.slope);
    workspace.multiply(direction, -1, this.#solvedGradient);
    for (let index = pairs.length - 1; index >= 0; index--) {
      const { step, change, solvedChange, curvature } = pairs[index];
      shares[index] = workspace.dot(step, rest) / curvature;
      workspace.addScaled(rest, rest, -shares[index], change);
      workspace.addScaled(direction, direction, -shares[index], solvedChange);
    }
    const newest = pairs.at(-1);
    if (newest)
      workspace.multiply(
        direction,
        newest.curvature / workspace.dot(newest.change, newest.solvedChange),
        direction,
      );
    for (const [index, { step, change, curvature }] of pairs.entries()) {
      workspace.addScaled(
        direction,
        direction,
        shares[index] - workspace.dot(change, direction) / curvature,
        step,
      );
    }
    // The pairs can magnify rounding into a shift of all classes, which no later step would undo.
    if (newest) this.#objective.centreClasses(direction);
    this.#orthant?.keepDownhill(direction, point);
    return -workspace.dot(point.slope, direction);
  }

  // Where the objective is quadratic between two steps, removing the last from the new one leaves the pair that an
  // exact line search would have given. Both then stay true of the model, as in conjugate gradients, at no pass
  // (Vlček and Lukšan, "A conjugate directions approach to improve the limited-memory BFGS method", 2012).
  #makeConjugate(pair: Pair, last: Pair): void {
    const workspace = this.#workspace;
    const [across, back] = [workspace.dot(pair.step, last.change), workspace.dot(last.step, pair.change)];
    const rest = pair.curvature - (across * back) / last.curvature;
    const skew = across - back;
    if (!(skew * skew < MOST_SKEW * rest * last.curvature && rest > LEAST_REST * pair.curvature)) return;
    for (const part of ["step", "change", "solvedChange"] as const)
      workspace.addScaled(pair[part], pair[part], -across / last.curvature, last[part]);
    pair.curvature = workspace.dot(pair.step, pair.change);
  }

  #takePair(): Pair {
    if (this.#pairs.length === this.#capacity) return this.#pairs.shift() as Pair;
    const vector = (): Vector => this.#workspace.vector(this.direction.length);
    return this.#spares.pop() ?? { step: vector(), change: vector(), solvedChange: vector(), curvature: 0 };
  }
}
