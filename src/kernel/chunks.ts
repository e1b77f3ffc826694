// Rows that the user holds in memory, as the kernel sees them.
// A chunk is copied in when it is first visited. As many as the memory allows stay; the rest are copied each time.

import { Word } from "../../assembly/protocol.ts";
import type { Rows } from "../data/rows.ts";
import type { ChunkJob, Data, RowSet } from "./data.ts";
import { OutOfMemory, roundUp } from "./heap.ts";
import { denseLayout, type Layout, sparseLayout } from "./layout.ts";
import type { Steps } from "./steps.ts";
import { runSweep } from "./sweep.ts";
import type { Vector, Workspace } from "./workspace.ts";

export interface ChunkSource {
  rows: Rows;
  classCount: number;
  /** Each row's class and weight. Predictions need neither. */
  codes?: Uint16Array;
  weights?: Float64Array;
  /** The order in which to take the rows, where that is not their own. */
  order?: Uint32Array;
  /** Positions that no chunk may straddle, ending in the row count. */
  groupEnds?: readonly number[];
}

export interface ChunkFormat {
  numberBytes?: 4 | 8;
  centre?: Vector;
  /** The most memory to keep chunks in. Default: one copy of the user's array, and a little more. */
  residentBytes?: number;
  /** Has each class's checksum of the rows that are copied in added to it. */
  checksums?: Uint32Array;
}

/** Fewer chunks than this are read whole: a few of them would be a poor sample of sorted rows. */
const LEAST_CHUNKS_TO_SAMPLE = 12;
const LEAST_CHUNKS_IN_SAMPLE = 4;

export class Chunks implements Data {
  readonly workspace: Workspace;
  readonly columnCount: number;
  readonly classCount: number;
  readonly isSparse: boolean;
  readonly entriesPerRow: number;
  readonly byteCount: number;
  readonly centre: Vector | undefined;
  readonly all: RowSet;
  numberBytes: 4 | 8;
  passes = 0;
  readonly #source: ChunkSource;
  readonly #format: ChunkFormat;
  readonly #layout: Layout;
  /** The position at which each chunk starts, and then the row count. */
  readonly #starts = [0];
  #centrePtr = 0;
  /** The addresses of the first few chunks: those that stay. */
  #residentPtrs: number[] = [];
  #isLoaded: boolean[] = [];

  constructor(workspace: Workspace, source: ChunkSource, format: ChunkFormat = {}) {
    const { rows, classCount, order, groupEnds = [rows.rowCount] } = source;
    this.workspace = workspace;
    this.columnCount = rows.columnCount;
    this.classCount = classCount;
    this.isSparse = rows.isSparse;
    this.entriesPerRow = rows.entriesPerRow;
    this.byteCount = rows.byteCount;
    this.centre = format.centre;
    this.numberBytes = format.numberBytes ?? (rows.isFloat32 ? 4 : 8);
    this.#source = source;
    this.#format = format;
    this.#layout = rows.isSparse
      ? sparseLayout(workspace.heap, rows, classCount, order)
      : denseLayout(workspace.heap, rows, classCount, order);
    let end = 0;
    for (const limit of groupEnds) {
      while (end < limit) {
        end = this.#layout.cut(end, limit);
        this.#starts.push(end);
      }
    }
    this.all = this.select(() => true);
    this.#reserve();
  }

