// The kernel's plain twin: the objective, its derivatives and a slow but sure optimiser, in float64 loops.
// A problem is { X, codes, classCount, weights?, offsets?, C?, l1Ratio?, fitIntercept?, penaltyFactor?, units?, bounds? }.
// A model is rows of [...weights, intercept].

export const dot = (a, b) => a.reduce((sum, value, index) => sum + value * b[index], 0);

export const modelOf = ({ coef, intercept }) => coef.map((row, output) => [...row, intercept[output]]);

/** A row with trials becomes two: its failures, and its successes. `penaltyFactor` and `bounds` must be lists. */
export function problemOf(X, y, options = {}, sampleWeight = undefined, { trials, offset } = {}) {
  const at = (line, i) => line[i] ?? line;
  if (trials !== undefined) {
    const both = (make) => X.flatMap((_, i) => [make(i, 0), make(i, 1)]);
    return problemOf(
      both((i) => X[i]),
      both((_, label) => label),
      options,
      both((i, label) => (sampleWeight?.[i] ?? 1) * (label ? y[i] : at(trials, i) - y[i])),
      { offset: offset && both((i) => at(offset, i)) },
    );
  }
  const classes = [...new Set(y)].sort((a, b) => (a < b ? -1 : 1));
  if (options.positive === classes[0]) classes.reverse();
  const codes = Array.from(y, (label) => classes.indexOf(label));
  let weights = sampleWeight;
  if (options.classWeight) {
    const given = codes.map((_, i) => sampleWeight?.[i] ?? 1);
    const totals = classes.map((_, code) => sum(given.filter((_, i) => codes[i] === code)));
    const factors = classes.map((label, code) =>
      options.classWeight === "balanced"
        ? sum(totals) / classes.length / totals[code]
        : (options.classWeight[label] ?? 1),
    );
    weights = codes.map((code, i) => given[i] * factors[code]);
  }
  const { C, l1Ratio, fitIntercept, penaltyFactor, bounds } = options;
  return {
    X,
    codes,
    classCount: classes.length,
    weights,
    offsets: offset && codes.map((_, i) => at(offset, i)),
    C,
    l1Ratio,
    fitIntercept,
    penaltyFactor,
    units: options.standardize ? deviations(X, weights) : undefined,
    bounds,
  };
}

const sum = (list) => list.reduce((total, value) => total + value, 0);

/** Of the weighted population, for each column. */
export function deviations(X, weights = X.map(() => 1)) {
  const origin = X[weights.findIndex((weight) => weight > 0)];
  return origin.map((first, j) => {
    const mean = sum(X.map((row, i) => weights[i] * (row[j] - first))) / sum(weights);
    return Math.sqrt(sum(X.map((row, i) => weights[i] * (row[j] - first - mean) ** 2)) / sum(weights));
  });
}

/** What holds each entry of a model's row: l1·|w| + ½·l2·w², within bounds. Nothing holds the intercept. */
function penalties({ C = 1, l1Ratio = 0, penaltyFactor, units, bounds }, [row]) {
  return row.map((_, j) => {
    const strength = j < row.length - 1 ? (penaltyFactor?.[j] ?? 1) / C : 0;
    const unit = units?.[j] ?? 1;
    const [lower, upper] = bounds?.[j] ?? [-Infinity, Infinity];
    return { l1: l1Ratio * strength * unit, l2: (1 - l1Ratio) * strength * unit * unit, lower, upper };
  });
}

/** One for each class. */
export function logProbabilities(model, row, offset = 0) {
  const scores = model.map((weights) => dot(row, weights) + weights[row.length] + offset);
  if (scores.length === 1) scores.unshift(0);
  const top = scores.indexOf(Math.max(...scores));
  const rest = scores.reduce((sum, score, k) => sum + (k === top ? 0 : Math.exp(score - scores[top])), 0);
  return scores.map((score) => score - scores[top] - Math.log1p(rest));
}

export function objective(problem, model) {
  const { X, codes, weights, offsets } = problem;
  const loss = sum(
    X.map((row, i) => -(weights?.[i] ?? 1) * logProbabilities(model, row, offsets?.[i])[codes[i]]),
  );
  const terms = penalties(problem, model);
  return (
    loss +
    sum(model.flatMap((row) => row.map((w, j) => terms[j].l1 * Math.abs(w) + (terms[j].l2 * w * w) / 2)))
  );
}

/** Of all but the lasso. */
export function gradient(problem, model) {
  const { X, codes, weights, offsets, fitIntercept = true } = problem;
  const width = model[0].length;
  const terms = penalties(problem, model);
  const slopes = model.map((row) => row.map((weight, j) => terms[j].l2 * weight));
  for (const [i, row] of X.entries()) {
    const logs = logProbabilities(model, row, offsets?.[i]).slice(-model.length);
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
  const terms = penalties(problem, model);
  return gradient(problem, model).map((row, k) =>
    row.map((entry, j) => {
      const [weight, { l1, lower, upper }] = [model[k][j], terms[j]];
      const [above, below] = [entry + (weight >= 0 ? l1 : -l1), entry + (weight > 0 ? l1 : -l1)];
      return above < 0 && weight < upper ? above : below > 0 && weight > lower ? below : 0;
    }),
  );
}

/** A Newton step on the weights that the lasso and the bounds leave free, holding any that it would take off a kink uphill. */
function newtonStep(problem, model) {
  const slopes = slope(problem, model).flat();
  const terms = penalties(problem, model);
  const isAtBound = model.flatMap((row) =>
    terms.map(({ l1, lower, upper }, j) => (l1 > 0 && row[j] === 0) || row[j] <= lower || row[j] >= upper),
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
export function hessian(problem, model) {
  const { X, weights, offsets, fitIntercept = true } = problem;
  const terms = penalties(problem, model);
  const width = model[0].length;
  const matrix = model.flat().map((_, index) => {
    const row = new Float64Array(index + 1);
    row[index] = terms[index % width].l2;
    return row;
  });
  for (const [i, row] of X.entries()) {
    const x = [...row, fitIntercept ? 1 : 0];
    const logs = logProbabilities(model, row, offsets?.[i]).slice(-model.length);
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
  const terms = penalties(problem, start);
  const reached = objective(centred, model);
  let best = reached;
  for (let iteration = 0; iteration < 60; iteration++) {
    const step = newtonStep(centred, model);
    const from = model;
    const before = best;
    const moveBy = (stepLength) =>
      from.map((row, k) =>
        terms.map(({ l1, lower, upper }, j) => {
          const moved = row[j] - stepLength * step[k * width + j];
          return Math.min(upper, Math.max(lower, l1 > 0 && moved * row[j] < 0 ? 0 : moved));
        }),
      );
    const toKinks = from.flat().flatMap((weight, at) => {
      const { l1, lower, upper } = terms[at % width];
      return [lower, upper, l1 > 0 ? 0 : Infinity].map((kink) => (weight - kink) / step[at]);
    });
    const firstKink = Math.min(0.5, ...toKinks.filter((stepLength) => stepLength > 0)) * (1 + 1e-12);
    // Long steps cross the flat tails on which Newton's method crawls.
    for (const stepLength of [1, 4, 40, 0.3, 0.03, 1e-3, firstKink, 1e-6, 1e-9]) {
      if (stepLength < 1 && best < before) break;
      const trial = moveBy(stepLength);
      const value = objective(centred, trial);
      if (value < best) [best, model] = [value, trial];
    }
    if (before - best <= 1e-14 * best) break;
  }
  return reached / best - 1;
}
