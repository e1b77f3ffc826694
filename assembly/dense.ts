// Products of one dense panel with a model or with a line of row values. A line is eight vectors, held in registers.
// Lines of zeros, which images and indicator columns are full of, are not in the panel's list and cost nothing.
// Sums over rows go to "lanes": one vector for each sum, added across only when a chunk or batch ends.

import { addTo, mulAdd } from "./lanes";
import { LINE_BYTES, listBytes } from "./protocol";

function listEnd(list: usize): usize {
  return list + <usize>load<u32>(list) * 4;
}

/** out = X·w + b, one line for each output. */
export function scoreDense<T>(panel: usize, columns: usize, model: usize, outputs: usize, out: usize): void {
  const list = panel - listBytes(columns);
  const end = listEnd(list);
  for (let output: usize = 0; output < outputs; output++) {
    let z0 = v128.load_splat<T>(model + columns * sizeof<T>());
    let z1 = z0;
    let z2 = z0;
    let z3 = z0;
    let z4 = z0;
    let z5 = z0;
    let z6 = z0;
    let z7 = z0;
    for (let entry = list; entry !== end; entry += 4) {
      const column = <usize>load<u32>(entry, 4);
      const x = panel + column * LINE_BYTES;
      const weight = v128.load_splat<T>(model + column * sizeof<T>());
      z0 = mulAdd<T>(v128.load(x), weight, z0);
      z1 = mulAdd<T>(v128.load(x, 16), weight, z1);
      z2 = mulAdd<T>(v128.load(x, 32), weight, z2);
      z3 = mulAdd<T>(v128.load(x, 48), weight, z3);
      z4 = mulAdd<T>(v128.load(x, 64), weight, z4);
      z5 = mulAdd<T>(v128.load(x, 80), weight, z5);
      z6 = mulAdd<T>(v128.load(x, 96), weight, z6);
      z7 = mulAdd<T>(v128.load(x, 112), weight, z7);
    }
    v128.store(out, z0);
    v128.store(out, z1, 16);
    v128.store(out, z2, 32);
    v128.store(out, z3, 48);
    v128.store(out, z4, 64);
    v128.store(out, z5, 80);
    v128.store(out, z6, 96);
    v128.store(out, z7, 112);
    model += (columns + 1) * sizeof<T>();
    out += LINE_BYTES;
  }
}

/** lanes += [X 1]ᵀ·r for each output's line of r. */
export function accumulateDense<T>(
  panel: usize,
  columns: usize,
  lines: usize,
  outputs: usize,
  lanes: usize,
): void {
  const list = panel - listBytes(columns);
  const end = listEnd(list);
  for (let output: usize = 0; output < outputs; output++) {
    const r0 = v128.load(lines);
    const r1 = v128.load(lines, 16);
    const r2 = v128.load(lines, 32);
    const r3 = v128.load(lines, 48);
    const r4 = v128.load(lines, 64);
    const r5 = v128.load(lines, 80);
    const r6 = v128.load(lines, 96);
    const r7 = v128.load(lines, 112);
    // Read the list ahead of the store: otherwise a processor may hold each load until the last address is known.
    let next = <usize>load<u32>(list, 4);
    for (let entry = list; entry !== end; entry += 4) {
      const column = next;
      next = load<u32>(entry, 8);
      const x = panel + column * LINE_BYTES;
      let even = mulAdd<T>(v128.load(x, 32), r2, v128.mul<T>(v128.load(x), r0));
      let odd = mulAdd<T>(v128.load(x, 48), r3, v128.mul<T>(v128.load(x, 16), r1));
      even = mulAdd<T>(v128.load(x, 64), r4, even);
      odd = mulAdd<T>(v128.load(x, 80), r5, odd);
      even = mulAdd<T>(v128.load(x, 96), r6, even);
      odd = mulAdd<T>(v128.load(x, 112), r7, odd);
      addTo<T>(lanes + column * 16, v128.add<T>(even, odd));
    }
    addTo<T>(lanes + columns * 16, sumLine<T>(lines));
    lanes += (columns + 1) * 16;
    lines += LINE_BYTES;
  }
}

