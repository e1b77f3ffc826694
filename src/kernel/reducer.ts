// The one seam between solvers and rows. A reducer joins a design with its targets, and answers requests for sums
// over them. Rows in memory, dense or sparse, and rows that stream past all look alike from here.

import { MOST_PANEL_ROWS } from "../../assembly/protocol.ts";
import type { Design } from "./design.ts";
import { answer } from "./operations.ts";
import type { Pass } from "./pass.ts";
import { Precision } from "./precision.ts";
import { type Request, type Results, type Sums, TRAIL_PARTS } from "./requests.ts";
import { outputCount, passCyclesPerRow, type Shape } from "./shape.ts";
import type { Steps } from "./steps.ts";
import type { Targets } from "./targets.ts";
import type { Workspace } from "./workspace.ts";

export interface Reducer {
  readonly workspace: Workspace;
  readonly shape: Shape;
  readonly precision: Precision;
  readonly rowCount: number;
  readonly chunkCount: number;
  /** Rough counts of cycles for each row: of a gradient's arithmetic, and of coming by the row beyond memory. */
  readonly rowCycles: number;
  readonly fetchCycles: number;
  /** The length of a gradient request's trail. Only where the rows can have a 16-bit copy. */
  readonly trailLength?: number;
  /** Like `rowCycles`, for passes over that copy. */
  readonly estimateCycles?: number;
  /** How many times the rows have been read, counting a sample as a fraction. */
  readonly passes: number;
  /** A gradient's sums may go `into` those of an earlier one. */
  reduce<Kind extends Request["kind"]>(request: Request & { kind: Kind }, into?: Sums): Steps<Results[Kind]>;
  /** About this many of the rows, spread over the whole; or this reducer itself, where that would not pay. */
  sample(rowCount: number): Reducer;
  /** Sparse rows in memory can be narrowed to some columns, for as long as `use` runs. */
  withColumns?<Result>(columns: Uint32Array, use: (rows: Reducer) => Steps<Result>): Steps<Result>;
  /** Throws at the first cell that is not a usable number. */
  checkCells(): Steps<void>;
}

/** Puts a request that no fit makes to the function that answers it. */
export function reduceBy<Asked, Result>(
  rows: Reducer,
  run: (pass: Pass, request: Asked) => Steps<Result>,
  request: Asked,
): Steps<Result> {
  return rows.reduce({ kind: "local", run: (pass) => run(pass, request) }) as Steps<Result>;
}

/** Fewer chunks than this are read whole: a few of them would be a poor sample of sorted rows. */
const LEAST_CHUNKS_TO_SAMPLE = 12;
const LEAST_CHUNKS_IN_SAMPLE = 4;
/** Larger rows, their copy and their trail would not all stay in memory. */
const MOST_BYTES_TO_QUANTISE = 1.5 * 2 ** 30;
/** An estimate reads two bytes a cell, and now and then a pass is exact. */
const ESTIMATE_CELL_BYTES = 2.5;

/** A pass is two products. A step along a trail makes them one at a time. */
function passesIn(request: Request): number {
  if (request.kind === "trailStep") return request.model ? 0.5 : 0;
  if (request.kind !== "gradient") return 1;
  return request.step ? 0.5 : request.beside ? 2 : 1;
}

export class MemoryReducer implements Reducer {
  readonly workspace: Workspace;
  readonly shape: Shape;
  readonly precision: Precision;
  readonly rowCount: number;
  readonly fetchCycles = 0;
  readonly #design: Design;
  readonly #targets: Targets;
  readonly #chunks: readonly number[];
  readonly #paddedRows: number;
  /** Shared with samples. */
  #tally: { rowsRead: number; rowCount: number };

  /** `targets` are in the design's order. */
  constructor(design: Design, targets: Targets, precision?: Precision, chunks = design.chunks) {
    this.workspace = design.workspace;
    this.shape = { ...design.shape, classCount: targets.classCount };
    this.precision = precision ?? new Precision(design.rows.isFloat32);
    this.rowCount = design.countRows(chunks);
    this.#paddedRows = design.countRows(chunks, MOST_PANEL_ROWS);
    this.#design = design;
    this.#targets = targets;
    this.#chunks = chunks;
    this.#tally = { rowsRead: 0, rowCount: this.rowCount };
  }

  get chunkCount(): number {
    return this.#chunks.length;
  }

  get rowCycles(): number {
    return passCyclesPerRow(this.shape, this.precision.numberBytes);
  }

  get estimateCycles(): number {
    return passCyclesPerRow(this.shape, this.precision.numberBytes, ESTIMATE_CELL_BYTES);
  }

  get trailLength(): number | undefined {
    const { isSparse, byteCount, classCount } = this.shape;
    const bytes = TRAIL_PARTS * this.#paddedRows * outputCount(classCount) * this.precision.numberBytes;
    return isSparse || byteCount + bytes > MOST_BYTES_TO_QUANTISE ? undefined : bytes / 8;
  }

  get passes(): number {
    return this.#tally.rowsRead / this.#tally.rowCount;
  }

  reduce<Kind extends Request["kind"]>(request: Request & { kind: Kind }, into?: Sums): Steps<Results[Kind]> {
    const { workspace, shape, rowCount, chunkCount } = this;
    const { numberBytes } = this.precision;
    const visit: Pass["visit"] = (job) =>
      this.#design.visit(job, { numberBytes, targets: this.#targets, chunks: this.#chunks });
    this.#tally.rowsRead += passesIn(request) * rowCount;
    const paddedRows = this.#paddedRows;
    return answer(
      { workspace, shape, numberBytes, rowCount, chunkCount, paddedRows, visit },
      request,
      into,
    ) as Steps<Results[Kind]>;
  }

  sample(rowCount: number): Reducer {
    const { length } = this.#chunks;
    const count = Math.max(LEAST_CHUNKS_IN_SAMPLE, Math.ceil((length * rowCount) / this.rowCount));
    if (length < LEAST_CHUNKS_TO_SAMPLE || count > length / 3) return this;
    const chunks = Array.from(
      { length: count },
      (_, index) => this.#chunks[Math.floor(((index + 0.5) * length) / count)],
    );
    const sample = new MemoryReducer(this.#design, this.#targets, this.precision, chunks);
    sample.#tally = this.#tally;
    return sample;
  }

  *withColumns<Result>(columns: Uint32Array, use: (rows: Reducer) => Steps<Result>): Steps<Result> {
    const design = this.#design.selectColumns(columns, this.shape.classCount);
    // The new design has other cuts, though none across the end of a group.
    const [before, after] = [this.#design.starts, design.starts];
    const chunks = design.chunks.filter((chunk) =>
      this.#chunks.some((own) => before[own] < after[chunk + 1] && after[chunk] < before[own + 1]),
    );
    const narrowed = new MemoryReducer(design, this.#targets, this.precision, chunks);
    narrowed.#tally = this.#tally;
    const result = yield* use(narrowed);
    design.release();
    return result;
  }

  /** The places in the design of the rows that are read. */
  positions(): Uint32Array {
    const { starts } = this.#design;
    const positions = new Uint32Array(this.rowCount);
    let count = 0;
    for (const chunk of this.#chunks)
      for (let at = starts[chunk]; at < starts[chunk + 1]; at++) positions[count++] = at;
    return positions;
  }

  // biome-ignore lint/correctness/useYield: a stream has to wait here, but rows in memory do not
  *checkCells(): Steps<void> {
    this.#design.rows.checkCells();
  }
}
