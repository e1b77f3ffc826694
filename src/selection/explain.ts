// Explains a row of any kind of matrix, against the training mean or that of other rows.

import { checkKeys, outOfRange } from "../data/checks.ts";
import type { Label } from "../data/labels.ts";
import { type OffsetOptions, readOffsets } from "../data/outcomes.ts";
import type { Matrix, Row, Rows } from "../data/rows.ts";
import {
  attribute,
  codeToExplain,
  EXPLAIN_OPTIONS,
  type Explanation,
  trainingMean,
} from "../model/attribution.ts";
import { type Classifier, partsOf } from "../model/classifier.ts";
import type { Fitted } from "../model/fitted.ts";
import { readRows } from "../model/inputs.ts";
import { Prediction, predictFlat, readOneRow } from "../model/predict.ts";

export interface ExplainOptions<L extends Label = Label> extends OffsetOptions {
  /** The class to explain. By default the second of two, or the likeliest of more. */
  label?: L;
  /** Rows whose mean takes the place of the training mean. */
  baseline?: Matrix;
}

const BLOCK_NUMBERS = 2 ** 16;

export function explain<L extends Label>(
  model: Classifier<L>,
  row: Row,
  options: ExplainOptions<NoInfer<L>> = {},
): Explanation<L> {
  const { fitted, settings } = partsOf(model, "explain");
  checkKeys("explain options", options, EXPLAIN_OPTIONS);
  const rows = readOneRow(fitted, row);
  // Before predicting, which renumbers the columns of sparse rows.
  const cells = meanRow(rows);
  const means =
    options.baseline === undefined ? trainingMean(fitted) : baselineMean(fitted, options.baseline);
  const { data: scores } = predictFlat(fitted, settings, rows, options, Prediction.Scores);
  const code = codeToExplain(fitted, scores, options.label);
  return attribute(fitted as Fitted<L>, cells, means, code, readOffsets(options, 1)?.[0]);
}

function baselineMean(fitted: Fitted, baseline: Matrix): Float64Array {
  const rows = readRows("baseline", baseline, fitted);
  if (rows.rowCount === 0) throw outOfRange("baseline", "at least one row", 0);
  const means = meanRow(rows);
  if (!means.every(Number.isFinite)) rows.refuse();
  return means;
}

export function meanRow(rows: Rows, firstRow = 0, rowCount = rows.rowCount): Float64Array {
  const { columnCount } = rows;
  const means = new Float64Array(columnCount);
  if (rows.isSparse) {
    const { starts, indices, values } = rows;
    for (let entry = starts[firstRow]; entry < starts[firstRow + rowCount]; entry++)
      means[indices[entry]] += values[entry] / rowCount;
    return means;
  }
  const blockRows = Math.min(rowCount, Math.ceil(BLOCK_NUMBERS / columnCount));
  const block = new Float64Array(blockRows * columnCount);
  for (let first = 0; first < rowCount; first += blockRows) {
    const count = Math.min(blockRows, rowCount - first);
    rows.copyRows(firstRow + first, count, block, 0);
    for (let row = 0, at = 0; row < count; row++)
      for (let column = 0; column < columnCount; column++) means[column] += block[at++] / rowCount;
  }
  return means;
}
