import { describe, expect, it, vi } from "vitest";
import { OwnTable } from "../src/data/foreign.ts";
import { bins, category, hashed, interaction, rest, spline, text } from "../src/features/index.ts";
import {
  crossValidate,
  LogisticRegression,
  LogisticRegressionCV,
  regularizationPath,
  summarize,
} from "../src/index.ts";
import { expectClose, expectRefusal, train } from "./support/assertions.ts";
import { entriesOf } from "./support/features.ts";
import { Draws, times } from "./support/generate.ts";

const draws = new Draws(7);
const WORDS = ["free", "prize", "lunch", "today", "call", "later"];
const X = times(240, (row) => ({
  arm: draws.pick(["a", "control", "b"]),
  device: draws.pick(["desk", "phone"]),
  age: row % 17 === 3 ? null : Math.round(40 + 12 * draws.normal()),
  income: Math.exp(3 + draws.normal()),
  user: `u${Math.floor(30 * draws.uniform())}`,
  message: times(4, () => draws.pick(WORDS)).join(" "),
  embedding: times(3, () => draws.normal()),
}));
const y = X.map(
  ({ arm, message, embedding }) =>
    +(+(arm === "b") + +message.includes("free") + embedding[1] + draws.normal() > 1),
);
const EVERY_KIND = [
  category("arm", { reference: "control" }),
  "device",
  interaction("arm", "device"),
  spline("income"),
  bins("age", { count: 3 }),
  text("message", { ngrams: 2 }),
  hashed("user", { bits: 6 }),
  interaction("device", text("message")),
  rest(),
];
const tight = { features: EVERY_KIND, tol: 1e-13 };
const restore = (model) => LogisticRegression.fromJSON(JSON.stringify(model));
const alternate = (count) => times(count, (row) => row % 2);
const fitCells = (cells, feature, options = {}, weights = undefined) =>
  train(
    cells.map((c) => ({ c })),
    alternate(cells.length),
    { features: [feature], ...options },
    weights,
  );
const entriesAt = (model, c) => entriesOf(model, [{ c }])[0];

