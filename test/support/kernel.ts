// Sets the kernel to work on a plain problem, without the classifier.

import { readMatrix } from "../../src/data/rows.ts";
import { Design } from "../../src/kernel/design.ts";
import { MemoryReducer } from "../../src/kernel/reducer.ts";
import { Workspace } from "../../src/kernel/workspace.ts";
import { Draws, makeData, rounded, times, toFlat, toSparse } from "./generate.ts";

export const precisions = [
  { name: "float32", Kind: Float32Array, tolerance: 3e-6 },
  { name: "float64", Kind: Float64Array, tolerance: 1e-13 },
  { name: "sparse float32", Kind: Float32Array, tolerance: 3e-6, isSparse: true },
  { name: "sparse float64", Kind: Float64Array, tolerance: 1e-13, isSparse: true },
];

export function withWorkspace(work) {
  const workspace = new Workspace({ threads: 1, keepsRows: true });
  try {
    return work(workspace);
  } finally {
    workspace.close();
  }
}

/** Calls `work` with a random weighted problem and model, on memory that was first filled with NaN. */
export function withChunks(
  { rows, cols, classes, Kind, isSparse, residentBytes = 2 ** 24, signal = 1 },
  work,
) {
  const draws = new Draws(rows * 1000 + cols);
  // Zeros are scattered, and fill whole lines of every third column.
  const X = rounded(makeData({ rows, cols }).X).map((row, i) =>
    row.map((x, j) => ((j % 3 === 2 && i < 32) || draws.chance(0.3) ? 0 : x)),
  );
  const codes = times(rows, () => Math.floor(draws.uniform() * classes));
  const weights = times(rows, (row) => (row % 5 === 4 ? 0 : 0.5 + (row % 3)));
  const model = rounded(
    times(classes === 2 ? 1 : classes, () =>
      times(cols + 1, () => (signal * draws.normal()) / Math.sqrt(cols)),
    ),
  );
  return withWorkspace((workspace) => {
    workspace.free(workspace.vector(2 ** 17).fill(Number.NaN));
    const matrix = readMatrix("X", (isSparse ? toSparse : toFlat)(X, Kind));
    const targets = {
      classCount: classes,
      codes: Uint16Array.from(codes),
      weights: Float64Array.from(weights),
    };
    const data = new MemoryReducer(new Design(workspace, matrix, classes, { residentBytes }), targets);
    const probe = { model: workspace.vector(model.flat().length), negligible: 0 };
    probe.model.set(model.flat());
    return work({
      workspace,
      data,
      probe,
      model,
      problem: { X, codes, weights, classCount: classes, C: Infinity },
    });
  });
}

/** The largest difference, as a share of the largest expected value. NaN if there is one. */
export function difference(actual, expected) {
  if (actual.length !== expected.length) return Number.NaN;
  const largest = (values) => values.reduce((most, value) => Math.max(most, Math.abs(value)), 0);
  return (
    largest(Array.from(actual, (value, index) => value - expected[index])) /
    (largest(Array.from(expected)) || 1)
  );
}
