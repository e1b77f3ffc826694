// Predictions, always in float64, so that they do not depend on how the rows were stored.

import { LINE_BYTES, Op, type Prediction, Real, TASK_BYTES, Word } from "../../assembly/protocol.ts";
import type { DenseRows } from "../data/matrix.ts";
import type { Rows } from "../data/rows.ts";
import { Design } from "./design.ts";
import { type Original, roundUp } from "./heap.ts";
import { type Pass, panelWorkBytes, visitAt } from "./pass.ts";
import { type PredictionRequest, predictionWidth } from "./requests.ts";
import { passCyclesPerRow } from "./shape.ts";
import { stagedBytes, stageRows } from "./stage.ts";
import type { Steps } from "./steps.ts";
import { runSweep } from "./sweep.ts";
import { stageTargets, targetBytes } from "./targets.ts";
import type { Workspace } from "./workspace.ts";

/** `weights` has, for each output, its weights and then its intercept. */
export interface Predictor extends Original {
  classCount: number;
  threshold: number;
  /** Known log odds for each row. */
  offsets?: Float64Array;
}

/** Takes the results for `rowCount` rows, row-major from `values[start]`. It must copy what it keeps. */
export type Receiver = (values: Float64Array, start: number, firstRow: number, rowCount: number) => void;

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
  const { weights, classCount, threshold, offsets } = predictor;
  const modelPtr = workspace.allocate(weights.byteLength, predictor);
  const model = new Float64Array(workspace.heap.buffer, modelPtr, weights.length);
  const design = new Design(workspace, rows, classCount, { residentBytes: 0, hasSums: false });
  const pass: Pass = {
    workspace,
    shape: { ...design.shape, classCount },
    numberBytes: 8,
    rowCount: rows.rowCount,
    visit: (job) => design.visit(job, { numberBytes: 8, targets: { classCount, offsets } }),
  };
  return predictChunks(pass, { model, negligible: 0, prediction: kind, threshold }, receive, rows);
}

export function* listPredictions(pass: Pass, request: PredictionRequest): Steps<Float64Array> {
  const width = predictionWidth(request.prediction, pass.shape.classCount);
  const results = new Float64Array(pass.rowCount * width);
  let at = 0;
  yield* predictChunks(pass, request, (values, start, _, rowCount) => {
    results.set(values.subarray(start, start + rowCount * width), at);
    at += rowCount * width;
  });
  return results;
}

/** A fit's first pass has checked its cells. Otherwise `unchecked` holds them. */
function predictChunks(
  pass: Pass,
  request: PredictionRequest,
  receive: Receiver,
  unchecked?: Rows,
): Steps<void> {
  const { heap } = pass.workspace;
  const { classCount } = pass.shape;
  return visitAt(pass, request, {
    op: Op.Predict,
    scratchBytes: (rowCount) => panelWorkBytes(classCount) + rowCount * classCount * pass.numberBytes,
    outBytes: (rowCount) => 8 + rowCount * classCount * 8,
    cyclesPerRow: passCyclesPerRow(pass.shape, pass.numberBytes) / 2,
    prepare(task) {
      heap.words[task + Word.Mode] = request.prediction;
      heap.reals[task / 2 + Real.Cut] = request.threshold;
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
  const { weights, classCount, threshold, offsets } = predictor;
  const { rowCount, columnCount } = rows;
  if (rowCount === 0) return;
  const blockRows = Math.min(
    rowCount,
    roundUp(BLOCK_BYTES / (columnCount * (rows.isFloat32 ? 4 : 8) + classCount * 8), 4),
  );
  const scratchAt = roundUp(8 + roundUp(blockRows, LINE_ROWS) * classCount * 8, 64);
  const wideAt = scratchAt + panelWorkBytes(classCount);
  const offsetsAt = wideAt + (classCount > 2 ? roundUp(4 * columnCount * 8, 64) : 0);
  const stagingAt = offsetsAt + (offsets ? targetBytes(blockRows) : 0);
  const slotBytes = stagingAt + stagedBytes(rows, blockRows);
  const isOneBlock = blockRows === rowCount;
  const modelBytes = roundUp(weights.byteLength, 64);
  const modelPtr = workspace.allocate(modelBytes + (isOneBlock ? TASK_BYTES + slotBytes : 0), predictor);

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
    words[task + Word.Operand] = slotPtr + wideAt;
    words[task + Word.Out] = slotPtr;
    words[task + Word.Scratch] = slotPtr + scratchAt;
    heap.reals[task / 2 + Real.Cut] = threshold;
    const first = block * blockRows;
    if (offsets) stageTargets(heap, task, slotPtr + offsetsAt, { offsets }, first, first + rowsIn(block));
    stageRows(heap, task, slotPtr + stagingAt, rows, first, rowsIn(block));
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
