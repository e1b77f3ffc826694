// The part of a penalty that is not smooth: Σ l1·|w|, within lower ≤ w ≤ upper. It is linear between its kinks, and
// a weight leaves a kink only where the gradient outweighs it (Andrew and Gao, 2007; Bertsekas, 1982).
// Vectors are float64, and end in zeros up to a whole vector. `lower` and `upper` are 0 where there are no bounds.

import { mulAdd, sumLanes, zeros } from "./lanes";
import { VectorOp } from "./protocol";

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

/**
 * One of the vector operations on kinks, for the weights at `model`. Returns Σ l1·|w|.
 * `other` is the gradient, the pseudo-gradient, or where the weights came from.
 */
export function applyKinks(
  kind: VectorOp,
  out: usize,
  model: usize,
  other: usize,
  length: usize,
  l1: usize,
  lower: usize,
  upper: usize,
): f64 {
  let penalty = zeros();
  for (let at: usize = 0; at < length * 8; at += 16) {
    const isHalf = at + 8 === length * 8;
    const weight = isHalf ? v128.load64_zero(model + at) : v128.load(model + at);
    let result = v128.load(other + at);
    if (kind === VectorOp.PseudoGradient) {
      result = inline.always(pseudoGradient(result, weight, at, l1, lower, upper));
      penalty = mulAdd<f64>(f64x2.abs(weight), v128.load(l1 + at), penalty);
    } else if (kind === VectorOp.StopAtKinks) {
      result = inline.always(stopAtKink(result, weight, at, l1, lower, upper));
    } else {
      const entry = v128.load(out + at);
      const stays =
        kind === VectorOp.KeepDownhill
          ? f64x2.ge(f64x2.mul(entry, result), zeros())
          : f64x2.eq(result, zeros());
      result = v128.andnot(entry, v128.and(inline.always(isAtKink(weight, at, l1, lower, upper)), stays));
    }
    if (isHalf) v128.store64_lane(out + at, result, 0);
    else v128.store(out + at, result);
  }
  return sumLanes<f64>(penalty);
}

function isAtKink(weight: v128, at: usize, l1: usize, lower: usize, upper: usize): v128 {
  const isAtZero = v128.and(f64x2.eq(weight, zeros()), f64x2.gt(v128.load(l1 + at), zeros()));
  return lower
    ? v128.or(
        isAtZero,
        v128.or(f64x2.le(weight, v128.load(lower + at)), f64x2.ge(weight, v128.load(upper + at))),
      )
    : isAtZero;
}
