// Each class's own curvature along a few directions, factored, and solves with it. src/solver/class-blocks.ts has the method.
//
// There are `Rank` directions, a multiple of 32, as the rows of float32 `Panels`. They are divided by `Scales`,
// which makes them unit vectors whatever the data's range. `Projections` has the float32 scores of `Rows` rows
// along them, row by row, and `Curvatures` one float32 for each row, class by class.
// The first is 0, and each class puts its own in that place: from a model of `OwnDirections`, with `OwnProjections`
// row by row and one number of `OwnRidges`.
// `Ridge` and each class's factor are square, in float64. Tasks take the classes `First` up to `Last`.

import { factorAll, substitute } from "./cholesky";
import { multiplyPanels, scoreDense } from "./dense";
import { clear, roundUp, sumLanes, zeros } from "./lanes";
import { multiplyStrips } from "./outer";
import {
  BlockWord,
  GRAM_DEPTH,
  LINE_BYTES,
  listBytes,
  MOST_PANEL_ROWS,
  SOLVED_TOGETHER,
  STRIP_BYTES,
  TILE_COLUMNS,
  Word,
} from "./protocol";
import { word } from "./task";
import { addScaled, convert, dot, multiply } from "./vector";

/** Outweighs the rounding of float32. */
const DAMPING = 1e-6;

function part(task: usize, name: BlockWord): usize {
  return load<u32>(word(task, Word.Operand) + name * 4);
}

function factorAt(task: usize, output: usize): usize {
  return part(task, BlockWord.Factors) + output * part(task, BlockWord.Rank) * part(task, BlockWord.Rank) * 8;
}

export function buildBlocks(task: usize): void {
  const rank = part(task, BlockWord.Rank);
  const strips = word(task, Word.Scratch);
  const triangle = strips + (rank / 8) * STRIP_BYTES;
  for (let output = word(task, Word.First); output < word(task, Word.Last); output++) {
    clear(triangle, rank * (rank + TILE_COLUMNS) * 2);
    store<f32>(triangle, <f32>load<f64>(part(task, BlockWord.OwnRidges) + output * 8));
    addRows(task, output, strips, triangle);
    const matrix = factorAt(task, output);
    for (let row: usize = 0, from = triangle; row < rank; row++) {
      const start = row & ~(TILE_COLUMNS - 1);
      const at = (row * rank + start) * 8;
      addScaled<f32>(matrix + at, part(task, BlockWord.Ridge) + at, 1, from, rank - start);
      const diagonal = matrix + (row * rank + row) * 8;
      store<f64>(diagonal, load<f64>(diagonal) * (1 + DAMPING));
      from += (rank - start) * 4;
    }
    factorAll(matrix, rank, rank * 8, 1e-200);
  }
}

/** Keeps about `SampledRows` rows, in proportion to their curvature, by a running sum, and multiplies the kept ones out. */
function addRows(task: usize, output: usize, strips: usize, triangle: usize): void {
  const rank = part(task, BlockWord.Rank);
  const bytes = part(task, BlockWord.Rows) * 4;
  const curvatures = part(task, BlockWord.Curvatures) + output * bytes;
  let sums = zeros();
  for (let at: usize = 0; at < bytes; at += 16) sums = f32x4.add(sums, v128.load(curvatures + at));
  const level = <f32>sumLanes<f32>(sums) / <f32>part(task, BlockWord.SampledRows);
  let credit = level / 2;
  let depth: usize = 0;
  for (let at: usize = 0; at < bytes && level > 0; at += 4) {
    const curvature = load<f32>(curvatures + at);
    if (curvature < level) {
      credit += curvature;
      if (credit < level) continue;
      credit -= level;
    }
    const root = f32x4.splat(sqrt(max(curvature, level)));
    const row = part(task, BlockWord.Projections) + at * rank;
    for (let from = row, to = strips + depth * 32; from < row + rank * 4; from += 32, to += STRIP_BYTES) {
      v128.store(to, f32x4.mul(root, v128.load(from)));
      v128.store(to, f32x4.mul(root, v128.load(from, 16)), 16);
    }
    const own = part(task, BlockWord.OwnProjections) + at * word(task, Word.Classes) + output * 4;
    store<f32>(strips + depth * 32, f32x4.extract_lane(root, 0) * load<f32>(own));
    if (++depth < GRAM_DEPTH) continue;
    multiplyStrips<f32>(strips, rank, depth, triangle);
    depth = 0;
  }
  if (depth) multiplyStrips<f32>(strips, rank, depth, triangle);
}

