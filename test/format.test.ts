import { execFileSync } from "node:child_process";
import { describe, expect, it } from "vitest";
import { LogisticRegression, LogisticRegressionCV } from "../src/index.ts";
import { expectClose, expectRefusal, train } from "./support/assertions.ts";
import { coefOf, predictions, readFixture, savedModels } from "./support/fixtures.ts";
import { makeData } from "./support/generate.ts";

const { X, y } = makeData({ rows: 120, cols: 3 });
const three = makeData({ rows: 120, cols: 3, classes: 3 }).y;
const restore = (model) => LogisticRegression.fromJSON(JSON.stringify(model));
const stateOf = (model) => [
  model.classes,
  model.coef,
  model.intercept,
  model.report,
  model.predictProba(X),
  model.predict(X),
];

describe.each([
  ["default options", y, {}],
  ["C: Infinity", y, { C: Infinity }],
  ["a separable fit", X.map((row) => row[0] > 0), { C: Infinity }],
  ["a threshold and no intercept", y, { threshold: 0.8, fitIntercept: false }],
  ["three named classes", three.map((code) => `class ${code}`), { classWeight: "balanced" }],
  [
    "a weight for __proto__",
    y.map((code) => ["__proto__", "b"][code]),
    { classWeight: new Map([["__proto__", 3]]) },
  ],
  ["full-batch descent", y, { solver: "sgd", batchSize: Infinity, init: Float64Array.of(1, 2, 3) }],
])("a saved model with %s", (_, labels, options) => {
  it("restores the same bits from text", () => {
    const model = train(X, labels, options);
    expect(stateOf(restore(model))).toEqual(stateOf(model));
  });

  it("restores the same bits from the parsed object", () => {
    const model = train(X, labels, options);
    expect(stateOf(LogisticRegression.fromJSON(JSON.parse(JSON.stringify(model))))).toEqual(stateOf(model));
  });

  it("keeps its options for the next fit", () => {
    const model = train(X, labels, options);
    const refit = (which) => stateOf(which.fit(X.slice(30), labels.slice(30)));
    expect(refit(restore(model))).toEqual(refit(model));
  });
});

describe("saving", () => {
  it("leaves out the options that belong to the program", () => {
    expect(train(X, y, { C: 2, threads: 1, onProgress: () => {} }).toJSON().options).toEqual({ C: 2 });
  });

  it("shares nothing with either model", () => {
    const model = train(X, y);
    const saved = model.toJSON();
    const restored = LogisticRegression.fromJSON(saved);
    saved.coef[0].fill(0);
    saved.classes.reverse();
    saved.report.history.pop();
    expect([stateOf(model), stateOf(restored)]).toEqual([stateOf(train(X, y)), stateOf(train(X, y))]);
  });

  it("refuses a model that is not fitted", () => {
    expectRefusal(() => JSON.stringify(new LogisticRegression()), TypeError, /not fitted/);
  });
});

describe.each(savedModels)("%s", (file) => {
  const text = readFixture(file);
  const saved = JSON.parse(text);

  it("loads with all that it holds", () => {
    const { version, trainingFile, experience, ...contents } = saved;
    if (saved.encoding?.columns) {
      const { columns, ...rest } = saved.encoding;
      contents.encoding = { ...rest, terms: columns.map(({ name, ...term }) => ({ column: name, ...term })) };
    }
    const again = LogisticRegression.fromJSON(text).toJSON();
    expect(again).toMatchObject(contents);
    if (!experience) return;
    const { priorWeight, onlineWeight, descent, curvature, weights } = again.online;
    const { weight, moments } = experience;
    expect([priorWeight + onlineWeight, descent, weights]).toEqual([
      weight,
      experience.descent,
      moments?.summary?.fallback,
    ]);
    if (!moments) return;
    const { total, means, spreads } = moments;
    expectClose(curvature.sums, [...means.map((mean) => total * mean), total], 1e-12);
    expectClose(
      curvature.sumsOfSquares,
      [...means.map((mean, at) => spreads[at] + total * mean ** 2), 0],
      1e-12,
    );
  });

  it("predicts as it always has", () => {
    const { X, offset, probabilities } = predictions[file];
    expectClose(LogisticRegression.fromJSON(text).predictProba(X, { offset }), probabilities, 1e-11);
  });

  it("loads after a byte-order mark", () => {
    expect(LogisticRegression.fromJSON(`\uFEFF${text}`).coef).toEqual(coefOf(saved));
  });
});

