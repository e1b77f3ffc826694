// Limited-memory BFGS on top of a preconditioner M (Nocedal and Wright, "Numerical Optimization", §7.2).
// Each pair keeps M⁻¹y beside s and y, so that an iteration solves with M only once.

import type { Steps } from "../kernel/steps.ts";
import type { Vector } from "../kernel/workspace.ts";
import type { Objective } from "./objective.ts";
import type { Point } from "./point.ts";
import type { Preconditioner } from "./preconditioner.ts";

/** s is a step, and y the change of gradient along it. */
interface Pair {
  s: Vector;
  y: Vector;
  solvedY: Vector;
  sy: number;
  ySolvedY: number;
}

/** The pairs may take this much memory, and this share of a pass's time unless that is next to nothing. */
const MEMORY_BYTES = 12 * 2 ** 20;
const PASS_SHARE = 0.1;
/** An estimate costs a fraction of a pass. */
const ESTIMATE_SHARE = 0.02;
const FREE_CYCLES = 1.5e5;
const CYCLES_PER_ENTRY = 5;
/** On a quadratic, two steps see the same curvature in each other. This is the squared difference that may pass. */
const MOST_SKEW = 0.01;
/** A step with less of its curvature left would magnify its errors. */
const LEAST_REST = 0.3;

export class Lbfgs {
  /** The most by which a step found more curvature than the preconditioner had. */
  stiffness = 0;
  readonly #objective: Objective;
  /** Not without a penalty: curvature may then fall to rounding error, which subtracting pairs would magnify. */
  readonly #keepsConjugate: boolean;
  readonly #capacity: number;
  #solvedGradient: Vector;
  /** Oldest first. */
  readonly #pairs: Pair[] = [];
  readonly #spares: Pair[] = [];

  constructor(objective: Objective) {
    const { workspace, length, penalty, prior, passCycles } = objective;
    this.#objective = objective;
    this.#keepsConjugate = prior !== undefined || (penalty.isCoercive && !penalty.isZero);
    const affordable = Math.min(
      MEMORY_BYTES / (24 * length),
      Math.max(FREE_CYCLES, passCycles * (objective.trail ? ESTIMATE_SHARE : PASS_SHARE)) /
        (CYCLES_PER_ENTRY * length),
    );
    this.#capacity = Math.max(
      this.#keepsConjugate && !penalty.kinks ? 1 : 5,
      Math.min(30, Math.floor(affordable)),
    );
    this.#solvedGradient = workspace.uncleared(length);
  }

  /** Takes up a new preconditioner, keeping at most the newest `pairCount` pairs. */
  *restart(preconditioner: Preconditioner, point: Point, pairCount: number): Steps<void> {
    this.#spares.push(...this.#pairs.splice(0, Math.max(0, this.#pairs.length - pairCount)));
    for (const pair of this.#pairs) {
      yield* preconditioner.apply(pair.solvedY, pair.y, point);
      [pair.ySolvedY] = yield* this.#objective.program.dot(pair.y, pair.solvedY).run();
    }
    yield* this.solveGradient(preconditioner, point);
  }

  solveGradient(preconditioner: Preconditioner, point: Point): Steps<void> {
    return preconditioner.apply(this.#solvedGradient, point.pseudoGradient, point);
  }

  *remember(preconditioner: Preconditioner, from: Point, to: Point): Steps<void> {
    const { program, penalty } = this.#objective;
    const pair = this.#takePair();
    [pair.solvedY, this.#solvedGradient] = [this.#solvedGradient, pair.solvedY];
    const { s, y, solvedY } = pair;
    const last = this.#keepsConjugate ? this.#pairs.at(-1) : undefined;
    yield* this.solveGradient(preconditioner, to);
    program.addScaled(s, to.model, -1, from.model).addScaled(y, to.gradient, -1, from.gradient);
    if (penalty.kinks) {
      // Pseudo-gradients do not differ by y, and only the free weights matter (OWL-QN).
      yield* penalty.keepFree(y, to).run();
      yield* preconditioner.apply(solvedY, y, to);
    } else program.addScaled(solvedY, this.#solvedGradient, -1, solvedY);
    program.dot(s, y).dot(y, solvedY);
    if (last) program.dot(s, last.y).dot(last.s, y);
    const [sy, ySolvedY, across, back] = yield* program.run();
    [pair.sy, pair.ySolvedY] = [sy, ySolvedY];
    const skew = last ? ((across - back) * (across - back)) / last.sy : 0;
    // An exact pass clears the errors of all the estimates before it, which may dwarf the change along this step.
    const isSpoilt = from.isEstimate && !to.isEstimate && skew > MOST_SKEW * sy;
    if (last) yield* this.#makeConjugate(pair, last, across, back, skew);
    if (isSpoilt || !(pair.sy > 0 && pair.ySolvedY > 0)) this.#spares.push(pair);
    else if (this.#pairs.push(pair) > this.#capacity) this.#spares.push(this.#pairs.shift() as Pair);
  }

  /** The two-loop recursion. Writes the search direction, and returns the decrement: twice the gain that it expects. */
  *searchDirection(out: Vector, point: Point): Steps<number> {
    const { program, penalty, work } = this.#objective;
    const pairs = this.#pairs;
    const alphas: number[] = [];
    let q = point.pseudoGradient;
    for (let index = pairs.length - 1; index >= 0; index--) {
      const { s, y, sy } = pairs[index];
      alphas[index] = (yield* program.dot(s, q).run())[0] / sy;
      if (index > 0) program.addScaled(work, q, -alphas[index], y);
      q = work;
    }
    const newest = pairs.at(-1);
    const gamma = newest ? newest.sy / newest.ySolvedY : 1;
    this.stiffness = Math.max(this.stiffness, 1 / gamma);
    program.multiply(out, -gamma, this.#solvedGradient);
    for (let index = 0; index < pairs.length; index++)
      program.addScaled(out, out, gamma * alphas[index], pairs[index].solvedY);
    for (let index = 0; index < pairs.length; index++) {
      const { s, y, sy } = pairs[index];
      const beta = (yield* program.dot(y, out).run())[0] / sy;
      program.addScaled(out, out, -alphas[index] - beta, s);
    }
    yield* penalty.centreClasses(out);
    return -(yield* penalty.keepDownhill(out, point).dot(point.pseudoGradient, out).run())[0];
  }

  // Where the objective is quadratic between two steps, removing the last from the new one leaves the pair that an
  // exact line search would have given. Both then stay true of the model, as in conjugate gradients, at no pass
  // (Vlček and Lukšan, "A conjugate directions approach to improve the limited-memory BFGS method", 2012).
  *#makeConjugate(pair: Pair, last: Pair, across: number, back: number, skew: number): Steps<void> {
    const { program } = this.#objective;
    const rest = pair.sy - (across * back) / last.sy;
    if (!(skew < MOST_SKEW * rest && rest > LEAST_REST * pair.sy)) return;
    for (const part of ["s", "y", "solvedY"] as const)
      program.addScaled(pair[part], pair[part], -across / last.sy, last[part]);
    [pair.sy, pair.ySolvedY] = yield* program.dot(pair.s, pair.y).dot(pair.y, pair.solvedY).run();
  }

  #takePair(): Pair {
    const { workspace, length } = this.#objective;
    const vector = (): Vector => workspace.uncleared(length);
    return this.#spares.pop() ?? { s: vector(), y: vector(), solvedY: vector(), sy: 0, ySolvedY: 0 };
  }
}
