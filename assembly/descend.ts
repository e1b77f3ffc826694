// A chunk's run of mini-batches.

import { addTo, laneCount, laneIndices, mulAdd, splat, sumLanes, zeros } from "./lanes";
import { stepTouched, touchRows } from "./lazy";
import { differentiate, RESIDUALS, SHORTFALL, workBytes } from "./loss";
import { accumulatePanel, finishSums, runningSums } from "./matrix";
import { DescentReal, DescentWord, LINE_BYTES, Word } from "./protocol";
import { addAt } from "./sparse";
import { weightsAt } from "./targets";
import { isSparse, outputCount, panelAt, rowBytes, word } from "./task";
import { get, set, step } from "./update";
import { convert } from "./vector";

/** Longer panels are runs of their own, which the processor fetches ahead. */
const SHORT_PANEL_COLUMNS: usize = 64;

/**
 * Runs through the chunk's panels in the order at `Operand`, and steps whenever a batch is full or the epoch ends.
 * `Mode` says whether that is shuffled. `Out` is the descent's state. A batch that is still open stays in the running sums for the next chunk.
 */
export function descendChunk<T>(task: usize): void {
  const state = word(task, Word.Out);
  const outputs = outputCount(task);
  const length = outputs * (word(task, Word.Columns) + 1);
  const batchWeights = word(task, Word.Scratch);
  const work = batchWeights + LINE_BYTES;
  const anchorWork = work + workBytes(task);
  const unusedLanes = anchorWork + workBytes(task);
  const gradient = get(state, DescentWord.Gradient);
  const sums = runningSums(task, unusedLanes + outputs * 16, gradient);
  const anchor = get(state, DescentWord.Anchor);
  const batchSize = get(state, DescentWord.BatchSize);
  let rowsInBatch = get(state, DescentWord.RowsInBatch);
  let rowsLeft = get(state, DescentWord.RowsLeft);
  let shortfall = zeros();

  // Memory serves a chunk far faster in order than panel by shuffled panel, so it is fetched into cache first.
  if (!isSparse(task) && word(task, Word.Mode) && word(task, Word.Columns) < SHORT_PANEL_COLUMNS) {
    const end = panelAt(task, rowBytes<T>(task) - LINE_BYTES);
    for (let at = word(task, Word.Chunk); at < end; at += 64) load<u8>(at);
  }
  for (let index: usize = 0; index < rowBytes<T>(task) / LINE_BYTES; index++) {
    const offset = <usize>load<u32>(word(task, Word.Operand) + index * 4) * LINE_BYTES;
    const rows = min(LINE_BYTES / sizeof<T>(), word(task, Word.Rows) - offset / sizeof<T>());
    for (let first: usize = 0; first < rows; ) {
      const count = min(rows - first, batchSize - rowsInBatch);
      let weights = weightsAt<T>(task, offset);
      if (count < rows) weights = keepRows<T>(weights, first, first + count, batchWeights);
      if (isSparse(task))
        touchRows<T>(task, state, offset + first * sizeof<T>(), offset + (first + count) * sizeof<T>());
      differentiate<T>(task, word(task, Word.Model), offset, weights, work, unusedLanes);
      shortfall = inline.always(addProducts<T>(work + SHORTFALL, weights, shortfall));
      if (anchor) {
        differentiate<T>(task, anchor, offset, weights, anchorWork, unusedLanes);
        for (let at = RESIDUALS; at < RESIDUALS + outputs * LINE_BYTES; at += 16) {
          addTo<T>(work + at, v128.neg<T>(v128.load(anchorWork + at)));
        }
      }
      accumulatePanel<T>(task, offset, work + RESIDUALS, sums);
      first += count;
      rowsInBatch += count;
      rowsLeft -= count;
      if (rowsInBatch < batchSize && rowsLeft > 0) continue;
      if (isSparse(task)) {
        stepTouched<T>(task, state, rowsInBatch, rowsLeft === 0);
      } else {
        finishSums<T>(task, sums, length, gradient);
        step(state, <f64>rowsInBatch, 0, 0);
        convert<T>(word(task, Word.Model), get(state, DescentWord.Weights), length);
      }
      rowsInBatch = 0;
    }
  }
  set(state, DescentWord.RowsInBatch, rowsInBatch);
  set(state, DescentWord.RowsLeft, rowsLeft);
  addAt(state + DescentReal.Shortfall * 8, sumLanes<T>(shortfall));
}

function addProducts<T>(a: usize, b: usize, sum: v128): v128 {
  for (let lane: usize = 0; lane < LINE_BYTES; lane += 16)
    sum = mulAdd<T>(v128.load(a + lane), v128.load(b + lane), sum);
  return sum;
}

/** Copies a line of weights to `out`, with 0 outside the rows `first` up to `last`. */
function keepRows<T>(weights: usize, first: usize, last: usize, out: usize): usize {
  let rows = laneIndices<T>();
  for (let lane: usize = 0; lane < LINE_BYTES; lane += 16) {
    const isKept = v128.and(v128.ge<T>(rows, splat<T>(<f64>first)), v128.lt<T>(rows, splat<T>(<f64>last)));
    v128.store(out + lane, v128.and(v128.load(weights + lane), isKept));
    rows = v128.add<T>(rows, splat<T>(<f64>laneCount<T>()));
  }
  return out;
}
