// The one matrix-product kernel, behind both the Gram matrix and the Cholesky factorisation.
// T is f64, or i16 for a quantised strip: its 32-bit lanes hold two rows each, and its result is float32.
// Integer dot products do three times the work of float32 ones in a cycle.

import { mulAdd, zeros } from "./lanes";
import { ones } from "./math";
import { GRAM_DEPTH } from "./protocol";

/** Each column's unit lies after its strip's rows. */
const UNITS: usize = GRAM_DEPTH * 32;
/** The largest integer of which GRAM_DEPTH squares fit 32 bits. */
const MOST_UNITS: f32 = 4095;

/** Rounds a strip of eight float32 columns to integers, in place, each column in a unit of its own. */
export function quantiseStrip(strip: usize, depth: usize): void {
  // Adding 1.5 · 2²³ leaves the rounded integer in the low bits.
  const rounder = f32x4.splat(12582912);
  const lowHalf = i32x4.splat(0xffff);
  for (let side = strip; side < strip + 32; side += 16) {
    if (depth & 1) v128.store(side + depth * 32, zeros());
    let even = f32x4.splat(1e-30);
    let odd = even;
    for (let at = side; at < side + depth * 32; at += 64) {
      even = f32x4.pmax(even, f32x4.abs(v128.load(at)));
      odd = f32x4.pmax(odd, f32x4.abs(v128.load(at, 32)));
    }
    const perUnit = f32x4.div(f32x4.splat(MOST_UNITS), f32x4.pmax(even, odd));
    v128.store(side + UNITS, f32x4.div(ones<f32>(), perUnit));
    for (let row: usize = 0; row < depth; row += 2) {
      const low = mulAdd<f32>(v128.load(side + row * 32), perUnit, rounder);
      const high = mulAdd<f32>(v128.load(side + row * 32, 32), perUnit, rounder);
      v128.store(side + row * 16, v128.or(v128.and(low, lowHalf), i32x4.shl(high, 16)));
    }
  }
}

function addProduct<T>(a: v128, b: v128, sum: v128): v128 {
  return isInteger<T>() ? i32x4.add(i32x4.dot_i16x8_s(a, b), sum) : mulAdd<f64>(a, b, sum);
}

/**
 * out += sign · AᵀB, for four columns of A and two vectors of B, over `depth` rows that lie `stride` bytes apart.
 * Eight sums and their operands just fit the sixteen vector registers of x64.
 */
export function addTile<T>(
  a: usize,
  b: usize,
  stride: usize,
  depth: usize,
  sign: f64,
  out: usize,
  outStride: usize,
): void {
  let left0 = zeros();
  let right0 = left0;
  let left1 = left0;
  let right1 = left0;
  let left2 = left0;
  let right2 = left0;
  let left3 = left0;
  let right3 = left0;
  const end = a + depth * stride;
  for (let rowA = a, rowB = b; rowA !== end; rowA += stride, rowB += stride) {
    const left = v128.load(rowB);
    const right = v128.load(rowB, 16);
    let factor = isInteger<T>() ? v128.load32_splat(rowA) : v128.load64_splat(rowA);
    left0 = addProduct<T>(factor, left, left0);
    right0 = addProduct<T>(factor, right, right0);
    factor = isInteger<T>() ? v128.load32_splat(rowA, 4) : v128.load64_splat(rowA, 8);
    left1 = addProduct<T>(factor, left, left1);
    right1 = addProduct<T>(factor, right, right1);
    factor = isInteger<T>() ? v128.load32_splat(rowA, 8) : v128.load64_splat(rowA, 16);
    left2 = addProduct<T>(factor, left, left2);
    right2 = addProduct<T>(factor, right, right2);
    factor = isInteger<T>() ? v128.load32_splat(rowA, 12) : v128.load64_splat(rowA, 24);
    left3 = addProduct<T>(factor, left, left3);
    right3 = addProduct<T>(factor, right, right3);
  }
  inline.always(addRow<T>(out, a, b, sign, left0, right0));
  inline.always(addRow<T>(out + outStride, a + 4, b, sign, left1, right1));
  inline.always(addRow<T>(out + 2 * outStride, a + 8, b, sign, left2, right2));
  inline.always(addRow<T>(out + 3 * outStride, a + 12, b, sign, left3, right3));
}

function addRow<T>(out: usize, a: usize, b: usize, sign: f64, left: v128, right: v128): void {
  if (isInteger<T>()) {
    const unit = f32x4.mul(v128.load32_splat(a + UNITS), f32x4.splat(<f32>sign));
    const leftUnits = f32x4.mul(unit, v128.load(b + UNITS));
    const rightUnits = f32x4.mul(unit, v128.load(b + UNITS, 16));
    v128.store(out, mulAdd<f32>(leftUnits, f32x4.convert_i32x4_s(left), v128.load(out)));
    v128.store(out, mulAdd<f32>(rightUnits, f32x4.convert_i32x4_s(right), v128.load(out, 16)), 16);
  } else {
    v128.store(out, mulAdd<f64>(f64x2.splat(sign), left, v128.load(out)));
    v128.store(out, mulAdd<f64>(f64x2.splat(sign), right, v128.load(out, 16)), 16);
  }
}
