// The kernel's plain twin: the objective, its derivatives and a slow but sure optimiser, in float64 loops.
// A problem is { X, codes, classCount, weights?, C?, l1Ratio?, fitIntercept? }. A model is rows of [...weights, intercept].

export const dot = (a, b) => a.reduce((sum, value, index) => sum + value * b[index], 0);

export const modelOf = ({ coef, intercept }) => coef.map((row, output) => [...row, intercept[output]]);

export function problemOf(X, y, options = {}, sampleWeight = undefined) {
  const classes = [...new Set(y)].sort((a, b) => (a < b ? -1 : 1));
  const codes = Array.from(y, (label) => classes.indexOf(label));
  let weights = sampleWeight;
  if (options.classWeight === "balanced") {
    const counts = classes.map((_, code) => codes.filter((own) => own === code).length);
    weights = codes.map((code) => codes.length / classes.length / counts[code]);
  }
  return {
    X,
    codes,
    classCount: classes.length,
    weights,
    C: options.C,
    l1Ratio: options.l1Ratio,
    fitIntercept: options.fitIntercept,
  };
}

/** One for each class. */
export function logProbabilities(model, row) {
  const scores = model.map((weights) => dot(row, weights) + weights[row.length]);
  if (scores.length === 1) scores.unshift(0);
  const top = scores.indexOf(Math.max(...scores));
  const rest = scores.reduce((sum, score, k) => sum + (k === top ? 0 : Math.exp(score - scores[top])), 0);
  return scores.map((score) => score - scores[top] - Math.log1p(rest));
}

export function objective({ X, codes, weights, C = 1, l1Ratio = 0 }, model) {
  const loss = X.reduce(
    (sum, row, i) => sum - (weights?.[i] ?? 1) * logProbabilities(model, row)[codes[i]],
    0,
  );
  const penalty = (weight) => l1Ratio * Math.abs(weight) + ((1 - l1Ratio) * weight * weight) / 2;
  return (
    loss + model.flatMap((row) => row.slice(0, -1)).reduce((sum, weight) => sum + penalty(weight), 0) / C
  );
}

/** Of all but the lasso. */
export function gradient({ X, codes, weights, C = 1, l1Ratio = 0, fitIntercept = true }, model) {
  const width = model[0].length;
  const slopes = model.map((row) =>
    row.map((weight, j) => (j < width - 1 ? ((1 - l1Ratio) * weight) / C : 0)),
  );
  for (const [i, row] of X.entries()) {
    const logs = logProbabilities(model, row).slice(-model.length);
    const label = model.length === 1 ? codes[i] - 1 : codes[i];
    for (const [k, log] of logs.entries()) {
      const residual = (weights?.[i] ?? 1) * (k === label ? Math.expm1(log) : Math.exp(log));
      for (let j = 0; j < width - 1; j++) slopes[k][j] += residual * row[j];
      if (fitIntercept) slopes[k][width - 1] += residual;
    }
  }
  return slopes;
}

/** The steepest slope of the whole objective. It is 0 exactly where the optimality conditions hold. */
export function slope(problem, model) {
  const pull = (problem.l1Ratio ?? 0) / (problem.C ?? 1);
  return gradient(problem, model).map((row, k) =>
    row.map((entry, j) => {
      if (j === row.length - 1) return entry;
      return model[k][j] === 0
        ? Math.sign(entry) * Math.max(0, Math.abs(entry) - pull)
        : entry + pull * Math.sign(model[k][j]);
    }),
  );
}

