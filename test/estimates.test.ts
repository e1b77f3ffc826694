// A wide fit is steered by a 16-bit copy of its rows. None of that may show in the result.

import { afterEach, describe, expect, it, vi } from "vitest";
import { readMatrix } from "../src/data/rows.ts";
import { LogisticRegression } from "../src/index.ts";
import { Design } from "../src/kernel/design.ts";
import { MemoryReducer } from "../src/kernel/reducer.ts";
import { SumLevel, Total } from "../src/kernel/requests.ts";
import { done, runToEnd } from "../src/kernel/steps.ts";
import { Workspace } from "../src/kernel/workspace.ts";
import { Lbfgs } from "../src/solver/lbfgs.ts";
import { Objective } from "../src/solver/objective.ts";
import { makeData, times } from "./support/generate.ts";
import { difference, precisions, withChunks, withWorkspace } from "./support/kernel.ts";
import * as plain from "./support/plain.ts";

afterEach(() => vi.restoreAllMocks());

// Below, at and above the edges of a block, a panel, a chunk, a tile and a run of 32-bit sums.
const shapes = [
  ...[1, 15, 16, 17, 33, 2049].map((rows) => [rows, 5]),
  ...[1, 2, 3, 4, 15, 16, 17, 127, 128, 129, 300].map((cols) => [37, cols]),
];

describe.each(precisions.filter(({ isSparse }) => !isSparse))("a change in $name", ({ Kind }) => {
  /** The gradient at half the model, and then its change from there to the whole. */
  const stepOut = (shape) =>
    withChunks({ ...shape, Kind }, ({ workspace, data, probe, model, problem }) => {
      const trail = { rows: workspace.vector(data.trailLength).fill(Number.NaN), isReversed: false };
      workspace.multiply(probe.model, 0.5, probe.model);
      const sum = (level) => runToEnd(data.reduce({ kind: "gradient", ...probe, level, cut: 0, trail }));
      sum(SumLevel.Gradient);
      trail.isReversed = true;
      const { gradient, totals } = sum(SumLevel.Change);
      return { change: [...gradient], loss: totals[Total.Loss], model, problem };
    });

  it.each(shapes.flatMap((shape) => [2, 3, 4].map((classes) => [...shape, classes])))(
    "has three digits: %i × %i, %i classes",
    (rows, cols, classes) => {
      const { change, loss, model, problem } = stepOut({ rows, cols, classes });
      const half = model.map((row) => row.map((weight) => weight / 2));
      const before = plain.gradient(problem, half).flat();
      const after = plain.gradient(problem, model).flat();
      const exact = after.map((slope, entry) => slope - before[entry]);
      expect(difference(change, exact)).toBeLessThan(2e-3);
      expect(difference([loss], [plain.objective(problem, model)])).toBeLessThan(2e-3);
    },
  );

  it.each(shapes.flatMap((shape) => [3, 6].map((classes) => [...shape, classes])))(
    "weighs a step on the kept scores: %i × %i, %i classes",
    (rows, cols, classes) => {
      withChunks({ rows, cols, classes, Kind }, ({ workspace, data, probe, model, problem }) => {
        const trail = { rows: workspace.vector(data.trailLength).fill(Number.NaN), isReversed: false };
        const ask = (request) => runToEnd(data.reduce({ negligible: 0, cut: 0, trail, ...request }));
        ask({ kind: "gradient", level: SumLevel.Gradient, model: probe.model });
        const direction = model.map((_, k) => model[(k + 1) % classes]);
        probe.model.set(direction.flat());
        const step = workspace.vector(classes + 1);
        ask({ kind: "trailStep", model: probe.model, step });
        step.set([...times(classes, (k) => k / 10), 0.7]);
        const { loss, slope, curvature, biases } = ask({ kind: "trailStep", step });

        const gradientAt = (length, nudged) => {
          const shift = (k) => step[k] + (k === nudged ? 1e-6 : 0);
          const moved = model.map((row, k) =>
            row.map((weight, j) => weight + length * direction[k][j] + (j === cols ? shift(k) : 0)),
          );
          return Object.assign(plain.gradient(problem, moved), { loss: plain.objective(problem, moved) });
        };
        const [here, further] = [gradientAt(0.7), gradientAt(0.7 + 1e-6)];
        const along = (gradient) => plain.dot(gradient.flat(), direction.flat());
        const byBias = (read) => times(classes, (k) => (read(k)[k][cols] - here[k][cols]) / 1e-6);
        const expectNear = (actual, expected) => expect(difference(actual, expected)).toBeLessThan(4e-3);
        expectNear([loss, slope, curvature], [here.loss, along(here), (along(further) - along(here)) / 1e-6]);
        for (const [name, expected] of Object.entries({
          slope: here.map((row) => row[cols]),
          curvature: byBias((k) => gradientAt(0.7, k)),
          across: byBias(() => further),
        }))
          expectNear(
            biases.map((bias) => bias[name]),
            expected,
          );

        const { gradient } = ask({ kind: "gradient", level: SumLevel.Change, model: probe.model, step });
        const before = plain.gradient(problem, model).flat();
        expectNear(
          gradient,
          here.flat().map((after, entry) => after - before[entry]),
        );
      });
    },
  );

  it("keeps the digits of a step's slopes where every row is all but certain", () => {
    const X = readMatrix(
      "X",
      times(90, (row) => Kind.from(times(3, (k) => Number(k === row % 3)))),
    );
    const { slope, biases } = withWorkspace((workspace) => {
      const targets = { classCount: 3, codes: Uint16Array.from(times(90, (row) => row % 3)) };
      const data = new MemoryReducer(new Design(workspace, X, 3), targets);
      const trail = { rows: workspace.vector(data.trailLength), isReversed: false };
      const ask = (request) => runToEnd(data.reduce({ negligible: 0, cut: 0, trail, ...request }));
      const model = workspace.vector(12);
      for (const k of [0, 1, 2]) model[5 * k] = 20;
      ask({ kind: "gradient", level: SumLevel.Gradient, model });
      return ask({ kind: "trailStep", model, step: workspace.vector(4) });
    });
    // Each of a row's two other classes has this probability.
    const other = 1 / (Math.exp(20) + 2);
    expect(slope / (-90 * 2 * other * 20)).toBeCloseTo(1, 3);
    for (const bias of biases) {
      expect(bias.slope / (120 * other)).toBeCloseTo(0, 3);
      expect(bias.curvature / (120 * other)).toBeCloseTo(1, 3);
    }
  });

  it("has the same bits where no rows stay in memory", () => {
    const shape = { rows: 5000, cols: 9, classes: 3 };
    expect(stepOut({ ...shape, residentBytes: 0 }).change).toEqual(stepOut(shape).change);
  });
});

