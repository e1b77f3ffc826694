// A symmetric matrix in kernel memory: assembled from Gram blocks, factored in place, then solved against.

import { CHOLESKY_BLOCK, Op, Word } from "../../assembly/protocol.ts";
import { roundUp } from "./heap.ts";
import type { Steps } from "./steps.ts";
import { type Share, shareRange } from "./sweep.ts";
import type { Vector, Workspace } from "./workspace.ts";

type Work = Omit<Share, "prepare"> & { op: Op; mode?: number };

const ROWS_PER_TASK = 32;
/** Vectors that are solved together read the matrix once. */
const VECTORS_PER_TASK = 6;

export class SymmetricMatrix {
  /** The size, padded with rows of the identity. */
  readonly paddedSize: number;
  readonly #workspace: Workspace;
  readonly #entries: Vector;
  readonly #stride: number;

  constructor(workspace: Workspace, size: number) {
    this.#workspace = workspace;
    this.paddedSize = roundUp(size, 4);
    // An odd number of cache lines a row, so that a column does not fall into one cache set.
    this.#stride = roundUp(size, 16) + 8;
    this.#entries = workspace.vector(this.paddedSize * this.#stride);
    for (let index = size; index < this.paddedSize; index++) this.add(index, index, 1);
  }

  diagonal(index: number): number {
    return this.#entries[index * (this.#stride + 1)];
  }

  /** Needs row ≤ column. */
  add(row: number, column: number, value: number): void {
    this.#entries[row * this.#stride + column] += value;
  }

  /**
   * Adds factor · triangle to these `rows` and the same columns. They are in order, and `places` has each one's row in the
   * triangle, whose last must be among them. Between the first `split` of them and the rest, it subtracts.
   */
  addGram(triangle: Vector, factor: number, rows: number[], places = rows, split = 0): void {
    const workspace = this.#workspace;
    const ptr = workspace.allocate(rows.length * 8);
    const { words } = workspace.heap;
    for (let index = 0; index < rows.length; index++) {
      words[ptr / 4 + 2 * index] = rows[index];
      words[ptr / 4 + 2 * index + 1] = places[index];
    }
    workspace.kernel.addTriangle(
      triangle.byteOffset,
      places[rows.length - 1],
      factor,
      ptr,
      ptr + split * 8,
      ptr + rows.length * 8,
      this.#entries.byteOffset,
      this.#stride * 8,
    );
    workspace.free(ptr);
  }

  /** Multiplies each row and each column by its scale. */
  scale(scales: Vector): void {
    for (let row = 0; row < scales.length; row++) {
      const tailPtr = this.#entries.byteOffset + row * (this.#stride + 1) * 8;
      this.#workspace.kernel.multiplyNumbers(
        tailPtr,
        scales[row],
        tailPtr,
        scales.byteOffset + row * 8,
        scales.length - row,
      );
    }
  }

  /** Replaces the matrix by its Cholesky factor, with pivots of at least `leastPivot`. */
  *factor(leastPivot: number): Steps<void> {
    const size = this.paddedSize;
    for (let pivot = 0; pivot < size; pivot += CHOLESKY_BLOCK) {
      this.#workspace.kernel.factorBlock(this.#entries.byteOffset, size, this.#stride * 8, pivot, leastPivot);
      const first = pivot + CHOLESKY_BLOCK;
      const cycles = ((size - first) ** 2 * CHOLESKY_BLOCK) / 4;
      if (first < size)
        yield* this.#share(
          { op: Op.Eliminate, first, last: size, each: ROWS_PER_TASK, cycles },
          Word.Pivot,
          pivot,
        );
    }
  }

  /** Needs `factor`. Parts an unknown from all the others, and gives it a curvature of 1. */
  drop(index: number): void {
    this.#workspace.kernel.dropUnknown(this.#entries.byteOffset, this.paddedSize, this.#stride * 8, index);
  }

  /** Needs `factor`. Solves in place for each run of `paddedSize` numbers in `vectors`. */
  solve(vectors: Vector): Steps<void> {
    const count = vectors.length / this.paddedSize;
    const each = Math.ceil(count / Math.max(2, count / VECTORS_PER_TASK));
    const cycles = count * this.paddedSize ** 2;
    return this.#share({ op: Op.Solve, first: 0, last: count, each, cycles }, Word.Out, vectors.byteOffset);
  }

  /** Needs `factor`. Writes the direction that unknown `index` adds to those before it. Its pivot is the curvature there. */
  nullVector(index: number, out: Vector): Steps<void> {
    out.fill(0)[index] = this.diagonal(index);
    return this.#share(
      { op: Op.Solve, first: 0, last: 1, each: 1, cycles: 0, mode: 1 },
      Word.Out,
      out.byteOffset,
    );
  }

  /** Fills in the lower triangle, so that `addRow` can read whole rows. */
  mirror(): void {
    const [entries, stride] = [this.#entries, this.#stride];
    for (let row = 1; row < this.paddedSize; row++) {
      for (let column = 0; column < row; column++)
        entries[row * stride + column] = entries[column * stride + row];
    }
  }

  /** out += factor · row. Needs `mirror`. */
  addRow(out: Vector, factor: number, row: number): void {
    const rowPtr = this.#entries.byteOffset + row * this.#stride * 8;
    this.#workspace.kernel.axpy(out.byteOffset, out.byteOffset, factor, rowPtr, out.length, 8);
  }

  /** The first `size` rows and columns in full, as a copy outside the kernel. */
  toArray(size: number): Float64Array {
    const square = new Float64Array(size * size);
    for (let row = 0; row < size; row++)
      for (let column = row; column < size; column++)
        square[row * size + column] = square[column * size + row] =
          this.#entries[row * this.#stride + column];
    return square;
  }

  /** Zeros a row beyond the diagonal. */
  clearRow(row: number): void {
    this.#entries.fill(0, row * (this.#stride + 1) + 1, (row + 1) * this.#stride);
  }

  /** A new matrix of these rows and columns. */
  select(indices: readonly number[]): SymmetricMatrix {
    const part = new SymmetricMatrix(this.#workspace, indices.length);
    const [from, to, stride] = [this.#entries, part.#entries, this.#stride];
    for (let row = 0; row < indices.length; row++) {
      const [own, at] = [indices[row], row * part.#stride];
      for (let column = row; column < indices.length; column++)
        to[at + column] = from[Math.min(own, indices[column]) * stride + Math.max(own, indices[column])];
    }
    return part;
  }

  /** Runs `op` over a range, `each` at a time, with one more field set. */
  #share({ op, mode = 0, first, last, each, cycles }: Work, field: Word, value: number): Steps<void> {
    const { heap } = this.#workspace;
    return shareRange(this.#workspace, {
      first,
      last,
      each,
      cycles,
      prepare: (task) => {
        heap.words[task + Word.Op] = op;
        heap.words[task + Word.Mode] = mode;
        heap.words[task + Word.Operand] = this.#entries.byteOffset;
        heap.words[task + Word.Rows] = this.paddedSize;
        heap.words[task + Word.Columns] = this.#stride;
        heap.words[task + field] = value;
      },
    });
  }

  free(): void {
    this.#workspace.free(this.#entries);
  }
}
