import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, vi } from "vitest";
import { LogisticRegression, LogisticRegressionCV, regularizationPath, rocAuc } from "../src/index.ts";
import { stratifiedFolds } from "../src/selection/folds.ts";
import { expectClose, expectOptimal, expectRefusal, train } from "./support/assertions.ts";
import { makeData, times, toFlat, toSparse } from "./support/generate.ts";
import * as plain from "./support/plain.ts";
import { dataFolder, readData, referenceFits } from "./support/reference.ts";
import { makeThinData } from "./support/sparse.ts";

const { X, y } = makeData({ rows: 203, cols: 8, correlation: 0.5 });
const Cs = [1, 0.02, 30];
const search = (options, rows = X, labels = y, sampleWeight = undefined) =>
  new LogisticRegressionCV(options).fit(rows, labels, { sampleWeight });
const sum = (values) => values.reduce((total, value) => total + value, 0);

/** The rows that each fold holds out. */
function heldOutRows(labels, folds, seed = 0, weights = undefined) {
  const targets = { codes: Uint16Array.from(labels), weights };
  const dealt = stratifiedFolds(targets, weights, new Set(labels).size, folds, seed);
  const rows = [...labels.keys()];
  return dealt.ofRow
    ? times(folds, (fold) => rows.filter((row) => dealt.ofRow[row] === fold))
    : Array.from(dealt, ({ heldOut }) => rows.filter((row) => heldOut[row] > 0));
}

const scorers = {
  logLoss: (model, rows, labels, weights) =>
    -sum(model.predictLogProba(rows).map((logs, i) => weights[i] * logs[labels[i]])) / sum(weights),
  accuracy: (model, rows, labels, sampleWeight) => model.score(rows, labels, { sampleWeight }),
  auc(model, rows, labels, sampleWeight) {
    const chances = model.predictProba(rows);
    return rocAuc(labels, model.classes.length === 2 ? chances.map(([, p]) => p) : chances, { sampleWeight });
  },
};

describe.each([
  ["two classes", 2, toFlat, {}],
  ["three classes", 3, toFlat, {}],
  ["sparse rows", 2, toSparse, {}],
  ["a lasso", 2, toFlat, { l1Ratio: 1 }],
  ["a sparse elastic net of three classes", 3, toSparse, { l1Ratio: 0.5 }],
  ["no intercept", 2, toFlat, { fitIntercept: false }],
  ["descent", 2, toFlat, { solver: "sgd" }],
  ["sample weights with fractions", 3, toFlat, {}, times(203, (row) => ((row + 1) % 5) / 2)],
])("with %s", (_, classes, shape, options, sampleWeight = undefined) => {
  const thin = makeThinData({ rows: 203, cols: 8, classes, density: 0.7, skew: 0.5 });
  const [rows, labels] = [thin.X.map((row, i) => [...row, 100 + Math.sin(i)]), thin.y];
  const problemAt = (C) => plain.problemOf(rows, labels, { ...options, C }, sampleWeight);

  it("every point of a path is optimal", () => {
    const path = regularizationPath(shape(rows), labels, { ...options, Cs, sampleWeight });
    expect(path.map(({ C }) => C)).toEqual(Cs);
    for (const { C, model } of path) expectOptimal(model, problemAt(C));
  });

  it.each(Object.keys(scorers))("%s on each fold is that of a separate fit", (scoring) => {
    const exact = { ...options, tol: 1e-12 };
    const weights = sampleWeight ?? labels.map(() => 1);
    const expected = heldOutRows(labels, 3, 9, sampleWeight && Float64Array.from(sampleWeight)).map(
      (heldOut) => {
        const part = (isHeldOut) =>
          [rows, labels, weights].map((list) => list.filter((_, row) => heldOut.includes(row) === isHeldOut));
        const [trainX, trainY, trainWeights] = part(false);
        const fitAt = (C) => train(trainX, trainY, { ...exact, solver: "auto", C }, trainWeights);
        return Cs.map((C) => scorers[scoring](fitAt(C), ...part(true)));
      },
    );
    const model = search({ ...exact, Cs, folds: 3, seed: 9, scoring }, shape(rows), labels, sampleWeight);
    expectClose(model.scores, expected, 1e-5);
  });

  it("the refit is optimal on all rows at the chosen C", () => {
    const model = search(options, shape(rows), labels, sampleWeight);
    expectOptimal(model, problemAt(model.C));
  });
});

