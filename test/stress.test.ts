// Hard problems against the plain float64 optimiser. LOGIT_STRESS sets how many random ones there are of each kind.

import { beforeAll, describe, expect, it, onTestFinished, vi } from "vitest";
import { LogisticRegression } from "../src/index.ts";
import { Objective } from "../src/solver/objective.ts";
import { times } from "./support/generate.ts";
import { expectWithinBounds } from "./support/objective.ts";
import * as plain from "./support/plain.ts";
import { kinds, readRegressions, restoreRegression } from "./support/stress.ts";

beforeAll(() => {
  const warn = vi.spyOn(console, "warn").mockImplementation(() => {});
  return () => warn.mockRestore();
});

/** Returns the status. Descent alone may run out of epochs. */
function expectPromiseKept({ X, y, input, options, sampleWeight, lines, isWide }) {
  // Only wide fits make estimates unasked, and the plain optimiser would take minutes over those.
  const spy = isWide && vi.spyOn(Objective.prototype, "isWide", "get").mockReturnValue(true);
  if (spy) onTestFinished(() => spy.mockRestore());
  const model = new LogisticRegression(options).fit(input, y, { sampleWeight, ...lines });
  const { status } = model.report;
  expectWithinBounds(model, options.bounds);
  if (options.solver === "sgd" && status === "iteration-limit") return status;
  const maySeparate = options.C === Infinity || options.penaltyFactor?.includes(0);
  expect(maySeparate ? ["converged", "separable"] : ["converged"]).toContain(status);
  if (status === "separable" && model.score(input, y, { sampleWeight, ...lines }) === 1) return status;
  expect(plain.gap(plain.problemOf(X, y, options, sampleWeight, lines), plain.modelOf(model))).toBeLessThan(
    1e-6,
  );
  return status;
}

const seeds = (usual) => times(Number(process.env.LOGIT_STRESS ?? usual), (seed) => seed);

it.each(seeds(200))("fits problem %i", (seed) => {
  expectPromiseKept(kinds.plain(seed));
});

it.each(seeds(150))("fits problem %i with trials, offsets, factors and bounds", (seed) => {
  expectPromiseKept(kinds.extended(seed));
});

it.each([246, 1172, 2900])("fits problem %i, whose bounds leave rows far on the wrong side", (seed) => {
  expectPromiseKept(kinds.extended(seed));
});

it("fits a lasso whose step along a flat direction would pass through 0", () => {
  expectPromiseKept(kinds.extended(1622));
});

// The even seeds have dense rows.
it.each(seeds(150))("fits problem %i by estimates", (seed) => {
  expectPromiseKept({ ...(seed % 3 ? kinds.plain : kinds.extended)(2 * seed + 1000), isWide: true });
});

it("proves a lasso whose twin columns are moved far apart and back", () => {
  expectPromiseKept({ ...kinds.plain(3342), isWide: true });
});

describe("descent", () => {
  it.each(seeds(100))("never claims too much on problem %i", (seed) => {
    expectPromiseKept(kinds.descent(seed));
  });

  it("does not take a bias for settled beside a huge penalty that a bound forces", () => {
    expectPromiseKept(kinds.descent(3593));
  });

  // Giving up always would keep the promise too.
  it("ends by its certificate on most problems", () => {
    const statuses = times(20, (seed) => expectPromiseKept(kinds.descent(seed)));
    expect(statuses.filter((status) => status !== "iteration-limit").length).toBeGreaterThan(10);
  });
});

it.each(readRegressions())("still fits $name", (regression) => {
  expectPromiseKept(restoreRegression(regression));
});
