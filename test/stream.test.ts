import { beforeAll, describe, expect, it } from "vitest";
import { LogisticRegression } from "../src/index.ts";
import { expectOptimal, train } from "./support/assertions.ts";
import { Draws, makeData, rounded, times, toFlat, toSparse } from "./support/generate.ts";
import * as plain from "./support/plain.ts";
import { makeThinData } from "./support/sparse.ts";

function cut({ X, y, sampleWeight = undefined }, size, shape = (rows) => rows) {
  return times(Math.ceil(y.length / size), (index) => {
    const part = (list) => list?.slice(index * size, (index + 1) * size);
    return { X: shape(part(X)), y: part(y), sampleWeight: part(sampleWeight) };
  });
}

function sortByLabel({ X, y }) {
  const order = [...y.keys()].sort((a, b) => y[a] - y[b]);
  return { X: order.map((row) => X[row]), y: order.map((row) => y[row]) };
}

const stream = (chunks, options = {}) => new LogisticRegression(options).fitStream(() => chunks);

describe.each([
  [2, "dense", toFlat],
  [3, "dense", toFlat],
  [2, "sparse", toSparse],
  [3, "sparse", toSparse],
])("a stream of %i classes in %s chunks", (classes, _, shape) => {
  const data = makeThinData({ rows: 500, cols: 7, classes, density: 0.6 });
  const { X, y } = data;

  it.each([
    {},
    { C: Infinity },
    { l1Ratio: 1, C: 0.05 },
    { fitIntercept: false },
    { classWeight: "balanced" },
    { solver: "sgd" },
  ])("reaches the optimum with %o", async (options) => {
    expectOptimal(await stream(cut(data, 77, shape), options), plain.problemOf(X, y, options));
  });

  it("reaches the optimum in float32", async () => {
    const chunks = cut(data, 77, (rows) => shape(rows, Float32Array));
    expectOptimal(await stream(chunks, { tol: 1e-12 }), plain.problemOf(rounded(X), y));
  });

  it("reaches the optimum one row at a time", async () => {
    expectOptimal(await stream(cut(data, 1, shape)), plain.problemOf(X, y));
  });

  it("reaches the optimum when sorted by label", async () => {
    expectOptimal(await stream(cut(sortByLabel(data), 50, shape)), plain.problemOf(X, y));
  });

  it("reaches the optimum with sample weights, all 0 in the first chunk", async () => {
    const sampleWeight = y.map((_, row) => (row < 50 ? 0 : row % 4));
    const model = await stream(cut({ X, y, sampleWeight }, 50, shape));
    expectOptimal(model, plain.problemOf(X, y, {}, sampleWeight));
  });

  it("takes a class that first appears in the last row", async () => {
    const late = y.with(-1, -1);
    expectOptimal(await stream(cut({ X, y: late }, 50, shape)), plain.problemOf(X, late));
  });

  it("takes the rows in another order and other chunks on each pass", async () => {
    let pass = 0;
    const model = await new LogisticRegression().fitStream(() => cut(data, 60 + pass++, shape).reverse());
    expectOptimal(model, plain.problemOf(X, y));
  });

  it("descends as fit does, at a given rate", async () => {
    const options = { solver: "sgd", learningRate: 0.1, epochs: 2, tol: 0, shuffle: false };
    const { objective } = (await stream(cut(data, 77, shape), options)).report;
    expect(objective).toBeCloseTo(train(X, y, options).report.objective, 9);
  });

  describe.each([
    ["a row fewer", { X: X.slice(1), y: y.slice(1) }, /499 rows, not 500/],
    ["a row more", { X: [...X, X[0]], y: [...y, y[0]] }, /more than/],
    ["another value", { X: X.with(300, X[300].with(6, 0.125)), y }, /other values/],
    ["a row's values in other columns", { X: X.with(300, X[300].toReversed()), y }, /other values/],
    ["two labels swapped", { X, y: y.with(0, y[1]).with(1, y[0]) }, /other values or labels/],
    ["a new label", { X, y: y.with(400, 9) }, /new label/],
    ["other weights", { X, y, sampleWeight: y.map(() => 2) }, /other weights/],
    ["another column", { X: X.map((row) => [...row, 1]), y }, /7 columns/],
  ])("that later has %s", (_, changed, message) => {
    it("is refused, and the model stays", async () => {
      const model = train(X, y, { C: 2 });
      const before = model.toJSON();
      let pass = 0;
      await expect(model.fitStream(() => cut(pass++ ? changed : data, 77, shape))).rejects.toThrow(message);
      expect(model.toJSON()).toEqual(before);
    });
  });
});

