// Copies rows from the user's array into kernel memory, where any thread can reach them.

import { columnBytes, Word } from "../../assembly/protocol.ts";
import type { DenseRows } from "../data/matrix.ts";
import { touchRows } from "../data/numbers.ts";
import { TableRows } from "../data/table-rows.ts";
import { type Heap, roundUp } from "./heap.ts";

export function stagedBytes(rows: DenseRows, count: number): number {
  const numberBytes = rows.isFloat32 ? 4 : 8;
  return roundUp(count * rows.columnCount * numberBytes + 32, 64) + stagedColumnBytes(rows, count);
}

function isColumnar(rows: DenseRows): rows is TableRows {
  return rows instanceof TableRows && rows.isColumnar;
}

/** Columns come before the rows that are made of them. The kernel reads whole vectors of them. */
function stagedColumnBytes(rows: DenseRows, count: number): number {
  return isColumnar(rows) ? roundUp(rows.columnCount, 4) * columnBytes(count * (rows.isFloat32 ? 4 : 8)) : 0;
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
  const rowsPtr =
    ptr + stagedColumnBytes(rows, count) + (rows.isFloat32 ? (rows.flat?.byteOffset ?? 0) % 8 : 0);
  const at = rowsPtr / cells.BYTES_PER_ELEMENT;
  const scattered = order?.subarray(first, first + count);
  if (isColumnar(rows)) {
    const stride = columnBytes(count * cells.BYTES_PER_ELEMENT);
    for (let column = 0; column < rows.columnCount; column++) {
      const columnAt = (ptr + column * stride) / cells.BYTES_PER_ELEMENT;
      if (scattered) rows.gatherColumn(column, scattered, cells, columnAt);
      else rows.copyColumn(column, first, count, cells, columnAt);
    }
    heap.words[task + Word.StagedColumns] = ptr;
  } else if (scattered) {
    if (rows.flat) touchRows(rows.flat, rows.columnCount, scattered);
    for (let index = 0; index < count; index++)
      rows.copyRows(scattered[index], 1, cells, at + index * rows.columnCount);
  } else {
    rows.copyRows(first, count, cells, at);
  }
  heap.words[task + Word.StagedRows] = rowsPtr;
  heap.words[task + Word.StagedBytes] = cells.BYTES_PER_ELEMENT;
}