describe("a model with every kind of term", () => {
  const model = train(X, y, tight);

  it("is the model of its transformed rows", () => {
    const rows = model.transform(X);
    expectClose(train(rows, y, { tol: 1e-13 }).coef, model.coef, 1e-5);
    expectClose([...model.predictProba(rows).data], model.predictProba(X).flat(), 1e-14);
  });

  it("is saved whole, and fits again with the terms that it learned", () => {
    const restored = restore(model);
    expect(restored.toJSON()).toEqual(model.toJSON());
    expect(restored.predictProba(X)).toEqual(model.predictProba(X));
    expect(restored.fit(X.slice(0, 20), y.slice(0, 20)).features.terms).toEqual(model.features.terms);
  });

  it("gives each row the result that it gets alone", () => {
    expectClose(
      X.map((record) => model.predictProba([record])[0]),
      model.predictProba(X),
      1e-15,
    );
  });

  it("is the same from a frame, a stream and fitAsync", async () => {
    const frame = { $isSeries: false, columns: Object.keys(X[0]), values: X.map(Object.values) };
    expect(train(frame, y, tight).toJSON()).toEqual(model.toJSON());
    expect((await new LogisticRegression(tight).fitAsync(X, y)).toJSON()).toEqual(model.toJSON());
    const chunks = vi.fn(() =>
      times(8, (at) => ({ X: X.slice(30 * at, 30 * at + 30), y: y.slice(30 * at, 30 * at + 30) })),
    );
    const streamed = await new LogisticRegression(tight).fitStream(chunks);
    expect(streamed.features).toEqual(model.features);
    expectClose(streamed.coef, model.coef, 1e-5);
    expect(chunks.mock.calls.length).toBeLessThanOrEqual(streamed.report.passes);
  });

  it("counts a weight of k as k copies", () => {
    const weights = X.map((_, row) => row % 4);
    const copies = (list) => list.flatMap((entry, row) => times(weights[row], () => entry));
    const [weighted, repeated] = [train(X, y, tight, weights), train(copies(X), copies(y), tight)];
    expect(weighted.features).toEqual(repeated.features);
  });

  it("cross-validates and walks a path, and learns nothing from the labels", () => {
    const search = new LogisticRegressionCV({ features: EVERY_KIND, Cs: [0.1, 1] }).fit(X, y);
    expectClose(
      search.scores,
      new LogisticRegressionCV({ Cs: [0.1, 1] }).fit(model.transform(X), y).scores,
      1e-3,
    );
    expect(LogisticRegressionCV.fromJSON(JSON.stringify(search)).toJSON()).toEqual(search.toJSON());
    expect(search.fit(X, alternate(240)).features).toEqual(model.features);
    expectClose(regularizationPath(X, y, { ...tight, Cs: [1] })[0].coef, model.coef, 1e-5);
  });

  it("lends its features to another model, which adds nothing to them", () => {
    const other = new LogisticRegression({ features: JSON.parse(JSON.stringify(model.features)) });
    other
      .fit(X.slice(0, 9), alternate(9))
      .partialFit([{ ...X[0], device: "watch", message: "novel", more: 1 }], [1]);
    expect(restore(other).featureNames).toEqual(model.featureNames);
    expect(other.transform(X)).toEqual(model.transform(X));
    model.features.terms[0].levels.pop();
    expect(restore(model).featureNames).toEqual(other.featureNames);
  });

  it("learns later levels, words and gaps online, and resumes as it would have gone on", () => {
    const online = new LogisticRegression({ features: EVERY_KIND }).partialFit(X, y);
    const before = [online.predictProba(X), entriesOf(online, X.slice(0, 9))];
    const resumed = restore(online);
    const batch = [{ ...X[0], device: "watch", message: "novel", income: null }];
    for (const one of [online, resumed]) one.partialFit(batch, [1]);
    expect(resumed.toJSON()).toEqual(online.toJSON());
    const added = ["device=watch", "arm=b:device=watch", "spline(income) (missing)", "text(message)=novel"];
    expect(online.featureNames).toEqual(expect.arrayContaining(added));
    expect(entriesOf(online, X.slice(0, 9))).toEqual(before[1]);
    expectClose(online.predictProba(X), before[0], 0.2);
  });

  it("finds columns, terms and features in penaltyFactor and bounds", () => {
    const bounds = {
      arm: [1, 1],
      "arm=b": [2, 2],
      "arm:device": [3, 3],
      "spline(income)": [4, 4],
      user: [5, 5],
      age: [6, 6],
    };
    const bounded = train(X, y, { features: EVERY_KIND, bounds });
    const held = (value) => bounded.featureNames.filter((_, at) => bounded.coef[0][at] === value);
    expect([1, 2, 3].map(held)).toEqual([["arm=a"], ["arm=b"], ["arm=a:device=phone", "arm=b:device=phone"]]);
    expect([4, 5, 6].map((value) => held(value).length)).toEqual([4, 64, 3]);
    const lasso = train(X, y, { features: EVERY_KIND, l1Ratio: 1, C: 1e-4, penaltyFactor: { embedding: 0 } });
    expect(lasso.featureNames.filter((_, at) => lasso.coef[0][at])).toEqual(
      times(3, (at) => `embedding[${at}]`),
    );
    expectRefusal(() => train(X, y, { features: ["age"], bounds: { arm: [0, 1] } }), RangeError, 'got "arm"');
  });
});

