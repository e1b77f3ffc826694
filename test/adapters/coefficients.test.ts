import { describe, expect, it } from "vitest";
import { LogisticRegression } from "../../src/index.ts";
import { expectClose, expectRefusal, train } from "../support/assertions.ts";
import { makeData } from "../support/generate.ts";
import { readData, referenceFits } from "../support/reference.ts";
import { hasData, throughJSON } from "./support.ts";

const from = (model, options = undefined) => LogisticRegression.fromCoefficients(model, options);

describe("fromCoefficients", () => {
  // At x = 1 the scores are the logarithms of these odds.
  it.each([
    ["one row", ["no", "yes"], [3], [1 / 4, 3 / 4]],
    ["one row whose baseline sorts last", ["yes", "no"], [3], [3 / 4, 1 / 4]],
    ["a softmax over two classes", [0, 1], [2, 6], [1 / 4, 3 / 4]],
    ["unsorted classes", ["c", "a", "b"], [1, 2, 5], [2 / 8, 5 / 8, 1 / 8]],
    ["contrasts against the first class", ["c", "a", "b"], [2, 5], [2 / 8, 5 / 8, 1 / 8]],
  ])("serves %s", (_, classes, odds, expected) => {
    const model = from({
      classes,
      coef: odds.map((ratio) => [Math.log(ratio) / 4]),
      intercept: odds.map((ratio) => 0.75 * Math.log(ratio)),
    });
    expect(model.classes).toEqual(classes.toSorted());
    expectClose(model.predictProba([[1]]), [expected], 1e-14);
  });

  it.each([2, 4])("rebuilds a model of %i classes, which can be saved", (count) => {
    const { X, y } = makeData({ rows: 80, cols: 3, classes: count });
    const model = train(X, y);
    const { coef, intercept, classes } = model;
    expect(
      LogisticRegression.fromJSON(JSON.stringify(from({ coef, intercept, classes }))).predictProba(X),
    ).toEqual(model.predictProba(X));
  });

  it("takes options", () => {
    expect(from({ coef: [1], classes: [0, 1] }, { threshold: 0.9 }).predict([[1], [3]])).toEqual([0, 1]);
  });

  it.skipIf(!hasData)("reproduces the objective of reference fits made in Python", () => {
    const fits = referenceFits().filter(({ file }) => ["wdbc.data", "wine.csv"].includes(file));
    expect(fits.length).toBeGreaterThan(1);
    for (const fit of fits) {
      const { X, y } = readData(fit);
      const { coef, intercept, classes } = fit;
      expect(
        from({ coef, intercept, classes }, fit.options).lossAndGradient(X, y).loss / fit.objective,
      ).toBeCloseTo(1, 7);
    }
  });

  it.each([
    [() => from({ coef: [1] }), TypeError, /^model.classes: expected an array/],
    [() => from({ coef: [1], classes: [1, 1] }), RangeError, /^model.classes: .* all distinct/],
    [
      () => from({ coef: [1], classes: [0, 1, 2] }),
      RangeError,
      /^model.coef: expected 2 or 3 rows for 3 classes, got 1/,
    ],
    [() => from({ coef: [1, null], classes: [0, 1] }), TypeError, /^model.coef, row 0, entry 1: /],
    [
      () => from({ coef: [1, 2], classes: [0, 1], columnNames: ["a", "a"] }),
      RangeError,
      /^model.columnNames, entry 1: expected distinct/,
    ],
    [
      () =>
        LogisticRegression.fromJSON({
          ...throughJSON(from({ coef: [1], classes: [0, 1] })),
          columnNames: [1],
        }),
      TypeError,
      /damaged: columnNames/,
    ],
  ])("refuses misuse %#", expectRefusal);
});
