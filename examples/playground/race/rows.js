import { uniformSource } from "../random.js";
import { inSlices } from "./slices.js";

/** @typedef {{ X: { data: Float32Array, rows: number, cols: number }, y: Uint8Array }} Rows */

/**
 * Uniform columns, and labels drawn from a logistic model.
 * @param {number} rows @param {number} cols @param {AbortSignal} signal
 * @returns {Promise<Rows>}
 */
export async function makeRows(rows, cols, signal) {
  const uniform = uniformSource(1);
  const weights = Float64Array.from({ length: cols }, () => ((uniform() - 0.5) * 12) / Math.sqrt(cols));
  const X = { data: new Float32Array(rows * cols), rows, cols };
  const y = new Uint8Array(rows);
  await inSlices(X, signal, (start, end) => {
    for (let row = start; row < end; row++) {
      let score = 0;
      for (let column = 0; column < cols; column++) {
        const value = 2 * uniform() - 1;
        X.data[row * cols + column] = value;
        score += value * weights[column];
      }
      y[row] = uniform() < 1 / (1 + Math.exp(-score)) ? 1 : 0;
    }
  });
  return { X, y };
}
