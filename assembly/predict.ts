// Predictions in float64, for a chunk or else for staged dense rows, which are read once and not worth packing.
// `Out` gets 0 if every score is finite, then the results, row-major.

import { addTo, clear, gatherAs, loadAs, mulAdd, sumLanes, zeros } from "./lanes";
import { log1pNonNegative, ones } from "./math";
import { scorePanel } from "./matrix";
import { LINE_BYTES, Prediction, Real, Word } from "./protocol";
import { likeliestClass, softmax } from "./softmax";
import { outputCount, real, word } from "./task";

const LINE_ROWS: usize = 16;

export function predictRows<T>(task: usize): void {
  const kind = <Prediction>word(task, Word.Mode);
  const classes = word(task, Word.Classes);
  const outputs = outputCount(task);
  const bytes = classes * LINE_BYTES;
  const rest = word(task, Word.Scratch);
  const scores = rest + LINE_BYTES;
  const probabilities = scores + bytes;
  const outputScores = probabilities - outputs * LINE_BYTES;
  const offsets = word(task, Word.Offsets);
  let out = word(task, Word.Out) + 8;
  let poison = zeros();
  for (let first: usize = 0; first < word(task, Word.Rows); first += LINE_ROWS) {
    clear(scores, bytes);
    if (word(task, Word.Chunk)) scoreChunkRows<T>(task, first, probabilities + bytes, outputScores);
    else if (word(task, Word.StagedBytes) === 4) scoreRows<f32>(task, first, outputScores);
    else scoreRows<f64>(task, first, outputScores);
    for (let lane: usize = 0; offsets && lane < LINE_BYTES; lane += 16) {
      addTo<f64>(outputScores + lane, v128.load(offsets + first * 8 + lane));
    }
    for (let at = outputScores; at < probabilities; at += 16) {
      poison = v128.or(poison, f64x2.sub(v128.load(at), v128.load(at)));
    }
    if (kind === Prediction.Scores) {
      out = writeRows(outputScores, outputs, out);
      continue;
    }
    softmax<f64>(scores, classes, 0, probabilities, rest);
    if (kind === Prediction.Probabilities) {
      out = writeRows(probabilities, classes, out);
    } else if (kind === Prediction.LogProbabilities) {
      log1pNonNegative<f64>(rest, rest, LINE_BYTES);
      for (let at: usize = 0; at < bytes; at += 16) {
        v128.store(scores + at, f64x2.sub(v128.load(scores + at), v128.load(rest + (at % LINE_BYTES))));
      }
      out = writeRows(scores, classes, out);
    } else {
      const threshold = f64x2.splat(real(task, Real.Cut));
      for (let lane: usize = 0; lane < LINE_BYTES; lane += 16) {
        const isPositive = f64x2.ge(v128.load(probabilities + LINE_BYTES + lane), threshold);
        const index =
          classes === 2 ? v128.and(ones<f64>(), isPositive) : likeliestClass<f64>(scores + lane, classes);
        v128.store(out + lane, index);
      }
      out += LINE_BYTES;
    }
  }
  store<f64>(word(task, Word.Out), sumLanes<f64>(poison));
}

/** Widens the scores of sixteen rows. A float32 panel has twice as many, so `work` keeps them for the next call. */
function scoreChunkRows<T>(task: usize, first: usize, work: usize, out: usize): void {
  const inLine = (first * sizeof<T>()) % LINE_BYTES;
  if (inLine === 0) scorePanel<T>(task, first * sizeof<T>(), word(task, Word.Model), work);
  for (let line: usize = 0; line < outputCount(task) * LINE_BYTES; line += LINE_BYTES) {
    for (let row: usize = 0; row < LINE_ROWS; row += 2) {
      v128.store(out + line + row * 8, loadAs<T, f64>(work + line + inLine + row * sizeof<T>()));
    }
  }
}

/** Writes one line of scores for each output, four rows at a time. The last row stands in for any past it. */
function scoreRows<S>(task: usize, first: usize, out: usize): void {
  const columns = word(task, Word.Columns);
  const stride = columns * sizeof<S>();
  const paired = (columns & ~1) * sizeof<S>();
  const lastRow = word(task, Word.StagedRows) + (word(task, Word.Rows) - 1) * stride;
  let row0 = word(task, Word.StagedRows) + first * stride;
  for (let lane: usize = 0; lane < LINE_BYTES && row0 <= lastRow; lane += 32, row0 += 4 * stride) {
    const row1 = min(row0 + stride, lastRow);
    const row2 = min(row1 + stride, lastRow);
    const row3 = min(row2 + stride, lastRow);
    let weights = word(task, Word.Model);
    for (let line = out + lane, end = line + outputCount(task) * LINE_BYTES; line < end; line += LINE_BYTES) {
      let sum0 = zeros();
      let sum1 = sum0;
      let sum2 = sum0;
      let sum3 = sum0;
      for (let at: usize = 0; at !== paired; at += 2 * sizeof<S>(), weights += 16) {
        const pair = v128.load(weights);
        sum0 = mulAdd<f64>(loadAs<S, f64>(row0 + at), pair, sum0);
        sum1 = mulAdd<f64>(loadAs<S, f64>(row1 + at), pair, sum1);
        sum2 = mulAdd<f64>(loadAs<S, f64>(row2 + at), pair, sum2);
        sum3 = mulAdd<f64>(loadAs<S, f64>(row3 + at), pair, sum3);
      }
      let low = addAcross(sum0, sum1);
      let high = addAcross(sum2, sum3);
      if (columns & 1) {
        low = mulAdd<f64>(gatherAs<S, f64>(row0 + paired, row1 - row0), v128.load64_splat(weights), low);
        high = mulAdd<f64>(gatherAs<S, f64>(row2 + paired, row3 - row2), v128.load64_splat(weights), high);
        weights += 8;
      }
      v128.store(line, f64x2.add(low, v128.load64_splat(weights)));
      v128.store(line, f64x2.add(high, v128.load64_splat(weights)), 16);
      weights += 8;
    }
  }
}

function addAcross(a: v128, b: v128): v128 {
  return f64x2.add(v128.shuffle<f64>(a, b, 0, 2), v128.shuffle<f64>(a, b, 1, 3));
}

/** Transposes `count` lines into rows at `out`, and returns their end. */
function writeRows(lines: usize, count: usize, out: usize): usize {
  for (let lane: usize = 0; lane < LINE_BYTES; lane += 16) {
    for (let line: usize = 0; line < count; line++) {
      const pair = v128.load(lines + line * LINE_BYTES + lane);
      v128.store64_lane(out + line * 8, pair, 0);
      v128.store64_lane(out + (count + line) * 8, pair, 1);
    }
    out += count * 16;
  }
  return out;
}
