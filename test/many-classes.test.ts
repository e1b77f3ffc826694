// Random problems with many unknowns, mostly too many for a Hessian. Each fit is held to a lower bound on the optimum, from a point
// of the dual problem that is worked out here in plain float64. LOGIT_STRESS sets how many.

import { expect, it, vi } from "vitest";
import { LogisticRegression } from "../src/index.ts";
import * as kernelBlocks from "../src/kernel/class-blocks.ts";
import { ClassBlocks } from "../src/solver/class-blocks.ts";
import { ProximalHessian } from "../src/solver/proximal.ts";
import { supportSize, train } from "./support/assertions.ts";
import { Draws, makeData, rounded, times, toFlat, toSparse } from "./support/generate.ts";
import * as plain from "./support/plain.ts";

const count = Math.ceil(Number(process.env.LOGIT_STRESS ?? 200) / 12);

/** Rows near their class's centre, in a space of few strong directions; or counts of words that each class favours. */
function makeProblem(seed, shape) {
  const draws = new Draws(seed);
  const isSparse = seed % 2 === 1;
  const classes = shape?.classes ?? draws.pick([14, 25, 41]);
  const cols = shape?.cols ?? Math.ceil(draws.between(1700, 2600) / (classes - 1)) + (isSparse ? 60 : 25);
  const y = times(classes * (shape?.rowsEach ?? draws.pick([2, 5, 9])), (row) =>
    row < classes ? row : Math.floor(classes * draws.uniform() ** 1.5),
  );
  const centres = times(classes, () => times(cols, () => draws.normal()));
  const [apart, decay, scaleRange] = [
    draws.pick([0.2, 1, 3]),
    draws.pick([0, 0.5, 1]),
    draws.pick([1, 1, 30]),
  ];
  const scales = times(cols, (j) => draws.between(1 / scaleRange, scaleRange) / (1 + j) ** decay);
  const cell = (label, j) =>
    isSparse
      ? Number(draws.chance((centres[label][j] > 1 ? 4 * apart : 1) / (4 + j))) * draws.pick([1, 1, 2])
      : apart * centres[label][j] + draws.normal();
  let X = y.map((label) => scales.map((scale, j) => (j === 3 ? Number(!isSparse) : scale * cell(label, j))));
  const Kind = draws.pick([Float32Array, Float64Array]);
  if (Kind === Float32Array) X = rounded(X);
  const l1Ratio = seed % 4 === 3 ? 1 : 0;
  return {
    X,
    y: y.map((code) => `class ${10 + code}`),
    input: (isSparse ? toSparse : toFlat)(X, Kind),
    sampleWeight: draws.chance(0.3)
      ? y.map((_, row) => (row < classes ? 1 : draws.pick([0, 0.3, 5])))
      : undefined,
    options: {
      C: draws.pick(l1Ratio ? [0.5, 3, 20] : [0.1, 1, 100, 1e4]),
      l1Ratio,
      fitIntercept: draws.chance(0.8),
    },
  };
}

/** Two classes on columns that go together, as in spectra, pixels and embeddings. */
function makeCorrelatedProblem(seed, l1Ratio = 0) {
  const draws = new Draws(seed);
  const [rows, cols] = [draws.pick([12, 40, 150, 400]), draws.pick([501, 900, 1700])];
  const [memory, power, scaleRange] = [draws.pick([0.99, 1]), draws.pick([1, 1, 3]), draws.pick([1, 1, 30])];
  // A lasso's bound magnifies the rounding of columns that lie far from 0.
  const [unit, shift] = [draws.pick([0.01, 0.3]), draws.pick([0, l1Ratio ? 3 : 1000])];
  const scales = times(cols, (j) => (j === 3 ? 0 : unit * draws.between(1 / scaleRange, scaleRange)));
  const walks = times(rows, () => {
    let level = 0;
    return scales.map(() => (level = memory * level + draws.normal() ** power));
  });
  const [noise, cut] = [draws.pick([0, 10]), draws.pick([0, 10])];
  const y = walks.map((row, i) => (i < 2 ? i : Number(row[400] - row[200] + noise * draws.normal() > cut)));
  const fitIntercept = draws.chance(0.8);
  let X = walks.map((row) => row.map((level, j) => scales[j] * level + shift * fitIntercept));
  const Kind = draws.pick([Float32Array, Float64Array]);
  if (Kind === Float32Array) X = rounded(X);
  return {
    X,
    y,
    input: toFlat(X, Kind),
    sampleWeight: draws.chance(0.3) ? y.map((_, row) => (row < 2 ? 1 : draws.pick([0, 0.3, 5]))) : undefined,
    options: { C: draws.pick([0.1, 1, 100, l1Ratio ? 10 : 1e4]), l1Ratio, fitIntercept },
    // A lasso's bound needs the very columns of the optimum.
    closeTol: 1e-13,
  };
}

