// The gradient pass as one would write it in JavaScript over typed arrays.

function addGradient({ data, rows, cols }, y, weights, gradient) {
  for (let row = 0; row < rows; row++) {
    const start = row * cols;
    let score = 0;
    for (let column = 0; column < cols; column++) score += data[start + column] * weights[column];
    const residual = 1 / (1 + Math.exp(-score)) - y[row];
    for (let column = 0; column < cols; column++) gradient[column] += residual * data[start + column];
  }
}

export function plainPass({ X, y, weights }) {
  const gradient = new Float64Array(X.cols);
  const run = () => addGradient(X, y, weights, gradient.fill(0));
  return { name: "plain JavaScript: gradient pass", rows: X.rows, run };
}
