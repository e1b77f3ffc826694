import { describe, expect, it } from "vitest";
import { compare, LogisticRegression, predictInterval } from "../src/index.ts";
import { makeData, toFlat, toSparse } from "./support/generate.ts";
import {
  answerTo,
  expectRatiosNear,
  fitWithSummary,
  study,
  studyRecords,
  studyRows,
} from "./support/statistics.ts";

const X = studyRows("age", "dose", "smoker");
const { y, three, successes, trials, offset } = study;
const summaryOf = (...given) => fitWithSummary(...given).summary;

describe("compare", () => {
  const larger = summaryOf(X, y);
  const smaller = summaryOf(studyRows("smoker"), y);

  it.each([
    ["compare", smaller, larger],
    ["compare", summaryOf(studyRecords("smoker"), y), summaryOf(toSparse(X), y)],
    [
      "compare",
      summaryOf(
        X.map((row) => [5 - 2 * row[2]]),
        y,
      ),
      summaryOf(
        X.map((row) => [...row, row[0]]),
        y,
      ),
    ],
    [
      "compare counts",
      summaryOf(studyRows("dose"), successes, {}, { trials, offset }),
      summaryOf(X, successes, {}, { trials, offset }),
    ],
    ["compare with an offset", summaryOf(studyRows("age"), y, {}, { offset: study.smoker }), larger],
  ])("gives R's anova, whatever the columns are named: %s", (name, first, second) => {
    const { statistic, df, p } = answerTo(name);
    expectRatiosNear(Object.values(compare(first, second)), [statistic, df, p], 1e-6);
  });

  it("tells nested from not on many rows and classes, also by a single cell", () => {
    const data = makeData({ rows: 6000, cols: 4, classes: 3 });
    const whole = summaryOf(data.X, data.y);
    const part = data.X.map((row) => row.slice(2));
    expect(compare(summaryOf(toFlat(part, Float32Array), data.y), whole).df).toBe(4);
    expect(
      compare(summaryOf(part.with(5000, [part[5000][0] + 1, part[5000][1]]), data.y), whole).reason,
    ).toMatch(/not nested/);
  });

  it.each([
    [summaryOf(studyRows("survey"), y), larger, /not nested/],
    [summaryOf(studyRows("age"), y, {}, { offset }), larger, /not nested/],
    [smaller, summaryOf(X, y, { fitIntercept: false }), /not nested/],
    [larger, smaller, /Pass the smaller one first/],
    [larger, larger, /nothing to test/],
    [summaryOf(studyRows("smoker").slice(1), y.slice(1)), larger, /same rows/],
    [summaryOf(studyRows("smoker"), y.toReversed()), larger, /same rows/],
    [summaryOf(studyRows("smoker"), y, {}, { sampleWeight: study.copies }), larger, /same rows/],
    [smaller, summaryOf(X, y, { C: 1 }), /larger model allows no.*penalised/],
    [
      summaryOf(studyRows("smoker"), y, {}, {}, { cluster: study.clinic }),
      larger,
      /smaller model allows no.*independent rows/,
    ],
    [smaller, summaryOf(X, y, { firth: true }), /Firth/],
  ])("gives a reason in place of a test that is not valid (%#)", (first, second, reason) => {
    expect(compare(first, second)).toEqual({
      statistic: null,
      df: null,
      p: null,
      reason: expect.stringMatching(reason),
    });
  });

  it("refuses a copy of a summary", () => {
    expect(() => compare({ ...smaller }, larger)).toThrow(
      /^smaller: expected the result of summarize itself/,
    );
  });
});

