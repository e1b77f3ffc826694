// logit-wasm/predict against the main entry: the same results, and the same refusals.

import { describe, expect, it } from "vitest";
import { bins, category, hashed, interaction, rest, spline, text } from "../src/features/index.ts";
import { explain as explainInMain, LogisticRegression, logLoss } from "../src/index.ts";
import { explain, loadModel } from "../src/predict/index.ts";
import { expectClose, expectRefusal, train } from "./support/assertions.ts";
import { predictions, readFixture, savedModels } from "./support/fixtures.ts";
import { Draws, times } from "./support/generate.ts";

const draws = new Draws(11);
const WORDS = ["free", "Prize", "lunch", "très", "東京タワー", "a", "call"];
const records = times(180, (row) => ({
  arm: draws.pick(["a", "control", "b"]),
  device: draws.pick(["desk", "phone", "1", null]),
  age: row % 17 === 3 ? null : Math.round(40 + 12 * draws.normal()),
  income: Math.exp(3 + draws.normal()),
  user: row % 31 === 0 ? null : `ü${Math.floor(30 * draws.uniform())}`,
  message: times(row % 6, () => draws.pick(WORDS)).join(" "),
  embedding: row % 19 === 0 ? null : Float32Array.from(times(3, () => draws.normal())),
  ...(row % 4 > 0 && { constructor: draws.normal() }),
}));
const features = [
  category("arm", { reference: "control" }),
  "device",
  interaction("arm", "device", "age"),
  spline("income"),
  bins("age", { count: 3 }),
  text("message", { ngrams: 2 }),
  text("message", { characters: [2, 3] }),
  hashed("user", { bits: 6 }),
  interaction("embedding", text("message")),
  rest(),
];
const labelsOf = (count) =>
  records.map(({ income }) => "abcde"[Math.abs(Math.round(Math.log(income) + draws.normal())) % count]);
const [two, five] = [labelsOf(2), labelsOf(5)];
const load = (model) => loadModel(JSON.stringify(model));
const thrownBy = (action) => {
  try {
    action();
  } catch (error) {
    return { Kind: error.constructor, message: error.message };
  }
};

/** Every number within 1e-12, of its size where that is over 1. All else equal. */
function expectSame(actual, expected) {
  const split = (value) => {
    const numbers = [];
    const shape = JSON.stringify(value, (_, part) => (typeof part === "number" ? numbers.push(part) : part));
    return { shape, numbers };
  };
  const [own, other] = [split(actual), split(expected)];
  expect(own.shape).toBe(other.shape);
  const scaled = (list) => list.map((number, at) => number / Math.max(1, Math.abs(other.numbers[at])));
  expectClose(scaled(own.numbers), scaled(other.numbers), 1e-12);
}

function expectAgreement(model, X, options) {
  const loaded = load(model);
  expect(loaded.classes).toEqual(model.classes);
  for (const method of ["predict", "predictProba", "predictLogProba", "decisionFunction"])
    expectSame(loaded[method](X, options), model[method](X, options));
  expectSame(loaded.predictTop(X, 3, options), model.predictTop(X, 3, options));
}

describe.each(savedModels)("%s", (file) => {
  const { X, offset, probabilities } = predictions[file];

  it("predicts as it always has, and as the main entry does", () => {
    expectClose(loadModel(readFixture(file)).predictProba(X, { offset }), probabilities, 1e-11);
    expectAgreement(LogisticRegression.fromJSON(readFixture(file)), X, { offset });
  });

  it.each(["js", "cjs"])(
    "does so from dist/predict.%s, whose code the build rearranges",
    async (extension) => {
      const built = await import(`../dist/predict.${extension}`);
      expectClose(built.loadModel(readFixture(file)).predictProba(X, { offset }), probabilities, 1e-11);
    },
  );
});

