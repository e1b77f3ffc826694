import { describe, expect, it } from "vitest";
import { LogisticRegression } from "../src/index.ts";
import { expectClose, expectOptimal, train } from "./support/assertions.ts";
import { makeData, times, toFlat } from "./support/generate.ts";
import * as plain from "./support/plain.ts";

const two = makeData({ rows: 200, cols: 5, skew: 1 });
const three = makeData({ rows: 200, cols: 5, classes: 3, skew: 1 });
const BOTH = [
  { name: "two classes", ...two },
  { name: "three classes", ...three },
];
const sampleWeight = times(200, (row) => 0.5 + (row % 4));
const MATRIX_METHODS = ["predictProba", "predictLogProba", "decisionFunction"];
const sum = (list) => list.reduce((total, value) => total + value, 0);

describe("labels", () => {
  it.each([
    ["numbers, sorted by value", [2, 10]],
    ["−1 and 1", [-1, 1]],
    ["fractions", [0.25, 1.5]],
    ["booleans", [false, true]],
    ["strings", ["ham", "spam"]],
    ["digits as strings", ["10", "2"]],
    ["the empty string", ["", "x"]],
    ["names that every object has", ["__proto__", "constructor", "toString"]],
  ])("takes and returns %s", (_, classes) => {
    const { X, y } = classes.length === 2 ? two : three;
    const rename = (codes) => codes.map((code) => classes[code]);
    const model = train(X, rename(y));
    expect(model.classes).toEqual(classes);
    expect(model.predict(X)).toEqual(rename(train(X, y).predict(X)));
  });

  it("sorts the classes, whichever comes first", () => {
    const y = three.y.map((code) => ["c", "a", "b"][code]);
    expect(train(three.X, y).classes).toEqual(["a", "b", "c"]);
  });

  it.each([Uint8Array, Int32Array, Float32Array, Float64Array, BigInt64Array])("takes a %o", (Kind) => {
    const y = Kind.from(three.y, Kind === BigInt64Array ? BigInt : Number);
    expect(train(three.X, y).toJSON()).toEqual(train(three.X, three.y).toJSON());
  });

  it("takes the second class as the positive one", () => {
    expect(train([[1], [-1]], ["yes", "no"]).coef[0][0]).toBeGreaterThan(0);
  });

  it("fits many whole-number classes that recur", () => {
    const { X, y } = makeData({ rows: 600, cols: 2, classes: 30 });
    expectOptimal(train(X, y), plain.problemOf(X, y));
  });
});

