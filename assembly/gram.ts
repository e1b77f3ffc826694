// Weighted Gram matrices Σ h·x·xᵀ of a chunk, with x scaled by column and ending in a 1.
// The Hessian is the sum over pairs of classes k < l of (eₖ − eₗ)(eₖ − eₗ)ᵀ ⊗ Σ s·pₖ·pₗ·x·xᵀ. In that form
// nothing cancels, and a row is skipped for every pair that it hardly bears on.
//
// Data is of type T. Float32 matrices are formed from 13-bit integers.

import { clear, splat, zeros } from "./lanes";
import { ones } from "./math";
import { addSparseRow, gatherRow, multiplyStrips, notePlaces, paddedWidth } from "./outer";
import { GRAM_DEPTH, GramKind, LINE_BYTES, Real, TILE_COLUMNS, Word } from "./protocol";
import { complement, scoreClasses, softmax } from "./softmax";
import { addOffsets, weightsAt } from "./targets";
import { isSparse, real, rowBytes, word } from "./task";

export function gramChunk<T>(task: usize): void {
  const classes = word(task, Word.Classes);
  const bytes = rowBytes<T>(task);
  const curvatures = word(task, Word.Scratch);
  const probabilities = curvatures + bytes;
  const strips = probabilities + classes * bytes;
  writeProbabilities<T>(task, probabilities, curvatures, strips);

  let out = word(task, Word.Out);
  let list = word(task, Word.GramColumns);
  if (word(task, Word.Mode) === GramKind.Pooled) {
    writeGram<T>(task, curvatures, 0, list, strips, out);
    return;
  }
  for (let first: usize = 0; first < classes; first++) {
    for (let second = first + 1; second < classes; second++) {
      const weights = weightsAt<T>(task, 0);
      for (let offset: usize = 0; offset < bytes; offset += 16) {
        const lines = probabilities + (offset & ~(LINE_BYTES - 1)) * classes + (offset % LINE_BYTES);
        const pair = v128.mul<T>(
          v128.load(lines + first * LINE_BYTES),
          v128.load(lines + second * LINE_BYTES),
        );
        v128.store(curvatures + offset, v128.mul<T>(pair, v128.load(weights + offset)));
      }
      out = writeGram<T>(task, curvatures, <u32>(first * classes + second), list, strips, out);
      list += (load<u32>(list) + 1) * 4;
    }
  }
}

/** Writes each panel's lines of probabilities, and each row's pooled curvature. */
function writeProbabilities<T>(task: usize, probabilities: usize, curvatures: usize, work: usize): void {
  const classes = word(task, Word.Classes);
  const scores = work + LINE_BYTES;
  for (let offset: usize = 0; offset < rowBytes<T>(task); offset += LINE_BYTES) {
    const lines = probabilities + offset * classes;
    scoreClasses<T>(task, offset, word(task, Word.Model), scores);
    addOffsets<T>(task, offset, scores + LINE_BYTES);
    softmax<T>(scores, classes, real(task, Real.Negligible), lines, work);
    if (word(task, Word.Mode) !== GramKind.Pooled) continue;
    for (let lane: usize = 0; lane < LINE_BYTES; lane += 16) {
      let sum = zeros();
      for (let at = lane; at < classes * LINE_BYTES; at += LINE_BYTES) {
        const probability = v128.load(lines + at);
        const others = complement<T>(probability, v128.load(scores + at), v128.load(work + lane));
        sum = v128.add<T>(sum, v128.mul<T>(probability, others));
      }
      const weight = v128.mul<T>(v128.load(weightsAt<T>(task, offset) + lane), splat<T>(0.5));
      v128.store(curvatures + offset + lane, v128.mul<T>(sum, weight));
    }
  }
}

/** Keeps each row with probability curvature / thinning, and multiplies the kept ones out. Returns the end of the matrix. */
function writeGram<T>(
  task: usize,
  curvatures: usize,
  salt: u32,
  list: usize,
  work: usize,
  out: usize,
): usize {
  const thinning = splat<T>(real(task, Real.Thinning));
  const isRough = word(task, Word.GramBytes) === 4;
  const keptCurvature = real(task, Real.KeptCurvature);
  const width = paddedWidth(load<u32>(list) - 1);
  const outBytes = ((width * (width + TILE_COLUMNS)) / 2) * word(task, Word.GramBytes);
  const bytes = rowBytes<T>(task);
  const seed = (<u32>word(task, Word.Seed) + salt * 0x9e3779b9) | 1;
  let bits = i32x4.mul(i32x4.splat(seed), i32x4(0x2545f491, 0x4f6cdd1d, 0x6c078965, 0x5851f42d));
  let depth: usize = 0;
  clear(out, outBytes);
  if (isSparse(task)) notePlaces(list, work);
  for (let offset: usize = 0; offset < bytes; offset += 16) {
    bits = xorshift(bits);
    const bar = v128.mul<T>(uniform<T>(bits), thinning);
    const isKept = v128.gt<T>(v128.load(curvatures + offset), bar);
    for (
      let kept = sizeof<T>() === 4 ? i32x4.bitmask(isKept) : i64x2.bitmask(isKept);
      kept;
      kept &= kept - 1
    ) {
      const at = offset + <usize>ctz(kept) * sizeof<T>();
      const root = sqrt(max(<f64>load<T>(curvatures + at), keptCurvature));
      if (isSparse(task)) {
        addSparseRow<T>(task, at, root, list, work, out);
        continue;
      }
      if (isRough) gatherRow<T, f32>(task, at, root, list, work + depth * 32);
      else gatherRow<T, f64>(task, at, root, list, work + depth * 32);
      if (++depth === GRAM_DEPTH) {
        multiply(isRough, work, width, depth, out);
        depth = 0;
      }
    }
  }
  if (depth) multiply(isRough, work, width, depth, out);
  return out + outBytes;
}

function multiply(isRough: bool, strips: usize, width: usize, depth: usize, out: usize): void {
  if (isRough) multiplyStrips<f32>(strips, width, depth, out);
  else multiplyStrips<f64>(strips, width, depth, out);
}

/** Marsaglia, "Xorshift RNGs" (2003). */
function xorshift(bits: v128): v128 {
  bits = v128.xor(bits, i32x4.shl(bits, 13));
  bits = v128.xor(bits, i32x4.shr_u(bits, 17));
  return v128.xor(bits, i32x4.shl(bits, 5));
}

/** Random bits under the exponent of 1 are uniform on [1, 2). */
function uniform<T>(bits: v128): v128 {
  const mantissa = sizeof<T>() === 4 ? i32x4.shr_u(bits, 9) : i64x2.shr_u(bits, 12);
  return v128.sub<T>(v128.or(mantissa, ones<T>()), ones<T>());
}
