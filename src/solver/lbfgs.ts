// Limited-memory BFGS on top of a preconditioner M (Nocedal and Wright, "Numerical Optimization", §7.2).
// Each pair keeps M⁻¹y beside s and y, so that an iteration solves with M only once.

import type { Steps } from "../kernel/steps.ts";
import type { Vector, Workspace } from "../kernel/workspace.ts";
import type { Objective } from "./objective.ts";
import type { Penalty } from "./penalty.ts";
import type { Point } from "./point.ts";
import type { Preconditioner } from "./preconditioner.ts";

/** s is a step, and y the change of gradient along it. */
interface Pair {
  s: Vector;
  y: Vector;
  solvedY: Vector;
  sy: number;
}

const MEMORY_BYTES = 12 * 2 ** 20;
/** On a quadratic, two steps see the same curvature in each other. This is the squared difference that may pass. */
const MOST_SKEW = 0.01;
/** A step with less of its curvature left would magnify its errors. */
const LEAST_REST = 0.3;

export class Lbfgs {
  readonly #workspace: Workspace;
  readonly #penalty: Penalty;
  /** Not without a penalty: curvature may then fall to rounding error, which subtracting pairs would magnify. */
  readonly #keepsConjugate: boolean;
  readonly #capacity: number;
  readonly #solvedGradient: Vector;
  readonly #work: Vector;
  /** Oldest first. */
  readonly #pairs: Pair[] = [];
  readonly #spares: Pair[] = [];

  constructor({ workspace, length, penalty, prior }: Objective) {
    this.#workspace = workspace;
    this.#penalty = penalty;
    this.#keepsConjugate = prior !== undefined || (penalty.isCoercive && !penalty.isZero);
    this.#capacity = Math.max(5, Math.min(30, Math.floor(MEMORY_BYTES / (24 * length))));
    this.#solvedGradient = workspace.vector(length);
    this.#work = workspace.vector(length);
  }

  /** Takes up a new preconditioner, keeping at most the newest `pairCount` pairs. */
  *restart(preconditioner: Preconditioner, point: Point, pairCount: number): Steps<void> {
    this.#spares.push(...this.#pairs.splice(0, Math.max(0, this.#pairs.length - pairCount)));
    for (const { solvedY, y } of this.#pairs) yield* preconditioner.apply(solvedY, y, point);
    yield* preconditioner.apply(this.#solvedGradient, point.pseudoGradient, point);
  }

  *remember(preconditioner: Preconditioner, from: Point, to: Point): Steps<void> {
    const workspace = this.#workspace;
    const pair = this.#takePair();
    const { s, y, solvedY } = pair;
    workspace.addScaled(s, to.model, -1, from.model);
    workspace.addScaled(y, to.gradient, -1, from.gradient);
    workspace.multiply(solvedY, -1, this.#solvedGradient);
    yield* preconditioner.apply(this.#solvedGradient, to.pseudoGradient, to);
    workspace.addScaled(solvedY, solvedY, 1, this.#solvedGradient);
    if (this.#penalty.kinks) {
      // Pseudo-gradients do not differ by y, and only the free weights matter (OWL-QN).
      this.#penalty.keepFree(y, to);
      yield* preconditioner.apply(solvedY, y, to);
    }
    pair.sy = workspace.dot(s, y);
    const last = this.#pairs.at(-1);
    if (last && this.#keepsConjugate) this.#makeConjugate(pair, last);
    const isUsable = pair.sy > 0 && workspace.dot(y, solvedY) > 0;
    (isUsable ? this.#pairs : this.#spares).push(pair);
  }

  /** The two-loop recursion. Writes the search direction, and returns the decrement: twice the gain that it expects. */
  searchDirection(out: Vector, point: Point): number {
    const workspace = this.#workspace;
    const pairs = this.#pairs;
    const q = this.#work;
    const alphas: number[] = [];
    workspace.multiply(q, -1, point.pseudoGradient);
    workspace.multiply(out, -1, this.#solvedGradient);
    for (let index = pairs.length - 1; index >= 0; index--) {
      const { s, y, solvedY, sy } = pairs[index];
      alphas[index] = workspace.dot(s, q) / sy;
      workspace.addScaled(q, q, -alphas[index], y);
      workspace.addScaled(out, out, -alphas[index], solvedY);
    }
    const newest = pairs.at(-1);
    if (newest) workspace.multiply(out, newest.sy / workspace.dot(newest.y, newest.solvedY), out);
    for (const [index, { s, y, sy }] of pairs.entries())
      workspace.addScaled(out, out, alphas[index] - workspace.dot(y, out) / sy, s);
    // The pairs can magnify rounding into a shift of all classes, which no later step would undo.
    if (newest) this.#penalty.centreClasses(out);
    this.#penalty.keepDownhill(out, point);
    return -workspace.dot(point.pseudoGradient, out);
  }

  // Where the objective is quadratic between two steps, removing the last from the new one leaves the pair that an
  // exact line search would have given. Both then stay true of the model, as in conjugate gradients, at no pass
  // (Vlček and Lukšan, "A conjugate directions approach to improve the limited-memory BFGS method", 2012).
  #makeConjugate(pair: Pair, last: Pair): void {
    const workspace = this.#workspace;
    const [across, back] = [workspace.dot(pair.s, last.y), workspace.dot(last.s, pair.y)];
    const rest = pair.sy - (across * back) / last.sy;
    const skew = across - back;
    if (!(skew * skew < MOST_SKEW * rest * last.sy && rest > LEAST_REST * pair.sy)) return;
    for (const part of ["s", "y", "solvedY"] as const)
      workspace.addScaled(pair[part], pair[part], -across / last.sy, last[part]);
    pair.sy = workspace.dot(pair.s, pair.y);
  }

  #takePair(): Pair {
    if (this.#pairs.length === this.#capacity) return this.#pairs.shift() as Pair;
    const vector = (): Vector => this.#workspace.vector(this.#work.length);
    return this.#spares.pop() ?? { s: vector(), y: vector(), solvedY: vector(), sy: 0 };
  }
}
