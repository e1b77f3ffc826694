// Bad input: a TypeError for the wrong kind, a RangeError for the wrong size, and a message that says where.

import { describe, expect, it } from "vitest";
import { LogisticRegression } from "../src/index.ts";
import { expectRefusal, train } from "./support/assertions.ts";
import { makeData, times, toFlat } from "./support/generate.ts";

const { X, y } = makeData({ rows: 70, cols: 3 });
const ones = y.map(() => 1);
const withCell = (value) => X.with(41, X[41].with(2, value));
const AT_CELL = /^X, row 41, column 2: /;

const BAD_MATRICES = [
  ["NaN", withCell(Number.NaN), RangeError, /^X, row 41, column 2: .*got NaN/],
  ["infinity", withCell(Infinity), RangeError, AT_CELL],
  ["minus infinity", withCell(-Infinity), RangeError, AT_CELL],
  ["null", withCell(null), TypeError, /^X, row 41, column 2: .*got null/],
  ["undefined", withCell(undefined), TypeError, AT_CELL],
  ["a word", withCell("tall"), TypeError, /^X, row 41, column 2: .*got "tall"/],
  ["a number as a string", withCell("1.5"), TypeError, AT_CELL],
  ["a boolean", withCell(true), TypeError, AT_CELL],
  ["NaN in a flat float64 matrix", toFlat(withCell(Number.NaN)), RangeError, AT_CELL],
  ["infinity in a flat float32 matrix", toFlat(withCell(Infinity), Float32Array), RangeError, AT_CELL],
  ["NaN in a typed row", withCell(Number.NaN).map((row) => Float32Array.from(row)), RangeError, AT_CELL],
  ["a short row", X.with(41, [1, 2]), RangeError, /^X, row 41: expected 3 columns.*got 2/],
  ["a long row", X.with(41, [1, 2, 3, 4]), RangeError, /^X, row 41: expected 3 columns.*got 4/],
  ["a missing row", X.with(41, null), TypeError, /^X, row 41: /],
  ["a list of numbers", ones, TypeError, /^X, row 0: /],
  ["no matrix", undefined, TypeError, /^X: /],
  [
    "flat data of the wrong length",
    { ...toFlat(X), data: new Float64Array(209) },
    RangeError,
    /^X\.data: .*210.*209/,
  ],
  ["flat data that is not typed", { ...toFlat(X), data: X.flat() }, TypeError, /^X\.data: /],
  ["a flat matrix without cols", { ...toFlat(X), cols: undefined }, TypeError, /^X\.cols: /],
];

const BAD_FITS = [
  ...BAD_MATRICES.map(([name, matrix, ...refusal]) => [`X with ${name}`, [matrix, y], ...refusal]),
  ["no rows", [[], []], RangeError, /^X: .*at least one row/],
  ["no columns", [X.map(() => []), y], RangeError, /^X: .*at least one column/],
  ["too few labels", [X, y.slice(1)], RangeError, /^y: expected 70 .*got 69/],
  ["too many labels", [X, [...y, 0]], RangeError, /^y: expected 70 .*got 71/],
  ["no labels", [X], TypeError, /^y: /],
  ["one class", [X, ones], RangeError, /^y: .*two classes/],
  ["one class with weight", [X, y, { sampleWeight: y }], RangeError, /^y: .*two classes with any weight/],
  ["a null label", [X, y.with(9, null)], TypeError, /^y, row 9: /],
  ["an undefined label", [X, y.with(9, undefined)], TypeError, /^y, row 9: /],
  ["a NaN label", [X, y.with(9, Number.NaN)], RangeError, /^y, row 9: /],
  ["labels of two kinds", [X, y.with(9, "1")], TypeError, /^y, row 9: /],
  ["a continuous y", [X, X.map((row) => row[0])], RangeError, /^y: .*continuous/],
  ["a y of prices", [X, X.map((row) => Math.round(1e5 + 1e4 * row[0]))], RangeError, /^y: .*continuous/],
  [
    "a long continuous y",
    [times(9000, (row) => [row]), times(9000, Math.sqrt)],
    RangeError,
    /^y: .*continuous/,
  ],
  ["a negative weight", [X, y, { sampleWeight: ones.with(5, -1) }], RangeError, /^sampleWeight, row 5: /],
  ["a NaN weight", [X, y, { sampleWeight: ones.with(5, Number.NaN) }], RangeError, /^sampleWeight, row 5: /],
  ["a null weight", [X, y, { sampleWeight: ones.with(5, null) }], TypeError, /^sampleWeight, row 5: /],
  ["too few weights", [X, y, { sampleWeight: [1] }], RangeError, /^sampleWeight: expected 70 /],
  ["no weight at all", [X, y, { sampleWeight: y.map(() => 0) }], RangeError, /^sampleWeight: /],
  ["a misspelt fit option", [X, y, { sample_weight: ones }], TypeError, /"sample_weight".*"sampleWeight"/],
];

describe.each(["auto", "sgd"])("fitting by %s", (solver) => {
  it.each(BAD_FITS)("refuses %s", (_, input, Kind, message) => {
    expectRefusal(() => new LogisticRegression({ solver }).fit(...input), Kind, message);
  });

  it("keeps the previous model after every refusal", () => {
    const model = train(X, y, { solver });
    const state = () => [model.toJSON(), model.predictProba(X)];
    const before = state();
    for (const [name, input] of BAD_FITS) {
      expect(() => model.fit(...input), name).toThrow();
      expect(state(), name).toEqual(before);
    }
  });

  it("finds one bad cell deep in a large matrix", () => {
    const large = makeData({ rows: 60_000, cols: 4 });
    large.X[54_321][3] = Number.NaN;
    const matrix = toFlat(large.X, Float32Array);
    expectRefusal(() => train(matrix, large.y, { solver }), RangeError, /^X, row 54321, column 3: /);
  });

  it("refuses NaN in a row of no weight", () => {
    expectRefusal(() => train(withCell(Number.NaN), y, { solver }, ones.with(41, 0)), RangeError, AT_CELL);
  });
});

