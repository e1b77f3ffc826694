import { createRequire } from "node:module";
import { describe, expect, it } from "vitest";
import Ours from "../../src/ml/index.ts";
import { expectClose, expectRefusal } from "../support/assertions.ts";
import { makeData, toFlat, toSparse } from "../support/generate.ts";
import { hasData, isInstalled, original, reactive, readTable, throughJSON, titled } from "./support.ts";

const Original = original("ml-logistic-regression");
const { Matrix } = original("ml-matrix");
const weightsOf = (model) => model.classifiers.map(({ weights }) => weights.to1DArray());
const SHORT = { numSteps: 100, learningRate: 5e-3 };
const three = makeData({ rows: 60, cols: 4, classes: 3 });

function trained(Class, X, y, options = SHORT) {
  const model = new Class(options);
  model.train(Class === Ours ? X : new Matrix(X), Class === Ours ? y : Matrix.columnVector(y));
  return model;
}

function expectAgreement(X, y, options) {
  const [ours, theirs] = [new Ours(options), trained(Original, X, y, options)];
  const matrix = new Matrix(X);
  ours.train(matrix, Matrix.columnVector(y));
  expectClose(weightsOf(ours), weightsOf(theirs), 1e-9);
  expect(ours.predict(matrix)).toEqual(theirs.predict(matrix));
  expectClose(ours.classifiers[0].testScores(matrix), theirs.classifiers[0].testScores(matrix), 1e-9);
  expect(ours.classifiers[0].predict(matrix)).toEqual(theirs.classifiers[0].predict(matrix));
}

describe.skipIf(!isInstalled)(titled("against ml-logistic-regression"), () => {
  it("has the same fields and defaults", () => {
    expect({ ...new Ours() }).toEqual({ ...new Original() });
    expect(JSON.stringify(new Ours())).toBe(JSON.stringify(new Original()));
  });

  it.each([
    ["two classes", { rows: 45, cols: 3 }, SHORT],
    ["four classes", { rows: 97, cols: 6, classes: 4 }, SHORT],
    ["one column", { rows: 16, cols: 1 }, SHORT],
    ["several chunks", { rows: 4500, cols: 5, classes: 3 }, { numSteps: 20, learningRate: 1e-4 }],
    ["the default options", { rows: 12, cols: 2 }, {}],
    ["one step", { rows: 20, cols: 2 }, { numSteps: 1 }],
    ["no steps", { rows: 20, cols: 2 }, { numSteps: 0 }],
  ])("agrees with %s", (_, shape, options) => {
    const { X, y } = makeData(shape);
    expectAgreement(X, y, options);
  });

  it("agrees on a single class", () =>
    expectAgreement(
      three.X,
      three.y.map(() => 0),
      SHORT,
    ));

  it.skipIf(!hasData)("agrees on wdbc.data and wine.csv at a stable rate", () => {
    const options = { numSteps: 500, learningRate: 1e-9 };
    const [wdbc, wine] = [readTable("wdbc.data"), readTable("wine.csv")];
    expectAgreement(
      wdbc.map((row) => row.slice(2).map(Number)),
      wdbc.map((row) => Number(row[1] === "M")),
      options,
    );
    expectAgreement(
      wine.map((row) => row.slice(0, -1).map(Number)),
      wine.map((row) => row.at(-1) - 1),
      options,
    );
  });

  it.each([
    ["as JSON", throughJSON],
    ["as objects", (model) => model.toJSON()],
  ])("exchanges saved models %s, also where scores saturate", (_, save) => {
    const X = new Matrix([...three.X, ...three.X.map((row) => row.map((cell) => cell * 1e4))]);
    for (const [From, To] of [
      [Ours, Original],
      [Original, Ours],
    ]) {
      const model = trained(From, three.X, three.y);
      const loaded = To.load(save(model));
      expect(loaded.predict(X)).toEqual(model.predict(X));
      expect(JSON.stringify(loaded)).toBe(JSON.stringify(model));
    }
  });

  it("has weights that the original's copy of ml-matrix takes", () => {
    const [ours, theirs] = [Ours, Original].map((Class) => trained(Class, three.X, three.y).classifiers[1]);
    const scores = ({ weights }) => new Matrix(three.X).mmul(weights.transpose()).to1DArray();
    expectClose(scores(ours), scores(theirs), 1e-9);
  });

  it("agrees on many classes of one row each", () => {
    const { X } = makeData({ rows: 30, cols: 4 });
    expectAgreement(X, [...X.keys()], SHORT);
  });

  it("takes a row of targets", () => {
    expect(weightsOf(trained(Ours, three.X, Matrix.rowVector(three.y)))).toEqual(
      weightsOf(trained(Ours, three.X, three.y)),
    );
  });

  it("works under ml-cross-validation, by class and by callback", () => {
    const { leaveOneOut, kFold } = original("ml-cross-validation");
    const theirs = leaveOneOut(three.X, three.y, (X, y, test) =>
      trained(Original, X, y).predict(new Matrix(test)),
    );
    expect(leaveOneOut(Ours, three.X, three.y, SHORT).getMatrix()).toEqual(theirs.getMatrix());
    expect(kFold(Ours, three.X, three.y, SHORT, 5).getTotalCount()).toBe(60);
  });
});