describe("a stream's source", () => {
  const data = makeData({ rows: 300, cols: 4 });
  const { X, y } = data;
  const chunks = cut(data, 50);

  it("may be asynchronous", async () => {
    const model = await new LogisticRegression().fitStream(async function* () {
      for (const chunk of chunks) yield await new Promise((resolve) => setImmediate(resolve, chunk));
    });
    expect(model.coef).toEqual((await stream(chunks)).coef);
  });

  it("may fill one buffer again and again", async () => {
    const buffer = toFlat(chunks[0].X);
    const model = await new LogisticRegression().fitStream(function* () {
      for (const chunk of chunks) {
        buffer.data.set(chunk.X.flat());
        yield { X: buffer, y: chunk.y };
      }
    });
    expectOptimal(model, plain.problemOf(X, y));
  });

  it("may yield empty chunks", async () => {
    const empty = { X: [], y: [] };
    expect((await stream([empty, ...chunks, empty])).coef).toEqual((await stream(chunks)).coef);
  });

  it("may use the library between chunks", async () => {
    const model = await new LogisticRegression().fitStream(function* () {
      for (const chunk of chunks) {
        train(chunk.X, chunk.y).predict(X);
        yield chunk;
      }
    });
    expect(model.coef).toEqual((await stream(chunks)).coef);
  });

  it("is opened once for each reported pass", async () => {
    let opened = 0;
    const model = await new LogisticRegression().fitStream(() => {
      opened++;
      return chunks;
    });
    expect(model.report.passes).toBe(opened);
  });

  it.each([0, 1])("that fails in pass %i hands on its error, and the model stays", async (failingPass) => {
    const model = train(X, y, { C: 2 });
    const [before, failure] = [model.toJSON(), new Error("the disk is gone")];
    let pass = 0;
    const fitting = model.fitStream(async function* () {
      yield* chunks.slice(0, 3);
      if (pass++ === failingPass) throw failure;
      yield* chunks.slice(3);
    });
    await expect(fitting).rejects.toBe(failure);
    expect(model.toJSON()).toEqual(before);
  });

  it.each([0, 1])("is closed by an abort in pass %i, and the model stays", async (abortedPass) => {
    const model = train(X, y, { C: 2 });
    const [before, controller] = [model.toJSON(), new AbortController()];
    let [opened, closed] = [0, 0];
    function* open() {
      try {
        yield chunks[0];
        if (opened++ === abortedPass) controller.abort();
        yield* chunks.slice(1);
      } finally {
        closed++;
      }
    }
    await expect(model.fitStream(open, { signal: controller.signal })).rejects.toThrow(/abort/);
    expect([closed, model.toJSON()]).toEqual([abortedPass + 1, before]);
  });

  it("that hangs can still be aborted", async () => {
    const signal = AbortSignal.timeout(20);
    const fitting = new LogisticRegression().fitStream(() => new Promise(() => {}), { signal });
    await expect(fitting).rejects.toThrow(/timeout/);
  });

  it("that cannot start afresh is refused", async () => {
    await expect(stream(chunks.values())).rejects.toThrow(/start afresh/);
  });

  const withCell = (value) => cut({ X: X.with(160, X[160].with(2, value)), y }, 50);
  it.each([
    ["no rows", [], /at least one row/],
    ["one class", [{ X, y: y.map(() => 1) }], /two classes/],
    ["a number for chunks", 5, /iterable/],
    ["a chunk that is null", [chunks[0], null], /^chunk 1/],
    ["too few labels", [chunks[0], { X, y: y.slice(1) }], /^chunk 1, y/],
    ["labels of two kinds", [chunks[0], { X, y: y.map(String) }], /^chunk 1, y/],
    ["dense and sparse chunks", [chunks[0], { X: toSparse(X), y }], /^chunk 1, X/],
    ["NaN", withCell(Number.NaN), /^chunk 3, X, row 10, column 2/],
    ["Infinity", withCell(Infinity), /^chunk 3, X, row 10, column 2/],
    ["text", withCell("1"), /^chunk 3, X, row 10, column 2/],
  ])("with %s is refused", async (_, given, message) => {
    await expect(stream(given)).rejects.toThrow(message);
  });
});

