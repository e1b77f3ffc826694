// A reducer for rows that stream past, a piece at a time, with a sample of them held in memory.
// Each piece is a design of its own, and is dropped before the next is asked for.

import { Op } from "../../assembly/protocol.ts";
import { range } from "../data/random.ts";
import type { Rows } from "../data/rows.ts";
import { Design, type Job } from "./design.ts";
import { answer } from "./operations.ts";
import type { Pass } from "./pass.ts";
import { Precision } from "./precision.ts";
import { MemoryReducer, type Reducer } from "./reducer.ts";
import type { Request, Results, Sums } from "./requests.ts";
import type { Shape } from "./shape.ts";
import type { Steps } from "./steps.ts";
import { reorder, type Targets } from "./targets.ts";
import type { Vector, Workspace } from "./workspace.ts";

export interface Piece {
  rows: Rows;
  targets: Targets;
}

export interface StreamSource {
  rowCount: number;
  sample: Piece;
  /** Makes one pass. `use` adds each class's checksum of the piece to any `checksums`. */
  forEachPiece(use: (piece: Piece, checksums?: Uint32Array) => Steps<void>): Steps<void>;
}

/** A pass costs the user reading and parsing, which is taken to be several times our own work. */
const FETCH_CYCLES_PER_ENTRY = 30;

/** Adds each class's checksum of the rows to `checksums`. */
export function takeChecksums(workspace: Workspace, piece: Piece, checksums?: Uint32Array): Steps<void> {
  const none = (): number => 0;
  const job = {
    op: Op.None,
    scratchBytes: none,
    outBytes: none,
    cyclesPerRow: piece.rows.entriesPerRow,
    prepare: none,
  };
  return visitPiece(workspace, piece, job, checksums, piece.rows.isFloat32 ? 4 : 8);
}

export function* visitPiece(
  workspace: Workspace,
  { rows, targets }: Piece,
  job: Job,
  checksums: Uint32Array | undefined,
  numberBytes: 4 | 8,
  centre?: Vector,
): Steps<void> {
  const order = job.random?.shuffle(range(rows.rowCount));
  const design = new Design(workspace, rows, targets.classCount, { centre, order, residentBytes: 0 });
  yield* design.visit(job, { numberBytes, targets: reorder(targets, order), checksums });
  design.release();
}

export class StreamReducer implements Reducer {
  readonly workspace: Workspace;
  readonly shape: Shape;
  readonly precision: Precision;
  readonly rowCount: number;
  readonly chunkCount: number;
  readonly fetchCycles: number;
  passes = 0;
  readonly #source: StreamSource;
  readonly #sample: Reducer;

  constructor(workspace: Workspace, source: StreamSource, centre: Vector | undefined) {
    const { rows, targets } = source.sample;
    const design = new Design(workspace, rows, targets.classCount, { centre, residentBytes: Infinity });
    this.workspace = workspace;
    this.shape = { ...design.shape, classCount: targets.classCount };
    this.precision = new Precision(rows.isFloat32);
    this.rowCount = source.rowCount;
    this.chunkCount = Math.ceil((design.chunks.length * source.rowCount) / rows.rowCount);
    this.fetchCycles = FETCH_CYCLES_PER_ENTRY * (rows.entriesPerRow + 10);
    this.#source = source;
    this.#sample = new MemoryReducer(design, targets, this.precision);
  }

  get rowCycles(): number {
    return this.#sample.rowCycles;
  }

  reduce<Kind extends Request["kind"]>(request: Request & { kind: Kind }, into?: Sums): Steps<Results[Kind]> {
    const { workspace, shape, rowCount } = this;
    const { numberBytes } = this.precision;
    const visit: Pass["visit"] = (job) =>
      this.#source.forEachPiece((piece, checksums) =>
        visitPiece(workspace, piece, job, checksums, numberBytes, shape.centre),
      );
    this.passes++;
    return answer({ workspace, shape, numberBytes, rowCount, visit }, request, into) as Steps<Results[Kind]>;
  }

  sample(wanted: number): Reducer {
    const held = this.#sample.rowCount;
    const serves =
      Math.min(wanted, this.rowCount) <= 4 * held && (wanted < this.rowCount || held === this.rowCount);
    return serves ? this.#sample : this;
  }

  checkCells(): Steps<void> {
    return this.#source.forEachPiece((piece, checksums) => {
      piece.rows.checkCells();
      return takeChecksums(this.workspace, piece, checksums);
    });
  }
}
