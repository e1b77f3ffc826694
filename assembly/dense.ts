// Products of one dense panel with a model or with a line of row values. A line is eight vectors, held in registers.
// Lines of zeros, which images and indicator columns are full of, are not in the panel's list and cost nothing.
// Sums over rows go to "lanes": one vector for each sum, added across only when a chunk or batch ends.

import { addAcross, addTo, clear, mulAdd, sumAcross, sumLanes, upperHalf, zeros } from "./lanes";
import { LINE_BYTES, listBytes } from "./protocol";

function listEnd(list: usize): usize {
  return list + <usize>load<u32>(list) * 4;
}

/** Several outputs take a panel's list this much at a time, so that its lines stay in the first-level cache. */
const BLOCK_BYTES: usize = 128 * 4;

/** out = X·w + b, one line for each output. */
export function scoreDense<T>(panel: usize, columns: usize, model: usize, outputs: usize, out: usize): void {
  const list = panel - listBytes(columns);
  const end = listEnd(list);
  const stride = (columns + 1) * sizeof<T>();
  const paired = outputs & ~1;
  if (outputs & 1) scoreOne<T>(panel, list, end, columns, model + paired * stride, out + paired * LINE_BYTES);
  writeBiases<T>(model, columns, paired, out);
  for (let first = list; paired && first < end; first += BLOCK_BYTES) {
    const last = min(first + BLOCK_BYTES, end);
    for (let output: usize = 0; output < paired; output += 2) {
      const weights = model + output * stride;
      for (let half: usize = 0; half < LINE_BYTES; half += 64)
        scorePair<T>(panel + half, first, last, weights, weights + stride, out + output * LINE_BYTES + half);
    }
  }
}

export function writeBiases<T>(model: usize, columns: usize, outputs: usize, out: usize): void {
  for (let output: usize = 0; output < outputs; output++) {
    const bias = v128.load_splat<T>(model + (output * (columns + 1) + columns) * sizeof<T>());
    for (let lane: usize = 0; lane < LINE_BYTES; lane += 16)
      v128.store(out + output * LINE_BYTES + lane, bias);
  }
}

function scoreOne<T>(panel: usize, list: usize, end: usize, columns: usize, model: usize, out: usize): void {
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
    // Never true. Without a branch here, V8 loads all eight vectors first and runs out of registers.
    if (x === 0) break;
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
}

/** Adds to half of two outputs' lines the part of the lines that are listed after `entry`, up to `end`. */
function scorePair<T>(panel: usize, entry: usize, end: usize, first: usize, second: usize, out: usize): void {
  let a0 = v128.load(out);
  let a1 = v128.load(out, 16);
  let a2 = v128.load(out, 32);
  let a3 = v128.load(out, 48);
  let b0 = v128.load(out, 128);
  let b1 = v128.load(out, 144);
  let b2 = v128.load(out, 160);
  let b3 = v128.load(out, 176);
  do {
    const column = <usize>load<u32>(entry, 4);
    const x = panel + column * LINE_BYTES;
    const a = v128.load_splat<T>(first + column * sizeof<T>());
    const b = v128.load_splat<T>(second + column * sizeof<T>());
    let cells = v128.load(x);
    a0 = mulAdd<T>(cells, a, a0);
    b0 = mulAdd<T>(cells, b, b0);
    cells = v128.load(x, 16);
    a1 = mulAdd<T>(cells, a, a1);
    b1 = mulAdd<T>(cells, b, b1);
    cells = v128.load(x, 32);
    a2 = mulAdd<T>(cells, a, a2);
    b2 = mulAdd<T>(cells, b, b2);
    cells = v128.load(x, 48);
    a3 = mulAdd<T>(cells, a, a3);
    b3 = mulAdd<T>(cells, b, b3);
    entry += 4;
  } while (entry !== end);
  v128.store(out, a0);
  v128.store(out, a1, 16);
  v128.store(out, a2, 32);
  v128.store(out, a3, 48);
  v128.store(out, b0, 128);
  v128.store(out, b1, 144);
  v128.store(out, b2, 160);
  v128.store(out, b3, 176);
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
    inline.always(
      storeSums<T>(out, v128.load(lanes), v128.load(lanes, 16), v128.load(lanes, 32), v128.load(lanes, 48)),
    );
    v128.store(lanes, zero);
    v128.store(lanes, zero, 16);
    v128.store(lanes, zero, 32);
    v128.store(lanes, zero, 48);
    out += 32;
  }
}