  /** The chunks whose first position passes the test. */
  select(isWanted: (position: number) => boolean): RowSet {
    return this.#rowSet(
      this.#starts.slice(0, -1).flatMap((first, chunk) => (isWanted(first) ? [chunk] : [])),
    );
  }

  widen(): void {
    this.#reload(8);
  }

  narrow(): void {
    this.#reload(4);
  }

  // biome-ignore lint/correctness/useYield: a stream has to wait here, but rows in memory do not
  *checkCells(): Steps<void> {
    this.#source.rows.checkCells();
  }

  free(): void {
    this.workspace.free(this.#residentPtrs[0] ?? 0);
    this.workspace.free(this.#centrePtr);
  }

  #reload(numberBytes: 4 | 8): void {
    this.free();
    this.numberBytes = numberBytes;
    this.#reserve();
  }

  #rowSet(chunks: readonly number[]): RowSet {
    const rowCount = chunks.reduce((sum, chunk) => sum + this.#starts[chunk + 1] - this.#starts[chunk], 0);
    const rowSet: RowSet = {
      rowCount,
      chunkCount: chunks.length,
      fetchCycles: 0,
      visit: (job) => this.#visit(job.random?.shuffle([...chunks]) ?? chunks, rowCount, job),
      sample: (wanted) => {
        const count = Math.max(LEAST_CHUNKS_IN_SAMPLE, Math.ceil((chunks.length * wanted) / rowCount));
        if (chunks.length < LEAST_CHUNKS_TO_SAMPLE || count > chunks.length / 3) return rowSet;
        return this.#rowSet(
          Array.from(
            { length: count },
            (_, index) => chunks[Math.floor(((index + 0.5) * chunks.length) / count)],
          ),
        );
      },
    };
    return rowSet;
  }

  *#visit(chunks: readonly number[], rowCount: number, job: ChunkJob): Steps<void> {
    const { heap } = this.workspace;
    const { numberBytes, classCount } = this;
    const { checksums } = this.#format;
    const starts = this.#starts;
    const largest = (measure: (chunk: number) => number): number =>
      chunks.reduce((most, chunk) => Math.max(most, measure(chunk)), 0);
    const mostRows = largest((chunk) => starts[chunk + 1] - starts[chunk]);
    const paddedRows = roundUp(mostRows, 32);
    const isAllLoaded = chunks.every((chunk) => this.#isLoaded[chunk]);
    const scratchAt = roundUp(job.outBytes(paddedRows), 64);
    const checksumsAt = scratchAt + roundUp(job.scratchBytes(paddedRows), 64);
    const targetsAt = checksumsAt + (checksums ? roundUp(classCount * 4, 64) : 0);
    const stagingAt = targetsAt + (isAllLoaded ? 0 : paddedRows * 10);
    const chunkAt = stagingAt + (isAllLoaded ? 0 : this.#layout.stagingBytes(mostRows));
    this.passes += rowCount / starts[starts.length - 1];

    yield* runSweep(this.workspace, {
      taskCount: chunks.length,
      slotBytes: chunkAt + largest((chunk) => (this.#residentPtrs[chunk] ? 0 : this.#chunkBytes(chunk))),
      cycles: rowCount * job.cyclesPerRow,
      inSequence: job.inSequence,
      prepare: (index, taskPtr, slotPtr) => {
        const chunk = chunks[index];
        const [first, end] = [starts[chunk], starts[chunk + 1]];
        const chunkPtr = this.#residentPtrs[chunk] ?? slotPtr + chunkAt;
        const isStaged = !this.#isLoaded[chunk];
        const task = taskPtr / 4;
        const { words } = heap;
        words[task + Word.Op] = job.op;
        words[task + Word.NumberBytes] = numberBytes;
        words[task + Word.Rows] = end - first;
        words[task + Word.Columns] = this.columnCount;
        words[task + Word.Classes] = classCount;
        words[task + Word.Chunk] = chunkPtr;
        words[task + Word.Centre] = this.#centrePtr;
        words[task + Word.IsStaged] = Number(isStaged);
        words[task + Word.Checksums] = checksums ? slotPtr + checksumsAt : 0;
        words[task + Word.Seed] = Math.imul(chunk + 1, 0x85ebca6b);
        words[task + Word.Out] = slotPtr;
        words[task + Word.Scratch] = slotPtr + scratchAt;
        if (isStaged) this.#stageTargets(task, slotPtr + targetsAt, paddedRows, first, end);
        this.#layout.place(
          task,
          chunkPtr,
          first,
          end,
          numberBytes,
          isStaged ? slotPtr + stagingAt : undefined,
        );
        if (chunk < this.#isLoaded.length) this.#isLoaded[chunk] = true;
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

  #chunkBytes(chunk: number): number {
    return this.#layout.chunkBytes(this.#starts[chunk], this.#starts[chunk + 1], this.numberBytes);
  }

  /** Makes room for the centre, and for as many chunks as may stay. A third of what is free is left for the solver. */
  #reserve(): void {
    const { workspace, centre } = this;
    // Dense rows always have something subtracted, if only zeros.
    this.#centrePtr =
      centre || !this.isSparse ? workspace.makeLasting(workspace.vector(this.columnCount).byteOffset) : 0;
    if (centre)
      workspace.kernel.convertNumbers(
        this.#centrePtr,
        centre.byteOffset,
        centre.length,
        this.#source.rows.isFloat32 ? this.numberBytes : 8,
      );

    const allowed = workspace.limits.keepsRows
      ? (this.#format.residentBytes ?? 1.12 * this.byteCount + 2 ** 24)
      : 0;
    const bytes = allowed && Math.min(allowed, (workspace.heap.largestGapBytes * 2) / 3);
    const offsets = [0];
    for (
      let chunk = 0;
      chunk < this.all.chunkCount && offsets[chunk] + this.#chunkBytes(chunk) <= bytes;
      chunk++
    ) {
      offsets.push(offsets[chunk] + this.#chunkBytes(chunk));
    }
    this.#residentPtrs = [];
    for (let count = offsets.length - 1; count > 0 && this.#residentPtrs.length === 0; count >>= 1) {
      try {
        const ptr = workspace.makeLasting(workspace.allocate(offsets[count]));
        this.#residentPtrs = offsets.slice(0, count).map((offset) => ptr + offset);
      } catch (error) {
        if (!(error instanceof OutOfMemory)) throw error;
      }
    }
    this.#isLoaded = this.#residentPtrs.map(() => false);
  }

  /** Copies the rows' weights and codes to `ptr`, for whichever thread runs the task to pack. */
  #stageTargets(task: number, ptr: number, paddedRows: number, first: number, end: number): void {
    const { buffer, words, reals } = this.workspace.heap;
    const { codes, weights, order } = this.#source;
    const copy = (from: Float64Array | Uint16Array, to: Float64Array | Uint16Array, at: number): void => {
      if (order)
        for (let position = first; position < end; position++)
          to[at + position - first] = from[order[position]];
      else to.set(from.subarray(first, end), at);
    };
    if (weights) {
      copy(weights, reals, ptr / 8);
      words[task + Word.StagedWeights] = ptr;
    }
    if (codes) {
      copy(codes, new Uint16Array(buffer, ptr + paddedRows * 8, end - first), 0);
      words[task + Word.StagedCodes] = ptr + paddedRows * 8;
    }
  }
}
