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