/** lanes += Σ h·x by column of [X 1], and then Σ h·x² likewise. */
export function accumulateDenseMoments<T>(panel: usize, columns: usize, line: usize, lanes: usize): void {
  const squares = (columns + 1) * 16;
  const list = panel - listBytes(columns);
  for (let entry = list, end = listEnd(list); entry !== end; entry += 4) {
    const column = <usize>load<u32>(entry, 4);
    const x = panel + column * LINE_BYTES;
    const lane = lanes + column * 16;
    let first = v128.load(lane);
    let second = v128.load(lane + squares);
    for (let half: usize = 0; half < LINE_BYTES; half += 64) {
      const x0 = v128.load(x + half);
      const x1 = v128.load(x + half, 16);
      const x2 = v128.load(x + half, 32);
      const x3 = v128.load(x + half, 48);
      const h0 = v128.mul<T>(x0, v128.load(line + half));
      const h1 = v128.mul<T>(x1, v128.load(line + half, 16));
      const h2 = v128.mul<T>(x2, v128.load(line + half, 32));
      const h3 = v128.mul<T>(x3, v128.load(line + half, 48));
      first = v128.add<T>(first, v128.add<T>(v128.add<T>(h0, h1), v128.add<T>(h2, h3)));
      const low = mulAdd<T>(h0, x0, v128.mul<T>(h1, x1));
      second = v128.add<T>(second, v128.add<T>(low, mulAdd<T>(h2, x2, v128.mul<T>(h3, x3))));
    }
    v128.store(lane, first);
    v128.store(lane + squares, second);
  }
  lanes += columns * 16;
  const total = sumLine<T>(line);
  addTo<T>(lanes, total);
  addTo<T>(lanes + squares, total);
}

export function sumLine<T>(line: usize): v128 {
  const a = v128.add<T>(v128.load(line), v128.load(line, 16));
  const b = v128.add<T>(v128.load(line, 32), v128.load(line, 48));
  const c = v128.add<T>(v128.load(line, 64), v128.load(line, 80));
  const d = v128.add<T>(v128.load(line, 96), v128.load(line, 112));
  return v128.add<T>(v128.add<T>(a, b), v128.add<T>(c, d));
}

/** Adds each of `count` lanes across into a float64, and clears it. Rounds `count` up to a multiple of four. */
export function foldLanes<T>(lanes: usize, count: usize, out: usize): void {
  const zero = i32x4.splat(0);
  for (const end = lanes + count * 16; lanes < end; lanes += 64) {
    const a = v128.load(lanes);
    const b = v128.load(lanes, 16);
    const c = v128.load(lanes, 32);
    const d = v128.load(lanes, 48);
    const ab = v128.add<T>(v128.shuffle<f64>(a, b, 0, 2), v128.shuffle<f64>(a, b, 1, 3));
    const cd = v128.add<T>(v128.shuffle<f64>(c, d, 0, 2), v128.shuffle<f64>(c, d, 1, 3));
    if (sizeof<T>() === 8) {
      v128.store(out, ab);
      v128.store(out, cd, 16);
    } else {
      const sums = f32x4.add(v128.shuffle<f32>(ab, cd, 0, 2, 4, 6), v128.shuffle<f32>(ab, cd, 1, 3, 5, 7));
      v128.store(out, f64x2.promote_low_f32x4(sums));
      v128.store(out, f64x2.promote_low_f32x4(v128.shuffle<f64>(sums, sums, 1, 1)), 16);
    }
    v128.store(lanes, zero);
    v128.store(lanes, zero, 16);
    v128.store(lanes, zero, 32);
    v128.store(lanes, zero, 48);
    out += 32;
  }
}
