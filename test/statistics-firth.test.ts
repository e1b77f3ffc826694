import { describe, expect, it } from "vitest";
import { LogisticRegression, LogisticRegressionCV, regularizationPath, summarize } from "../src/index.ts";
import { makeData, rounded, toFlat, toSparse } from "./support/generate.ts";
import {
  answerTo,
  expectRatiosNear,
  fitWithSummary,
  pluck,
  study,
  studyRecords,
  studyRows,
} from "./support/statistics.ts";

const X = studyRows("age", "dose", "smoker");
const { y } = study;
const firth = { firth: true };
const coefOf = (model) => [...model.intercept, ...model.coef[0]];

describe.each([
  ["dense", (rows) => rows],
  ["sparse", toSparse],
])("on %s rows, logistf's answer", (_, pack) => {
  it.each([
    ["firth", X, y, {}, {}],
    ["firth, a separating indicator", studyRows("age", "dose", "rare"), y, {}, {}],
    ["firth, 20 rows at 0.9", X.slice(0, 20), y.slice(0, 20), {}, { level: 0.9 }],
    [
      "firth, copies and offset",
      studyRows("age", "dose"),
      y,
      { sampleWeight: study.copies, offset: study.offset },
      {},
    ],
  ])("%s", (name, rows, labels, lines, options) => {
    const { model, summary } = fitWithSummary(pack(rows), labels, firth, lines, options);
    const answer = answerTo(name);
    for (const field of ["coef", "stdError", "ciLow", "ciHigh", "p"])
      expectRatiosNear(pluck(summary, field), answer[field], 1e-6);
    expectRatiosNear(
      [-model.report.objective, summary.likelihoodRatio.statistic],
      [answer.penalised, answer.statistic],
      1e-8,
    );
    expect(model.report.status).toBe("converged");
    expect(summary).toMatchObject({ firth: true, aic: null, likelihoodRatio: { df: rows[0].length } });
  });
});

it("gives a finite slope and interval under complete separation, which the plain summary points to", () => {
  const rows = studyRows("age");
  expect(fitWithSummary(rows, study.old).summary.notes[0]).toMatch(/fit with firth: true/);
  const [, { coef, ciLow, ciHigh }] = fitWithSummary(rows, study.old, firth).summary.terms;
  expectRatiosNear([coef, ciLow, ciHigh], answerTo("firth, complete separation"), 1e-6);
});

it("finds the higher of two maxima, which logistf misses", () => {
  const cells = [-0.541, 1.034, -0.632, 1.832, -0.893, -0.087, -0.813, -1.111];
  const labels = [0, 0, 0, 0, 1, 0, 1, 1];
  const penalised = (intercept, slope) => {
    let [likelihood, total, first, second] = [0, 0, 0, 0];
    for (const [row, x] of cells.entries()) {
      const p = 1 / (1 + Math.exp(-intercept - slope * x));
      likelihood += Math.log(labels[row] ? p : 1 - p);
      [total, first, second] = [total + p * (1 - p), first + p * (1 - p) * x, second + p * (1 - p) * x * x];
    }
    return likelihood + Math.log(total * second - first * first) / 2;
  };
  let highest = -Infinity;
  for (let intercept = -15; intercept < 3; intercept += 0.1)
    for (let slope = -20; slope < 3; slope += 0.1) highest = Math.max(highest, penalised(intercept, slope));
  const { model, summary } = fitWithSummary(
    cells.map((x) => [x]),
    labels,
    firth,
    {},
    {},
  );
  expect(penalised(...coefOf(model))).toBeGreaterThanOrEqual(highest);
  expect(model.report.history.at(-1).loss).toBeCloseTo(model.report.objective, 9);
  expect(pluck(summary, "ciLow")).not.toContain(null);
});

it("adds a half to each cell of a table of counts, with or without an intercept", () => {
  const logOdds = (successes, failures) => Math.log((successes + 0.5) / (failures + 0.5));
  const lines = { trials: [12, 7] };
  const model = new LogisticRegression(firth).fit([[0], [1]], [3, 7], lines);
  expectRatiosNear(coefOf(model), [logOdds(3, 9), logOdds(7, 0) - logOdds(3, 9)], 1e-7);
  const apart = fitWithSummary(
    [
      [1, 0],
      [0, 1],
    ],
    [3, 7],
    { ...firth, fitIntercept: false },
    lines,
  ).summary;
  expectRatiosNear(pluck(apart, "coef"), [logOdds(3, 9), logOdds(7, 0)], 1e-7);
  const ratio = 2 * (7.5 * Math.log(7.5 / 4) + 0.5 * Math.log(0.5 / 4));
  const other = 2 * (3.5 * Math.log(3.5 / 6.5) + 9.5 * Math.log(9.5 / 6.5));
  expect(apart.likelihoodRatio.statistic).toBeCloseTo(ratio + other, 7);
});

