import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import {
  averagePrecision,
  bestThreshold,
  brierScore,
  crossValidate,
  evaluate,
  explain,
  LogisticRegression,
  LogisticRegressionCV,
  logLoss,
  precisionRecallCurve,
  regularizationPath,
  trainTestSplit,
} from "../src/index.ts";
import { expectClose, train } from "./support/assertions.ts";
import { makeData, times, toFlat, toSparse } from "./support/generate.ts";

const { data, answers } = JSON.parse(readFileSync("test/fixtures/metric-references.json", "utf8"));
const { X, y, three, p, P, w, fold } = data;
const weighted = { sampleWeight: w };
const exact = { tol: 1e-13 };
const sum = (values) => values.reduce((total, value) => total + value, 0);
const curveOf = (...inputs) => Object.values(precisionRecallCurve(...inputs)).map((line) => [...line]);
const listFigures = ({ logLoss, accuracy, auc, averagePrecision, brier, perClass, confusion }) => [
  logLoss,
  accuracy,
  auc,
  averagePrecision,
  brier,
  perClass.map(({ precision, recall, f1, support }) => [precision, recall, f1, support]),
  confusion,
];
const expectSame = (found, expected, tolerance = 1e-6) => {
  const [left, right] = [found, expected].map((value) => [value].flat(3));
  expect(left).toHaveLength(right.length);
  expectClose(left, right, tolerance);
};

it.each(
  Object.entries({
    averagePrecision: () => averagePrecision(y, p),
    weightedAveragePrecision: () => averagePrecision(y, p, weighted),
    threeAveragePrecision: () => averagePrecision(three, P, weighted),
    curve: () => curveOf(y, p),
    weightedCurve: () => curveOf(y, p, weighted),
    brier: () => brierScore(y, p, weighted),
    threeBrier: () => brierScore(three, P, weighted),
    f1: () => bestThreshold(y, p, weighted),
    youden: () => bestThreshold(y, p, { ...weighted, metric: "youden" }),
    costs: () => bestThreshold(y, p, { ...weighted, costs: { falsePositive: 4, falseNegative: 1 } }),
    figures: () => listFigures(evaluate(train(X, y, exact), X, y, weighted)),
    threeFigures: () => listFigures(evaluate(train(X, three, exact), X, three, weighted)),
    outOfFold: () => crossValidate(new LogisticRegression(exact), X, three, { folds: fold }).probabilities,
    orderedLosses: () =>
      crossValidate(new LogisticRegression(exact), X, y, { folds: 2, ordered: true }).folds.map(
        (own) => own.logLoss,
      ),
  }),
)("gives scikit-learn's %s", (name, compute) => expectSame(compute(), answers[name].value));

