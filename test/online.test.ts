import { describe, expect, it } from "vitest";
import { clickLog, toBatches } from "../bench/events.js";
import { compareLabels } from "../src/data/labels.ts";
import { Random } from "../src/data/random.ts";
import { LogisticRegression } from "../src/index.ts";
import { expectClose, expectRefusal, train } from "./support/assertions.ts";
import { makeData, rounded, times, toFlat, toSparse } from "./support/generate.ts";
import * as plain from "./support/plain.ts";
import { dataFolder, readData, referenceFits } from "./support/reference.ts";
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

  it("learns the same bits from sparse and dense batches", () => {
    const [sparse, dense] = [toSparse, asRows].map((shape) =>
      feed(new LogisticRegression(), part(thin, 0, 200), 2, shape).toJSON(),
    );
    expect(sparse).toEqual(dense);
  });

  describe.each([
    ["dense", asRows],
    ["sparse", toSparse],
  ])("resumed from JSON on %s rows", (_, shape) => {
    it.each([
      {},
      { l1Ratio: 0.5 },
      { halfLife: 70, l1Ratio: 0.5, bounds: [-0.2, 1] },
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

/** Sorts the rows by label, from `first` on. */
function sortByLabel({ X, y }, first = 0) {
  const rows = [...y.keys()];
  const order = [...rows.slice(0, first), ...rows.slice(first).sort((a, b) => compareLabels(y[a], y[b]))];
  return { X: order.map((row) => X[row]), y: order.map((row) => y[row]) };
}

describe.each([2, 3])("partialFit on %i classes sorted by label", (classes) => {
  const mixed = makeRawData(classes);
  const raw = sortByLabel(mixed);
  const thin = sortByLabel(makeThinData({ rows: 3000, cols: 40, classes, density: 0.2 }));

  it.each([1, 50, 1000])("comes within 2 percent of fit over raw batches of %i", (size) => {
    expect(excess(feed(new LogisticRegression(), raw, size), raw)).toBeLessThan(0.02);
  });

  it.each([{}, { C: 0.003 }, { l1Ratio: 1, C: 0.05 }, { fitIntercept: false }, { C: Infinity }])(
    "comes within 2 percent of fit over sparse batches with %o",
    (options) => {
      const model = feed(new LogisticRegression(options), thin, 50, toSparse);
      expect(excess(model, thin, options)).toBeLessThan(0.02);
    },
  );

  it("keeps only variances of many columns, and still comes within 5 percent", () => {
    const wide = sortByLabel(makeThinData({ rows: 2000, cols: 400, classes, density: 0.02 }));
    const model = feed(new LogisticRegression({ C: 0.1 }), wide, 50, toSparse);
    expect(JSON.stringify(model).length).toBeLessThan(130_000);
    expect(excess(model, wide, { C: 0.1 })).toBeLessThan(0.05);
  });

  it.each([300, 1500])("comes within 3 percent when the first %i rows are mixed", (first) => {
    const data = sortByLabel(mixed, first);
    const fitted = train(data.X.slice(0, first), data.y.slice(0, first));
    expect(excess(feed(new LogisticRegression(), data, 50), data)).toBeLessThan(0.03);
    expect(excess(feed(fitted, part(data, first), 50), data)).toBeLessThan(0.03);
  });

  it.each([150, 333, 520, 777, 1100])("is not fooled by single rows that change class at row %i", (first) => {
    const rowsOf = (label, count) => [...raw.y.keys()].filter((row) => raw.y[row] === label).slice(0, count);
    const rows = [...rowsOf(0, first), ...rowsOf(1, 300)];
    const data = { X: rows.map((row) => raw.X[row]), y: rows.map((row) => raw.y[row]) };
    expect(excess(feed(new LogisticRegression(), data, 1), data)).toBeLessThan(0.04);
  });

  it("weighs the classes", () => {
    const options = { classWeight: Object.fromEntries([5, 1, 0.5].slice(0, classes).entries()) };
    expect(excess(feed(new LogisticRegression(options), raw, 50), raw, options)).toBeLessThan(0.02);
  });

  it.each([0, 200])("resumes from JSON after every batch to the same bits, with %i mixed rows", (first) => {
    const data = sortByLabel(part(mixed, 0, 600), first);
    const options = { classes: [...new Set(data.y)] };
    let resumed = new LogisticRegression();
    for (let row = 0; row < 600; row += 20) {
      const { X, y } = part(data, row, row + 20);
      resumed = LogisticRegression.fromJSON(JSON.stringify(resumed.partialFit(X, y, options)));
    }
    expect(resumed.toJSON()).toEqual(feed(new LogisticRegression(), data, 20).toJSON());
  });

  it("carries its summary over to levels that appear late", () => {
    const level = (row) => (row < 20 ? ["m", "z"][row % 2] : ["m", "z", "a"][row % (row < 1000 ? 2 : 3)]);
    const X = raw.X.map(([a, ...rest], row) => ({ a, port: level(row), ...rest }));
    for (const size of [2, 50]) {
      const model = feed(new LogisticRegression(), { X, y: raw.y }, size);
      expect(model.score(X, raw.y)).toBeGreaterThan(train(X, raw.y).score(X, raw.y) - 0.02);
    }
  });

  it.each([1, 50])("keeps no summary of mixed batches of %i", (size) => {
    expect(
      feed(new LogisticRegression(), part(mixed, 0, 2000), size).toJSON().online.summary,
    ).toBeUndefined();
  });

  it("recovers on shuffled rows", () => {
    const model = feed(feed(new LogisticRegression(), raw, 50), mixed, 50);
    expect(model.toJSON().online.summary).toBeUndefined();
    expect(excess(model, mixed)).toBeLessThan(0.02);
  });

  it("takes one batch that is sorted within itself", () => {
    expect(excess(new LogisticRegression().partialFit(raw.X, raw.y), raw)).toBeLessThan(0.02);
  });

  it("keeps to its bounds", () => {
    const options = { bounds: [0, 0.3], C: 1 };
    const model = feed(new LogisticRegression(options), thin, 50, toSparse);
    expect([Math.min(...model.coef.flat()), Math.max(...model.coef.flat())]).toEqual([0, 0.3]);
  });
});

describe("the summary of sorted rows", () => {
  const { X } = makeData({ rows: 100, cols: 3 });

  it.each([0, 1, 50, 99])("does not hold row %i, the only one of its class", (lone) => {
    const y = X.map((_, row) => Number(row === lone));
    for (const size of [1, 10]) {
      const text = JSON.stringify(feed(new LogisticRegression(), { X, y }, size));
      expect(X.flat().filter((cell) => text.includes(String(cell).slice(0, 12)))).toEqual([]);
    }
  });

  it.each([
    [({ summary }) => summary.rows.pop(), "summary.rows"],
    [({ summary }) => summary.products.pop(), "summary.products"],
    [({ summary }) => summary.sums.pop(), "summary.sums"],
    [({ weights }) => weights.pop(), "weights"],
    [({ order }) => order.rows.fill(-1), "order.rows"],
    [({ curvature }) => curvature.sumsOfSquares.fill(-1), "curvature.sumsOfSquares"],
    [({ curvature }) => curvature.centred.push(3), "curvature.centred"],
    [({ curvature }) => curvature.centred.push(1, 1), "curvature.centred"],
  ])("is refused after %s", (damage, path) => {
    const saved = feed(new LogisticRegression(), { X, y: X.map((_, row) => Number(row > 50)) }, 10).toJSON();
    damage(saved.online);
    expectRefusal(() => LogisticRegression.fromJSON(saved), RangeError, /damaged/);
    expect(() => LogisticRegression.fromJSON(saved)).toThrow(`online.${path}: `);
  });

  // The accuracy of scikit-learn's LinearDiscriminantAnalysis().fit(X, y).score(X, y).
  it.skipIf(!dataFolder).each([
    ["iris.csv", 0.98],
    ["spambase.data", 0.8887],
    ["UCI_Credit_Card.csv", 0.8119],
    ["letterdata.csv", 0.7049],
  ])("gives %s the accuracy of discriminant analysis", (file, accuracy) => {
    const data = sortByLabel(readData(referenceFits().find((fit) => fit.file === file)));
    expect(feed(new LogisticRegression(), data, 50).score(data.X, data.y)).toBeCloseTo(accuracy, 2);
  });
});

/** Orders the rows by a key made from the label and a uniform number. */
function orderBy({ X, y }, keyOf, seed = 1) {
  const random = new Random(seed);
  const keys = y.map((label, row) => keyOf(Number(label), random.uniform(), row));
  const order = [...y.keys()].sort((a, b) => keys[a] - keys[b]);
  return { X: order.map((row) => X[row]), y: order.map((row) => y[row]) };
}

describe("partialFit on labels that are not sorted", () => {
  const { X } = makeData({ rows: 3000, cols: 5 });
  const labelsBy = (labelOf) => {
    const random = new Random(3);
    return X.map((row, index) => labelOf(random.uniform(), row, index));
  };

  it.each([
    ["1% positives", (u) => Number(u < 0.01), 32],
    ["30 classes", (u) => Math.floor(30 * u), 10],
    ["balanced single rows", (u) => Number(u < 0.5), 1],
    ["a rate that rises from 3% to 9%", (u, _, row) => Number(u < 0.03 + row / 50_000), 10],
  ])("never takes %s for sorted", (_, labelOf, size) => {
    const data = { X, y: labelsBy(labelOf) };
    const options = { classes: [...new Set(data.y)] };
    const model = new LogisticRegression();
    for (let first = 0; first < 3000; first += size) {
      const batch = part(data, first, first + size);
      expect(model.partialFit(batch.X, batch.y, options).toJSON().online.weights).toBeUndefined();
    }
  });

  describe.skipIf(!dataFolder)("of Spambase", () => {
    const read = () => readData(referenceFits().find((fit) => fit.file === "spambase.data"));
    const shortfall = (arrange) => {
      const data = read();
      const scoreOf = (seed) =>
        feed(new LogisticRegression(), arrange(data, seed + 1), 50).score(data.X, data.y);
      return (
        train(data.X, data.y).score(data.X, data.y) -
        times(5, scoreOf).reduce((sum, score) => sum + score) / 5
      );
    };

    // Discriminant analysis falls short of the fit by 0.043.
    it.each([
      ["shuffled rows", (_, u) => u, 0.01],
      ["moderate drift", (spam, u) => (spam ? Math.sqrt(u) : u), 0.02],
      ["strong drift", (spam, u) => (spam ? Math.sqrt(u) : 1 - Math.sqrt(u)), 0.05],
      ["sorted rows with 3% astray", (spam, u, row) => (row % 33 === 0 ? 2 * u : spam + u), 0.05],
    ])("learns %s", (_, keyOf, most) => {
      expect(shortfall((data, seed) => orderBy(data, keyOf, seed))).toBeLessThan(most);
    });

    it.each([50, 200])("learns runs of %i of one class in random order", (length) => {
      const inRuns = (data, seed) => {
        const random = new Random(seed + 100);
        const keys = times(100, () => random.uniform());
        const sorted = orderBy(data, (spam, u) => spam + u, seed);
        return orderBy(sorted, (_spam, _u, row) => keys[Math.floor(row / length)]);
      };
      expect(shortfall(inRuns)).toBeLessThan(0.04);
    });
  });

  it.skipIf(!dataFolder)("is not led astray for good by first cells far below their column's usual", () => {
    const data = readData(referenceFits().find((fit) => fit.file === "UCI_Credit_Card.csv"));
    const best = train(data.X, data.y).score(data.X, data.y);
    for (let seed = 1; seed <= 6; seed++) {
      const model = feed(
        new LogisticRegression(),
        orderBy(data, (_, u) => u, seed),
        1000,
      );
      expect(model.score(data.X, data.y)).toBeGreaterThan(best - 0.01);
    }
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
    const moveBy = (...batch) => {
      const model = feed(new LogisticRegression(), makeData({ rows: 3000, cols: 3 }), 1000);
      const [before] = plain.modelOf(model);
      return plain.modelOf(model.partialFit(...batch))[0].map((weight, at) => weight - before[at]);
    };
    const copies = moveBy([X[0], X[0]], [y[0], y[0]]);
    for (const [at, move] of moveBy([X[0]], [y[0]], { sampleWeight: [2] }).entries())
      expect(move / copies[at]).toBeCloseTo(1, 1);
  });

  it("learns the same from weights of any scale, with C to match", () => {
    const scaled = (scale) =>
      new LogisticRegression({ C: 1 / scale }).partialFit(X, y, { sampleWeight: y.map(() => scale) });
    for (const scale of [1e-6, 1e6])
      expectClose(plain.modelOf(scaled(scale)), plain.modelOf(scaled(1)), 1e-9);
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

  it("reports the loss and the errors of each row as it was met", () => {
    const model = started();
    const wrong = 1 - model.predict([X[0]])[0];
    const loss = -3 * model.predictLogProba([X[0]])[0][wrong];
    const { report } = model.partialFit([X[0]], [wrong], { sampleWeight: [3] });
    expect(report.objective).toBeCloseTo(loss, 12);
    expect(report.history).toEqual([{ iteration: 3, loss: report.objective, errorRate: 1 }]);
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
    ["other classes", [X, y, { classes: [0, 2] }], /^classes.*as before/],
    ["NaN as a class joins", [X.with(4, [1, Number.NaN, 3]), y, { classes: [0, 1, 2] }], /row 4, column 1/],
    [
      "NaN in a row of no weight",
      [[[1, Number.NaN, 3], X[0]], [0, 1], { sampleWeight: [0, 1] }],
      /row 0, column 1/,
    ],
    ["a cell too large to square", [X.with(4, [1, 1e200, 3]), y], /row 4, column 1/],
    ["weights that overflow", [[[1, 1e100, 3]], [0], { sampleWeight: [1e139] }], /^sampleWeight/],
    ["another column count", [[[1, 2]], [0]], /^X.*3 columns/],
    ["NaN", [X.with(4, [1, Number.NaN, 3]), y], /row 4, column 1/],
  ])("refuses %s, and stays as it was", (_, args, message) => {
    const model = started();
    expectRefusal(() => model.partialFit(...args), RangeError, message);
    expect(model.toJSON()).toEqual(started().toJSON());
    expect(model.partialFit(X, y).toJSON()).toEqual(started().partialFit(X, y).toJSON());
  });

  it("stays as it was when onProgress throws", () => {
    const onProgress = ({ iteration }) => {
      if (iteration === 3) throw new Error("enough");
    };
    const model = feed(new LogisticRegression({ onProgress }), data, 100);
    expect(() => model.partialFit(X, y)).toThrow("enough");
    expect(model.toJSON()).toEqual(started().toJSON());
  });

  it("leaves alone what was read from it earlier", () => {
    const model = started();
    const [saved, { coef }] = [model.toJSON(), model];
    expect(model.partialFit(X, y).coef).not.toEqual(coef);
    expect([saved, coef]).toEqual([started().toJSON(), started().coef]);
  });

  it("adds up a sparse row's repeated columns", () => {
    const split = { rows: 1, cols: 3, indptr: [0, 3], indices: [0, 2, 0], values: [1, 5, 3] };
    expect(started().partialFit(split, [1]).toJSON()).toEqual(
      started()
        .partialFit([[4, 0, 5]], [1])
        .toJSON(),
    );
  });

  describe.each([{}, { solver: "sgd", learningRate: 0.1 }, { C: Infinity }])("with %o", (options) => {
    const idle = [
      ["an empty batch", [[], []]],
      ["an empty sparse batch", [{ rows: 0, cols: 3, indptr: [0], indices: [], values: [] }, []]],
      ["weights of 0", [X, y, { sampleWeight: y.map(() => 0) }]],
      ["no trials", [X, y.map(() => 0), { trials: 0 }]],
    ];

    it.each(idle)("goes on past %s", (_, [rows, labels, given]) => {
      const model = new LogisticRegression(options).partialFit(rows, labels, { ...given, classes: [0, 1] });
      model.partialFit([X[0]], [y[0]]).partialFit(rows, labels, given);
      const direct = new LogisticRegression(options).partialFit([X[0]], [y[0]], { classes: [0, 1] });
      expect(model.toJSON()).toEqual(direct.toJSON());
    });

    it("takes rows of either class after a separable fit", () => {
      const sides = X.map(([first]) => Number(first > 0));
      const model = train(X, sides, { ...options, C: Infinity, tol: options.solver && 0 });
      model.partialFit([X[0]], [sides[0]]).partialFit([X[1]], [1 - sides[1]]);
      expect(model.score(X, sides)).toBeGreaterThan(0.8);
    });
  });

  it.each([
    ["two", ["a", "c"]],
    ["three", ["a", "c", "d"]],
  ])("lets a class join %s others, and learns it", (_, known) => {
    const all = makeData({ rows: 3000, cols: 4, classes: known.length + 1 });
    const grown = { X: all.X, y: all.y.map((code) => [...known, "b"][code]) };
    const early = [...grown.y.keys()].filter((row) => row < 300 && grown.y[row] !== "b");
    const model = train(
      early.map((row) => grown.X[row]),
      early.map((row) => grown.y[row]),
    );
    const before = model.predictProba(all.X);
    model.partialFit([], [], { classes: [...known, "b"] });
    expectClose(
      model.predictProba(all.X).map((row) => row.toSpliced(1, 1)),
      before,
      1e-3,
    );
    expect(excess(feed(LogisticRegression.fromJSON(JSON.stringify(model)), grown, 10), grown)).toBeLessThan(
      0.02,
    );
  });

  it("asks for the classes when the first batch has one", () => {
    expectRefusal(() => new LogisticRegression().partialFit([[1]], [0]), RangeError, /^classes: /);
  });

  it("refuses to balance classes that it has not seen", () => {
    const model = new LogisticRegression({ classWeight: "balanced" });
    expectRefusal(() => model.partialFit(X, y), RangeError, /^classWeight/);
  });
});

// The progressive loss of Vowpal Wabbit 9.10 with --ftrl, which here is better than its default's.
it("follows effects that reverse, with no half-life, better than FTRL", () => {
  const log = clickLog({ events: 100_000, fields: 8, size: 0.6, turn: 2 }, 1);
  const model = new LogisticRegression();
  let loss = 0;
  for (const { X, y } of toBatches(log, 10))
    loss += model.partialFit(X, y, { classes: [0, 1] }).report.objective;
  expect(loss / 100_000).toBeLessThan(0.3844);
});

describe("halfLife", () => {
  it("gives a rate the weighted share of its rows", () => {
    const model = new LogisticRegression({ halfLife: 2000 });
    const y = times(22_000, (row) => Number(row % 10 < (row < 20_000 ? 4 : 6)));
    feed(model, { X: y.map(() => [0]), y }, 100);
    // The last 2,000 rows weigh as much as all before them.
    expect(model.predictProba([[0]])[0][1]).toBeCloseTo(0.5, 2);
  });

  it.each([2, 3])(
    "follows a change of rule among %i classes, as a fit to the discounted rows does",
    (classes) => {
      const { X, y: early } = makeRawData(classes);
      const data = { X, y: early.map((code, row) => (row < 2000 ? code : (code + 1) % classes)) };
      const refit = new LogisticRegression().fit(X, data.y, {
        sampleWeight: X.map((_, row) => 2 ** ((row - 3000) / 200)),
      });
      const late = part(data, 2000);
      const scoreOf = (options) => feed(new LogisticRegression(options), data, 20).score(late.X, late.y);
      expect(scoreOf({ halfLife: 200 })).toBeGreaterThan(refit.score(late.X, late.y) - 0.03);
      expect(scoreOf({})).toBeLessThan(scoreOf({ halfLife: 200 }));
    },
  );

  it("lets the weight of an id that has long been away start afresh", () => {
    const model = new LogisticRegression({ halfLife: 50, C: 1, fitIntercept: false });
    model.partialFit(
      times(50, () => [1, 0]),
      new Array(50).fill(1),
      { classes: [0, 1] },
    );
    expect(model.coef[0][0]).toBeGreaterThan(1.5);
    model
      .partialFit(
        times(2000, () => [0, 1]),
        times(2000, (row) => row % 2),
      )
      .partialFit([[1, 0]], [0]);
    // Its one row that still counts would give −0.4.
    expect(Math.abs(model.coef[0][0] + 0.4)).toBeLessThan(0.25);
  });

  it.each([
    [{ halfLife: 0 }, RangeError],
    [{ halfLife: "9" }, TypeError],
    [{ halfLife: 9, solver: "sgd", learningRate: 1 }, TypeError],
  ])("refuses %o", (options, Kind) => {
    expectRefusal(() => new LogisticRegression(options), Kind, /^halfLife: /);
  });
});

describe.each([2, 3, 4, 5])("the prediction for one sparse row of %i classes", (classes) => {
  const { X, y } = makeThinData({ rows: 60, cols: 40, classes, density: 0.1 });
  const model = train(X, y, classes === 2 ? { threshold: 0.4 } : {});
  const options = classes === 2 ? { offset: 0.3 } : undefined;

  it.each(["predict", "predictProba", "predictLogProba", "decisionFunction"])(
    "has the bits of %s on many",
    (name) => {
      const flat = (result) => [...(result.data ?? result)];
      expect(X.flatMap((row) => flat(model[name](toSparse([row]), options)))).toEqual(
        flat(model[name](toSparse(X), options)),
      );
    },
  );

  it("names a cell that is not finite", () => {
    expectRefusal(() => model.predict(toSparse([X[0].with(7, Infinity)])), RangeError, /row 0, column 7/);
  });
});