describe("options", () => {
  it.each([
    ["C", 0, RangeError],
    ["C", -1, RangeError],
    ["C", Number.NaN, RangeError],
    ["C", "1", TypeError],
    ["C", null, TypeError],
    ["fitIntercept", 1, TypeError],
    ["classWeight", "even", RangeError],
    ["classWeight", { 1: -2 }, RangeError],
    ["classWeight", 2, TypeError],
    ["threshold", 1.5, RangeError],
    ["solver", "lbfgs", RangeError],
    ["tol", -1, RangeError],
    ["maxIterations", 0, RangeError],
    ["maxIterations", 2.5, RangeError],
    ["warmStart", "yes", TypeError],
    ["threads", 0, RangeError],
    ["seed", 0.5, RangeError],
    ["onProgress", true, TypeError],
    ["learningRate", 0, RangeError],
    ["learningRate", Infinity, RangeError],
    ["epochs", 0, RangeError],
    ["batchSize", 0, RangeError],
    ["shuffle", "no", TypeError],
    ["init", "random", RangeError],
    ["init", [1, Number.NaN, 3], RangeError],
    ["optimizer", "rmsprop", RangeError],
  ])("refuses %s: %o", (name, value, Kind) => {
    expectRefusal(
      () => new LogisticRegression({ solver: "sgd", [name]: value }),
      Kind,
      new RegExp(`^${name}\\b`),
    );
  });

  it.each([
    [
      "a misspelt name, and suggests the right one",
      { max_iter: 5 },
      TypeError,
      /"max_iter".*"maxIterations"/,
    ],
    ["an unknown name", { penalty: "l2" }, TypeError, /unknown option "penalty"/],
    ["a descent option for the default solver", { learningRate: 0.1 }, TypeError, /^learningRate: .*"sgd"/],
    ["a misspelt label in classWeight", { classWeight: { one: 2 } }, RangeError, /^classWeight: .*"one"/],
    ["a start of the wrong width", { solver: "sgd", init: [1, 2] }, RangeError, /^init: expected 1 × 3/],
    ["a rate that diverges", { solver: "sgd", learningRate: 1e4 }, RangeError, /^learningRate: 10000 /],
    ["a rate that overflows", { solver: "sgd", learningRate: 1e300 }, RangeError, /^learningRate: 1e\+300 /],
  ])("refuses %s", (_, options, Kind, message) => {
    expectRefusal(() => train(X, y, options), Kind, message);
  });
});

const USES = {
  predict: (model, matrix) => model.predict(matrix),
  predictProba: (model, matrix) => model.predictProba(matrix),
  predictLogProba: (model, matrix) => model.predictLogProba(matrix),
  decisionFunction: (model, matrix) => model.decisionFunction(matrix),
  score: (model, matrix) => model.score(matrix, y),
  lossAndGradient: (model, matrix) => model.lossAndGradient(matrix, y),
};

describe.each(Object.entries(USES))("%s", (_, use) => {
  it("refuses a model that is not fitted", () => {
    expectRefusal(() => use(new LogisticRegression(), X), TypeError, /not fitted/);
  });

  it("refuses the wrong column count", () => {
    const narrow = X.map((row) => row.slice(1));
    expectRefusal(() => use(train(X, y), narrow), RangeError, /^X: expected 3 columns.*got 2/);
  });

  it.each(BAD_MATRICES)("refuses X with %s", (_, matrix, Kind, message) => {
    expectRefusal(() => use(train(X, y), matrix), Kind, message);
  });
});

describe("a model", () => {
  it.each(["coef", "intercept", "classes", "report"])("has no %s before it is fitted", (name) => {
    expectRefusal(() => new LogisticRegression()[name], TypeError, new RegExp(`^${name}: .*not fitted`));
  });

  it.each(["score", "lossAndGradient"])("refuses too few labels in %s", (method) => {
    expectRefusal(() => train(X, y)[method](X, y.slice(1)), RangeError, /^y: expected 70 .*got 69/);
  });

  it.each(["score", "lossAndGradient"])("refuses a missing label in %s", (method) => {
    expectRefusal(() => train(X, y)[method](X, y.with(9, null)), TypeError, /^y, row 9: /);
  });

  it("refuses a label that it does not know in lossAndGradient", () => {
    expectRefusal(() => train(X, y).lossAndGradient(X, y.with(9, 2)), RangeError, /^y, row 9: /);
  });

  it("refuses a warm start on other columns", () => {
    const wide = X.map((row) => [...row, 1]);
    expectRefusal(() => train(X, y, { warmStart: true }).fit(wide, y), RangeError, /^X: .*warm start/);
  });

  it("refuses a warm start on other classes", () => {
    expectRefusal(
      () => train(X, y, { warmStart: true }).fit(X, y.with(9, 2)),
      RangeError,
      /^y: .*warm start/,
    );
  });

  it("stays as it was after a fit diverges", () => {
    const model = train(X, y, { solver: "sgd", learningRate: 0.1, epochs: 20, tol: 0, warmStart: true });
    const before = [model.toJSON(), model.predictProba(X)];
    const huge = X.map((row) => row.map((value) => value * 1e6));
    expect(() => model.fit(huge, y)).toThrow(/^learningRate: 0.1 /);
    expect([model.toJSON(), model.predictProba(X)]).toEqual(before);
  });
});