describe("the list", () => {
  it("ignores other columns, also online, unless it has rest()", () => {
    const model = train(X, y, { features: ["income", "device"] }).partialFit([{ ...X[0], extra: 1 }], [0]);
    expect(model.columnNames).toEqual(["income", "device"]);
    const rows = X.map(({ arm, device, income }) => ({ arm, device, income }));
    const features = [spline("income", { df: 1 }), rest(), interaction("arm", "device")];
    expect(train(rows, y, { features, C: Infinity }).featureNames).toEqual([
      ...["spline(income)[1]", "arm=b", "arm=control", "device=phone"],
      ...["arm=b:device=phone", "arm=control:device=phone"],
    ]);
  });

  it("gives standard errors for an interaction beside its main effects", () => {
    const model = train(X, y, { features: EVERY_KIND.slice(0, 5), C: Infinity, tol: 1e-12 });
    const { terms } = summarize(model, X, y);
    expect(terms.filter(({ stdError }) => stdError > 0)).toHaveLength(13);
  });

  it.each([
    [
      () => train(X, y, { features: ["Age"] }),
      RangeError,
      /features: expected names of columns, .* got "Age"/,
    ],
    [() => train(X, y, { features: [spline("nope")] }), RangeError, 'got "nope"'],
    [
      () => train(X, y, { features: ["arm", category("arm")] }),
      RangeError,
      'each term once, got "arm" twice',
    ],
    [() => train(X, y, { features: [] }), RangeError, "at least one entry"],
    [() => train(X, y, { features: "age" }), TypeError, "a list of names and terms"],
    [() => train(X, y, { features: [rest] }), TypeError, "features, entry 0: expected"],
    [() => train(X, y, { features: [{ kind: "spline", column: "age" }] }), TypeError, "logit-wasm/features"],
    [() => train([[1], [2]], [0, 1], { features: ["a"] }), TypeError, "named columns"],
    [() => train(X, y, { features: [spline("arm")] }), TypeError, 'row 0, column "arm": expected a number'],
    [() => fitCells([3, 3], spline("c")), RangeError, "numbers that differ"],
    [() => fitCells([null, "NA"], bins("c")), RangeError, "only gaps"],
    [() => fitCells(["a", "b"], text("c")), RangeError, "two or more letters"],
    [
      () =>
        fitCells(
          times(20, (row) => `id${row}x`),
          interaction("c", "c"),
        ),
      RangeError,
      'hashed("c")',
    ],
    [() => category("a", { refrence: 1 }), TypeError, "unknown option"],
    [() => category("a", { levels: [1, "1"] }), RangeError, "distinct"],
    [() => category("a", { levels: [1], minCount: 2 }), TypeError, "got both"],
    [() => spline("a", { df: 0 }), RangeError, "spline, df"],
    [() => bins("a", { edges: [2, 1] }), RangeError, "a number above 2"],
    [() => bins("a", { edges: [1], count: 2 }), TypeError, "got both"],
    [() => text("a", { characters: [3, 2] }), RangeError, "from 3 to 10"],
    [() => text("a", { characters: [2, 3], ngrams: 2 }), TypeError, "got both"],
    [() => hashed("a", { bits: 25 }), RangeError, "from 1 to 24"],
    [() => hashed(["a"]), TypeError, "hashed, column"],
    [() => interaction("a"), RangeError, "from 2 to 8"],
    [() => interaction("a", rest()), TypeError, "factor 1"],
    [() => rest({ a: 1 }), TypeError, "unknown option"],
  ])("refuses misuse %#", expectRefusal);

  it("refuses too many coefficients without making them", () => {
    const before = process.memoryUsage().arrayBuffers;
    const features = [interaction(hashed("user", { bits: 24 }), hashed("arm", { bits: 24 }))];
    expectRefusal(() => train(X, y, { features }), RangeError, 'with "hashed(user):hashed(arm)"');
    const arms = X.map(({ arm }) => arm);
    expectRefusal(
      () => train(X, arms, { features: [hashed("user", { bits: 24 })] }),
      RangeError,
      "columns × classes",
    );
    expect(process.memoryUsage().arrayBuffers - before).toBeLessThan(2 ** 24);
  });
});