it("has one answer in memory, streamed, asynchronous, in float32, on any threads and once saved", async () => {
  const data = makeData({ rows: 5000, cols: 9 });
  const rows = rounded(data.X);
  const model = new LogisticRegression(firth).fit(rows, data.y);
  const chunks = () =>
    [0, 2500].map((at) => ({ X: rows.slice(at, at + 2500), y: data.y.slice(at, at + 2500) }));
  for (const other of [
    await new LogisticRegression(firth).fitStream(chunks),
    new LogisticRegression(firth).fit(toFlat(rows, Float32Array), data.y),
    new LogisticRegression({ ...firth, warmStart: true })
      .fit(rows.slice(0, 300), data.y.slice(0, 300))
      .fit(rows, data.y),
  ])
    expectRatiosNear(coefOf(other), coefOf(model), 1e-7);
  expect(coefOf(await new LogisticRegression({ ...firth, threads: 1 }).fitAsync(rows, data.y))).toEqual(
    coefOf(model),
  );
});

it("saves a model whose objective is below 0", () => {
  const rows = [[0], [1e6], [2e6], [3e6]];
  const { model, summary } = fitWithSummary(rows, [0, 0, 1, 1], firth);
  expect(model.report.objective).toBeLessThan(0);
  expect(summarize(LogisticRegression.fromJSON(JSON.stringify(model)), rows, [0, 0, 1, 1])).toEqual(summary);
});

it("gives a category a baseline, and a constant or copied column no say", () => {
  expect(new LogisticRegression(firth).fit(studyRecords("arm"), y).featureNames).toHaveLength(2);
  const { summary } = fitWithSummary(
    X.map((row) => [...row, 3, 2 * row[1]]),
    y,
    firth,
  );
  expect(pluck(summary, "fault")).toEqual([
    undefined,
    undefined,
    "collinear",
    undefined,
    "constant",
    "collinear",
  ]);
  const sound = (list) => [0, 1, 3].map((at) => list[at]);
  expectRatiosNear(sound(pluck(summary, "ciLow")), sound(answerTo("firth").ciLow), 1e-6);
});

it("gives the intercept its own interval beside a constant column", () => {
  // Two successes of three, and a half for each outcome.
  const penalised = (logOdds) => 2.5 * logOdds - 4 * Math.log1p(Math.exp(logOdds));
  const [{ coef, ciLow, ciHigh }] = fitWithSummary([[1], [1], [1]], [0, 1, 1], firth).summary.terms;
  for (const end of [ciLow, ciHigh])
    expect(2 * (penalised(coef) - penalised(end))).toBeCloseTo(3.841458820694124, 6);
});

it("has the same fit and tests with an indicator for every level", () => {
  const all = study.arm.map((arm, row) => [
    study.age[row],
    ...["a", "b", "c"].map((level) => Number(arm === level)),
  ]);
  const fewer = all.map((row) => row.toSpliced(1, 1));
  const [first, second] = [all, fewer].map((rows) => {
    const { model, summary } = fitWithSummary(rows, y, firth);
    return [
      ...model.predictProba(rows).flat(),
      summary.terms[1].ciLow,
      ...Object.values(summary.likelihoodRatio),
    ];
  });
  expectRatiosNear(first, second, 1e-6);
});

it("gives no inference on other rows, or with sampling weights", () => {
  const other = summarize(new LogisticRegression(firth).fit(X, y), X, study.old);
  const weighted = fitWithSummary(X, y, firth, { sampleWeight: study.survey }).summary;
  for (const summary of [other, weighted]) expect(pluck(summary, "p")).toEqual(Array(4).fill(null));
  expect(other.notes[0]).toMatch(/do not maximise the penalised likelihood/);
  expect(weighted.notes.at(-1)).toMatch(/Nor has Firth's method/);
});

it.each([
  ["C", () => new LogisticRegression({ ...firth, C: 1 })],
  ["bounds", () => new LogisticRegression({ ...firth, bounds: [0, 1] })],
  ["solver", () => new LogisticRegression({ ...firth, solver: "sgd" })],
  ["firth", () => new LogisticRegressionCV(firth)],
  ["firth", () => regularizationPath(X, y, firth)],
  ["firth", () => new LogisticRegression(firth).fit(X, study.three)],
  [
    "firth",
    () =>
      new LogisticRegression(firth).fit(
        X.map((row, at) => [...row, row[0] + 1e-5 * (at % 2)]),
        y,
      ),
  ],
  ["partialFit", () => new LogisticRegression(firth).partialFit(X, y)],
  ["lossAndGradient", () => new LogisticRegression(firth).fit(X, y).lossAndGradient(X, y)],
  ["cluster", () => fitWithSummary(X, y, firth, {}, { cluster: study.clinic })],
  ["robust", () => fitWithSummary(X, y, firth, {}, { robust: true })],
])("refuses by name what has no meaning: %s", (name, attempt) => {
  expect(attempt).toThrow(new RegExp(`^${name}: `));
});
