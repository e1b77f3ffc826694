// The problems of the stress test: random ones, and those that once failed.

import { readFileSync, writeFileSync } from "node:fs";
import { gunzipSync, gzipSync } from "node:zlib";
import { extendProblem, makeHardProblem, rounded, toFlat, toSparse } from "./generate.ts";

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

const file = new URL("../fixtures/stress-regressions.json.gz", import.meta.url);
const INFINITIES = ["Infinity", "-Infinity"];

/** Problems that once broke a solver. They are kept as data, so that a change to the generator cannot lose them. */
export function readRegressions() {
  const text = gunzipSync(readFileSync(file)).toString();
  return JSON.parse(text, (_, value) => (INFINITIES.includes(value) ? Number(value) : value));
}

/** Adds a problem from `kinds` to the regressions. Nine digits settle a float32. */
export function keepRegression(name, { input, X, ...rest }) {
  const isFloat32 = (input.data ?? input.values) instanceof Float32Array;
  const cells = isFloat32 ? X.map((row) => row.map((cell) => Number(cell.toPrecision(9)))) : X;
  const all = [...readRegressions(), { name, isFloat32, isSparse: "indptr" in input, cells, ...rest }];
  const text = JSON.stringify(all, (_, value) =>
    value === Infinity || value === -Infinity ? String(value) : value,
  );
  writeFileSync(file, gzipSync(text, { level: 9 }));
}

export function restoreRegression({ isFloat32, isSparse, cells, ...rest }) {
  const X = isFloat32 ? rounded(cells) : cells;
  return { ...rest, X, input: (isSparse ? toSparse : toFlat)(X, isFloat32 ? Float32Array : Float64Array) };
}
