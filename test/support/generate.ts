// Seeded data for the tests.

import { Random } from "../../src/data/random.ts";

export class Draws extends Random {
  normal() {
    return Math.sqrt(-2 * Math.log(1 - this.uniform())) * Math.cos(2 * Math.PI * this.uniform());
  }

  pick(choices) {
    return choices[Math.floor(this.uniform() * choices.length)];
  }

  chance(probability) {
    return this.uniform() < probability;
  }

  /** Evenly spread in the logarithm. */
  between(least, most) {
    return least * (most / least) ** this.uniform();
  }
}

export const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

/** Normal columns, and labels drawn from a softmax model. Every class occurs. */
export function makeData({ rows, cols, classes = 2, seed = 1, signal = 2, correlation = 0, skew = 0 }) {
  const draws = new Draws(seed);
  const weights = times(classes, () => times(cols, () => (draws.normal() * signal) / Math.sqrt(2 * cols)));
  const X = times(rows, () => {
    let last = draws.normal();
    return times(cols, () => {
      last = correlation * last + Math.sqrt(1 - correlation ** 2) * draws.normal();
      return last;
    });
  });
  const y = X.map((row, index) => {
    const gumbel = () => -Math.log(-Math.log(draws.uniform()));
    const scores = weights.map((w, k) => row.reduce((sum, x, j) => sum + x * w[j], gumbel() - skew * k));
    return index < classes ? index : scores.indexOf(Math.max(...scores));
  });
  return { X, y };
}

export function toFlat(X, Kind = Float64Array) {
  const cols = X[0].length;
  const data = new Kind(X.length * cols);
  for (const [index, row] of X.entries()) data.set(row, index * cols);
  return { data, rows: X.length, cols };
}

export function toSparse(X, Kind = Float64Array) {
  const [values, indices, indptr] = [[], [], [0]];
  for (const row of X) {
    for (const [column, value] of row.entries()) {
      if (value === 0) continue;
      values.push(value);
      indices.push(column);
    }
    indptr.push(values.length);
  }
  return {
    values: Kind.from(values),
    indices: Int32Array.from(indices),
    indptr: Int32Array.from(indptr),
    rows: X.length,
    cols: X[0].length,
  };
}

export const rounded = (X) => X.map((row) => row.map(Math.fround));

/** A problem with a random mix of everything that makes fitting hard. */
export function makeHardProblem(seed, mostCells, { l1Ratio = 0, isSparse = false } = {}) {
  const draws = new Draws(seed);
  const classes = draws.pick([2, 2, 2, 3, 5]);
  const cols = Math.floor(draws.between(1, classes === 2 ? 60 : 20));
  const rows = Math.floor(draws.between(8, mostCells / cols));
  const signal = draws.pick([0.3, 2, 2, 8, 40]);
  const correlation = draws.pick([0, 0.5, 0.99, 0.999999]);
  let { X, y } = makeData({ rows, cols, classes, seed, signal, correlation, skew: draws.pick([0, 0, 2, 7]) });
  const fitIntercept = draws.chance(0.85);
  const [scaleRange, oddShare] = [draws.pick([1, 1, 100, 1e8]), draws.pick([0, 0.2, 0.6])];

  for (let column = 0; column < cols; column++) {
    const rarity = draws.between(1 / rows, 0.3);
    const offset = draws.between(1, fitIntercept ? 1e7 : 1e3);
    const outlier = draws.between(1e2, 1e9);
    const odd = draws.pick([
      (x) => x + offset,
      (x) => Math.exp(2.5 * x),
      () => (draws.chance(rarity) ? 1 : 0),
      (_, i) => (y[i] === 1 && draws.chance(rarity) ? 1 : 0),
      (x, i) => (i === (column * 7) % rows ? outlier : x),
      (x) => (x > 0 ? 1 : 0),
      () => 3,
      (x, i) => X[i][column - 1] ?? x,
    ]);
    const change = draws.chance(oddShare) ? odd : (x) => x;
    const scale = draws.between(1 / scaleRange, scaleRange);
    for (const [i, row] of X.entries()) row[column] = change(row[column], i) * scale;
  }

  const weigh = draws.pick([
    undefined,
    undefined,
    () => draws.between(1e-3, 1e3),
    () => draws.pick([0, 1, 2]),
  ]);
  let sampleWeight = weigh && y.map((_, i) => (i < classes ? 1 : weigh()));
  if (draws.chance(0.3)) {
    const order = times(rows, (i) => i).sort((a, b) => y[a] - y[b]);
    [X, y, sampleWeight] = [X, y, sampleWeight].map((list) => list && order.map((i) => list[i]));
  }
  const isFloat32 = draws.chance(0.4);
  if (isFloat32) X = rounded(X);
  const options = {
    C: draws.pick([1, 1, 1, 1e-3, 1e4, Infinity]),
    l1Ratio,
    fitIntercept,
    threads: draws.pick([1, 3]),
  };
  return {
    X,
    y,
    sampleWeight,
    options,
    input: (isSparse ? toSparse : toFlat)(X, isFloat32 ? Float32Array : Float64Array),
  };
}

