import { describe, expect, it, vi } from "vitest";
import { LogisticRegression } from "../src/index.ts";
import { Draws, makeData, times } from "./support/generate.ts";
import * as plain from "./support/plain.ts";

/** The start and end times of requests over a year, in milliseconds. Only their difference tells the class. */
function requests(rows, duration, classes = 2) {
  const y = times(rows, (row) => row % classes);
  const X = y.map((label, row) => {
    const start = 1.7e12 + Math.round(3e10 * ((row * 0.6180339887) % 1));
    return [start, start + Math.round(duration * (((row * 0.7548776662) % 1) + 0.6 * label))];
  });
  return { X, y };
}

/** Weights a on the start and b on the duration are a − b and b on the columns, so a ridge doubles on b. */
function optimumByDuration({ X, y }, C) {
  const apart = X.map(([start, end]) => [start - 1.7e12, (end - start) / Math.SQRT2]);
  return new LogisticRegression({ C, tol: 1e-12 }).fit(apart, y).report.objective;
}

describe("columns that differ by a part in ten billion", () => {
  const cases = [3, 30, 1000, 5e4].flatMap((duration) => [
    [duration, 1, 2],
    [duration, Infinity, 2],
    [duration, 1, 3],
    [duration, 1, 8],
    [duration, Infinity, 6],
  ]);

  it.each(cases)("reach the optimum: %d ms, C = %d, %i classes", (duration, C, classes) => {
    const data = requests(1000, duration, classes);
    const { report } = new LogisticRegression({ C }).fit(data.X, data.y);
    expect(report.status).toBe("converged");
    expect(Math.abs(report.objective / optimumByDuration(data, C) - 1)).toBeLessThan(1e-6);
  });

  function fitLasso({ X, y }) {
    // A lasso doubles on the duration's weight too.
    const apart = X.map(([start, end]) => [start - 1.7e12, (end - start) / 2]);
    const optimum = new LogisticRegression({ l1Ratio: 1, tol: 1e-12 }).fit(apart, y).report.objective;
    const { status, objective } = new LogisticRegression({ l1Ratio: 1 }).fit(X, y).report;
    return { status, gap: Math.abs(objective / optimum - 1) };
  }

  it.each([
    [3, 2],
    [30, 2],
    [1000, 2],
    [1000, 3],
    [1e4, 5],
    [3, 4],
    [3, 7],
    [300, 8],
  ])("reach it under a lasso: %d ms, %i classes", (duration, classes) => {
    const { status, gap } = fitLasso(requests(1000, duration, classes));
    expect(status).toBe("converged");
    expect(gap).toBeLessThan(1e-6);
  });

  // All classes can shift together, so the free optimum's probabilities are to be had within these bounds.
  it.each([3, 4, 6].flatMap((classes) => [3, 30, 1000].map((duration) => [classes, duration])))(
    "leave a bound that is not 0: %i classes, %d ms",
    (classes, duration) => {
      const { X, y } = requests(400, duration, classes);
      const apart = X.map(([start, end]) => [(start - 1.7e12) / 1e10, end - start]);
      const loss = new LogisticRegression({ C: Infinity }).fit(apart, y);
      const slopes = loss.coef.map(([, slope]) => slope);
      const raised = (weights) => weights.map((weight) => weight - Math.min(...weights) + 0.01);
      const weights = [...raised(slopes), ...raised(slopes.map((slope) => -slope))];
      const feasible = loss.report.objective + plain.dot(weights, weights) / 2 / 1e4;
      const bounds = times(2, () => [0.01, Infinity]);
      const { report } = new LogisticRegression({ C: 1e4, bounds }).fit(X, y);
      expect(report.status).toBe("converged");
      expect(report.objective / feasible - 1).toBeLessThan(1e-6);
      expect(report.objective).toBeGreaterThan(loss.report.objective * (1 - 1e-6));
    },
  );

  // Their weights must change sign together, or leave a bound together.
  it.each([
    ["a lasso", undefined, 300, 10],
    ["a lasso, on longer requests", undefined, 2000, 100],
    ["bounds that a shift of all classes can meet", times(2, () => [0, Infinity]), 2000, 200],
  ])("reach it without an intercept, under %s", (_, bounds, duration, count) => {
    for (let seed = 0; seed < count; seed++) {
      const draws = new Draws(seed);
      const { X: signal, y } = makeData({ rows: 100, cols: 1, classes: draws.pick([4, 5, 6, 8]), seed });
      const X = signal.map(([x]) => {
        const start = 1.7e12 + Math.round(3e10 * draws.uniform());
        return [start, start + Math.round(duration * (2 + x / 2 + draws.uniform()))];
      });
      const options = { C: bounds ? 1e9 : 1, l1Ratio: 1, fitIntercept: false };
      const apart = X.map(([start, end]) => [start, (end - start) / 2]);
      const optimum = new LogisticRegression({ ...options, tol: 1e-12 }).fit(apart, y).report.objective;
      const { status, objective } = new LogisticRegression({ ...options, bounds }).fit(X, y).report;
      expect([seed, status]).toEqual([seed, "converged"]);
      expect(Math.abs(objective / optimum - 1)).toBeLessThan(1e-6);
    }
  });

  it("reach it before a column that is nearly their difference", () => {
    const { X, y } = requests(1000, 30);
    const timed = (row) => X[row][1] - X[row][0] + (((row * 0.569840291) % 1) + 0.3 * y[row]) / 4;
    const reportFor = (cells) =>
      new LogisticRegression({ C: Infinity }).fit(
        X.map((row, i) => [...cells(row), timed(i)]),
        y,
      ).report;
    const { status, objective } = reportFor((row) => row);
    expect(status).toBe("converged");
    expect(
      Math.abs(objective / reportFor(([start, end]) => [start, end - start]).objective - 1),
    ).toBeLessThan(1e-6);
  });

  it("are not called converged short of it, where the classes are too many to measure", () => {
    vi.spyOn(console, "warn").mockImplementationOnce(() => {});
    const data = requests(200, 30, 36);
    const { status, objective } = new LogisticRegression({ maxIterations: 60 }).fit(data.X, data.y).report;
    expect(status === "converged" && objective / optimumByDuration(data, 1) - 1 > 1e-6).toBe(false);
  });

  it("reach it from sampled Hessians", () => {
    const data = requests(200_000, 100);
    expect(
      Math.abs(
        new LogisticRegression().fit(data.X, data.y).report.objective / optimumByDuration(data, 1) - 1,
      ),
    ).toBeLessThan(1e-6);
  });
});

