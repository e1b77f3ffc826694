// What the comparisons share: the real packages, the data and the clock.

import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { median, timeMs } from "../native/measure.js";

/** The originals are installed once, for the tests. */
export const requireOriginal = createRequire(new URL("../../test/adapters/package.json", import.meta.url));

export const isSmokeTest = process.argv.includes("--smoke");

/** The lines of a real data file, split; undefined without LOGIT_DATA. */
export function readTable(file, separator) {
  if (!process.env.LOGIT_DATA) {
    console.log(`Skipped ${file}: LOGIT_DATA is not set.`);
    return undefined;
  }
  const lines = readFileSync(join(process.env.LOGIT_DATA, file), "utf8").trim().split(/\r?\n/);
  return lines.map((line) => line.split(separator));
}

export function medianMilliseconds(work, repeats) {
  return median(Array.from({ length: isSmokeTest ? 1 : repeats }, () => timeMs(work)));
}

export const rounded = (number) => Number(number.toPrecision(3));

/** Independent columns of unit variance, with labels from a logistic model whose scores have standard deviation 2. */
export function synthetic(rows, cols, Numbers) {
  let state = 1;
  const uniform = () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
  const draw = () => (uniform() - 0.5) * Math.sqrt(12);
  const weights = Array.from({ length: cols }, () => (2 * draw()) / Math.sqrt(cols));
  const data = new Numbers(rows * cols);
  const y = new Int32Array(rows);
  for (let row = 0; row < rows; row++) {
    let score = 0;
    for (let column = 0; column < cols; column++) {
      data[row * cols + column] = draw();
      score += weights[column] * data[row * cols + column];
    }
    y[row] = Number(uniform() < 1 / (1 + Math.exp(-score)));
  }
  return { X: { data, rows, cols }, y };
}

export function toColumns({ data, rows, cols }) {
  const column = (index) => new data.constructor(rows).map((_, row) => data[row * cols + index]);
  return Object.fromEntries(Array.from({ length: cols }, (_, index) => [`x${index}`, column(index)]));
}
