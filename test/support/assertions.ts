// What the tests of the public API expect of a fit.

import { expect } from "vitest";
import { LogisticRegression } from "../../src/index.ts";
import * as plain from "./plain.ts";

export const train = (X, y, options = {}, sampleWeight = undefined) =>
  new LogisticRegression(options).fit(X, y, { sampleWeight });

/** Checks the model against the plain optimiser, on a problem from `plain.problemOf`. */
export function expectOptimal(model, problem) {
  expect(model.report.status).toBe("converged");
  expect(plain.gap(problem, plain.modelOf(model))).toBeLessThan(1e-6);
}

/** Compares lists, or lists of lists, entry by entry. NaN is close to nothing. */
export function expectClose(actual, expected, tolerance) {
  const shape = (list) => list.map((entry) => entry.length);
  expect(shape(actual)).toEqual(shape(expected));
  const wanted = expected.flat();
  const worst = actual.flat().reduce((most, value, at) => Math.max(most, Math.abs(value - wanted[at])), 0);
  expect(worst).toBeLessThan(tolerance);
}

/** Expects an error of exactly this kind, whose message matches. */
export function expectRefusal(action, Kind, message) {
  let error: Error | undefined;
  try {
    action();
  } catch (thrown) {
    error = thrown;
  }
  expect(error?.message ?? "nothing was thrown").toMatch(message);
  expect(error?.constructor).toBe(Kind);
}

export const supportSize = ({ coef }) => coef.flat().filter((weight) => weight !== 0).length;
