// The prediction for one sparse row, which would take less time than setting up a design. Its scores are summed
// here, in the kernel's order, and go to the kernel as the intercepts of a model with no columns.

import { Op, type Prediction, Real, TASK_BYTES, Word } from "../../assembly/protocol.ts";
import type { SparseRows } from "../data/sparse.ts";
import { roundUp } from "./heap.ts";
import { panelWorkBytes } from "./pass.ts";
import type { Predictor, Receiver } from "./predict.ts";
import { outputCount } from "./shape.ts";
import { Workspace } from "./workspace.ts";

export function predictSparseRow(
  { weights, classCount, threshold, offsets }: Omit<Predictor, "owner">,
  rows: SparseRows,
  kind: Prediction,
  receive: Receiver,
): void {
  const workspace = new Workspace({ threads: 1, keepsRows: true });
  try {
    // The kernel writes the results of a whole line of rows.
    const outBytes = roundUp(8 + panelWorkBytes(classCount), 64);
    const taskPtr = workspace.allocate(TASK_BYTES + 2 * outBytes + classCount * 8);
    const outPtr = taskPtr + TASK_BYTES;
    const modelPtr = outPtr + 2 * outBytes;
    const { reals, words } = workspace.heap;
    const score = classCount < 4 ? scoreInPairs : scoreInTurn;
    for (let output = 0; output < outputCount(classCount); output++)
      reals[modelPtr / 8 + output] =
        score(weights, output * (rows.columnCount + 1), rows) + (offsets?.[0] ?? 0);
    workspace.kernel.clear(taskPtr, TASK_BYTES);
    const task = taskPtr / 4;
    words[task + Word.Op] = Op.Predict;
    words[task + Word.Mode] = kind;
    words[task + Word.Rows] = 1;
    words[task + Word.Classes] = classCount;
    words[task + Word.Model] = modelPtr;
    words[task + Word.Out] = outPtr;
    words[task + Word.Scratch] = outPtr + outBytes;
    reals[task / 2 + Real.Cut] = threshold;
    workspace.kernel.runTask(taskPtr);
    if (reals[outPtr / 8] !== 0) rows.refuse();
    receive(reals, outPtr / 8 + 1, 0, 1);
  } finally {
    workspace.close();
  }
}

function scoreInTurn(
  weights: Float64Array,
  first: number,
  { indices, values, columnCount }: SparseRows,
): number {
  let sum = weights[first + columnCount];
  for (let entry = 0; entry < values.length; entry++) sum += weights[first + indices[entry]] * values[entry];
  return sum;
}

function scoreInPairs(
  weights: Float64Array,
  first: number,
  { indices, values, columnCount }: SparseRows,
): number {
  let even = 0;
  let odd = 0;
  let entry = 0;
  for (; entry + 1 < values.length; entry += 2) {
    even += weights[first + indices[entry]] * values[entry];
    odd += weights[first + indices[entry + 1]] * values[entry + 1];
  }
  const last = entry < values.length ? weights[first + indices[entry]] * values[entry] : 0;
  return weights[first + columnCount] + last + (even + odd);
}
