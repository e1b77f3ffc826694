// Weight k is k copies, wherever rows are split, drawn or counted. The right answer is that of the repeated rows.

import { describe, expect, it } from "vitest";
import {
  LogisticRegression,
  LogisticRegressionCV,
  regularizationPath,
  trainTestSplit,
} from "../src/index.ts";
import { stratifiedFolds } from "../src/selection/folds.ts";
import { expectClose, expectRefusal, train } from "./support/assertions.ts";
import { makeData, times, toSparse } from "./support/generate.ts";

const repeat = (list, weights) => list.flatMap((entry, row) => times(weights[row], () => entry));
const sum = (values) => values.reduce((total, value) => total + value, 0);
const search = (options, X, y, sampleWeight) => new LogisticRegressionCV(options).fit(X, y, { sampleWeight });

describe("cross-validation", () => {
  const groups = [..."AABBCCDDEE"].map((group) => ({ group }));
  const alternating = times(10, (row) => row % 2);
  const counts = [950, 50, 900, 100, 800, 200, 700, 300, 500, 500];

  it("learns the rates of a table of counts", () => {
    const chances = search({}, groups, alternating, counts).predictProba([{ group: "A" }, { group: "E" }]);
    expectClose([chances[0][1], chances[1][1]], [0.051, 0.499], 2e-3);
  });

  it.each([1e4, 1e9, 1e30])("learns them from counts %d times as large", (factor) => {
    const model = search(
      {},
      groups,
      alternating,
      counts.map((count) => count * factor),
    );
    expectClose(model.predictProba([{ group: "A" }]), [[0.95, 0.05]], 1e-3);
  });

  it("takes four rows that stand for a thousand", () => {
    const [X, y, weights] = [
      [[0], [0], [1], [1]],
      [0, 1, 0, 1],
      [400, 100, 100, 400],
    ];
    expect(search({}, X, y, weights).C).toBe(search({}, repeat(X, weights), repeat(y, weights)).C);
  });

  describe.each([2, 3])("with %i classes", (classes) => {
    const { X, y } = makeData({ rows: 40, cols: 3, classes });
    const weights = times(40, (row) => (row * 7) % 6);

    it.each([
      [{}],
      [{}, toSparse],
      [{ scoring: "auc", folds: 20, Cs: 3 }],
      [{ scoring: "accuracy", seed: 3 }],
      [{ l1Ratio: 1 }],
      [{ classWeight: "balanced" }],
      [{ classWeight: { 0: 0.5, 1: 3 }, fitIntercept: false }],
      [{ solver: "sgd", learningRate: 0.1, batchSize: Infinity, epochs: 20, tol: 0, Cs: 3 }],
    ])("scores the folds of the repeated rows under %o", (given, shape = (rows) => rows) => {
      const options = { tol: 1e-13, ...given };
      const copied = search(options, repeat(X, weights), repeat(y, weights));
      const weighted = search(options, shape(X), y, weights);
      expect([weighted.C, weighted.Cs]).toEqual([copied.C, copied.Cs]);
      expectClose(weighted.scores, copied.scores, 1e-5);
      expectClose(weighted.coef, copied.coef, 1e-5);
    });

    it("walks the path of the repeated rows", () => {
      const grid = (...data) => regularizationPath(...data).map(({ C }) => C);
      expect(grid(X, y, { sampleWeight: weights })).toEqual(grid(repeat(X, weights), repeat(y, weights)));
    });
  });

  it("shares out counts too large to list with the spread of a random draw", () => {
    const weights = new Float64Array(2000).fill(1e6);
    const targets = { codes: Uint16Array.from(weights, (_, row) => row % 2), weights };
    const folds = [...stratifiedFolds(targets, weights, 2, 5, 0)];
    expect(weights.map((_, row) => sum(folds.map(({ heldOut }) => heldOut[row])))).toEqual(weights);
    for (const { training, heldOut } of folds) {
      expect(training.map((weight, row) => weight + heldOut[row])).toEqual(weights);
      // A binomial share of 1e6 copies has the mean 2e5 and the standard deviation 400.
      const deviation = Math.sqrt(sum(heldOut.map((count) => (count - 2e5) ** 2)) / 2000);
      expect(Math.abs(deviation / 400 - 1)).toBeLessThan(0.06);
    }
  });

  it("keeps rows whole where a weight has a fraction", () => {
    const weights = Float64Array.from(counts).with(0, 37.5);
    const { ofRow } = stratifiedFolds({ codes: Uint16Array.from(alternating), weights }, weights, 2, 5, 0);
    expect([...ofRow].sort()).toEqual([0, 0, 1, 1, 2, 2, 3, 3, 4, 4]);
  });
});