/** Newton's method on the intercepts and other unpenalised weights, and under a lasso also on the weights that are not 0. */
function refine(problem, start) {
  const { X, l1Ratio, fitIntercept, penaltyFactor } = problem;
  const last = X[0].length;
  const isFree = (weight, j) =>
    j === last ? fitIntercept : penaltyFactor?.[j] === 0 || (l1Ratio === 1 && weight !== 0);
  const free = start.flatMap((row, k) => row.flatMap((weight, j) => (isFree(weight, j) ? [[k, j]] : [])));
  const model = structuredClone(start);
  for (let step = 0; step < 2; step++) {
    const lower = free.map((_, a) => new Float64Array(a + 1));
    for (const [i, row] of X.entries()) {
      const p = plain.logProbabilities(model, row).map(Math.exp);
      const cells = free.flatMap(([k, j], a) => (row[j] === 0 ? [] : [{ a, k, x: row[j] ?? 1 }]));
      for (const { a, k, x } of cells) {
        const factor = (problem.weights?.[i] ?? 1) * p[k] * x;
        for (const other of cells)
          if (other.a <= a) lower[a][other.a] += factor * other.x * (Number(k === other.k) - p[other.k]);
      }
    }
    const slopes = plain.slope(problem, model);
    const moves = plain.solve(
      lower,
      free.map(([k, j]) => slopes[k][j]),
    );
    for (const [a, [k, j]] of free.entries()) model[k][j] -= moves[a];
  }
  return model;
}

/** The dual objective at the refined model's probabilities, which give each class its total. */
function lowerBound(problem, start) {
  const { X, C, l1Ratio } = problem;
  const last = X[0].length;
  const model = refine(problem, start);
  const unpenalised = { ...problem, C: Infinity };
  const [weights, slopes] = [model, plain.gradient(unpenalised, model)].map((rows) =>
    rows.flatMap((row) => row.slice(0, last)),
  );
  const entropy = plain.objective(unpenalised, model) - plain.dot(weights, slopes);
  if (l1Ratio === 0) return entropy - (C * plain.dot(slopes, slopes)) / 2;
  return entropy / Math.max(1, C * Math.max(...slopes.map(Math.abs)));
}

function expectOptimum({ X, y, input, sampleWeight, options, closeTol = 1e-10 }) {
  const fitWith = (more) => new LogisticRegression({ ...options, ...more }).fit(input, y, { sampleWeight });
  const problem = plain.problemOf(X, y, options, sampleWeight);
  const model = fitWith({});
  expect(model.report.status).toBe("converged");
  // Any point gives a bound, and a closer fit gives a tighter one.
  const bound = lowerBound(problem, plain.modelOf(fitWith({ tol: closeTol })));
  expect(plain.objective(problem, plain.modelOf(model)) / bound - 1).toBeLessThan(1e-6);
  expect(plain.objective(problem, plain.modelOf(model))).toBeGreaterThan(bound * (1 - 1e-12));
  return model;
}

it.each(times(count, (seed) => seed))("fits many classes, problem %i", (seed) => {
  expectOptimum(makeProblem(seed));
});

// The even seeds have dense rows. A block has 30 shared directions.
it.each(times(count / 2, (seed) => [[1, 2, 5, 20, 29, 30, 31, 32][seed % 8], 2 * seed]))(
  "fits many classes on %i columns, problem %i",
  (cols, seed) => {
    expectOptimum(makeProblem(seed, { cols, classes: cols < 20 ? 200 : 90 }));
  },
);

it.each(times(count / 4, (seed) => 2 * seed))("fits many classes on many rows, problem %i", (seed) => {
  expectOptimum(makeProblem(seed, { cols: 40, classes: 45, rowsEach: 90 }));
});

it.each(times(count, (seed) => seed))("fits two classes on columns that go together, problem %i", (seed) => {
  expectOptimum(makeCorrelatedProblem(seed));
});

it.each(times(count, (seed) => seed))("fits a lasso on columns that go together, problem %i", (seed) => {
  expectOptimum(makeCorrelatedProblem(seed, 1));
});

// At the optimum there are no more than the rows (Tibshirani, "The lasso problem and uniqueness", 2013).
it("never lets many more columns into a lasso than there are rows", () => {
  const { X, y } = makeData({ rows: 100, cols: 1500, correlation: 0.999 });
  const warn = vi.spyOn(console, "warn").mockImplementation(() => {});
  for (const maxIterations of [1, 3, 10]) {
    const { coef } = train(X, y, { C: 10, l1Ratio: 1, maxIterations });
    expect(coef[0].filter(Boolean).length).toBeLessThan(2 * 100);
  }
  warn.mockRestore();
});

