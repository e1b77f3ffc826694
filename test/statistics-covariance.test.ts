import { describe, expect, it } from "vitest";
import { makeData, toFlat, toSparse } from "./support/generate.ts";
import { answerTo, expectRatiosNear, fitWithSummary, pluck, study, studyRows } from "./support/statistics.ts";

const X = studyRows("age", "dose", "smoker");
const { y, three, successes, trials, offset, clinic: cluster } = study;
const summaryOf = (...given) => fitWithSummary(...given).summary;

describe.each([
  ["dense", X],
  ["sparse", toSparse(X)],
])("the covariance of %s rows", (_, rows) => {
  it.each([
    ["covariance", y, {}, {}],
    ["robust", y, {}, { robust: true }],
    ["robust counts", successes, { trials, offset }, { robust: true }],
    ["clustered", y, {}, { cluster }],
    ["clustered counts", successes, { trials, offset }, { cluster }],
    ["clustered survey", y, { sampleWeight: study.survey }, { cluster: cluster.map((code) => `c${code}`) }],
    ["clustered copies", y, { sampleWeight: study.copies }, { cluster: BigInt64Array.from(cluster, BigInt) }],
    ["three classes", three, {}, {}],
    ["three classes, clustered", three, {}, { cluster }],
  ])("is the peer's: %s", (name, labels, lines, options) => {
    const summary = summaryOf(rows, labels, {}, lines, options);
    expectRatiosNear(summary.covariance.flat(), answerTo(name).flat(), 1e-6);
    expect(pluck(summary, "stdError")).toEqual(summary.covariance.map((row, at) => Math.sqrt(row[at])));
  });
});

it.each([
  ["vif", y, {}],
  ["vif, no intercept", y, { fitIntercept: false }],
  ["three classes, vif", three, {}],
])("gives the peer's %s", (name, labels, options) => {
  const { vif, terms } = summaryOf(X, labels, options, {}, { robust: true });
  expectRatiosNear(vif.slice(-3), answerTo(name), 1e-6);
  expect(vif.map((factor) => factor === null)).toEqual(terms.map((term) => term.name === "(Intercept)"));
});

it("has no covariance or inflation for a term without an estimate, or under a penalty", () => {
  const { covariance, vif } = summaryOf(
    X.map((row) => [...row, 3]),
    y,
  );
  expect([...covariance[4], ...covariance.map((row) => row[4]), vif[4]]).toEqual(Array(11).fill(null));
  expectRatiosNear(vif.slice(1, 4), answerTo("vif"), 1e-6);
  expect(summaryOf(X, y, { C: 1 })).toMatchObject({ covariance: null, vif: Array(4).fill(null) });
});

describe("clusters", () => {
  // Copies of a row in one cluster add nothing. Clusters of 2,500 rows span whole chunks.
  it.each([
    [2, 1500, 7],
    [3, 1500, 7],
    [2, 40, 2500],
  ])(
    "of copies have the robust errors of the rows, for %d classes, %d rows and %d copies",
    (classes, rows, copies) => {
      const data = makeData({ rows, cols: 3, classes, signal: 0.5 });
      const robust = pluck(summaryOf(data.X, data.y, {}, {}, { robust: true }), "stdError");
      const sorted = Array.from({ length: rows * copies }, (_, at) => Math.floor(at / copies));
      for (const [names, pack] of [
        [sorted, toFlat],
        [sorted.map((_, at) => at % rows), toSparse],
      ]) {
        const [many, labels] = [pack(names.map((row) => data.X[row])), names.map((row) => data.y[row])];
        const summary = summaryOf(many, labels, { tol: 1e-12 }, {}, { cluster: names });
        expectRatiosNear(
          pluck(summary, "stdError"),
          robust.map((error) => error * Math.sqrt(rows / (rows - 1))),
          1e-6,
        );
      }
    },
  );

  it("leave out the tests that need independent rows, and count only where they have weight", () => {
    const sampleWeight = cluster.map((code) => Number(code !== 3));
    const summary = summaryOf(X, y, {}, { sampleWeight }, { cluster });
    expect(summary).toMatchObject({ clusters: 13, robust: true, aic: null, likelihoodRatio: { p: null } });
    expect(String(summary)).toMatch(/clustered s\.e\..*allow for 13 clusters\. With so few/s);
  });

  it("that are no more than the parameters give a reason", () => {
    const summary = summaryOf(X, y, {}, {}, { cluster: cluster.map((code) => code % 4) });
    expect([summary.covariance, ...pluck(summary, "p")]).toEqual(Array(5).fill(null));
    expect(summary.notes).toEqual([expect.stringMatching(/^Too few clusters: 4, for 4 parameters/)]);
  });

  it("are the rows themselves in robust errors, so two rows of counts are too few", () => {
    const summary = summaryOf([[0], [1]], [20, 30], {}, { trials: 50 }, { robust: true });
    expect(summary.covariance).toBeNull();
    expect(summary.notes).toEqual([
      expect.stringMatching(/^Too few rows for robust errors: 2, for 2 parameters/),
    ]);
  });

  it.each([
    [{ cluster: cluster.slice(1) }, /^cluster: expected 90/],
    [{ cluster: cluster.with(5, null) }, /^cluster.*row 5/],
    [{ cluster: cluster.with(5, Number.NaN) }, /^cluster.*row 5/],
    [{ cluster: cluster.with(5, "3") }, /^cluster.*row 5.*a number, like those before/],
    [{ cluster: cluster.map(String).with(5, "") }, /^cluster.*row 5/],
    [{ cluster, robust: false }, /^robust: expected true beside cluster/],
  ])("are checked (%#)", (options, message) => {
    expect(() => summaryOf(X, y, {}, {}, options)).toThrow(message);
  });
});