describe.each(BOTH)("with $name", ({ X, y }) => {
  const classCount = new Set(y).size;
  const outputCount = classCount === 2 ? 1 : classCount;

  describe("fit", () => {
    it.each([{}, { C: 0.01 }, { C: Infinity }, { fitIntercept: false }, { classWeight: "balanced" }])(
      "reaches the optimum with %o",
      (options) => expectOptimal(train(X, y, options), plain.problemOf(X, y, options)),
    );

    describe.each(["plain", "momentum", "adam"])("by %s descent", (optimizer) => {
      it.each([32, Infinity])("converges with batchSize %d", (batchSize) => {
        expectOptimal(train(X, y, { solver: "sgd", optimizer, batchSize }), plain.problemOf(X, y));
      });
    });

    it("returns the model itself", () => {
      const model = new LogisticRegression();
      expect(model.fit(X, y)).toBe(model);
    });

    it("has a row of coefficients and an intercept for each output", () => {
      const { coef, intercept } = train(X, y);
      expect([coef.map((row) => row.length), intercept.length]).toEqual([
        times(outputCount, () => 5),
        outputCount,
      ]);
    });

    it.each(["auto", "sgd"])("keeps the intercept at 0 on request, by %s", (solver) => {
      expect(train(X, y, { solver, fitIntercept: false }).intercept).toEqual(times(outputCount, () => 0));
    });

    it("reports the objective that it reached", () => {
      const model = train(X, y, { C: 0.3 }, sampleWeight);
      const problem = plain.problemOf(X, y, { C: 0.3 }, sampleWeight);
      expect(model.report.objective).toBeCloseTo(plain.objective(problem, plain.modelOf(model)), 9);
    });

    it.each(["auto", "sgd"])("gives equal bits for equal input, by %s", (solver) => {
      expect(train(X, y, { solver }).toJSON()).toEqual(train(X, y, { solver }).toJSON());
    });

    it("shuffles differently under another seed", () => {
      const descend = (seed) => train(X, y, { solver: "sgd", epochs: 1, tol: 0, seed }).coef;
      expect(descend(1)).not.toEqual(descend(2));
    });
  });

  describe("weights", () => {
    const timesSecond = (weights) => weights.map((weight, row) => weight * (y[row] === 1 ? 4 : 1));

    it("weighs rows", () => {
      expectOptimal(train(X, y, {}, sampleWeight), plain.problemOf(X, y, {}, sampleWeight));
    });

    it.each([{ 1: 4 }, new Map([[1, 4]])])("weighs classes by %o", (classWeight) => {
      expectOptimal(train(X, y, { classWeight }), plain.problemOf(X, y, {}, timesSecond(y.map(() => 1))));
    });

    it("multiplies class and sample weights", () => {
      const model = train(X, y, { classWeight: { 1: 4 } }, sampleWeight);
      expectOptimal(model, plain.problemOf(X, y, {}, timesSecond(sampleWeight)));
    });

    it("balances the classes by their total sample weight", () => {
      const totals = times(classCount, (code) => sum(sampleWeight.filter((_, row) => y[row] === code)));
      const balanced = sampleWeight.map(
        (weight, row) => (weight * sum(totals)) / classCount / totals[y[row]],
      );
      expectOptimal(
        train(X, y, { classWeight: "balanced" }, sampleWeight),
        plain.problemOf(X, y, {}, balanced),
      );
    });

    it("weighs a class named __proto__, and gives toString no inherited weight", () => {
      const named = y.map((code) => ["A", "__proto__", "toString"][code]);
      const model = train(X, named, { classWeight: JSON.parse('{ "__proto__": 4 }') });
      expect(model.coef).toEqual(train(X, y, { classWeight: { 1: 4 } }).coef);
    });
  });

  describe("outputs", () => {
    const model = train(X, y);
    const logs = X.map((row) => plain.logProbabilities(plain.modelOf(model), row));
    const likeliest = logs.map((row) => row.indexOf(Math.max(...row)));
    const hits = y.map((label, row) => (label === likeliest[row] ? 1 : 0));

    it("gives X·coefᵀ + intercept as the decision function", () => {
      const scores = X.map((row) =>
        model.coef.map((weights, k) => plain.dot(row, weights) + model.intercept[k]),
      );
      expectClose(model.decisionFunction(X), scores, 1e-13);
    });

    it("gives a probability for each class", () => {
      const probabilities = logs.map((row) => row.map(Math.exp));
      expectClose(model.predictProba(X), probabilities, 1e-13);
    });

    it("gives their logarithms", () => expectClose(model.predictLogProba(X), logs, 1e-13));

    it("predicts the likeliest class", () => expect(model.predict(X)).toEqual(likeliest));

    it("scores by accuracy", () => expect(model.score(X, y)).toBeCloseTo(sum(hits) / y.length, 12));

    it("scores by weighted accuracy", () => {
      expect(model.score(X, y, { sampleWeight })).toBeCloseTo(
        plain.dot(hits, sampleWeight) / sum(sampleWeight),
        12,
      );
    });

    it.each(MATRIX_METHODS)("answers a flat matrix with a flat one in %s", (method) => {
      expect(model[method](toFlat(X))).toEqual(toFlat(model[method](X)));
    });

    it.each(MATRIX_METHODS)("returns memory of the caller's own from %s", (method) => {
      const { data } = model[method](toFlat(X));
      expect(data.buffer).toBeInstanceOf(ArrayBuffer);
      expect(data.buffer.byteLength).toBe(data.byteLength);
    });

    it("predicts a row alone as it does among others", () => {
      expect(model.predictProba([X[77]])).toEqual([model.predictProba(X)[77]]);
    });

    it("predicts nothing for no rows", () => expect(model.predict([])).toEqual([]));

    it("lets nobody change the coefficients in place", () => {
      expect(() => model.coef[0].fill(0)).toThrow(TypeError);
    });
  });

  describe("lossAndGradient", () => {
    const at = {
      coef: times(outputCount, (k) => times(5, (column) => Math.sin(column + 3 * k))),
      intercept: times(outputCount, (k) => 0.4 - k),
    };
    function expectExact({ loss, gradient }, problem, coefficients) {
      expect(loss).toBeCloseTo(plain.objective(problem, plain.modelOf(coefficients)), 9);
      expectClose(plain.modelOf(gradient), plain.gradient(problem, plain.modelOf(coefficients)), 1e-9);
    }

    it.each([{}, { C: 0.1 }, { C: Infinity }, { classWeight: "balanced" }])(
      "needs no fit at given coefficients, with %o",
      (options) => {
        expectExact(
          new LogisticRegression(options).lossAndGradient(X, y, at),
          plain.problemOf(X, y, options),
          at,
        );
      },
    );

    it("weighs rows", () => {
      const result = new LogisticRegression().lossAndGradient(X, y, { ...at, sampleWeight });
      expectExact(result, plain.problemOf(X, y, {}, sampleWeight), at);
    });

    it("has no slope along an intercept that is not fitted", () => {
      const options = { fitIntercept: false };
      const result = new LogisticRegression(options).lossAndGradient(X, y, { coef: at.coef });
      expectExact(result, plain.problemOf(X, y, options), { ...at, intercept: at.intercept.map(() => 0) });
    });

    it("defaults to the fitted coefficients", () => {
      const model = train(X.slice(0, 50), y.slice(0, 50));
      expectExact(model.lossAndGradient(X, y), plain.problemOf(X, y), model);
    });

    it("takes a batch that holds only one of the fitted classes", () => {
      const model = train(X, y);
      expectExact(model.lossAndGradient([X[1]], [1]), { X: [X[1]], codes: [1] }, model);
    });
  });

  describe("warm start", () => {
    const [firstX, firstY] = [X.slice(0, 100), y.slice(0, 100)];

    it("reaches the optimum of the new data", () => {
      expectOptimal(train(firstX, firstY, { warmStart: true }).fit(X, y), plain.problemOf(X, y));
    });

    it("needs at most one iteration from the optimum", () => {
      expect(train(X, y, { warmStart: true }).fit(X, y).report.iterations).toBeLessThanOrEqual(1);
    });

    it("carries descent on from where it stopped", () => {
      const options = { solver: "sgd", learningRate: 0.1, shuffle: false, tol: 0 };
      const resumed = train(X, y, { ...options, epochs: 3, warmStart: true }).fit(X, y);
      expectClose(plain.modelOf(resumed), plain.modelOf(train(X, y, { ...options, epochs: 6 })), 1e-12);
    });

    it("is off by default", () => {
      expect(train(firstX, firstY).fit(X, y).toJSON()).toEqual(train(X, y).toJSON());
    });
  });
});

