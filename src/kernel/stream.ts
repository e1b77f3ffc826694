// Rows that stream past, a piece at a time, with a sample of them held in memory.
// Each piece goes through the same chunks as any other rows, and is dropped before the next is asked for.

import { Op } from "../../assembly/protocol.ts";
import { range } from "../data/random.ts";
import { type ChunkFormat, type ChunkSource, Chunks } from "./chunks.ts";
import type { ChunkJob, Data, RowSet } from "./data.ts";
import type { Steps } from "./steps.ts";
import type { Vector, Workspace } from "./workspace.ts";

export interface StreamSource {
  rowCount: number;
  sample: ChunkSource;
  /** Makes one pass. `use` adds each class's checksum of the piece to `checksums`. */
  forEachPiece(use: (piece: ChunkSource, checksums: Uint32Array) => Steps<void>): Steps<void>;
}

/** A pass costs the user reading and parsing, which is taken to be several times our own work. */
const FETCH_CYCLES_PER_ENTRY = 30;

/** Adds each class's checksum of the rows to `checksums`. */
export function takeChecksums(workspace: Workspace, piece: ChunkSource, checksums: Uint32Array): Steps<void> {
  const none = (): number => 0;
  const job = {
    op: Op.None,
    scratchBytes: none,
    outBytes: none,
    cyclesPerRow: piece.rows.entriesPerRow,
    prepare: none,
  };
  return visitPiece(workspace, piece, { checksums }, job);
}

function* visitPiece(
  workspace: Workspace,
  piece: ChunkSource,
  format: ChunkFormat,
  job: ChunkJob,
): Steps<void> {
  const order = job.random?.shuffle(range(piece.rows.rowCount));
  const chunks = new Chunks(workspace, { ...piece, order }, { ...format, residentBytes: 0 });
  yield* chunks.all.visit(job);
  chunks.free();
}

export class Stream implements Data {
  readonly workspace: Workspace;
  readonly columnCount: number;
  readonly classCount: number;
  readonly isSparse: boolean;
  readonly entriesPerRow: number;
  readonly byteCount: number;
  readonly centre: Vector | undefined;
  readonly all: RowSet;
  passes = 0;
  readonly #source: StreamSource;
  readonly #sample: Chunks;

  constructor(workspace: Workspace, source: StreamSource, centre: Vector | undefined) {
    const sample = new Chunks(workspace, source.sample, { centre, residentBytes: Infinity });
    const { rowCount } = source;
    this.workspace = workspace;
    this.columnCount = sample.columnCount;
    this.classCount = sample.classCount;
    this.isSparse = sample.isSparse;
    this.entriesPerRow = sample.entriesPerRow;
    this.byteCount = sample.byteCount;
    this.centre = centre;
    this.#source = source;
    this.#sample = sample;
    this.all = {
      rowCount,
      chunkCount: Math.ceil((sample.all.chunkCount * rowCount) / sample.all.rowCount),
      fetchCycles: FETCH_CYCLES_PER_ENTRY * (sample.entriesPerRow + 10),
      visit: (job) => this.#visit(job),
      sample: (wanted) =>
        Math.min(wanted, rowCount) <= 4 * sample.all.rowCount &&
        (wanted < rowCount || sample.all.rowCount === rowCount)
          ? sample.all
          : this.all,
    };
  }

  get numberBytes(): 4 | 8 {
    return this.#sample.numberBytes;
  }

  widen(): void {
    this.#sample.widen();
  }

  checkCells(): Steps<void> {
    return this.#source.forEachPiece((piece, checksums) => {
      piece.rows.checkCells();
      return takeChecksums(this.workspace, piece, checksums);
    });
  }

  #visit(job: ChunkJob): Steps<void> {
    const { workspace, numberBytes, centre } = this;
    this.passes++;
    return this.#source.forEachPiece((piece, checksums) =>
      visitPiece(workspace, piece, { numberBytes, centre, checksums }, job),
    );
  }
}