it("gives no huge, opposed weights to exact twins among close columns", () => {
  const { X, y } = makeData({ rows: 300, cols: 6, correlation: 0.999999 });
  const withTwin = X.map((row) => [...row, row[2]]);
  const largest = (rows) =>
    Math.max(...new LogisticRegression({ C: Infinity }).fit(rows, y).coef[0].map(Math.abs));
  expect(largest(withTwin)).toBeLessThan(100 * largest(X));
});

it.each(["plain", "momentum"])("descent with %s reports a class that is partly separable", (optimizer) => {
  const model = new LogisticRegression({ C: Infinity, solver: "sgd", optimizer });
  expect(model.fit([[0], [0], [0], [0], [1], [1]], [0, 1, 0, 1, 1, 1]).report.status).toBe("separable");
});

it("follows a vanishing ridge on separable rows to its optimum", () => {
  const [X, y, options] = [[[-2], [-1], [1], [2]], [0, 0, 1, 1], { C: 1e60 }];
  expect(
    plain.gap(plain.problemOf(X, y, options), plain.modelOf(new LogisticRegression(options).fit(X, y))),
  ).toBeLessThan(1e-6);
});

it("refuses unpenalised columns whose squares vanish", () => {
  const { X, y } = makeData({ rows: 50, cols: 2 });
  const tiny = X.map((row) => row.map((value) => value * 1e-200));
  expect(() => new LogisticRegression({ C: Infinity }).fit(tiny, y)).toThrow("too large or too small");
});
