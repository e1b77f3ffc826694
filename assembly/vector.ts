// Float64 vector arithmetic. Lengths are exact: nothing past the end is read into a result or written.

import { loadAs, mulAdd, sumLanes, upperHalf, zeros } from "./lanes";

export function dot(a: usize, b: usize, length: usize): f64 {
  const bytes = length * 8;
  let sum0 = zeros();
  let sum1 = sum0;
  let sum2 = sum0;
  let sum3 = sum0;
  let at: usize = 0;
  for (; at + 64 <= bytes; at += 64) {
    sum0 = mulAdd<f64>(v128.load(a + at), v128.load(b + at), sum0);
    sum1 = mulAdd<f64>(v128.load(a + at, 16), v128.load(b + at, 16), sum1);
    sum2 = mulAdd<f64>(v128.load(a + at, 32), v128.load(b + at, 32), sum2);
    sum3 = mulAdd<f64>(v128.load(a + at, 48), v128.load(b + at, 48), sum3);
  }
  let sum = sumLanes<f64>(f64x2.add(f64x2.add(sum0, sum1), f64x2.add(sum2, sum3)));
  for (; at < bytes; at += 8) sum += load<f64>(a + at) * load<f64>(b + at);
  return sum;
}

/** out = base + factor · x, where x is of type S. */
export function addScaled<S>(out: usize, base: usize, factor: f64, x: usize, length: usize): void {
  const factors = f64x2.splat(factor);
  const bytes = length * 8;
  let at: usize = 0;
  for (; at + 64 <= bytes; at += 64) {
    const a = mulAdd<f64>(factors, loadAs<S, f64>(x), v128.load(base + at));
    const b = mulAdd<f64>(factors, loadAs<S, f64>(x + 2 * sizeof<S>()), v128.load(base + at, 16));
    const c = mulAdd<f64>(factors, loadAs<S, f64>(x + 4 * sizeof<S>()), v128.load(base + at, 32));
    const d = mulAdd<f64>(factors, loadAs<S, f64>(x + 6 * sizeof<S>()), v128.load(base + at, 48));
    v128.store(out + at, a);
    v128.store(out + at, b, 16);
    v128.store(out + at, c, 32);
    v128.store(out + at, d, 48);
    x += 8 * sizeof<S>();
  }
  for (; at + 16 <= bytes; at += 16, x += 2 * sizeof<S>())
    v128.store(out + at, mulAdd<f64>(factors, loadAs<S, f64>(x), v128.load(base + at)));
  for (; at < bytes; at += 8) {
    store<f64>(out + at, factor * <f64>load<S>(x) + load<f64>(base + at));
    x += sizeof<S>();
  }
}

/** out = factor · a ∘ b, or factor · a where b is 0. */
export function multiply(out: usize, factor: f64, a: usize, b: usize, length: usize): void {
  const factors = f64x2.splat(factor);
  const bytes = length * 8;
  let at: usize = 0;
  for (; b && at + 64 <= bytes; at += 64) {
    const first = f64x2.mul(f64x2.mul(factors, v128.load(a + at)), v128.load(b + at));
    const second = f64x2.mul(f64x2.mul(factors, v128.load(a + at, 16)), v128.load(b + at, 16));
    const third = f64x2.mul(f64x2.mul(factors, v128.load(a + at, 32)), v128.load(b + at, 32));
    v128.store(out + at, f64x2.mul(f64x2.mul(factors, v128.load(a + at, 48)), v128.load(b + at, 48)), 48);
    v128.store(out + at, first);
    v128.store(out + at, second, 16);
    v128.store(out + at, third, 32);
  }
  for (; at + 16 <= bytes; at += 16) {
    const scaled = f64x2.mul(factors, v128.load(a + at));
    v128.store(out + at, b ? f64x2.mul(scaled, v128.load(b + at)) : scaled);
  }
  if (at < bytes) store<f64>(out + at, factor * load<f64>(a + at) * (b ? load<f64>(b + at) : 1));
}

/** out = 1 / a, or 0 where a is as good as 0. */
export function invert(out: usize, a: usize, length: usize): void {
  for (let at: usize = 0; at < length * 8; at += 8) {
    const value = load<f64>(a + at);
    store<f64>(out + at, value > 1e-300 ? 1 / value : 0);
  }
}

/** Copies float64 numbers as type T, in whole vectors. */
export function convert<T>(out: usize, x: usize, length: usize): void {
  for (let at: usize = 0; at < length * sizeof<T>(); at += 16) {
    v128.store(out + at, loadAs<f64, T>(x + at * (8 / sizeof<T>())));
  }
}

/** Copies `bytes` of float32 numbers as float64, four at a time. They may lie in the upper half of their new room. */
export function widen(out: usize, x: usize, bytes: usize): void {
  for (let at: usize = 0; at < bytes; at += 16) {
    const four = v128.load(x + at);
    v128.store(out + 2 * at, f64x2.promote_low_f32x4(four));
    v128.store(out + 2 * at, f64x2.promote_low_f32x4(upperHalf(four)), 16);
  }
}
