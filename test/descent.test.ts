import { afterEach, describe, expect, it, vi } from "vitest";
import { LogisticRegression, makeMoons } from "../src/index.ts";
import { makeData, rounded, times, toFlat } from "./support/generate.ts";
import { difference } from "./support/kernel.ts";
import * as plain from "./support/plain.ts";

afterEach(() => vi.restoreAllMocks());

/** The textbook loop. Returns the model after each epoch. */
function textbook(problem, start, { learningRate, epochs, batchSize, optimizer = "plain" }) {
  const rowCount = problem.X.length;
  const [mean, square] = [start.flat().fill(0), start.flat().fill(0)];
  let model = start;
  let steps = 0;
  const direction = (slope, at) => {
    if (optimizer === "plain") return slope;
    mean[at] = 0.9 * mean[at] + (optimizer === "adam" ? 0.1 : 1) * slope;
    if (optimizer === "momentum") return mean[at];
    square[at] = 0.999 * square[at] + 0.001 * slope * slope;
    return mean[at] / (1 - 0.9 ** steps) / (Math.sqrt(square[at] / (1 - 0.999 ** steps)) + 1e-8);
  };
  return times(epochs, () => {
    for (let first = 0; first < rowCount; first += batchSize) {
      const [X, codes, weights, offsets] = ["X", "codes", "weights", "offsets"].map((line) =>
        problem[line]?.slice(first, first + batchSize),
      );
      const batch = { ...problem, X, codes, weights, offsets, C: ((problem.C ?? 1) * rowCount) / X.length };
      const slopes = plain.gradient(batch, model);
      steps++;
      model = model.map((row, k) =>
        row.map((w, j) => w - learningRate * direction(slopes[k][j] / X.length, k * row.length + j)),
      );
    }
    return model;
  });
}

function compare({ X, y, input = X, sampleWeight, offset }, given, tolerance = 1e-12) {
  const options = { solver: "sgd", learningRate: 0.05, epochs: 3, shuffle: false, tol: 0, ...given };
  const problem = plain.problemOf(X, y, options, sampleWeight, { offset });
  const outputs = problem.classCount === 2 ? 1 : problem.classCount;
  const expected = textbook(
    problem,
    times(outputs, () => times(X[0].length + 1, () => 0)),
    options,
  );
  const model = new LogisticRegression(options).fit(input, y, { sampleWeight, offset });
  expect(difference(plain.modelOf(model).flat(), expected.at(-1).flat())).toBeLessThan(tolerance);
  const losses = expected.map((weights) => plain.objective(problem, weights));
  expect(
    difference(
      model.report.history.map(({ loss }) => loss),
      losses,
    ),
  ).toBeLessThan(tolerance);
}

describe("with a learning rate, step for step", () => {
  const sizes = [31, 32, 33, 64, 96, 100].flatMap((rows) =>
    [1, 7, 16, 32, 50, Infinity].map((batch) => [rows, batch]),
  );

  it.each(sizes)("follows the textbook over %i rows in batches of %d", (rows, batchSize) => {
    compare(makeData({ rows, cols: 5 }), { batchSize });
  });

  it.each(sizes)("does so in float32 over %i rows in batches of %d", (rows, batchSize) => {
    const { X, y } = makeData({ rows, cols: 5 });
    compare({ X: rounded(X), y, input: toFlat(X, Float32Array) }, { batchSize }, 2e-6);
  });

  it.each([100, 3000])("carries a batch of %i across chunks", (batchSize) => {
    compare(makeData({ rows: 5000, cols: 3 }), { batchSize });
  });

  describe.each(["plain", "momentum", "adam"])("%s", (optimizer) => {
    it.each([
      [2, 32],
      [2, Infinity],
      [4, 10],
      [4, Infinity],
    ])("matches for %i classes in batches of %d", (classes, batchSize) => {
      compare(
        makeData({ rows: 90, cols: 6, classes }),
        { optimizer, batchSize, C: 0.5, fitIntercept: classes === 2 },
        1e-10,
      );
    });
  });

  describe.each([
    ["sorted by label", (y) => (left, right) => y[left] - y[right]],
    ["sorted the other way", (y) => (left, right) => y[right] - y[left]],
    ["as drawn", () => () => 0],
  ])("on rows %s", (_, comparing) => {
    it.each([
      [2, 1, 0.3],
      [2, 32, 2],
      [3, 8, 1],
    ])("takes a stable rate for %i classes in batches of %i", (classes, batchSize, learningRate) => {
      const { X, y } = makeData({ rows: 3000, cols: 3, classes, signal: 0.5 });
      const order = times(3000, (row) => row).sort(comparing(y));
      const rows = { X: order.map((row) => X[row]), y: order.map((row) => y[row]) };
      compare(rows, { batchSize, learningRate, epochs: 2 }, 1e-9);
    });
  });

  it("follows the textbook with offsets, a standardized penalty and factors", () => {
    const { X, y } = makeData({ rows: 90, cols: 3 });
    const offset = y.map((_, row) => 2 + Math.sin(row));
    compare({ X, y, offset }, { batchSize: 20, C: 0.1, standardize: true, penaltyFactor: [0, 3, 1] });
  });

  it("weighs rows", () => {
    compare(
      { ...makeData({ rows: 90, cols: 4 }), sampleWeight: times(90, (row) => row % 3) },
      { batchSize: 20 },
    );
  });

  it("runs the textbook recipe, and reports the error rate after each epoch", () => {
    const { X, y } = makeMoons({ rows: 128, noise: 0.2 });
    const recipe = {
      solver: "sgd",
      learningRate: 1e-4,
      epochs: 1000,
      batchSize: 32,
      shuffle: false,
      init: "uniform",
      fitIntercept: false,
      C: Infinity,
      tol: 0,
    };
    const start = plain.modelOf(
      new LogisticRegression({ ...recipe, learningRate: 1e-300, epochs: 1 }).fit(X, y),
    );
    expect(start[0].map((weight) => weight > 0 && weight < 1)).toEqual([true, true, false]);

    const reported = [];
    const model = new LogisticRegression({
      ...recipe,
      onProgress: ({ errorRate }) => reported.push(errorRate),
    }).fit(X, y);
    const expected = textbook(plain.problemOf(X, y, recipe), start, recipe);
    expect(difference(plain.modelOf(model)[0], expected.at(-1)[0])).toBeLessThan(1e-12);
    expect(reported).toEqual(
      expected.map(([w]) => X.filter((row, i) => plain.dot(row, w) >= 0 !== (y[i] === 1)).length / 128),
    );
  });
});

