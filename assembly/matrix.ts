// The products that every operation is built from, for the panel at `offset` of a dense or a sparse chunk.

import { accumulateDense, accumulateDenseMoments, foldLanes, scoreDense } from "./dense";
import { LINE_BYTES, Word } from "./protocol";
import { accumulateSparse, scoreSparse } from "./sparse";
import { isSparse, outputCount, panelAt, word } from "./task";

/** out = X·w + b, one line for each output. */
export function scorePanel<T>(task: usize, offset: usize, model: usize, out: usize): void {
  if (isSparse(task)) scoreSparse<T>(task, offset, model, out);
  else scoreDense<T>(panelAt(task, offset), word(task, Word.Columns), model, outputCount(task), out);
}

/** Running sums by column. Dense panels add to a lane for each, until `finishSums`; sparse ones to the result. */
export function runningSums(task: usize, lanes: usize, result: usize): usize {
  return isSparse(task) ? result : lanes;
}

export function runningSumBytes(task: usize): usize {
  return isSparse(task) ? 8 : 16;
}

export function finishSums<T>(task: usize, lanes: usize, count: usize, result: usize): void {
  if (!isSparse(task)) foldLanes<T>(lanes, count, result);
}

/** sums += [X 1]ᵀ·r for each output's line of r. */
export function accumulatePanel<T>(task: usize, offset: usize, lines: usize, sums: usize): void {
  const columns = word(task, Word.Columns);
  if (!isSparse(task)) {
    accumulateDense<T>(panelAt(task, offset), columns, lines, outputCount(task), sums);
    return;
  }
  for (let output: usize = 0; output < outputCount(task); output++) {
    accumulateSparse<T>(task, offset, lines + output * LINE_BYTES, sums + output * (columns + 1) * 8, false);
  }
}

/** sums += Σ h·x by column of [X 1], and then Σ h·x² likewise. */
export function accumulateMoments<T>(task: usize, offset: usize, line: usize, sums: usize): void {
  const columns = word(task, Word.Columns);
  if (isSparse(task)) {
    accumulateSparse<T>(task, offset, line, sums, false);
    accumulateSparse<T>(task, offset, line, sums + (columns + 1) * 8, true);
  } else {
    accumulateDenseMoments<T>(panelAt(task, offset), columns, line, sums);
  }
}
