// Copies rows from the user's array into kernel memory, where any thread can reach them.

import { Word } from "../../assembly/protocol.ts";
import type { DenseRows } from "../data/matrix.ts";
import { touchRows } from "../data/numbers.ts";
import { type Heap, roundUp } from "./heap.ts";

export function stagedBytes(rows: DenseRows, count: number): number {
  return roundUp(count * rows.columnCount * (rows.isFloat32 ? 4 : 8) + 32, 64);
}

/** Stages `count` rows from `first` at `ptr`, for the task at `heap.words[task]`. `order` says which rows those are. */
export function stageRows(
  heap: Heap,
  task: number,
  ptr: number,
  rows: DenseRows,
  first: number,
  count: number,
  order?: Uint32Array,
): void {
  const cells = rows.isFloat32 ? heap.singles : heap.reals;
  // V8 copies into shared memory byte by byte, four times slower, unless both sides are aligned alike.
  const rowsPtr = ptr + (rows.isFloat32 ? (rows.flat?.byteOffset ?? 0) % 8 : 0);
  const at = rowsPtr / cells.BYTES_PER_ELEMENT;
  if (order) {
    if (rows.flat) touchRows(rows.flat, rows.columnCount, order.subarray(first, first + count));
    for (let index = 0; index < count; index++)
      rows.copyRows(order[first + index], 1, cells, at + index * rows.columnCount);
  } else {
    rows.copyRows(first, count, cells, at);
  }
  heap.words[task + Word.StagedRows] = rowsPtr;
  heap.words[task + Word.StagedBytes] = cells.BYTES_PER_ELEMENT;
}
