// A long fit of float64 rows reads a float32 copy for a while. None of that may show in the result.

import { afterEach, expect, it, vi } from "vitest";
import { LogisticRegression } from "../src/index.ts";
import { Precision } from "../src/kernel/precision.ts";
import { makeData } from "./support/generate.ts";
import * as plain from "./support/plain.ts";

afterEach(() => vi.restoreAllMocks());

const { X: near, y } = makeData({ rows: 1500, cols: 250, classes: 12, signal: 6, correlation: 0.9 });

it.each([
  ["ordinary columns", 0],
  ["columns whose detail float32 could not hold", 1e7],
])("ends in float64 on %s", { timeout: 30_000 }, (_, offset) => {
  const narrow = vi.spyOn(Precision.prototype, "lower");
  const X = near.map((row) => row.map((value) => value + offset));
  const model = new LogisticRegression().fit(X, y);
  expect([narrow.mock.calls.length, model.report.status]).toEqual([1, "converged"]);

  const unshifted = X.map((row) => row.map((value) => value - offset));
  const weights = plain.modelOf(model).map((row) =>
    row.with(
      -1,
      row.slice(0, -1).reduce((sum, w) => sum + w * offset, row.at(-1)),
    ),
  );
  const problem = plain.problemOf(unshifted, y);
  const slopes = plain.gradient(problem, weights).flat();
  expect(Math.abs(model.report.objective / plain.objective(problem, weights) - 1)).toBeLessThan(1e-10);
  expect(plain.dot(slopes, slopes) / 2 / model.report.objective).toBeLessThan(1.1e-6);
});