/** The same with a random mix of trials, offsets, standardizing, penalty factors, bounds and a positive class. */
export function extendProblem(seed, problem) {
  const draws = new Draws(seed + 1e6);
  const { X } = problem;
  const options = { ...problem.options };
  const isBinary = new Set(problem.y).size === 2;
  const lines = {};
  let { y } = problem;
  if (isBinary && draws.chance(0.4)) {
    const [most, mixed] = [draws.pick([1, 3, 1000]), draws.pick([0.02, 0.5, 1])];
    const doubt = () => (draws.chance(mixed) ? draws.between(1e-6, 0.7) : 0);
    const shares = y.map((label) => Math.abs(label - doubt()));
    lines.trials = most === 1 ? 1 : y.map(() => Math.ceil(draws.between(1, most)));
    y = most === 1 ? shares : shares.map((share, i) => Math.round(share * lines.trials[i]));
    // Each class still occurs.
    lines.trials = y.map((_, i) => lines.trials[i] ?? 1);
    for (const label of [0, 1]) {
      const row = problem.y.findIndex((own, i) => own === label && problem.sampleWeight?.[i] !== 0);
      y[row] = label * lines.trials[row];
    }
  }
  if (isBinary && draws.chance(0.4)) {
    const [size, level, truth] = [
      draws.pick([0.3, 3, 30]),
      draws.pick([0, 0, -8, 100]),
      draws.pick([0, 0, 2, -1]),
    ];
    lines.offset = problem.y.map((label) => level + size * (draws.normal() + truth * (2 * label - 1)));
  }
  if (isBinary && draws.chance(0.2)) options.positive = 0;
  if (draws.chance(0.15)) options.classWeight = "balanced";
  if (draws.chance(0.4)) options.standardize = true;
  if (draws.chance(0.4)) {
    const unpenalised = draws.pick([0, 0.2, 0.7]);
    options.penaltyFactor = X[0].map(() => (draws.chance(unpenalised) ? 0 : draws.between(1e-3, 1e3)));
  }
  if (draws.chance(0.5) && (isBinary || options.C < Infinity)) {
    const share = draws.pick([0.2, 1]);
    options.bounds = X[0].map((_, j) => {
      // A weight of this size moves the scores by up to a few units.
      const size =
        draws.between(1e-2, 10) / (X.reduce((most, row) => Math.max(most, Math.abs(row[j])), 0) || 1);
      const isBounded = draws.chance(share) && (isBinary || options.penaltyFactor?.[j] !== 0);
      const intervals = [
        [0, Infinity],
        [-Infinity, 0],
        [-size, size],
        [-size, Infinity],
        [size, Infinity],
        [-2 * size, -size],
        [size, size],
      ];
      return isBounded ? draws.pick(intervals) : [-Infinity, Infinity];
    });
  }
  return { ...problem, y, options, lines };
}
