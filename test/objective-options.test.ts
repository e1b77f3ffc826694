// Trials, offsets, standardizing, penalty factors, bounds and the positive class, chained with the rest of the library.

import { describe, expect, it } from "vitest";
import {
  calibrationCurve,
  LogisticRegression,
  LogisticRegressionCV,
  logLoss,
  regularizationPath,
  rocAuc,
} from "../src/index.ts";
import { expectClose, expectOptimal, expectRefusal } from "./support/assertions.ts";
import { makeData, times, toFlat, toSparse } from "./support/generate.ts";
import { data, fitNamed, takeRows } from "./support/objective.ts";
import * as plain from "./support/plain.ts";

const { X, labels, threeLabels, successes, softLabels, trials, offset, weights, counts } = data;
const train = (options, rows, y, lines = {}) => new LogisticRegression(options).fit(rows, y, lines);
const free = [-Infinity, Infinity];

/** Each row's failures, and then its successes. */
function repeat(copies = X.map(() => 1)) {
  const rows = X.flatMap((_, i) =>
    times(trials[i] * copies[i], (copy) => [i, Number(copy >= (trials[i] - successes[i]) * copies[i])]),
  );
  return {
    X: rows.map(([i]) => X[i]),
    y: rows.map(([, label]) => label),
    offset: rows.map(([i]) => offset[i]),
  };
}

describe("counts are their repeated rows", () => {
  const settings = [
    {},
    { standardize: true, l1Ratio: 0.5 },
    { classWeight: "balanced", standardize: true },
    { classWeight: { 0: 0.2, 1: 3 }, positive: 0 },
  ];

  it.each(settings)("in a fit, with %j", (options) => {
    const rows = repeat(counts);
    const counted = train({ ...options, tol: 1e-13 }, X, successes, { trials, offset, sampleWeight: counts });
    const repeated = train({ ...options, tol: 1e-13 }, rows.X, rows.y, { offset: rows.offset });
    expect(counted.classes).toEqual(repeated.classes);
    expectClose(plain.modelOf(counted), plain.modelOf(repeated), 1e-6);
    expect(counted.report.history.at(-1).errorRate).toBeCloseTo(repeated.report.history.at(-1).errorRate, 12);
  });

  it.each(settings)("on a stream, with %j", async (options) => {
    const whole = { X, y: successes, lines: { trials, offset } };
    const model = await new LogisticRegression(options).fitStream(() =>
      X.map((_, row) => takeRows(whole, [row])),
    );
    expectOptimal(model, plain.problemOf(X, successes, options, undefined, whole.lines));
  });

  describe.each(["logLoss", "accuracy", "auc"])("in cross-validation by %s", (scoring) => {
    it.each(settings)("with %j", (options) => {
      const rows = repeat();
      const make = () => new LogisticRegressionCV({ ...options, scoring, Cs: [0.05, 1], tol: 1e-13 });
      const counted = make().fit(X, successes, { trials, offset });
      expectClose(counted.scores, make().fit(rows.X, rows.y, { offset: rows.offset }).scores, 1e-6);
    });
  });

  it("in the default grid", () => {
    const rows = repeat();
    const gridOf = (path) => path.map(({ C }) => C);
    expect(gridOf(regularizationPath(X, successes, { trials, offset, l1Ratio: 1 }))).toEqual(
      gridOf(regularizationPath(rows.X, rows.y, { offset: rows.offset, l1Ratio: 1 })),
    );
  });

  it("where no row has more successes than failures", () => {
    const lines = { trials: 1000 };
    expectOptimal(train({}, X, successes, lines), plain.problemOf(X, successes, {}, undefined, lines));
    const rare = softLabels.map((share) => 0.01 + share / 10);
    // A fold of one row ties its success with its failure.
    const { scores } = new LogisticRegressionCV({ scoring: "auc", Cs: [1], folds: 60 }).fit(X, rare, {
      trials: 1,
    });
    expect(scores.flat()).toEqual(times(60, () => 0.5));
  });

  it("where a row has no trials", () => {
    const model = train({ tol: 1e-13 }, [...X, X[0].map(() => 50)], [...successes, 0], {
      trials: [...trials, 0],
    });
    expectClose(plain.modelOf(model), plain.modelOf(train({ tol: 1e-13 }, X, successes, { trials })), 1e-6);
  });
});

