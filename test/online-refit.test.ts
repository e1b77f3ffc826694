// One more row should move a model about as far as a refit with that row does.

import { describe, expect, it } from "vitest";
import { Random } from "../src/data/random.ts";
import { LogisticRegression, LogisticRegressionCV } from "../src/index.ts";
import { expectRefusal } from "./support/assertions.ts";
import { makeData, times, toSparse } from "./support/generate.ts";
import { dataFolder, readData, referenceFits } from "./support/reference.ts";
import { makeThinData } from "./support/sparse.ts";

const restore = (model) => LogisticRegression.fromJSON(JSON.stringify(model));
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

function distance(model, other, X) {
  const [ours, theirs] = [model, other].map((which) => which.predictProba(X).flat());
  return Math.sqrt(ours.reduce((sum, probability, at) => sum + (probability - theirs[at]) ** 2, 0));
}

/** For some rows under another label: how far one moves the model, over how far it moves a refit. */
function ratios(model, { X, y }, options, shape = (rows) => rows) {
  const random = new Random(5);
  const { classes } = model;
  return times(9, () => {
    const row = Math.floor(random.uniform() * y.length);
    const label = classes[(classes.indexOf(y[row]) + 1) % classes.length];
    const refit = new LogisticRegression({ ...options, tol: 1e-10 }).fit([...X, X[row]], [...y, label]);
    return (
      distance(restore(model).partialFit(shape([X[row]]), [label]), model, X) / distance(refit, model, X)
    );
  });
}

function expectAlike(found) {
  expect(Math.max(...found)).toBeLessThan(4);
  expect(median(found)).toBeGreaterThan(1 / 5);
}

const raw = (classes) => {
  const { X, y } = makeData({ rows: 400, cols: 8, classes, correlation: 0.7 });
  return { X: X.map((row) => row.map((x, column) => 10 ** (column % 4) * (x + 5 * (column % 3)))), y };
};
const real = (file) => () => readData(referenceFits().find((fit) => fit.file === file));

describe.each([
  ["raw, correlated columns", () => raw(2)],
  ["three classes", () => raw(3)],
  ["sparse rows", () => makeThinData({ rows: 500, cols: 60, density: 0.1 }), toSparse],
  ...(dataFolder ? ["wdbc.data", "sonar.csv", "wine.csv"].map((file) => [file, real(file)]) : []),
])("one more row of %s", (_, read, shape = (rows) => rows) => {
  const data = read();
  const { X, y } = data;

  it.each([{}, { C: 0.01 }, { C: 30 }, { l1Ratio: 1 }, { l1Ratio: 0.5, C: 0.2 }, { bounds: [-0.1, 1] }])(
    "moves a fit with %j as a refit would",
    (options) => expectAlike(ratios(new LogisticRegression(options).fit(shape(X), y), data, options, shape)),
  );

  it("moves a stream fit as a refit would", async () => {
    const chunks = () =>
      [0, 100].map((first) => ({
        X: shape(X.slice(first, first ? undefined : 100)),
        y: y.slice(first, first ? undefined : 100),
      }));
    expectAlike(ratios(await new LogisticRegression().fitStream(chunks), data, {}, shape));
  });

  it("moves a warm start as a refit would", () => {
    expectAlike(ratios(new LogisticRegression({ warmStart: true }).fit(X, y).fit(X, y), data, {}));
  });

  it("moves a cross-validated model as a refit would", () => {
    const model = new LogisticRegressionCV({ Cs: [0.1, 3] }).fit(shape(X), y);
    expectAlike(ratios(model, data, { C: model.C }, shape));
  });

  it("moves bare coefficients little, whatever comes first", () => {
    const fitted = new LogisticRegression().fit(X, y);
    const { coef, intercept, classes } = fitted;
    for (let row = 0; row < 100; row += 2) {
      const model = LogisticRegression.fromCoefficients({ coef, intercept, classes });
      model.partialFit([X[row]], [classes[0]]).partialFit([X[row + 1]], [classes[1]]);
      expect(model.score(X, y)).toBeGreaterThan(fitted.score(X, y) - 0.02);
    }
  });
});