it("does not overflow where every term is the largest", () => {
  const y = times(4096, (row) => row % 2);
  const X = y.map((label) => times(600, () => 2 * label - 1));
  const estimate = vi.spyOn(Objective.prototype, "estimate");
  const { report } = new LogisticRegression({ C: 1e-6, fitIntercept: false }).fit(X, y);
  const narrow = new LogisticRegression({ C: 600e-6, fitIntercept: false }).fit(
    X.map((row) => [row[0]]),
    y,
  );
  expect(estimate).toHaveBeenCalled();
  for (const [index, { loss }] of report.history.entries())
    expect(loss).toBeLessThan((report.history[index - 1]?.loss ?? 4096 * Math.LN2) * (1 + 1e-5));
  expect(report.objective / narrow.report.objective).toBeCloseTo(1, 6);
});

// Few rows get finer units. All of them lie in one lane of the 32-bit sums, on cells of the largest size.
it.each([1, 15, 16, 17, 100, 512])("does not overflow where %i rows hold all the residuals", (count) => {
  const y = times(2048, () => 0);
  const weights = Float64Array.from(y, (_, row) => Number(row % 8 < 2 && 2 * (row >> 3) + (row % 8) < count));
  const total = weights.reduce((sum, weight) => sum + weight);
  const X = readMatrix(
    "X",
    y.map(() => [1]),
  );
  const change = withWorkspace((workspace) => {
    const targets = { classCount: 2, codes: Uint16Array.from(y), weights };
    const data = new MemoryReducer(new Design(workspace, X, 2), targets);
    const trail = { rows: workspace.vector(data.trailLength), isReversed: false };
    const model = workspace.vector(2);
    const sum = (level) =>
      runToEnd(data.reduce({ kind: "gradient", model, negligible: 0, level, cut: 0, trail }));
    sum(SumLevel.Gradient);
    model[0] = 1;
    return sum(SumLevel.Change).gradient[0];
  });
  expect(total).toBe(count);
  expect(change / count).toBeCloseTo(1 / (1 + Math.exp(-1)) - 0.5, 3);
});