describe("cross-validation", () => {
  it("scores each fold as a fit to the other rows would, with their own deviations", () => {
    // With as many folds as rows, each holds out one, whatever the draw.
    const options = { standardize: true, penaltyFactor: [0, 1, 2, 1, 1], bounds: [-0.4, 0.4], tol: 1e-13 };
    const whole = { X, y: softLabels, lines: { trials: 1, offset, sampleWeight: weights } };
    const expected = X.map((row, held) => {
      const {
        X: rows,
        y,
        ...lines
      } = takeRows(
        whole,
        [...X.keys()].filter((other) => other !== held),
      );
      const [[no, yes]] = train({ ...options, C: 0.1 }, rows, y, lines).predictLogProba([row], {
        offset: offset[held],
      });
      return -softLabels[held] * yes - (1 - softLabels[held]) * no;
    });
    const { scores } = new LogisticRegressionCV({ ...options, Cs: [0.1], folds: 60 }).fit(
      X,
      softLabels,
      whole.lines,
    );
    const sorted = (list) => list.toSorted((left, right) => left - right);
    expectClose(sorted(scores.flat()), sorted(expected), 1e-6);
  });

  it("begins a lasso path where the first penalised column enters", () => {
    const options = { l1Ratio: 1, standardize: true, penaltyFactor: [0, 1, 1, 3, 1], offset };
    const [first] = regularizationPath(X, labels, options);
    expect(first.coef[0].map((weight) => weight !== 0)).toEqual([true, false, false, false, false]);
    const [next] = regularizationPath(X, labels, { ...options, Cs: [first.C * 1.03] });
    expect(next.coef[0].filter(Boolean)).toHaveLength(2);
  });
});

describe("a stream", () => {
  it("may give weights or trials for only some chunks", async () => {
    const heavy = labels.map((_, row) => (row < 30 ? 1 : 7));
    const chunks = [
      { X: X.slice(0, 30), y: labels.slice(0, 30) },
      { X: X.slice(30), y: labels.slice(30).map((label) => 7 * label), trials: 7 },
    ];
    expectOptimal(
      await new LogisticRegression().fitStream(() => chunks),
      plain.problemOf(X, labels, {}, heavy),
    );
  });

  it("must give offsets for all chunks or none, and the same on each pass", async () => {
    const model = new LogisticRegression();
    await expect(
      model.fitStream(() => [
        { X, y: labels, offset },
        { X, y: labels },
      ]),
    ).rejects.toThrow("chunk 1, offset: expected offsets, as before");
    let pass = 0;
    await expect(model.fitStream(() => [{ X, y: labels, offset: pass++ }])).rejects.toThrow("other offsets");
  });
});

describe("offsets", () => {
  const model = train({}, X, labels, { offset });

  it.each(["predict", "predictProba", "predictLogProba", "decisionFunction", "score", "lossAndGradient"])(
    "are asked for by %s, also after saving",
    (method) => {
      const restored = LogisticRegression.fromJSON(JSON.stringify(model));
      const rest = ["score", "lossAndGradient"].includes(method) ? [labels] : [];
      expectRefusal(() => restored[method](X, ...rest), TypeError, /^offset: .* pass offset: 0/);
      expect(restored[method](X, ...rest, { offset: 0 })).toEqual(
        model[method](X, ...rest, { offset: X.map(() => 0) }),
      );
    },
  );

  it("are asked for by partialFit, and by the models of cross-validation and paths", () => {
    const models = [
      new LogisticRegressionCV({ Cs: 2 }).fit(X, labels, { offset }),
      regularizationPath(X, labels, { offset, Cs: 1 })[0].model,
    ];
    for (const other of models) expectRefusal(() => other.predict(X), TypeError, /^offset/);
    expectRefusal(() => train({}, X, labels, { offset }).partialFit(X, labels), TypeError, /^offset/);
  });

  it.each([(rows) => rows, toFlat, toSparse])("reach their own rows among many, by %o", (convert) => {
    const many = makeData({ rows: 9001, cols: 5 }).X;
    const line = many.map((_, row) => Math.sin(row));
    const scores = model.decisionFunction(convert(many), { offset: line });
    expectClose(
      [...(scores.data ?? scores.flat())],
      many.map((row, i) => plain.dot(row, model.coef[0]) + model.intercept[0] + line[i]),
      1e-12,
    );
  });

  it("that are all large move only the intercept, also in float32", () => {
    const shifted = offset.map((value) => value + 1e6);
    const moved = train({ tol: 1e-9 }, toFlat(X, Float32Array), labels, { offset: shifted });
    const { coef, intercept } = fitNamed("offset, ridge");
    expectClose([...moved.coef[0], moved.intercept[0] + 1e6], [...coef[0], intercept[0]], 1e-3);
  });
});

