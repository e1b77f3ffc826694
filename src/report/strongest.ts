// The coefficients that move the score most. Each is measured by one standard deviation of its feature,
// so that the units of a column do not matter.

import type { Label } from "../data/labels.ts";
import type { Matrix, Rows } from "../data/rows.ts";
import { partsOf } from "../model/classifier.ts";
import { readRows } from "../model/inputs.ts";
import type { Model, Origin } from "./origin.ts";

export interface Strength {
  name: string;
  /** The class that the coefficient belongs to. With two, the positive one. */
  class: Label;
  coef: number;
  /** `coef` times the feature's standard deviation. */
  standardized: number;
}

/** Of a large file, about this many rows give the deviations. */
const SAMPLED_ROWS = 30_000;

/** Each feature counts by its largest coefficient, or by the one in the row `onlyOutput` of `model.coef`. */
export function findStrongest(
  model: Model,
  origin: Origin,
  deviations: Float64Array,
  count: number,
  onlyOutput?: number,
): Strength[] {
  const { coef, classes } = model;
  const nameOf = (feature: number): string =>
    origin.format === "libsvm" ? `index ${feature + origin.firstIndex}` : model.featureNames[feature];
  const strengths: (Omit<Strength, "name"> & { feature: number })[] = [];
  for (const [feature, deviation] of deviations.entries()) {
    let output = onlyOutput ?? 0;
    for (let other = 1; onlyOutput === undefined && other < coef.length; other++)
      if (Math.abs(coef[other][feature]) > Math.abs(coef[output][feature])) output = other;
    const own = coef[output][feature];
    const label = classes[coef.length === 1 ? 1 : output];
    if (own * deviation !== 0)
      strengths.push({ feature, class: label, coef: own, standardized: own * deviation });
  }
  return strengths
    .sort((left, right) => Math.abs(right.standardized) - Math.abs(left.standardized))
    .slice(0, count)
    .map(({ feature, ...rest }) => ({ name: nameOf(feature), ...rest }));
}

/** The standard deviation of each feature. `chunks` may give only every `stride`-th. */
export function measureDeviations(
  model: Model,
  data: { rowCount: number; chunks(stride: number): Iterable<{ X: Matrix }> },
): Float64Array {
  const { encoding, columnCount } = partsOf(model, "strongest").fitted;
  const [counts, shifts, sums, squares] = [0, 1, 2, 3].map(() => new Float64Array(columnCount));
  let rowCount = 0;
  for (const { X } of data.chunks(Math.ceil(data.rowCount / SAMPLED_ROWS))) {
    const rows = readRows("X", X, { encoding });
    rowCount += rows.rowCount;
    forEachEntry(rows, (feature, value) => {
      // Measured from a column's first value, the squares of a column such as a timestamp do not cancel.
      if (counts[feature]++ === 0) shifts[feature] = value;
      sums[feature] += value - shifts[feature];
      squares[feature] += (value - shifts[feature]) ** 2;
    });
  }
  return counts.map((count, feature) => {
    const zeros = rowCount - count;
    const mean = (sums[feature] - zeros * shifts[feature]) / rowCount;
    return Math.sqrt(Math.max(0, (squares[feature] + zeros * shifts[feature] ** 2) / rowCount - mean ** 2));
  });
}

function forEachEntry(rows: Rows, use: (feature: number, value: number) => void): void {
  let values = new Float64Array(rows.columnCount);
  let features = Int32Array.from(values.keys());
  for (let row = 0; row < rows.rowCount; row++) {
    const count = rows.isSparse ? rows.starts[row + 1] - rows.starts[row] : rows.columnCount;
    if (count > values.length) [values, features] = [new Float64Array(count), new Int32Array(count)];
    if (rows.isSparse) rows.copyEntries(row, 1, features, 0, values, 0);
    else rows.copyRows(row, 1, values, 0);
    for (let entry = 0; entry < count; entry++) use(features[entry], values[entry]);
  }
}
