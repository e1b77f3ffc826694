// Data on which a naive solver stalls, overflows or stops early.

import { afterEach, beforeEach, describe, expect, it, vi } from "vitest";
import { LogisticRegression } from "../src/index.ts";
import { expectClose, expectOptimal, train } from "./support/assertions.ts";
import { Draws, makeData, rounded, times, toFlat } from "./support/generate.ts";
import * as plain from "./support/plain.ts";

beforeEach(() => void vi.spyOn(console, "warn").mockImplementation(() => {}));
afterEach(() => void vi.restoreAllMocks());

function withRows(classes, change) {
  const { X, y } = makeData({ rows: 500, cols: 5, classes });
  return { X: X.map((row, index) => change(row, y[index], index)), y };
}

const HARD_DATA = {
  "columns from 1e-8 to 1e8 in scale": (classes) =>
    withRows(classes, (row) => row.map((value, column) => value * 10 ** (4 * column - 8))),
  "timestamps in seconds": (classes) =>
    withRows(classes, (row) => row.with(0, Math.round(1.7e9 + 86_400 * row[0]))),
  "timestamps in milliseconds": (classes) =>
    withRows(classes, (row) => row.with(0, Math.round(1.7e12 + 3.6e6 * row[0]))),
  "constant columns": (classes) => withRows(classes, (row) => [0, 1, ...row, 12_345.678]),
  "only constant columns": (classes) => withRows(classes, () => [0, 7]),
  "duplicate columns": (classes) => withRows(classes, (row) => [...row, ...row, row[0]]),
  "zero weights": (classes) => {
    const { X, y } = withRows(classes, (row, _, index) => (index % 3 === 2 ? row.map((x) => x * 1e6) : row));
    return { X, y, sampleWeight: y.map((_, row) => (row % 3 === 2 && row >= classes ? 0 : 1)) };
  },
};

const NEEDING_A_PENALTY = {
  "more columns than rows": (classes) => makeData({ rows: 20, cols: 90, classes }),
  "a class of one row": (classes) => {
    const { X, y } = makeData({ rows: 300, cols: 4, classes });
    return { X, y: y.map((label, row) => (label === 0 && row > 0 ? 1 : label)) };
  },
  "scores of ±1000": (classes) => {
    const { X, y } = makeData({ rows: 300, cols: 3, classes });
    const rough = train(X, y);
    const far = X.slice(0, 20).map((row) => row.map((value) => value * 3000));
    return { X: [...X, ...far], y: [...y, ...rough.predict(far)] };
  },
};

describe.each([Float64Array, Float32Array].map((Kind) => ({ Kind, name: Kind.name })))(
  "in a $name",
  ({ Kind }) => {
    function expectConvergence({ X, y, sampleWeight }, options = {}) {
      const problem = plain.problemOf(Kind === Float32Array ? rounded(X) : X, y, options, sampleWeight);
      expectOptimal(train(toFlat(X, Kind), y, options, sampleWeight), problem);
    }

    describe.each([2, 3])("with %i classes", (classes) => {
      it.each(Object.entries({ ...HARD_DATA, ...NEEDING_A_PENALTY }))("converges on %s", (_, make) => {
        expectConvergence(make(classes));
      });

      it.each(Object.entries(HARD_DATA))("converges without a penalty on %s", (_, make) => {
        expectConvergence(make(classes), { C: Infinity });
      });

      describe("on separable data without a penalty", () => {
        const { X } = makeData({ rows: 400, cols: 4, classes });
        const y = X.map((row) => row.indexOf(Math.max(...row.slice(0, classes))));
        const separate = () => train(toFlat(X, Kind), y, { C: Infinity });

        it("says so", () => expect(separate().report.status).toBe("separable"));
        it("ends quickly", () => expect(separate().report.iterations).toBeLessThan(50));
        it("classifies every row", () => expect(separate().score(toFlat(X, Kind), y)).toBe(1));
      });
    });

    it("converges on one positive in 100,000", () => {
      const draws = new Draws(3);
      const X = times(100_000, () => [draws.normal(), draws.normal()]);
      expectConvergence({ X, y: X.map((_, row) => (row === 61_234 ? 1 : 0)) });
    });

    describe("at scores of ±1000", () => {
      const X = [[-1000], [1000]].map((row) => Kind.from(row));
      const unitSlope = () =>
        LogisticRegression.fromJSON({ ...train(X, [0, 1]).toJSON(), coef: [[1]], intercept: [0] });

      it("gives probabilities of 0 and 1", () => {
        expectClose(unitSlope().predictProba(X).flat(), [1, 0, 0, 1], 1e-30);
      });

      it("keeps the log-probabilities exact", () => {
        expectClose(unitSlope().predictLogProba(X).flat(), [0, -1000, -1000, 0], 1e-30);
      });

      it("keeps the loss and gradient of wrong answers exact", () => {
        const { loss, gradient } = unitSlope().lossAndGradient(X, [1, 0]);
        expectClose([loss, gradient.coef[0][0], gradient.intercept[0]], [2000.5, 2001, 0], 1e-9);
      });
    });
  },
);

describe("the iteration limit", () => {
  const { X, y } = makeData({ rows: 300, cols: 8, signal: 8, correlation: 0.9 });

  describe.each([{ maxIterations: 2 }, { solver: "sgd", epochs: 2 }])("with %o", (options) => {
    it("is in the report", () => {
      expect(train(X, y, options).report).toMatchObject({ status: "iteration-limit", iterations: 2 });
    });

    it("is on the console, once", () => {
      train(X, y, options).predict(X);
      expect(console.warn).toHaveBeenCalledExactlyOnceWith(
        expect.stringMatching(/limit, (iteration|epoch) 2\./),
      );
    });
  });

  it("does not count steps that fail, as estimates do on heavy tails", () => {
    const wide = makeData({ rows: 600, cols: 1500 });
    const walks = wide.X.map((row) => {
      let sum = 0;
      return row.map((value) => (sum += value ** 5));
    });
    expect(train(walks, wide.y, { maxIterations: 120 }).report.iterations).toBe(120);
    expect(console.warn).toHaveBeenCalledExactlyOnceWith(expect.stringContaining("Raise maxIterations"));
  });

  it.each([
    ["converges", {}],
    ["is stopped", { onProgress: () => false }],
    ["was asked to run every epoch", { solver: "sgd", epochs: 3, tol: 0 }],
  ])("is not on the console when the fit %s", (_, options) => {
    train(X, y, options);
    expect(console.warn).not.toHaveBeenCalled();
  });
});
