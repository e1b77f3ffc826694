// The two products of a pass, on a 16-bit copy of a dense chunk: half the bytes of float32, and twice the work in a cycle.
//
// The copy begins with each column's unit, as float32. Then come blocks of sixteen rows, column by column.
// Columns are padded with zeros to a multiple of four. Weights and residuals are quantised likewise on the way in.

import { sumLine } from "./dense";
import { addTo, clear, loadAs, mulAdd, One, sumAcross, sumLanes, Two, upperHalf, zeros } from "./lanes";
import { BLOCK_ROWS, blockBytes, LINE_BYTES, PAIRED_BYTES, paddedColumns, unitBytes, Word } from "./protocol";
import { outputCount, panelAt, rowBytes, word } from "./task";

const COLUMN_BYTES: usize = BLOCK_ROWS * 2;
/** The largest integer of which this many squares fit 32 bits. */
const MOST_UNITS: f32 = 4095;
const MOST_TERMS: usize = PAIRED_BYTES / COLUMN_BYTES;
/** Integers whose sizes add up to this, and half a unit each for rounding, can multiply cells within 32 bits. */
const MOST_TOTAL: f32 = 524000;
const UNKNOWN: f32 = Infinity;
/** Columns that are multiplied out together, so that they stay in the first-level cache. */
const COLUMN_GROUP: usize = 16;

function blockCount<T>(task: usize): usize {
  return rowBytes<T>(task) / sizeof<T>() / BLOCK_ROWS;
}

function firstBlock(task: usize): usize {
  return word(task, Word.Quantised) + unitBytes(word(task, Word.Columns));
}

/** Where a block's numbers are, among lines that lie `stride` bytes apart. */
function inLines<T>(block: usize, stride: usize): usize {
  return sizeof<T>() === 8 ? block * stride : (block >> 1) * stride + (block & 1) * 64;
}

/** Twice the bits of a number's size, which compare as the sizes do. */
function sizeBits<T>(at: usize): v128 {
  return i32x4.shl(loadAs<T, f32>(at), 1);
}

/** Eight numbers in units. Adding 1.5 · 2²³ leaves the rounded integer in the low bits. */
function round<T>(at: usize, perUnit: v128, rounder: v128): v128 {
  const low = mulAdd<f32>(loadAs<T, f32>(at), perUnit, rounder);
  const high = mulAdd<f32>(loadAs<T, f32>(at + 4 * sizeof<T>()), perUnit, rounder);
  return i16x8.narrow_i32x4_s(i32x4.sub(low, rounder), i32x4.sub(high, rounder));
}

function sumSizes<T>(lines: usize, stride: usize, blocks: usize): f32 {
  let sum = zeros();
  for (let block: usize = 0; block < blocks; block++) {
    const at = lines + inLines<T>(block, stride);
    let part = zeros();
    for (let lane: usize = 0; lane < BLOCK_ROWS * sizeof<T>(); lane += 16)
      part = v128.add<T>(part, v128.abs<T>(v128.load(at + lane)));
    sum = v128.add<T>(sum, part);
  }
  return <f32>sumLanes<T>(sum);
}

/**
 * Rounds `blocks` blocks of numbers in lines to integers of at most `most`, and returns their unit.
 * Where the `total` of their sizes is known and small, as when few rows are of a class, finer units cannot overflow.
 */
function quantise<T>(
  lines: usize,
  stride: usize,
  blocks: usize,
  most: f32,
  total: f32,
  out: usize,
  outStride: usize,
): f32 {
  const step = 4 * sizeof<T>();
  let largest = zeros();
  for (let block: usize = 0; block < blocks; block++) {
    const at = lines + inLines<T>(block, stride);
    const low = i32x4.max_u(sizeBits<T>(at), sizeBits<T>(at + step));
    const high = i32x4.max_u(sizeBits<T>(at + 2 * step), sizeBits<T>(at + 3 * step));
    largest = i32x4.max_u(largest, i32x4.max_u(low, high));
  }
  largest = i32x4.max_u(largest, upperHalf(largest));
  largest = i32x4.shr_u(i32x4.max_u(largest, v128.shuffle<i32>(largest, largest, 1, 0, 0, 0)), 1);
  const size = f32x4.extract_lane(largest, 0) + 1e-30;
  most = min<f32>(32767, max<f32>(most, MOST_TOTAL * (size / total)));
  // V8 would work out anew in each turn of the loop whatever does not come from memory.
  store<f32>(out, most / size);
  store<f32>(out, 12582912, 4);
  const perUnit = v128.load32_splat(out);
  const rounder = v128.load32_splat(out, 4);
  for (let block: usize = 0; block < blocks; block++, out += outStride) {
    const at = lines + inLines<T>(block, stride);
    v128.store(out, inline.always(round<T>(at, perUnit, rounder)));
    v128.store(out, inline.always(round<T>(at + 2 * step, perUnit, rounder)), 16);
  }
  return size / most;
}

