import { describe, expect, it } from "vitest";
import { LogisticRegression, LogisticRegressionCV } from "../../src/index.ts";
import { toONNX } from "../../src/onnx/index.ts";
import { expectClose, expectRefusal, train } from "../support/assertions.ts";
import { makeData, rounded } from "../support/generate.ts";
import { hasData, isInstalled, original, readTable, titled } from "./support.ts";

const ort = original("onnxruntime-web");

async function expectSameAnswers(model, given, type = "float32", offset = undefined) {
  const X = type === "float32" ? rounded(given) : given;
  ort.env.wasm.numThreads = 1;
  const runner = await ort.InferenceSession.create(toONNX(model, { type }));
  const { label, probabilities } = await runner.run({
    X: new ort.Tensor(type, X.flat(), [X.length, X[0].length]),
    ...(offset && { offset: new ort.Tensor(type, offset, [X.length, 1]) }),
  });
  expect(probabilities.dims).toEqual([X.length, model.classes.length]);
  expectClose(
    Array.from(probabilities.data),
    model.predictProba(X, { offset }).flat(),
    type === "float32" ? 1e-7 : 1e-12,
  );
  const toLabel = { int64: Number, bool: Boolean }[label.type] ?? ((value) => value);
  expect(Array.from(label.data, toLabel)).toEqual(model.predict(X, { offset }));
  await runner.release();
}

describe.skipIf(!isInstalled)(titled("in onnxruntime"), () => {
  describe.each(["float32", "float64"])("%s", (type) => {
    it.each(["no", "yes"])(
      "takes the offsets that a model needs, with the positive class %s",
      async (positive) => {
        const { X, y } = makeData({ rows: 200, cols: 3 });
        const offset = y.map((_, row) => (row % 9) / 2 - 1);
        const labels = y.map((code) => ["no", "yes"][code]);
        const model = new LogisticRegression({ positive, threshold: 0.3 }).fit(X, labels, { offset });
        await expectSameAnswers(model, X, type, offset);
      },
    );

    it.each([
      [[0, 1]],
      [[-1, 2 ** 40]],
      [[false, true]],
      [[0.5, 1.5]],
      [["", "猫"]],
      [["a", "é", "猫"]],
      [["__proto__", "constructor"]],
      [[1, 2, 3, 4, 5]],
    ])("gives our answers for the labels %j", async (labels) => {
      const { X, y } = makeData({ rows: 200, cols: 7, classes: labels.length });
      const extreme = X.map((row) => row.map((cell) => cell * 1e4));
      await expectSameAnswers(
        train(
          X,
          y.map((code) => labels[code]),
        ),
        [...X, ...extreme],
        type,
      );
    });
  });

  it("applies the threshold, and exports a cross-validated model", async () => {
    const { X, y } = makeData({ rows: 200, cols: 3 });
    await expectSameAnswers(new LogisticRegressionCV({ threshold: 0.2, Cs: 3 }).fit(X, y), X);
  });

  it("predicts the positive class at exactly the threshold", async () => {
    await expectSameAnswers(LogisticRegression.fromCoefficients({ coef: [1], classes: [0, 1] }), [[0]]);
  });

  it.skipIf(!hasData)("keeps its accuracy on the raw scales of wdbc.data", async () => {
    const table = readTable("wdbc.data");
    const X = table.map((row) => row.slice(2).map(Number));
    await expectSameAnswers(
      train(
        X,
        table.map((row) => row[1]),
        { C: 1e4 },
      ),
      X,
    );
  });
});

describe("toONNX", () => {
  it("records the column names", () => {
    const model = LogisticRegression.fromCoefficients({
      coef: [1, 2],
      classes: [0, 1],
      columnNames: ["age", "fare"],
    });
    expect(new TextDecoder().decode(toONNX(model))).toContain('["age","fare"]');
  });

  it.each([
    [() => toONNX(new LogisticRegression()), TypeError, /not fitted/],
    [() => toONNX({ coef: [[1]] }), TypeError, /^model: expected a LogisticRegression/],
    [() => toONNX(train([[0], [1]], [0, 1]), { type: "half" }), RangeError, /^type: expected one of/],
  ])("refuses misuse %#", expectRefusal);
});
