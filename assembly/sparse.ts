// Products of a panel of compressed sparse rows with a model or with a line of row values.
// WebAssembly has no gather or scatter, so these work entry by entry, and sum straight into float64.
// Entries may come in any order, and repeated ones add up.

import { gatherAs, laneCount, mulAdd, sumLanes, zeros } from "./lanes";
import { LINE_BYTES, Word } from "./protocol";
import { rowBytes, word } from "./task";
import { widen } from "./vector";

/** Where the row at `offset` begins among the chunk's entries. Rows that pad the last panel are empty. */
export function firstEntry<T>(task: usize, offset: usize): usize {
  return load<u32>(word(task, Word.Chunk) + (offset / sizeof<T>()) * 4);
}

function gather<T>(model: usize, indices: usize): v128 {
  const first = model + <usize>load<u32>(indices) * sizeof<T>();
  const second = model + <usize>load<u32>(indices, 4) * sizeof<T>();
  if (sizeof<T>() === 8) return v128.load64_lane(second, v128.load64_zero(first), 1);
  const pair = v128.load32_lane(second, v128.load32_zero(first), 1);
  const three = v128.load32_lane(model + <usize>load<u32>(indices, 8) * 4, pair, 2);
  return v128.load32_lane(model + <usize>load<u32>(indices, 12) * 4, three, 3);
}

export function scoreSparse<T>(task: usize, offset: usize, model: usize, outputs: usize, out: usize): void {
  const indices = word(task, Word.Indices);
  const values = word(task, Word.Values);
  const columns = word(task, Word.Columns);
  const starts = word(task, Word.Chunk) + (offset / sizeof<T>()) * 4;
  for (const last = out + outputs * LINE_BYTES; out < last; out += LINE_BYTES) {
    let entry = <usize>load<u32>(starts);
    for (let row: usize = 0; row < LINE_BYTES / sizeof<T>(); row++) {
      const end = <usize>load<u32>(starts + row * 4, 4);
      let sums = zeros();
      for (; entry + laneCount<T>() <= end; entry += laneCount<T>()) {
        sums = mulAdd<T>(
          inline.always(gather<T>(model, indices + entry * 4)),
          v128.load(values + entry * sizeof<T>()),
          sums,
        );
      }
      let sum = <f64>load<T>(model + columns * sizeof<T>());
      for (; entry < end; entry++) {
        const weight = load<T>(model + <usize>load<u32>(indices + entry * 4) * sizeof<T>());
        sum += <f64>weight * <f64>load<T>(values + entry * sizeof<T>());
      }
      store<T>(out + row * sizeof<T>(), <T>(sum + sumLanes<T>(sums)));
    }
    model += (columns + 1) * sizeof<T>();
  }
}

/** The scores of four outputs, which share the work of walking the entries. */
export function scoreSparseFour<T>(task: usize, offset: usize, model: usize, out: usize): void {
  const indices = word(task, Word.Indices);
  const values = word(task, Word.Values);
  const stride = (word(task, Word.Columns) + 1) * sizeof<T>();
  const lowBiases = gatherAs<T, f64>(model + stride - sizeof<T>(), stride);
  const highBiases = gatherAs<T, f64>(model + 3 * stride - sizeof<T>(), stride);
  let entry = firstEntry<T>(task, offset);
  for (let at: usize = 0; at < LINE_BYTES; at += sizeof<T>()) {
    let low = lowBiases;
    let high = highBiases;
    for (const end = firstEntry<T>(task, offset + at + sizeof<T>()); entry < end; entry++) {
      const weights = model + <usize>load<u32>(indices + entry * 4) * sizeof<T>();
      const value = f64x2.splat(<f64>load<T>(values + entry * sizeof<T>()));
      low = mulAdd<f64>(inline.always(gatherAs<T, f64>(weights, stride)), value, low);
      high = mulAdd<f64>(inline.always(gatherAs<T, f64>(weights + 2 * stride, stride)), value, high);
    }
    store<T>(out + at, <T>f64x2.extract_lane(low, 0));
    store<T>(out + at, <T>f64x2.extract_lane(low, 1), 128);
    store<T>(out + at, <T>f64x2.extract_lane(high, 0), 256);
    store<T>(out + at, <T>f64x2.extract_lane(high, 1), 384);
  }
}

