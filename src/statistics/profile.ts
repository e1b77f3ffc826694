// The profile of Firth's objective along a coefficient a·θ: the least value with that coefficient held.
// Twice its rise above the minimum is χ² with one degree of freedom, which gives a test and an interval
// (Heinze and Schemper, "A solution to the problem of separation in logistic regression", 2002).

import type { Steps } from "../kernel/steps.ts";
import type { FirthObjective, FirthPoint } from "../solver/firth.ts";
import {
  addScaled,
  dot,
  type Minimum,
  minimiseByScoring,
  multiply,
  type Scoring,
} from "../solver/scoring.ts";

export const MOST_ITERATIONS = 200;
/** The last step is taken without being evaluated, which leaves an error far below this decrement. */
export const CLOSE_DECREMENT = 1e-8;
/** Likewise for how far an end's value may miss its target, before a last Newton step. */
const CLOSE_MISS = 1e-4;
const MOST_TRIALS = 60;
/** Where an end is this near to Wald's, the likelihood is too regular to have other minima. */
const NEARLY_QUADRATIC = 0.03;

export class Profile {
  readonly #firth: FirthObjective;
  readonly #minimum: Minimum;
  readonly #along: Float64Array;
  /** What one end of a regular profile has shown: its distance, and the second-order term of the best model. */
  #known: { distance: number; bend: Float64Array } | undefined;

  constructor(firth: FirthObjective, minimum: Minimum, along: Float64Array) {
    this.#firth = firth;
    this.#minimum = minimum;
    this.#along = along;
  }

