// Changes to the data that must not change the model, on seeded random problems.

import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { expectClose, train } from "./support/assertions.ts";
import { Draws, makeData, rounded, times, toFlat } from "./support/generate.ts";
import * as plain from "./support/plain.ts";

// A gap of g leaves the coefficients uncertain by about √g.
const TIGHT = { tol: 1e-13 };
const TOLERANCE = 1e-5;

describe.each([2, 4])("with %i classes", (classes) => {
  const shapes = fc.record({
    rows: fc.integer({ min: 40, max: 400 }),
    cols: fc.integer({ min: 1, max: 12 }),
    correlation: fc.constantFrom(0, 0.9),
    seed: fc.nat(),
  });
  const holds = (name, check) =>
    it(name, () => {
      const property = fc.property(shapes, (shape) => {
        check({ ...shape, ...makeData({ ...shape, classes }), draws: new Draws(shape.seed + 1) });
      });
      fc.assert(property, { seed: 1, numRuns: 25 });
    });
  const expectSame = (left, right) => expectClose(plain.modelOf(left), plain.modelOf(right), TOLERANCE);
  const pick = (list, order) => order.map((index) => list[index]);

  holds("ignores the order of the rows", ({ X, y, rows, draws }) => {
    const order = draws.shuffle(times(rows, (row) => row));
    expectSame(train(pick(X, order), pick(y, order), TIGHT), train(X, y, TIGHT));
  });

  holds("reorders the coefficients with the columns", ({ X, y, cols, draws }) => {
    const order = draws.shuffle(times(cols, (column) => column));
    const reorder = (matrix) => matrix.map((row) => pick(row, order));
    expectClose(train(reorder(X), y, TIGHT).coef, reorder(train(X, y, TIGHT).coef), TOLERANCE);
  });

  holds("absorbs shifted columns in the intercept", ({ X, y, cols, draws }) => {
    const shifts = times(cols, () => draws.pick([-1, 1]) * draws.between(1, 1e6));
    const shifted = X.map((row) => row.map((value, column) => value + shifts[column]));
    const { coef, intercept } = train(shifted, y, TIGHT);
    const shiftedBack = intercept.map((value, output) => value + plain.dot(coef[output], shifts));
    expectSame({ coef, intercept: shiftedBack }, train(X, y, TIGHT));
  });

  holds("treats weight k as k copies", ({ X, y, draws }) => {
    const weights = y.map((_, row) => (row < classes ? 1 : draws.pick([0, 1, 2, 5])));
    const copies = weights.flatMap((weight, row) => times(weight, () => row));
    expectSame(train(X, y, TIGHT, weights), train(pick(X, copies), pick(y, copies), TIGHT));
  });

  holds("treats a factor on all weights as a factor on C", ({ X, y, draws }) => {
    const factor = draws.between(1e-3, 10);
    const weights = y.map(() => factor);
    expectSame(train(X, y, TIGHT, weights), train(X, y, { ...TIGHT, C: factor }));
  });

  holds("swaps the probabilities with the labels", ({ X, y }) => {
    const swapped = y.map((label) => classes - 1 - label);
    const expected = train(X, y, TIGHT)
      .predictProba(X)
      .map((row) => row.toReversed());
    expectClose(train(X, swapped, TIGHT).predictProba(X), expected, TOLERANCE);
  });

  holds("reaches the float64 optimum in float32", ({ X, y }) => {
    const problem = plain.problemOf(rounded(X), y);
    const reached = plain.objective(problem, plain.modelOf(train(toFlat(X, Float32Array), y)));
    const optimum = plain.objective(problem, plain.modelOf(train(problem.X, y, TIGHT)));
    expect(Math.abs(reached / optimum - 1)).toBeLessThan(1e-6);
  });

  holds("predicts alike in float32 and float64", ({ X, y }) => {
    const model = train(X, y);
    const narrow = X.map((row) => Float32Array.from(row));
    expectClose(model.predictProba(narrow), model.predictProba(rounded(X)), 1e-5);
  });

  holds("gives the same bits for rows and for a flat matrix", ({ X, y }) => {
    expect(train(toFlat(X), y).toJSON()).toEqual(train(X, y).toJSON());
  });
});
