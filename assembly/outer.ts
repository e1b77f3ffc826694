// Adds one row's outer product to a packed triangle, for a `list` of columns as `Word.GramColumns` has them.
// Dense rows are gathered into strips and multiplied out together. Sparse ones go entry by entry, in float64.
//
// Only the upper triangle is kept: row i starts at the multiple of TILE_COLUMNS at or below column i.

import { gatherAs, laneCount, loadAs, roundUp, splat, zeros } from "./lanes";
import { LINE_BYTES, STRIP_BYTES, TILE_COLUMNS, Word } from "./protocol";
import { addAt, firstEntry } from "./sparse";
import { panelAt, word } from "./task";
import { addTile, quantiseStrip } from "./tile";

export function paddedWidth(columns: usize): usize {
  return roundUp(columns + 1, TILE_COLUMNS);
}

/** Copies the dense row at `offset` into the strips, times `root` and the float64 column scales. */
export function gatherRow<T, G>(task: usize, offset: usize, root: f64, list: usize, out: usize): void {
  const row = panelAt(task, offset & ~(LINE_BYTES - 1)) + (offset % LINE_BYTES);
  const columns = <usize>load<u32>(list) - 1;
  const scales = word(task, Word.Operand);
  const lanes = laneCount<G>();
  const roots = splat<G>(root);
  const whole: usize = columns < word(task, Word.Columns) ? 0 : columns & ~(2 * lanes - 1);
  for (let column: usize = 0; column < whole; column += 2 * lanes) {
    const left = v128.mul<G>(loadAs<f64, G>(scales + column * 8), roots);
    const right = v128.mul<G>(loadAs<f64, G>(scales + (column + lanes) * 8), roots);
    v128.store(out, v128.mul<G>(left, gatherAs<T, G>(row + column * LINE_BYTES, LINE_BYTES)));
    v128.store(out, v128.mul<G>(right, gatherAs<T, G>(row + (column + lanes) * LINE_BYTES, LINE_BYTES)), 16);
    out += STRIP_BYTES;
  }
  // The remaining columns and the bias, then zeros up to the padded width.
  for (let first = whole; first < paddedWidth(columns); first += 2 * lanes, out += STRIP_BYTES) {
    v128.store(out, zeros());
    v128.store(out, zeros(), 16);
    for (let column = first; column < first + 2 * lanes && column <= columns; column++) {
      const line = <usize>load<u32>(list + column * 4, 4);
      const value = column < columns ? <f64>load<T>(row + line * LINE_BYTES) : 1;
      store<G>(out + (column - first) * sizeof<G>(), <G>(value * load<f64>(scales + line * 8) * root));
    }
  }
}

export function multiplyStrips<G>(strips: usize, width: usize, depth: usize, out: usize): void {
  const stripColumns = laneCount<G>() * 2;
  if (sizeof<G>() === 4) {
    for (let strip: usize = 0; strip < width / stripColumns; strip++)
      quantiseStrip(strips + strip * STRIP_BYTES, depth);
  }
  for (let row: usize = 0; row < width; row += 4) {
    const start = row & ~(TILE_COLUMNS - 1);
    const outStride = (width - start) * sizeof<G>();
    const a = strips + (row / stripColumns) * STRIP_BYTES + (row % stripColumns) * sizeof<G>();
    for (let column = start; column < width; column += stripColumns) {
      const b = strips + (column / stripColumns) * STRIP_BYTES;
      const tile = out + (column - start) * sizeof<G>();
      if (sizeof<G>() === 4) addTile<i16>(a, b, 32, (depth + 1) / 2, 1, tile, outStride);
      else addTile<f64>(a, b, 32, depth, 1, tile, outStride);
    }
    out += 4 * outStride;
  }
}

/** The index at which the triangle's `row` would have its column 0. */
export function rowOrigin(row: usize, width: usize): usize {
  const start = row & ~(TILE_COLUMNS - 1);
  return start * width - (start * (start - TILE_COLUMNS)) / 2 + (row - start) * (width - start) - start;
}

/** Writes each listed column's place in the list. The other columns keep what was there, which the list then belies. */
export function notePlaces(list: usize, places: usize): void {
  for (let place: u32 = 0; place < load<u32>(list); place++)
    store<u32>(places + load<u32>(list + place * 4, 4) * 4, place);
}

/** Adds the sparse row at `offset`, times `root` and the column scales. 16 bytes for each listed column follow the `places`. */
export function addSparseRow<T>(
  task: usize,
  offset: usize,
  root: f64,
  list: usize,
  places: usize,
  out: usize,
): void {
  const columns = <usize>load<u32>(list) - 1;
  const work = places + roundUp(word(task, Word.Columns) + 1, 4) * 4;
  const scales = word(task, Word.Operand);
  // Sort the entries by insertion, which is quick where they are in order already, and add up repeated ones.
  let end = work;
  for (let entry = firstEntry<T>(task, offset); entry < firstEntry<T>(task, offset + sizeof<T>()); entry++) {
    const index = <usize>load<u32>(word(task, Word.Indices) + entry * 4);
    const column = <usize>load<u32>(places + index * 4);
    if (column >= columns || <usize>load<u32>(list + column * 4, 4) !== index) continue;
    const value =
      <f64>load<T>(word(task, Word.Values) + entry * sizeof<T>()) * load<f64>(scales + index * 8) * root;
    let at = end;
    while (at > work && <usize>load<u32>(at - 16, 8) > column) at -= 16;
    if (at > work && <usize>load<u32>(at - 16, 8) === column) {
      addAt(at - 16, value);
      continue;
    }
    for (let moved = end; moved > at; moved -= 16) v128.store(moved, v128.load(moved - 16));
    store<f64>(at, value);
    store<u32>(at, column, 8);
    end += 16;
  }
  store<f64>(end, load<f64>(scales + word(task, Word.Columns) * 8) * root);
  store<u32>(end, columns, 8);
  for (let first = work; first <= end; first += 16) {
    const row = out + rowOrigin(load<u32>(first, 8), paddedWidth(columns)) * 8;
    const factor = load<f64>(first);
    for (let second = first; second <= end; second += 16) {
      addAt(row + <usize>load<u32>(second, 8) * 8, factor * load<f64>(second));
    }
  }
}

/**
 * Adds factor · triangle to the upper half of a float64 matrix at `out`. Each of the `members` is a row of the matrix,
 * in order, and then its row in the triangle. Between those before `split` and the rest, it subtracts.
 */
export function addTriangle(
  triangle: usize,
  columns: usize,
  factor: f64,
  members: usize,
  split: usize,
  end: usize,
  out: usize,
  stride: usize,
): void {
  const width = paddedWidth(columns);
  for (let first = members; first < end; first += 8) {
    const place = <usize>load<u32>(first, 4);
    const origin = rowOrigin(place, width);
    const row = out + <usize>load<u32>(first) * stride;
    let signed = factor;
    for (let second = first; second < end; second += 8) {
      if (second === split && first < split) signed = -factor;
      const other = <usize>load<u32>(second, 4);
      const at = other < place ? rowOrigin(other, width) + place : origin + other;
      addAt(row + load<u32>(second) * 8, signed * load<f64>(triangle + at * 8));
    }
  }
}
