// The part of a penalty that is not smooth: Σ l1·|w|, within lower ≤ w ≤ upper. It is linear between its kinks, and
// a weight leaves a kink only where the gradient outweighs it (Andrew and Gao, 2007; Bertsekas, 1982).
// Vectors are float64, and end in zeros up to a whole vector. `lower` and `upper` are 0 where there are no bounds.

import { mulAdd, sumLanes, zeros } from "./lanes";

function signBit(): v128 {
  return f64x2.splat(-0.0);
}

/** The penalty's slope just below the weights at `at`. */
function slopeBelow(weight: v128, at: usize, l1: usize, lower: usize): v128 {
  const slope = v128.or(v128.load(l1 + at), v128.and(f64x2.le(weight, zeros()), signBit()));
  return lower
    ? v128.bitselect(f64x2.splat(-f64.POSITIVE_INFINITY), slope, f64x2.le(weight, v128.load(lower + at)))
    : slope;
}

function slopeAbove(weight: v128, at: usize, l1: usize, upper: usize): v128 {
  const slope = v128.or(v128.load(l1 + at), v128.and(f64x2.lt(weight, zeros()), signBit()));
  return upper
    ? v128.bitselect(f64x2.splat(f64.POSITIVE_INFINITY), slope, f64x2.ge(weight, v128.load(upper + at)))
    : slope;
}

/** The subgradient of the whole objective that is nearest to 0. */
export function pseudoGradient(
  gradient: v128,
  weight: v128,
  at: usize,
  l1: usize,
  lower: usize,
  upper: usize,
): v128 {
  const atLeast = f64x2.pmax(f64x2.neg(gradient), inline.always(slopeBelow(weight, at, l1, lower)));
  return f64x2.add(gradient, f64x2.pmin(atLeast, inline.always(slopeAbove(weight, at, l1, upper))));
}

/** Where a move stops, if it may not pass a kink. */
export function stopAtKink(from: v128, to: v128, at: usize, l1: usize, lower: usize, upper: usize): v128 {
  const hasCrossed = v128.and(f64x2.lt(f64x2.mul(from, to), zeros()), f64x2.gt(v128.load(l1 + at), zeros()));
  const stopped = v128.andnot(to, hasCrossed);
  return lower ? f64x2.pmin(f64x2.pmax(stopped, v128.load(lower + at)), v128.load(upper + at)) : stopped;
}

/** Writes the pseudo-gradient, and returns Σ l1·|w|. */
export function writePseudoGradient(
  out: usize,
  gradient: usize,
  model: usize,
  length: usize,
  l1: usize,
  lower: usize,
  upper: usize,
): f64 {
  let penalty = zeros();
  for (let at: usize = 0; at < length * 8; at += 16) {
    const weight = v128.load(model + at);
    // The gradient alone may be followed by something other than zeros.
    const smooth = at + 8 === length * 8 ? v128.load64_zero(gradient + at) : v128.load(gradient + at);
    v128.store(out + at, inline.always(pseudoGradient(smooth, weight, at, l1, lower, upper)));
    penalty = mulAdd<f64>(f64x2.abs(weight), v128.load(l1 + at), penalty);
  }
  return sumLanes<f64>(penalty);
}

/** Zeros the entries of weights that are held at a kink. With `isStep`, also those that would leave one uphill. */
export function keepFree(
  vector: usize,
  model: usize,
  pseudoGradients: usize,
  isStep: bool,
  length: usize,
  l1: usize,
  lower: usize,
  upper: usize,
): void {
  for (let at: usize = 0; at < length * 8; at += 16) {
    const entry = v128.load(vector + at);
    const steepest = v128.load(pseudoGradients + at);
    const weight = v128.load(model + at);
    let isAtKink = v128.and(f64x2.eq(weight, zeros()), f64x2.gt(v128.load(l1 + at), zeros()));
    if (lower)
      isAtKink = v128.or(
        isAtKink,
        v128.or(f64x2.le(weight, v128.load(lower + at)), f64x2.ge(weight, v128.load(upper + at))),
      );
    const stays = isStep ? f64x2.ge(f64x2.mul(entry, steepest), zeros()) : f64x2.eq(steepest, zeros());
    v128.store(vector + at, v128.andnot(entry, v128.and(isAtKink, stays)));
  }
}

/** Stops each weight at the first kink on its way from `from`. */
export function stopAtKinks(
  model: usize,
  from: usize,
  length: usize,
  l1: usize,
  lower: usize,
  upper: usize,
): void {
  for (let at: usize = 0; at < length * 8; at += 16) {
    v128.store(
      model + at,
      inline.always(stopAtKink(v128.load(from + at), v128.load(model + at), at, l1, lower, upper)),
    );
  }
}
