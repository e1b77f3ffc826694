// Predictions, always in float64, so that they do not depend on how the rows were stored.

import { LINE_BYTES, Op, Prediction, Real, TASK_BYTES, Word } from "../../assembly/protocol.ts";
import type { DenseRows } from "../data/matrix.ts";
import type { Rows } from "../data/rows.ts";
import { Chunks } from "./chunks.ts";
import type { Data } from "./data.ts";
import { roundUp } from "./heap.ts";
import { stagedBytes, stageRows } from "./stage.ts";
import type { Steps } from "./steps.ts";
import { type Probe, panelWorkBytes, passCyclesPerRow, visitAt } from "./sums.ts";
import { runSweep } from "./sweep.ts";
import type { Workspace } from "./workspace.ts";

export { Prediction };

export interface Predictor {
  /** For each output, its weights and then its intercept. */
  weights: Float64Array;
  classCount: number;
  threshold: number;
}

/** Takes the results for `rowCount` rows, row-major from `values[start]`. It must copy what it keeps. */
export type Receiver = (values: Float64Array, start: number, firstRow: number, rowCount: number) => void;

export function predictionWidth(kind: Prediction, classCount: number): number {
  return kind === Prediction.ClassIndex || (kind === Prediction.Scores && classCount === 2) ? 1 : classCount;
}

const BLOCK_BYTES = 2 ** 18;
const LINE_ROWS = LINE_BYTES / 8;

export function predictRows(
  workspace: Workspace,
  predictor: Predictor,
  rows: Rows,
  kind: Prediction,
  receive: Receiver,
): Steps<void> {
  if (!rows.isSparse) return predictDense(workspace, predictor, rows, kind, receive);
  const data = new Chunks(
    workspace,
    { rows, classCount: predictor.classCount },
    { numberBytes: 8, residentBytes: 0 },
  );
  const model = workspace.vector(predictor.weights.length);
  model.set(predictor.weights);
  return predictChunks(
    data,
    { model, negligible: 0, rows: data.all },
    predictor.threshold,
    kind,
    receive,
    rows,
  );
}

/** Predicts in the precision of the data, whose first pass has checked its cells unless `unchecked` holds them. */
export function predictChunks(
  data: Data,
  probe: Probe,
  threshold: number,
  kind: Prediction,
  receive: Receiver,
  unchecked?: Rows,
): Steps<void> {
  const { heap } = data.workspace;
  return visitAt(data, probe, {
    op: Op.Predict,
    scratchBytes: () => panelWorkBytes(data.classCount),
    outBytes: (rowCount) => 8 + rowCount * data.classCount * 8,
    cyclesPerRow: passCyclesPerRow(data) / 2,
    prepare(task) {
      heap.words[task + Word.Mode] = kind;
      heap.reals[task / 2 + Real.Cut] = threshold;
    },
    collect(outPtr, firstRow, rowCount) {
      if (heap.reals[outPtr / 8] !== 0) unchecked?.refuse(firstRow, rowCount);
      receive(heap.reals, outPtr / 8 + 1, firstRow, rowCount);
    },
  });
}

function* predictDense(
  workspace: Workspace,
  predictor: Predictor,
  rows: DenseRows,
  kind: Prediction,
  receive: Receiver,
): Steps<void> {
  const { heap } = workspace;
  const { weights, classCount, threshold } = predictor;
  const { rowCount, columnCount } = rows;
  if (rowCount === 0) return;
  const blockRows = Math.min(
    rowCount,
    roundUp(BLOCK_BYTES / (columnCount * (rows.isFloat32 ? 4 : 8) + classCount * 8), 4),
  );
  const scratchAt = roundUp(8 + roundUp(blockRows, LINE_ROWS) * classCount * 8, 64);
  const stagingAt = scratchAt + panelWorkBytes(classCount);
  const slotBytes = stagingAt + stagedBytes(rows, blockRows);
  const isOneBlock = blockRows === rowCount;
  const modelBytes = roundUp(weights.byteLength, 64);
  const modelPtr = workspace.allocate(modelBytes + (isOneBlock ? TASK_BYTES + slotBytes : 0));
  heap.reals.set(weights, modelPtr / 8);

  const rowsIn = (block: number): number => Math.min(blockRows, rowCount - block * blockRows);
  const prepare = (block: number, taskPtr: number, slotPtr: number): void => {
    const { words } = heap;
    const task = taskPtr / 4;
    words[task + Word.Op] = Op.Predict;
    words[task + Word.Mode] = kind;
    words[task + Word.Rows] = rowsIn(block);
    words[task + Word.Columns] = columnCount;
    words[task + Word.Classes] = classCount;
    words[task + Word.Model] = modelPtr;
    words[task + Word.Out] = slotPtr;
    words[task + Word.Scratch] = slotPtr + scratchAt;
    heap.reals[task / 2 + Real.Cut] = threshold;
    stageRows(heap, task, slotPtr + stagingAt, rows, block * blockRows, rowsIn(block));
  };
  const collect = (block: number, slotPtr: number): void => {
    if (heap.reals[slotPtr / 8] !== 0) rows.refuse(block * blockRows, rowsIn(block));
    receive(heap.reals, slotPtr / 8 + 1, block * blockRows, rowsIn(block));
  };

  // Setting up a sweep would take longer than predicting one row.
  if (isOneBlock) {
    const taskPtr = modelPtr + modelBytes;
    workspace.kernel.clear(taskPtr, TASK_BYTES);
    prepare(0, taskPtr, taskPtr + TASK_BYTES);
    workspace.kernel.runTask(taskPtr);
    collect(0, taskPtr + TASK_BYTES);
  } else {
    // Copying in is serial, so a second thread helps less than it would in a fit, and is started later.
    const cycles = (rowCount * (weights.length + 20 * classCount)) / 4;
    yield* runSweep(workspace, {
      taskCount: Math.ceil(rowCount / blockRows),
      slotBytes,
      cycles,
      prepare,
      collect,
    });
  }
}