describe("a threshold", () => {
  const words = y.map((label) => (label ? "fraud" : "honest"));
  const model = train(X, words, { positive: "fraud" });

  it("that is chosen gives the best F1 of any, once applied and saved", () => {
    const chances = model.predictProba(X);
    const f1At = (t) => evaluate(model.withThreshold(t), X, words).perClass[1].f1;
    const best = bestThreshold(words, chances);
    expect(f1At(best)).toBe(Math.max(...chances.map(([, chance]) => f1At(chance))));
    const restored = LogisticRegression.fromJSON(JSON.stringify(model.withThreshold(best)));
    const expected = chances.map(([, chance]) => (chance >= best ? "fraud" : "honest"));
    expect(restored.predict(X)).toEqual(expected);
    expect(X.map(restored.predictOne, restored).map(({ label }) => label)).toEqual(expected);
  });

  it("flags nothing where every flag costs more than it saves", () => {
    expect(
      bestThreshold([1, 0], [0.2, 0.7], { metric: { costs: { falsePositive: 9, falseNegative: 1 } } }),
    ).toBe(1);
  });

  it("belongs to a copy that later learning leaves alone", () => {
    const learner = train(X, y).partialFit(X, y);
    const copy = learner.withThreshold(0.9);
    const before = learner.predictProba(X);
    learner.partialFit(X, y.toReversed());
    expect(copy.predictProba(X)).toEqual(before);
  });

  it.each([
    [() => model.withThreshold(2), "threshold"],
    [() => model.withThreshold(), "threshold"],
    [() => train(X, three).withThreshold(0.2), "expected two classes"],
    [() => bestThreshold(y, p, { metric: "F1" }), "metric"],
    [() => bestThreshold(y, p, { costs: { falsePositive: 1 } }), "costs.falseNegative"],
  ])("is refused, case %#", (call, message) => expect(call).toThrow(message));

  const given = { threshold: 0.4 };
  const make = () => new LogisticRegression(given);
  it.each([
    ["fit", () => make().fit(X, three)],
    ["fitAsync", () => make().fitAsync(X, three)],
    ["fitStream", () => make().fitStream(() => [{ X, y: three }])],
    ["a first batch", () => make().partialFit(X, three)],
    [
      "a class that joins",
      () =>
        make()
          .fit(X, y)
          .partialFit(X, three, { classes: [0, 1, 2] }),
    ],
    ["a refit of a copy", () => train(X, y).withThreshold(0.2).fit(X, three)],
    ["the search for C", () => new LogisticRegressionCV(given).fit(X, three)],
    ["crossValidate", () => crossValidate(make(), X, three)],
    ["a path", () => regularizationPath(X, three, given)],
    ["coefficients", () => LogisticRegression.fromCoefficients(train(X, three), given)],
  ])("is refused with three classes in %s", (_, call) =>
    expect(async () => call()).rejects.toThrow("threshold: expected two classes"),
  );

  it("that was saved with three classes leaves the model whole", () => {
    const plain = train(X, three);
    const restored = LogisticRegression.fromJSON({ ...plain.toJSON(), options: { threshold: 0.9 } });
    expect(restored.toJSON()).toEqual(plain.toJSON());
    expect(restored.partialFit(X, three).predict(X)).toEqual(plain.partialFit(X, three).predict(X));
  });
});

describe("single rows", () => {
  const model = train(X, three);

  it("get the label and probabilities of predict, in any container", () => {
    const [probabilities] = model.predictProba([X[3]]);
    const [label] = model.predict([X[3]]);
    for (const row of [X[3], Float64Array.from(X[3]), toFlat([X[3]])])
      expect(model.predictOne(row)).toEqual({ label, probability: probabilities[label], probabilities });
    expect(() => model.predictOne(toFlat(X))).toThrow("expected one row");
  });

  it.each([1, 2, 5])("get their %i likeliest labels", (k) => {
    const ranked = (row) =>
      row.map((probability, label) => ({ label, probability })).sort((a, b) => b.probability - a.probability);
    expect(model.predictTop(X, k)).toEqual(model.predictProba(X).map((row) => ranked(row).slice(0, k)));
  });
});

describe("evaluate", () => {
  it("counts trials as the rows that they stand for", () => {
    const model = train(X, y);
    const successes = y.map((label, row) => label + (row % 3));
    const repeated = evaluate(
      model,
      X.flatMap((row) => [row, row, row]),
      successes.flatMap((count) => times(3, (i) => +(i < count))),
    );
    expectSame(listFigures(evaluate(model, X, successes, { trials: 3 })), listFigures(repeated), 1e-12);
  });

  it("gives no area where there is none, and prints as a table", () => {
    const model = LogisticRegression.fromCoefficients({
      classes: ["no", "yes"],
      coef: [[1]],
      intercept: [0],
    });
    expect(String(evaluate(model, [[0], [0]], ["no", "no"])).split("\n")).toEqual([
      "log loss           0.6931",
      "accuracy           0.0000",
      "AUC                  none",
      "average precision    none",
      "Brier score        0.2500",
      "",
      "class  precision  recall      F1  support",
      "no        0.0000  0.0000  0.0000        2",
      "yes       0.0000  0.0000  0.0000        0",
      "",
      "true \\ predicted  no  yes",
      "no                 0    2",
      "yes                0    0",
    ]);
  });
});

