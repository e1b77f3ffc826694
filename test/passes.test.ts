// A fit's cost in passes over the data is the same on every machine, so a slower solver shows here without a timer.

import { describe, expect, it } from "vitest";
import { LogisticRegression } from "../src/index.ts";
import { train } from "./support/assertions.ts";
import { makeData, toSparse } from "./support/generate.ts";
import { fits } from "./support/objective.ts";
import { dataFolder, readData, referenceFits } from "./support/reference.ts";

// Newton's method takes some six steps of two passes each on a well-posed problem.
const WELL_POSED = 15;
/** Nearly separable rows take twice the steps, and so does polishing a fit that has no penalty. */
const SLOW = 30;
const BUDGETS = {
  "wdbc.data": SLOW,
  "spambase.data": 35,
  "iris.csv": 20,
  "wine.csv": SLOW,
  "agaricus.txt.train": 25,
  "letterdata.csv": SLOW,
  "optdigits.tra": 60,
  "magic04.data": 20,
  a9a: 20,
};

const usual = ({ C }) => (C === Infinity ? SLOW : WELL_POSED);

it.each(fits)("keeps to its budget on $name", ({ X, y, options, lines }) => {
  expect(new LogisticRegression(options).fit(X, y, lines).report.passes).toBeLessThanOrEqual(usual(options));
});

const passesOf = (X, y) => train(X, y).report.passes;

it.each([
  ["dense rows", 2, (X) => X],
  ["sparse rows", 2, toSparse],
  ["many classes", 4, (X) => X],
])("is not slowed much by uneven units, with more columns than rows: %s", (_, classes, toInput) => {
  const { X, y } = makeData({ rows: 100, cols: 4000, classes });
  const uneven = X.map((row) => row.map((x, j) => x * 10 ** ((j % 5) / 2 - 1)));
  expect(passesOf(toInput(uneven), y)).toBeLessThan(2 * passesOf(toInput(X), y));
});

describe("real data", () => {
  if (!dataFolder) it.skip("needs LOGIT_DATA to name the folder that holds reference.json");
  for (const reference of referenceFits()) {
    it(`keeps to its budget on ${reference.name}`, () => {
      const { X, y } = readData(reference);
      const budget = Math.max(usual(reference.options), BUDGETS[reference.file] ?? 0);
      expect(train(X, y, reference.options).report.passes).toBeLessThanOrEqual(budget);
    });
  }
});
