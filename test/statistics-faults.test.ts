// Where a number would not be valid, it is null, and a note says why.

import { describe, expect, it } from "vitest";
import { LogisticRegression, summarize } from "../src/index.ts";
import { train } from "./support/assertions.ts";
import { makeData, times, toFlat, toSparse } from "./support/generate.ts";
import { readCells } from "./support/published.ts";
import { dataFolder } from "./support/reference.ts";
import { expectRatiosNear, fitAndSummarize, pluck } from "./support/statistics.ts";

const NO_TESTS = { aic: null, bic: null, likelihoodRatio: { statistic: null, df: null, p: null } };
const namesWith = (summary, fault) =>
  summary.terms.filter((term) => term.fault === fault).map(({ name }) => name);
const numbersOf = (summary, names) =>
  summary.terms.filter(({ name }) => names.includes(name)).flatMap(({ coef, stdError }) => [coef, stdError]);

function expectNoInference(summary, reason) {
  const fields = ["stdError", "z", "p", "ciLow", "ciHigh"];
  expect(new Set(fields.flatMap((field) => pluck(summary, field)))).toEqual(new Set([null]));
  expect(summary).toMatchObject(NO_TESTS);
  expect(summary.notes[0]).toMatch(reason);
  expect(String(summary)).not.toMatch(/NaN|null\s*$|undefined|std\. error/m);
}

describe.each([2, 3])("with %i classes", (classes) => {
  const { X, y } = makeData({ rows: 300, cols: 3, classes });
  const sound = fitAndSummarize(X, y);
  const adding = (make) => X.map((row, at) => [...row, ...make(row, at)]);

  it.each([{ C: 1 }, { C: 0.1, l1Ratio: 1 }])(
    "a penalty of %o leaves coefficients and likelihood",
    (options) => {
      const model = train(X, y, options);
      const summary = summarize(model, X, y);
      expectNoInference(summary, /penalised.*p-values.*C: Infinity/);
      const logLikelihood = model.predictLogProba(X).reduce((sum, logs, row) => sum + logs[y[row]], 0);
      expect(summary.logLikelihood).toBeCloseTo(logLikelihood, 9);
      expect(pluck(summary, "coef")).not.toContain(null);
    },
  );

  it("other rows than those fitted have no inference", () => {
    const model = train(X.slice(0, 200), y.slice(0, 200), { C: Infinity });
    expectNoInference(summarize(model, X, y), /do not maximise.*fitted to/);
  });

  it("a fit that was stopped has none", () => {
    expectNoInference(fitAndSummarize(X, y, { onProgress: () => false }), /ended as "stopped"/);
  });

  it("descent is judged by where it ended", () => {
    const short = { solver: "sgd", learningRate: 1e-3, epochs: 2, tol: 0 };
    expectNoInference(fitAndSummarize(X, y, short), /Gradient descent/);
    const long = fitAndSummarize(X, y, { solver: "sgd", tol: 1e-12 });
    expectRatiosNear(pluck(long, "stdError"), pluck(sound, "stdError"), 1e-5);
  });

  it("a constant column changes nothing else", () => {
    const summary = fitAndSummarize(
      adding(() => [7]),
      y,
    );
    const others = ["(Intercept)", "x0", "x1", "x2"];
    expect(summary.notes).toEqual([expect.stringMatching(/^Constant.*: x3\.$/)]);
    expectRatiosNear(
      [...numbersOf(summary, others), summary.aic],
      [...numbersOf(sound, others), sound.aic],
      1e-8,
    );
  });

  it.each([toFlat, toSparse])("collinear columns are named, and the others keep their numbers", (convert) => {
    const summary = fitAndSummarize(convert(adding(([a, , c]) => [1e4 * (a - 2 * c)])), y);
    const others = ["(Intercept)", "x1"];
    expect(summary.notes).toEqual([expect.stringMatching(/^Collinear columns: x0, x2, x3\./)]);
    expect(new Set(numbersOf(summary, ["x0", "x2", "x3"]))).toEqual(new Set([null]));
    expectRatiosNear(
      [...numbersOf(summary, others), summary.bic],
      [...numbersOf(sound, others), sound.bic],
      1e-8,
    );
    expect(summary.likelihoodRatio.df).toBe(sound.likelihoodRatio.df);
  });

  it("an indicator for every level is collinear with the intercept", () => {
    const summary = fitAndSummarize(
      adding((_, at) => times(3, (level) => Number(at % 3 === level))),
      y,
    );
    expect(summary.notes).toEqual([expect.stringMatching(/^Collinear columns: x3, x4, x5, \(Intercept\)\./)]);
  });

  it("columns that differ by a part in a billion are not taken for equal", () => {
    const summary = fitAndSummarize(
      adding(([a], at) => [a + 1e-9 * Math.sin(at)]),
      y,
    );
    expectNoInference(summary, /^Nearly collinear columns: x0, x3\./);
  });

  it.each([false, true])("quasi-separation leaves the fit of the other rows, with robust %s", (robust) => {
    const isMarked = (at) => y[at] === 1 && at % 9 === 0;
    const summary = fitAndSummarize(
      adding((_, at) => [Number(isMarked(at))]),
      y,
      {},
      { robust },
    );
    const rest = fitAndSummarize(X, y, {}, { robust, sampleWeight: y.map((_, at) => Number(!isMarked(at))) });
    const others = ["(Intercept)", "x0", "x1", "x2"];
    expect(summary.notes[0]).toMatch(/^Quasi-complete separation, by x3:/);
    expect(namesWith(summary, "separated")).toEqual(times(classes - 1, () => "x3"));
    expectRatiosNear(numbersOf(summary, others), numbersOf(rest, others), 1e-6);
  });

  it("complete separation names only the columns that it needs", () => {
    const cut = (score) => Math.min(classes - 1, Number(score > -0.4) + Number(score > 0.4));
    const summary = fitAndSummarize(
      X,
      X.map(([a, , c]) => cut(a + c)),
    );
    expectNoInference(summary, /^Complete separation, by x0, x2:/);
    expect(new Set([...pluck(summary, "coef"), ...pluck(summary, "oddsRatio"), summary.deviance])).toEqual(
      new Set([null]),
    );
  });
});