it("gives two classes a block only where their columns go together", () => {
  const update = vi.spyOn(ClassBlocks.prototype, "update");
  const hasBlock = (correlation) => {
    update.mockClear();
    const { X, y } = makeData({ rows: 300, cols: 1700, correlation });
    expect(new LogisticRegression({ C: 100 }).fit(X, y).report.status).toBe("converged");
    return update.mock.calls.length > 0;
  };
  expect([hasBlock(0), hasBlock(0.999)]).toEqual([false, true]);
  update.mockRestore();
});

it("takes up class blocks on many rows only once the fit is confident", () => {
  const update = vi.spyOn(ClassBlocks.prototype, "update");
  const hasBlocks = (signal) => {
    update.mockClear();
    const { X, y } = makeData({ rows: 5000, cols: 40, classes: 45, signal });
    expect(new LogisticRegression().fit(X, y).report.status).toBe("converged");
    return update.mock.calls.length > 0;
  };
  expect([hasBlocks(1), hasBlocks(10)]).toEqual([false, true]);
  update.mockRestore();
});

// One Hessian pooled over the classes takes these thousands of iterations.
it.each([105, 245, 285])("fits sparse problem %i, whose ridge is weak, in hundreds of iterations", (seed) => {
  expect(expectOptimum(makeProblem(seed)).report.iterations).toBeLessThan(1000);
});

const leavingFirstFree = ({ options, ...problem }) => ({
  ...problem,
  options: { ...options, penaltyFactor: problem.X[0].map((_, j) => Number(j > 0)) },
});

// With the scales of the first iteration, these take thousands.
it.each([
  ["all columns", makeProblem(220)],
  ["all columns but one", leavingFirstFree(makeProblem(50))],
])("fits uneven columns in hundreds of iterations, under a weak ridge on %s", (_, problem) => {
  expect(expectOptimum(problem).report.iterations).toBeLessThan(1000);
});

it("does not test at every step whether an unpenalised column separates what the others do", () => {
  const { X, y } = makeData({ rows: 100, cols: 1700, correlation: 0.9 });
  const options = { C: 1, l1Ratio: 0, fitIntercept: true };
  const model = expectOptimum(leavingFirstFree({ X, y, input: toFlat(X), options }));
  expect(model.score(X, y)).toBe(1);
  expect(model.report.passes).toBeLessThan(2 * model.report.iterations);
});

const passesOf = (X, y, toInput = toFlat) =>
  expectOptimum({ X, y, input: toInput(X), options: { C: 1, l1Ratio: 0, fitIntercept: true } }).report.passes;

it("takes about as many passes whatever the columns' units", () => {
  const { X, y } = makeData({ rows: 2000, cols: 200, classes: 10 });
  const uneven = X.map((row) => row.map((x, j) => x * 10 ** ((j % 5) - 2)));
  const even = passesOf(X, y);
  expect(passesOf(uneven, y)).toBeLessThan(2 * even);
  expect(new LogisticRegression({ standardize: true }).fit(uneven, y).report.passes).toBeLessThan(2 * even);
});

it("finds that a pooled Hessian suits sparse rows whose columns go together", () => {
  const { X, y } = makeData({ rows: 1500, cols: 60, classes: 30, correlation: 0.999, signal: 4 });
  const grown = X.map((row) => row.map((x) => 10 * x));
  expect(passesOf(grown, y, toSparse)).toBeLessThan(4 * passesOf(grown, y));
});

it("names the class that a warm start lacks, however many come before it", () => {
  const { X, y } = makeData({ rows: 200, cols: 3, classes: 30 });
  const model = new LogisticRegression({ warmStart: true }).fit(X, y);
  expect(() =>
    model.fit(
      X,
      y.map((label) => (label === 27 ? 28 : label)),
    ),
  ).toThrow(/26, 27, 28, 29, .* got …, .*26, 28, 29$/);
});

it("follows a lasso's rare, confident columns to the optimum", () => {
  const draws = new Draws(7);
  const [rows, cols, classes] = [400, 1500, 10];
  const y = times(rows, (row) => (draws.chance(0.05) ? draws.pick(times(classes, (k) => k)) : row % classes));
  const X = times(rows, (row) => {
    const counts = new Array(cols).fill(0);
    for (let left = 30; left > 0; left--) {
      const word = Math.floor(cols ** draws.uniform());
      counts[draws.chance(0.15) ? (word * 7 + (row % classes) * 149) % cols : word] += Math.log(2 + word);
    }
    const length = Math.hypot(...counts);
    return counts.map((value) => value / length);
  });
  const options = { C: 10, l1Ratio: 1, fitIntercept: true };
  expectOptimum({ X, y, input: toSparse(X), options, closeTol: 1e-13 });
});