describe("regularizationPath", () => {
  it("gives each point the coefficients of its model", () => {
    const path = regularizationPath(X, y, { Cs });
    expect(path.map(plain.modelOf)).toEqual(path.map(({ model }) => plain.modelOf(model)));
  });

  it("gives models that save their own C", () => {
    expect(regularizationPath(X, y, { Cs }).map(({ model }) => model.toJSON().options.C)).toEqual(Cs);
  });

  it("takes fewer passes than cold fits", () => {
    const path = regularizationPath(X, y, { Cs: 30 });
    const cold = sum(path.map(({ C }) => train(X, y, { C }).report.passes));
    expect(sum(path.map(({ model }) => model.report.passes))).toBeLessThan(cold);
  });

  it("ends at maximum likelihood with Infinity", () => {
    const [{ model }] = regularizationPath(X, y, { Cs: [Infinity, 1] });
    expectOptimal(model, plain.problemOf(X, y, { C: Infinity }));
  });
});

describe("the default grid", () => {
  const gridOf = (rows, options) => regularizationPath(rows, y, options).map(({ C }) => C);

  it.each([
    [0, 1e3, 1e6],
    [0, 1e-4, 1e-8],
    [1, 1e3, 1e3],
  ])("with l1Ratio %d follows columns scaled by %d", (l1Ratio, scale, factor) => {
    const scaled = gridOf(
      X.map((row) => row.map((x) => x * scale)),
      { l1Ratio },
    );
    const ratios = gridOf(X, { l1Ratio }).map((C, index) => C / scaled[index] / factor);
    expectClose(ratios, new Array(10).fill(1), 0.02);
  });

  it("ignores where the columns are centred", () => {
    expect(gridOf(X.map((row) => row.map((x) => x + 1e6)))).toEqual(gridOf(X));
  });

  it.each([1, 2, 3, 4, 5, 6])("takes a lasso from no columns to all of them, seed %i", (seed) => {
    const data = makeData({ rows: 200, cols: 6, seed });
    const path = regularizationPath(data.X, data.y, { l1Ratio: 1, tol: 1e-12 });
    const sizes = path.map(({ coef }) => coef[0].filter(Boolean).length);
    expect([sizes[0], sizes[1] > 0, sizes.at(-1)]).toEqual([0, true, 6]);
  });

  it("holds the best C inside it", () => {
    const noisy = makeData({ rows: 300, cols: 60 });
    const model = search({}, noisy.X, noisy.y);
    expect(model.Cs.slice(1, -1)).toContain(model.C);
  });

  it.each([0, 1])("is usable on constant columns, with l1Ratio %d", (l1Ratio) => {
    const constant = X.map(() => [3, 0]);
    expectClose(search({ l1Ratio }, constant).coef, [[0, 0]], 1e-9);
  });
});

