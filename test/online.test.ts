import { describe, expect, it } from "vitest";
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

/** Sorts the rows by label, from `first` on. */
function sortByLabel({ X, y }, first = 0) {
  const rows = [...y.keys()];
  const order = [...rows.slice(0, first), ...rows.slice(first).sort((a, b) => y[a] - y[b])];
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
    const { moments } = feed(new LogisticRegression(), part(mixed, 0, 1000), size).toJSON().experience;
    expect(moments.summary).toBeUndefined();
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
    ["too few classes", ({ summary }) => summary.classes.pop(), "summary.classes"],
    ["too few products", ({ summary }) => summary.classes[0].products.pop(), "summary.classes[0].products"],
    ["too few means", ({ summary }) => summary.classes[1].means.pop(), "summary.classes[1].means"],
    ["a short anchor", ({ summary }) => Object.assign(summary, { anchor: [1] }), "summary.anchor"],
    ["a negative count", ({ order }) => order.closed.fill(-1), "order.closed"],
  ])("is refused with %s", (_, damage, path) => {
    const saved = feed(new LogisticRegression(), { X, y: X.map((_, row) => Number(row > 50)) }, 10).toJSON();
    damage(saved.experience.moments);
    expectRefusal(() => LogisticRegression.fromJSON(saved), RangeError, /damaged/);
    expect(() => LogisticRegression.fromJSON(saved)).toThrow(`experience.moments.${path}: `);
  });

  it.skipIf(!dataFolder).each([
    ["spambase.data", 0.89],
    ["iris.csv", 0.96],
  ])("learns %s in file order", (file, accuracy) => {
    const data = readData(referenceFits().find((fit) => fit.file === file));
    expect(feed(new LogisticRegression(), data, 50).score(data.X, data.y)).toBeGreaterThan(accuracy);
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
    ["1% positives", (u) => Number(u < 0.01), 32, 1000],
    ["30 classes", (u) => Math.floor(30 * u), 10, 300],
    ["balanced single rows", (u) => Number(u < 0.5), 1, 30],
  ])("soon drops the summary of %s", (_, labelOf, size, rows) => {
    const data = { X, y: labelsBy(labelOf) };
    const options = { classes: [...new Set(data.y)] };
    const model = new LogisticRegression();
    for (let first = 0; first < 2 * rows; first += size) {
      const batch = part(data, first, first + size);
      const { summary } = model.partialFit(batch.X, batch.y, options).toJSON().experience.moments;
      if (first >= rows) expect(summary).toBeUndefined();
    }
  });

  const chance = (score) => 1 / (1 + Math.exp(-score));
  it.each([
    ["a change of rule", (u, [a, b], row) => Number(u < chance(row < 1500 ? 2 * a - 1.5 : 2 * b + 1.5))],
    ["short runs, which look sorted at first", (_u, _x, row) => Math.floor(row / 50) % 2],
  ])("ends where the quadratic alone would after %s", (_, labelOf) => {
    const y = labelsBy(labelOf);
    let alone = new LogisticRegression();
    for (let first = 0; first < y.length; first += 50) {
      const batch = part({ X, y }, first, first + 50);
      const saved = alone.partialFit(batch.X, batch.y, { classes: [0, 1] }).toJSON();
      Object.assign(saved.experience.moments, { order: undefined, summary: undefined });
      alone = LogisticRegression.fromJSON(saved);
    }
    expectClose(plain.modelOf(feed(new LogisticRegression(), { X, y }, 50)), plain.modelOf(alone), 1e-9);
  });

  describe.skipIf(!dataFolder)("of Spambase", () => {
    const read = () => readData(referenceFits().find((fit) => fit.file === "spambase.data"));
    const meanScore = (arrange) => {
      const data = read();
      const scoreOf = (seed) =>
        feed(new LogisticRegression(), arrange(data, seed + 1), 50).score(data.X, data.y);
      return times(3, scoreOf).reduce((sum, score) => sum + score) / 3;
    };

    it.each([
      ["moderate drift", (spam, u) => (spam ? Math.sqrt(u) : u), 0.912],
      ["strong drift", (spam, u) => (spam ? Math.sqrt(u) : 1 - Math.sqrt(u)), 0.88],
      ["sorted rows with 3% astray", (spam, u, row) => (row % 33 === 0 ? 2 * u : spam + u), 0.84],
    ])("learns %s", (_, keyOf, accuracy) => {
      expect(meanScore((data, seed) => orderBy(data, keyOf, seed))).toBeGreaterThan(accuracy);
    });

    it("learns batches of one class in random order", () => {
      const inRuns = (data, seed) => {
        const random = new Random(seed + 100);
        const keys = times(100, () => random.uniform());
        const sorted = orderBy(data, (spam, u) => spam + u, seed);
        return orderBy(sorted, (_spam, _u, row) => keys[Math.floor(row / 50)]);
      };
      expect(meanScore(inRuns)).toBeGreaterThan(0.908);
    });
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
