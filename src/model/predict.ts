// Shapes the kernel's predictions as the contract promises: rows for rows, flat for flat, and always a copy.

import { checkInteger, isList, isRecord, outOfRange, wrongKind } from "../data/checks.ts";
import { copyInto } from "../data/copy.ts";
import { asTable } from "../data/foreign.ts";
import { checkTwoClasses, type Label, markColumnOrder, predictedCode } from "../data/labels.ts";
import { type FlatMatrix, isFlatOrSparse, toRows } from "../data/matrix.ts";
import { type OffsetOptions, readOffsets } from "../data/outcomes.ts";
import type { Rows } from "../data/rows.ts";
import type { SparseRows } from "../data/sparse.ts";
import { predictRows, type Receiver } from "../kernel/predict.ts";
import { predictSparseRow } from "../kernel/predict-row.ts";
import { Prediction, predictionWidth } from "../kernel/requests.ts";
import { runToEnd } from "../kernel/steps.ts";
import { inWorkspace } from "../kernel/workspace.ts";
import { selectColumns } from "./coefficients.ts";
import type { Fitted } from "./fitted.ts";
import { readRows } from "./inputs.ts";
import { checkOffsetGiven } from "./linear.ts";
import type { Settings } from "./options.ts";
import { type Choice, topReceiver } from "./top.ts";

export { type Choice, Prediction };

/** Checking a sparse matrix's indices here would take a third of the time. The kernel does it on all threads. */
function readForKernel(X: unknown, fitted: Fitted): Rows {
  const rows = readRows("X", X, fitted, true);
  if (rows.isSparse && (rows.rowCount === 1 || needsFewWeights(rows))) rows.checkIndices();
  return rows;
}

function needsFewWeights({ values, columnCount }: SparseRows): boolean {
  return values.length < columnCount / 8;
}

export function predictLabels<L extends Label>(
  fitted: Fitted<L>,
  settings: Settings,
  X: unknown,
  options: OffsetOptions,
): L[] {
  const rows = readForKernel(X, fitted);
  // Reading a frozen array is slow.
  const classes = [...fitted.classes];
  const labels = new Array<L>(rows.rowCount);
  run(fitted, settings, rows, options, Prediction.ClassIndex, (values, start, firstRow, rowCount) => {
    for (let row = 0; row < rowCount; row++) labels[firstRow + row] = classes[values[start + row] | 0];
  });
  return labels;
}

export function predictMatrix(
  fitted: Fitted<Label>,
  settings: Settings,
  X: unknown,
  options: OffsetOptions,
  kind: Prediction,
): number[][] | FlatMatrix<Float64Array> {
  const rows = readForKernel(X, fitted);
  if (!Array.isArray(X))
    return markColumnOrder(predictFlat(fitted, settings, rows, options, kind), fitted.classes);
  const cols = predictionWidth(kind, fitted.classes.length);
  const result = new Array<number[]>(rows.rowCount);
  run(fitted, settings, rows, options, kind, (values, start, firstRow, rowCount) =>
    toRows(values, rowCount, cols, start, result, firstRow),
  );
  return markColumnOrder(result, fitted.classes);
}

export function predictFlat(
  fitted: Fitted<Label>,
  settings: Settings,
  rows: Rows,
  options: OffsetOptions,
  kind: Prediction,
): FlatMatrix<Float64Array> {
  const cols = predictionWidth(kind, fitted.classes.length);
  const data = new Float64Array(rows.rowCount * cols);
  run(fitted, settings, rows, options, kind, (values, start, firstRow, rowCount) => {
    // A view of a few numbers costs more than copying them.
    if (rowCount > 4) copyInto(data, values.subarray(start, start + rowCount * cols), firstRow * cols);
    else
      for (let index = 0; index < rowCount * cols; index++)
        data[firstRow * cols + index] = values[start + index];
  });
  return { data, rows: rows.rowCount, cols };
}

export interface OnePrediction<L extends Label = Label> extends Choice<L> {
  /** One for each of the model's classes. */
  probabilities: number[];
}

/** A list, a record, a tensor, or a matrix of one row. */
export function readOneRow(fitted: Fitted, row: unknown): Rows {
  const isMatrix = asTable(row) || isFlatOrSparse(row);
  if (!isRecord(row) && !isList(row)) throw wrongKind("row", "an array of numbers or a record", row);
  const rows = readRows("row", isMatrix ? row : [row], fitted);
  if (rows.rowCount !== 1) throw outOfRange("row", "one row", rows.rowCount);
  return rows;
}

export function predictOne<L extends Label>(
  fitted: Fitted<L>,
  settings: Settings,
  row: unknown,
  options: OffsetOptions,
): OnePrediction<L> {
  const size = fitted.classes.length;
  const probabilities = new Array<number>(size);
  run(fitted, settings, readOneRow(fitted, row), options, Prediction.Probabilities, (values, start) => {
    for (let code = 0; code < size; code++) probabilities[code] = values[start + code];
  });
  const code = predictedCode(probabilities, settings.threshold);
  return { label: fitted.classes[code], probability: probabilities[code], probabilities };
}

export function predictTop<L extends Label>(
  fitted: Fitted<L>,
  settings: Settings,
  X: unknown,
  k: number,
  options: OffsetOptions,
): Choice<L>[][] {
  const classes = [...fitted.classes];
  const count = Math.min(checkInteger("k", k, 1), classes.length);
  const rows = readForKernel(X, fitted);
  const result = new Array<Choice<L>[]>(rows.rowCount);
  run(fitted, settings, rows, options, Prediction.Probabilities, topReceiver(classes, count, result));
  return result;
}

function run(
  fitted: Fitted,
  settings: Settings,
  rows: Rows,
  options: OffsetOptions,
  kind: Prediction,
  receive: Receiver,
): void {
  const { weights, classes, columnCount, needsOffset } = fitted;
  checkOffsetGiven(needsOffset, options);
  if (options.offset !== undefined) checkTwoClasses("offset", classes.length);
  const offsets = options.offset === undefined ? undefined : readOffsets(options, rows.rowCount);
  const { threshold } = settings;
  if (rows.isSparse && rows.rowCount === 1) {
    predictSparseRow({ weights, classCount: classes.length, threshold, offsets }, rows, kind, receive);
    return;
  }
  const columns = rows.isSparse && needsFewWeights(rows) ? rows.separateEntries() : undefined;
  const predictor = {
    weights: columns ? selectColumns(weights, columnCount, columns) : weights,
    owner: columns ? {} : fitted,
    classCount: classes.length,
    threshold,
    offsets,
  };
  runToEnd(inWorkspace(settings, (workspace) => predictRows(workspace, predictor, rows, kind, receive)));
}
