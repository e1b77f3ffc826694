// An unpenalised fit goes on past its gap, so that its coefficients can be read.

import { describe, expect, it } from "vitest";
import { expectClose, train } from "./support/assertions.ts";
import { makeData, toFlat } from "./support/generate.ts";
import * as plain from "./support/plain.ts";
import { interceptFirst, publishedFits, readPublished, roundingOf } from "./support/published.ts";
import { dataFolder } from "./support/reference.ts";

const C = Infinity;

/** Where a source printed more digits than it had converged to: from its note, or else as far as it agrees. */
const SOURCE_ERRORS = { spector: 1.6e-6, anes96: 2e-8, "ucla-full-precision": 1e-12 };

function contrasts({ coef, intercept }) {
  const rows = coef.map((row, output) => [intercept[output], ...row]);
  return rows.length === 1 ? rows[0] : rows.slice(1).flatMap((row) => row.map((x, at) => x - rows[0][at]));
}

describe("published coefficients", () => {
  if (!dataFolder) it.skip("need LOGIT_DATA to name the folder that holds published.json");
  for (const fit of publishedFits()) {
    it(`are reproduced for ${fit.id}`, () => {
      const { X, y } = readPublished(fit);
      const found = contrasts(train(X, y, { C }));
      for (const [at, printed] of interceptFirst(fit, fit.coefficients).entries()) {
        const allowed = roundingOf(printed, fit.digitsPrinted.coefficients) + (SOURCE_ERRORS[fit.id] ?? 0);
        expect(Math.abs(found[at] - printed)).toBeLessThanOrEqual(allowed);
      }
    });
  }
});

describe("an unpenalised fit", () => {
  const { X, y } = makeData({ rows: 300, cols: 4, correlation: 0.8 });

  it("has the log odds of a two-by-two table", () => {
    const model = train([[0], [0], [1], [1]], [0, 1, 0, 1], { C }, [30, 7, 11, 19]);
    expectClose(contrasts(model), [Math.log(7 / 30), Math.log((19 * 30) / (11 * 7))], 1e-11);
  });

  it("leaves no gradient on small data with many classes", () => {
    const data = makeData({ rows: 500, cols: 5, classes: 4 });
    const { gradient } = train(data.X, data.y, { C }).lossAndGradient(data.X, data.y);
    expect(Math.hypot(...gradient.coef.flat(), ...gradient.intercept)).toBeLessThan(1e-9);
  });

  it("ends within a hundredth of a standard error on large data", () => {
    const data = makeData({ rows: 100_000, cols: 20, classes: 3, correlation: 0.7 });
    const objective = (tol) => train(toFlat(data.X), data.y, { C, tol }).report.objective;
    expect(2 * (objective(undefined) - objective(1e-13))).toBeLessThan(1e-4);
  });

  it("settles the curvature that an outlier gives, on which its standard error rests", () => {
    for (let seed = 0; seed < 60; seed++) {
      const data = makeData({ rows: 1000, cols: 2, seed, signal: 1 });
      data.X[7][0] = 1e8;
      const problem = plain.problemOf(data.X, data.y, { C });
      const curvature = (model) => plain.hessian(problem, model)[0][0];
      const found = plain.modelOf(train(data.X, data.y, { C }));
      const step = plain.solve(plain.hessian(problem, found), plain.gradient(problem, found).flat());
      const next = [found[0].map((weight, at) => weight - step[at])];
      expect(Math.abs(curvature(next) / curvature(found) - 1), `seed ${seed}`).toBeLessThan(1e-4);
    }
  });

  it("is not polished under a looser tol", () => {
    const iterations = (tol) => train(X, y, { C, tol }).report.iterations;
    expect(iterations(1.01e-6)).toBeLessThan(iterations(1e-6));
  });

  it("counts as converged when the limit cuts only the polish short", () => {
    const maxIterations = train(X, y, { C, tol: 1.01e-6 }).report.iterations + 1;
    const { report } = train(X, y, { C, maxIterations });
    expect(report).toMatchObject({ status: "converged", iterations: maxIterations });
  });

  it("reports the polishing steps, and can be stopped in them", () => {
    const last = train(X, y, { C, tol: 1.01e-6 }).report.iterations + 1;
    const { report } = train(X, y, { C, onProgress: ({ iteration }) => iteration < last });
    expect(report).toMatchObject({ status: "stopped", iterations: last });
  });
});

it("does not polish a penalised fit", () => {
  const { X, y } = makeData({ rows: 300, cols: 4 });
  expect(train(X, y).report).toEqual(train(X, y, { tol: 1.01e-6 }).report);
});