/** A Newton step on the weights that a lasso leaves free, keeping at 0 any that it would take uphill. */
function newtonStep(problem, model) {
  const slopes = slope(problem, model).flat();
  const isAtBound = model.flatMap((row) =>
    row.map((weight, j) => problem.l1Ratio > 0 && weight === 0 && j < row.length - 1),
  );
  const whole = hessian(problem, model);
  let isHeld = isAtBound.map((atBound, index) => atBound && slopes[index] === 0);
  for (;;) {
    const free = whole.map((row, i) => row.map((entry, j) => (isHeld[i] || isHeld[j] ? 0 : entry)));
    const step = solve(
      free,
      slopes.map((entry, index) => (isHeld[index] ? 0 : entry)),
    );
    const isUphill = (index) => isAtBound[index] && step[index] * slopes[index] < 0;
    if (!step.some((_, index) => isUphill(index))) return step;
    isHeld = isHeld.map((held, index) => held || isUphill(index));
  }
}

/** The lower triangle of the Hessian, over the model's entries in order. */
export function hessian({ X, weights, C = 1, l1Ratio = 0, fitIntercept = true }, model) {
  const width = model[0].length;
  const matrix = model.flat().map((_, index) => {
    const row = new Float64Array(index + 1);
    row[index] = index % width < width - 1 ? (1 - l1Ratio) / C : 0;
    return row;
  });
  for (const [i, row] of X.entries()) {
    const x = [...row, fitIntercept ? 1 : 0];
    const logs = logProbabilities(model, row).slice(-model.length);
    for (let k = 0; k < logs.length; k++) {
      for (let l = 0; l <= k; l++) {
        const h =
          (weights?.[i] ?? 1) * -Math.exp(logs[k]) * (k === l ? Math.expm1(logs[k]) : Math.exp(logs[l]));
        for (let a = 0; a < width; a++) {
          const line = matrix[k * width + a];
          for (let b = 0; b < (k === l ? a + 1 : width); b++) line[l * width + b] += h * x[a] * x[b];
        }
      }
    }
  }
  return matrix;
}

/** Solves by Cholesky, leaving alone any unknown that depends on those before it. */
export function solve(lower, rightSide) {
  const x = [...rightSide];
  for (const [i, row] of lower.entries()) {
    for (let j = 0; j <= i; j++) {
      let rest = row[j];
      for (let k = 0; k < j; k++) rest -= row[k] * lower[j][k];
      if (j < i) row[j] = rest / lower[j][j];
      else row[i] = rest > 1e-13 * row[i] && rest > 1e-290 ? Math.sqrt(rest) : Infinity;
    }
    for (let k = 0; k < i; k++) x[i] -= row[k] * x[k];
    x[i] /= row[i];
  }
  for (let i = x.length - 1; i >= 0; i--) {
    x[i] /= lower[i][i];
    for (let k = 0; k < i; k++) x[k] -= lower[i][k] * x[i];
  }
  return x;
}

/** objective / optimum − 1, where the optimum is what Newton's method can reach from the model. */
export function gap(problem, start) {
  const width = start[0].length;
  const median = (j) => problem.X.map((row) => row[j]).sort((a, b) => a - b)[problem.X.length >> 1];
  const centre = problem.X[0].map((_, j) => (problem.fitIntercept === false ? 0 : median(j)));
  const centred = { ...problem, X: problem.X.map((row) => row.map((value, j) => value - centre[j])) };
  let model = start.map((row) => row.with(width - 1, row[width - 1] + dot(centre, row)));
  const reached = objective(centred, model);
  let best = reached;
  for (let iteration = 0; iteration < 60; iteration++) {
    const step = newtonStep(centred, model);
    const from = model;
    const before = best;
    // Long strides cross the flat tails on which Newton's method crawls.
    for (const stride of [1, 4, 40, 0.3, 0.03, 1e-3]) {
      if (stride < 1 && best < before) break;
      const trial = from.map((row, k) =>
        row.map((weight, j) => {
          const moved = weight - stride * step[k * width + j];
          return problem.l1Ratio > 0 && j < width - 1 && moved * weight < 0 ? 0 : moved;
        }),
      );
      const value = objective(centred, trial);
      if (value < best) [best, model] = [value, trial];
    }
    if (before - best <= 1e-14 * best) break;
  }
  return reached / best - 1;
}
