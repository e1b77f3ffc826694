// Frequencies and sampling weights. The errors are from R, with sandwich 3.1.3, after
// m <- glm(y ~ x, quasibinomial, weights = w, epsilon = 1e-14): sandwich(m), and vcov(m, dispersion = 1).

import { expect, it } from "vitest";
import { expectRefusal, train } from "./support/assertions.ts";
import { makeData, times } from "./support/generate.ts";
import { readCells } from "./support/published.ts";
import { dataFolder } from "./support/reference.ts";
import { expectRatiosNear, fitAndSummarize, plainErrors, pluck } from "./support/statistics.ts";

const X = times(8, (row) => [row + 1]);
const y = [0, 0, 1, 0, 1, 0, 1, 1];
const weights = [37.5, 12, 80.25, 5, 61, 44.5, 9, 23];
const SANDWICH = [1.737372701819, 0.420614852325];
const summarizeWith = (options) => fitAndSummarize(X, y, {}, { sampleWeight: weights, ...options });

it("takes weights with fractions as sampling weights", () => {
  const summary = summarizeWith({});
  expectRatiosNear(pluck(summary, "stdError"), SANDWICH, 1e-8);
  expect(summary).toMatchObject({
    weightKind: "sampling",
    robust: true,
    observations: 8,
    aic: null,
    bic: null,
    likelihoodRatio: { p: null },
    notes: [expect.stringContaining('weightKind: "frequency"'), expect.stringContaining("robust ones")],
  });
});

it.each([1e-9, 4, 1e9])("gives the same errors for sampling weights %d times as large", (factor) => {
  const sampleWeight = weights.map((weight) => weight * factor);
  expectRatiosNear(
    pluck(summarizeWith({ sampleWeight, weightKind: "sampling" }), "stdError"),
    SANDWICH,
    1e-8,
  );
});

it("gives sampling weights no plain errors", () => {
  expect(pluck(summarizeWith({ robust: false }), "stdError")).toEqual([null, null]);
});

it("takes fractions as frequencies when told to", () => {
  const summary = summarizeWith({ weightKind: "frequency" });
  expectRatiosNear(pluck(summary, "stdError"), [0.2902765312583, 0.0666776933015], 1e-8);
  expect(summary).toMatchObject({ observations: 272.25, notes: [] });
});

it("says that it takes whole numbers as frequencies, where that matters", () => {
  expect(summarizeWith({ sampleWeight: weights.map(Math.ceil) })).toMatchObject({
    weightKind: "frequency",
    robust: false,
    notes: [expect.stringContaining('weightKind: "sampling"')],
  });
  expect(summarizeWith({ sampleWeight: y.map((_, row) => Math.sign(row)) }).notes).toEqual([]);
});

it("multiplies sampling weights and class weights, with three classes", () => {
  const data = makeData({ rows: 150, cols: 2, classes: 3 });
  const sampleWeight = data.y.map((label) => [0.5, 2.5, 1][label]);
  const classWeight = { 0: 0.5, 1: 2.5, 2: 4 };
  const model = train(data.X, data.y, { C: Infinity, classWeight });
  expectRatiosNear(
    pluck(fitAndSummarize(data.X, data.y, { classWeight: { 2: 4 } }, { sampleWeight }), "stdError"),
    plainErrors(model, data.X, data.y, { classWeight, robust: true }),
    1e-7,
  );
});

it("refuses another kind", () => {
  expectRefusal(() => summarizeWith({ weightKind: "survey" }), RangeError, /^weightKind: .*"sampling"/);
});

it.skipIf(!dataFolder)("agrees with R on admissions weighted by 50 times the rank", () => {
  const rows = readCells("ucla-binary.csv")
    .slice(1)
    .map((cells) => cells.map(Number));
  const summary = fitAndSummarize(
    rows.map(([, gre, gpa]) => [gre, gpa]),
    rows.map(([admit]) => admit),
    {},
    { sampleWeight: rows.map((row) => 50 * row[3]), weightKind: "sampling" },
  );
  expectRatiosNear(pluck(summary, "stdError"), [1.12951941614806, 0.00114350804366, 0.358021538843], 1e-8);
});
