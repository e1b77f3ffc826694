import { describe, expect, it } from "vitest";
import { LogisticRegression } from "../src/index.ts";
import { expectClose, expectRefusal, train } from "./support/assertions.ts";
import { makeData, rounded, toFlat, toSparse } from "./support/generate.ts";
import * as plain from "./support/plain.ts";
import { makeThinData } from "./support/sparse.ts";

const asRows = (rows) => rows;
const part = ({ X, y }, first, end = undefined) => ({ X: X.slice(first, end), y: y.slice(first, end) });

function feed(model, { X, y }, size, shape = asRows) {
  const classes = [...new Set(y)];
  for (let first = 0; first < y.length; first += size)
    model.partialFit(shape(X.slice(first, first + size)), y.slice(first, first + size), { classes });
  return model;
}

/** How far the model's objective on all the rows is above that of an ordinary fit. */
function excess(model, { X, y }, options = {}) {
  const objective = plain.objective(plain.problemOf(X, y, options), plain.modelOf(model));
  return objective / train(X, y, options).report.objective - 1;
}

/** Columns of very different scales, far from 0. */
function makeRawData(classes) {
  const { X, y } = makeData({ rows: 3000, cols: 6, classes, correlation: 0.5 });
  const [scales, centres] = [
    [1, 12, 3e4, 0.1, 500, 8e4],
    [0, 40, 5e4, 1, -200, 1.7e9],
  ];
  return { X: X.map((row) => row.map((x, j) => x * scales[j] + centres[j])), y };
}

describe.each([2, 3])("partialFit on %i classes", (classes) => {
  const raw = makeRawData(classes);
  const thin = makeThinData({ rows: 3000, cols: 40, classes, density: 0.2 });

  it.each([1, 10, 100, 1000])("comes within 2 percent of fit in one pass over raw batches of %i", (size) => {
    expect(excess(feed(new LogisticRegression(), raw, size), raw)).toBeLessThan(0.02);
  });

  it.each([1, 30, 1000])("comes within 2 percent of fit in one pass over sparse batches of %i", (size) => {
    expect(excess(feed(new LogisticRegression(), thin, size, toSparse), thin)).toBeLessThan(0.02);
  });

  it.each([{ C: 0.003 }, { l1Ratio: 1, C: 0.05 }, { fitIntercept: false }, { C: Infinity }])(
    "comes within 2 percent of fit with %o",
    (options) => {
      const model = feed(new LogisticRegression(options), thin, 10, toSparse);
      expect(excess(model, thin, options)).toBeLessThan(0.02);
    },
  );

  it.each([1, 10, 500])("improves on a fit with further batches of %i", (size) => {
    const model = train(raw.X.slice(0, 300), raw.y.slice(0, 300));
    const before = excess(model, raw);
    expect(excess(feed(model, part(raw, 300), size), raw)).toBeLessThan(before / 2);
  });

  it.each([
    ["raw", raw, asRows],
    ["sparse", thin, toSparse],
  ])("keeps a good fit through a few single %s rows", (_, data, shape) => {
    const model = train(data.X.slice(0, -30), data.y.slice(0, -30));
    expect(excess(feed(model, part(data, -30), 1, shape), data)).toBeLessThan(0.002);
  });

  it("learns the same from sparse and dense batches", () => {
    const [sparse, dense] = [toSparse, asRows].map((shape) =>
      plain.modelOf(feed(new LogisticRegression(), part(thin, 0, 200), 2, shape)),
    );
    expectClose(sparse, dense, 5e-3);
  });

  describe.each([
    ["dense", asRows],
    ["sparse", toSparse],
  ])("resumed from JSON on %s rows", (_, shape) => {
    it.each([
      {},
      { l1Ratio: 0.5 },
      { solver: "sgd" },
      ...["plain", "momentum", "adam"].map((optimizer) => ({ solver: "sgd", optimizer, learningRate: 0.05 })),
    ])("equals an unbroken run with %o", (options) => {
      const unbroken = feed(new LogisticRegression(options), part(thin, 0, 200), 50, shape);
      const resumed = LogisticRegression.fromJSON(JSON.stringify(unbroken));
      for (const model of [unbroken, resumed]) feed(model, part(thin, 200, 400), 50, shape);
      expect(resumed.toJSON()).toEqual(unbroken.toJSON());
    });
  });

  it.each(["plain", "momentum", "adam"])("at a given rate takes the steps of a %s epoch", (optimizer) => {
    const options = { solver: "sgd", optimizer, learningRate: 0.05, C: Infinity, shuffle: false };
    const { X, y } = part(thin, 0, 256);
    const epoch = train(X, y, { ...options, epochs: 1, tol: 0 });
    expectClose(
      plain.modelOf(feed(new LogisticRegression(options), { X, y }, 64)),
      plain.modelOf(epoch),
      1e-12,
    );
  });
});