// Plain steps let thousands of weights in, and take thousands of passes or never end.
it.each([
  { classes: 3, rows: 60, cols: 700, correlation: 0.999 },
  { classes: 3, rows: 60, cols: 700, correlation: 0.99999 },
  { classes: 2, rows: 200, cols: 1700, correlation: 0.99999 },
  { classes: 7, rows: 70, cols: 300, correlation: 0.9999 },
])("fits a weak lasso on more close columns than rows in hundreds of passes: %o", (shape) => {
  const { X, y } = makeData(shape);
  const options = { C: 1000, l1Ratio: 1, fitIntercept: true };
  for (const input of [toFlat(X), toSparse(X)])
    expect(expectOptimum({ X, y, input, options, closeTol: 1e-13 }).report.passes).toBeLessThan(500);
});

it("finds room for the Hessian of a lasso that keeps over a thousand weights of close columns", () => {
  const { X, y } = makeData({ classes: 30, rows: 300, cols: 256, correlation: 0.9999 });
  const options = { C: 1000, l1Ratio: 1, fitIntercept: true };
  const model = expectOptimum({ X, y, input: toFlat(X), options, closeTol: 1e-13 });
  expect(supportSize(model)).toBeGreaterThan(1000);
}, 180_000);

it("gives no such room to an elastic net's repeated columns, which plain steps fit well", () => {
  const { X: once, y } = makeData({ classes: 20, rows: 400, cols: 100 });
  const X = once.map((row) => [...row, ...row, ...row]);
  const build = vi.spyOn(ProximalHessian, "build");
  const model = train(X, y, { C: 100, l1Ratio: 0.999 });
  const largest = Math.max(...build.mock.calls.map(([, , { plan }]) => plan.size));
  build.mockRestore();
  expect(model.report.status).toBe("converged");
  expect(supportSize(model)).toBeGreaterThan(1600);
  expect(largest).toBeLessThan(1600);
});

// A shift of all classes changes only the penalty, and their median is the best one.
it.each([3, 4, 5, 10])(
  "fits a weak lasso on %i classes in about a ridge's passes, and centres it",
  (classes) => {
    const { X, y } = makeData({ rows: 4000, cols: 30, classes, correlation: 0.5 });
    const options = { C: 10, l1Ratio: 1, fitIntercept: true };
    const model = train(X, y, options);
    expect(plain.gap(plain.problemOf(X, y, options), plain.modelOf(model))).toBeLessThan(1e-6);
    expect(model.report.passes).toBeLessThan(3 * train(X, y, { C: 10 }).report.passes);
    for (const weights of times(30, (j) => model.coef.map((row) => row[j]).sort((a, b) => a - b)))
      expect([weights[(classes - 1) >> 1], weights[classes >> 1]]).toContain(0);
  },
);

it("saves iterations by each class's own direction, where the centres outnumber the shared ones", () => {
  const draws = new Draws(1);
  const centres = times(100, () => times(300, () => draws.normal()));
  const y = times(1600, (row) => row % 100);
  const X = y.map((label) => centres[label].map((centre) => (centre + draws.normal()) / 25));
  const { iterations } = train(X, y, { C: 10 }).report;
  const { buildBlocks } = kernelBlocks;
  const without = vi.spyOn(kernelBlocks, "buildBlocks").mockImplementation((workspace, blocks) => {
    for (const own of [blocks.ownDirections, blocks.ownProjections, blocks.ownRidges]) own.fill(0);
    return buildBlocks(workspace, blocks);
  });
  expect(train(X, y, { C: 10 }).report.iterations).toBeGreaterThan(iterations);
  without.mockRestore();
});

it("finds room for a Hessian where outliers hold a fit up for thousands of passes", () => {
  const { X, y } = makeData({ rows: 100, cols: 110, classes: 16 });
  for (const at of [3, 20, 41, 77]) X[at][at] = -1e7;
  const [model, closer] = [1e-6, 1e-10].map((tol) => train(X, y, { tol }));
  const problem = plain.problemOf(X, y, { C: 1, l1Ratio: 0, fitIntercept: true });
  expect(model.report.status).toBe("converged");
  const bound = lowerBound(problem, plain.modelOf(closer));
  expect(plain.objective(problem, plain.modelOf(model)) / bound - 1).toBeLessThan(1e-6);
});