export function quantiseChunk<T>(task: usize): void {
  const columns = word(task, Word.Columns);
  const units = word(task, Word.Quantised);
  const first = panelAt(task, 0);
  const stride = panelAt(task, LINE_BYTES) - first;
  const lastOffset = rowBytes<T>(task) - LINE_BYTES;
  const rowsEnd = word(task, Word.Rows) * sizeof<T>() - lastOffset;
  for (let block: usize = 0; block < blockCount<T>(task); block++)
    clear(
      firstBlock(task) + block * blockBytes(columns) + columns * COLUMN_BYTES,
      (paddedColumns(columns) - columns) * COLUMN_BYTES,
    );
  clear(units, unitBytes(columns));
  for (let column: usize = 0; column < columns; column++) {
    // The rows that pad the last panel have no weight, and must not set the unit.
    const last = panelAt(task, lastOffset) + column * LINE_BYTES;
    for (let at = rowsEnd; at < LINE_BYTES; at += sizeof<T>()) store<T>(last + at, 0);
    const out = firstBlock(task) + column * COLUMN_BYTES;
    const lines = first + column * LINE_BYTES;
    store<f32>(
      units + column * 4,
      quantise<T>(lines, stride, blockCount<T>(task), MOST_UNITS, UNKNOWN, out, blockBytes(columns)),
    );
  }
}

/** out = X·w + b: each panel's lines, one for each output. */
export function scoreQuantised<T>(task: usize, work: usize, out: usize): void {
  const columns = word(task, Word.Columns);
  const outputs = outputCount(task);
  const model = word(task, Word.Model);
  const width = (columns + 1) * sizeof<T>();
  const scaled = work + PAIRED_BYTES;
  const sums = scaled + unitBytes(columns);
  const units = sums + outputs * 64;
  const weights = units + unitBytes(outputs);
  const weightBytes = unitBytes(columns) / 2;
  for (let output: usize = 0; output < outputs; output++) {
    for (let column: usize = 0; column < columns; column += 4) {
      const weight = loadAs<T, f32>(model + output * width + column * sizeof<T>());
      v128.store(scaled + column * 4, f32x4.mul(weight, v128.load(word(task, Word.Quantised) + column * 4)));
    }
    clear(scaled + columns * 4, 64);
    const unit = quantise<f32>(
      scaled,
      LINE_BYTES,
      weightBytes / COLUMN_BYTES,
      MOST_UNITS,
      UNKNOWN,
      weights + output * weightBytes,
      COLUMN_BYTES,
    );
    store<f32>(units + output * 4, unit);
  }

  for (let block: usize = 0; block < blockCount<T>(task); block++) {
    clear(sums, outputs * 64);
    for (let first: usize = 0; first < columns; first += MOST_TERMS) {
      const x = firstBlock(task) + block * blockBytes(columns) + first * COLUMN_BYTES;
      const bytes = min(MOST_TERMS, paddedColumns(columns) - first) * COLUMN_BYTES;
      for (let output: usize = 0; output < outputs; output++) {
        const w = weights + output * weightBytes + first * 2;
        if (output === 0 || output + 1 === outputs)
          scoreOne(x, bytes, w, output + 2 < outputs ? work : 0, sums + output * 64);
        else scoreTwo(work, bytes, w, w + weightBytes, sums + output++ * 64);
      }
    }
    for (let output: usize = 0; output < outputs; output++) {
      const line = out + inLines<T>(block, outputs * LINE_BYTES) + output * LINE_BYTES;
      const unit = v128.splat<T>(<T>load<f32>(units + output * 4));
      const bias = v128.load_splat<T>(model + (output + 1) * width - sizeof<T>());
      for (let at: usize = 0; at < BLOCK_ROWS * sizeof<T>(); at += 16)
        v128.store(
          line + at,
          mulAdd<T>(loadAs<f32, T>(sums + output * 64 + (at * 4) / sizeof<T>()), unit, bias),
        );
    }
  }
}

function addDot(a: v128, b: v128, sum: v128): v128 {
  return i32x4.add(i32x4.dot_i16x8_s(a, b), sum);
}

function addAsFloats(at: usize, a: v128, b: v128, c: v128, d: v128): void {
  addTo<f32>(at, f32x4.convert_i32x4_s(a));
  addTo<f32>(at + 16, f32x4.convert_i32x4_s(b));
  addTo<f32>(at + 32, f32x4.convert_i32x4_s(c));
  addTo<f32>(at + 48, f32x4.convert_i32x4_s(d));
}