describe("logit-wasm/ml", () => {
  it.each([[[1, 2, 3]], [[-1, 0, 7]], [["a", "b", "c"]]])(
    "predicts the labels %j, also after saving",
    (labels) => {
      const expected = trained(Ours, three.X, three.y)
        .predict(three.X)
        .map((code) => labels[code]);
      const model = trained(
        Ours,
        three.X,
        three.y.map((code) => labels[code]),
      );
      expect(model.predict(three.X)).toEqual(expected);
      expect(Ours.load(throughJSON(model)).predict(three.X)).toEqual(expected);
      expect(new Ours(model).predict(three.X)).toEqual(expected);
      model.train(three.X, three.y);
      expect(model.predict(three.X).map((code) => labels[code])).toEqual(expected);
    },
  );

  it("has a whole Matrix as weights, also after loading", () => {
    const { Matrix: OwnMatrix } = createRequire(new URL("../../package.json", import.meta.url))("ml-matrix");
    const model = trained(Ours, three.X, three.y);
    for (const { classifiers } of [model, Ours.load(throughJSON(model))])
      expect(classifiers[0].weights).toBeInstanceOf(OwnMatrix);
  });

  it("works as reactive state", () => {
    const model = reactive(new Ours(SHORT));
    model.train([[-1], [1]], ["no", "yes"]);
    expect(model.predict([[2]])).toEqual(["yes"]);
    expect(model.classifiers[0].weights.neg().sum()).toBe(model.classifiers[1].weights.sum());
  });

  it("sums in float64 for sparse and float32 rows too", () => {
    const X = three.X.map((row) => row.map(Math.fround));
    for (const input of [toSparse(X), toFlat(X, Float32Array)])
      expectClose(weightsOf(trained(Ours, input, three.y)), weightsOf(trained(Ours, X, three.y)), 1e-12);
  });

  it("predicts with weights that the program changed", () => {
    const model = trained(Ours, [[-1], [1]], [0, 1]);
    for (const { weights } of model.classifiers) weights.neg();
    expect(model.predict([[-1], [1]])).toEqual([1, 0]);
  });

  it.each([
    [() => new Ours().predict([[1]]), TypeError, /not trained/],
    [() => new Ours({ numSteps: "9" }), TypeError, /^numSteps: expected/],
    [
      () => trained(Ours, [[1], [Number.NaN]], [0, 1]),
      RangeError,
      /^X, row 1, column 0: expected a finite number, got NaN/,
    ],
    [() => trained(Ours, [[1], [2]], [0]), RangeError, /^Y: expected 2 entries/],
    [
      () => trained(Ours, [[1e9], [-1e9]], [0, 1], { numSteps: 3, learningRate: 1e305 }),
      RangeError,
      /^learningRate/,
    ],
    [() => trained(Ours, three.X, three.y).predict([[1]]), RangeError, /^X: expected 4 columns/],
    [() => Ours.load({ name: "KNN" }), Error, /^invalid model: KNN/],
    [() => Ours.load({ name: "LogisticRegression", numberClasses: 2 }), RangeError, /^model.classifiers/],
  ])("refuses misuse %#", expectRefusal);
});
