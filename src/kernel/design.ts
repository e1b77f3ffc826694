// A design: the user's rows, centred and cut into chunks for the kernel. It holds no labels and no fit changes it,
// so folds and paths share one. A chunk is packed when it is first visited. As many stay as the memory allows.

import {
  BLOCK_ROWS,
  blockBytes,
  MOST_PANEL_ROWS,
  type Op,
  unitBytes,
  Word,
} from "../../assembly/protocol.ts";
import type { Random } from "../data/random.ts";
import type { Rows } from "../data/rows.ts";
import type { SparseRows } from "../data/sparse.ts";
import { roundUp } from "./heap.ts";
import { denseLayout, type Layout, sparseLayout } from "./layout.ts";
import type { Shape } from "./shape.ts";
import type { Steps } from "./steps.ts";
import { runSweep, type Sweep } from "./sweep.ts";
import { stageTargets, type Targets, targetBytes } from "./targets.ts";
import type { Vector, Workspace } from "./workspace.ts";

export interface Arrangement {
  centre?: Vector;
  /** The rows to take, in order, where that is not their own. */
  order?: Uint32Array;
  /** Positions that no chunk may straddle, ending in the last. */
  groupEnds?: readonly number[];
  /** The most memory to keep chunks in. Default: one copy of the user's array, and a little more. */
  residentBytes?: number;
  /** False where the rows are only to be scored, which smaller chunks suit. */
  hasSums?: boolean;
}

/** One kernel operation over chunks. */
export interface Job {
  op: Op;
  /** The memory that a task needs, for a chunk of up to `rowCount` rows. */
  scratchBytes(rowCount: number): number;
  outBytes(rowCount: number): number;
  cyclesPerRow: number;
  /** Whether each chunk needs the one before it. With `random`, they come in a new order. */
  inSequence?: boolean;
  random?: Random;
  /** Whether it, or a job to follow, reads the 16-bit copy. */
  isQuantised?: boolean;
  isReversed?: boolean;
  meanwhile?: Sweep["meanwhile"];
  /** Sets the operation's own fields, given the record's index in `heap.words`. */
  prepare(task: number, rowCount: number): void;
  collect?(outPtr: number, firstRow: number, rowCount: number): void;
}

export interface Visit {
  numberBytes: 4 | 8;
  /** In the design's order. */
  targets: Partial<Targets> & Pick<Targets, "classCount">;
  /** Default: all. */
  chunks?: readonly number[];
  /** Has each class's checksum of the rows that are copied in added to it. */
  checksums?: Uint32Array;
}

/** The first few chunks in one form: those that stay. */
interface Resident {
  ptrs: number[];
  isReady: boolean[];
}

/** The chunks of one precision. */
interface Cache {
  numberBytes: 4 | 8;
  centrePtr: number;
  packed: Resident;
  quantised?: Resident;
}

export class Design {
  readonly workspace: Workspace;
  readonly rows: Rows;
  readonly shape: Omit<Shape, "classCount">;
  /** The position at which each chunk starts, and then the end. */
  readonly starts = [0];
  readonly chunks: readonly number[];
  readonly #layout: Layout;
  readonly #arrangement: Arrangement;
  readonly #residentBytes: number;
  #cache: Cache | undefined;

  /** `classCount` says how large a chunk's results will be, and so how large it should be itself. */
  constructor(workspace: Workspace, rows: Rows, classCount: number, arrangement: Arrangement = {}) {
    const { centre, order, groupEnds = [order?.length ?? rows.rowCount] } = arrangement;
    const { columnCount, isSparse, entriesPerRow, byteCount } = rows;
    this.workspace = workspace;
    this.rows = rows;
    this.#arrangement = arrangement;
    this.shape = { columnCount, isSparse, entriesPerRow, byteCount, centre };
    this.#residentBytes = workspace.limits.keepsRows
      ? (arrangement.residentBytes ?? 1.12 * byteCount + 2 ** 24)
      : 0;
    this.#layout = rows.isSparse
      ? sparseLayout(workspace.heap, rows, classCount, order, arrangement.hasSums)
      : denseLayout(workspace.heap, rows, classCount, order);
    let end = 0;
    for (const limit of groupEnds) {
      while (end < limit) {
        end = this.#layout.cut(end, limit);
        this.starts.push(end);
      }
    }
    this.chunks = this.starts.slice(1).map((_, chunk) => chunk);
  }