/**
 * Adds to sixteen float32 scores of one output. The dot product adds neighbours, so two columns are interleaved.
 * They are left so at `paired`, unless that is 0, for the other outputs.
 */
function scoreOne(x: usize, bytes: usize, weights: usize, paired: usize, out: usize): void {
  let a0 = zeros();
  let a1 = a0;
  let a2 = a0;
  let a3 = a0;
  for (const end = x + bytes; x !== end; x += 2 * COLUMN_BYTES, weights += 4) {
    const weight = v128.load32_splat(weights);
    const x0 = v128.shuffle<i16>(v128.load(x), v128.load(x, 32), 0, 8, 1, 9, 2, 10, 3, 11);
    const x1 = v128.shuffle<i16>(v128.load(x), v128.load(x, 32), 4, 12, 5, 13, 6, 14, 7, 15);
    const x2 = v128.shuffle<i16>(v128.load(x, 16), v128.load(x, 48), 0, 8, 1, 9, 2, 10, 3, 11);
    const x3 = v128.shuffle<i16>(v128.load(x, 16), v128.load(x, 48), 4, 12, 5, 13, 6, 14, 7, 15);
    a0 = addDot(x0, weight, a0);
    a1 = addDot(x1, weight, a1);
    a2 = addDot(x2, weight, a2);
    a3 = addDot(x3, weight, a3);
    if (!paired) continue;
    v128.store(paired, x0);
    v128.store(paired, x1, 16);
    v128.store(paired, x2, 32);
    v128.store(paired, x3, 48);
    paired += 2 * COLUMN_BYTES;
  }
  inline.always(addAsFloats(out, a0, a1, a2, a3));
}

/** The same for two outputs, from interleaved columns. Two pairs are written out, as V8 does not unroll. */
function scoreTwo(x: usize, bytes: usize, first: usize, second: usize, out: usize): void {
  let a0 = zeros();
  let a1 = a0;
  let a2 = a0;
  let a3 = a0;
  let b0 = a0;
  let b1 = a0;
  let b2 = a0;
  let b3 = a0;
  const end = x + bytes;
  do {
    let a = v128.load32_splat(first);
    let b = v128.load32_splat(second);
    let cells = v128.load(x);
    a0 = addDot(cells, a, a0);
    b0 = addDot(cells, b, b0);
    cells = v128.load(x, 16);
    a1 = addDot(cells, a, a1);
    b1 = addDot(cells, b, b1);
    // Never true. Without such branches, V8 loads all the vectors first and runs out of registers.
    if (x === 0) break;
    cells = v128.load(x, 32);
    a2 = addDot(cells, a, a2);
    b2 = addDot(cells, b, b2);
    cells = v128.load(x, 48);
    a3 = addDot(cells, a, a3);
    b3 = addDot(cells, b, b3);
    if (first === 0) break;
    a = v128.load32_splat(first, 4);
    b = v128.load32_splat(second, 4);
    cells = v128.load(x, 64);
    a0 = addDot(cells, a, a0);
    b0 = addDot(cells, b, b0);
    cells = v128.load(x, 80);
    a1 = addDot(cells, a, a1);
    b1 = addDot(cells, b, b1);
    if (second === 0) break;
    cells = v128.load(x, 96);
    a2 = addDot(cells, a, a2);
    b2 = addDot(cells, b, b2);
    cells = v128.load(x, 112);
    a3 = addDot(cells, a, a3);
    b3 = addDot(cells, b, b3);
    x += 4 * COLUMN_BYTES;
    first += 8;
    second += 8;
  } while (x !== end);
  inline.always(addAsFloats(out, a0, a1, a2, a3));
  inline.always(addAsFloats(out + 64, b0, b1, b2, b3));
}