describe("partialFit", () => {
  const data = makeData({ rows: 200, cols: 3 });
  const { X, y } = data;
  const started = () => feed(new LogisticRegression(), data, 100);

  it("knows all the classes from a batch of one", () => {
    const model = new LogisticRegression().partialFit([[1, 2]], ["b"], { classes: ["c", "b", "a"] });
    expect([model.classes, model.predict([[1, 2]])]).toEqual([["a", "b", "c"], ["b"]]);
  });

  it("takes the classes from a first batch that has them all", () => {
    expect(new LogisticRegression().partialFit(X, y).classes).toEqual([0, 1]);
  });

  it("treats weight 2 as two copies", () => {
    const weighted = started().partialFit(X, y, { sampleWeight: y.map(() => 2) });
    expectClose(
      plain.modelOf(weighted),
      plain.modelOf(started().partialFit([...X, ...X], [...y, ...y])),
      1e-3,
    );
  });

  it("at a given rate weighs a row against those of other batches", () => {
    const moveBy = (weight) => {
      const model = new LogisticRegression({ solver: "sgd", learningRate: 0.1, C: Infinity }).partialFit(
        X,
        y,
      );
      const [before] = model.intercept;
      return model.partialFit([X[0]], [y[0]], { sampleWeight: [weight] }).intercept[0] - before;
    };
    expect(moveBy(3) / moveBy(1)).toBeCloseTo(3, 1);
  });

  it("at a given rate applies classWeight to a lone row", () => {
    const firstStep = (classWeight) =>
      new LogisticRegression({ solver: "sgd", learningRate: 0.1, classWeight }).partialFit([[2]], [1], {
        classes: [0, 1],
      });
    expectClose(plain.modelOf(firstStep({ 1: 5 })), [[0.5, 0.25]], 1e-12);
  });

  it("fits a late, small batch in few passes", () => {
    const model = feed(new LogisticRegression(), makeThinData({ rows: 200, cols: 40, density: 0.5 }), 2);
    expect(model.report.passes).toBeLessThan(15);
  });

  it("learns raw float32 rows", () => {
    const { X: rows, y: labels } = makeRawData(2);
    const raw = { X: rounded(rows), y: labels };
    const model = feed(new LogisticRegression(), raw, 20, (batch) => toFlat(batch, Float32Array));
    expect(excess(model, raw)).toBeLessThan(0.02);
  });

  it("takes a batch of a class that classWeight does not name", () => {
    const model = new LogisticRegression({ classWeight: { 1: 5 } }).partialFit([[1]], [0], {
      classes: [0, 1],
    });
    expect(model.predict([[1]])).toEqual([0]);
  });

  it("is forgotten by fit", () => {
    expect(started().fit(X, y).toJSON()).toEqual(train(X, y).toJSON());
  });

  it.each([
    ["an unknown label", [X, y.with(9, 7)], /^y.*7/],
    ["other classes", [X, y, { classes: [0, 1, 2] }], /^classes.*as before/],
    ["another column count", [[[1, 2]], [0]], /^X.*3 columns/],
    ["NaN", [X.with(4, [1, Number.NaN, 3]), y], /row 4, column 1/],
  ])("refuses %s, and stays as it was", (_, args, message) => {
    const model = started();
    expectRefusal(() => model.partialFit(...args), RangeError, message);
    expect(model.toJSON()).toEqual(started().toJSON());
  });

  it("asks for the classes when the first batch has one", () => {
    expectRefusal(() => new LogisticRegression().partialFit([[1]], [0]), RangeError, /^classes: /);
  });

  it("refuses to balance classes that it has not seen", () => {
    const model = new LogisticRegression({ classWeight: "balanced" });
    expectRefusal(() => model.partialFit(X, y), RangeError, /^classWeight/);
  });
});
