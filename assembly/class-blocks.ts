// Each class's own curvature along a few directions, factored, and solves with it. src/solver/class-blocks.ts has the method.
//
// There are `Rank` directions, a multiple of eight, each of `Width` float64 numbers. `Projections` has the float32
// scores of `Rows` rows along them, row by row, and `Curvatures` one float32 for each row, class by class.
// `Ridge` and each class's factor are square, in float64. Tasks take the classes `First` up to `Last`.

import { factorAll, substitute } from "./cholesky";
import { clear, sumLanes, zeros } from "./lanes";
import { multiplyStrips } from "./outer";
import { BlockWord, GRAM_DEPTH, STRIP_BYTES, TILE_COLUMNS, Word } from "./protocol";
import { word } from "./task";
import { addScaled, dot, multiply } from "./vector";

/** A block is summed from about this many rows for each direction. */
const ROWS_PER_DIRECTION: f32 = 12;
/** Outweighs the rounding of a float32 Gram matrix. */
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
    addRows(
      task,
      part(task, BlockWord.Curvatures) + output * part(task, BlockWord.Rows) * 4,
      strips,
      triangle,
    );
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

/** Keeps rows in proportion to their curvature, by a running sum, and multiplies the kept ones out. */
function addRows(task: usize, curvatures: usize, strips: usize, triangle: usize): void {
  const rank = part(task, BlockWord.Rank);
  const bytes = part(task, BlockWord.Rows) * 4;
  let sums = zeros();
  for (let at: usize = 0; at < bytes; at += 16) sums = f32x4.add(sums, v128.load(curvatures + at));
  const level = <f32>sumLanes<f32>(sums) / (ROWS_PER_DIRECTION * <f32>rank);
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
    if (++depth < GRAM_DEPTH) continue;
    multiplyStrips<f32>(strips, rank, depth, triangle);
    depth = 0;
  }
  if (depth) multiplyStrips<f32>(strips, rank, depth, triangle);
}

/** Out = remainder · inverses ∘ g + V·(B⁻¹ − remainder)·Vᵀg for each class's g in `Model`. */
export function solveBlocks(task: usize): void {
  const rank = part(task, BlockWord.Rank);
  const width = part(task, BlockWord.Width);
  const directions = part(task, BlockWord.Directions);
  const along = word(task, Word.Scratch);
  const solved = along + rank * 8;
  for (let output = word(task, Word.First); output < word(task, Word.Last); output++) {
    const vector = word(task, Word.Model) + output * width * 8;
    const out = word(task, Word.Out) + output * width * 8;
    const remainder = load<f64>(part(task, BlockWord.Remainders) + output * 8);
    for (let index: usize = 0; index < rank; index++)
      store<f64>(along + index * 8, dot(directions + index * width * 8, vector, width));
    multiply(solved, 1, along, 0, rank);
    substitute(factorAt(task, output), rank, rank * 8, solved, solved + rank * 8, false);
    addScaled<f64>(solved, solved, -remainder, along, rank);
    multiply(out, remainder, vector, part(task, BlockWord.Inverses), width);
    for (let index: usize = 0; index < rank; index++)
      addScaled<f64>(out, out, load<f64>(solved + index * 8), directions + index * width * 8, width);
  }
}
