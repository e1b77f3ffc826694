import { describe, expect, it } from "vitest";
import { LogisticRegression, trainTestSplit } from "../src/index.ts";
import { expectClose, expectOptimal, expectRefusal, train } from "./support/assertions.ts";
import { Draws, rounded, times, toFlat, toSparse } from "./support/generate.ts";
import * as plain from "./support/plain.ts";
import { entriesOf, fromEntries, makeThinData, toDense } from "./support/sparse.ts";

const expectSameModel = (actual, expected, tolerance) =>
  expectClose(plain.modelOf(actual), plain.modelOf(expected), tolerance);

describe.each([2, 4])("sparse rows of %i classes", (classes) => {
  const { X, y } = makeThinData({ rows: 301, cols: 21, classes, density: 0.08 });
  const sparse = toSparse(X);
  const weights = y.map((_, row) => (row + 1) % 7);

  it.each([{}, { C: 100 }, { fitIntercept: false }, { classWeight: "balanced" }])(
    "reach the optimum with %o",
    (options) => expectOptimal(train(sparse, y, options), plain.problemOf(X, y, options)),
  );

  it("reach the optimum in float32", () => {
    expectOptimal(train(toSparse(X, Float32Array), y), plain.problemOf(rounded(X), y));
  });

  it("reach the optimum with sample weights", () => {
    expectOptimal(train(sparse, y, {}, weights), plain.problemOf(X, y, {}, weights));
  });

  it("predict a few entries of many columns, repeats included, as their dense row does", () => {
    const coef = times(200, (column) => Math.sin(column));
    const model = LogisticRegression.fromCoefficients({ coef, intercept: [0.5], classes: [0, 1] });
    const few = { values: [2, 3, 4], indices: [150, 7, 150], indptr: [0, 0, 3], rows: 2, cols: 200 };
    expectClose([...model.decisionFunction(few).data], [0.5, 0.5 + 6 * coef[150] + 3 * coef[7]], 1e-14);
    expect(() => model.predict({ ...few, values: [2, Number.NaN, 4] })).toThrow("row 1, column 7");
  });

  it("reach the optimum beside a column of timestamps", () => {
    const stamped = X.map((row, i) => [...row, 1.7e9 + 60 * i]);
    expectOptimal(train(toSparse(stamped), y), plain.problemOf(stamped, y));
  });

  it("give the model of their dense form", () => {
    expectSameModel(train(sparse, y, { tol: 1e-13 }), train(X, y, { tol: 1e-13 }), 1e-5);
  });

  it("give the bits of fit in fitAsync", async () => {
    expect((await new LogisticRegression().fitAsync(sparse, y)).coef).toEqual(train(sparse, y).coef);
  });

  it.each(["predictProba", "predictLogProba", "decisionFunction"])("equal dense rows in %s", (method) => {
    const model = train(X, y);
    const [actual, expected] = [model[method](sparse), model[method](toFlat(X))];
    expect([actual.rows, actual.cols]).toEqual([expected.rows, expected.cols]);
    expectClose([...actual.data], [...expected.data], 1e-12);
  });

  it.each(["predict", "score"])("equal dense rows in %s", (method) => {
    const model = train(X, y);
    const labels = method === "score" ? y : undefined;
    expect(model[method](sparse, labels)).toEqual(model[method](X, labels));
  });

  it("equal dense rows in lossAndGradient", () => {
    const model = train(X, y, { C: 0.5 });
    const numbersAt = (rows) => {
      const { loss, gradient } = model.lossAndGradient(rows, y, { sampleWeight: weights });
      return [[loss], ...plain.modelOf(gradient)];
    };
    expectClose(numbersAt(sparse), numbersAt(X), 1e-9);
  });

  describe.each(["plain", "momentum"])("in %s descent", (optimizer) => {
    it.each([
      { batchSize: 1 },
      { batchSize: 7 },
      { batchSize: 32, shuffle: true },
      { batchSize: 50, fitIntercept: false },
      { batchSize: 5, init: "uniform", C: 0.05 },
      { batchSize: Infinity },
    ])("take the steps of dense rows with %o", (own) => {
      const options = { solver: "sgd", optimizer, learningRate: 0.05, epochs: 3, tol: 0, shuffle: false };
      expectSameModel(train(sparse, y, { ...options, ...own }), train(X, y, { ...options, ...own }), 1e-10);
    });
  });

  it.each(["plain", "momentum", "adam"])("reach the optimum by %s descent at its own rates", (optimizer) => {
    expectOptimal(train(sparse, y, { solver: "sgd", optimizer }), plain.problemOf(X, y));
  });

  it("come close to the optimum by Adam at a given rate", () => {
    const model = train(sparse, y, { solver: "sgd", optimizer: "adam", learningRate: 0.003, tol: 0 });
    expect(plain.gap(plain.problemOf(X, y), plain.modelOf(model))).toBeLessThan(1e-3);
  });

  const entries = entriesOf(X);
  const inHalves = (row) => [...row, ...row].map(([column, value]) => [column, value / 2]);
  describe.each([
    ["unsorted indices", entries.map((row) => row.toReversed())],
    ["repeated indices", entries.map(inHalves)],
    ["repeats that cancel", entries.map((row) => [[3, 50], ...row, [3, -50]])],
    ["explicit zeros", X.map((row) => [...row.entries()])],
  ])("with %s", (_, rows) => {
    const untidy = fromEntries(rows, 21);

    it("reach the optimum", () => expectOptimal(train(untidy, y), plain.problemOf(X, y)));

    it("reach the optimum of a lasso", () => {
      expectOptimal(train(untidy, y, { l1Ratio: 1 }), plain.problemOf(X, y, { l1Ratio: 1 }));
    });

    it("descend as tidy rows do", () => {
      const options = { solver: "sgd", learningRate: 0.1, epochs: 2, tol: 0 };
      expectSameModel(train(untidy, y, options), train(sparse, y, options), 1e-10);
    });

    it("predict as tidy rows do", () => {
      const model = train(X, y);
      expectClose([...model.predictProba(untidy).data], model.predictProba(X).flat(), 1e-12);
    });
  });
});