  /** The likelihood-ratio statistic for the coefficient that `origin` has. Undefined if the search fails. */
  *test(origin: FirthPoint | undefined, coefficient: number): Steps<number | undefined> {
    const guess = yield* this.#firth.evaluate(this.#follow(this.#minimum, coefficient));
    const start = guess && !(origin && origin.value < guess.value) ? guess : origin;
    const held = start && (yield* this.#minimiseFrom(start, isSettled));
    return held && this.#statistic(held);
  }

  /**
   * The coefficient at which the statistic's signed root is `z`, by Newton's method. A search may end in a local
   * minimum, so a trial can prove that it is inside the interval, but only suggest that it is outside.
   */
  *findEnd(z: number): Steps<number | undefined> {
    const { model, point, value } = this.#minimum;
    const estimate = dot(this.#along, model);
    const target = value + (z * z) / 2;
    // The last step's error is the square of the miss, times how far the profile is from quadratic.
    const skew = this.#known ? Math.abs(this.#known.distance - 1) : Infinity;
    const closeMiss = CLOSE_MISS * (skew < NEARLY_QUADRATIC / 10 ? 20 : 1) + 1e-13 * Math.abs(target);
    const isNear = (own: FirthPoint): boolean => Math.abs(own.value - target) <= closeMiss;
    const isClose: Scoring["isClose"] = (own, decrement) => {
      const miss = Math.abs(own.value - target);
      return (
        decrement <= Math.max(CLOSE_DECREMENT, isNear(own) ? 0 : miss / (miss < NEARLY_QUADRATIC ? 10 : 100))
      );
    };
    // Distances are in units of Wald's.
    const unit = z * Math.sqrt(dot(this.#along, multiply(point.inverse, this.#along)));
    // To second order, one end is as much farther than Wald's as the other is nearer.
    let [outside, distance] = [Infinity, 2 - (this.#known?.distance ?? 1)];
    let inside = { held: this.#minimum, distance: 0 };
    let last = inside;
    for (let trial = 0; trial < MOST_TRIALS; trial++) {
      const coefficient = estimate + unit * distance;
      let held = yield* this.#minimise(this.#follow(last.held, coefficient), isClose);
      if (held && isNear(held.point) && Math.abs(distance - 1) > NEARLY_QUADRATIC)
        held = yield* this.#improve(held, inside.held, coefficient);
      if (!held) {
        [distance, last] = [(distance + inside.distance) / 2, inside];
        continue;
      }
      const root = Math.sqrt(this.#statistic(held) ?? Number.NaN);
      if (Number.isNaN(root)) return undefined;
      const slope = unit * dot(this.#path(held.point), held.point.gradient);
      const next = distance + ((Math.abs(z) - root) * root) / slope;
      if (isNear(held.point) && slope > 0) {
        if (Math.abs(distance - 1) <= NEARLY_QUADRATIC && !this.#known) {
          const beyond = addScaled(held.model, -1, this.#follow(this.#minimum, coefficient));
          this.#known = { distance: next, bend: beyond.map((entry) => entry / (unit * distance) ** 2) };
        }
        return estimate + unit * next;
      }
      last = { held, distance };
      if (held.value >= target) outside = distance;
      else [inside, outside] = [last, next >= outside || !(slope > 0) ? Infinity : outside];
      const farthest = Math.min(outside, 3 * distance);
      distance = next > inside.distance && next < farthest ? next : (inside.distance + farthest) / 2;
      if (distance !== next) last = inside;
    }
    return undefined;
  }

  /** The lowest of `held` and the minima from other starts. Under separation, there are often several. */
  *#improve(held: Minimum, nearby: Minimum, coefficient: number): Steps<Minimum> {
    const along = this.#along;
    const { model } = this.#minimum;
    const moveAlone = (from: Float64Array): Float64Array =>
      addScaled(from, (coefficient - dot(along, from)) / dot(along, along), along);
    const ratio = coefficient / dot(along, model);
    const starts = [
      this.#follow(nearby, coefficient),
      this.#follow(this.#minimum, coefficient),
      moveAlone(model),
      moveAlone(model.map((weight) => weight * (ratio > 0 && ratio < Infinity ? ratio : 0))),
    ];
    for (const start of starts) {
      const other = yield* this.#minimise(start, isSettled);
      if (other && other.value < held.value - CLOSE_MISS) held = other;
    }
    return held;
  }

  /** Undefined where the fit turns out to be only a local minimum. */
  #statistic({ value, point }: Minimum): number | undefined {
    const rise = value - this.#minimum.value;
    return rise < -CLOSE_MISS - point.noise ? undefined : Math.max(0, 2 * rise);
  }

  /** How the best model changes with the coefficient, as the information has it. */
  #path({ inverse }: FirthPoint): Float64Array {
    const direction = multiply(inverse, this.#along);
    const variance = dot(direction, this.#along);
    return direction.map((entry) => entry / variance);
  }

  #follow(from: Minimum, coefficient: number): Float64Array {
    const change = coefficient - dot(this.#along, from.model);
    const straight = addScaled(from.model, change, this.#path(from.point));
    return from === this.#minimum && this.#known
      ? addScaled(straight, change * change, this.#known.bend)
      : straight;
  }

  *#minimise(model: Float64Array, isClose: Scoring["isClose"]): Steps<Minimum | undefined> {
    const start = yield* this.#firth.evaluate(model);
    return start && (yield* this.#minimiseFrom(start, isClose));
  }

  *#minimiseFrom(start: FirthPoint, isClose: Scoring["isClose"]): Steps<Minimum | undefined> {
    const solve = (point: FirthPoint, vector: Float64Array): Float64Array => {
      const path = this.#path(point);
      // The part that only presses on the constraint goes first, or its rounding would swamp the rest.
      const free = multiply(point.inverse, addScaled(vector, -dot(path, vector), this.#along));
      return addScaled(free, -dot(this.#along, free), path);
    };
    const held = yield* minimiseByScoring(this.#firth, start, {
      solve,
      isClose,
      maxIterations: MOST_ITERATIONS,
    });
    return held.status === "converged" ? held : undefined;
  }
}

export function isSettled(_: FirthPoint, decrement: number): boolean {
  return decrement <= CLOSE_DECREMENT;
}
