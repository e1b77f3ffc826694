// The benchmark's seeded data: independent float32 columns, and labels from a logistic model.

import { Random } from "../build/bench/internals.js";

const SCORE_DEVIATION = 2;

export function makeData(rows, cols) {
  const random = new Random(1);
  const normal = () =>
    Math.sqrt(-2 * Math.log(1 - random.uniform())) * Math.cos(2 * Math.PI * random.uniform());
  const weights = Float64Array.from({ length: cols }, () => (SCORE_DEVIATION * normal()) / Math.sqrt(cols));
  const data = new Float32Array(rows * cols);
  const y = new Uint8Array(rows);
  for (let row = 0; row < rows; row++) {
    let score = 0;
    for (let column = 0; column < cols; column++) {
      data[row * cols + column] = normal();
      score += data[row * cols + column] * weights[column];
    }
    y[row] = random.uniform() < 1 / (1 + Math.exp(-score)) ? 1 : 0;
  }
  return { X: { data, rows, cols }, y, weights };
}

export function firstRows({ X, y }, most) {
  const rows = Math.min(most, X.rows);
  return { X: { data: X.data.subarray(0, rows * X.cols), rows, cols: X.cols }, y: y.subarray(0, rows) };
}