describe.each([0, 0.5, 1])("the default search with l1Ratio %d", (l1Ratio) => {
  const leastLoss = ({ Cs, scores }) =>
    Math.min(...Cs.map((_, index) => sum(scores.map((row) => row[index])) / scores.length));
  const fine = times(81, (index) => 10 ** (index / 4 - 12));
  const expectAsGoodAsFine = (rows, labels) =>
    expect(leastLoss(search({ l1Ratio }, rows, labels))).toBeLessThan(
      1.02 * leastLoss(search({ l1Ratio, Cs: fine }, rows, labels)),
    );

  it.each([toFlat, toSparse])("finds a small column among large ones of noise, case %#", (shape) => {
    const rows = times(1000, (i) => [(i * 7919) % 90_000, (i * 104_729) % 500_000, ((i * 37) % 100) / 100]);
    const labels = rows.map((row, i) => Number(row[2] + ((i * 13) % 29) / 100 > 0.64));
    expect(search({ l1Ratio }, shape(rows), labels).score(rows, labels)).toBeGreaterThan(0.92);
    expectAsGoodAsFine(shape(rows), labels);
  });

  it("finds a large column among small ones of noise", () => {
    const noise = makeData({ rows: 203, cols: 40, seed: 5 }).X;
    expectAsGoodAsFine(
      X.map((row, i) => [...row.map((x) => x * 1e4), ...noise[i]]),
      y,
    );
  });

  it("goes past the grid's end while the score improves", () => {
    const rows = X.map(([a, b]) => [a, a + b / 3000]);
    const labels = X.map(([, b, c]) => Number(b + c / 2 > 0));
    const model = search({ l1Ratio }, rows, labels);
    expect(model.C).toBeGreaterThan(regularizationPath(rows, labels, { l1Ratio }).at(-1).C);
    expect(model.score(rows, labels)).toBeGreaterThan(0.8);
  });

  it("tries ten values on plentiful columns of one scale", () => {
    const even = makeData({ rows: 20_000, cols: 8 });
    expect(search({ l1Ratio }, even.X, even.y).Cs).toHaveLength(10);
  });

  it("keeps to a count that is given", () => {
    expect(
      search(
        { l1Ratio, Cs: 4 },
        X.map((row) => row.with(0, row[0] * 1e6)),
      ).Cs,
    ).toHaveLength(4);
  });

  it.skipIf(!dataFolder).each(["wdbc.data", "spambase.data"])("matches a fine grid on %s", (file) => {
    const data = readData(referenceFits().find((fit) => fit.file === file));
    expectAsGoodAsFine(data.X, data.y);
  });
});

describe("the default search on separable rows", () => {
  const wide = makeData({ rows: 400, cols: 120, classes: 6 });
  const [rows, labels] = [wide.X.slice(0, 60), wide.y.slice(0, 60)];
  const meanOf = ({ scores }, index) => sum(scores.map((row) => row[index])) / scores.length;

  it("stops short of the grid's end, at a score as good as any on a fine grid", () => {
    const model = search({}, rows, labels);
    const fine = search({ Cs: times(25, (index) => 10 ** (index / 2 - 4)), tol: 1e-10 }, rows, labels);
    expect(model.Cs.at(-1)).toBeLessThan(regularizationPath(rows, labels).at(-1).C);
    expect(meanOf(model, model.Cs.indexOf(model.C))).toBeLessThan(
      1.01 * meanOf(fine, fine.Cs.indexOf(fine.C)),
    );
    expectOptimal(model, plain.problemOf(rows, labels, { C: model.C }));
  });

  it("still tries all of a given list, in its order", () => {
    const given = [1e9, 1, 100, 1e4, 1e6];
    expect(search({ Cs: given }, rows, labels).Cs).toEqual(given);
  });
});

// From a warm start on such rows, the first steps promise next to nothing, however far the optimum is.
it.each([
  [2, 0],
  [3, 0],
  [2, 0.5],
])("scores wide, correlated rows as separate fits would: %i classes, l1Ratio %d", (classes, l1Ratio) => {
  const { X, y } = makeData({ rows: 300, cols: 600, classes, correlation: 0.998, signal: 0.2 });
  const [Cs, folds] = [[0.1, 1, 10], y.map((_, row) => row % 2)];
  const { scores } = new LogisticRegressionCV({ Cs, folds, l1Ratio }).fit(X, y);
  for (const [index, C] of Cs.entries()) {
    const isTraining = (_, row) => folds[row] === 1;
    const model = train(X.filter(isTraining), y.filter(isTraining), { C, l1Ratio, tol: 1e-10 });
    const losses = model.predictProba(X).map((row, at) => (folds[at] ? 0 : -Math.log(row[y[at]])));
    expect(Math.abs(scores[0][index] / (losses.reduce((sum, loss) => sum + loss) / 150) - 1)).toBeLessThan(
      0.02,
    );
  }
});