it("keeps no trail whose rows times classes would outgrow the memory", () => {
  const rows = 400_000;
  const X = readMatrix("X", { data: new Float32Array(rows), rows, cols: 1 });
  const lengthFor = (classCount) =>
    withWorkspace(
      (workspace) => new MemoryReducer(new Design(workspace, X, classCount), { classCount }).trailLength,
    );
  expect(lengthFor(10)).toBeGreaterThan(0);
  expect(lengthFor(1000)).toBeUndefined();
});

const { X: near, y } = makeData({ rows: 1500, cols: 250, classes: 12, signal: 6, correlation: 0.9 });

it.each([
  ["ordinary columns", 0],
  ["columns whose detail float32 could not hold", 1e7],
])("ends on exact sums with %s", { timeout: 30_000 }, (_, offset) => {
  const estimate = vi.spyOn(Objective.prototype, "estimate");
  const X = near.map((row) => row.map((value) => value + offset));
  const model = new LogisticRegression().fit(X, y);
  expect(model.report.status).toBe("converged");
  expect(estimate.mock.calls.length).toBeGreaterThan(model.report.iterations / 2);

  const unshifted = X.map((row) => row.map((value) => value - offset));
  const weights = plain.modelOf(model).map((row) =>
    row.with(
      -1,
      row.slice(0, -1).reduce((sum, w) => sum + w * offset, row.at(-1)),
    ),
  );
  const problem = plain.problemOf(unshifted, y);
  const slopes = plain.gradient(problem, weights).flat();
  expect(Math.abs(model.report.objective / plain.objective(problem, weights) - 1)).toBeLessThan(1e-10);
  expect(plain.dot(slopes, slopes) / 2 / model.report.objective).toBeLessThan(1.1e-6);
});

it("does not take the errors that an exact pass clears for curvature", () => {
  withWorkspace((workspace) => {
    const rows = new MemoryReducer(new Design(workspace, readMatrix("X", [[0, 0]]), 2), { classCount: 2 });
    const problem = {
      penalty: { ridge: 1, lasso: 0 },
      classTotals: [1, 1],
      fitIntercept: true,
      threshold: 0.5,
    };
    const objective = new Objective(rows, problem);
    const identity = { apply: (out, vector) => done(out.set(vector)) };
    // On a bowl of curvature 1, the way down is against the gradient.
    const pointAt = (model, level, error = 0) => {
      const point = Object.assign(objective.newPoint(), { level });
      point.model.set(model);
      point.gradient.set(model.map((weight) => weight + error));
      return point;
    };
    const walk = [
      pointAt([4, 2, 1], SumLevel.Change, -0.1),
      pointAt([1, 2, 1], SumLevel.Change, -0.1),
      pointAt([1, 2.01, 1], SumLevel.Gradient),
    ];
    const lbfgs = new Lbfgs(objective);
    runToEnd(lbfgs.restart(identity, walk[0], 0));
    for (const step of [1, 2]) runToEnd(lbfgs.remember(identity, walk[step - 1], walk[step]));
    const direction = workspace.vector(3);
    runToEnd(lbfgs.searchDirection(direction, walk[2]));
    expect(difference([...direction], [-1, -2.01, -1])).toBeLessThan(1e-12);
  });
});

it("reports the exact objective of a fit that was stopped", () => {
  const model = new LogisticRegression({ onProgress: ({ iteration }) => iteration < 2 }).fit(near, y);
  const exact = plain.objective(plain.problemOf(near, y), plain.modelOf(model));
  expect(Math.abs(model.report.objective / exact - 1)).toBeLessThan(1e-10);
});

it("fits many classes to the same bits where no rows stay in memory", () => {
  const data = makeData({ rows: 403, cols: 128, classes: 40 });
  const train = () => new LogisticRegression().fit(data.X, data.y).coef;
  const expected = train();
  const { allocate, tryAllocate } = Workspace.prototype;
  // Only the room for chunks is asked for directly.
  vi.spyOn(Workspace.prototype, "tryAllocate").mockReturnValue(0);
  vi.spyOn(Workspace.prototype, "allocate").mockImplementation(function (bytes) {
    return tryAllocate.call(this, bytes) || allocate.call(this, bytes);
  });
  expect(train()).toEqual(expected);
});
