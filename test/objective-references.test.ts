// Every way to reach each optimum that statsmodels, glum and glmnet found.

import { describe, expect, it } from "vitest";
import { LogisticRegression, LogisticRegressionCV, regularizationPath } from "../src/index.ts";
import { expectClose } from "./support/assertions.ts";
import { rounded, times, toFlat, toSparse } from "./support/generate.ts";
import { expectReference, expectWithinBounds, fits, problemOf, takeRows } from "./support/objective.ts";
import * as plain from "./support/plain.ts";
import { entriesOf, fromEntries } from "./support/sparse.ts";

describe.each(fits)("$name", (fit) => {
  const { X, y, options, lines } = fit;
  const { C = 1, ...withoutC } = options;
  const train = (input, more = {}) => new LogisticRegression({ ...options, ...more }).fit(input, y, lines);
  const problem = problemOf(fit);
  const clamp = (weight, column) => {
    const [lower, upper] = options.bounds?.[column] ?? [-Infinity, Infinity];
    return Math.min(upper, Math.max(lower, weight));
  };
  const offset = { offset: lines.offset };

  it("is the optimum that the plain optimiser finds from afar", () => {
    const start = plain.modelOf(fit).map((row) => row.map((_, j) => clamp(0, j)));
    const optimum = plain.objective(problem, start) / (1 + plain.gap(problem, start));
    expect(optimum / fit.objective).toBeCloseTo(1, 8);
  });

  it("is reached on dense rows", () => expectReference(train(X), fit));

  it("has the reference's coefficients at a tight tol", () => {
    expectClose(plain.modelOf(train(X, { tol: 1e-13 })), plain.modelOf(fit), 2e-5);
  });

  it("is reached on sparse rows", () => expectReference(train(toSparse(X)), fit));

  it("is reached with repeated entries, in any order", () => {
    const halves = entriesOf(X).map((row) => row.map(([column, value]) => [column, value / 2]));
    expectReference(
      train(
        fromEntries(
          halves.map((row) => [...row, ...row.toReversed()]),
          X[0].length,
        ),
      ),
      fit,
    );
  });

  it.each([toFlat, toSparse])("is reached among empty columns, by %o", (convert) => {
    const spread = (list, filler) => list?.flatMap((entry) => [filler, entry, filler]);
    const wide = {
      ...fit,
      X: X.map((row) => spread(row, 0)),
      coef: fit.coef.map((row) => spread(row, 0)),
      options: {
        ...options,
        penaltyFactor: spread(options.penaltyFactor, 2),
        bounds: spread(options.bounds, [-1, 1]),
      },
    };
    expectReference(train(convert(wide.X), wide.options), wide);
  });

  it.each([toFlat, toSparse])("is reached in float32, by %o", (convert) => {
    const narrow = { ...fit, X: rounded(X) };
    const objective = plain.objective(problemOf(narrow), plain.modelOf(fit));
    expectReference(train(convert(X, Float32Array)), { ...narrow, objective });
  });

  it.each([
    [toFlat, {}],
    [toSparse, { batchSize: 8 }],
    [toFlat, { batchSize: Infinity }],
    [toSparse, { optimizer: "momentum", init: "uniform" }],
    [toFlat, { optimizer: "adam" }],
  ])("is reached by descent, by %o with %j", (convert, descent) => {
    expectReference(train(convert(X), { solver: "sgd", epochs: 20_000, tol: 1e-8, ...descent }), fit);
  });

  it("has the same bits from fitAsync", async () => {
    expect((await new LogisticRegression(options).fitAsync(X, y, lines)).toJSON()).toEqual(train(X).toJSON());
  });

  it.each([
    [toFlat, "auto"],
    [toSparse, "auto"],
    [toFlat, "sgd"],
  ])("is reached on a stream, by %o and %s", async (convert, solver) => {
    const chunks = [
      [0, 1],
      [1, 25],
      [25, 60],
    ].map(([first, end]) =>
      takeRows(
        fit,
        times(end - first, (i) => first + i),
      ),
    );
    const stream = () => chunks.map((chunk) => ({ ...chunk, X: convert(chunk.X) }));
    expectReference(await new LogisticRegression({ ...options, solver, tol: 1e-8 }).fitStream(stream), fit);
  });

  it("is reached along a path, and each point of the default path is an optimum", () => {
    expectReference(regularizationPath(X, y, { ...withoutC, ...lines, Cs: [0.01, C, 30] })[1].model, fit);
    for (const point of regularizationPath(toSparse(X), y, { ...withoutC, ...lines, Cs: 4 })) {
      expectWithinBounds(point, options.bounds);
      expect(point.model.report.status).toBe("converged");
      expect(plain.gap({ ...problem, C: point.C }, plain.modelOf(point))).toBeLessThan(1e-6);
    }
  });

  it("is reached after cross-validation", () => {
    expectReference(new LogisticRegressionCV({ ...withoutC, Cs: [C] }).fit(X, y, lines), fit);
  });

  it("is reached from a warm start, and then at once", () => {
    const half = takeRows(
      fit,
      times(30, (i) => 2 * i),
    );
    const { X: halfX, y: halfY, ...halfLines } = half;
    const model = new LogisticRegression({ ...options, warmStart: true }).fit(halfX, halfY, halfLines);
    expectReference(model.fit(X, y, lines), fit);
    expect(model.fit(X, y, lines).report.iterations).toBeLessThanOrEqual(C === Infinity ? 1 : 0);
  });

  it("has the plain loss and steepest slope, at the optimum and away from it", () => {
    const moved = fit.coef.map((row, k) => row.map((weight, j) => clamp(weight + 0.02 * (j - k), j)));
    for (const coef of [fit.coef, moved]) {
      const at = { coef, intercept: fit.intercept };
      const { loss, gradient } = new LogisticRegression(options).lossAndGradient(X, y, { ...lines, ...at });
      expect(loss / plain.objective(problem, plain.modelOf(at))).toBeCloseTo(1, 12);
      expectClose(plain.modelOf(gradient), plain.slope(problem, plain.modelOf(at)), 1e-8);
    }
  });

  it("predicts, scores and reports its errors by weight", () => {
    const model = train(X);
    const logs = (rows, offsets) =>
      rows.map((row, i) => plain.logProbabilities(plain.modelOf(model), row, offsets?.[i]));
    expectClose(model.predictLogProba(X, offset), logs(X, lines.offset), 1e-12);
    const weights = problem.weights ?? X.map(() => 1);
    const isRight = logs(problem.X, problem.offsets).map((row, i) =>
      Number(row[problem.codes[i]] === Math.max(...row)),
    );
    const accuracy = plain.dot(weights, isRight) / weights.reduce((sum, weight) => sum + weight);
    expect(model.score(X, y, lines)).toBeCloseTo(accuracy, 12);
    expect(model.report.history.at(-1).errorRate).toBeCloseTo(1 - accuracy, 12);
  });

  it("is saved whole, with the options for the next fit", () => {
    const model = train(X);
    const restored = LogisticRegression.fromJSON(JSON.stringify(model));
    expect(restored.toJSON()).toEqual(model.toJSON());
    expect(restored.predictProba(X, offset)).toEqual(model.predictProba(X, offset));
    expect(restored.fit(X, y, lines).coef).toEqual(model.coef);
  });
});

it.each(fits.filter(({ options }) => !options.standardize))(
  "partialFit comes near $name over many batches",
  (fit) => {
    // The rows met this many times have the same optimum under that much more penalty.
    const batches = 20;
    const model = new LogisticRegression({ ...fit.options, C: (fit.options.C ?? 1) / batches });
    for (let batch = 0; batch < batches; batch++) model.partialFit(fit.X, fit.y, fit.lines);
    expectWithinBounds(model, fit.options.bounds);
    expect(plain.objective(problemOf(fit), plain.modelOf(model)) / fit.objective).toBeLessThan(1.02);
  },
);
