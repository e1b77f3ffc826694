// Σ u·uᵀ over clusters of consecutive rows, in float64. A cluster's score u is Σ r ⊗ [x 1], for the residuals r of
// every class but the first. `Operand` has a byte for each row that ends a cluster, or is 0 if each row is its own.
//
// `Out` gets a packed triangle. A cluster may reach into other chunks, so two scores follow it that are not in it:
// of the rows up to the first end, and of those after the last.

import { clear } from "./lanes";
import { differentiate, RESIDUALS, workBytes } from "./loss";
import { multiplyStrips, paddedWidth, rowOrigin } from "./outer";
import { GRAM_DEPTH, LINE_BYTES, STRIP_BYTES, TILE_COLUMNS, Word } from "./protocol";
import { addAt, firstEntry } from "./sparse";
import { weightsAt } from "./targets";
import { isSparse, outputCount, panelAt, word } from "./task";

export function sumScoreProducts(task: usize): void {
  const classes = word(task, Word.Classes);
  const width = word(task, Word.Columns) + 1;
  const size = paddedWidth((classes - 1) * width - 1);
  const ends = word(task, Word.Operand);
  const triangle = word(task, Word.Out);
  const head = triangle + size * (size + TILE_COLUMNS) * 4;
  const score = head + size * 8;
  const work = word(task, Word.Scratch);
  const residuals = work + RESIDUALS + (outputCount(task) - (classes - 1)) * LINE_BYTES;
  const curvatureLanes = work + workBytes(task);
  // Dense scores are gathered into strips. Sparse ones have a list of their entries, and a mark for each.
  const gathered = curvatureLanes + classes * 16;
  const marks = gathered + size * 4;
  clear(triangle, score + size * 8 - triangle);
  clear(marks, size * 4);

  let isHead = ends !== 0;
  let count: usize = 0;
  for (let row: usize = 0; row < word(task, Word.Rows); row++) {
    const offset = row * 8;
    const lane = offset % LINE_BYTES;
    if (lane === 0)
      differentiate<f64>(
        task,
        word(task, Word.Model),
        offset,
        weightsAt<f64>(task, offset),
        work,
        curvatureLanes,
      );
    for (let block: usize = 0; block < classes - 1; block++) {
      const residual = load<f64>(residuals + block * LINE_BYTES + lane);
      if (isSparse(task))
        count = addSparseScore(task, offset, residual, block * width, score, gathered, marks, count);
      else addDenseScore(panelAt(task, offset - lane) + lane, width - 1, residual, score + block * width * 8);
    }
    if (ends && !load<u8>(ends + row)) continue;
    if (isHead) {
      for (let at: usize = 0; at < size * 8; at += 16) v128.store(head + at, v128.load(score + at));
      clear(score, size * 8);
      isHead = false;
    } else if (isSparse(task)) {
      addSparseProduct(score, gathered, marks, count, size, triangle);
      count = 0;
    } else {
      moveToStrips(score, size, gathered + count * 32);
      if (++count < GRAM_DEPTH) continue;
      multiplyStrips<f64>(gathered, size, count, triangle);
      count = 0;
    }
  }
  if (count && !isSparse(task)) multiplyStrips<f64>(gathered, size, count, triangle);
}

function addDenseScore(row: usize, columns: usize, residual: f64, score: usize): void {
  for (let column: usize = 0; column < columns; column++)
    addAt(score + column * 8, residual * load<f64>(row + column * LINE_BYTES));
  addAt(score + columns * 8, residual);
}

function moveToStrips(score: usize, size: usize, strip: usize): void {
  for (let at = score; at < score + size * 8; at += 32, strip += STRIP_BYTES) {
    v128.store(strip, v128.load(at));
    v128.store(strip, v128.load(at, 16), 16);
  }
  clear(score, size * 8);
}

/** Adds to the block of the score that starts at `first`, and returns the new length of the list. */
function addSparseScore(
  task: usize,
  offset: usize,
  residual: f64,
  first: usize,
  score: usize,
  list: usize,
  marks: usize,
  count: usize,
): usize {
  const end = firstEntry<f64>(task, offset + 8);
  for (let entry = firstEntry<f64>(task, offset); entry <= end; entry++) {
    const isBias = entry === end;
    const index =
      first + (isBias ? word(task, Word.Columns) : <usize>load<u32>(word(task, Word.Indices) + entry * 4));
    addAt(score + index * 8, isBias ? residual : residual * load<f64>(word(task, Word.Values) + entry * 8));
    if (load<u32>(marks + index * 4)) continue;
    store<u32>(marks + index * 4, 1);
    store<u32>(list + count++ * 4, index);
  }
  return count;
}

/** Also clears the score and its marks. */
function addSparseProduct(
  score: usize,
  list: usize,
  marks: usize,
  count: usize,
  size: usize,
  triangle: usize,
): void {
  for (let left: usize = 0; left < count; left++) {
    const first = <usize>load<u32>(list + left * 4);
    const factor = load<f64>(score + first * 8);
    for (let right = left; right < count; right++) {
      const second = <usize>load<u32>(list + right * 4);
      const at = rowOrigin(min(first, second), size) + max(first, second);
      addAt(triangle + at * 8, factor * load<f64>(score + second * 8));
    }
    store<f64>(score + first * 8, 0);
    store<u32>(marks + first * 4, 0);
  }
}
