// What the adapters' sections share.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { realFile } from "./cache.js";

/** The originals are installed once, for the tests. */
export const requireOriginal = createRequire(new URL("../test/adapters/package.json", import.meta.url));

/** The lines of a real data file, split. */
export function readTable(file, separator) {
  const lines = readFileSync(realFile(file), "utf8").trim().split(/\r?\n/);
  return lines.map((line) => line.split(separator));
}

export function toColumns({ data, rows, cols }) {
  const column = (index) => new data.constructor(rows).map((_, row) => data[row * cols + index]);
  return Object.fromEntries(Array.from({ length: cols }, (_, index) => [`x${index}`, column(index)]));
}
