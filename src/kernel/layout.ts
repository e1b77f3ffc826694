// How dense and sparse rows are cut into chunks, and copied into them. The cuts depend on the data alone.

import { LINE_BYTES, listBytes, MOST_PANEL_ROWS, Word } from "../../assembly/protocol.ts";
import type { DenseRows } from "../data/matrix.ts";
import type { SparseRows } from "../data/sparse.ts";
import { type Heap, roundUp } from "./heap.ts";
import { stagedBytes, stageRows } from "./stage.ts";

/** Positions count along `order`, where there is one. */
export interface Layout {
  /** Where the chunk that begins at `first` ends, at `limit` at the latest. */
  cut(first: number, limit: number): number;
  chunkBytes(first: number, end: number, numberBytes: number): number;
  stagingBytes(rowCount: number): number;
  /** Tells a task where the parts of its chunk are. With `stagingPtr`, also copies the rows in. */
  place(
    task: number,
    chunkPtr: number,
    first: number,
    end: number,
    numberBytes: number,
    stagingPtr?: number,
  ): void;
}

/** Small enough to stay in the second-level cache between being copied and being used. */
const CHUNK_BYTES = 2 ** 18;
/** Room for the columns that packing spills past a chunk's end. */
const SPILL_BYTES = 3 * LINE_BYTES;

export function denseLayout(heap: Heap, rows: DenseRows, classCount: number, order?: Uint32Array): Layout {
  const { rowCount, columnCount } = rows;
  // A chunk of wide rows still takes many of them, so that its work dwarfs its result, unless that would leave
  // too few chunks to share between threads or make them too large to stage. More classes make a larger result.
  const rowBytes = (columnCount + 2 * classCount) * (rows.isFloat32 ? 4 : 8);
  const forWideRows = Math.max(
    Math.min(256, rowCount / (classCount > 2 ? 4 : 8), (8 * CHUNK_BYTES) / rowBytes),
    Math.min(8 * classCount, rowCount / 8, (8 * CHUNK_BYTES) / rowBytes),
    Math.min(48, rowCount / 4, (32 * CHUNK_BYTES) / rowBytes),
  );
  const panelRows = rows.isFloat32 ? MOST_PANEL_ROWS : MOST_PANEL_ROWS / 2;
  const chunkRows = roundUp(Math.min(2048, Math.max(CHUNK_BYTES / rowBytes, forWideRows)), panelRows);
  const panelBytes = listBytes(columnCount) + columnCount * LINE_BYTES;
  return {
    cut(first, limit) {
      // Chunks of one size keep all threads busy to the end.
      const evenRows = (limit - first) / Math.ceil((limit - first) / chunkRows);
      return Math.min(first + roundUp(evenRows, panelRows), limit);
    },
    chunkBytes: (first, end, numberBytes) =>
      Math.ceil(((end - first) * numberBytes) / LINE_BYTES) * panelBytes + SPILL_BYTES,
    stagingBytes: (count) => stagedBytes(rows, roundUp(count, MOST_PANEL_ROWS)),
    place(task, _chunkPtr, first, end, _numberBytes, stagingPtr) {
      if (stagingPtr) stageRows(heap, task, stagingPtr, rows, first, end - first, order);
    },
  };
}

export function sparseLayout(
  heap: Heap,
  rows: SparseRows,
  classCount: number,
  order?: Uint32Array,
  hasSums = true,
): Layout {
  const starts = order ? rows.startsInOrder(order) : rows.starts;
  // Each chunk reads the whole model and may yield a whole gradient, so it needs some entries for each column.
  const total = starts[starts.length - 1];
  let entries = Math.min(
    2 ** 22,
    Math.max(
      CHUNK_BYTES / 8,
      (classCount > 2 ? 4 : 1) * rows.columnCount,
      hasSums ? Math.min(8 * rows.columnCount, total / 8) : 0,
    ),
  );
  // A few chunks share out best in a power of two.
  for (const count of [4, 2])
    if (total >= count * entries && total < 2 * count * entries) entries = total / count;
  // A task holds a score for each of its rows and classes.
  const mostRows = Math.min(Math.max(2048, entries / 16), 2 ** 20 / classCount);

  const parts = (
    first: number,
    end: number,
    numberBytes: number,
  ): { indicesAt: number; valuesAt: number; singlesAt: number; bytes: number } => {
    const padded = roundUp(end - first, LINE_BYTES / numberBytes);
    const count = starts[end] - starts[first];
    // Aligned like the user's arrays, for a fast copy: see stage.ts.
    const indicesAt = padded * 4 + 64 + ((rows.indices.byteOffset + starts[first] * 4) % 8);
    const skew = (rows.values.byteOffset + starts[first] * 4) % 8;
    const valuesAt = roundUp(indicesAt + count * 4 + 16, 64) + (numberBytes === 4 ? skew : 0);
    // The kernel widens float32 values many times faster than V8, from the upper half of their room.
    const singlesAt = rows.isFloat32 && numberBytes === 8 ? valuesAt + roundUp(count * 4, 8) + skew : 0;
    return { indicesAt, valuesAt, singlesAt, bytes: roundUp(valuesAt + count * numberBytes + 32, 64) };
  };

  return {
    cut(first, limit) {
      let end = first + MOST_PANEL_ROWS;
      while (end < limit && end - first < mostRows && starts[end] - starts[first] < entries)
        end += MOST_PANEL_ROWS;
      return Math.min(end, limit);
    },
    chunkBytes: (first, end, numberBytes) => parts(first, end, numberBytes).bytes,
    stagingBytes: () => 0,
    place(task, chunkPtr, first, end, numberBytes, stagingPtr) {
      const { words } = heap;
      const { indicesAt, valuesAt, singlesAt } = parts(first, end, numberBytes);
      words[task + Word.Indices] = chunkPtr + indicesAt;
      words[task + Word.Values] = chunkPtr + valuesAt;
      if (!stagingPtr) return;
      const base = starts[first];
      const padded = roundUp(end - first, LINE_BYTES / numberBytes);
      const startAt = chunkPtr / 4;
      rebase(starts.subarray(first, end + 1), words.subarray(startAt, startAt + padded + 1));
      const cells = rows.isFloat32 ? heap.singles : heap.reals;
      if (singlesAt) words[task + Word.StagedRows] = chunkPtr + singlesAt;
      const [indexAt, valueAt] = [
        (chunkPtr + indicesAt) / 4,
        (chunkPtr + (singlesAt || valuesAt)) / cells.BYTES_PER_ELEMENT,
      ];
      if (!order) return rows.copyEntries(first, end - first, words, indexAt, cells, valueAt);
      for (let at = first; at < end; at++)
        rows.copyEntries(
          order[at],
          1,
          words,
          indexAt + starts[at] - base,
          cells,
          valueAt + starts[at] - base,
        );
    },
  };
}

/** Counts the starts from the first of them. The rows that pad `out` are empty. */
function rebase(starts: Uint32Array, out: Int32Array): void {
  const base = starts[0];
  for (let row = 0; row < starts.length; row++) out[row] = starts[row] - base;
  out.fill(out[starts.length - 1], starts.length);
}