it.each([
  ["v1-command-csv.json", "age,port,deck\n31,S,10\n,,1\n"],
  ["v1-command-libsvm.json", "1 1:0.5 2:-1 3:2\n1 1:-3 3:0.25\n"],
])("the command line predicts from %s as it always has", (file, input) => {
  const args = ["dist/cli.js", "predict", `test/fixtures/${file}`, "-"];
  const [, ...lines] = execFileSync(process.execPath, args, { input, encoding: "utf8" }).trim().split("\n");
  expectClose(
    lines.map((line) => line.split(",").slice(1).map(Number)),
    predictions[file].probabilities,
    1e-5,
  );
});

describe("a model with few non-zero weights", () => {
  const wide = (cols) => ({
    rows: 4,
    cols,
    indptr: [0, 1, 2, 3, 4],
    indices: [0, 7, cols - 1, 7],
    values: [1, 2, 3, 1],
  });

  it.each([[[0, 1, 0, 1]], [[0, 1, 2, 1]]])("saves in a size that ignores the columns, for %j", (labels) => {
    const [small, large] = [2 ** 10, 2 ** 18].map((cols) => train(wide(cols), labels, { l1Ratio: 1, C: 9 }));
    expect(JSON.stringify(large).length - JSON.stringify(small).length).toBeLessThan(100);
    expect(restore(small).coef).toEqual(small.coef);
  });

  const saved = JSON.parse(readFixture("v2-sparse.json"));
  it.each([
    ["an index past the end", { indices: [3, 1000], values: [1, 1] }, /coef, row 0, indices/],
    ["a negative index", { indices: [-1], values: [1] }, /coef, row 0, indices/],
    ["a repeated index", { indices: [3, 3], values: [1, 1] }, /coef, row 0, indices/],
    ["a fractional index", { indices: [0.5], values: [1] }, /coef, row 0, indices/],
    ["too few values", { indices: [3, 4], values: [1] }, /coef, row 0, values/],
    ["a length past the limit", { length: 2 ** 40 }, /coef, its columns: .* to 33554432/],
  ])("is refused with %s", (_, change, message) => {
    const coef = [{ ...saved.coef[0], ...change }];
    expectRefusal(() => LogisticRegression.fromJSON({ ...saved, coef }), RangeError, message);
  });
});

describe("loading", () => {
  const saved = train(X, three).toJSON();
  const changed = (change) => JSON.stringify({ ...saved, ...change });

  it.each([
    ["a newer version", changed({ version: saved.version + 1 }), RangeError, /newer.*upgrade/],
    ["no version", changed({ version: undefined }), TypeError, /version/],
    ["another format", '{ "name": "logit-wasm" }', TypeError, /format/],
    ["truncated text", changed({}).slice(0, -20), TypeError, /expected JSON/],
    ["empty text", "", TypeError, /expected JSON/],
    ["null", null, TypeError, /^saved model: /],
    [
      "a null coefficient",
      changed({ coef: saved.coef.with(1, [1, null, 3]) }),
      TypeError,
      /damaged.*coef, row 1/,
    ],
    ["ragged coefficients", changed({ coef: saved.coef.with(1, [1]) }), RangeError, /damaged.*coef, row 1/],
    [
      "no coefficients",
      changed({ classes: [0, 1], coef: [[]], intercept: [0] }),
      RangeError,
      /damaged.*coef/,
    ],
    [
      "a bare intercept",
      changed({ classes: [0, 1], coef: [[1]], intercept: 0 }),
      TypeError,
      /damaged.*intercept/,
    ],
    ["too few intercepts", changed({ intercept: [0] }), RangeError, /damaged.*intercept/],
    ["too few classes for the coefficients", changed({ classes: [0, 1] }), RangeError, /damaged.*classes/],
    ["unsorted classes", changed({ classes: [0, 2, 1] }), RangeError, /damaged.*classes/],
    ["repeated classes", changed({ classes: [0, 1, 1] }), RangeError, /damaged.*classes/],
    ["classes of two kinds", changed({ classes: [0, 1, "2"] }), RangeError, /damaged.*classes/],
    ["C lost as null", changed({ options: { C: null } }), TypeError, /damaged.*C/],
    [
      "an unknown status",
      changed({ report: { ...saved.report, status: "fine" } }),
      RangeError,
      /damaged.*status/,
    ],
  ])("refuses %s", (_, json, Kind, message) => {
    expectRefusal(() => LogisticRegression.fromJSON(json), Kind, message);
  });

  it.each(["options", "classes", "coef", "intercept", "report"])("refuses a file without %s", (field) => {
    const json = changed({ [field]: undefined });
    expectRefusal(() => LogisticRegression.fromJSON(json), TypeError, new RegExp(`damaged.*${field}`));
  });
});

