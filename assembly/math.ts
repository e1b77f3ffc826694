// exp and log1p over arrays of vectors, to about two units in the last place.
// Constants are loaded from tables, because V8 rebuilds a vector literal with four instructions at each use.

import { mulAdd, splat } from "./lanes";

enum Constant {
  One,
  Log2E,
  /** 1.5 · 2^mantissaBits + the exponent bias. Adding it leaves a rounded, biased exponent in the low bits. */
  Rounder,
  /** ln 2 in two parts, the first short enough that its product with an exponent is exact. */
  Ln2High,
  Ln2Low,
  Ln2,
  /** Below this, exp would be subnormal. */
  Lowest,
  Sqrt2,
  /** The bits of infinity select the exponent. */
  ExponentMask,
  UnbiasedRounder,
}

// biome-ignore-start lint/suspicious/noApproximativeNumericConstant: the tables must be literal
// biome-ignore-start lint/style/useNumberNamespace: AssemblyScript folds only the global
const CONSTANTS_32 = memory.data<f32>([
  1,
  1.442695041,
  12583039,
  0.693359375,
  -2.1219444e-4,
  0.693147181,
  -87,
  1.414213562,
  Infinity,
  12582912,
]);
const CONSTANTS_64 = memory.data<f64>([
  1,
  1.4426950408889634,
  6755399441056767.0,
  0.6931471803691238,
  1.9082149292705877e-10,
  0.6931471805599453,
  -708,
  1.4142135623730951,
  Infinity,
  6755399441055744.0,
]);
// biome-ignore-end lint/suspicious/noApproximativeNumericConstant: the tables must be literal
// biome-ignore-end lint/style/useNumberNamespace: AssemblyScript folds only the global

// 1/n! from n = 2, and 2/(2n + 1) from n = 0.
const EXP_SERIES_32 = memory.data<f32>([1.0 / 2, 1.0 / 6, 1.0 / 24, 1.0 / 120, 1.0 / 720, 1.0 / 5040]);
const EXP_SERIES_64 = memory.data<f64>([
  1.0 / 2,
  1.0 / 6,
  1.0 / 24,
  1.0 / 120,
  1.0 / 720,
  1.0 / 5040,
  1.0 / 40320,
  1.0 / 362880,
  1.0 / 3628800,
  1.0 / 39916800,
  1.0 / 479001600,
  1.0 / 6227020800.0,
]);
const LOG_SERIES_32 = memory.data<f32>([2, 2.0 / 3, 2.0 / 5, 2.0 / 7, 2.0 / 9]);
const LOG_SERIES_64 = memory.data<f64>([
  2,
  2.0 / 3,
  2.0 / 5,
  2.0 / 7,
  2.0 / 9,
  2.0 / 11,
  2.0 / 13,
  2.0 / 15,
  2.0 / 17,
  2.0 / 19,
]);

function entry<T>(table32: usize, table64: usize, index: usize): v128 {
  return v128.load_splat<T>((sizeof<T>() === 4 ? table32 : table64) + index * sizeof<T>());
}

function constant<T>(name: Constant): v128 {
  return entry<T>(CONSTANTS_32, CONSTANTS_64, name);
}

export function ones<T>(): v128 {
  return constant<T>(Constant.One);
}

/** The terms `index` and `index + 1` of the exponential's series. */
function expPair<T>(r: v128, index: usize): v128 {
  return mulAdd<T>(
    r,
    entry<T>(EXP_SERIES_32, EXP_SERIES_64, index + 1),
    entry<T>(EXP_SERIES_32, EXP_SERIES_64, index),
  );
}

function logTerm<T>(index: usize): v128 {
  return entry<T>(LOG_SERIES_32, LOG_SERIES_64, index);
}