/** `accumulateSparse` for the lines of four outputs, whose sums follow each other. */
export function accumulateSparseFour<T>(
  task: usize,
  offset: usize,
  lines: usize,
  sums: usize,
  squares: bool,
): void {
  const indices = word(task, Word.Indices);
  const values = word(task, Word.Values);
  const stride = (word(task, Word.Columns) + 1) * 8;
  let entry = firstEntry<T>(task, offset);
  for (let at: usize = 0; at < LINE_BYTES; at += sizeof<T>()) {
    const a = <f64>load<T>(lines + at);
    const b = <f64>load<T>(lines + at, 128);
    const c = <f64>load<T>(lines + at, 256);
    const d = <f64>load<T>(lines + at, 384);
    for (const end = firstEntry<T>(task, offset + at + sizeof<T>()); entry < end; entry++) {
      const cell = <f64>load<T>(values + entry * sizeof<T>());
      inline.always(
        addToFour(
          sums + <usize>load<u32>(indices + entry * 4) * 8,
          stride,
          squares ? cell * cell : cell,
          a,
          b,
          c,
          d,
        ),
      );
    }
    inline.always(addToFour(sums + stride - 8, stride, 1, a, b, c, d));
  }
}

function addToFour(at: usize, stride: usize, value: f64, a: f64, b: f64, c: f64, d: f64): void {
  addAt(at, a * value);
  addAt(at + stride, b * value);
  addAt(at + 2 * stride, c * value);
  addAt(at + 3 * stride, d * value);
}

export function addAt(at: usize, value: f64): void {
  store<f64>(at, load<f64>(at) + value);
}

/** sums += Σ r·x by column of [X 1], or with `squares` Σ r·x², for one line of r. */
export function accumulateSparse<T>(
  task: usize,
  offset: usize,
  line: usize,
  sums: usize,
  squares: bool,
): void {
  const indices = word(task, Word.Indices);
  const values = word(task, Word.Values);
  let entry = firstEntry<T>(task, offset);
  let total: f64 = 0;
  for (let at: usize = 0; at < LINE_BYTES; at += sizeof<T>()) {
    const end = firstEntry<T>(task, offset + at + sizeof<T>());
    const factor = <f64>load<T>(line + at);
    total += factor;
    if (squares) {
      for (; entry < end; entry++) {
        const value = <f64>load<T>(values + entry * sizeof<T>());
        addAt(sums + <usize>load<u32>(indices + entry * 4) * 8, factor * value * value);
      }
    }
    for (; entry + 2 <= end; entry += 2) {
      const pair =
        sizeof<T>() === 4
          ? f64x2.promote_low_f32x4(v128.load64_zero(values + entry * 4))
          : v128.load(values + entry * 8);
      const products = f64x2.mul(pair, f64x2.splat(factor));
      const first = sums + <usize>load<u32>(indices + entry * 4) * 8;
      const second = sums + <usize>load<u32>(indices + entry * 4, 4) * 8;
      addAt(first, f64x2.extract_lane(products, 0));
      addAt(second, f64x2.extract_lane(products, 1));
    }
    if (entry < end) {
      addAt(
        sums + <usize>load<u32>(indices + entry * 4) * 8,
        factor * <f64>load<T>(values + entry * sizeof<T>()),
      );
    }
    entry = end;
  }
  addAt(sums + word(task, Word.Columns) * 8, total);
}

/** Staged float32 values lie in the upper half of the room that they take as float64. */
export function widenValues(task: usize): void {
  widen(word(task, Word.Values), word(task, Word.StagedRows), firstEntry<f64>(task, rowBytes<f64>(task)) * 4);
}

/** Readies staged entries: keeps every index within the columns, and centres. One that was not shows as a NaN. */
export function packEntries<T>(task: usize): void {
  const indices = word(task, Word.Indices);
  const count = firstEntry<T>(task, rowBytes<T>(task));
  const lastColumn = i32x4.splat(<i32>word(task, Word.Columns) - 1);
  let strays = zeros();
  v128.store(indices + count * 4, strays);
  for (let at = indices; at < indices + count * 4; at += 16) {
    const within = i32x4.min_u(v128.load(at), lastColumn);
    strays = v128.or(strays, v128.xor(within, v128.load(at)));
    v128.store(at, within);
  }
  if (v128.any_true(strays)) store<T>(word(task, Word.Values), <T>NaN);
  const centre = word(task, Word.Centre);
  if (!centre) return;
  for (let entry: usize = 0; entry < count; entry++) {
    const at = word(task, Word.Values) + entry * sizeof<T>();
    store<T>(
      at,
      <T>(<f64>load<T>(at) - <f64>load<T>(centre + <usize>load<u32>(indices + entry * 4) * sizeof<T>())),
    );
  }
}
