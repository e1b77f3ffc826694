// A quadratic form of each row, as it is or as part of its leverage: see assembly/leverage.ts.

import { Op, Word } from "../../assembly/protocol.ts";
import type { Job } from "./design.ts";
import { laneBytes, type Pass, panelWorkBytes, visitAt } from "./pass.ts";
import type { LeverageRequest, VariancesRequest } from "./requests.ts";
import type { Steps } from "./steps.ts";
import type { Vector } from "./workspace.ts";

function formsOf({ workspace, shape }: Pass, matrix: Vector): Omit<Job, "op" | "outBytes"> {
  return {
    scratchBytes: () => panelWorkBytes(2) + laneBytes(shape, shape.columnCount + 1),
    cyclesPerRow: (shape.entriesPerRow + 8) ** 2 / (shape.isSparse ? 1 : 6),
    prepare(task) {
      workspace.heap.words[task + Word.Operand] = matrix.byteOffset;
    },
  };
}

export function* listVariances(pass: Pass, { covariance }: VariancesRequest): Steps<Float64Array> {
  const variances = new Float64Array(pass.rowCount);
  let at = 0;
  yield* pass.visit({
    ...formsOf(pass, covariance),
    op: Op.Variances,
    outBytes: (rowCount) => rowCount * 8,
    collect(outPtr, _, rowCount) {
      variances.set(pass.workspace.heap.reals.subarray(outPtr / 8, outPtr / 8 + rowCount), at);
      at += rowCount;
    },
  });
  return variances;
}

export function* sumLeverages(pass: Pass, request: LeverageRequest): Steps<Vector> {
  const { workspace, shape } = pass;
  const sums = workspace.vector(shape.columnCount + 1);
  yield* visitAt(pass, request, {
    ...formsOf(pass, request.covariance),
    op: Op.Leverages,
    outBytes: () => (sums.length + 6) * 8,
    collect: (outPtr) =>
      workspace.kernel.addScaledNumbers(sums.byteOffset, sums.byteOffset, 1, outPtr, sums.length, 8),
  });
  return sums;
}