/** out = exp(x) for x ≤ 0, or 0 where that is below `negligible` or near the subnormal range. */
export function expNonPositive<T>(x: usize, out: usize, bytes: usize, negligible: f64): void {
  const least = splat<T>(max(negligible, sizeof<T>() === 4 ? 2e-38 : 4e-308));
  for (let offset: usize = 0; offset < bytes; offset += 16) {
    // exp(x) = 2ⁿ · exp(r), with |r| ≤ ln 2 / 2 (Cody and Waite's reduction).
    const value = v128.pmax<T>(v128.load(x + offset), constant<T>(Constant.Lowest));
    const rounded = mulAdd<T>(value, constant<T>(Constant.Log2E), constant<T>(Constant.Rounder));
    const minusN = v128.sub<T>(constant<T>(Constant.Rounder), rounded);
    const coarse = mulAdd<T>(minusN, constant<T>(Constant.Ln2High), value);
    const r = mulAdd<T>(minusN, constant<T>(Constant.Ln2Low), coarse);
    const r2 = v128.mul<T>(r, r);

    // Terms go in pairs, which halves the chain of dependent operations.
    let tail = expPair<T>(r, 4);
    if (sizeof<T>() === 8) {
      const far = mulAdd<T>(mulAdd<T>(expPair<T>(r, 10), r2, expPair<T>(r, 8)), r2, expPair<T>(r, 6));
      tail = mulAdd<T>(far, r2, tail);
    }
    tail = mulAdd<T>(mulAdd<T>(tail, r2, expPair<T>(r, 2)), r2, expPair<T>(r, 0));

    const power = sizeof<T>() === 4 ? i32x4.shl(rounded, 23) : i64x2.shl(rounded, 52);
    const result = v128.mul<T>(v128.add<T>(mulAdd<T>(tail, r2, r), ones<T>()), power);
    v128.store(out + offset, v128.and(result, v128.ge<T>(result, least)));
  }
}

/** out = log(1 + x) for x ≥ 0. */
export function log1pNonNegative<T>(x: usize, out: usize, bytes: usize): void {
  for (let offset: usize = 0; offset < bytes; offset += 16) {
    // log(1 + x) = n · ln 2 + 2 · atanh(t), with 2ⁿ nearest to 1 + x and t = (1 + x − 2ⁿ) / (1 + x + 2ⁿ).
    const value = v128.load(x + offset);
    const sqrt2 = constant<T>(Constant.Sqrt2);
    const power = v128.and(mulAdd<T>(value, sqrt2, sqrt2), constant<T>(Constant.ExponentMask));
    const biased = sizeof<T>() === 4 ? i32x4.shr_u(power, 23) : i64x2.shr_u(power, 52);
    const n = v128.sub<T>(
      v128.or(biased, constant<T>(Constant.UnbiasedRounder)),
      constant<T>(Constant.Rounder),
    );

    // x is added last, so that a tiny x keeps all its digits.
    const above = v128.add<T>(v128.sub<T>(ones<T>(), power), value);
    const t = v128.div<T>(above, v128.add<T>(v128.add<T>(ones<T>(), power), value));
    const t2 = v128.mul<T>(t, t);

    let series = logTerm<T>(4);
    if (sizeof<T>() === 8) {
      const t4 = v128.mul<T>(t2, t2);
      const far = mulAdd<T>(
        mulAdd<T>(logTerm<T>(9), t2, logTerm<T>(8)),
        t4,
        mulAdd<T>(logTerm<T>(7), t2, logTerm<T>(6)),
      );
      series = mulAdd<T>(far, t4, mulAdd<T>(logTerm<T>(5), t2, series));
    }
    series = mulAdd<T>(mulAdd<T>(series, t2, logTerm<T>(3)), t2, logTerm<T>(2));
    series = mulAdd<T>(mulAdd<T>(series, t2, logTerm<T>(1)), t2, logTerm<T>(0));
    v128.store(out + offset, mulAdd<T>(n, constant<T>(Constant.Ln2), v128.mul<T>(series, t)));
  }
}