describe("category", () => {
  it("refuses an unseen level beside a reference, and a reference that is no level", () => {
    const model = fitCells([1, 2, 3, 1], category("c", { reference: "2.0" }));
    expect([model.featureNames, entriesAt(model, 2)]).toEqual([["c=1", "c=3"], {}]);
    expectRefusal(() => entriesAt(model, 4), RangeError, "pass for the reference");
    expectRefusal(
      () => fitCells([1, 2], category("c", { reference: 3 })),
      RangeError,
      "a reference among its levels",
    );
  });

  it("keeps listed levels in order, and refuses any other", () => {
    const sizes = category("c", { levels: ["S", "M", "L"] });
    expect(fitCells(["L", "S", "NA", "L"], sizes).featureNames).toEqual(["c=S", "c=M", "c=L", "c (missing)"]);
    expect(fitCells(["L", "S", "M", "L"], sizes, { C: Infinity }).featureNames).toEqual(["c=M", "c=L"]);
    expectRefusal(
      () => fitCells(["L", "XL"], sizes),
      RangeError,
      'row 1, column "c": expected one of the levels',
    );
    expectRefusal(
      () => fitCells(["L", "S"], sizes).partialFit([{ c: "XL" }], [0]),
      RangeError,
      "one of the levels",
    );
  });

  it("pools rare and unseen levels", () => {
    const model = restore(fitCells([..."aabbbcd"], category("c", { minCount: 2 })));
    expect(model.featureNames).toEqual(["c=a", "c=b", "c (other)"]);
    expect(["c", "z", null].map((c) => entriesAt(model, c))).toEqual([
      { "c (other)": 1 },
      { "c (other)": 1 },
      {},
    ]);
    model.partialFit(
      [..."eef"].map((c) => ({ c })),
      [0, 1, 0],
    );
    expect(model.featureNames).toEqual(["c=a", "c=b", "c=e", "c (other)"]);
  });
});

describe("spline and bins", () => {
  it("has a spline feature that is 1 at each knot after the first", () => {
    const model = fitCells([0, 1, 2, 4, 8, 16, 32], spline("c", { df: 3 }));
    expect(model.features.terms[0].knots).toEqual([0, 2, 8, 32]);
    const expected = times(4, (knot) => times(3, (basis) => +(basis + 1 === knot)));
    expectClose(model.transform([0, 2, 8, 32].map((c) => ({ c }))), expected, 1e-14);
  });

  it.each([1e-120, 1e120])("has the same spline for a column in units of %d", (unit) => {
    const [plain, scaled] = [1, unit].map((factor) => {
      const rows = X.map(({ income }) => ({ income: income * factor }));
      return train(rows, y, { features: [spline("income")] }).transform(rows);
    });
    expectClose(scaled, plain, 1e-11);
  });

  it("leaves no bin empty where values are tied", () => {
    expect(fitCells([0, 0, 0, 0, 0, 0, 0, 0, 0, 5, 9], bins("c")).featureNames).toEqual(["c<5", "c>=5"]);
    const model = fitCells([1, 2, 9], bins("c", { count: 10 }));
    expect(model.transform([1, 2, 9].map((c) => ({ c })))).toEqual(
      times(3, (row) => times(3, (bin) => +(bin === row))),
    );
  });
});

describe("text", () => {
  it.each([
    ["मुझे हिन्दी पसंद है", ["मुझे", "हिन्दी", "पसंद", "है"]],
    ["我爱北京。iPhone很好，买", ["我爱", "爱北", "北京", "iphone", "很好", "买"]],
    ["東京タワー", ["東京", "京タ", "タワ", "ワー"]],
    ["ดีมาก", ["ดีม", "มา", "าก"]],
    ["مرحبا بالعالم، 안녕 세상", ["مرحبا", "بالعالم", "안녕", "세상"]],
    ["Cafe\u0301 café ❤️love", ["café", "love"]],
  ])("finds the words of %s", (cell, words) => {
    expect(fitCells([cell, null], text("c")).features.terms[0].tokens).toEqual(words.sort());
  });

  it("takes a word of a million letters, and any word as a token", () => {
    const model = restore(fitCells(["é".repeat(1e6), "__proto__ constructor"], text("c")));
    expect(entriesAt(model, "__PROTO__")).toEqual({ "text(c)=__proto__": 1 });
  });
});

describe("vectors", () => {
  it("are their numbers, from arrays, typed arrays and tensors", () => {
    const matrix = X.map(({ embedding }) => embedding);
    const tensor = (row) => ({ data: Float64Array.from(row), dims: [1, 3] });
    for (const form of [(row) => row, (row) => Float64Array.from(row), tensor])
      expect(
        train(
          matrix.map((row) => ({ e: form(row) })),
          y,
        ).coef,
      ).toEqual(train(matrix, y).coef);
  });

  it("are zeros and an indicator where they are missing", () => {
    const model = restore(fitCells([null, [1, 2], [3, 4]], "c"));
    expect(model.featureNames).toEqual(["c[0]", "c[1]", "c (missing)"]);
    expect(model.transform([{ c: null }, { c: [5, 6] }])).toEqual([
      [0, 0, 1],
      [5, 6, 0],
    ]);
  });

  it.each([
    [[3], RangeError, "a list of 2 numbers, got Array(1)"],
    [3, TypeError, "a list of 2 numbers, got 3"],
    [[3, Number.NaN], RangeError, "entry 1: expected a finite number"],
    [[3, "4"], TypeError, "entry 1: expected a finite number"],
  ])("refuse %j after [1, 2]", (cell, Kind, message) => {
    expectRefusal(() => fitCells([[1, 2], cell], "c"), Kind, message);
    expect(() => fitCells([[1, 2], cell], "c")).toThrow('row 1, column "c"');
  });
});

