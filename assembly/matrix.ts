// The products that every operation is built from, for the panel at `offset`, or all panels, of a dense or a sparse chunk.

import {
  accumulateDense,
  accumulateDenseMoments,
  foldLanes,
  multiplyPanels,
  scoreDense,
  writeBiases,
} from "./dense";
import { clear } from "./lanes";
import { LINE_BYTES, Op, Word } from "./protocol";
import { accumulateSparse, accumulateSparseFour, scoreSparse, scoreSparseFour } from "./sparse";
import { isSparse, outputCount, panelAt, rowBytes, word } from "./task";

/** out = X·w + b, one line for each output. */
export function scorePanel<T>(task: usize, offset: usize, model: usize, out: usize): void {
  const outputs = outputCount(task);
  if (!isSparse(task)) scoreDense<T>(panelAt(task, offset), word(task, Word.Columns), model, outputs, out);
  else for (let next: usize = 0; next < outputs; next += 4) scoreGroup<T>(task, offset, model, next, out);
}

/** Sparse rows take outputs four at a time, where there are that many. The last four may overlap those before. */
function groupStart(next: usize, outputs: usize): usize {
  return outputs < 4 ? 0 : min(next, outputs - 4);
}

function scoreGroup<T>(task: usize, offset: usize, model: usize, next: usize, out: usize): void {
  const outputs = outputCount(task);
  const first = groupStart(next, outputs);
  if (outputs < 4) scoreSparse<T>(task, offset, model, outputs, out);
  else
    scoreSparseFour<T>(
      task,
      offset,
      model + first * (word(task, Word.Columns) + 1) * sizeof<T>(),
      out + first * LINE_BYTES,
    );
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

/** Writes the lines of scores of every `every`-th panel. Sparse rows go group by group, whose weights stay in cache. */
export function scoreChunk<T>(task: usize, every: usize, out: usize): void {
  const outputs = outputCount(task);
  const model = word(task, Word.Model);
  const outputBytes = (word(task, Word.Columns) + 1) * sizeof<T>();
  // A prediction finds bad cells by their scores.
  if (word(task, Word.Op) === Op.Sum && !hasWeights<T>(task)) {
    for (
      let offset: usize = 0;
      offset < rowBytes<T>(task);
      offset += every * LINE_BYTES, out += outputs * LINE_BYTES
    )
      writeBiases<T>(model, word(task, Word.Columns), outputs, out);
    return;
  }
  for (let next: usize = 0; next < (isSparse(task) ? outputs : 1); next += 4) {
    // Memory serves the weights far faster in order than entry by entry.
    for (let at = next * outputBytes; isSparse(task) && at < min(next + 4, outputs) * outputBytes; at += 64)
      load<u8>(model + at);
    let lines = out;
    for (
      let offset: usize = 0;
      offset < rowBytes<T>(task);
      offset += every * LINE_BYTES, lines += outputs * LINE_BYTES
    ) {
      if (isSparse(task)) scoreGroup<T>(task, offset, model, next, lines);
      else scorePanel<T>(task, offset, model, lines);
    }
  }
}

/** Most fits begin without any. */
export function hasWeights<T>(task: usize): bool {
  const model = word(task, Word.Model);
  const outputBytes = (word(task, Word.Columns) + 1) * sizeof<T>();
  for (let first = model; first < model + outputCount(task) * outputBytes; first += outputBytes)
    for (let at = first; at < first + outputBytes - sizeof<T>(); at += sizeof<T>())
      if (load<T>(at) !== 0) return true;
  return false;
}

/** out = [X 1]ᵀ·R, for lines as `scoreChunk` writes them. Sparse rows can also take the `squares` of their cells. */
export function multiplyChunk<T>(
  task: usize,
  every: usize,
  lines: usize,
  squares: bool,
  work: usize,
  out: usize,
): void {
  const outputs = outputCount(task);
  const columns = word(task, Word.Columns);
  const count = (rowBytes<T>(task) / LINE_BYTES + every - 1) / every;
  if (!isSparse(task)) {
    const first = panelAt(task, 0);
    multiplyPanels<T>(
      first,
      panelAt(task, every * LINE_BYTES) - first,
      count,
      columns,
      lines,
      outputs,
      work,
      out,
    );
    return;
  }
  const size: usize = outputs < 4 ? 1 : 4;
  for (let next: usize = 0; next < outputs; next += size) {
    const first = min(next, outputs - size);
    const sums = out + first * (columns + 1) * 8;
    clear(sums, size * (columns + 1) * 8);
    for (let panel: usize = 0; panel < count; panel++) {
      const own = lines + (panel * outputs + first) * LINE_BYTES;
      if (size === 1) accumulateSparse<T>(task, panel * every * LINE_BYTES, own, sums, squares);
      else accumulateSparseFour<T>(task, panel * every * LINE_BYTES, own, sums, squares);
    }
  }
}
