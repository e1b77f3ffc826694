import { describe, expect, it, vi } from "vitest";
import { LogisticRegression, LogisticRegressionCV, regularizationPath } from "../../src/index.ts";
import { expectRefusal, train } from "../support/assertions.ts";
import { makeData, toFlat } from "../support/generate.ts";
import { isInstalled, original, throughJSON, titled, toRows } from "./support.ts";

const ml = original("ml-matrix");
const tf = original("@tensorflow/tfjs");
const ort = original("onnxruntime-common");
const arrow = original("apache-arrow");
const ndarray = original("ndarray");
// danfo.js brings a second TensorFlow.js, which warns once for each kernel that the first has registered.
const warnings = vi.spyOn(console, "warn").mockImplementation(() => {});
const danfo = original("danfojs");
warnings.mockRestore();
tf.enableProdMode?.();

// More rows than a chunk, and columns past a multiple of four.
const { X, y } = makeData({ rows: 4500, cols: 6 });
const NAMES = ["a", "b", "c", "d", "e", "f"];
const columnOf = (rows, index) => rows.map((row) => row[index]);
const toArrow = (rows, make = (cells) => Float64Array.from(cells)) =>
  new arrow.Table(
    Object.fromEntries(
      NAMES.map((name, index) => [name, arrow.makeVector(make(columnOf(rows, index), index))]),
    ),
  );
const inBatches = (rows, make = undefined) =>
  toArrow(rows.slice(0, 7), make).concat(toArrow(rows.slice(7, 2500), make), toArrow(rows.slice(2500), make));
const toDanfo = (rows) => new danfo.DataFrame(rows, { columns: NAMES });

const strided = (data, stride, offset = 0) => ndarray(data, [X.length, 6], stride, offset);

function expectSameFit(input, plain, options = {}) {
  const [model, expected] = [train(input, y, options), train(plain, y, options)];
  expect(model.coef).toEqual(expected.coef);
  expect(model.predictProba(input).data).toEqual(
    expected.predictProba(Array.isArray(plain) ? toFlat(plain) : plain).data,
  );
}