describe.each([
  ["two classes", two, {}],
  ["a positive label that sorts first, and a threshold", two, { positive: "a", threshold: 0.4 }],
  ["five classes", five, {}],
  ["a lasso", five, { l1Ratio: 1 }],
])("every kind of term, with %s", (_, labels, options) => {
  const model = train(records, labels, { features, ...options });
  const loaded = load(model);

  it("agrees on records", () => {
    expectAgreement(model, records);
    expectSame(records.map(loaded.predictOne), records.map(model.predictOne, model));
  });

  it("agrees on cells in other spellings, and on those that training never had", () => {
    const changes = [
      { device: "Phone" },
      { device: true },
      { device: "tablet" },
      { age: " 41 ", income: 7n },
      { age: "NA", income: Number.NaN },
      { income: 1e9, user: 17, message: "unknown words" },
      { message: 5, embedding: [1, 2, 3], unused: {} },
    ];
    expectAgreement(
      model,
      changes.map((change) => ({ ...records[1], ...change })),
    );
  });

  it("agrees on the encoded rows", () => {
    expectAgreement(model, model.transform(records));
  });

  it("explains alike, against the training mean or other rows", () => {
    const byName = ({ contributions, ...others }) => ({
      ...others,
      contributions: contributions.toSorted((left, right) => (left.name < right.name ? -1 : 1)),
    });
    for (const given of [undefined, { label: "a" }, { baseline: records.slice(20, 50) }])
      for (const record of records.slice(0, 8))
        expectSame(byName(explain(loaded, record, given)), byName(explainInMain(model, record, given)));
  });

  it("gives probabilities whose order of classes a metric knows", () => {
    expect(logLoss(labels, loaded.predictProba(records))).toBeCloseTo(
      logLoss(labels, model.predictProba(records)),
      12,
    );
  });
});

describe("rows of numbers", () => {
  const X = times(60, () => times(4, () => draws.normal()));
  const y = X.map(([first]) => first + draws.normal() > 0);
  const model = train(X, y);
  const loaded = load(model);
  const sparse = { values: [1, -2, 3], indices: [3, 0, 0], indptr: [0, 1, 1, 3], rows: 3, cols: 4 };

  it.each([
    ["typed rows", X.map((row) => Float32Array.from(row))],
    ["a flat matrix", { data: Float32Array.from(X.flat()), rows: 60, cols: 4 }],
    ["a sparse matrix with an empty row and a repeated column", sparse],
    ["no rows", []],
    ["scores far past the range of exp", X.map((row) => row.map((cell) => cell * 1e5))],
  ])("agree as %s", (_, rows) => expectAgreement(model, rows));

  it("keep the digits of a tiny probability, and of its complement's logarithm", () => {
    const served = load(LogisticRegression.fromCoefficients({ coef: [1], classes: [0, 1] }));
    expect(served.predictProba([[-50]])[0][1] / Math.exp(-50)).toBeCloseTo(1, 14);
    expect(served.predictLogProba([[-50]])[0][0] / -Math.exp(-50)).toBeCloseTo(1, 14);
    expect(served.predict([[0]])).toEqual([1]);
  });

  it("take a threshold, in a copy", () => {
    expect(loaded.withThreshold(0.8).predict(X)).toEqual(model.withThreshold(0.8).predict(X));
    expect(loaded.withThreshold(0.8).predict(X)).not.toEqual(loaded.predict(X));
    expect(() => Object.assign(loaded, { threshold: 0.8 })).toThrow(TypeError);
  });

  it("take offsets, also to explain", () => {
    const offset = times(60, () => draws.normal());
    const shifted = new LogisticRegression().fit(X, y, { offset });
    expectAgreement(shifted, X, { offset });
    expectAgreement(shifted, sparse, { offset: 2 });
    expectSame(load(shifted).explain(X[0], { offset: 2 }), explainInMain(shifted, X[0], { offset: 2 }));
    expect(thrownBy(() => load(shifted).predict(X))).toEqual(thrownBy(() => shifted.predict(X)));
  });

  it.each([
    [() => loaded.predict([[1, 2, 3]]), RangeError, "X, row 0: expected 4 entries, one per column, got 3"],
    [
      () => loaded.predict([X[0], [1, 2, null, 4]]),
      TypeError,
      "X, row 1, column 2: expected a finite number",
    ],
    [() => loaded.predict([[1, 2, 3, Number.NaN]]), RangeError, "X, row 0, column 3: expected a finite"],
    [() => loaded.predict(X[0]), TypeError, "X, row 0: expected an array of numbers"],
    [() => loaded.predict([{ a: 1 }]), TypeError, "an array of numbers, as in training"],
    [() => loaded.predict({ a: 1 }), TypeError, "X: expected an array, or a flat"],
    [() => loaded.predict({ data: [1, 2, 3], rows: 1, cols: 4 }), RangeError, "X.data: expected 4 entries"],
    [() => loaded.predict({ ...sparse, cols: 5 }), RangeError, "X: expected 4 columns, as in training"],
    [() => loaded.predict({ ...sparse, indices: [4, 0, 0] }), RangeError, "X.indices: expected a whole"],
    [() => loaded.predict({ ...sparse, values: [1, 2] }), RangeError, "X.values: expected 3 entries"],
    [() => loaded.predict({ ...sparse, indptr: [0, 2, 1, 3] }), RangeError, "X.indptr: expected a whole"],
    [() => loaded.predict({ ...sparse, indptr: [1, 1, 1, 3] }), RangeError, "X.indptr: expected a whole"],
    [() => loaded.predictOne(sparse), RangeError, "row: expected one row, got 3"],
    [() => loaded.predict(X, { threshold: 0.2 }), RangeError, 'expected one of "offset", got "threshold"'],
    [() => loaded.predict(X, new Map()), TypeError, "options: expected a plain object"],
    [() => loaded.predict(X, { offset: [1] }), RangeError, "offset: expected 60 entries"],
    [() => loaded.predict(X, { offset: null }), TypeError, "offset, row 0: expected a finite number"],
    [() => loaded.predictTop(X, 0), RangeError, "k: expected a whole number"],
    [() => loaded.withThreshold(), TypeError, "threshold: expected a number from 0 to 1"],
    [() => loaded.explain(X[0], { label: "no" }), RangeError, "label: expected one of false, true"],
    [() => loaded.explain(X[0], { baseline: [] }), RangeError, "baseline: expected at least one row"],
    [() => loadModel(model.toJSON(), { threshold: 0.2 }), TypeError, "loadModel options: expected none"],
    [
      () => loadModel({ ...model.toJSON(), coef: [[1e300, 0, 0, 0]] }).predict([[1e9, 0, 0, 0]]),
      RangeError,
      "overflow",
    ],
  ])("are refused in call %#", (action, Kind, message) => expectRefusal(action, Kind, message));
});

