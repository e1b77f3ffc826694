// The L1 penalty Σ τ·|w| on float64 vectors, which end in zeros up to a whole vector.
// Within an orthant it is linear, and a weight leaves 0 only where the slope outweighs τ (Andrew and Gao, 2007).

import { mulAdd, sumLanes, zeros } from "./lanes";

/** The slope with the penalty's pull added: towards 0, and at 0 as much as holds the weight there. */
export function withPull(slope: v128, weight: v128, threshold: v128): v128 {
  const hold = f64x2.pmin(f64x2.pmax(f64x2.neg(slope), f64x2.neg(threshold)), threshold);
  const pull = v128.or(threshold, v128.and(weight, f64x2.splat(-0.0)));
  return f64x2.add(slope, v128.bitselect(hold, pull, f64x2.eq(weight, zeros())));
}

/** All ones where a penalised weight has changed its sign. */
export function hasCrossed(from: v128, to: v128, threshold: v128): v128 {
  return v128.and(f64x2.lt(f64x2.mul(from, to), zeros()), f64x2.gt(threshold, zeros()));
}

/** Writes the steepest slope of the whole objective, and returns the penalty. */
export function addPull(out: usize, gradient: usize, model: usize, thresholds: usize, length: usize): f64 {
  let penalty = zeros();
  for (let at: usize = 0; at < length * 8; at += 16) {
    const weight = v128.load(model + at);
    const threshold = v128.load(thresholds + at);
    // The gradient alone may be followed by something other than zeros.
    const slope = at + 8 === length * 8 ? v128.load64_zero(gradient + at) : v128.load(gradient + at);
    v128.store(out + at, inline.always(withPull(slope, weight, threshold)));
    penalty = mulAdd<f64>(f64x2.abs(weight), threshold, penalty);
  }
  return sumLanes<f64>(penalty);
}

/** Zeros the entries of weights that are held at 0. With `isStep`, also those that would leave 0 uphill. */
export function keepFree(
  vector: usize,
  model: usize,
  slopes: usize,
  thresholds: usize,
  length: usize,
  isStep: bool,
): void {
  for (let at: usize = 0; at < length * 8; at += 16) {
    const entry = v128.load(vector + at);
    const slope = v128.load(slopes + at);
    const isAtBound = v128.and(
      f64x2.eq(v128.load(model + at), zeros()),
      f64x2.gt(v128.load(thresholds + at), zeros()),
    );
    const stays = isStep ? f64x2.ge(f64x2.mul(entry, slope), zeros()) : f64x2.eq(slope, zeros());
    v128.store(vector + at, v128.andnot(entry, v128.and(isAtBound, stays)));
  }
}

/** Stops at 0 each weight that crossed it on the way from `from`. */
export function stopAtZero(model: usize, from: usize, thresholds: usize, length: usize): void {
  for (let at: usize = 0; at < length * 8; at += 16) {
    const weight = v128.load(model + at);
    v128.store(
      model + at,
      v128.andnot(weight, hasCrossed(v128.load(from + at), weight, v128.load(thresholds + at))),
    );
  }
}