describe("predictInterval", () => {
  const flatten = (intervals) => intervals.flatMap(({ probability, low, high }) => [probability, low, high]);
  const first = X.slice(0, 5);

  it.each([
    ["dense", (rows) => rows],
    ["sparse", toSparse],
  ])("gives R's on %s rows", (_, pack) => {
    const plain = fitWithSummary(X, y);
    expectRatiosNear(
      flatten(predictInterval(plain.summary, plain.model, pack(first))),
      answerTo("interval").flat(),
      1e-6,
    );
    const { model, summary } = fitWithSummary(pack(X), successes, {}, { trials, offset }, { level: 0.8 });
    const intervals = predictInterval(summary, model, first, { offset: offset.slice(0, 5) });
    expectRatiosNear(flatten(intervals), answerTo("interval, counts at 0.8").flat(), 1e-6);
    expect(() => predictInterval(summary, model, first)).toThrow(/^offset: /);
    expect(predictInterval(plain.summary, plain.model, [])).toEqual([]);
  });

  it("keeps its digits on a column such as a timestamp", () => {
    const shifted = X.map(([age, ...rest]) => [1e9 + Math.round(10 * age), ...rest]);
    const { model, summary } = fitWithSummary(shifted, y);
    for (const rows of [shifted.slice(0, 5), toSparse(shifted.slice(0, 5))])
      expectRatiosNear(flatten(predictInterval(summary, model, rows)), answerTo("interval").flat(), 1e-6);
  });

  it("gives each of three classes the interval of its share, where a category is all there is", () => {
    const { model, summary } = fitWithSummary(studyRecords("arm"), three);
    const labels = three.filter((_, row) => study.arm[row] === "b");
    const expected = [0, 1, 2].flatMap((code) => {
      const own = labels.filter((label) => label === code).length;
      const others = labels.length - own;
      return [0, -1, 1].map(
        (side) =>
          1 / (1 + (others / own) * Math.exp(-side * 1.959963984540054 * Math.sqrt(1 / own + 1 / others))),
      );
    });
    const intervals = predictInterval(summary, model, [{ arm: "a" }, { arm: "b" }]).slice(3);
    expect(intervals.map((interval) => interval.class)).toEqual([0, 1, 2]);
    expectRatiosNear(flatten(intervals), expected, 1e-6);
  });

  it.each([
    [X, { C: 1 }, /penalised/],
    [studyRows("age", "dose", "rare"), {}, /separation/],
  ])("gives a reason where it would not be valid (%#)", (rows, options, reason) => {
    const { model, summary } = fitWithSummary(rows, y, options);
    expect(predictInterval(summary, model, [rows[1]])).toEqual([
      {
        probability: expect.closeTo(model.predictProba([rows[1]])[0][1], 12),
        low: null,
        high: null,
        reason: expect.stringMatching(reason),
      },
    ]);
  });

  it("takes the model's saved copy, and no other model", () => {
    const { model, summary } = fitWithSummary(X, y);
    const copy = LogisticRegression.fromJSON(JSON.stringify(model));
    expect(predictInterval(summary, copy, first)).toEqual(predictInterval(summary, model, first));
    expect(() => predictInterval(summary, model.fit(X, study.old.toReversed()), first)).toThrow(
      /^summary: expected a summary of this model/,
    );
  });
});

it.each([128, 8192, 32768])("sees that the arm of %i sorted rows is no part of another model", (count) => {
  const labels = Array.from({ length: count }, (_, row) => Number((row * row) % 7 < 2));
  const summaryOf = (cellsOf) =>
    fitWithSummary(
      labels.map((_, row) => cellsOf(row)),
      labels,
    ).summary;
  const arm = (row) => Number(row < count / 2);
  const smaller = summaryOf((row) => [arm(row)]);
  expect(
    compare(
      smaller,
      summaryOf((row) => [row % 2, row % 5]),
    ).reason,
  ).toContain("not nested");
  expect(
    compare(
      smaller,
      summaryOf((row) => [row % 2, 3 * arm(row) - (row % 2)]),
    ).df,
  ).toBe(1);
});

it.each([
  [
    [
      [1, 2],
      [3, Number.NaN],
    ],
    "row 1, column 1",
  ],
  [[[Infinity, 2]], "row 0, column 0"],
  [{ values: [1, 1], indices: [0, 2 ** 30], indptr: [0, 1, 2], rows: 2, cols: 2 }, /indices/],
  [{ values: [1, 1], indices: [0, -1], indptr: [0, 1, 2], rows: 2, cols: 2 }, /indices/],
  [{ values: [1, Number.NaN], indices: [0, 1], indptr: [0, 1, 2], rows: 2, cols: 2 }, "row 1"],
])("refuses an interval for bad cells, case %#", (given, message) => {
  const { model, summary } = fitWithSummary(studyRows("age", "dose"), study.y);
  const { values, indices, indptr } = given;
  const rows = indptr
    ? {
        ...given,
        values: Float64Array.from(values),
        indices: Int32Array.from(indices),
        indptr: Int32Array.from(indptr),
      }
    : given;
  expect(() => predictInterval(summary, model, rows)).toThrow(message);
});
