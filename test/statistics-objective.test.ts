// Summaries of fits with counts, offsets, bounds, penalty factors and a chosen positive class.

import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { LogisticRegression, summarize } from "../src/index.ts";
import { expectRatiosNear, pluck } from "./support/statistics.ts";

const { data, summaries } = JSON.parse(
  readFileSync(new URL("fixtures/objective-references.json", import.meta.url), "utf8"),
  (_, value) => (value === "Infinity" ? Infinity : value),
);
const { X, labels, successes, trials, offset } = data;
const fitTightly = (rows, y, options = {}, lines = {}) =>
  new LogisticRegression({ C: Infinity, tol: 1e-12, ...options }).fit(rows, y, lines);
const summaryOf = (rows, y, options = {}, lines = {}, more = {}) =>
  summarize(fitTightly(rows, y, options, lines), rows, y, { ...lines, ...more });

describe("R's glm", () => {
  // R's own weights are not copies: only its count of observations differs.
  const cases = summaries.filter(({ name }) => !name.includes("prior weights"));
  it.each(cases)("$name", ({ y, options, fitOptions, ...r }) => {
    const lines = Object.fromEntries(Object.entries(fitOptions).map(([key, name]) => [key, data[name]]));
    const summary = summaryOf(X, data[y], options, lines);
    expectRatiosNear(pluck(summary, "stdError"), r.stdError, 1e-6);
    expectRatiosNear(
      [summary.deviance, summary.nullDeviance, summary.logLikelihood, summary.aic, summary.bic],
      [r.deviance, r.nullDeviance, r.logLik, r.aic, r.bic],
      1e-9,
    );
    expect(summary.observations).toBe(r.observations);
    expect(summary.likelihoodRatio.df).toBe(r.dfNull - r.dfResidual);
    expect(summary.likelihoodRatio.statistic).toBeCloseTo(r.nullDeviance - r.deviance, 6);
  });
});

describe("counts", () => {
  it("have the errors and McFadden's R² of their single trials", () => {
    const singles = X.flatMap((row, at) =>
      Array.from({ length: trials[at] }, (_, k) => [row, +(k < successes[at])]),
    );
    const long = summaryOf(
      singles.map(([row]) => row),
      singles.map(([, label]) => label),
    );
    const short = summaryOf(X, successes, {}, { trials });
    expectRatiosNear(
      [...pluck(short, "stdError"), short.mcFaddenR2],
      [...pluck(long, "stdError"), long.mcFaddenR2],
      1e-6,
    );
  });

  it("have one score for each row in robust errors", () => {
    // With one indicator and no intercept, the sandwich is √Σ(k − np)² / Σ np(1 − p), and here p is 0.4.
    const summary = summaryOf(
      [[1], [1], [1]],
      [1, 6, 1],
      { fitIntercept: false },
      { trials: [5, 10, 5] },
      { robust: true },
    );
    expect(summary.terms[0].stdError).toBeCloseTo(Math.sqrt(1 + 4 + 1) / (20 * 0.24), 7);
  });

  it("do not take a row with both outcomes for a separated one", () => {
    const rows = [
      [0, 0],
      [1, 0],
      [2, 0],
      [3, 0],
      [1, 1],
      [2, 1],
    ];
    const { notes } = summaryOf(rows, [1, 2, 4, 4, 5, 5], {}, { trials: 5 });
    expect(notes.at(-1)).toMatch(/One column separates 1 from 0 on its own, ties aside: x1\.$/);
  });
});

it("gives soft labels robust errors, a deviance and no likelihood", () => {
  const summary = summaryOf([[1], [1], [1]], [0.1, 0.6, 0.5], { fitIntercept: false }, { trials: 1 });
  expect(summary.terms[0].stdError).toBeCloseTo(Math.sqrt(0.09 + 0.04 + 0.01) / (3 * 0.24), 7);
  const part = (y) => 2 * (y * Math.log(y / 0.4) + (1 - y) * Math.log((1 - y) / 0.6));
  expect(summary.deviance).toBeCloseTo(part(0.1) + part(0.6) + part(0.5), 9);
  expect(summary).toMatchObject({
    robust: true,
    logLikelihood: null,
    nullLogLikelihood: null,
    aic: null,
    mcFaddenR2: null,
  });
  expect(summary.likelihoodRatio.p).toBeNull();
  expect(summary.notes).toEqual([expect.stringMatching(/^Soft labels.*no likelihood/)]);
});