describe("a saved search or online run", () => {
  const [searched, online, adam, sorted] = ["cross-validated", "online", "online-adam", "online-sorted"].map(
    (kind) => JSON.parse(readFixture(`v1-${kind}.json`)),
  );

  it("opens with its C and its scores", () => {
    const { C, Cs, scores } = LogisticRegressionCV.fromJSON(searched);
    expect([C, Cs, scores]).toEqual([searched.options.C, [0.01, 1, Infinity], searched.selection.scores]);
  });

  it.each([online, adam])("goes on from its experience, with $options", (saved) => {
    const goOn = (json) => LogisticRegression.fromJSON(json).partialFit(X, y).toJSON();
    const { weight } = saved.experience;
    const { priorWeight, onlineWeight } = goOn(saved).online;
    expect(priorWeight + onlineWeight).toBe(weight + X.length);
    expect(goOn(saved).coef).not.toEqual(goOn({ ...saved, experience: { weight } }).coef);
  });

  it("goes on from the summary of a sorted run", () => {
    const model = LogisticRegression.fromJSON(sorted).partialFit(X.slice(0, 20), new Array(20).fill(1));
    const { summary, weights } = model.toJSON().online;
    const [first, second] = sorted.experience.moments.summary.classes;
    expect([summary.sums[3], summary.sums[7]]).toEqual([first.total, second.total + 20]);
    expectClose(
      summary.sums.slice(0, 3),
      first.means.map((mean) => first.total * mean),
      1e-12,
    );
    expect(weights).toHaveLength(4);
  });

  it("opens an order without its latest class and returns", () => {
    const saved = structuredClone(sorted);
    const { latest, returns, ...order } = saved.experience.moments.order;
    saved.experience.moments.order = order;
    const { rows } = LogisticRegression.fromJSON(saved).toJSON().online.order;
    expect(rows).toEqual(order.closed.map((count, code) => count + order.open[code]));
  });

  it("goes on cautiously from a weight too great to move", () => {
    const model = LogisticRegression.fromJSON({ ...online, experience: { weight: 1e12 } });
    expectClose(restore(model.partialFit(X, y)).coef, online.coef, 1e-6);
  });

  const { moments } = online.experience;
  it.each([
    ["too few means", online, { experience: { weight: 1, moments: { ...moments, means: [0] } } }],
    [
      "a negative spread",
      online,
      { experience: { weight: 1, moments: { ...moments, spreads: [1, -1, 1] } } },
    ],
    ["one decay", adam, { experience: { weight: 1, descent: { ...adam.experience.descent, decays: [1] } } }],
    ["no folds", searched, { selection: { ...searched.selection, scores: [] } }],
    ["too few scores", searched, { selection: { ...searched.selection, scores: [[1], [1]] } }],
  ])("is refused with %s", (_, saved, change) => {
    expectRefusal(() => LogisticRegression.fromJSON({ ...saved, ...change }), RangeError, /damaged/);
  });
});