describe("trainTestSplit", () => {
  const X = times(12, (row) => [row]);
  const y = times(12, (row) => row % 3);
  const weights = [5, 0, 90, 1, 0, 2, 30, 0, 1, 7, 0, 11];
  const weightsByRow = (rows, shares) =>
    X.map(([id]) => sum(rows.map(([own], at) => (own === id ? (shares?.[at] ?? 1) : 0))));

  it.each([0.25, 40])("splits the copies as it does the repeated rows, with testSize %d", (testSize) => {
    const copied = trainTestSplit(repeat(X, weights), repeat(y, weights), { testSize });
    const split = trainTestSplit(X, y, { testSize, sampleWeight: weights });
    expect(weightsByRow(split.XTest, split.sampleWeightTest)).toEqual(weightsByRow(copied.XTest));
    expect(weightsByRow(split.XTrain, split.sampleWeightTrain)).toEqual(weightsByRow(copied.XTrain));
    expect(split.XTest).toEqual([...new Set(copied.XTest)]);
    expect(split.yTest).toEqual(split.testIndices.map((row) => y[row]));
  });

  it("shares out counts too large to list", () => {
    const sampleWeight = weights.map((weight) => weight * 1e9);
    const split = trainTestSplit(X, y, { sampleWeight });
    const tested = weightsByRow(split.XTest, split.sampleWeightTest);
    const trained = weightsByRow(split.XTrain, split.sampleWeightTrain);
    expect(tested.map((count, row) => count + trained[row])).toEqual(sampleWeight);
    expect(sum(tested)).toBe(sum(sampleWeight) / 4);
    expectClose(
      tested.map((count) => (4 * count) / 1e9),
      weights,
      1e-3,
    );
  });

  it("keeps rows whole where a weight has a fraction", () => {
    const sampleWeight = weights.map((weight) => weight + 0.5);
    const { testIndices, sampleWeightTest } = trainTestSplit(X, y, { sampleWeight });
    expect(testIndices).toEqual(trainTestSplit(X, y).testIndices);
    expect([...sampleWeightTest]).toEqual(testIndices.map((row) => sampleWeight[row]));
  });
});

describe("the rule for continuous labels", () => {
  const X = times(30, (row) => [row % 7]);
  const y = times(30, (row) => row);

  it("takes classes of one row that stands for many", () => {
    const weights = y.map(() => 3);
    expect(train(X, y, {}, weights).classes).toEqual(train(repeat(X, weights), repeat(y, weights)).classes);
  });

  it("does not count labels of no weight", () => {
    const labels = y.map((row) => (row < 4 ? row % 2 : row + 0.5));
    expect(
      train(
        X,
        labels,
        {},
        y.map((row) => Number(row < 4)),
      ).classes,
    ).toEqual([0, 1]);
  });

  it("counts a row with a fraction once", () => {
    expectRefusal(
      () =>
        train(
          X,
          y,
          {},
          y.map(() => 37.5),
        ),
      RangeError,
      /30 rows: it looks continuous/,
    );
  });
});

describe("records", () => {
  const encodingOf = (model) => [model.toJSON().encoding, model.report.filled, model.report.leftOut];
  const labelsOf = (X) => X.map((_, row) => row % 2);

  it.each([
    ["groups of one row each", times(24, (row) => ({ group: `g${row}x`, arm: "ab"[row % 2] })), () => 20],
    ["gaps and medians", times(9, (row) => ({ age: row % 3 ? row : null })), (row) => row % 5],
    [
      "a word that outweighs the numbers",
      [1, 2, 1, 2, "n.d.", "none"].map((a) => ({ a })),
      (row) => 1 + row ** 2,
    ],
    [
      "values that repeat only without weight",
      times(48, (row) => ({ a: row % 5, id: `p${row % 24}x` })),
      (row) => +(row < 24),
    ],
    [
      "numbers only without weight",
      times(6, (row) => ({ a: row, b: row < 2 ? row : null })),
      (row) => +(row >= 2),
    ],
  ])("encode %s as the repeated rows do", async (_, X, weigh) => {
    const [y, sampleWeight] = [labelsOf(X), times(X.length, weigh)];
    const expected = encodingOf(train(repeat(X, sampleWeight), repeat(y, sampleWeight)));
    expect(encodingOf(train(X, y, {}, sampleWeight))).toEqual(expected);
    const chunks = () =>
      X.map((record, row) => ({ X: [record], y: [y[row]], sampleWeight: [sampleWeight[row]] }));
    expect(encodingOf(await new LogisticRegression().fitStream(chunks))).toEqual(expected);
  });

  it.each([2, 2000, 37.5])("leave out the names of rows of weight %d", (weight) => {
    const X = times(40, (row) => ({
      name: `p${row}x`,
      age: 20 + row,
      ticket: row % 3 ? 900 + row : `PC ${row}`,
    }));
    expect(
      train(
        X,
        labelsOf(X),
        {},
        X.map(() => weight),
      ).featureNames,
    ).toEqual(["age"]);
  });

  it("grow in a later batch as by the repeated rows", () => {
    const first = [
      { port: "S", age: 1 },
      { port: "C", age: 2 },
    ];
    const X = [
      { port: "Q", age: 3, deck: 9 },
      { port: "S", age: null, deck: 1 },
      { port: "C", age: 5, deck: 4 },
    ];
    const [y, sampleWeight] = [
      [0, 1, 0],
      [0, 3, 1],
    ];
    expect(encodingOf(train(first, [0, 1]).partialFit(X, y, { sampleWeight }))).toEqual(
      encodingOf(train(first, [0, 1]).partialFit(repeat(X, sampleWeight), repeat(y, sampleWeight))),
    );
  });
});