describe("standardize", () => {
  it("does not depend on the columns' units or origins", () => {
    const options = { standardize: true, l1Ratio: 0.5, tol: 1e-13 };
    const moved = X.map((row) => row.map((value, j) => (value + 1e4) * 1000 ** (j - 2)));
    expectClose(
      train(options, moved, threeLabels).predictProba(moved),
      train(options, X, threeLabels).predictProba(X),
      1e-6,
    );
  });

  it.each([toFlat, toSparse])("gives a constant column its nearest bound, at no cost, by %o", (convert) => {
    const options = { standardize: true, bounds: [...X[0].map(() => free), [2, 3], [-3, -1]] };
    const model = train(options, convert(X.map((row) => [...row, 5, 0])), labels);
    expect(model.coef[0].slice(-2)).toEqual([2, -1]);
    expect(model.report.objective / train({ standardize: true }, X, labels).report.objective).toBeCloseTo(
      1,
      5,
    );
  });

  it("takes an empty column with three classes, bounds and no intercept", () => {
    const [options, rows] = [
      { standardize: true, fitIntercept: false, bounds: times(6, () => [-1, 1]) },
      X.map((row) => [...row, 0]),
    ];
    expectOptimal(train(options, rows, threeLabels), plain.problemOf(rows, threeLabels, options));
  });

  it("names a cell that is not finite", () => {
    const flat = toFlat(X.with(7, [1, 1, Number.NaN, 1, 1]));
    expectRefusal(() => train({ standardize: true }, flat, labels), RangeError, /row 7, column 2/);
  });
});

describe("names", () => {
  const records = X.map(([a, b, c], row) => ({
    a,
    b: row % 9 ? b : null,
    city: ["x", "y", "z"][row % 3],
    c,
  }));
  const { featureNames } = train({}, records, labels);
  const [a, b, gap, x, y, z, c] = featureNames;

  it("stand for a feature, or for every level of a category", () => {
    const byName = {
      penaltyFactor: { city: 5, [y]: 0, [gap]: 2 },
      bounds: { [b]: [0, 0.001], city: [-0.01, Infinity] },
    };
    const byPlace = {
      penaltyFactor: [1, 1, 2, 5, 0, 5, 1],
      bounds: [free, [0, 0.001], free, ...times(3, () => [-0.01, Infinity]), free],
    };
    expect([a, c, x, z]).toEqual(["a", "c", "city=x", "city=z"]);
    const model = train(byName, records, labels);
    expect(model.coef).toEqual(train(byPlace, records, labels).coef);
    expect(LogisticRegression.fromJSON(JSON.stringify(model)).fit(records, labels).coef).toEqual(model.coef);
  });

  it("are x0, x1… for a matrix, and may come in a Map", () => {
    expect(train({ bounds: new Map([["x3", [0.25, 0.25]]]) }, toSparse(X), labels).coef[0][3]).toBe(0.25);
  });

  it("work on a stream of records", async () => {
    const model = await new LogisticRegression({ bounds: { c: [7, 8] } }).fitStream(() => [
      { X: records, y: labels },
    ]);
    expect(model.coef[0].at(-1)).toBe(7);
  });
});

