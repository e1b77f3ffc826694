// A quadratic form of each row, as it is or as part of its leverage: see assembly/leverage.ts.

import { LINE_BYTES, Op, Word } from "../../assembly/protocol.ts";
import type { Job } from "./design.ts";
import { roundUp } from "./heap.ts";
import { laneBytes, type Pass, panelWorkBytes, visitAt } from "./pass.ts";
import type { LeverageRequest, VariancesRequest } from "./requests.ts";
import type { Steps } from "./steps.ts";
import type { Vector } from "./workspace.ts";

/** [x 1]ᵀ·covariance·[x 1] for each row. */
export interface Variances {
  variances: Float64Array;
  scores: Float64Array;
}

function formsOf({ workspace, shape }: Pass, matrix: Vector, model?: Vector): Omit<Job, "op" | "outBytes"> {
  return {
    scratchBytes: () => panelWorkBytes(2) + laneBytes(shape, shape.columnCount + 1),
    cyclesPerRow: (shape.entriesPerRow + 8) ** 2 / (shape.isSparse ? 1 : 6),
    prepare(task) {
      workspace.heap.words[task + Word.Operand] = matrix.byteOffset;
      if (model) workspace.heap.words[task + Word.Model] = model.byteOffset;
    },
  };
}

export function* listVariances(pass: Pass, { covariance, model }: VariancesRequest): Steps<Variances> {
  const [variances, scores] = [new Float64Array(pass.rowCount), new Float64Array(model ? pass.rowCount : 0)];
  let at = 0;
  yield* pass.visit({
    ...formsOf(pass, covariance, model),
    op: Op.Variances,
    outBytes: (rowCount) => rowCount * 16,
    collect(outPtr, _, rowCount) {
      const line = (first: number): Vector =>
        pass.workspace.heap.reals.subarray(first / 8, first / 8 + rowCount);
      variances.set(line(outPtr), at);
      if (model) scores.set(line(outPtr + roundUp(rowCount * 8, LINE_BYTES)), at);
      at += rowCount;
    },
  });
  return { variances, scores };
}

export function* sumLeverages(pass: Pass, request: LeverageRequest): Steps<Vector> {
  const { workspace, shape } = pass;
  const sums = workspace.vector(shape.columnCount + 1);
  yield* visitAt(pass, request, {
    ...formsOf(pass, request.covariance),
    op: Op.Leverages,
    outBytes: () => (sums.length + 6) * 8,
    collect: (outPtr) => workspace.kernel.axpy(sums.byteOffset, sums.byteOffset, 1, outPtr, sums.length, 8),
  });
  return sums;
}
