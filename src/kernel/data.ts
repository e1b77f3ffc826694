// The seam between solvers and data. A solver can only run a kernel operation over a set of rows, chunk by chunk.
// Rows in memory, dense or sparse, and rows that stream past all look alike from here.

import type { Op } from "../../assembly/protocol.ts";
import type { Random } from "../data/random.ts";
import type { Steps } from "./steps.ts";
import type { Vector, Workspace } from "./workspace.ts";

export interface Data {
  readonly workspace: Workspace;
  readonly columnCount: number;
  readonly classCount: number;
  readonly isSparse: boolean;
  readonly entriesPerRow: number;
  /** The size of the user's numbers that are held in memory. */
  readonly byteCount: number;
  /** What is subtracted from each row. */
  readonly centre: Vector | undefined;
  readonly numberBytes: 4 | 8;
  /** How many times the rows have been read, counting a part as a fraction. */
  readonly passes: number;
  readonly all: RowSet;
  /** Goes on in float64. */
  widen(): void;
  /** Goes on with a float32 copy of float64 rows, where that is possible. */
  narrow?(): void;
  /** Throws at the first cell that is not a usable number. */
  checkCells(): Steps<void>;
}

export interface RowSet {
  readonly rowCount: number;
  readonly chunkCount: number;
  /** What it costs to come by a row, beyond reading it from memory. */
  readonly fetchCycles: number;
  visit(job: ChunkJob): Steps<void>;
  /** A subset with about this many rows, spread over the whole; or the set itself, where that would not pay. */
  sample(rowCount: number): RowSet;
}

/** One kernel operation over chunks. */
export interface ChunkJob {
  op: Op;
  /** The memory that a task needs, for a chunk of up to `rowCount` rows. */
  scratchBytes(rowCount: number): number;
  outBytes(rowCount: number): number;
  cyclesPerRow: number;
  /** Whether each chunk needs the one before it. With `random`, they come in a new order. */
  inSequence?: boolean;
  random?: Random;
  /** Sets the operation's own fields, given the record's index in `heap.words`. */
  prepare(task: number, rowCount: number): void;
  collect?(outPtr: number, firstRow: number, rowCount: number): void;
}

export function outputCount(classCount: number): number {
  return classCount === 2 ? 1 : classCount;
}