describe("positive", () => {
  const words = labels.map((label) => ["churned", "stayed"][label]);
  const options = {
    positive: "churned",
    threshold: 0.3,
    bounds: times(5, () => [-Infinity, 0.1]),
    tol: 1e-13,
  };
  const model = train({ ...options, classWeight: { churned: 2 } }, X, words, { offset });
  const flipped = labels.map((label) => 1 - label);
  const twin = train({ ...options, positive: undefined, classWeight: { 1: 2 } }, X, flipped, { offset });

  it("is the class of the coefficients, bounds, offsets and threshold", () => {
    expect(model.classes).toEqual(["stayed", "churned"]);
    expectClose(plain.modelOf(model), plain.modelOf(twin), 1e-6);
    expect(model.predict(X, { offset })).toEqual(
      twin.predict(X, { offset }).map((code) => model.classes[code]),
    );
    expect(model.score(X, words, { offset })).toBe(twin.score(X, flipped, { offset }));
    expect(model.lossAndGradient(X, words, { offset }).loss).toBeCloseTo(twin.report.objective, 9);
  });

  it.each([(rows) => rows, toFlat])("is followed by the metrics, by %o", (convert) => {
    const [own, twins] = [model, twin].map((which) => which.predictProba(convert(X), { offset }));
    for (const given of [{}, { positive: "churned" }, { classes: model.classes }]) {
      expect(rocAuc(words, own, given)).toBe(rocAuc(flipped, twins));
      expect(logLoss(words, own, given)).toBeCloseTo(logLoss(flipped, twins), 6);
      expect(calibrationCurve(words, own, given).fractionPositive).toEqual(
        calibrationCurve(flipped, twins).fractionPositive,
      );
    }
    expect(rocAuc(words, model.decisionFunction(convert(X), { offset }))).toBe(rocAuc(flipped, twins));
  });

  it("holds through saving, warm starts, streams, cross-validation and partialFit", async () => {
    const given = { positive: "churned", tol: 1e-13 };
    const expected = plain.modelOf(train({ tol: 1e-13 }, X, flipped));
    for (const other of [
      LogisticRegression.fromJSON(JSON.stringify(train(given, X, words))),
      train({ ...given, warmStart: true }, X.slice(20), words.slice(20)).fit(X, words),
      await new LogisticRegression(given).fitStream(() => [{ X, y: words }]),
      new LogisticRegressionCV({ ...given, Cs: [1] }).fit(X, words),
    ]) {
      expect(other.classes).toEqual(model.classes);
      expectClose(plain.modelOf(other), expected, 1e-6);
    }
    const online = new LogisticRegression(given)
      .partialFit(X, words, { classes: ["churned", "stayed"] })
      .partialFit(X, words, { classes: ["churned", "stayed"] });
    expect(online.classes).toEqual(model.classes);
    expect(online.coef[0].map(Math.sign)).toEqual(expected[0].slice(0, -1).map(Math.sign));
  });

  it("turns given coefficients round", () => {
    const given = { coef: [2], intercept: 1, classes: ["a", "b"] };
    expect(plain.modelOf(LogisticRegression.fromCoefficients(given, { positive: "a" }))).toEqual([[-2, -1]]);
  });
});

describe.each(["auto", "sgd"])("separation, by %s", (solver) => {
  const withColumn = (make) => X.map((row, i) => [...row, make(i)]);
  const complete = withColumn((i) => (labels[i] ? 1 : -1) * (1 + (i % 3)));
  const partial = withColumn((i) => Number(labels[i] === 1 && i % 4 === 0));
  const penaltyFactor = [1, 1, 1, 1, 1, 0];
  const bounding = (last) => [...times(5, () => free), last];
  const statusOf = (options, rows, y = labels, lines = {}) =>
    train({ solver, ...options }, rows, y, lines).report.status;
  const cases =
    solver === "auto"
      ? [
          ["all", complete],
          ["some", partial],
        ]
      : [["all", complete]];

  describe.each(cases)("of %s rows", (_, rows) => {
    it.each([0, 0.5, 1])("is reported along an unpenalised column, with l1Ratio %d", (l1Ratio) => {
      expect(statusOf({ l1Ratio, penaltyFactor }, rows)).toBe("separable");
      expect(
        statusOf({ l1Ratio, penaltyFactor, standardize: true }, toSparse(rows), labels, { offset }),
      ).toBe("separable");
      expect(statusOf({ l1Ratio, penaltyFactor, bounds: bounding([0, Infinity]) }, rows)).toBe("separable");
    });

    it("is reported with three classes, and with counts", () => {
      expect(
        statusOf(
          { C: Infinity },
          rows,
          labels.map((label) => 4 * label),
          { trials: 4 },
        ),
      ).toBe("separable");
      if (solver === "auto")
        expect(
          statusOf(
            { penaltyFactor },
            rows,
            labels.map((label, i) => (label ? 2 : i % 2)),
          ),
        ).toBe("separable");
    });

    it.each([
      ["a penalty", { penaltyFactor: [0, 0, 0, 0, 0, 1] }],
      ["a bound", { penaltyFactor, bounds: bounding([-Infinity, 4]) }],
      ["a bound at 0", { C: Infinity, bounds: bounding([-Infinity, 0]) }],
      ["a box", { C: Infinity, bounds: times(6, () => [-1, 1]) }],
    ])("is not reported where %s holds it", (_, options) => {
      expectOptimal(train({ solver, ...options }, rows, labels), plain.problemOf(rows, labels, options));
    });
  });

  it("is not reported where only the offsets put every row on its side", () => {
    const lines = { offset: labels.map((label, i) => (label ? 1 : -1) * (8 + (i % 3))) };
    expectOptimal(
      train({ solver, C: Infinity }, X, labels, lines),
      plain.problemOf(X, labels, { C: Infinity }, undefined, lines),
    );
  });

  it("is not reported for soft labels", () => {
    const [y, options] = [labels.map((label) => (label ? 0.999 : 0.001)), { C: Infinity }];
    expectOptimal(
      train({ solver, ...options }, complete, y, { trials: 1 }),
      plain.problemOf(complete, y, options, undefined, { trials: 1 }),
    );
  });

  it("is not reported for unpenalised columns that are equal", () => {
    const [rows, options] = [withColumn((i) => X[i][0]), { penaltyFactor: [0, 1, 1, 1, 1, 0] }];
    expectOptimal(train({ solver, ...options }, rows, labels), plain.problemOf(rows, labels, options));
  });
});

