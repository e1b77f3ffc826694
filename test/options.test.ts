// No option is ignored, and no fit undoes a later one.

import { describe, expect, it } from "vitest";
import * as logit from "../src/index.ts";
import Ml from "../src/ml/index.ts";
import { LogisticRegressionClassifier } from "../src/natural/index.ts";
import { toONNX } from "../src/onnx/index.ts";
import { toSQL } from "../src/sql/index.ts";
import { expectRefusal, train } from "./support/assertions.ts";
import { makeData } from "./support/generate.ts";

const { LogisticRegression, LogisticRegressionCV } = logit;
const { X, y } = makeData({ rows: 60, cols: 3 });
const flipped = y.map((label) => 1 - label);
const model = train(X, y);
const search = new LogisticRegressionCV({ Cs: 2 }).fit(X, y);
const chances = model.predictProba(X);
const stray = { stray: 1 };

describe("an unknown option", () => {
  const summary = logit.summarize(model, X, y);
  const functions = {
    accuracy: [y, y],
    averagePrecision: [y, chances],
    bestThreshold: [y, chances],
    brierScore: [y, chances],
    crossValidate: [model, X, y],
    evaluate: [model, X, y],
    explain: [model, X[0]],
    precisionRecallCurve: [y, chances],
    calibrationCurve: [y, chances],
    confusionMatrix: [y, y],
    errorRate: [y, y],
    logLoss: [y, chances],
    makeMoons: [],
    regularizationPath: [X, y],
    rocAuc: [y, chances],
    rocCurve: [y, chances],
    summarize: [model, X, y],
    compare: [summary, summary],
    marginalEffects: [summary, model, X],
    predictInterval: [summary, model, X],
    trainTestSplit: [X, y],
  };
  const methods = {
    decisionFunction: [X],
    fit: [X, y],
    fitAsync: [X, y],
    fitStream: [() => [{ X, y }]],
    lossAndGradient: [X, y],
    partialFit: [X, y],
    predict: [X],
    predictLogProba: [X],
    predictOne: [X[0]],
    predictProba: [X],
    predictTop: [X, 1],
    score: [X, y],
    toJSON: [],
  };
  const expectRefused = (call) => expect(async () => call()).rejects.toThrow('unknown option "stray"');

  it.each(Object.entries(logit))("is refused by %s", (name, entry) =>
    expectRefused(() => (/^[A-Z]/.test(name) ? new entry(stray) : entry(...functions[name], stray))),
  );

  it.each(
    [model, search].flatMap((own) =>
      Object.keys(methods).flatMap((name) => (own[name] ? [[name, own]] : [])),
    ),
  )("is refused by the method %s, case %#", (name, own) =>
    expectRefused(() => own[name](...methods[name], stray)),
  );

  const ml = new Ml({ numSteps: 1 });
  ml.train(X, y);
  const natural = new LogisticRegressionClassifier();
  it.each([
    () => LogisticRegression.fromJSON(model.toJSON(), stray),
    () => LogisticRegressionCV.fromJSON(search.toJSON(), stray),
    () => LogisticRegression.fromCoefficients({ coef: [1], classes: [0, 1] }, stray),
    () => LogisticRegression.fromCoefficients({ coef: [1], classes: [0, 1], ...stray }),
    () => new LogisticRegression(Object.create(stray)),
    () => new LogisticRegression({ solver: "sgd", init: { coef: [1], ...stray } }),
    () => new LogisticRegression().fitStream(() => [{ X, y, ...stray }]),
    () => toONNX(model, stray),
    () => toSQL(model, { dialect: "sqlite", table: "rows", ...stray }),
    () => new Ml(stray),
    () => Ml.load(ml.toJSON(), stray),
    () => ml.train(X, y, stray),
    () => ml.predict(X, stray),
    () => ml.classifiers[0].predict(X, stray),
    () => natural.setOptions(stray),
    () => natural.addDocument("a", "b", stray),
    () => natural.train(stray),
    () => natural.classify("a", stray),
  ])("is refused by %s", expectRefused);

  it("is sent to the constructor if it belongs there", () => {
    expectRefusal(() => model.predict(X, { threshold: 0.2 }), TypeError, /"threshold".*constructor/);
    expectRefusal(() => model.fit(X, y, { C: 2 }), TypeError, /"C".*constructor/);
  });

  it("cannot hide in something that is not a plain object", async () => {
    expectRefusal(() => model.predict(X, 0.2), TypeError, /^predict options/);
    expectRefusal(() => new LogisticRegression(new Map([["C", 2]])), TypeError, /a Map/);
    await expect(model.fitAsync(X, y, AbortSignal.abort())).rejects.toThrow(/plain object/);
  });

  it("is not what map or JSON.stringify passes", () => {
    const { models } = JSON.parse(JSON.stringify({ models: [model, model] }));
    const [, restored] = models.map(LogisticRegression.fromJSON);
    expect([X, X].map(restored.predictProba, restored)).toEqual([chances, chances]);
    expect([{ ...ml.toJSON(), savedAt: 1 }].map(Ml.load)[0].predict(X)).toEqual(ml.predict(X));
  });
});

describe("an assignment", () => {
  // Function bodies are not in strict mode, like most CommonJS programs.
  const assign = new Function("model", "name", "model[name] = 0.2");

  it.each([
    ...["threshold", "C", "classWeight", "coef", "classes"].map((name) => [name, model]),
    ...["threshold", "C", "Cs", "folds", "scores"].map((name) => [name, search]),
  ])("to %s is refused, case %#", (name, own) =>
    expectRefusal(() => assign(own, name), TypeError, /cannot be assigned/),
  );

  it("to a subclass's own properties works", () => {
    class Named extends LogisticRegression {
      name = "first";
    }
    const named = Object.assign(new Named().fit(X, y), { name: "second", version: 2 });
    expect([named.name, named.version, named.coef]).toEqual(["second", 2, model.coef]);
  });
});

describe.each([
  ["fitAsync", () => new LogisticRegression(), (own) => own.fitAsync(X, y)],
  ["fitStream", () => new LogisticRegression(), (own) => own.fitStream(() => [{ X, y }])],
  ["cross-validation", () => new LogisticRegressionCV({ Cs: 2 }), (own) => own.fitAsync(X, y)],
])("a running %s", (_, make, start) => {
  it.each(["fit", "partialFit", "fitAsync"].filter((name) => make()[name]))(
    "gives way to a later %s",
    async (name) => {
      const own = make();
      const [resolved] = await Promise.all([start(own), own[name](X, flipped)]);
      expect(resolved).toBe(own);
      expect(own.toJSON()).toEqual((await make()[name](X, flipped)).toJSON());
    },
  );

  it("stands if the later fit fails", async () => {
    const own = make();
    const running = start(own);
    expect(() => own.fit(X, [])).toThrow(RangeError);
    expect((await running).toJSON()).toEqual((await start(make())).toJSON());
  });
});
