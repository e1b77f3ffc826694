// Minimises Firth's objective by Fisher scoring. The information is the loss's exact Hessian, and the penalty's own
// curvature, which matters on few rows, is learned as in L-BFGS, from the pairs s and y = I·s + Δ∇penalty.

import { inputError } from "../data/errors.ts";
import type { Steps } from "../kernel/steps.ts";
import { FirthObjective, type FirthPoint } from "./firth.ts";
import type { Objective } from "./objective.ts";
import type { Observer, Outcome, Status } from "./outcome.ts";

export interface Scoring {
  /** The inverse information times a vector, within the directions that are free. Default: all are. */
  solve?(point: FirthPoint, vector: Float64Array): Float64Array;
  /** The decrement is the squared distance to the minimum, in standard errors. */
  isClose(point: FirthPoint, decrement: number): boolean;
  maxIterations: number;
  /** Returns false to stop. */
  observe?(): boolean;
}

export interface Minimum {
  status: Status;
  point: FirthPoint;
  /** After one more step, which is too short to need evaluating. */
  model: Float64Array;
  value: number;
}

interface Pair {
  s: Float64Array;
  y: Float64Array;
}

const MOST_PAIRS = 12;
const MOST_HALVINGS = 60;
const SUFFICIENT_DECREASE = 1e-4;
/** Where rounding stops the search, a decrement of this many times the value's noise is as close as can be. */
const NOISES_FOR_CLOSE = 100;
/**
 * Where the penalty moves the estimate by this many squared standard errors, there may be other minima. They lie
 * farther out, where other rows hold up the information, so a second search starts at this multiple of the first's end.
 */
const STRONG_PENALTY = 0.5;
const FAR_START = 4;

export function* fitFirth(
  objective: Objective,
  previous: Float64Array | undefined,
  { tol, maxIterations }: { tol: number; maxIterations: number },
  observe: Observer,
): Steps<Outcome> {
  const firth = yield* FirthObjective.of(objective);
  const { point, design, kept } = firth;
  if (!(yield* design.isExactlyFlat()))
    throw inputError(
      RangeError,
      "firth",
      "some columns follow from the others to five digits or more, but not exactly",
      {
        advice: "Drop the redundant ones, or replace them by their differences",
      },
    );
  let start = (yield* firth.evaluate(point.model.slice())) as FirthPoint;
  if (previous) {
    objective.setUncentred(
      point.model,
      previous.map((weight, unknown) => weight * kept[unknown]),
    );
    const warm = yield* firth.evaluate(point.model.slice());
    if (warm && warm.value < start.value) start = warm;
  }
  const scoring: Scoring = { isClose: (_, decrement) => decrement <= tol * tol, maxIterations };
  let best = yield* minimiseByScoring(firth, start, { ...scoring, observe: () => observe(point) });
  const { penaltyGradient, inverse } = best.point;
  if (
    best.status === "converged" &&
    dot(penaltyGradient, multiply(inverse, penaltyGradient)) > STRONG_PENALTY
  ) {
    const far = yield* firth.evaluate(best.model.map((weight) => FAR_START * weight));
    const other = far && (yield* minimiseByScoring(firth, far, scoring));
    if (other?.status === "converged" && other.value < best.value - NOISES_FOR_CLOSE * best.point.noise - tol)
      best = observe(point) ? other : { ...other, status: "stopped" };
  }
  const { status, model, value } = best;
  point.model.set(model.map((weight, unknown) => weight * kept[unknown]));
  point.value = value / objective.problem.weightScale;
  return { status, point };
}

export function* minimiseByScoring(
  firth: FirthObjective,
  start: FirthPoint,
  scoring: Scoring,
): Steps<Minimum> {
  const { solve = ({ inverse }, vector) => multiply(inverse, vector), isClose, maxIterations } = scoring;
  let point = start;
  let pairs: Pair[] = [];
  let [lastValue, lastDecrement] = [Infinity, Infinity];
  const end = (status: Status): Minimum => ({ status, point, model: point.model, value: point.value });

  for (let iteration = 0; ; iteration++) {
    const ascent = applyPairs(pairs, point.gradient, (vector) => solve(point, vector));
    const decrement = dot(ascent, point.gradient);
    const isIdle = decrement >= lastDecrement && point.value >= lastValue - point.noise;
    if (isClose(point, decrement) || (isIdle && decrement <= NOISES_FOR_CLOSE * point.noise))
      return {
        ...end("converged"),
        model: addScaled(point.model, -1, ascent),
        value: point.value - decrement / 2,
      };
    if (iteration >= maxIterations) return end("iteration-limit");

    const next = yield* backtrack(firth, point, ascent, decrement);
    if (!next) return end("iteration-limit");
    const s = addScaled(next.model, -1, point.model);
    const y = addScaled(
      addScaled(multiply(next.information, s), 1, next.penaltyGradient),
      -1,
      point.penaltyGradient,
    );
    // The penalty is not convex.
    pairs = dot(s, y) > 0 ? [{ s, y }, ...pairs.slice(0, MOST_PAIRS - 1)] : [];
    [lastValue, lastDecrement, point] = [point.value, decrement, next];
    if (scoring.observe?.() === false) return end("stopped");
  }
}

function* backtrack(
  firth: FirthObjective,
  from: FirthPoint,
  ascent: Float64Array,
  decrement: number,
): Steps<FirthPoint | undefined> {
  for (let [count, stepLength] = [0, 1]; count < MOST_HALVINGS; count++, stepLength /= 2) {
    const trial = yield* firth.evaluate(addScaled(from.model, -stepLength, ascent));
    if (trial && trial.value <= from.value + from.noise - SUFFICIENT_DECREASE * stepLength * decrement)
      return trial;
  }
  return undefined;
}

/** The two-loop recursion, newest pair first (Nocedal and Wright, "Numerical Optimization", algorithm 7.4). */
function applyPairs(
  pairs: Pair[],
  vector: Float64Array,
  solve: (vector: Float64Array) => Float64Array,
): Float64Array {
  if (pairs.length === 0) return solve(vector);
  const [{ s, y }, ...older] = pairs;
  const alpha = dot(s, vector) / dot(s, y);
  const inner = applyPairs(older, addScaled(vector, -alpha, y), solve);
  return addScaled(inner, alpha - dot(y, inner) / dot(s, y), s);
}

export function dot(left: Float64Array, right: Float64Array): number {
  let sum = 0;
  for (let index = 0; index < left.length; index++) sum += left[index] * right[index];
  return sum;
}

export function addScaled(base: Float64Array, factor: number, vector: Float64Array): Float64Array {
  return base.map((entry, index) => entry + factor * vector[index]);
}

export function multiply(square: Float64Array, vector: Float64Array): Float64Array {
  return vector.map((_, row) => dot(vector, square.subarray(row * vector.length)));
}
