// The fused pass: loss, gradient and diagonal curvature of a chunk, which is read from memory once.
// One output goes panel by panel. Several make matrix products of the whole chunk.

import { multiplyByClass } from "./class-sums";
import { accumulateDense, foldLanes, writeBiases } from "./dense";
import { clear, loadAs, mulAdd, sumLanes, zeros } from "./lanes";
import {
  addTotals,
  CURVATURE,
  classCurvaturesAt,
  differentiateScores,
  PRODUCTS,
  RESIDUALS,
  workBytes,
} from "./loss";
import {
  accumulateMoments,
  accumulatePanel,
  finishSums,
  hasWeights,
  multiplyChunk,
  runningSumBytes,
  runningSums,
  scoreChunk,
  scorePanel,
} from "./matrix";
import { LINE_BYTES, SumLevel, Total, Word } from "./protocol";
import { multiplyQuantised, scoreQuantised } from "./quantised";
import { accumulateSparse, addAt } from "./sparse";
import { weightsAt } from "./targets";
import { isSparse, outputCount, panelAt, rowBytes, word } from "./task";
import { directionScoresAt, takeStep, trailScoresAt, weighStep } from "./trail";

/** With fewer, the matrix product is as quick. */
const CLASSES_TO_GROUP: usize = 16;

export function sumChunk<T>(task: usize): void {
  const level = <SumLevel>word(task, Word.Mode);
  const outputs = outputCount(task);
  const curvatures = word(task, Word.Out) + Total.Count * 8;
  const result = curvatures + outputs * 8;
  const work = word(task, Word.Scratch);
  const curvatureLanes = work + workBytes(task);
  const rest = curvatureLanes + outputs * 16;
  clear(word(task, Word.Out), Total.Count * 8);
  clear(curvatureLanes, outputs * 16);
  clear(work + PRODUCTS, LINE_BYTES);
  if (level === SumLevel.Step) sumStep<T>(task, work, rest, result);
  else if (level >= SumLevel.Product) sumDirections<T>(task, rest, result);
  else if (outputs === 1 && level !== SumLevel.Change)
    sumPanels<T>(task, work, curvatureLanes, runningSums(task, rest, result), result);
  else sumLines<T>(task, work, curvatureLanes, rest, result);
  if (word(task, Word.IsToSumColumns)) sumColumns<T>(task, rest, result);
  for (let output: usize = 0; output < outputs; output++) {
    store<f64>(curvatures + output * 8, sumLanes<T>(v128.load(curvatureLanes + output * 16)));
  }
}

function sumPanels<T>(task: usize, work: usize, curvatureLanes: usize, sums: usize, result: usize): void {
  const level = <SumLevel>word(task, Word.Mode);
  const width = word(task, Word.Columns) + 1;
  const count: usize = level === SumLevel.Diagonal ? width * 3 : level === SumLevel.Gradient ? width : 0;
  const isScored = hasWeights<T>(task);
  clear(sums, (count + 3) * runningSumBytes(task));
  for (let offset: usize = 0; offset < rowBytes<T>(task); offset += LINE_BYTES) {
    if (isScored) scorePanel<T>(task, offset, word(task, Word.Model), work + RESIDUALS);
    else writeBiases<T>(word(task, Word.Model), width - 1, 1, work + RESIDUALS);
    addLoss<T>(task, offset, work + RESIDUALS, work, curvatureLanes);
    if (level >= SumLevel.Gradient) accumulatePanel<T>(task, offset, work + RESIDUALS, sums);
    if (level === SumLevel.Diagonal)
      accumulateMoments<T>(task, offset, work + CURVATURE, sums + width * runningSumBytes(task));
  }
  finishSums<T>(task, sums, count, result);
}

function sumLines<T>(task: usize, work: usize, curvatureLanes: usize, lines: usize, result: usize): void {
  const level = <SumLevel>word(task, Word.Mode);
  const outputs = outputCount(task);
  const width = word(task, Word.Columns) + 1;
  const bytes = rowBytes<T>(task);
  const rowCurvatures = lines + outputs * bytes;
  const rest = rowCurvatures + bytes;
  const isStep = word(task, Word.Operand) !== 0;
  if (level !== SumLevel.Change) scoreChunk<T>(task, 1, lines);
  else if (!isStep) scoreQuantised<T>(task, rest, lines);
  for (let offset: usize = 0; offset < bytes; offset += LINE_BYTES) {
    if (isStep) takeStep<T>(task, offset, lines + offset * outputs);
    addLoss<T>(task, offset, lines + offset * outputs, work, curvatureLanes);
    copy(rowCurvatures + offset, work + CURVATURE, LINE_BYTES);
    if (level === SumLevel.ClassMoments)
      copy(lines + offset * outputs, classCurvaturesAt(task, work), outputs * LINE_BYTES);
  }
  if (level === SumLevel.Loss) return;
  if (level === SumLevel.Change) multiplyQuantised<T>(task, lines, rest, result);
  else if (
    level === SumLevel.Diagonal &&
    outputs >= CLASSES_TO_GROUP &&
    !isSparse(task) &&
    !hasWeights<T>(task)
  )
    multiplyByClass<T>(task, lines, rest, result);
  else multiplyChunk<T>(task, 1, lines, false, rest, result);
  const moments = result + outputs * width * 8;
  if (level === SumLevel.ClassMoments) multiplyChunk<T>(task, 1, lines, true, rest, moments);
  if (level !== SumLevel.Diagonal) return;
  const sums = runningSums(task, rest, moments);
  clear(sums, (2 * width + 3) * runningSumBytes(task));
  for (let offset: usize = 0; offset < bytes; offset += LINE_BYTES)
    accumulateMoments<T>(task, offset, rowCurvatures + offset, sums);
  finishSums<T>(task, sums, 2 * width, moments);
}