describe("the softmax", () => {
  it.each(["auto", "sgd"])("has intercepts that sum to zero, by %s", (solver) => {
    expect(sum(train(three.X, three.y, { solver }).intercept)).toBeCloseTo(0, 12);
  });

  it("leaves out a class that has no weight", () => {
    const weights = three.y.map((label) => (label === 1 ? 0 : 1));
    expect(train(three.X, three.y, {}, weights).classes).toEqual([0, 2]);
  });
});

describe("threshold", () => {
  const { X, y } = two;

  it.each([0, 0.2, 0.5, 0.9, 1])("predicts the positive class where p ≥ %d", (threshold) => {
    const model = train(X, y, { threshold });
    expect(model.predict(X)).toEqual(model.predictProba(X).map(([, p]) => (p >= threshold ? 1 : 0)));
  });

  it("counts a probability equal to it as positive", () => {
    const thresholds = train(X, y)
      .predictProba(X)
      .map(([, p]) => p);
    const predicted = times(50, (row) => train(X, y, { threshold: thresholds[row] }).predict([X[row]])[0]);
    expect(predicted).toEqual(times(50, () => 1));
  });

  it("leaves the coefficients alone", () =>
    expect(train(X, y, { threshold: 0.9 }).coef).toEqual(train(X, y).coef));

  it("applies to the reported error rate", () => {
    const model = train(X, y, { threshold: 0.1 });
    expect(model.report.history.at(-1).errorRate).toBeCloseTo(1 - model.score(X, y), 12);
  });
});