it("asks for the offsets that the model was fitted with", () => {
  expect(() => summarize(fitTightly(X, labels, {}, { offset }), X, labels)).toThrow(
    /^offset: expected each row's/,
  );
});

describe("bounds", () => {
  const free = fitTightly(X, labels).coef[0];
  const cap = free[1] - 0.3;
  const others = X.map((row) => row.toSpliced(1, 1));
  const asOffset = summaryOf(others, labels, {}, { offset: X.map((row) => cap * row[1]) });

  it("leave no error on a bound, and the others those of a fit with that term as an offset", () => {
    const summary = summaryOf(X, labels, { bounds: { x1: [-Infinity, cap] } });
    expect(summary.terms[2]).toMatchObject({ coef: cap, stdError: null, p: null, fault: "on bound" });
    expectRatiosNear(pluck(summary, "stdError").toSpliced(2, 1), pluck(asOffset, "stdError"), 1e-6);
    expect(summary).toMatchObject({ aic: null, bic: null, likelihoodRatio: { p: null } });
    expect(summary.nullDeviance).toBe(summaryOf(X, labels).nullDeviance);
    expect(summary.notes).toEqual([expect.stringMatching(/on a bound have no standard error: x1\./)]);
  });

  it("that are equal fix a coefficient, which is then no parameter", () => {
    const summary = summaryOf(X, labels, { bounds: { x1: [cap, cap] } });
    expect(summary.aic).toBeCloseTo(asOffset.aic, 7);
    expect(summary.likelihoodRatio.p).toBeNull();
    const dropped = summaryOf(X, labels, { bounds: { x1: [0, 0] } });
    expect(dropped.likelihoodRatio.p).toBeCloseTo(summaryOf(others, labels).likelihoodRatio.p, 9);
  });

  it("change nothing where they are not reached", () => {
    const summary = summaryOf(X, labels, { bounds: [-50, 50] });
    expectRatiosNear(pluck(summary, "stdError"), pluck(summaryOf(X, labels), "stdError"), 1e-6);
    expect(summary.notes).toEqual([]);
  });

  it("are no optimum where a coefficient would gain by leaving", () => {
    const { coef, intercept, classes } = fitTightly(X, labels, { bounds: { x1: [-Infinity, cap] } });
    const model = LogisticRegression.fromCoefficients(
      { coef, intercept, classes },
      { C: Infinity, bounds: { x1: [cap, Infinity] } },
    );
    const summary = summarize(model, X, labels);
    expect(pluck(summary, "stdError")).toEqual(Array(6).fill(null));
    expect(summary.notes[0]).toMatch(/do not maximise the likelihood/);
  });

  it("that stop a separating column leave the intercept its error", () => {
    const summary = summaryOf([[-2], [-1], [1], [2]], [0, 0, 1, 1], { bounds: [-1, 1] });
    const curvature = (score) => 1 / (2 + 2 * Math.cosh(score));
    expect(summary.terms[0].stdError).toBeCloseTo(1 / Math.sqrt(2 * curvature(1) + 2 * curvature(2)), 7);
    expect(summary.terms[1].fault).toBe("on bound");
  });
});

it.each([0, 1])("takes penalty factors of 0 for no penalty, with l1Ratio %d", (l1Ratio) => {
  const summary = summaryOf(X, labels, { C: 1, l1Ratio, penaltyFactor: [0, 0, 0, 0, 0] });
  expectRatiosNear(pluck(summary, "stdError"), pluck(summaryOf(X, labels), "stdError"), 1e-6);
  expect(summaryOf(X, labels, { C: 1, penaltyFactor: [0, 0, 0, 0, 1] }).aic).toBeNull();
});

it.each([
  [labels, {}],
  [successes, { trials }],
])("follows the positive class", (y, lines) => {
  const [plain, flipped] = [{}, { positive: 0 }].map((options) =>
    summaryOf(X, y, options, lines, { robust: true }),
  );
  expectRatiosNear(
    pluck(flipped, "z"),
    pluck(plain, "z").map((z) => -z),
    1e-5,
  );
  expect(flipped.deviance).toBeCloseTo(plain.deviance, 8);
  expect(String(flipped)).toMatch(/^Log odds of 0 against 1/);
});
