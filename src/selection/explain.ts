// Reason codes: what each column adds to a row's log odds, beyond what it adds for the mean row.

import { checkKeys, outOfRange } from "../data/checks.ts";
import { inputError } from "../data/errors.ts";
import { type Label, listLabels } from "../data/labels.ts";
import { type OffsetOptions, readOffsets } from "../data/outcomes.ts";
import type { Matrix, Row, Rows } from "../data/rows.ts";
import { termName } from "../features/terms.ts";
import { predictedCode } from "../metrics/confusion.ts";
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

export interface Contribution {
  name: string;
  value: number;
}

export interface Explanation<L extends Label = Label> {
  /** The class whose score this is. */
  label: L;
  /** The score of the mean row, with any offset. */
  base: number;
  /** One for each column or term, the largest in size first. With `base`, they add up to the row's score. */
  contributions: Contribution[];
}

const BLOCK_NUMBERS = 2 ** 16;

export function explain<L extends Label>(
  model: Classifier<L>,
  row: Row,
  options: ExplainOptions<NoInfer<L>> = {},
): Explanation<L> {
  const { fitted, settings } = partsOf(model, "explain");
  checkKeys("explain options", options, ["label", "baseline", "offset"]);
  const { classes } = fitted;
  const rows = readOneRow(fitted, row);
  // Before predicting, which renumbers the columns of sparse rows.
  const cells = meanRow(rows);
  const means =
    options.baseline === undefined ? trainingMean(fitted) : baselineMean(fitted, options.baseline);
  const { data: scores } = predictFlat(fitted, settings, rows, options, Prediction.Scores);
  const likeliest = classes.length === 2 ? 1 : predictedCode(scores, 0, classes.length, settings.threshold);
  const code = options.label === undefined ? likeliest : classes.indexOf(options.label);
  if (code < 0) throw outOfRange("label", `one of ${listLabels(classes)}`, options.label);
  return {
    label: classes[code] as L,
    ...attribute(fitted, cells, means, code, readOffsets(options, 1)?.[0]),
  };
}

/** Shares out the score of class `code` for the encoded row `cells`. */
export function attribute(
  fitted: Fitted,
  cells: Float64Array,
  means: Float64Array,
  code: number,
  offset = 0,
): Omit<Explanation, "label"> {
  const { classes, columnCount, encoding } = fitted;
  const isBinary = classes.length === 2;
  const weights = fitted.weights.subarray(isBinary ? 0 : code * (columnCount + 1));
  const sign = isBinary && code === 0 ? -1 : 1;
  let base = weights[columnCount] + offset;
  const contributions = (encoding?.terms.map(termName) ?? fitted.featureNames).map((name, index) => {
    const end = encoding ? (encoding.starts[index + 1] ?? columnCount) : index + 1;
    let value = 0;
    for (let column = encoding?.starts[index] ?? index; column < end; column++) {
      value += weights[column] * (cells[column] - means[column]);
      base += weights[column] * means[column];
    }
    return { name, value: sign * value + 0 };
  });
  contributions.sort((left, right) => Math.abs(right.value) - Math.abs(left.value));
  return { base: sign * base, contributions };
}

function trainingMean({ means }: Fitted): Float64Array {
  if (means) return means();
  throw inputError(
    TypeError,
    "baseline",
    "expected rows to compare with, as this model has no training mean",
    {
      advice:
        "Pass { baseline: X }. Models from partialFit, fromCoefficients, a learningRate or an earlier release lack one",
    },
  );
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
