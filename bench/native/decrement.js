// An independent check of a binary ridge fit with C = 1, in float64, for data of any size.
const hessianRows = 20_000;

/**
 * Estimates the gap as gᵀH⁻¹g / (2 · objective), the Newton decrement (Boyd and Vandenberghe, §9.5.1).
 * The gradient covers every row. The Hessian's diagonal, from a sample, stands in for H, which is
 * good to a small factor only for centred, independent columns such as those of `syntheticData`.
 */
export function estimateGap(chunks, rowCount, { coef: [weights], intercept: [intercept] }) {
  const cols = weights.length;
  const gradient = Float64Array.from([...weights, 0]);
  const diagonal = new Float64Array(cols + 1).fill(1, 0, cols);
  const stride = Math.ceil(rowCount / hessianRows);
  let objective = weights.reduce((sum, weight) => sum + (weight * weight) / 2, 0);
  let seen = 0;
  const addRow = (row, label) => {
    let score = intercept;
    for (let j = 0; j < cols; j++) score += row[j] * weights[j];
    const p = 1 / (1 + Math.exp(-score));
    const residual = p - label;
    objective -= Math.log(label ? p : 1 - p);
    for (let j = 0; j < cols; j++) gradient[j] += residual * row[j];
    gradient[cols] += residual;
    if (seen++ % stride) return;
    for (let j = 0; j <= cols; j++) diagonal[j] += stride * p * (1 - p) * (j < cols ? row[j] ** 2 : 1);
  };
  for (const { X, y } of chunks) {
    for (let i = 0; i < X.rows; i++) addRow(X.data.subarray(i * cols, (i + 1) * cols), y[i]);
  }
  return gradient.reduce((sum, slope, j) => sum + slope ** 2 / diagonal[j], 0) / (2 * objective);
}