describe("sparse rows", () => {
  const { X, y } = makeThinData({ rows: 200, cols: 12 });
  const sparse = toSparse(X);

  it.each(["auto", "sgd"])("with no entries at all give the base rate, by %s", (solver) => {
    const model = train(fromEntries([[], [], [], []], 3), [0, 1, 1, 1], { solver, tol: 1e-12 });
    expectClose(plain.modelOf(model), [[0, 0, 0, Math.log(3)]], 1e-5);
  });

  it("predict nothing for no rows", () => {
    expect(train(X, y).predict(fromEntries([], 12))).toEqual([]);
  });

  it.each([
    ["plain arrays", (list) => [...list]],
    ["64-bit integers", (list) => BigInt64Array.from(list, BigInt)],
    ["16-bit integers", (list) => Uint16Array.from(list)],
    ["views at an odd offset", (list) => Int32Array.of(0, ...list).subarray(1)],
  ])("take their structure as %s", (_, convert) => {
    const converted = { ...sparse, indices: convert(sparse.indices), indptr: convert(sparse.indptr) };
    expect(train(converted, y).coef).toEqual(train(sparse, y).coef);
  });

  it("are left unchanged", () => {
    const given = fromEntries(
      entriesOf(X).map((row, i) => [[40, 5 + i], ...row.toReversed()]),
      100,
    );
    const before = structuredClone(given);
    train(given, y).predict(given);
    expect(given).toEqual(before);
  });

  it("give the same bits on any number of threads", () => {
    const draws = new Draws(5);
    const rows = times(20_000, () => times(12, () => [Math.floor(draws.between(1, 3000)), 1]));
    const labels = rows.map((row) => draws.chance(row[0][0] % 2 ? 0.8 : 0.3));
    const [one, three] = [1, 3].map((threads) => train(fromEntries(rows, 3000), labels, { threads }));
    expect(three.coef).toEqual(one.coef);
  });

  it("keep their entries and labels through trainTestSplit", () => {
    const [parts, dense] = [sparse, X].map((rows) => trainTestSplit(rows, y, { seed: 3 }));
    expect({ ...parts, XTrain: toDense(parts.XTrain), XTest: toDense(parts.XTest) }).toEqual(dense);
  });
});

describe("a million columns", () => {
  const cols = 1_000_000;
  const { X, y } = makeThinData({ rows: 400, cols: 30 });
  const placeOf = (column) => cols - 1 - column * 33_331;
  const wide = fromEntries(
    entriesOf(X).map((row) => row.map(([column, value]) => [placeOf(column), value])),
    cols,
  );
  const usedPart = ({ coef, intercept }) => [[...times(30, (j) => coef[0][placeOf(j)]), intercept[0]]];

  it.each([{}, { l1Ratio: 1 }, { solver: "sgd" }])("reach the optimum with %o", (options) => {
    const model = train(wide, y, options);
    expect(plain.gap(plain.problemOf(X, y, options), usedPart(model))).toBeLessThan(1e-6);
  });

  it("give weight 0 to the unused ones", () => {
    expect(train(wide, y).coef[0].filter((weight) => weight !== 0)).toHaveLength(30);
  });

  it("predict as the used ones alone do", () => {
    const [actual, expected] = [wide, toFlat(X)].map((rows) =>
      train(rows, y, { tol: 1e-13 }).predictProba(rows),
    );
    expectClose([...actual.data], [...expected.data], 1e-6);
  });

  // Steps that visited every column would take minutes.
  it("all in use take 100,000 steps in seconds", { timeout: 15_000 }, () => {
    const rows = cols / 10;
    const everyColumn = {
      values: new Float32Array(cols).fill(1),
      indices: Int32Array.from({ length: cols }, (_, entry) => entry),
      indptr: Int32Array.from({ length: rows + 1 }, (_, row) => row * 10),
      rows,
      cols,
    };
    const labels = times(rows, (row) => row % 2);
    const options = {
      solver: "sgd",
      learningRate: 0.1,
      batchSize: 1,
      epochs: 1,
      tol: 0,
      fitIntercept: false,
    };
    expect(train(everyColumn, labels, options).score(everyColumn, labels)).toBe(1);
  });
});

