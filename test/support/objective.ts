// Other libraries' optima under trials, offsets, standardizing, penalty factors and bounds.

import { expect } from "vitest";
import { readFixture } from "./fixtures.ts";
import * as plain from "./plain.ts";

const references = JSON.parse(readFixture("objective-references.json"), (_, value) =>
  value === "Infinity" || value === "-Infinity" ? Number(value) : value,
);

export const { data } = references;

export const fits = references.fits.map((fit) => {
  const lines = Object.fromEntries(
    Object.entries(fit.fitOptions).map(([key, line]) => [key, data[line] ?? line]),
  );
  return { ...fit, X: data[fit.X], y: data[fit.y], lines };
});

export const fitNamed = (name) => fits.find((fit) => fit.name === name);

export const problemOf = ({ X, y, options, lines }) =>
  plain.problemOf(X, y, options, lines.sampleWeight, lines);

/** The rows that `rows` lists, with their share of each line. */
export function takeRows({ X, y, lines }, rows) {
  const take = (line) => (typeof line === "number" ? line : rows.map((row) => line[row]));
  return {
    X: take(X),
    y: take(y),
    ...Object.fromEntries(Object.entries(lines).map(([key, line]) => [key, take(line)])),
  };
}

export function expectWithinBounds({ coef }, bounds = []) {
  const isOutside = (weight, column) => weight < bounds[column]?.[0] || weight > bounds[column]?.[1];
  expect(coef.flatMap((row) => row.filter(isOutside))).toEqual([]);
}

/** The objective is recomputed in plain float64, and the reference's zeros and active bounds must be met exactly. */
export function expectReference(model, fit) {
  const { bounds } = fit.options;
  const value = plain.objective(problemOf(fit), plain.modelOf(model));
  expect(model.report.status).toBe("converged");
  expect(value / fit.objective - 1).toBeLessThan(1e-6);
  expect(value / fit.objective - 1).toBeGreaterThan(-1e-10);
  expect(Math.abs(model.report.objective / value - 1)).toBeLessThan(1e-6);
  expectWithinBounds(model, bounds);
  const onKinks = (coef) =>
    fit.coef.map((row, k) => row.map((w, j) => (w === 0 || bounds?.[j].includes(w) ? coef[k][j] : "free")));
  expect(onKinks(model.coef)).toEqual(onKinks(fit.coef));
}
