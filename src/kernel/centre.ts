// A typical value of each column. Subtracting it keeps the digits of columns such as timestamps.
// Being one of the column's own values, it is exact in float32 and makes a constant column exactly 0.

import type { Rows } from "../data/rows.ts";
import type { SparseRows } from "../data/sparse.ts";
import { roundUp } from "./heap.ts";
import type { Vector, Workspace } from "./workspace.ts";

const SAMPLE_BYTES = 2 ** 23;

/** Sparse rows stay sparse, so only columns with an entry in every row are centred. Undefined if there are none. */
export function findCentre(
  workspace: Workspace,
  rows: Rows,
  weights: Float64Array | undefined,
): Vector | undefined {
  const full = rows.isSparse ? fullColumns(rows) : undefined;
  const count = full?.size ?? rows.columnCount;
  if (count === 0) return undefined;
  const stride = roundUp(count, 2);
  const sampleRows = [27, 9].find((size) => size * stride * 8 <= SAMPLE_BYTES) ?? 3;
  const centre = workspace.vector(rows.columnCount);
  const sample = workspace.vector(sampleRows * stride);
  for (let index = 0; index < sampleRows; index++) {
    let row = Math.floor(((index + 0.5) * rows.rowCount) / sampleRows);
    for (let tries = 0; weights?.[row] === 0 && tries < rows.rowCount; tries++)
      row = (row + 1) % rows.rowCount;
    if (!rows.isSparse) rows.copyRows(row, 1, sample, index * stride);
    else {
      for (let entry = rows.starts[row]; entry < rows.starts[row + 1]; entry++) {
        const slot = full?.get(rows.indices[entry]);
        if (slot !== undefined) sample[index * stride + slot] = rows.values[entry];
      }
    }
  }
  workspace.kernel.remedian(sample.byteOffset, stride * 8, sampleRows);
  if (rows.isSparse)
    for (const [column, slot] of full ?? []) centre[rows.places?.[column] ?? column] = sample[slot];
  else centre.set(sample.subarray(0, count));
  workspace.free(sample);
  return centre;
}

/** The columns with exactly one entry in each row, numbered. Most matrices run out of them within a few rows. */
function fullColumns({ rowCount, starts, indices }: SparseRows): Map<number, number> {
  const seen = new Map(Array.from(indices.subarray(0, starts[1]), (column) => [column, 0]));
  for (let row = 0; row < rowCount && seen.size > 0; row++) {
    for (let entry = starts[row]; entry < starts[row + 1]; entry++) {
      const count = seen.get(indices[entry]);
      if (count !== undefined) seen.set(indices[entry], count + 1);
    }
    for (const [column, count] of seen) if (count !== row + 1) seen.delete(column);
  }
  return new Map(Array.from(seen.keys(), (column, slot) => [column, slot]));
}