describe("the default values at a given learningRate", () => {
  const options = { solver: "sgd", learningRate: 0.1, epochs: 20, tol: 0 };
  const noise = y.map((_, row) => row % 2);

  it.each([
    ["a wide column", X.map(([a, b]) => [a, 5 * b]), y],
    ["noise, which asks for ever more penalty", X, noise],
  ])("keep descent stable on %s", (_, rows, labels) => {
    expect(search(options, rows, labels).Cs[0]).toBeGreaterThanOrEqual(0.00616);
    expect(regularizationPath(rows, labels, options)[0].C).toBe(0.00493);
  });

  it("leave a given list alone", () => {
    expect(search({ ...options, Cs: [0.002, 1] }).Cs).toEqual([0.002, 1]);
  });

  it.skipIf(!dataFolder)("fit Iris", () => {
    const iris = readData(referenceFits().find((fit) => fit.file === "iris.csv"));
    expect(search(options, iris.X, iris.y).score(iris.X, iris.y)).toBeGreaterThan(0.65);
  });
});

describe("folds", () => {
  const labels = times(103, (row) => (row < 10 ? 2 : row % 2));

  it("hold out each row once", () => {
    const rows = heldOutRows(labels, 5).flat();
    expect(rows.sort((a, b) => a - b)).toEqual(times(103, (row) => row));
  });

  it("share a rare class evenly", () => {
    const counts = heldOutRows(labels, 5).map((rows) => rows.filter((row) => labels[row] === 2).length);
    expect(counts).toEqual([2, 2, 2, 2, 2]);
  });

  it("follow the seed", () => {
    expect(search({ seed: 1 }).scores).toEqual(search({ seed: 1 }).scores);
    expect(search({ seed: 1 }).scores).not.toEqual(search({ seed: 2 }).scores);
  });

  it("cope with a class of one row", () => {
    const model = search({}, X, y.with(50, 2));
    expectOptimal(model, plain.problemOf(X, y.with(50, 2), { C: model.C }));
  });
});

describe("scoring by AUC", () => {
  const rare = (count) => y.map((_, row) => Number(row < count));

  it("leaves a class of one row out of the mean", () => {
    const labels = y.with(5, 2);
    const expected = heldOutRows(labels, 5).map((heldOut) => {
      const rest = (list) => list.filter((_, row) => !heldOut.includes(row));
      const model = train(rest(X), rest(labels), { tol: 1e-12 });
      const chances = model.predictProba(heldOut.map((row) => X[row]));
      const truth = heldOut.map((row) => labels[row]);
      return [
        sum(
          [0, 1].map((positive) =>
            rocAuc(
              truth,
              chances.map((row) => row[positive]),
              { positive },
            ),
          ),
        ) / 2,
      ];
    });
    expectClose(search({ scoring: "auc", Cs: [1], tol: 1e-12 }, X, labels).scores, expected, 1e-9);
  });

  it("gives advice that can be followed where a fold would hold one class", () => {
    expectRefusal(() => search({ scoring: "auc" }, X, rare(2)), RangeError, /^folds: expected at most 2/);
    expect(search({ scoring: "auc", folds: 2 }, X, rare(2)).scores).toHaveLength(2);
    expectRefusal(() => search({ scoring: "auc" }, X, rare(1)), RangeError, /^scoring: expected "logLoss"/);
    expect(search({ scoring: "logLoss" }, X, rare(1)).classes).toEqual([0, 1]);
  });
});