describe("explain", () => {
  const records = X.map(([a, b], row) => ({
    income: 50 + 10 * a,
    age: b,
    city: ["Oslo", "Rome", "Lima"][row % 3],
  }));
  const scoreOf = ({ base, contributions }) => base + sum(contributions.map(({ value }) => value));

  it("measures each column from its training mean, largest first, also once saved", () => {
    const model = train(records, y);
    const encoded = model.transform(records);
    const partOf = (name) =>
      sum(
        model.featureNames.map((feature, column) =>
          feature.startsWith(name)
            ? model.coef[0][column] * (encoded[5][column] - sum(encoded.map((row) => row[column])) / X.length)
            : 0,
        ),
      );
    const names = ["income", "age", "city"].sort((a, b) => Math.abs(partOf(b)) - Math.abs(partOf(a)));
    const found = explain(model, records[5]);
    expect(found.contributions.map(({ name }) => name)).toEqual(names);
    expectSame(
      found.contributions.map(({ value }) => value),
      names.map(partOf),
      1e-4,
    );
    expectSame(scoreOf(found), model.decisionFunction([records[5]]), 1e-12);
    expect(explain(LogisticRegression.fromJSON(JSON.stringify(model)), records[5])).toEqual(found);
  });

  // Sorted by a column, so that no sample of chunks has the mean of the whole.
  const tall = makeData({ rows: 60_000, cols: 12 });
  const rows = tall.X.map((row, index) => [
    index / 1e4,
    ...row.map((cell) => Math.max(cell, 0)),
    2e9 + row[0],
  ]);
  const labels = tall.y;
  const weights = rows.map((_, index) => (index % 7) / 2);
  const offset = rows.map(([first]) => first - 2);
  const many = labels.map((label, index) => label + +(index % 3 === 0));
  const fitWith = (options, ...given) => new LogisticRegression(options).fit(...given);
  const chunks = () =>
    [0, 30_000].map((at) => ({ X: rows.slice(at, at + 30_000), y: labels.slice(at, at + 30_000) }));
  it.each([
    ["many rows", () => fitWith({}, rows, labels)],
    ["offsets", () => fitWith({}, rows, labels, { offset })],
    ["weights", () => fitWith({}, rows, labels, { offset, sampleWeight: weights }), weights],
    [
      "class weights",
      () => fitWith({ classWeight: { 1: 3 } }, rows, labels),
      labels.map((label) => 1 + 2 * label),
    ],
    [
      "a warm start",
      () => fitWith({ warmStart: true }, rows.slice(0, 99), labels.slice(0, 99)).fit(rows, labels),
    ],
    ["bounds that exclude 0", () => fitWith({ bounds: [0.01, 9] }, rows, labels)],
    ["three classes", () => fitWith({}, rows, many)],
    ["sparse rows under a lasso", () => fitWith({ l1Ratio: 1 }, toSparse(rows), many)],
    ["descent", () => fitWith({ solver: "sgd", learningRate: 1e-20, epochs: 1, tol: 0 }, rows, labels)],
    ["Firth's method", () => fitWith({ firth: true }, rows, labels, { offset })],
    ["the search for C", () => new LogisticRegressionCV({ Cs: [0.1, 1], folds: 2 }).fit(rows, labels)],
    ["a stream", () => new LogisticRegression().fitStream(chunks)],
  ])("measures from the mean of all rows, with %s", async (_, make, counts = rows.map(() => 1)) => {
    const fitted = await make();
    const mean = rows[0].map(
      (first, column) => first + sum(rows.map((row, at) => counts[at] * (row[column] - first))) / sum(counts),
    );
    const label = fitted.classes.at(-1);
    const { contributions } = explain(fitted, mean, { label, offset: label === 1 ? 0 : undefined });
    const sizes = contributions.map(
      ({ name, value }) => Math.abs(value / fitted.coef.at(-1)[name.slice(1)]) || 0,
    );
    expect(Math.max(...sizes)).toBeLessThan(1e-5);
  });

  it("adds up to the score of any class, of a sparse row, and with an offset", () => {
    const model = train(toSparse(X), three);
    const [scores] = model.decisionFunction([X[0]]);
    expectSame(
      times(3, (label) => scoreOf(explain(model, toSparse([X[0]]), { label }))),
      scores,
      1e-12,
    );
    expect(explain(model, X[0]).label).toBe(model.predict([X[0]])[0]);
    const shifted = new LogisticRegression().fit(X, y, { offset: w });
    expectSame(
      -scoreOf(explain(shifted, X[0], { offset: 2, label: 0 })),
      shifted.decisionFunction([X[0]], { offset: 2 }),
      1e-12,
    );
  });

  it("asks for a baseline where it has no training mean", () => {
    const model = LogisticRegression.fromCoefficients({ classes: [0, 1], coef: [[2, -3]], intercept: [1] });
    expect(() => explain(model, [1, 1])).toThrow("baseline");
    expect(
      explain(model, [2, 4], {
        baseline: [
          [0, 0],
          [2, 4],
        ],
      }),
    ).toEqual({
      label: 1,
      base: -3,
      contributions: [
        { name: "x1", value: -6 },
        { name: "x0", value: 2 },
      ],
    });
  });
});

