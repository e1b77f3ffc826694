// A = UᵀU in place, in the upper triangle of a row-major float64 matrix, a block of rows at a time.
// `size` is a multiple of four, and `stride` is in bytes.

import { mulAdd } from "./lanes";
import { CHOLESKY_BLOCK, Word } from "./protocol";
import { word } from "./task";
import { addTile } from "./tile";
import { addScaled, dot, multiply } from "./vector";

/** Finishes the rows of the block at `first`. A pivot below `least` is raised to it, so this cannot fail. */
export function factorBlock(matrix: usize, size: usize, stride: usize, first: usize, least: f64): void {
  const last = min(first + CHOLESKY_BLOCK, size);
  for (let group = first; group < last; group += 4) {
    subtractRows(matrix, size, stride, first, group - first, group);
    for (let row = group; row < group + 4; row++) {
      const tail = matrix + row * stride + row * 8;
      for (let above = tail - (row - group) * stride; above < tail; above += stride) {
        addScaled<f64>(tail, tail, -load<f64>(above), above, size - row);
      }
      const pivot = load<f64>(tail);
      // The rest of a row whose pivot is lost is rounding noise, which dividing would only magnify.
      multiply(tail, pivot > least ? 1 / sqrt(pivot) : 0, tail, 0, size - row);
      store<f64>(tail, sqrt(max(pivot, least)));
    }
  }
}

/** The whole factorisation, on one thread. */
export function factorAll(matrix: usize, size: usize, stride: usize, least: f64): void {
  for (let pivot: usize = 0; pivot < size; pivot += CHOLESKY_BLOCK) {
    factorBlock(matrix, size, stride, pivot, least);
    for (let row = pivot + CHOLESKY_BLOCK; row < size; row += 4)
      subtractRows(matrix, size, stride, pivot, CHOLESKY_BLOCK, row);
  }
}

/** Updates a factor for the matrix whose row and column `index` are the identity's, by Givens rotations. */
export function dropUnknown(matrix: usize, size: usize, stride: usize, index: usize): void {
  const dropped = matrix + index * stride;
  for (let row = index + 1; row < size; row++) {
    const own = matrix + row * stride;
    const pivot = load<f64>(own + row * 8);
    const other = load<f64>(dropped + row * 8);
    const length = sqrt(pivot * pivot + other * other);
    const cosine = f64x2.splat(pivot / length);
    const sine = f64x2.splat(other / length);
    for (let at = row * 8; at < size * 8; at += 16) {
      const kept = v128.load(own + at);
      const rest = v128.load(dropped + at);
      v128.store(own + at, mulAdd<f64>(cosine, kept, f64x2.mul(sine, rest)));
      v128.store(dropped + at, f64x2.sub(f64x2.mul(cosine, rest), f64x2.mul(sine, kept)));
    }
  }
  for (let row: usize = 0; row <= index; row++)
    store<f64>(matrix + row * stride + index * 8, row === index ? 1 : 0);
}

/** Subtracts the finished block at `Pivot` from the rows `First` up to `Last`. */
export function eliminate(task: usize): void {
  const size = word(task, Word.Rows);
  const stride = word(task, Word.Columns) * 8;
  for (let row = word(task, Word.First); row < word(task, Word.Last); row += 4) {
    subtractRows(word(task, Word.Operand), size, stride, word(task, Word.Pivot), CHOLESKY_BLOCK, row);
  }
}

/** Subtracts `depth` finished rows, from `first`, from the four rows at `row`. */
function subtractRows(
  matrix: usize,
  size: usize,
  stride: usize,
  first: usize,
  depth: usize,
  row: usize,
): void {
  const block = matrix + first * stride;
  for (let column = row; column < size; column += 4) {
    addTile<f64>(
      block + row * 8,
      block + column * 8,
      stride,
      depth,
      -1,
      matrix + row * stride + column * 8,
      stride,
    );
  }
}

/** With `Mode` 1, solves only U·x = b. Otherwise solves UᵀU·x = b in place, for the vectors `First` up to `Last` of those that follow each other at `Out`. */
export function solveFactored(task: usize): void {
  const size = word(task, Word.Rows);
  const vectors = word(task, Word.Out) + word(task, Word.First) * size * 8;
  const end = word(task, Word.Out) + word(task, Word.Last) * size * 8;
  substitute(
    word(task, Word.Operand),
    size,
    word(task, Word.Columns) * 8,
    vectors,
    end,
    word(task, Word.Mode) !== 0,
  );
}

export function substitute(
  matrix: usize,
  size: usize,
  stride: usize,
  vectors: usize,
  end: usize,
  isBackOnly: bool,
): void {
  for (let row: usize = isBackOnly ? size : 0; row < size; row++) {
    const diagonal = matrix + row * stride + row * 8;
    for (let x = vectors + row * 8; x < end; x += size * 8) {
      const value = load<f64>(x) / load<f64>(diagonal);
      store<f64>(x, value);
      addScaled<f64>(x + 8, x + 8, -value, diagonal + 8, size - row - 1);
    }
  }
  for (let row = size; row-- > 0; ) {
    const diagonal = matrix + row * stride + row * 8;
    for (let x = vectors + row * 8; x < end; x += size * 8) {
      store<f64>(x, (load<f64>(x) - dot(x + 8, diagonal + 8, size - row - 1)) / load<f64>(diagonal));
    }
  }
}