/** out = [X 1]ᵀ·R, for lines as `scoreQuantised` writes them. Writes up to three numbers past the end. */
export function multiplyQuantised<T>(task: usize, lines: usize, work: usize, out: usize): void {
  const columns = word(task, Word.Columns);
  const outputs = outputCount(task);
  const blocks = blockCount<T>(task);
  const stride = blockBytes(columns);
  const outStride = (columns + 1) * 8;
  const units = work;
  const residuals = units + unitBytes(outputs);
  const bytes = blocks * COLUMN_BYTES;
  // Each of four lanes adds up a quarter of the rows.
  const most = MOST_TOTAL / <f32>((blocks * BLOCK_ROWS) / 4);
  for (let output: usize = 0; output < outputs; output++) {
    const own = lines + output * LINE_BYTES;
    store<f32>(
      units + output * 4,
      quantise<T>(
        own,
        outputs * LINE_BYTES,
        blocks,
        most,
        sumSizes<T>(own, outputs * LINE_BYTES, blocks),
        residuals + (output & ~1) * bytes + (output & 1) * COLUMN_BYTES,
        2 * COLUMN_BYTES,
      ),
    );
  }
  // From the last columns down, as those spill into the next output's first.
  for (let end = paddedColumns(columns); end > 0; end -= min(end, COLUMN_GROUP)) {
    for (let output: usize = 0; output < outputs; output += 2) {
      for (let column = end; column > end - min(end, COLUMN_GROUP); ) {
        column -= 4;
        const x = firstBlock(task) + column * COLUMN_BYTES;
        const r = residuals + output * bytes;
        const columnUnits = word(task, Word.Quantised) + column * 4;
        const sums = out + output * outStride + column * 8;
        if (output + 1 < outputs)
          multiplyTile<Two>(x, stride, r, r + 2 * bytes, columnUnits, units + output * 4, sums, outStride);
        else multiplyTile<One>(x, stride, r, r + 2 * bytes, columnUnits, units + output * 4, sums, outStride);
      }
    }
  }
  for (let output: usize = 0; output < outputs; output++) {
    let sum = zeros();
    for (let offset: usize = 0; offset < rowBytes<T>(task); offset += LINE_BYTES)
      sum = v128.add<T>(sum, sumLine<T>(lines + offset * outputs + output * LINE_BYTES));
    store<f64>(out + output * outStride + columns * 8, sumLanes<T>(sum));
  }
}

/** Four columns by one output or two, whose residuals take turns, block by block, from `r` to `end`. */
function multiplyTile<Outputs>(
  x: usize,
  stride: usize,
  r: usize,
  end: usize,
  columnUnits: usize,
  outputUnits: usize,
  out: usize,
  outStride: usize,
): void {
  const isPair = sizeof<Outputs>() === 2;
  let a0 = zeros();
  let a1 = a0;
  let a2 = a0;
  let a3 = a0;
  let b0 = a0;
  let b1 = a0;
  let b2 = a0;
  let b3 = a0;
  do {
    let a = v128.load(r);
    let b = v128.load(r, 32);
    let cells = v128.load(x);
    a0 = addDot(cells, a, a0);
    if (isPair) b0 = addDot(cells, b, b0);
    cells = v128.load(x, 32);
    a1 = addDot(cells, a, a1);
    if (isPair) b1 = addDot(cells, b, b1);
    if (x === 0) break;
    cells = v128.load(x, 64);
    a2 = addDot(cells, a, a2);
    if (isPair) b2 = addDot(cells, b, b2);
    cells = v128.load(x, 96);
    a3 = addDot(cells, a, a3);
    if (isPair) b3 = addDot(cells, b, b3);
    if (r === 0) break;
    a = v128.load(r, 16);
    b = v128.load(r, 48);
    cells = v128.load(x, 16);
    a0 = addDot(cells, a, a0);
    if (isPair) b0 = addDot(cells, b, b0);
    cells = v128.load(x, 48);
    a1 = addDot(cells, a, a1);
    if (isPair) b1 = addDot(cells, b, b1);
    if (end === 0) break;
    cells = v128.load(x, 80);
    a2 = addDot(cells, a, a2);
    if (isPair) b2 = addDot(cells, b, b2);
    cells = v128.load(x, 112);
    a3 = addDot(cells, a, a3);
    if (isPair) b3 = addDot(cells, b, b3);
    x += stride;
    r += 2 * COLUMN_BYTES;
  } while (r !== end);
  inline.always(storeSums(out, a0, a1, a2, a3, columnUnits, outputUnits));
  if (isPair) inline.always(storeSums(out + outStride, b0, b1, b2, b3, columnUnits, outputUnits + 4));
}

function storeSums(
  out: usize,
  a: v128,
  b: v128,
  c: v128,
  d: v128,
  columnUnits: usize,
  outputUnit: usize,
): void {
  const sums = inline.always(
    sumAcross(
      f32x4.convert_i32x4_s(a),
      f32x4.convert_i32x4_s(b),
      f32x4.convert_i32x4_s(c),
      f32x4.convert_i32x4_s(d),
    ),
  );
  const scaled = f32x4.mul(f32x4.mul(sums, v128.load(columnUnits)), v128.load32_splat(outputUnit));
  v128.store(out, f64x2.promote_low_f32x4(scaled));
  v128.store(out, f64x2.promote_low_f32x4(upperHalf(scaled)), 16);
}