describe("LogisticRegressionCV", () => {
  const stateOf = (model) => [model.C, model.Cs, model.scores, model.report, model.predictProba(X)];

  it("scores each value on five folds by default, in ascending order", () => {
    const { Cs: tried, scores } = search({});
    expect(scores.map((row) => row.length)).toEqual(times(5, () => tried.length));
    expect(tried).toEqual(tried.toSorted((a, b) => a - b));
  });

  it.each([
    ["logLoss", Math.min],
    ["accuracy", Math.max],
    ["auc", Math.max],
  ])("chooses the best mean %s", (scoring, best) => {
    const { C, Cs: tried, scores } = search({ scoring });
    const totals = tried.map((_, index) => sum(scores.map((row) => row[index])));
    expect(totals[tried.indexOf(C)]).toBe(best(...totals));
  });

  it("prefers the stronger of two penalties that tie", () => {
    expect(search({ Cs: [1.0001, 1], scoring: "accuracy" }).C).toBe(1);
  });

  it("reads the rows no more often for ten folds than for two", () => {
    const readsFor = (folds) => {
      let reads = 0;
      const get = (row, key) => {
        if (key === "0") reads++;
        return row[key];
      };
      const watched = X.map((row) => new Proxy(row, { get }));
      search({ folds }, watched);
      return reads;
    };
    expect(readsFor(10)).toBe(readsFor(2));
  });

  it("gives the same bits on any number of threads", () => {
    const large = makeData({ rows: 20_000, cols: 8 });
    const [one, three] = [1, 3].map((threads) => search({ threads, Cs }, large.X, large.y));
    expect(stateOf(three)).toEqual(stateOf(one));
  });

  it("gives the bits of fit in fitAsync", async () => {
    expect(stateOf(await new LogisticRegressionCV().fitAsync(X, y))).toEqual(stateOf(search({})));
  });

  it("forgets an earlier fit", () => {
    const scaled = X.map((row) => row.map((x) => x * 50));
    expect(stateOf(search({}, scaled).fit(X, y))).toEqual(stateOf(search({})));
  });

  it("is left as it was by a failed fit", () => {
    const model = search({});
    expectRefusal(() => model.fit(X.with(7, X[7].with(2, Number.NaN)), y), RangeError, /row 7, column 2/);
    expect(stateOf(model)).toEqual(stateOf(search({})));
  });

  it.each([{}, { Cs: [Infinity, 1e-6], scoring: "auc", folds: 3 }])("is restored with %o", (options) => {
    const model = search(options);
    expect(stateOf(LogisticRegressionCV.fromJSON(JSON.stringify(model)))).toEqual(stateOf(model));
  });

  it("opens as a plain model with the chosen C", () => {
    const model = search({});
    const refit = LogisticRegression.fromJSON(JSON.stringify(model)).fit(X, y);
    expect(refit.coef).toEqual(train(X, y, { C: model.C }).coef);
  });

  it.each([
    ["C", () => search({ C: 1 }), TypeError, /\bC\b/],
    ["no Cs", () => search({ Cs: [] }), RangeError, /^Cs/],
    ["a negative C", () => search({ Cs: [1, -1] }), RangeError, /^Cs, entry 1/],
    ["one fold", () => search({ folds: 1 }), RangeError, /^folds/],
    ["more folds than rows", () => search({ folds: 204 }), RangeError, /^folds.*at most 203/],
    ["an unknown scoring", () => search({ scoring: "f1" }), RangeError, /^scoring/],
    ["to name C before a fit", () => new LogisticRegressionCV().C, TypeError, /not fitted/],
    [
      "a plain saved model",
      () => LogisticRegressionCV.fromJSON(train(X, y).toJSON()),
      TypeError,
      /not cross/,
    ],
  ])("refuses %s", (_, action, Kind, message) => expectRefusal(action, Kind, message));
});

it.skipIf(!dataFolder)("does not crawl on the census under an elastic net", { timeout: 60_000 }, () => {
  const lines = readFileSync(join(dataFolder, "adult-train.csv"), "utf8").trim().split("\n");
  const rows = lines.map((line) => line.split(",").map((cell) => cell.trim()));
  const X = rows.map((row) => ({ ...row.slice(0, -1).map((cell) => (/^\d+$/.test(cell) ? +cell : cell)) }));
  const warn = vi.spyOn(console, "warn");
  new LogisticRegressionCV({ l1Ratio: 0.5, maxIterations: 200 }).fit(
    X,
    rows.map((row) => row.at(-1)),
  );
  expect(warn).not.toHaveBeenCalled();
});
