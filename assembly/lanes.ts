// SIMD helpers that are generic over f32 and f64.

/** A tile's number of outputs, as the size of a type. */
export type One = u8;
export type Two = u16;

export function laneCount<T>(): usize {
  return 16 / sizeof<T>();
}

export function splat<T>(value: f64): v128 {
  return v128.splat<T>(<T>value);
}

export function zeros(): v128 {
  return i32x4.splat(0);
}

/** a · b + c, rounded twice, so that every processor gives the same bits. */
export function mulAdd<T>(a: v128, b: v128, c: v128): v128 {
  return v128.add<T>(v128.mul<T>(a, b), c);
}

export function addTo<T>(at: usize, vector: v128): void {
  v128.store(at, v128.add<T>(v128.load(at), vector));
}

export function upperHalf(vector: v128): v128 {
  return v128.shuffle<f64>(vector, vector, 1, 1);
}

/** Two float64 lanes whose sum is the sum of all lanes. */
export function widenedHalves<T>(vector: v128): v128 {
  if (sizeof<T>() === 8) return vector;
  return f64x2.add(f64x2.promote_low_f32x4(vector), f64x2.promote_low_f32x4(upperHalf(vector)));
}

export function sumLanes<T>(vector: v128): f64 {
  const halves = widenedHalves<T>(vector);
  return f64x2.extract_lane(halves, 0) + f64x2.extract_lane(halves, 1);
}

/** The sums across two float64 vectors. */
export function addAcross(a: v128, b: v128): v128 {
  return f64x2.add(v128.shuffle<f64>(a, b, 0, 2), v128.shuffle<f64>(a, b, 1, 3));
}

/** The sums across four float32 vectors. */
export function sumAcross(a: v128, b: v128, c: v128, d: v128): v128 {
  const ab = f32x4.add(v128.shuffle<f64>(a, b, 0, 2), v128.shuffle<f64>(a, b, 1, 3));
  const cd = f32x4.add(v128.shuffle<f64>(c, d, 0, 2), v128.shuffle<f64>(c, d, 1, 3));
  return f32x4.add(v128.shuffle<f32>(ab, cd, 0, 2, 4, 6), v128.shuffle<f32>(ab, cd, 1, 3, 5, 7));
}

/** Loads one vector of T from numbers of type S. */
export function loadAs<S, T>(at: usize): v128 {
  if (sizeof<S>() === sizeof<T>()) return v128.load(at);
  if (sizeof<S>() === 4) return f64x2.promote_low_f32x4(v128.load64_zero(at));
  const low = f32x4.demote_f64x2_zero(v128.load(at));
  return v128.shuffle<f64>(low, f32x4.demote_f64x2_zero(v128.load(at, 16)), 0, 2);
}

/** Loads one vector of T from numbers of type S that lie `stride` bytes apart. */
export function gatherAs<S, T>(at: usize, stride: usize): v128 {
  if (sizeof<T>() === 4) {
    if (sizeof<S>() === 8) {
      const low = f32x4.demote_f64x2_zero(gatherAs<S, f64>(at, stride));
      const high = f32x4.demote_f64x2_zero(gatherAs<S, f64>(at + 2 * stride, stride));
      return v128.shuffle<f64>(low, high, 0, 2);
    }
    const pair = v128.load32_lane(at + stride, v128.load32_zero(at), 1);
    return v128.load32_lane(at + 3 * stride, v128.load32_lane(at + 2 * stride, pair, 2), 3);
  }
  if (sizeof<S>() === 8) return v128.load64_lane(at + stride, v128.load64_zero(at), 1);
  return f64x2.promote_low_f32x4(v128.load32_lane(at + stride, v128.load32_zero(at), 1));
}

/** 0, 1, 2, … */
export function laneIndices<T>(): v128 {
  return sizeof<T>() === 4 ? f32x4(0, 1, 2, 3) : f64x2(0, 1);
}

export function clear(at: usize, bytes: usize): void {
  for (let offset: usize = 0; offset < bytes; offset += 16) v128.store(at + offset, zeros());
}

export function roundUp(value: usize, step: usize): usize {
  return ((value + step - 1) / step) * step;
}
