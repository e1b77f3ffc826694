// Random hard problems against the plain float64 optimiser. LOGIT_STRESS sets how many.

import { expect, it } from "vitest";
import { LogisticRegression } from "../src/index.ts";
import { makeHardProblem, times } from "./support/generate.ts";
import * as plain from "./support/plain.ts";

const count = Number(process.env.LOGIT_STRESS ?? 200);
const variants = [{}, { isSparse: true }, { l1Ratio: 1 }, { l1Ratio: 0.5, isSparse: true }];
const problems = [
  // Every eleventh is large enough for sampled starts and Hessians.
  ...times(count, (seed) => [seed, seed % 11 === 10 ? 300_000 : 20_000, variants[seed % 4]]),
  // These defeat simpler stopping rules and simpler lasso steps.
  ...[280, 325, 339, 558, 717, 947, 1616, 1887, 1958, 4083].map((seed) => [seed, 20_000, {}]),
  ...[73, 104, 202, 325, 391].map((seed) => [seed, 20_000, { l1Ratio: 1 }]),
  // Off-centre twins that differ only by their rounding.
  [499, 20_000, { isSparse: true }],
  [861, 3000, {}],
  // Twins among close columns, near twins under a lasso, old means in the ridge's bound, and classes that drift together.
  ...[947, 2630, 6440, 1983, 2631, 6751, 6917, 19_029, 7045].map((seed) => [
    seed,
    20_000,
    variants[seed % 4],
  ]),
];

it.each(problems)(
  "fits problem %i, of up to %i cells, %j",
  { timeout: 60_000 },
  (seed, mostCells, variant) => {
    const { X, y, input, options, sampleWeight } = makeHardProblem(seed, mostCells, variant);
    const model = new LogisticRegression(options).fit(input, y, { sampleWeight });
    expect(options.C === Infinity ? ["converged", "separable"] : ["converged"]).toContain(
      model.report.status,
    );
    if (model.report.status === "separable" && model.score(input, y, { sampleWeight }) === 1) return;
    expect(plain.gap(plain.problemOf(X, y, options, sampleWeight), plain.modelOf(model))).toBeLessThan(1e-6);
  },
);