describe("strict", () => {
  const features = [
    "device",
    "age",
    "income",
    "embedding",
    text("message"),
    hashed("user"),
    interaction("arm", "age"),
  ];
  const [model, lenient] = [restore(train(X, y, { features, strict: true })), train(X, y, { features })];

  it.each([
    ["device", "watch"],
    ["arm", "c"],
    ...["device", "income", "embedding", "message", "user"].map((column) => [column, null]),
  ])("refuses the %s %j, which others take", (column, cell) => {
    const rows = [X[0], { ...X[0], [column]: cell }];
    expect(() => model.predict(rows)).toThrow(
      new RegExp(`row 1, column "${column}": .* the model is strict`),
    );
    expect(lenient.predict(rows)).toHaveLength(2);
    expect(restore(model).partialFit(rows, [0, 1]).predict(rows)).toHaveLength(2);
  });

  it("takes gaps that training had, and new words and ids", () => {
    const rows = [{ ...X[0], age: null, message: "novel", user: "new" }];
    expect(model.predictProba(rows)).toEqual(lenient.predictProba(rows));
  });
});

describe("a damaged term", () => {
  const saved = JSON.stringify(train(X, y, { features: EVERY_KIND }));
  it.each([
    [0, { kind: "other" }],
    [0, { baseline: "a" }],
    [2, { factors: [] }],
    [3, { knots: [5, 4, 3, 2, 1] }],
    [4, { median: null }],
    [5, { idf: [1] }],
    [5, { ngrams: 1e9 }],
    [6, { bits: 60 }],
    [8, { length: 0.5 }],
  ])("is refused: entry %i with %j", (index, change) => {
    const json = JSON.parse(saved);
    Object.assign(json.encoding.terms[index], change);
    expect(() => LogisticRegression.fromJSON(json)).toThrow(`damaged: encoding.terms, entry ${index}`);
  });
});

it("gives the event loop turns while it learns a column of text, and reads each text once", async () => {
  let [clock, turns] = [0, 0];
  const now = vi.spyOn(performance, "now").mockImplementation(() => clock++);
  const turnsAtRead = [];
  const at = (row) => turnsAtRead.push(turns) && X[row].message;
  const table = new OwnTable({ rowCount: X.length, names: ["message"], column: () => ({ at }) });
  let next = setImmediate(function turn() {
    turns++;
    next = setImmediate(turn);
  });
  const features = [text("message")];
  const model = await new LogisticRegression({ features }).fitAsync(table, y);
  clearImmediate(next);
  now.mockRestore();
  expect(turnsAtRead).toHaveLength(X.length);
  expect(new Set(turnsAtRead).size).toBeGreaterThan(10);
  expect(model.coef).toEqual(train(X, y, { features }).coef);
});

it("learns nothing from the labels of a held-out fold", () => {
  const folds = times(X.length, (row) => row % 3);
  const flipped = y.map((label, row) => (folds[row] === 0 ? 1 - label : label));
  const model = new LogisticRegression({ ...tight, classWeight: "balanced" });
  const [plain, changed] = [y, flipped].map(
    (labels) => crossValidate(model, X, labels, { folds }).probabilities,
  );
  const inFold = (rows, fold) => rows.filter((_, row) => folds[row] === fold);
  expectClose(inFold(changed, 0), inFold(plain, 0), 1e-5);
  expect(Math.abs(inFold(changed, 1)[0][0] - inFold(plain, 1)[0][0])).toBeGreaterThan(0.01);
});
