// Judges our fits in plain float64, sharing no code with the library.
import { columnMoments, dotRow } from "./generate.js";

export const TARGET_GAP = 1e-6;
const hessianRows = 20_000;

const softplus = (score) => Math.max(score, 0) + Math.log1p(Math.exp(-Math.abs(score)));

export function crossEntropy({ matrix, y, fitOptions: { trials, offset } }, { coef, intercept }) {
  const outputs = coef.map((weights) => Float64Array.from(weights));
  let sum = 0;
  for (let row = 0; row < matrix.rows; row++) {
    const scores = outputs.map((weights, output) => dotRow(matrix, row, weights) + intercept[output]);
    if (scores.length === 1) {
      const score = scores[0] + (offset?.[row] ?? 0);
      sum += y[row] * softplus(-score) + ((trials?.[row] ?? 1) - y[row]) * softplus(score);
    } else {
      const top = Math.max(...scores);
      sum +=
        top - scores[y[row]] + Math.log(scores.reduce((total, score) => total + Math.exp(score - top), 0));
    }
  }
  return sum;
}

/** The value that python/objective.py defines, for a case of `loadCase`. */
export function objective(problem, model) {
  const { C = 1, l1Ratio = 0, standardize, penaltyFactor, bounds } = problem.options;
  const scales = standardize
    ? columnMoments(problem.matrix, problem.fitOptions.trials).deviations
    : undefined;
  let penalty = 0;
  for (const weights of model.coef) {
    for (let j = 0; j < weights.length; j++) {
      if (bounds && (weights[j] < bounds[j][0] || weights[j] > bounds[j][1])) return Infinity;
      const size = Math.abs(weights[j]) * (scales?.[j] ?? 1);
      penalty += (penaltyFactor?.[j] ?? 1) * (l1Ratio * size + ((1 - l1Ratio) / 2) * size * size);
    }
  }
  return crossEntropy(problem, model) + penalty / C;
}

/**
 * For a binary ridge fit with C = 1 to data too large for an exact optimum.
 * Estimates the gap as gᵀH⁻¹g / (2 · objective), the Newton decrement (Boyd and Vandenberghe, §9.5.1).
 * The gradient covers every row. The Hessian's diagonal, from a sample, stands in for H, which is
 * good to a small factor only for centred, independent columns such as those of `uniformCase`.
 */
export function estimateGap(chunks, rowCount, { coef: [weights], intercept: [intercept] }) {
  const cols = weights.length;
  const gradient = Float64Array.from([...weights, 0]);
  const diagonal = new Float64Array(cols + 1).fill(1, 0, cols);
  const stride = Math.ceil(rowCount / hessianRows);
  let value = weights.reduce((sum, weight) => sum + (weight * weight) / 2, 0);
  let seen = 0;
  const addRow = (row, label) => {
    let score = intercept;
    for (let j = 0; j < cols; j++) score += row[j] * weights[j];
    const p = 1 / (1 + Math.exp(-score));
    const residual = p - label;
    value -= Math.log(label ? p : 1 - p);
    for (let j = 0; j < cols; j++) gradient[j] += residual * row[j];
    gradient[cols] += residual;
    if (seen++ % stride) return;
    for (let j = 0; j <= cols; j++) diagonal[j] += stride * p * (1 - p) * (j < cols ? row[j] ** 2 : 1);
  };
  for (const { X, y } of chunks) {
    for (let i = 0; i < X.rows; i++) addRow(X.data.subarray(i * cols, (i + 1) * cols), y[i]);
  }
  return gradient.reduce((sum, slope, j) => sum + slope ** 2 / diagonal[j], 0) / (2 * value);
}