  /** Each chunk's rows are rounded up to a multiple of `step`. */
  countRows(chunks: readonly number[], step = 1): number {
    return chunks.reduce((sum, chunk) => sum + roundUp(this.starts[chunk + 1] - this.starts[chunk], step), 0);
  }

  /** A new design of some of the columns of sparse rows. */
  selectColumns(columns: Uint32Array, classCount: number): Design {
    const whole = this.shape.centre;
    const centre = whole && this.workspace.vector(columns.length);
    centre?.set(Float64Array.from(columns, (column) => (whole as Vector)[column]));
    const rows = (this.rows as SparseRows).selectColumns(columns);
    return new Design(this.workspace, rows, classCount, { ...this.#arrangement, centre });
  }

  /** The chunks in which some row has weight. */
  chunksWith(weights: Float64Array): number[] {
    return this.chunks.filter((chunk) => {
      for (let at = this.starts[chunk]; at < this.starts[chunk + 1]; at++) if (weights[at] > 0) return true;
      return false;
    });
  }

  /** Gives back the memory of the packed chunks. */
  release(): void {
    const { packed, quantised, centrePtr } = this.#cache ?? {};
    for (const ptr of [packed?.ptrs[0], quantised?.ptrs[0], centrePtr]) this.workspace.free(ptr ?? 0);
    this.#cache = undefined;
  }

  *visit(job: Job, { numberBytes, targets, checksums, chunks: wanted = this.chunks }: Visit): Steps<void> {
    const { heap } = this.workspace;
    const { columnCount } = this.shape;
    const { classCount } = targets;
    const { starts } = this;
    const cache = this.#cacheFor(numberBytes);
    const { centrePtr, packed } = cache;
    if (job.isQuantised) cache.quantised ??= this.#keep((chunk) => this.#quantisedBytes(chunk));
    const quantised = job.isQuantised ? cache.quantised : undefined;
    const chunks = job.random?.shuffle([...wanted]) ?? wanted;
    const largest = (measure: (chunk: number) => number): number =>
      chunks.reduce((most, chunk) => Math.max(most, measure(chunk)), 0);
    const mostRows = largest((chunk) => starts[chunk + 1] - starts[chunk]);
    const paddedRows = roundUp(mostRows, MOST_PANEL_ROWS);
    const scratchAt = roundUp(job.outBytes(paddedRows), 64);
    const checksumsAt = scratchAt + roundUp(job.scratchBytes(paddedRows), 64);
    const targetsAt = checksumsAt + (checksums ? roundUp(classCount * 4, 64) : 0);
    const stagingAt = targetsAt + targetBytes(mostRows);
    const isAllPacked = chunks.every((chunk) => packed.isReady[chunk]);
    const quantisedAt = stagingAt + (isAllPacked ? 0 : this.#layout.stagingBytes(mostRows));
    const chunkAt =
      quantisedAt +
      (quantised ? largest((chunk) => (quantised.ptrs[chunk] ? 0 : this.#quantisedBytes(chunk))) : 0);

    yield* runSweep(this.workspace, {
      taskCount: chunks.length,
      slotBytes:
        chunkAt + largest((chunk) => (packed.ptrs[chunk] ? 0 : this.#chunkBytes(chunk, numberBytes))),
      cycles: this.countRows(chunks) * job.cyclesPerRow,
      inSequence: job.inSequence,
      isReversed: job.isReversed,
      meanwhile: job.meanwhile,
      prepare: (index, taskPtr, slotPtr) => {
        const chunk = chunks[index];
        const first = starts[chunk];
        const end = starts[chunk + 1];
        const chunkPtr = packed.ptrs[chunk] ?? slotPtr + chunkAt;
        const isStaged = isDue(packed, chunk);
        const task = taskPtr / 4;
        const { words } = heap;
        words[task + Word.Op] = job.op;
        words[task + Word.NumberBytes] = numberBytes;
        words[task + Word.Rows] = end - first;
        words[task + Word.Columns] = columnCount;
        words[task + Word.Classes] = classCount;
        words[task + Word.Chunk] = chunkPtr;
        words[task + Word.Centre] = centrePtr;
        words[task + Word.IsStaged] = Number(isStaged);
        words[task + Word.Checksums] = checksums ? slotPtr + checksumsAt : 0;
        words[task + Word.Seed] = Math.imul(chunk + 1, 0x85ebca6b);
        words[task + Word.Out] = slotPtr;
        words[task + Word.Scratch] = slotPtr + scratchAt;
        stageTargets(heap, task, slotPtr + targetsAt, targets, first, end);
        this.#layout.place(
          task,
          chunkPtr,
          first,
          end,
          numberBytes,
          isStaged ? slotPtr + stagingAt : undefined,
        );
        if (quantised) {
          words[task + Word.Quantised] = quantised.ptrs[chunk] ?? slotPtr + quantisedAt;
          words[task + Word.IsToQuantise] = Number(isDue(quantised, chunk));
        }
        job.prepare(task, end - first);
      },
      collect: (index, slotPtr) => {
        if (checksums)
          for (let code = 0; code < classCount; code++)
            checksums[code] += heap.words[(slotPtr + checksumsAt) / 4 + code];
        const first = starts[chunks[index]];
        job.collect?.(slotPtr, first, starts[chunks[index] + 1] - first);
      },
    });
  }

  #chunkBytes(chunk: number, numberBytes: number): number {
    return this.#layout.chunkBytes(this.starts[chunk], this.starts[chunk + 1], numberBytes);
  }

  #quantisedBytes(chunk: number): number {
    const { columnCount } = this.shape;
    const rowCount = roundUp(this.starts[chunk + 1] - this.starts[chunk], MOST_PANEL_ROWS);
    return unitBytes(columnCount) + (rowCount / BLOCK_ROWS) * blockBytes(columnCount);
  }

  #cacheFor(numberBytes: 4 | 8): Cache {
    if (this.#cache?.numberBytes === numberBytes) return this.#cache;
    this.release();
    const { workspace, rows } = this;
    const { centre, columnCount, isSparse } = this.shape;
    // Dense rows always have something subtracted, if only zeros.
    const centrePtr =
      centre || !isSparse ? workspace.makeLasting(workspace.vector(columnCount).byteOffset) : 0;
    if (centre)
      workspace.kernel.convertNumbers(
        centrePtr,
        centre.byteOffset,
        centre.length,
        rows.isFloat32 ? numberBytes : 8,
      );
    const packed = this.#keep((chunk) => this.#chunkBytes(chunk, numberBytes));
    this.#cache = { numberBytes, centrePtr, packed };
    return this.#cache;
  }

  /** Makes room for as many chunks as may stay. A third of what is free is left for the solver. */
  #keep(bytesOf: (chunk: number) => number): Resident {
    const { workspace } = this;
    const room =
      this.#residentBytes && Math.min(this.#residentBytes, (workspace.heap.largestGapBytes * 2) / 3);
    const offsets = [0];
    for (const chunk of this.chunks) {
      const end = offsets[chunk] + bytesOf(chunk);
      if (end > room) break;
      offsets.push(end);
    }
    let ptrs: number[] = [];
    for (let count = offsets.length - 1; count > 0 && ptrs.length === 0; count >>= 1) {
      const ptr = workspace.tryAllocate(offsets[count]);
      if (ptr) ptrs = offsets.slice(0, count).map((offset) => workspace.makeLasting(ptr) + offset);
    }
    return { ptrs, isReady: ptrs.map(() => false) };
  }
}

/** Whether the next task must make the chunk. One that stays counts as ready from then on. */
function isDue({ isReady }: Resident, chunk: number): boolean {
  const wasReady = isReady[chunk];
  if (chunk < isReady.length) isReady[chunk] = true;
  return !wasReady;
}
