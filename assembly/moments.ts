// Each column's weighted mean and sum of squares about it, over one chunk, in float64.
// Cells are measured from the heaviest row, so that a column far from 0 keeps its digits.

import { clear, loadAs, mulAdd, sumLanes, zeros } from "./lanes";
import { LINE_BYTES, Word } from "./protocol";
import { addAt, firstEntry } from "./sparse";
import { weightsAt } from "./targets";
import { isSparse, panelAt, rowBytes, word } from "./task";

/**
 * Writes the total weight, the means, the sums of squares and, of dense rows, the largest term of each such sum.
 * `Scratch` takes three numbers for each column.
 */
export function measureChunk<T>(task: usize): void {
  const bytes = word(task, Word.Columns) * 8;
  const weights = weightsAt<T>(task, 0);
  let total: f64 = 0;
  let heaviest: usize = 0;
  for (let at: usize = 0; at < rowBytes<T>(task); at += sizeof<T>()) {
    total += <f64>load<T>(weights + at);
    if (load<T>(weights + at) > load<T>(weights + heaviest)) heaviest = at;
  }
  const sums = word(task, Word.Out) + 8;
  const origins = word(task, Word.Scratch);
  clear(sums, 3 * bytes);
  store<f64>(sums - 8, total);
  if (total === 0) return;
  if (isSparse(task)) addSparseRows<T>(task, heaviest, total, origins, sums);
  else addPanels<T>(task, heaviest, origins, sums);
  for (let at: usize = 0; at < bytes; at += 8) {
    const sum = load<f64>(sums + at);
    store<f64>(sums + at, load<f64>(origins + at) + sum / total);
    store<f64>(sums + bytes + at, max(0, load<f64>(sums + bytes + at) - sum * (sum / total)));
  }
}

function addPanels<T>(task: usize, originRow: usize, origins: usize, sums: usize): void {
  const columns = word(task, Word.Columns);
  const bytes = rowBytes<T>(task);
  const origin = panelAt(task, originRow & ~(LINE_BYTES - 1)) + (originRow % LINE_BYTES);
  const first = panelAt(task, 0);
  const panelBytes = panelAt(task, LINE_BYTES) - first;
  const weights = weightsAt<T>(task, 0);
  for (let column: usize = 0; column < columns; column++) {
    const from = <f64>load<T>(origin + column * LINE_BYTES);
    store<f64>(origins + column * 8, from);
    sumColumn<T>(
      first + column * LINE_BYTES,
      panelBytes,
      weights,
      bytes,
      from,
      sums + column * 8,
      columns * 8,
    );
  }
}

/** Down one column, with two sets of running sums so that no addition waits for the last. */
function sumColumn<T>(
  x: usize,
  panelBytes: usize,
  weights: usize,
  bytes: usize,
  origin: f64,
  sum: usize,
  toSquares: usize,
): void {
  const from = f64x2.splat(origin);
  const pair: usize = 2 * sizeof<T>();
  let sumA = zeros();
  let sumB = zeros();
  let squaresA = zeros();
  let squaresB = zeros();
  let peaks = zeros();
  for (const end = weights + bytes; weights < end; weights += LINE_BYTES, x += panelBytes) {
    for (let at: usize = 0; at < LINE_BYTES; at += 2 * pair) {
      const a = f64x2.sub(loadAs<T, f64>(x + at), from);
      const b = f64x2.sub(loadAs<T, f64>(x + at + pair), from);
      const weightedA = f64x2.mul(a, loadAs<T, f64>(weights + at));
      const weightedB = f64x2.mul(b, loadAs<T, f64>(weights + at + pair));
      sumA = f64x2.add(sumA, weightedA);
      sumB = f64x2.add(sumB, weightedB);
      squaresA = mulAdd<f64>(weightedA, a, squaresA);
      squaresB = mulAdd<f64>(weightedB, b, squaresB);
      peaks = f64x2.pmax(peaks, f64x2.pmax(f64x2.mul(weightedA, a), f64x2.mul(weightedB, b)));
    }
  }
  store<f64>(sum, sumLanes<f64>(f64x2.add(sumA, sumB)));
  store<f64>(sum + toSquares, sumLanes<f64>(f64x2.add(squaresA, squaresB)));
  store<f64>(sum + 2 * toSquares, max(f64x2.extract_lane(peaks, 0), f64x2.extract_lane(peaks, 1)));
}

function addSparseRows<T>(task: usize, originRow: usize, total: f64, origins: usize, sums: usize): void {
  const bytes = word(task, Word.Columns) * 8;
  const indices = word(task, Word.Indices);
  const cells = origins + bytes;
  const covered = cells + bytes;
  clear(origins, 3 * bytes);
  scatterRow<T>(task, originRow, origins);
  for (let row: usize = 0; row < rowBytes<T>(task); row += sizeof<T>()) {
    const weight = <f64>load<T>(weightsAt<T>(task, row));
    // Repeated entries must be added up before they are squared.
    scatterRow<T>(task, row, cells);
    for (
      let entry = firstEntry<T>(task, row), end = firstEntry<T>(task, row + sizeof<T>());
      entry < end;
      entry++
    ) {
      const at = <usize>load<u32>(indices + entry * 4) * 8;
      if (load<f64>(cells + at) === 0) continue;
      addCell(sums + at, bytes, weight, load<f64>(cells + at) - load<f64>(origins + at));
      addAt(covered + at, weight);
      store<f64>(cells + at, 0);
    }
  }
  for (let at: usize = 0; at < bytes; at += 8) {
    addCell(sums + at, bytes, total - load<f64>(covered + at), -load<f64>(origins + at));
  }
}

function scatterRow<T>(task: usize, row: usize, out: usize): void {
  for (
    let entry = firstEntry<T>(task, row), end = firstEntry<T>(task, row + sizeof<T>());
    entry < end;
    entry++
  ) {
    const column = <usize>load<u32>(word(task, Word.Indices) + entry * 4);
    addAt(out + column * 8, <f64>load<T>(word(task, Word.Values) + entry * sizeof<T>()));
  }
}

function addCell(sum: usize, toSquares: usize, weight: f64, distance: f64): void {
  addAt(sum, weight * distance);
  addAt(sum + toSquares, weight * distance * distance);
}