describe.each([
  ["a short indptr", { indptr: [0, 2, 4] }, RangeError, /X\.indptr: expected rows \+ 1/],
  ["an indptr from 1", { indptr: [1, 2, 3, 4] }, RangeError, /X\.indptr, entry 0/],
  ["a falling indptr", { indptr: [0, 3, 2, 4] }, RangeError, /X\.indptr, entry 2/],
  ["an indptr past the values", { indptr: [0, 2, 3, 5] }, RangeError, /X\.indptr, entry 3/],
  ["an indptr short of the values", { indptr: [0, 2, 3, 3] }, RangeError, /X\.indptr, entry 3/],
  ["a fraction in indptr", { indptr: [0, 1.5, 3, 4] }, RangeError, /X\.indptr, entry 1/],
  ["no indptr", { indptr: undefined }, TypeError, /X\.indptr/],
  ["an index past the end", { indices: Int32Array.of(0, 1, 3, 1) }, RangeError, /X\.indices, row 1/],
  ["a negative index", { indices: Int32Array.of(0, 1, 2, -1) }, RangeError, /X\.indices, row 2/],
  ["an index that wraps to 0", { indices: [2 ** 32, 1, 2, 1] }, RangeError, /X\.indices, row 0/],
  ["a fractional index", { indices: [0, 0.5, 2, 1] }, RangeError, /X\.indices, row 0/],
  ["too few indices", { indices: [0, 1, 2] }, RangeError, /X\.indices: expected 4/],
  ["NaN", { values: Float32Array.of(1, 2, Number.NaN, 4) }, RangeError, /row 1, column 2/],
  ["Infinity", { values: [1, 2, 3, Infinity] }, RangeError, /row 2, column 1/],
  ["text", { values: [1, "2", 3, 4] }, TypeError, /row 0, column 1/],
])("a sparse matrix with %s", (_, change, Kind, message) => {
  const sound = { values: [1, 2, 3, 4], indices: [0, 1, 2, 1], indptr: [0, 2, 3, 4], rows: 3, cols: 3 };
  const [broken, y] = [{ ...sound, ...change }, [0, 1, 1]];

  it.each(["fit", "predict", "partialFit"])("is refused by %s", (method) => {
    expectRefusal(() => train(sound, y)[method](broken, method === "predict" ? undefined : y), Kind, message);
  });
});

it.each([
  ["one row", 1, 3, 2],
  ["a few entries among many columns", 2, 1000, 2],
  ["many chunks", 70_001, 3, 2],
  ["many chunks of many classes", 70_001, 3, 5],
])("refuses a last index past the end in a prediction of %s", (_, rows, cols, classCount) => {
  const classes = times(classCount, (code) => code);
  const intercept = new Array(classCount === 2 ? 1 : classCount).fill(0);
  const coef = intercept.map(() => new Array(cols).fill(0));
  const model = LogisticRegression.fromCoefficients({ coef, intercept, classes });
  const indptr = Int32Array.from({ length: rows + 1 }, (_, row) => row);
  const X = { values: new Float32Array(rows), indices: new Uint32Array(rows), indptr, rows, cols };
  for (const index of [cols, 2 ** 32 - 1]) {
    X.indices[rows - 1] = index;
    for (const method of ["predict", "predictProba", "predictTop"])
      expect(() => model[method](X, method === "predictTop" ? 1 : undefined)).toThrow(
        `X.indices, row ${rows - 1}: expected a column from 0 to ${cols - 1}, got ${index}`,
      );
  }
});

it("refuses a bad cell in a prediction, even where every weight is 0", () => {
  const model = LogisticRegression.fromCoefficients({ coef: [[0, 0]], intercept: [0], classes: [0, 1] });
  const X = { values: [1, Number.NaN], indices: [0, 1], indptr: [0, 1, 2], rows: 2, cols: 2 };
  expect(() => model.predictProba(X)).toThrow("row 1, column 1");
});