describe("the main entry's refusal", () => {
  const model = train(records, five, { features, strict: true });
  const { income, ...withoutIncome } = records[1];
  const expectSameRefusal = (action, ofMain) => {
    expect(thrownBy(action)).toBeDefined();
    expect(thrownBy(action)).toEqual(thrownBy(ofMain));
  };

  it.each([
    withoutIncome,
    new Map(),
    ...[
      { arm: "c" },
      { income: null },
      { income: "12%" },
      { age: Infinity },
      { user: [] },
      { message: new Date(0) },
      { embedding: [1, 2] },
      { embedding: [1, "2", 3] },
      { embedding: 4 },
    ].map((change) => ({ ...records[1], ...change })),
  ])("is that of record %#", (record) => {
    const X = [records[0], record];
    expectSameRefusal(
      () => load(model).predict(X),
      () => model.predict(X),
    );
  });

  it("is that of an offset or a threshold among five classes", () => {
    for (const use of [(own) => own.predict(records, { offset: 0 }), (own) => own.withThreshold(0.2)])
      expectSameRefusal(
        () => use(load(model)),
        () => use(model),
      );
  });

  const saved = model.toJSON();
  it.each([
    "{",
    null,
    { ...saved, version: 3 },
    { ...saved, classes: saved.classes.toReversed() },
    { ...saved, intercept: [0] },
    { ...saved, options: { threshold: 2 } },
    { ...saved, options: { positive: "e" } },
    { ...saved, encoding: { ...saved.encoding, terms: saved.encoding.terms.slice(1) } },
    { ...saved, encoding: { ...saved.encoding, terms: [{ kind: "hashed", column: "user", bits: 60 }] } },
  ])("is that of saved model %#", (json) => {
    expectSameRefusal(
      () => loadModel(json),
      () => LogisticRegression.fromJSON(json),
    );
  });
});

it("shares nothing with the object that it was loaded from", () => {
  const saved = train(records, two, { features }).toJSON();
  const loaded = loadModel(saved);
  const before = loaded.predictProba(records);
  for (const term of saved.encoding.terms) for (const key of ["knots", "idf", "edges"]) term[key]?.fill(1);
  saved.intercept[0]++;
  expect(loaded.predictProba(records)).toEqual(before);
});