/** Out = S·(remainder + V·(B⁻¹ − remainder)·Vᵀ)·S·g for each class's g in `Model`, where S is `Scales`. */
export function solveBlocks(task: usize): void {
  for (let first = word(task, Word.First); first < word(task, Word.Last); first += SOLVED_TOGETHER)
    solveGroup(task, first, min(SOLVED_TOGETHER, word(task, Word.Last) - first));
}

function solveGroup(task: usize, first: usize, count: usize): void {
  const rank = part(task, BlockWord.Rank);
  const width = part(task, BlockWord.Width);
  const scales = part(task, BlockWord.Scales);
  const vectors = word(task, Word.Model) + first * width * 8;
  const out = word(task, Word.Out) + first * width * 8;
  const directions = part(task, BlockWord.OwnDirections) + first * width * 8;
  const isFactored = part(task, BlockWord.Factors) !== 0;
  // The product takes two outputs or more.
  const outputs = max<usize>(count, 2);
  const panelCount = rank / MOST_PANEL_ROWS;
  const stride = listBytes(width - 1) + (width - 1) * LINE_BYTES;
  const panels = part(task, BlockWord.Panels) + listBytes(width - 1);
  const moves = word(task, Word.Scratch);
  const solved = moves + roundUp(count, 2) * 8;
  const lines = solved + rank * 8;
  const products = lines + outputs * rank * 8;
  const marks = products + (outputs * width + 4) * 8;

  // The last direction is the bias. The panels leave it out, and its scale is 0.
  for (let at: usize = 0; at < count * width * 8; at += width * 8)
    multiply(out + at, 1, vectors + at, scales, width);
  convert<f32>(products, out, count * width);
  for (let panel: usize = 0; panel < panelCount; panel++)
    scoreDense<f32>(
      panels + panel * stride,
      width - 1,
      products,
      outputs,
      lines + panel * outputs * LINE_BYTES,
    );
  for (let output: usize = 0; output < count; output++) {
    const own = lines + output * LINE_BYTES;
    const at = output * width * 8;
    const bias = at + width * 8 - 8;
    clear(solved, rank * 8);
    const remainder = (DAMPING - 1) * remainderOf(task, first + output);
    if (isFactored) {
      const along = dot(directions + at, vectors + at, width);
      addLines(solved, 1, own, outputs, panelCount);
      store<f64>(solved, along);
      store<f64>(lines - 8, part(task, BlockWord.HasBias) ? load<f64>(vectors + bias) : 0);
      substitute(factorAt(task, first + output), rank, rank * 8, solved, lines, false);
      store<f64>(out + bias, load<f64>(lines - 8));
      store<f64>(moves + output * 8, load<f64>(solved) + remainder * along);
    }
    addLines(solved, remainder, own, outputs, panelCount);
    for (let panel: usize = 0; panel < panelCount; panel++)
      convert<f32>(own + panel * outputs * LINE_BYTES, solved + panel * 2 * LINE_BYTES, MOST_PANEL_ROWS);
  }
  multiplyPanels<f32>(panels, stride, panelCount, width - 1, lines, outputs, marks, products);
  for (let output: usize = 0; output < count; output++) {
    const at = output * width * 8;
    addScaled<f64>(out + at, products + at, remainderOf(task, first + output), out + at, width - 1);
    multiply(out + at, 1, out + at, scales, width - 1);
    if (isFactored)
      addScaled<f64>(out + at, out + at, load<f64>(moves + output * 8), directions + at, width - 1);
  }
}

/** Adds a multiple of one output's lines to float64 numbers. */
function addLines(out: usize, factor: f64, line: usize, outputs: usize, panelCount: usize): void {
  for (; panelCount--; out += 2 * LINE_BYTES, line += outputs * LINE_BYTES)
    addScaled<f32>(out, out, factor, line, MOST_PANEL_ROWS);
}

function remainderOf(task: usize, output: usize): f64 {
  return load<f64>(part(task, BlockWord.Remainders) + output * 8);
}