describe("a stream larger than its sample", () => {
  const [rows, cols, size] = [300_000, 12, 10_000];
  const draws = new Draws(4);
  const data = Float32Array.from({ length: rows * cols }, () => draws.uniform());
  // Only five rows have the last column, so the sample has few of them or none.
  for (let row = 0; row < rows; row++) data[row * cols + cols - 1] = row % 60_000 === 7 ? 30 : 0;
  const mixed = Int32Array.from({ length: rows }, (_, row) =>
    Number(draws.chance((data[row * cols] + data[row * cols + 1]) / 2)),
  );
  const sorted = Int32Array.from({ length: rows }, (_, row) => Number(row >= rows / 3));
  const sparseOf = ({ data: values, rows: count }) => ({
    values,
    indices: Int32Array.from(values, (_, entry) => entry % cols),
    indptr: Int32Array.from({ length: count + 1 }, (_, row) => row * cols),
    rows: count,
    cols,
  });
  const chunksOf = (y, shape = (X) => X) =>
    times(rows / size, (index) => ({
      X: shape({ data: data.subarray(index * size * cols, (index + 1) * size * cols), rows: size, cols }),
      y: y.subarray(index * size, (index + 1) * size),
    }));
  const whole = { data: Float64Array.from(data), rows, cols };

  describe.each([
    { name: "mixed labels", y: mixed },
    { name: "sorted labels", y: sorted },
    { name: "a lasso", y: mixed, options: { l1Ratio: 1, C: 0.01 } },
    { name: "no penalty", y: mixed, options: { C: Infinity } },
    { name: "sparse chunks", y: mixed, shape: sparseOf },

    { name: "a class in the last row only", y: mixed.with(-1, 2), mostPasses: 16 },
  ])("with $name", ({ y, options = {}, shape, mostPasses = 7 }) => {
    let model;
    beforeAll(async () => {
      model = await stream(chunksOf(y, shape), options);
    }, 60_000);

    it("reaches the optimum of fit", () => {
      const optimum = train(whole, y, { ...options, tol: 1e-10 }).report.objective;
      expect(model.report.status).toBe("converged");
      expect(model.lossAndGradient(whole, y).loss / optimum - 1).toBeLessThan(1e-6);
    });

    it("takes few passes", () => {
      expect(model.report.passes).toBeLessThanOrEqual(mostPasses);
    });
  });

  it("gives the same bits on any number of threads", async () => {
    const [one, three] = await Promise.all([1, 3].map((threads) => stream(chunksOf(mixed), { threads })));
    expect(three.coef).toEqual(one.coef);
  });
});

it("passes over an empty chunk whose weights are 64-bit integers", async () => {
  const chunk = { X: [[0], [1], [2]], y: [0, 1, 0], sampleWeight: BigInt64Array.of(1n, 2n, 3n) };
  const empty = { X: [], y: [], sampleWeight: new BigInt64Array(0) };
  const fitChunks = (...chunks) => new LogisticRegression().fitStream(() => chunks);
  expect((await fitChunks(empty, chunk)).coef).toEqual((await fitChunks(chunk)).coef);
});
