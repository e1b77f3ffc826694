import { describe, expect, it } from "vitest";
import { expectClose, expectOptimal, supportSize, train } from "./support/assertions.ts";
import { Draws, makeData, rounded, toFlat, toSparse } from "./support/generate.ts";
import * as plain from "./support/plain.ts";
import { dataFolder, readData, referenceFits } from "./support/reference.ts";
import { makeThinData } from "./support/sparse.ts";

const forms = [
  ["dense", toFlat],
  ["sparse", toSparse],
];
const zerosOf = (coef) => coef.map((row) => row.map((weight) => weight === 0));

/** No slope may be left that is more than a small share of the penalty's own. */
function expectStationary(model, problem) {
  const steepest = plain
    .slope(problem, plain.modelOf(model))
    .flat()
    .reduce((most, slope) => Math.max(most, Math.abs(slope)), 0);
  expect(model.report.status).toBe("converged");
  expect(steepest * problem.C).toBeLessThan(1e-3);
}

describe.each(forms)("reference lasso fits, %s", (_, shape) => {
  if (!dataFolder) {
    it.skip("need LOGIT_DATA to name the folder that holds reference.json");
    return;
  }
  for (const reference of referenceFits().filter(({ options }) => "l1Ratio" in options)) {
    it(`converge to a gap of 1e-6 on ${reference.name}`, () => {
      const { X, y } = readData(reference);
      const model = train(shape(X), y, reference.options);
      const reached = plain.objective(plain.problemOf(X, y, reference.options), plain.modelOf(model));
      expect(model.report.status).toBe("converged");
      expect(Math.abs(reached / reference.objective - 1)).toBeLessThan(1e-6);
    });

    it(`have the same zeros on ${reference.name}`, () => {
      const { X, y } = readData(reference);
      const model = train(shape(X), y, { ...reference.options, tol: 1e-12 });
      expect(zerosOf(model.coef)).toEqual(zerosOf(reference.coef));
    });
  }
});

describe.each(forms)("on %s rows", (_, shape) => {
  describe.each([
    [2, 1],
    [2, 0.5],
    [5, 1],
    [5, 0.5],
  ])("%i classes with l1Ratio %d", (classes, l1Ratio) => {
    const { X, y } = makeThinData({ rows: 300, cols: 14, classes, density: 0.5, correlation: 0.6 });
    const options = { l1Ratio, C: 0.1 };
    const problem = plain.problemOf(X, y, options);

    it("reach the optimum", () => expectOptimal(train(shape(X), y, options), problem));

    it("reach the optimum in float32", () => {
      expectOptimal(train(shape(X, Float32Array), y, options), { ...problem, X: rounded(X) });
    });

    it("reach the optimum with no intercept", () => {
      const model = train(shape(X), y, { ...options, fitIntercept: false });
      expectOptimal(model, { ...problem, fitIntercept: false });
    });

    it("reach the optimum with sample weights", () => {
      const weights = y.map((_, row) => (row + 1) % 6);
      expectOptimal(train(shape(X), y, options, weights), { ...problem, weights });
    });

    it("reach the optimum from a warm start on other rows", () => {
      const model = train(shape(X.slice(0, 100)), y.slice(0, 100), { ...options, warmStart: true });
      expectOptimal(model.fit(shape(X), y), problem);
    });

    it.each(["plain", "momentum", "adam"])("reach the optimum by %s descent", (optimizer) => {
      expectOptimal(train(shape(X), y, { ...options, solver: "sgd", optimizer }), problem);
    });

    it.each(["auto", "sgd"])("get an exact 0 wherever the penalty outweighs the slope, by %s", (solver) => {
      const model = train(shape(X), y, { ...options, solver });
      const slopes = plain.gradient(problem, plain.modelOf(model)).flatMap((row) => row.slice(0, -1));
      const held = model.coef.flat().filter((_, at) => Math.abs(slopes[at]) < (0.9 * l1Ratio) / options.C);
      expect(new Set(held)).toEqual(new Set([0]));
    });

    it("report the objective with its penalty", () => {
      const model = train(shape(X), y, options);
      expect(model.report.objective).toBeCloseTo(plain.objective(problem, plain.modelOf(model)), 8);
    });

    it.each([0.3, 30])("meet the optimality conditions with more columns than rows, at C %d", (C) => {
      const wide = makeThinData({ rows: 50, cols: 400, classes, density: 0.5, correlation: 0.5 });
      const model = train(shape(wide.X), wide.y, { l1Ratio, C, tol: 1e-11 });
      expectStationary(model, plain.problemOf(wide.X, wide.y, { l1Ratio, C }));
    });
  });

  it("a penalty above every slope leaves only the base rate", () => {
    const { X, y } = makeData({ rows: 200, cols: 5, skew: 1 });
    const positives = y.filter(Boolean).length;
    const model = train(shape(X), y, { l1Ratio: 1, C: 1e-3 });
    expect(model.coef).toEqual([[0, 0, 0, 0, 0]]);
    expectClose(model.intercept, [Math.log(positives / (200 - positives))], 1e-6);
  });

  it("a lasso reaches the optimum with a repeated column", () => {
    const { X, y } = makeData({ rows: 200, cols: 5 });
    const doubled = X.map((row) => [...row, row[0], -row[1]]);
    expectOptimal(train(shape(doubled), y, { l1Ratio: 1 }), plain.problemOf(doubled, y, { l1Ratio: 1 }));
  });

  it("descent at a given rate comes close to the lasso's optimum", () => {
    const { X, y } = makeThinData({ rows: 300, cols: 14 });
    const options = { l1Ratio: 1, C: 0.3, solver: "sgd", learningRate: 0.02, batchSize: 8, tol: 0 };
    const model = train(shape(X), y, options);
    expect(plain.gap(plain.problemOf(X, y, options), plain.modelOf(model))).toBeLessThan(1e-3);
  });

  it("a support too large for a Hessian meets the optimality conditions", () => {
    const { X, y } = makeThinData({ rows: 300, cols: 1500, classes: 12, density: 0.05 });
    const options = { l1Ratio: 0.05, C: 1, tol: 1e-12 };
    const model = train(shape(X), y, options);
    expect(supportSize(model)).toBeGreaterThan(6000);
    expectStationary(model, plain.problemOf(X, y, options));
  });
});

it.each([6, 18])(
  "does not end while its last step would free a near twin outside the Hessian, %i",
  (seed) => {
    const draws = new Draws(seed);
    const { X: apart, y } = makeData({ rows: 150, cols: 300, seed });
    const X = apart.map((row) => row.map((cell) => row[0] + cell / 300));
    const options = { C: 1e5, l1Ratio: 1, penaltyFactor: X[0].map(() => draws.pick([0.1, 1, 1, 5])) };
    const model = train(
      X,
      y,
      { ...options, warmStart: true },
      y.map((_, row) => 1 + (row % 3)),
    );
    const problem = plain.problemOf(X, y, options);
    const closer = train(X, y, { ...options, tol: 1e-11 });
    const [reached, optimum] = [model.fit(X, y), closer].map((fit) =>
      plain.objective(problem, plain.modelOf(fit)),
    );
    expect(model.report.status).toBe("converged");
    expect(reached / optimum - 1).toBeLessThan(1e-6);
  },
);