/** After the moments, Σ s·x by column of [X 1], while the chunk is still in the cache. */
function sumColumns<T>(task: usize, lanes: usize, result: usize): void {
  const columns = word(task, Word.Columns);
  const out = result + (outputCount(task) + 2) * (columns + 1) * 8;
  const sums = runningSums(task, lanes, out);
  clear(sums, (columns + 4) * runningSumBytes(task));
  for (let offset: usize = 0; offset < rowBytes<T>(task); offset += LINE_BYTES) {
    if (isSparse(task)) accumulateSparse<T>(task, offset, weightsAt<T>(task, offset), sums, false);
    else accumulateDense<T>(panelAt(task, offset), columns, weightsAt<T>(task, offset), 1, sums);
  }
  finishSums<T>(task, sums, columns + 1, out);
}

/** Turns a panel's scores into residuals. A trail keeps both, and for `SumLevel.Change` the lines hold their changes. */
function addLoss<T>(task: usize, offset: usize, lines: usize, work: usize, curvatureLanes: usize): void {
  const weights = weightsAt<T>(task, offset);
  const bytes = word(task, Word.Trail) ? outputCount(task) * LINE_BYTES : 0;
  const scores = trailScoresAt(task, offset);
  const residuals = scores + bytes;
  const isChange = i32x4.splat(-(<i32>(word(task, Word.Mode) === SumLevel.Change)));
  const isAdded = word(task, Word.Operand) ? zeros() : isChange;
  for (let at: usize = 0; at < bytes; at += 16) {
    const score = v128.add<T>(v128.load(lines + at), v128.and(v128.load(scores + at), isAdded));
    v128.store(lines + at, score);
    v128.store(scores + at, score);
  }
  differentiateScores<T>(task, offset, weights, lines, work, curvatureLanes);
  addTotals<T>(task, offset, weights, work, word(task, Word.Out));
  if (word(task, Word.Kept)) keepCurvatures<T>(task, offset, classCurvaturesAt(task, work));
  for (let at: usize = 0; at < bytes; at += 16) {
    const residual = v128.load(lines + at);
    v128.store(lines + at, v128.sub<T>(residual, v128.and(v128.load(residuals + at), isChange)));
    v128.store(residuals + at, residual);
  }
}

function sumStep<T>(task: usize, work: usize, lanes: usize, result: usize): void {
  const count: usize = 3 * outputCount(task) + 2;
  if (word(task, Word.Model)) scoreQuantised<T>(task, lanes, directionScoresAt<T>(task, 0));
  clear(lanes, count * 16);
  weighStep<T>(task, work, lanes);
  foldLanes<T>(lanes, count, result);
}

function keepCurvatures<T>(task: usize, offset: usize, lines: usize): void {
  let out = word(task, Word.Kept) + (offset / sizeof<T>()) * 4;
  for (const end = lines + outputCount(task) * LINE_BYTES; lines < end; lines += LINE_BYTES) {
    for (let at: usize = 0; at < (LINE_BYTES / sizeof<T>()) * 4; at += 16)
      v128.store(out + at, loadAs<T, f32>(lines + at * (sizeof<T>() / 4)));
    out += word(task, Word.KeptStride);
  }
}

function sumDirections<T>(task: usize, lines: usize, result: usize): void {
  const outputs = outputCount(task);
  const every = word(task, Word.First);
  const kept = word(task, Word.Kept);
  const isRough = word(task, Word.Quantised) !== 0;
  const work = lines + outputs * rowBytes<T>(task);
  if (isRough) scoreQuantised<T>(task, work, lines);
  else scoreChunk<T>(task, every, lines);
  let line = lines;
  for (let offset: usize = 0; offset < rowBytes<T>(task); offset += every * LINE_BYTES) {
    const weights = weightsAt<T>(task, offset);
    let squares = zeros();
    for (let output: usize = 0; output < outputs; output++, line += LINE_BYTES) {
      for (let at: usize = 0; kept && at < LINE_BYTES; at += sizeof<T>()) {
        // What the rows that pad a panel hold depends on whether it has stayed in memory.
        const score = load<T>(weights + at) === 0 ? <f32>0 : <f32>load<T>(line + at);
        store<f32>(kept + (((offset + at) / sizeof<T>()) * outputs + output) * 4, score);
      }
      for (let lane: usize = 0; lane < LINE_BYTES; lane += 16) {
        const weighted = v128.mul<T>(v128.load(line + lane), v128.load(weights + lane));
        squares = mulAdd<T>(weighted, v128.load(line + lane), squares);
        v128.store(line + lane, weighted);
      }
    }
    addAt(word(task, Word.Out) + Total.Loss * 8, sumLanes<T>(squares));
  }
  if (kept) return;
  if (isRough) multiplyQuantised<T>(task, lines, work, result);
  else multiplyChunk<T>(task, every, lines, false, work, result);
}

function copy(out: usize, from: usize, bytes: usize): void {
  for (let at: usize = 0; at < bytes; at += 16) v128.store(out + at, v128.load(from + at));
}
