// Arithmetic on whole models, on all threads. Operations are recorded, and then run together over one small segment
// after another. The segments depend on the model's shape alone, so the number of threads cannot change a bit.

import {
  Op,
  SEGMENT,
  TASK_BYTES,
  TEMPORARY,
  VECTOR_FACTOR_AT,
  VECTOR_OP_BYTES,
  VectorOp,
  VectorWord,
  Word,
} from "../../assembly/protocol.ts";
import type { Kinks } from "./requests.ts";
import { done, type Steps } from "./steps.ts";
import { shareRange } from "./sweep.ts";
import type { Vector, Workspace } from "./workspace.ts";

export { VectorOp };

/** One for all outputs, or a vector with one for each. */
type Factor = number | Vector;

const MOST_OPS = 48;
const MOST_DOTS = 4;
/** Smaller models are not worth a second thread. */
const LEAST_SHARED = 2 ** 14;
const SEGMENT_BYTES = SEGMENT * 8 + 16;
const CENTRED_ENTRIES = 2 ** 15;

/** An operand that lasts for one run. It never reaches main memory, which is what large models wait for. */
export const temporary = { byteOffset: TEMPORARY, length: 0 } as Vector;

/** An operand is a model, or has the length of one output and then serves them all. */
export class VectorProgram {
  readonly #workspace: Workspace;
  readonly #outputCount: number;
  readonly #width: number;
  readonly #segments: number;
  readonly #taskPtr: number;
  readonly #opsPtr: number;
  readonly #dotsPtr: number;
  #opCount = 0;
  #dotCount = 0;

