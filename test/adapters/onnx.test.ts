import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { describe, expect, it, onTestFinished } from "vitest";
import { LogisticRegression, LogisticRegressionCV } from "../../src/index.ts";
import { toONNX } from "../../src/onnx/index.ts";
import { useBrowser } from "../runtimes/support/browser.ts";
import { serve } from "../runtimes/support/site.js";
import { lacks } from "../runtimes/support/tools.js";
import { expectClose, expectRefusal, train } from "../support/assertions.ts";
import { makeData, rounded } from "../support/generate.ts";
import { hasData, isInstalled, original, readTable, titled } from "./support.ts";

const ort = original("onnxruntime-web");

async function expectSameAnswers(model, given, type = "float32", offset = undefined, means = undefined) {
  const X = type === "float32" ? rounded(given) : given;
  ort.env.wasm.numThreads = 1;
  const runner = await ort.InferenceSession.create(toONNX(model, { type, means }));
  const { label, probabilities } = await runner.run({
    X: new ort.Tensor(type, X.flat(), [X.length, X[0].length]),
    ...(offset && { offset: new ort.Tensor(type, offset, [X.length, 1]) }),
  });
  expect(probabilities.dims).toEqual([X.length, model.classes.length]);
  expectClose(
    Array.from(probabilities.data),
    model.predictProba(X, { offset }).flat(),
    type === "float32" ? 1e-6 : 1e-12,
  );
  const toLabel = { int64: Number, bool: Boolean }[label.type] ?? ((value) => value);
  expect(Array.from(label.data, toLabel)).toEqual(model.predict(X, { offset }));
  await runner.release();
}

/** Without the means, float32 sums of these rows are off by 0.01 and more. */
function offCentre(classes) {
  const { X, y } = makeData({ rows: 200, cols: 3, classes });
  return { X: rounded(X.map(([year, price, rest]) => [year + 2020, price - 1e6, rest])), y };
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

  it.each([2, 4])("keeps its accuracy on columns far from 0, with %i classes", async (classes) => {
    const { X, y } = offCentre(classes);
    const model = train(X, y);
    await expectSameAnswers(model, X);
    const bare = LogisticRegression.fromCoefficients({
      coef: model.coef,
      intercept: model.intercept,
      classes: model.classes,
    });
    await expectSameAnswers(bare, X);
    await expectSameAnswers(bare, X, "float32", undefined, [2020, -1e6, 0]);
    expect(new TextDecoder().decode(toONNX(bare, { means: [2020, -1e6, 0] }))).not.toContain("X64");
  });

  it("takes offsets beside sums in float64", async () => {
    const { X, y } = offCentre(2);
    const saved = new LogisticRegression().fit(X, y, { offset: 1 }).toJSON();
    await expectSameAnswers(LogisticRegression.fromJSON({ ...saved, means: undefined }), X, "float32", y);
  });

  it("sums in float64 where float32 cannot hold the weights", async () => {
    const model = LogisticRegression.fromCoefficients({ coef: [1e39], classes: [0, 1] });
    await expectSameAnswers(model, [[0], [2e-38]]);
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

describe.skipIf(!isInstalled || lacks("packages", "Chromium"))(
  titled("in each entry of onnxruntime-web"),
  () => {
    // A graphics card in software.
    const browser = useBrowser("Chromium", [
      "--enable-unsafe-swiftshader",
      "--enable-unsafe-webgpu",
      "--use-webgpu-adapter=swiftshader",
    ]);
    const folder = fileURLToPath(new URL("node_modules/onnxruntime-web", import.meta.url));
    const ENTRIES = [
      [".", "wasm"],
      ["./wasm", "wasm"],
      ["./all", "webgpu"],
      ["./webgpu", "webgpu"],
      ["./jspi", "wasm"],
      ["./webgl", "webgl"],
    ];
    const entries = () => JSON.parse(readFileSync(join(folder, "package.json"), "utf8")).exports;

    it("leaves none out", () => {
      const all = Object.keys(entries()).filter((name) => entries()[name].types);
      expect(ENTRIES.map(([name]) => name).sort()).toEqual(all.sort());
    });

    // As text, since the test runner would rewrite the import.
    const IN_PAGE = `async (file, provider, bytes, X) => {
    const ort = await import(file);
    const runner = await ort.InferenceSession.create(Uint8Array.from(bytes), { executionProviders: [provider] });
    if (!X) return;
    const { label, probabilities } = await runner.run({ X: new ort.Tensor("float32", X.flat(), [X.length, 3]) });
    return [label, probabilities].map(({ data }) => Array.from(data, Number));
  }`;

    it.each(ENTRIES)("loads in %s, and gives our answers on %s", async (entry, provider) => {
      const { import: files } = entries()[entry];
      const site = await serve(folder);
      onTestFinished(site.close);
      const page = await browser().newPage();
      onTestFinished(() => page.close());
      await page.goto(`${site.url}/run/none.js`);
      const run = (bytes, X = null) =>
        page.evaluate(
          `(${IN_PAGE})(...${JSON.stringify([(files.default ?? files).slice(1), provider, [...bytes], X])})`,
        );
      for (const classes of [2, 3]) {
        const { X, y } = offCentre(classes);
        const model = train(X, y);
        // WebGL loads the default graph too, but runs only fixed shapes.
        if (provider === "webgl") await run(toONNX(train(X, y.map(String))));
        const [labels, probabilities] = await run(
          toONNX(model, provider === "webgl" ? { rows: X.length } : {}),
          X,
        );
        expect(labels).toEqual(model.predict(X));
        expectClose(probabilities, model.predictProba(X).flat(), 1e-6);
      }
    });
  },
);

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
    [() => toONNX(train([[0], [1]], [0, 1]), { rows: 0 }), RangeError, /^rows: expected a whole/],
    [() => toONNX(train([[0], [1]], [0, 1]), { means: [1, 2] }), RangeError, /^means: expected 1/],
  ])("refuses misuse %#", expectRefusal);
});
