// The random hard problems of the stress test, and the promise that each fit must keep.

import { extendProblem, makeHardProblem } from "./generate.ts";

const variants = [{}, { isSparse: true }, { l1Ratio: 1 }, { l1Ratio: 0.5, isSparse: true }];
const descents = [
  {},
  { batchSize: Infinity },
  { optimizer: "momentum" },
  { batchSize: 7, init: "uniform" },
  { optimizer: "adam" },
];

/** Every eleventh is large enough for sampled starts and Hessians. */
const hard = (seed) => makeHardProblem(seed, seed % 11 === 10 ? 300_000 : 20_000, variants[seed % 4]);

export const kinds = {
  plain: hard,
  extended: (seed) => extendProblem(seed, hard(seed)),
  descent(seed) {
    const small = makeHardProblem(seed, 3000, variants[seed % 4]);
    const problem = seed % 3 ? extendProblem(seed, small) : small;
    return { ...problem, options: { ...problem.options, solver: "sgd", ...descents[seed % 5] } };
  },
};