  constructor(workspace: Workspace, outputCount: number, width: number) {
    this.#workspace = workspace;
    this.#outputCount = outputCount;
    this.#width = width;
    this.#segments = outputCount * Math.ceil(width / SEGMENT);
    this.#taskPtr = workspace.allocate(
      TASK_BYTES + SEGMENT_BYTES + MOST_OPS * VECTOR_OP_BYTES + MOST_DOTS * this.#segments * 8,
    );
    workspace.heap.words[this.#taskPtr / 4 + Word.First] = 0;
    workspace.heap.words[this.#taskPtr / 4 + Word.Last] = this.#segments;
    workspace.heap.words[this.#taskPtr / 4 + Word.Scratch] = this.#taskPtr + TASK_BYTES;
    this.#opsPtr = this.#taskPtr + TASK_BYTES + SEGMENT_BYTES;
    this.#dotsPtr = this.#opsPtr + MOST_OPS * VECTOR_OP_BYTES;
  }

  /** out = base + factor · x */
  addScaled(out: Vector, base: Vector, factor: Factor, x: Vector): this {
    return this.#record(VectorOp.AddScaled, out.byteOffset, factor, base, x);
  }

  /** out = factor · a ∘ b, or factor · a. */
  multiply(out: Vector, factor: Factor, a: Vector, b?: Vector): this {
    return this.#record(VectorOp.Multiply, out.byteOffset, factor, a, b);
  }

  /** out = 1 / a, or 0 where a is as good as 0. */
  invert(out: Vector, a: Vector): this {
    return this.#record(VectorOp.Invert, out.byteOffset, 1, a);
  }

  dot(a: Vector, b: Vector): this {
    return this.#record(VectorOp.Dot, 0, 1, a, b);
  }

  /** One of the operations on kinks. `PseudoGradient` has a sum, which comes with the dot products. */
  withKinks(op: VectorOp, { l1, lower, upper }: Kinks, out: Vector, model: Vector, other: Vector): this {
    const { words } = this.#workspace.heap;
    const at = (this.#opsPtr + this.#opCount * VECTOR_OP_BYTES) / 4;
    words[at + VectorWord.L1] = l1.byteOffset;
    words[at + VectorWord.Lower] = lower?.byteOffset ?? 0;
    words[at + VectorWord.Upper] = upper?.byteOffset ?? 0;
    return this.#record(op, out.byteOffset, 1, model, other);
  }

  /** Runs what has been recorded, and returns its dot products. */
  run(): Steps<number[]> {
    if (this.#opCount === 0) return done([]);
    return this.#outputCount * this.#width >= LEAST_SHARED ? this.#runShared() : done(this.runHere());
  }

  /** On the calling thread alone. */
  runHere(): number[] {
    this.#prepare(this.#taskPtr / 4);
    this.#workspace.kernel.runTask(this.#taskPtr);
    return this.#takeDots();
  }

  /** One output's part of the first dot product of the last run. */
  dotOf(output: number): number {
    const count = this.#segments / this.#outputCount;
    return this.#sum(output * count, count);
  }

  /** Subtracts from each column of a model its mean over the outputs. */
  centreOutputs(model: Vector): Steps<void> {
    const { heap } = this.#workspace;
    const each = Math.max(
      64,
      Math.min(Math.ceil(CENTRED_ENTRIES / this.#outputCount), Math.ceil(this.#width / 2)),
    );
    return shareRange(this.#workspace, {
      first: 0,
      last: this.#width,
      each,
      scratchBytes: () => each * 8 + 16,
      cycles: 3 * model.length,
      prepare: (task) => {
        heap.words[task + Word.Op] = Op.CentreClasses;
        heap.words[task + Word.Out] = model.byteOffset;
        heap.words[task + Word.Classes] = this.#outputCount;
        heap.words[task + Word.Columns] = this.#width;
      },
    });
  }

  free(): void {
    this.#workspace.free(this.#taskPtr);
  }

  *#runShared(): Steps<number[]> {
    const length = this.#outputCount * this.#width;
    yield* shareRange(this.#workspace, {
      first: 0,
      last: this.#segments,
      scratchBytes: () => SEGMENT_BYTES,
      cycles: 1.5 * length * (this.#opCount + 3),
      prepare: (task) => this.#prepare(task),
    });
    return this.#takeDots();
  }

  #prepare(task: number): void {
    const { words } = this.#workspace.heap;
    words[task + Word.Op] = Op.Vectors;
    words[task + Word.Operand] = this.#opsPtr;
    words[task + Word.Rows] = this.#opCount;
    words[task + Word.Columns] = this.#width;
  }

  #takeDots(): number[] {
    const dots: number[] = [];
    for (let index = 0; index < this.#dotCount; index++)
      dots.push(this.#sum(index * this.#segments, this.#segments));
    this.#opCount = this.#dotCount = 0;
    return dots;
  }

  #sum(first: number, count: number): number {
    const { reals } = this.#workspace.heap;
    let sum = 0;
    for (let at = this.#dotsPtr / 8 + first, end = at + count; at < end; at++) sum += reals[at];
    return sum;
  }

  #record(op: VectorOp, outPtr: number, factor: Factor, a: Vector, b?: Vector): this {
    const { words, reals } = this.#workspace.heap;
    const ptr = this.#opsPtr + this.#opCount++ * VECTOR_OP_BYTES;
    const at = ptr / 4;
    const width = this.#width;
    words[at + VectorWord.Op] = op;
    words[at + VectorWord.Shared] =
      (a.length === width ? 1 << VectorWord.A : 0) | (b?.length === width ? 1 << VectorWord.B : 0);
    words[at + VectorWord.Out] = outPtr;
    words[at + VectorWord.A] = a.byteOffset;
    words[at + VectorWord.B] = b ? b.byteOffset : 0;
    words[at + VectorWord.Factors] = typeof factor === "number" ? 0 : factor.byteOffset;
    words[at + VectorWord.Sums] =
      op === VectorOp.Dot || op === VectorOp.PseudoGradient
        ? this.#dotsPtr + this.#dotCount++ * this.#segments * 8
        : 0;
    if (typeof factor === "number") reals[(ptr + VECTOR_FACTOR_AT) / 8] = factor;
    return this;
  }
}