describe.skipIf(!dataFolder)("one more row", () => {
  it("leaves a lasso of Spambase almost as it was", () => {
    const { X, y } = real("spambase.data")();
    const model = new LogisticRegression({ l1Ratio: 1 }).fit(X, y);
    const before = model.score(X, y);
    expect(model.partialFit([X[0]], [y[0]]).score(X, y)).toBeCloseTo(before, 3);
  });

  it("under the wrong label never costs wdbc its accuracy", () => {
    const { X, y } = real("wdbc.data")();
    const saved = new LogisticRegression().fit(X, y).toJSON();
    const scoreAfter = (row, at) =>
      LogisticRegression.fromJSON(saved)
        .partialFit([row], [y[at] === "M" ? "B" : "M"])
        .score(X, y);
    expect(Math.min(...X.map(scoreAfter))).toBeGreaterThan(0.95);
  });
});

describe("what a fit leaves behind", () => {
  it("holds none of its rows", () => {
    const { X, y } = raw(2);
    const text = JSON.stringify(new LogisticRegression().fit(X, y));
    expect(X.flat().filter((cell) => text.includes(String(cell).slice(0, 10)))).toEqual([]);
  });

  it("grows with a lasso's non-zero weights, and still learns without harm", () => {
    const { X, y } = makeData({ rows: 100, cols: 2000 });
    const large = X.map((row) => row.map((x) => 100 * x));
    const model = new LogisticRegression({ l1Ratio: 1, C: 0.005 }).fit(large, y);
    const { report, ...saved } = model.toJSON();
    expect(JSON.stringify(saved).length).toBeLessThan(400 + 60 * model.coef[0].filter(Boolean).length);
    expect(Math.max(...ratios(model, { X: large, y }, { l1Ratio: 1, C: 0.005 }))).toBeLessThan(4);
  });
});

it.each([2, 3])(
  "moves %i classes little further for the first row of another than a refit does",
  (classes) => {
    const { X, y } = raw(classes);
    const model = new LogisticRegression().fit(X, y);
    const joined = () => restore(model).partialFit([], [], { classes: [...model.classes, 9] });
    for (const row of X.slice(0, 9)) {
      const refit = new LogisticRegression().fit([...X, row], [...y, 9]);
      expect(distance(joined().partialFit([row], [9]), joined(), X)).toBeLessThan(
        4 * distance(refit, joined(), X),
      );
    }
  },
);

it.each([2, 3])("learns a class that joins %i others no later than a refit does", (classes) => {
  const { X, y } = makeData({ rows: 3000, cols: 6, classes: classes + 1 });
  const pick = (rows) => [rows.map((row) => X[row]), rows.map((row) => y[row])];
  const early = [...y.keys()].filter((row) => row < 2000 && y[row] < classes);
  const own = X.filter((_, row) => y[row] === classes);
  const belief = (model) => model.predictProba(own).reduce((sum, row) => sum + row[classes], 0);
  for (const count of [100, 300, 1000]) {
    const late = times(count, (row) => 2000 + row);
    const model = new LogisticRegression().fit(...pick(early));
    model.partialFit(...pick(late), { classes: times(classes + 1, (code) => code) });
    const ratio = belief(model) / belief(new LogisticRegression().fit(...pick([...early, ...late])));
    expect(ratio).toBeGreaterThan(1);
  }
});

describe("the rows that coefficients stand for", () => {
  const given = { coef: [0], intercept: 0, classes: [0, 1] };

  it.each([1000, 10_000])("hold back new ones, if they are %i", (rows) => {
    const model = LogisticRegression.fromCoefficients({ ...given, rows });
    model.partialFit(
      times(100, () => [0]),
      new Array(100).fill(1),
    );
    // Pooling the rows would raise the rate from one half by this much.
    const share = (model.predictProba([[0]])[0][1] - 0.5) / (50 / (rows + 100));
    expect(share).toBeGreaterThan(1 / 3);
    expect(share).toBeLessThan(1);
  });

  it.each([0, -1, Infinity])("cannot be %d", (rows) => {
    expectRefusal(() => LogisticRegression.fromCoefficients({ ...given, rows }), RangeError, /^model.rows: /);
  });
});