describe("crossValidate", () => {
  it.each([
    [{ classWeight: "balanced", standardize: true }, weighted, toFlat],
    [{ l1Ratio: 1, positive: 0, threshold: 0.3 }, { offset: p }, toSparse],
    [{ classWeight: { 1: 3 } }, { trials: y.map((_, row) => 1 + (row % 3)) }, toFlat],
  ])("gives what separate fits give, with %o", (given, rowOptions, shape) => {
    const options = { ...given, ...exact };
    const found = crossValidate(new LogisticRegression(options), shape(X), y, { ...rowOptions, folds: fold });
    for (const held of [0, 1, 2]) {
      const part = (isHeld) => {
        const pick = (list) => list.filter((_, row) => (fold[row] === held) === isHeld);
        return [
          pick(X),
          pick(y),
          Object.fromEntries(Object.entries(rowOptions).map(([name, list]) => [name, pick(list)])),
        ];
      };
      const model = new LogisticRegression(options).fit(...part(false));
      expectSame(listFigures(found.folds[held]), listFigures(evaluate(model, ...part(true))), 1e-5);
    }
    expectSame(found.mean.brier, sum(found.folds.map(({ brier }) => brier)) / 3, 1e-15);
  });

  it("keeps held-out rows from a lasso that narrows its sparse columns", () => {
    // Each row has its class's column, by a weak rule, and a few of very many others.
    const [rows, cols, folds] = [600, 4000, times(600, (row) => Math.floor(row / 7) % 2)];
    const labels = times(rows, (row) => (row % 11 < 4 ? (row * row) % 7 : row) % 3);
    const take = (picked) => ({
      values: new Float64Array(4 * picked.length).fill(1),
      indices: Int32Array.from(picked.flatMap((row) => [row % 3, 3 + (row % 50), 100 + row, 1000 + 3 * row])),
      indptr: Int32Array.from(times(picked.length + 1, (row) => 4 * row)),
      rows: picked.length,
      cols,
    });
    const [all, model] = [[...labels.keys()], new LogisticRegression({ l1Ratio: 0.9, C: 0.5, ...exact })];
    const found = crossValidate(model, take(all), labels, { folds });
    const [held, trained] = [0, 1].map((own) => all.filter((row) => folds[row] === own));
    model.fit(
      take(trained),
      trained.map((row) => labels[row]),
    );
    expectSame(
      found.folds[0].logLoss,
      evaluate(
        model,
        take(held),
        held.map((row) => labels[row]),
      ).logLoss,
      1e-5,
    );
  });

  it("holds out every row once by default, and every copy of counted rows", () => {
    const found = crossValidate(new LogisticRegression(), X, y);
    expectSame(logLoss(y, found.probabilities), found.mean.logLoss, 1e-12);
    const counts = w.map((weight) => 2 * weight);
    const { folds, probabilities } = crossValidate(new LogisticRegression(), X, y, { sampleWeight: counts });
    expect(sum(folds.flatMap(({ confusion }) => confusion.flat()))).toBe(sum(counts));
    expect(probabilities.map((row) => Math.round(1e9 * sum(row)))).toEqual(
      counts.map((count) => (count ? 1e9 : Number.NaN)),
    );
  });

  it("gives probabilities that the metrics take, under the weights of the rows that were held out", () => {
    const { probabilities } = crossValidate(new LogisticRegression(), X, y, { ordered: true });
    const sampleWeight = probabilities.map(([first]) => Number(!Number.isNaN(first)));
    const first = sampleWeight.indexOf(1);
    expect(first).toBeGreaterThan(0);
    for (const metric of [bestThreshold, logLoss, averagePrecision, brierScore]) {
      expectSame(
        metric(y, probabilities, { sampleWeight }),
        metric(y.slice(first), probabilities.slice(first)),
        1e-12,
      );
      expect(() => metric(y, probabilities)).toThrow("sampleWeight of 0");
    }
  });

  it("has no mean ranking figures where each fold is one row", () => {
    const { mean } = crossValidate(
      new LogisticRegression(),
      X.slice(0, 12),
      times(12, (row) => row % 2),
      { folds: 12 },
    );
    expect(mean).toMatchObject({ auc: null, averagePrecision: null });
  });

  it.each([
    [{ folds: fold, groups: fold }, "groups: expected none"],
    [{ groups: fold }, "at most 3, the number of groups"],
    [{ groups: fold, ordered: true }, "in one run"],
    [{ folds: y }, "every class in each fold's training rows"],
    [{ folds: fold.with(2, 0.5) }, "folds, row 2"],
    [{ groups: fold.with(2, null) }, "groups, row 2"],
    [{ cv: 3 }, "unknown option"],
  ])("refuses case %#", (options, message) => {
    expect(() => crossValidate(new LogisticRegression(), X, y, options)).toThrow(message);
  });
});

