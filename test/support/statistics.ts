// Standard errors by the textbook formulas, in plain JavaScript, and what the tests of summaries share.

import { readFileSync } from "node:fs";
import { expect } from "vitest";
import { LogisticRegression, summarize } from "../../src/index.ts";
import { train } from "./assertions.ts";
import { times } from "./generate.ts";

export const pluck = (summary, field) => summary.terms.map((term) => term[field]);

export const fitAndSummarize = (X, y, options = {}, summaryOptions = {}) =>
  summarize(train(X, y, { C: Infinity, ...options }, summaryOptions.sampleWeight), X, y, summaryOptions);

/** Null and NaN are near nothing. */
export function expectRatiosNear(actual, expected, tolerance) {
  expect(actual).toHaveLength(expected.length);
  expect(Math.max(...actual.map((value, at) => Math.abs(value / expected[at] - 1)))).toBeLessThan(tolerance);
}

/** Needs labels that are their own class indices. */
export function plainErrors(model, X, y, { fitIntercept = true, classWeight = {}, robust = false } = {}) {
  const rows = X.map((row) => (fitIntercept ? [1, ...row] : row));
  const probabilities = model.predictProba(X);
  const unknowns = model.classes.slice(1).flatMap((code) => rows[0].map((_, column) => [code, column]));
  const sumOverRows = (weigh) =>
    unknowns.map(([k, a]) =>
      unknowns.map(([l, b]) =>
        rows.reduce((sum, x, i) => sum + weigh(probabilities[i], y[i], k, l) * x[a] * x[b], 0),
      ),
    );
  const factor = (label) => classWeight[label] ?? 1;
  const inverse = invert(sumOverRows((p, label, k, l) => factor(label) * p[k] * (Number(k === l) - p[l])));
  if (!robust) return inverse.map((row, at) => Math.sqrt(row[at]));
  const middle = sumOverRows(
    (p, label, k, l) => factor(label) ** 2 * (p[k] - Number(label === k)) * (p[l] - Number(label === l)),
  );
  const dot = (left, right) => left.reduce((sum, value, at) => sum + value * right[at], 0);
  return inverse.map((row) =>
    Math.sqrt(
      dot(
        row,
        middle.map((line) => dot(line, row)),
      ),
    ),
  );
}

function invert(matrix) {
  const size = matrix.length;
  let rows = matrix.map((row, at) => [...row, ...times(size, (column) => Number(column === at))]);
  for (let pivot = 0; pivot < size; pivot++) {
    const unit = rows[pivot].map((value) => value / rows[pivot][pivot]);
    rows = rows.map((row, at) =>
      at === pivot ? unit : row.map((value, column) => value - row[pivot] * unit[column]),
    );
  }
  return rows.map((row) => row.slice(size));
}

const references = JSON.parse(
  readFileSync(new URL("../fixtures/inference-references.json", import.meta.url), "utf8"),
);

/** A small made-up study, by column, and what R or statsmodels makes of it. */
export const study = references.data;
export const answerTo = (name) => references.answers[name].value;
export const studyRows = (...names) => study.y.map((_, row) => names.map((name) => study[name][row]));
export const studyRecords = (...names) =>
  study.y.map((_, row) => Object.fromEntries(names.map((name) => [name, study[name][row]])));

/** `lines` go to both the fit and the summary. */
export function fitWithSummary(X, y, options = {}, lines = {}, summaryOptions = {}) {
  const model = new LogisticRegression({ C: Infinity, ...options }).fit(X, y, lines);
  return { model, summary: summarize(model, X, y, { ...lines, ...summaryOptions }) };
}
