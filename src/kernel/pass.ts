// One pass over some rows, as the operations see it, and the memory that their tasks need.

import { LINE_BYTES, Real, Word } from "../../assembly/protocol.ts";
import type { Job } from "./design.ts";
import type { Shape } from "./shape.ts";
import type { Steps } from "./steps.ts";
import type { Vector, Workspace } from "./workspace.ts";

export interface Pass {
  workspace: Workspace;
  shape: Shape;
  numberBytes: 4 | 8;
  rowCount: number;
  /** Where it is known beforehand. */
  chunkCount?: number;
  /** With each chunk padded to whole panels. */
  paddedRows?: number;
  visit(job: Job): Steps<void>;
}

export interface AtModel {
  model: Vector;
  /** Probabilities below this count as zero. */
  negligible: number;
}

/** Runs the job with a model, if there is one. */
export function* visitAt(pass: Pass, { model, negligible = 0 }: Partial<AtModel>, job: Job): Steps<void> {
  const { heap } = pass.workspace;
  // Descent writes to its copy.
  const isCopied = model && (pass.numberBytes === 4 || job.inSequence);
  const modelPtr = isCopied ? copyForKernel(pass, model) : (model?.byteOffset ?? 0);
  yield* pass.visit({
    ...job,
    prepare(task, rowCount) {
      heap.words[task + Word.Model] = modelPtr;
      heap.reals[task / 2 + Real.Negligible] = negligible;
      job.prepare(task, rowCount);
    },
  });
  if (isCopied) pass.workspace.free(modelPtr);
}

/** Returns the address of a new copy in the pass's precision. */
export function copyForKernel({ workspace, numberBytes }: Pass, vector: Vector): number {
  const ptr = workspace.allocate(vector.length * numberBytes);
  workspace.kernel.convertNumbers(ptr, vector.byteOffset, vector.length, numberBytes);
  return ptr;
}

/** Scratch memory for one panel's scores, probabilities and derivatives. */
export function panelWorkBytes(classCount: number): number {
  return (9 + 3 * classCount) * LINE_BYTES;
}

/** The memory for `count` running sums. Sparse rows add straight into the result. */
export function laneBytes({ classCount, isSparse }: Shape, count: number): number {
  return (classCount + 4 + (isSparse ? 0 : count)) * 16;
}