describe("rows of one person", () => {
  // Each person's rows are alike, and their label is noise: only a leak can predict it.
  const people = makeData({ rows: 40, cols: 60 }).X;
  const groups = times(200, (row) => `person ${row % 40}`);
  const [rows, labels] = [times(200, (row) => people[row % 40]), times(200, (row) => +(row % 4 === 0))];

  it("flatter cross-validation unless they are grouped", () => {
    const model = new LogisticRegression({ C: 100 });
    expect(crossValidate(model, rows, labels).mean.logLoss).toBeLessThan(0.05);
    const { mean, folds } = crossValidate(model, rows, labels, { groups });
    expect(mean.logLoss).toBeGreaterThan(0.5);
    expect(folds.map(({ perClass }) => perClass.map(({ support }) => support))).toEqual(
      times(5, () => [30, 10]),
    );
  });

  it.each([
    [{}, { groups }],
    [{ ordered: true }, {}],
    [{ folds: times(200, (row) => row % 5) }, {}],
  ])("meet the same folds in LogisticRegressionCV, case %#", (plan, own) => {
    const { scores } = new LogisticRegressionCV({ ...plan, ...exact, Cs: [0.1] }).fit(rows, labels, own);
    const { folds } = crossValidate(new LogisticRegression({ ...exact, C: 0.1 }), rows, labels, {
      ...plan,
      ...own,
    });
    expectSame(
      scores,
      folds.map((figures) => figures.logLoss),
      1e-4,
    );
  });

  it.each([0, 1, 2])("stay on one side of a split, seed %i", (seed) => {
    const { trainIndices, testIndices, yTest } = trainTestSplit(rows, labels, {
      groups,
      seed,
      testSize: 0.2,
    });
    const trained = new Set(trainIndices.map((row) => groups[row]));
    expect(testIndices.filter((row) => trained.has(groups[row]))).toEqual([]);
    const { XTrain } = trainTestSplit(toFlat(rows), labels, { groups, seed, testSize: 0.2 });
    expect(XTrain).toEqual(toFlat(trainIndices.map((row) => rows[row])));
    expect([trainIndices.length, yTest.length, sum(yTest)]).toEqual([160, 40, 10]);
  });
});

it.each([
  [{ ordered: true, testSize: 3 }, [37, 38, 39]],
  [{ ordered: true, testSize: 3, groups: times(40, (row) => row >> 1) }, [36, 37, 38, 39]],
  [{ folds: times(40, (row) => (row === 4 || row === 9 ? 0 : -1)) }, [4, 9]],
])("trainTestSplit tests on the last rows or the last fold, case %#", (options, expected) => {
  const { testIndices, XTrain } = trainTestSplit(X, y, options);
  expect(testIndices).toEqual(expected);
  expect(XTrain).toEqual(X.filter((_, row) => !expected.includes(row)));
});