describe("refusals", () => {
  const box = { bounds: [-1, 1] };
  it.each(
    [
      [{}, softLabels, {}, RangeError, /^y: expected class labels, got 0\.\d+\. .* pass trials: 1/],
      [{}, labels.map((label) => 0.1 + 0.8 * label), {}, RangeError, /pass trials: 1/],
      [
        {},
        successes.with(3, 7),
        { trials },
        RangeError,
        /^y, row 3: expected successes from 0 to the row's trials, 6, got 7/,
      ],
      [{}, successes.with(3, -1), { trials }, RangeError, /^y, row 3: expected successes/],
      [{}, successes.with(3, null), { trials }, TypeError, /^y, row 3: expected successes/],
      [{}, labels.map(String), { trials: 1 }, TypeError, /^y, row 0: expected successes/],
      [{}, labels.map(() => 0), { trials }, RangeError, /^y: expected at least two classes/],
      [{}, labels.map(() => 0), { trials: 0 }, RangeError, /^trials: expected a total above 0/],
      [{}, successes, { trials: trials.slice(1) }, RangeError, /^trials: expected 60 entries/],
      [{}, successes, { trials: trials.with(2, Number.NaN) }, RangeError, /^trials, row 2/],
      [
        {},
        labels,
        { offset: offset.with(5, -Infinity) },
        RangeError,
        /^offset, row 5: expected finite log odds/,
      ],
      [{}, labels, { offset: null }, TypeError, /^offset/],
      [{}, threeLabels, { offset }, RangeError, /^offset: expected two classes/],
      [{ positive: 1 }, threeLabels, {}, RangeError, /^positive: expected two classes/],
      [{ positive: "1" }, labels, {}, RangeError, /^positive: expected one of 0, 1, got "1"/],
      [
        { bounds: [1, 0] },
        labels,
        {},
        RangeError,
        /^bounds: expected an upper bound of at least the lower one, 1, got 0/,
      ],
      [{ bounds: { x1: [1, 0] } }, labels, {}, RangeError, /^bounds, column "x1": expected an upper bound/],
      [{ bounds: { x1: [0, null] } }, labels, {}, TypeError, /^bounds, column "x1": expected an upper bound/],
      [{ bounds: { age: [0, 1] } }, labels, {}, RangeError, /^bounds: expected names of .*"x0".* got "age"/],
      [{ bounds: [[0, 1]] }, labels, {}, RangeError, /^bounds: expected 5 entries/],
      [{ ...box, C: Infinity }, threeLabels, {}, RangeError, /^bounds: expected a finite C/],
      [
        { ...box, penaltyFactor: { x2: 0 } },
        threeLabels,
        {},
        RangeError,
        /^bounds, column 2: expected a penaltyFactor/,
      ],
      [
        { penaltyFactor: { toString: 0 } },
        labels,
        {},
        RangeError,
        /^penaltyFactor: expected names .* got "toString"/,
      ],
      [{ penaltyFactor: [1, -1, 1, 1, 1] }, labels, {}, RangeError, /^penaltyFactor, column 1: /],
      [{ penaltyFactor: 2 }, labels, {}, TypeError, /^penaltyFactor: expected a list/],
    ].map(([options, y, lines, Kind, message]) => ({ options, y, lines, Kind, message })),
  )("$message", ({ options, y, lines, Kind, message }) => {
    expectRefusal(() => train(options, X, y, lines), Kind, message);
  });

  it("cover soft labels on a stream, in cross-validation and in a score", async () => {
    await expect(new LogisticRegression().fitStream(() => [{ X, y: softLabels }])).rejects.toThrow(
      "pass trials: 1",
    );
    expectRefusal(() => new LogisticRegressionCV().fit(X, softLabels), RangeError, /pass trials: 1/);
    expectRefusal(
      () => train({}, X, softLabels, { trials: 1 }).score(X, softLabels),
      RangeError,
      /pass trials: 1/,
    );
  });

  it("cover offsets for a model of three classes", () => {
    expectRefusal(
      () => train({}, X, threeLabels).predict(X, { offset: 0 }),
      RangeError,
      /^offset: expected two classes/,
    );
  });
});