it("finds a quasi-separation that no single column shows", () => {
  const { X, y } = makeData({ rows: 300, cols: 2 });
  const twins = X.map(([a, b], at) => [a, b, a + (y[at] === 1 && at % 7 === 0 ? 1 : 0)]);
  const summary = fitAndSummarize(twins, y);
  expect(namesWith(summary, "separated")).toEqual(["x0", "x2"]);
  expect(summary.notes).toHaveLength(1);
});

it("keeps the inference of many rows beside a few that are separated", () => {
  const { X, y } = makeData({ rows: 400_000, cols: 10, correlation: 0.8, seed: 10 });
  const marked = X.map((row, at) => [...row, Number(y[at] === 1 && at % 97 === 0)]);
  expect(fitAndSummarize(toFlat(marked), y).notes).toEqual([
    expect.stringMatching(/^Quasi-complete separation, by x10:/),
    expect.stringMatching(/on its own.*x10/),
  ]);
}, 30_000);

it("does not take rows that are perfectly wrong for separated", () => {
  const given = { coef: [[200]], intercept: [0], classes: [0, 1] };
  const model = LogisticRegression.fromCoefficients(given, { C: Infinity });
  expectNoInference(summarize(model, [[0], [0], [1], [1]], [0, 1, 0, 1]), /do not maximise/);
});

describe.skipIf(!dataFolder)("real data, from LOGIT_DATA", () => {
  const summarizeFile = (file) => {
    const cells = readCells(file);
    return fitAndSummarize(
      cells.map((row) => row.slice(0, -1).map(Number)),
      cells.map((row) => row.at(-1)),
    );
  };

  it("ionosphere has one separating column and one constant", () => {
    const summary = summarizeFile("ionosphere.csv");
    expect(namesWith(summary, "separated")).toEqual(["(Intercept)", "x0"]);
    expect(namesWith(summary, "constant")).toEqual(["x1"]);
  });

  it("iris has setosa apart by either petal measure", () => {
    expect(summarizeFile("iris.csv").notes[1]).toMatch(/"Iris-setosa" from the other classes.*: x2, x3\.$/);
  });

  it("sonar is completely separated", () => expectNoInference(summarizeFile("sonar.csv"), /^Complete/));

  it("spambase has probabilities that round to 0 and 1, but no separation", () => {
    expect(summarizeFile("spambase.data").notes).toEqual([]);
  });
});