describe.skipIf(!isInstalled)(titled("other libraries' data"), () => {
  it.each([
    ["a Matrix", () => new ml.Matrix(X)],
    ["a transposed view", () => new ml.MatrixTransposeView(new ml.Matrix(X).transpose())],
    [
      "a sub-view",
      () => new ml.MatrixSubView(new ml.Matrix(X.map((row) => [9, ...row])), 0, X.length - 1, 1, 6),
    ],
    ["a wrapped flat array", () => ml.wrap(X.flat(), { rows: X.length })],
    ["a DataFrame", () => toDanfo(X)],
    [
      "a DataFrame with a sparse matrix's names",
      () => new danfo.DataFrame(X, { columns: ["indices", "indptr", ...NAMES.slice(2)] }),
    ],
    ["an onnxruntime tensor", () => new ort.Tensor("float64", X.flat(), [X.length, 6])],
    ["an ndarray within a longer buffer", () => strided(Float64Array.from([9, ...X.flat(), 9]), [6, 1], 1)],
    [
      "an ndarray in column order",
      () => strided(Float64Array.from(NAMES.flatMap((_, at) => columnOf(X, at))), [1, X.length]),
    ],
    ["an ndarray on a plain array", () => strided(X.flat(), [6, 1])],
    [
      "a transposed ndarray",
      () =>
        ndarray(Float64Array.from(NAMES.flatMap((_, at) => columnOf(X, at))), [6, X.length]).transpose(1, 0),
    ],
    [
      "an ndarray stepped backwards",
      () => ndarray(Float64Array.from(X.toReversed().flat()), [X.length, 6]).step(-1, 1),
    ],
    [
      "a plane of an ndarray",
      () =>
        ndarray(Float64Array.from(X.flat().flatMap((cell) => [9, cell])), [X.length, 6, 2]).pick(
          null,
          null,
          1,
        ),
    ],
    ["a Table", () => toArrow(X)],
    ["a Table in batches", () => inBatches(X)],
    ["a RecordBatch", () => toArrow(X).batches[0]],
    ["a slice across batches", () => inBatches([...X.slice(0, 11), ...X, ...X.slice(0, 5)]).slice(11, -5)],
    ["a Table read from bytes", () => arrow.tableFromIPC(arrow.tableToIPC(inBatches(X)))],
  ])("reads %s as X", (_, make) => expectSameFit(make(), X));

  it.each([
    ["a fit", (table) => train(table, y)],
    ["a lasso", (table) => train(table, y, { l1Ratio: 1, standardize: true })],
    ["Firth's method", (table) => train(table, y, { firth: true })],
    ["descent", (table) => train(table, y, { solver: "sgd", epochs: 1, tol: 0 })],
    [
      "a class of no weight",
      (table) =>
        train(
          table,
          y.map((label, row) => (row > 2000 ? 2 : label)),
          { classWeight: { 2: 0 } },
        ),
    ],
    ["cross-validation", (table) => new LogisticRegressionCV({ Cs: [1], folds: 2 }).fit(table, y)],
  ])("takes an Arrow table's NaN for a gap in %s", (_, fit) => {
    const rows = X.map((row, at) =>
      row.map((cell, column) => (column === 2 && at % 1500 === 1400 && at > 2000 ? Number.NaN : cell)),
    );
    const model = fit(toArrow(rows));
    expect(model.report.filled).toMatchObject([{ column: "c", count: 2 }]);
    expect(model.coef).toEqual(fit(toDanfo(rows)).coef);
  });

  it("leaves out an Arrow column of NaN alone", () => {
    const table = toArrow(X.map((row) => row.with(1, Number.NaN)));
    expect(train(table, y).report.leftOut).toEqual([{ column: "b", reason: "empty" }]);
  });

  it("reads ndarrays as rows and as labels", () => {
    const whole = strided(Float64Array.from(X.flat()), [6, 1]);
    const labels = ndarray(Int32Array.from(y.flatMap((label) => [label, 9])), [X.length, 2]).pick(null, 0);
    expect(
      train(
        X.map((_, row) => whole.pick(row)),
        labels,
      ).coef,
    ).toEqual(train(X, y).coef);
  });

  it("reads a list of tensors as rows", () => {
    const tensors = X.map((row, at) => new ort.Tensor("float64", row, at % 2 ? [6] : [1, 6]));
    expect(train(tensors, y).predictProba(tensors)).toEqual(train(X, y).predictProba(X));
  });

  it("reads a Matrix's subclass by its own get", () => {
    class Doubled extends ml.Matrix {
      get(row, column) {
        return 2 * super.get(row, column);
      }
    }
    expectSameFit(
      new Doubled(X),
      X.map((row) => row.map((cell) => 2 * cell)),
    );
  });

  it("reads shuffled rows across batches", () =>
    expectSameFit(inBatches(X), X, { solver: "sgd", epochs: 2, tol: 0 }));

  describe.each([Float32Array, Float64Array])("a sliced table of %o", (Kind) => {
    const sizes = [5, 33, 2049].flatMap((rows) => [1, 3, 4, 5, 9].map((cols) => [rows, cols]));
    it.each(sizes)("gives the flat array's bits at %i × %i", async (rows, cols) => {
      const data = makeData({ rows, cols });
      const flat = toFlat(data.X, Kind);
      const columns = data.X[0].map((_, at) => [`x${at}`, Kind.from([9, ...columnOf(data.X, at)])]);
      const table = arrow.makeTable(Object.fromEntries(columns)).slice(1);
      for (const options of [{}, { solver: "sgd", epochs: 2, tol: 0, batchSize: 2 }]) {
        const [ours, plain] = [table, flat].map((input) => train(input, data.y, options));
        expect(ours.coef).toEqual(plain.coef);
        expect(ours.predictProba(table)).toEqual(plain.predictProba(flat));
      }
      const stream = (input) => new LogisticRegression().fitStream(() => [{ X: input, y: data.y }]);
      expect((await stream(table)).coef).toEqual((await stream(flat)).coef);
    });
  });

  it("computes float32 tensors and tables in float32", () => {
    expectSameFit(tf.tensor2d(X), toFlat(X, Float32Array));
    expectSameFit(
      inBatches(X, (cells) => Float32Array.from(cells)),
      toFlat(X, Float32Array),
    );
  });

  it("reads integers of every width, beside floats", () => {
    const kinds = [BigInt64Array, BigUint64Array, Int8Array, Uint32Array, Float32Array, Int16Array];
    const whole = X.map((row) => row.map((cell) => Math.round(cell * 9) + 0)).map(([a, b, c, d, e, f]) => [
      a * 2 ** 33,
      Math.abs(b),
      c,
      d + 2 ** 31,
      e,
      f,
    ]);
    expectSameFit(
      inBatches(whole, (cells, index) => kinds[index].from(cells, index < 2 ? BigInt : Number)),
      whole,
    );
  });

  it("reads half floats, and a vector or series as one column", () => {
    const cells = X.map(([cell]) => Math.round(cell * 64) / 64 + 0);
    for (const input of [arrow.vectorFromArray(cells, new arrow.Float16()), new danfo.Series(cells)])
      expectSameFit(
        input,
        cells.map((cell) => [cell]),
      );
  });

  it.each([
    ["a column Matrix", () => ml.Matrix.columnVector(y)],
    ["a tensor", () => tf.tensor1d(y, "int32")],
    ["a column tensor", () => tf.tensor2d(y, [y.length, 1])],
    ["a Series", () => new danfo.Series(y)],
    ["a one-column DataFrame", () => new danfo.DataFrame({ y })],
    [
      "64-bit integers in batches",
      () => arrow.makeVector([y.slice(0, 9), y.slice(9)].map((part) => BigInt64Array.from(part, BigInt))),
    ],
    ["a slice of a Vector", () => arrow.makeVector(Int32Array.from([5, ...y, 5])).slice(1, -1)],
    ["a one-column Table", () => arrow.tableFromArrays({ y })],
  ])("reads %s as y", (_, make) => {
    const [model, expected] = [train(X, make()), train(X, y)];
    expect([model.classes, model.coef, model.score(X, make())]).toEqual([
      [0, 1],
      expected.coef,
      expected.score(X, y),
    ]);
  });

  it("keeps text and boolean labels", () => {
    const words = y.map((code) => ["no", "yes"][code]);
    for (const labels of [arrow.vectorFromArray(words), new danfo.Series(words), tf.tensor1d(words)])
      expect(train(X, labels).predict(X)).toEqual(train(X, words).predict(X));
    expect(train(X, arrow.vectorFromArray(y.map(Boolean))).classes).toEqual([false, true]);
  });

  it("refuses a null that it has no median for, but not a slice that leaves it out", () => {
    const table = new arrow.Table({ age: arrow.vectorFromArray([1, null, 3, 4], new arrow.Float64()) });
    const message = /^X, row 1, column "age": expected a finite number, got null/;
    expectRefusal(() => train([[0], [1]], [0, 1]).predict(table), TypeError, message);
    expectRefusal(() => train(X.slice(0, 4), table), TypeError, /^y, row 1: .* got null/);
    expect(train(table.slice(2), [0, 1]).coef).toEqual(train([[3], [4]], [0, 1]).coef);
  });

  describe.each([
    [
      "text, booleans and nulls",
      (row) => ({ port: "SCQ"[row % 3], alone: row % 5 === 0, age: row % 9 ? row % 70 : null }),
    ],
    ["one NaN, far down", (row) => ({ age: row === 4400 ? Number.NaN : row % 70 })],
  ])("with %s", (_, make) => {
    const records = X.map(([a], row) => ({ a, ...make(row) }));
    it.each([
      ["a Table", (rows) => arrow.tableFromJSON(rows)],
      ["a DataFrame", (rows) => new danfo.DataFrame(rows)],
    ])("encodes %s as it does records", async (_, toTable) => {
      const [model, table] = [train(records, y), toTable(records)];
      expect(train(table, y).toJSON()).toEqual(model.toJSON());
      expect(toRows(model.predictProba(table))).toEqual(model.predictProba(records));
      const chunks = [0, 2250].map((first) => ({
        X: toTable(records.slice(first, first + 2250)),
        y: y.slice(first, first + 2250),
      }));
      const streamed = await new LogisticRegression().fitStream(() => chunks);
      expect(streamed.toJSON().encoding).toEqual(model.toJSON().encoding);
    });
  });

  it.each([
    [
      () => train(tf.tensor1d([1, 2]), [0, 1]),
      RangeError,
      /^X: expected a tensor of rank 2, got the shape \[2\]/,
    ],
    [() => train(tf.tensor2d([["a"], ["b"]]), [0, 1]), TypeError, /^X: expected a tensor of real numbers/],
    [
      () => train(new ort.Tensor("float32", [1, 2], [2, 1, 1]), [0, 1]),
      RangeError,
      /rank 2, got the shape \[2, 1, 1\]/,
    ],
    [() => train([tf.eye(2), tf.eye(2)], [0, 1]), RangeError, /^X, row 0: expected a tensor of one row/],
    [
      () => train({ type: "float16", data: Uint16Array.of(1, 2), dims: [2, 1] }, [0, 1]),
      TypeError,
      /got "float16"/,
    ],
    [() => train([[0], [1]], tf.eye(2)), RangeError, /^y: expected one column, got the shape \[2, 2\]/],
    [
      () => train(toArrow(X), y).predict(toArrow(X).select(["a", "b"])),
      RangeError,
      /^X: expected one column named "c", got 0/,
    ],
    [() => train(toArrow(X).selectAt([0, 0]), y), RangeError, /^X: expected one column named "a", got 2/],
  ])("refuses misuse %#", expectRefusal);

  it("fills a gap in records that follow a table of numbers in a stream", async () => {
    const chunks = [arrow.tableFromJSON([{ a: 1 }, { a: 2 }]), [{ a: 6 }, { a: null }]];
    const model = await new LogisticRegression().fitStream(() => chunks.map((X) => ({ X, y: [0, 1] })));
    expect(model.report.filled).toEqual([{ column: "a", count: 1, value: 2 }]);
  });

  it("takes columns named as the properties that every object has", () => {
    const columns = ["__proto__", "constructor"];
    const rows = X.map(([a, b]) => [a, b > 0 ? "__proto__" : "b"]);
    const model = train(new danfo.DataFrame(rows, { columns }), y);
    const records = rows.map(([a, b]) => ({ [columns[0]]: a, [columns[1]]: b }));
    expect(model.featureNames).toEqual(["__proto__", "constructor=__proto__", "constructor=b"]);
    expect(model.toJSON()).toEqual(train(records, y).toJSON());
  });

  describe("named columns", () => {
    const backwards = NAMES.toReversed();
    const reordered = () => toArrow(X).select(backwards);

    it.each([
      ["fit", () => train(toDanfo(X), y)],
      ["a saved model", () => LogisticRegression.fromJSON(JSON.stringify(train(toArrow(X), y)))],
      ["partialFit", () => new LogisticRegression().partialFit(toArrow(X), y).partialFit(reordered(), y)],
      [
        "fitStream",
        () =>
          new LogisticRegression().fitStream(() =>
            [toArrow(X), reordered()].map((table) => ({ X: table, y: new danfo.Series(y) })),
          ),
      ],
      ["cross-validation", () => new LogisticRegressionCV({ Cs: 2 }).fit(toArrow(X), y)],
      ["a path", () => regularizationPath(toArrow(X), y, { Cs: [1] })[0].model],
    ])("are matched after %s, ignoring others", async (_, make) => {
      const model = await make();
      const extra = reordered().assign(arrow.tableFromArrays({ note: y.map(String) }));
      expect(model.columnNames).toEqual(NAMES);
      for (const table of [extra, toDanfo(X).loc({ columns: backwards })])
        expect(toRows(model.predictProba(table))).toEqual(model.predictProba(X));
    });

    it("are matched between batches of training", async () => {
      const online = (second) =>
        new LogisticRegression().partialFit(toArrow(X), y).partialFit(second, y).coef;
      const streamed = async (second) =>
        (
          await new LogisticRegression().fitStream(() => [
            { X: toArrow(X), y },
            { X: second, y },
          ])
        ).coef;
      expect(online(reordered())).toEqual(online(X));
      expect(await streamed(reordered())).toEqual(await streamed(X));
      const warm = train(toArrow(X), y, { warmStart: true }).fit(reordered(), y);
      expect([warm.columnNames, warm.report.iterations <= 1]).toEqual([backwards, true]);
    });

    it("go by position where either side has no names", () => {
      const unnamed = train(new danfo.DataFrame(X), y);
      expect(throughJSON(unnamed)).not.toHaveProperty("columnNames");
      expect(unnamed.predict(toArrow(X))).toEqual(train(toArrow(X), y).predict(new danfo.DataFrame(X)));
    });
  });
});
