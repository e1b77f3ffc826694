// Seeded data that is mostly zeros, and ways to write it that a tidy program would not.

import { Draws, makeData, times } from "./generate.ts";

/** Rows in full, of which about `density` is not 0. Every eleventh row is empty. */
export function makeThinData({ density = 0.15, ...shape }) {
  const { X, y } = makeData({ signal: 6, ...shape });
  const draws = new Draws(77);
  return { X: X.map((row, i) => row.map((x) => (i % 11 !== 10 && draws.chance(density) ? x : 0))), y };
}

/** Compressed sparse rows from a list of [column, value] pairs for each row, exactly as given. */
export function fromEntries(rows, cols) {
  const indptr = [0];
  for (const row of rows) indptr.push(indptr.at(-1) + row.length);
  return {
    values: Float64Array.from(rows.flat(), ([, value]) => value),
    indices: Int32Array.from(rows.flat(), ([column]) => column),
    indptr: Int32Array.from(indptr),
    rows: rows.length,
    cols,
  };
}

export const entriesOf = (X) => X.map((row) => [...row.entries()].filter(([, value]) => value !== 0));

export function toDense({ values, indices, indptr, rows, cols }) {
  return times(rows, (i) => {
    const row = new Array(cols).fill(0);
    for (let entry = indptr[i]; entry < indptr[i + 1]; entry++) row[indices[entry]] += values[entry];
    return row;
  });
}