/** Stores the sums across four vectors, in float64. */
function storeSums<T>(out: usize, a: v128, b: v128, c: v128, d: v128): void {
  if (sizeof<T>() === 8) {
    v128.store(out, addAcross(a, b));
    v128.store(out, addAcross(c, d), 16);
  } else {
    const sums = inline.always(sumAcross(a, b, c, d));
    v128.store(out, f64x2.promote_low_f32x4(sums));
    v128.store(out, f64x2.promote_low_f32x4(upperHalf(sums)), 16);
  }
}

/** Outputs that are multiplied out together, so that their lines stay in the second-level cache. */
const OUTPUT_BLOCK: usize = 128;
/** And groups of four columns, for the first-level cache. */
const GROUP_BLOCK: usize = 4;

/**
 * out = [X 1]ᵀ·R over `count` panels that lie `stride` bytes apart, for two outputs or more. `lines` has each panel's
 * lines of R. Writes up to three numbers past the end. `marks` takes a byte for each panel and four columns.
 */
export function multiplyPanels<T>(
  panels: usize,
  stride: usize,
  count: usize,
  columns: usize,
  lines: usize,
  outputs: usize,
  marks: usize,
  out: usize,
): void {
  const groups = (columns + 3) / 4;
  const outStride = (columns + 1) * 8;
  clear(marks, groups * count);
  for (let panel: usize = 0; panel < count; panel++) {
    const list = panels + panel * stride - listBytes(columns);
    const step: usize = <usize>load<u32>(list) === columns ? 16 : 4;
    for (let entry = list, end = listEnd(list); entry < end; entry += step)
      store<u8>(marks + (<usize>load<u32>(entry, 4) / 4) * count + panel, 1);
  }
  for (let block: usize = 0; block < outputs; block += OUTPUT_BLOCK) {
    // From the last columns down, as those spill into the next output's first.
    for (let end = groups; end > 0; end -= min(end, GROUP_BLOCK)) {
      for (let next = block; next < min(block + OUTPUT_BLOCK, outputs); next += 2) {
        const output = min(next, outputs - 2);
        for (let group = end; group-- > end - min(end, GROUP_BLOCK); ) {
          const x = panels + group * 4 * LINE_BYTES;
          multiplyTile<T>(
            x,
            stride,
            lines + output * LINE_BYTES,
            outputs * LINE_BYTES,
            marks + group * count,
            count,
            out + output * outStride + group * 32,
            outStride,
          );
        }
      }
    }
  }
  for (let output: usize = 0; output < outputs; output++) {
    let sum = zeros();
    for (let panel: usize = 0; panel < count; panel++)
      sum = v128.add<T>(sum, sumLine<T>(lines + (panel * outputs + output) * LINE_BYTES));
    store<f64>(out + output * outStride + columns * 8, sumLanes<T>(sum));
  }
}

/** Four columns by two outputs, over the marked panels. Eight sums and their operands just fit the registers of x64. */
function multiplyTile<T>(
  x: usize,
  xStride: usize,
  r: usize,
  rStride: usize,
  marks: usize,
  count: usize,
  out: usize,
  outStride: usize,
): void {
  let a0 = zeros();
  let a1 = a0;
  let a2 = a0;
  let a3 = a0;
  let b0 = a0;
  let b1 = a0;
  let b2 = a0;
  let b3 = a0;
  for (const last = marks + count; marks !== last; marks++, x += xStride, r += rStride) {
    if (!load<u8>(marks)) continue;
    let cells = x;
    let residuals = r;
    do {
      const a = v128.load(residuals);
      const b = v128.load(residuals, 128);
      let cell = v128.load(cells);
      a0 = mulAdd<T>(cell, a, a0);
      b0 = mulAdd<T>(cell, b, b0);
      cell = v128.load(cells, 128);
      a1 = mulAdd<T>(cell, a, a1);
      b1 = mulAdd<T>(cell, b, b1);
      cell = v128.load(cells, 256);
      a2 = mulAdd<T>(cell, a, a2);
      b2 = mulAdd<T>(cell, b, b2);
      cell = v128.load(cells, 384);
      a3 = mulAdd<T>(cell, a, a3);
      b3 = mulAdd<T>(cell, b, b3);
      cells += 16;
      residuals += 16;
    } while (cells !== x + LINE_BYTES);
  }
  inline.always(storeSums<T>(out, a0, a1, a2, a3));
  inline.always(storeSums<T>(out + outStride, b0, b1, b2, b3));
}
