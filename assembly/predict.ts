// Predictions in float64, for a chunk or else for staged dense rows, which are read once and not worth packing.
// `Out` gets 0 if every score is finite, then the results, row-major. `Operand` has room for four rows.

import { addAcross, addTo, clear, gatherAs, loadAs, mulAdd, One, sumLanes, Two, zeros } from "./lanes";
import { log1pNonNegative, ones } from "./math";
import { scoreChunk } from "./matrix";
import { LINE_BYTES, Prediction, Real, Word } from "./protocol";
import { likeliestClass, softmax } from "./softmax";
import { outputCount, real, word } from "./task";
import { widen } from "./vector";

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
  if (word(task, Word.Chunk)) scoreChunk<T>(task, 1, probabilities + bytes);
  for (let first: usize = 0; first < word(task, Word.Rows); first += LINE_ROWS) {
    clear(scores, bytes);
    if (word(task, Word.Chunk)) widenScores<T>(task, first, probabilities + bytes, outputScores);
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

/** Widens the scores of sixteen rows, from the lines of the whole chunk. A float32 panel has twice as many. */
function widenScores<T>(task: usize, first: usize, lines: usize, out: usize): void {
  const inLine = (first * sizeof<T>()) % LINE_BYTES;
  const work = lines + (first * sizeof<T>() - inLine) * outputCount(task);
  for (let line: usize = 0; line < outputCount(task) * LINE_BYTES; line += LINE_BYTES) {
    for (let row: usize = 0; row < LINE_ROWS; row += 2) {
      v128.store(out + line + row * 8, loadAs<T, f64>(work + line + inLine + row * sizeof<T>()));
    }
  }
}

/** Writes one line of scores for each output, four rows at a time. The last row stands in for any past it. */
function scoreRows<S>(task: usize, first: usize, out: usize): void {
  const columns = word(task, Word.Columns);
  const outputs = outputCount(task);
  const stride = columns * sizeof<S>();
  const lastRow = word(task, Word.StagedRows) + (word(task, Word.Rows) - 1) * stride;
  let row = word(task, Word.StagedRows) + first * stride;
  for (const end = out + LINE_BYTES; out < end && row <= lastRow; out += 32, row += 4 * stride) {
    if (outputs === 1) {
      scoreFour<S, One>(row, lastRow, columns, word(task, Word.Model), out);
      continue;
    }
    // Several outputs share the work of widening.
    const last = min(lastRow - row, 3 * stride);
    const wide = sizeof<S>() === 4 ? word(task, Word.Operand) : row;
    if (sizeof<S>() === 4) widen(wide, row, last + stride);
    const lastWide = wide + last * (8 / sizeof<S>());
    for (let output: usize = 0; output < outputs; output += 2) {
      const weights = word(task, Word.Model) + output * (columns + 1) * 8;
      const line = out + output * LINE_BYTES;
      if (output + 1 < outputs) scoreFour<f64, Two>(wide, lastWide, columns, weights, line);
      else scoreFour<f64, One>(wide, lastWide, columns, weights, line);
    }
  }
}

function scoreFour<S, Outputs>(
  row0: usize,
  lastRow: usize,
  columns: usize,
  weights: usize,
  out: usize,
): void {
  const isPair = sizeof<Outputs>() === 2;
  const stride = columns * sizeof<S>();
  const row1 = min(row0 + stride, lastRow);
  const row2 = min(row1 + stride, lastRow);
  const row3 = min(row2 + stride, lastRow);
  const toSecond = (columns + 1) * 8;
  const paired = (columns & ~1) * sizeof<S>();
  let a0 = zeros();
  let a1 = a0;
  let a2 = a0;
  let a3 = a0;
  let b0 = a0;
  let b1 = a0;
  let b2 = a0;
  let b3 = a0;
  for (let at: usize = 0; at !== paired; at += 2 * sizeof<S>(), weights += 16) {
    const a = v128.load(weights);
    const b = isPair ? v128.load(weights + toSecond) : a;
    let cells = loadAs<S, f64>(row0 + at);
    a0 = mulAdd<f64>(cells, a, a0);
    if (isPair) b0 = mulAdd<f64>(cells, b, b0);
    cells = loadAs<S, f64>(row1 + at);
    a1 = mulAdd<f64>(cells, a, a1);
    if (isPair) b1 = mulAdd<f64>(cells, b, b1);
    // Never true. Without a branch here, V8 loads all the vectors first and runs out of registers.
    if (isPair && weights === 0) break;
    cells = loadAs<S, f64>(row2 + at);
    a2 = mulAdd<f64>(cells, a, a2);
    if (isPair) b2 = mulAdd<f64>(cells, b, b2);
    cells = loadAs<S, f64>(row3 + at);
    a3 = mulAdd<f64>(cells, a, a3);
    if (isPair) b3 = mulAdd<f64>(cells, b, b3);
  }
  for (let output: usize = 0; output < sizeof<Outputs>(); output++, weights += toSecond, out += LINE_BYTES) {
    let low = output ? addAcross(b0, b1) : addAcross(a0, a1);
    let high = output ? addAcross(b2, b3) : addAcross(a2, a3);
    if (columns & 1) {
      low = mulAdd<f64>(gatherAs<S, f64>(row0 + paired, row1 - row0), v128.load64_splat(weights), low);
      high = mulAdd<f64>(gatherAs<S, f64>(row2 + paired, row3 - row2), v128.load64_splat(weights), high);
    }
    const bias = v128.load64_splat(weights + (columns & 1) * 8);
    v128.store(out, f64x2.add(low, bias));
    v128.store(out, f64x2.add(high, bias), 16);
  }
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