describe("shuffling", () => {
  const { X, y } = makeData({ rows: 4500, cols: 4 });
  const train = (options, sampleWeight) =>
    new LogisticRegression({
      solver: "sgd",
      learningRate: 1e-9,
      epochs: 2,
      tol: 0,
      batchSize: 20,
      ...options,
    }).fit(X, y, { sampleWeight });

  it("visits every row once an epoch, with its own label and weight", () => {
    const sampleWeight = times(4500, (row) => 1 + (row % 7));
    expect(
      difference(train({}, sampleWeight).coef[0], train({ shuffle: false }, sampleWeight).coef[0]),
    ).toBeLessThan(1e-6);
  });

  it("depends on the seed and on nothing else", () => {
    const coef = (seed) => train({ seed, learningRate: 0.1 }).coef;
    expect(coef(1)).toEqual(coef(1));
    expect(coef(1)).not.toEqual(coef(2));
  });
});

describe("ending", () => {
  const { X, y } = makeData({ rows: 600, cols: 5, classes: 3, correlation: 0.7 });
  const raw = X.map((row) => row.map((value, column) => (value + 3) * 10 ** column));

  it.each(
    ["plain", "momentum", "adam"].flatMap((name) => [
      [name, 32],
      [name, Infinity],
    ]),
  )("reaches the optimum of raw columns by its own steps: %s, batches of %d", (optimizer, batchSize) => {
    const model = new LogisticRegression({ solver: "sgd", optimizer, batchSize }).fit(raw, y);
    expect(model.report.status).toBe("converged");
    expect(plain.gap(plain.problemOf(raw, y), plain.modelOf(model))).toBeLessThan(1e-6);
  });

  it("runs full-batch descent at a given rate until it converges", () => {
    const model = new LogisticRegression({ solver: "sgd", batchSize: Infinity, learningRate: 0.5 }).fit(X, y);
    expect(model.report.status).toBe("converged");
    expect(plain.gap(plain.problemOf(X, y), plain.modelOf(model))).toBeLessThan(1e-6);
  });

  it("does not mistake a tiny rate's standstill for convergence", () => {
    const warn = vi.spyOn(console, "warn").mockImplementation(() => {});
    const model = new LogisticRegression({ solver: "sgd", learningRate: 1e-12, epochs: 50 }).fit(X, y);
    expect([model.report.status, warn.mock.calls.length]).toEqual(["iteration-limit", 1]);
  });

  it.each([
    [1, 32],
    [20, 32],
    [20, Infinity],
  ])("throws for a diverged run that is stopped at epoch %i, in batches of %d", (last, batchSize) => {
    const onProgress = ({ iteration }) => iteration < last;
    const options = { solver: "sgd", learningRate: 5, C: Infinity, epochs: 20, batchSize, onProgress };
    expect(() => new LogisticRegression(options).fit(raw, y)).toThrow("learningRate: 5 is too large");
  });

  it("counts weights in the error rate", () => {
    const sampleWeight = y.map((label) => [1, 20, 0.5][label]);
    const model = new LogisticRegression({ solver: "sgd", epochs: 3, tol: 0 }).fit(X, y, { sampleWeight });
    const isWrong = model.predict(X).map((label, row) => Number(label !== y[row]));
    const share = plain.dot(sampleWeight, isWrong) / sampleWeight.reduce((sum, weight) => sum + weight);
    expect(model.report.history.at(-1).errorRate).toBeCloseTo(share, 12);
  });

  it.each([
    [1e6, 1],
    [5, Infinity],
    [1e300, 1],
  ])("names the rate %d when it diverges", (learningRate, C) => {
    const model = new LogisticRegression({ solver: "sgd", learningRate, C, epochs: 20 });
    expect(() => model.fit(raw, y)).toThrow(`learningRate: ${learningRate} is too large`);
  });
});