describe.each([
  { solver: "auto" },
  { solver: "sgd" },
  { solver: "sgd", learningRate: 0.05, epochs: 5, tol: 0 },
])("onProgress, with %o", (options) => {
  const { X, y } = two;
  const fitWith = (onProgress) => train(X, y, { ...options, onProgress });
  const stopAtSecond = ({ iteration }) => iteration < 2;

  it("is called once for each iteration, from 1", () => {
    const seen = [];
    const { report } = fitWith(({ iteration }) => seen.push(iteration));
    expect(seen).toEqual(times(report.iterations, (index) => index + 1));
  });

  it("sees what the history records", () => {
    const seen = [];
    expect(fitWith((progress) => seen.push(progress)).report.history).toEqual(seen);
  });

  it("stops the fit by returning false", () => {
    expect(fitWith(stopAtSecond).report).toMatchObject({ status: "stopped", iterations: 2 });
  });

  it("does not stop it by returning 0", () =>
    expect(fitWith(() => 0).report).toEqual(fitWith(undefined).report));

  it("describes the weights just reached", () => {
    const model = fitWith(stopAtSecond);
    expect(model.report.history[1]).toEqual({
      iteration: 2,
      loss: expect.closeTo(plain.objective(plain.problemOf(X, y), plain.modelOf(model)), 9),
      errorRate: expect.closeTo(1 - model.score(X, y), 12),
    });
  });

  describe("when it throws", () => {
    function interrupt() {
      let isArmed = false;
      const model = fitWith(() => {
        if (isArmed) throw new Error("enough");
      });
      isArmed = true;
      expect(() => model.fit(three.X, three.y)).toThrow("enough");
      isArmed = false;
      return model;
    }

    it("leaves the previous model", () => expect(interrupt().toJSON()).toEqual(fitWith(undefined).toJSON()));

    it("leaves later fits unharmed", () => {
      const expected = fitWith(undefined).toJSON();
      expect(interrupt().fit(X, y).toJSON()).toEqual(expected);
    });
  });

  it("may fit and use another model, even one that grows the memory", () => {
    const large = makeData({ rows: 20_000, cols: 30 });
    const useOther = () => train(large.X, large.y).predictProba(large.X.slice(0, 9));
    const inner = [];
    const outer = fitWith(({ iteration }) => void (iteration <= 2 && inner.push(useOther())));
    expect(outer.toJSON()).toEqual(fitWith(undefined).toJSON());
    expect(inner).toEqual(times(2, useOther));
  });

  it("sees the previous fit in its own model", () => {
    let during: unknown;
    let look = () => {};
    const model = fitWith(() => look());
    const before = model.predictProba(X);
    look = () => {
      during = model.predictProba(X);
    };
    model.fit(three.X, three.y);
    expect(during).toEqual(before);
  });
});

describe.each(["auto", "sgd"])("inputs, by %s", (solver) => {
  const { X, y } = three;
  /** A view whose neighbours would spoil any fit that read them. */
  function offsetView(Kind, values) {
    const view = new Kind(values.length + 6).fill(1e30).subarray(3, -3);
    view.set(values);
    return view;
  }
  const outcome = (matrix, labels = y, weights = undefined) => {
    const model = train(matrix, labels, { solver }, weights);
    return [model.toJSON(), model.predictProba(matrix)];
  };

  describe.each([Float32Array, Float64Array])("in a %o", (Kind) => {
    it("takes a flat view with an offset", () => {
      const flat = toFlat(X, Kind);
      expect(outcome({ ...flat, data: offsetView(Kind, flat.data) })).toEqual(outcome(flat));
    });

    it("takes row views with an offset", () => {
      expect(outcome(X.map((row) => offsetView(Kind, row)))).toEqual(outcome(X.map((row) => Kind.from(row))));
    });

    it("takes labels and weights with an offset", () => {
      expect(outcome(X, offsetView(Kind, y), offsetView(Kind, sampleWeight))).toEqual(
        outcome(X, y, sampleWeight),
      );
    });
  });

  it.each([Int8Array, Uint8Array, Int16Array, Uint32Array])("reads a %o as float64", (Kind) => {
    const whole = X.map((row) => row.map((value) => Math.round(20 + 3 * value)));
    expect(outcome(toFlat(whole, Kind))).toEqual(outcome(toFlat(whole)));
  });

  it.each([
    ["rows", X],
    ["flat float64", toFlat(X)],
    ["flat float32", toFlat(X, Float32Array)],
  ])("changes none of them, given %s", (_, matrix) => {
    const given = {
      matrix,
      labels: Uint16Array.from(y, (label) => 2 - label),
      weights: Float64Array.from(sampleWeight),
      options: { solver, classWeight: { 1: 3 } },
    };
    const before = structuredClone(given);
    const model = train(matrix, given.labels, given.options, given.weights);
    for (const method of ["predict", ...MATRIX_METHODS]) model[method](matrix);
    for (const method of ["score", "lossAndGradient"])
      model[method](matrix, given.labels, { sampleWeight: given.weights });
    expect(given).toEqual(before);
  });
});

it("takes the gradient of a batch of one class, given the classes", () => {
  const at = { coef: [0, 0], classes: [0, 1] };
  const { loss, gradient } = new LogisticRegression().lossAndGradient([[1, 2]], [1], at);
  expect(loss).toBeCloseTo(Math.LN2, 14);
  expect(gradient).toEqual({ coef: [[-0.5, -1]], intercept: [-0.5] });
});
