// A random sample of a stream's rows, of bounded size. Each row draws a number, and those below a bar are kept.

import type { Label } from "../data/labels.ts";
import type { FloatArray } from "../data/matrix.ts";
import { Random } from "../data/random.ts";
import type { Matrix, Rows } from "../data/rows.ts";
import type { Piece } from "./stream-reader.ts";

const MOST_BYTES = 24 * 2 ** 20;
/** What a row costs beside its entries, here and in the kernel. */
const BYTES_AROUND_A_ROW = 250;

/** The numbers beside a row, and what each is for rows that lack it. */
const LINES = [
  ["weights", 1],
  ["minority", 0],
  ["offsets", 0],
] as const;
type Line = (typeof LINES)[number][0];

export type Sample = { X: Matrix; labels: Label[] } & Pick<Piece, Line>;

export class Reservoir {
  readonly #random = new Random(0);
  readonly #seen = new Set<Label>();
  #bar = 1;
  /** For each kept row. Its entries begin where those of the row before it end. */
  readonly #draws: number[] = [];
  readonly #labels: Label[] = [];
  readonly #lines: Partial<Record<Line, number[]>> = {};
  readonly #starts = [0];
  /** The kept rows' entries, end to end. Float32 for as long as every row has been. */
  #values: FloatArray = new Float32Array(0);
  #indices: Int32Array | undefined;

  readonly #rowsInAll: number;

  /** `rowsInAll` is for rows that are part of a larger whole, whose sample is to have the bounded size. */
  constructor(rowsInAll = 0) {
    this.#rowsInAll = rowsInAll;
  }

  offer({ rows, classes, codes, ...lines }: Piece): void {
    for (const [name, usual] of LINES) if (lines[name]) this.#lines[name] ??= this.#draws.map(() => usual);
    const kept = LINES.flatMap(([name, usual]) =>
      this.#lines[name] ? [{ from: lines[name], to: this.#lines[name], usual }] : [],
    );
    // The first row of each class stays for good, however rare the class.
    const isNew = classes.map((label) => !this.#seen.has(label));
    for (const label of classes) this.#seen.add(label);
    if (!rows.isFloat32 && this.#values.BYTES_PER_ELEMENT === 4)
      this.#values = new Float64Array(this.#values);
    if (rows.isSparse) this.#indices ??= new Int32Array(0);
    const entryBytes = this.#values.BYTES_PER_ELEMENT + (rows.isSparse ? 4 : 0);
    const starts = this.#starts;
    const bytesInAll = this.#rowsInAll * (rows.entriesPerRow * entryBytes + BYTES_AROUND_A_ROW);
    if (starts.length === 1) this.#bar = Math.min(1, (0.9 * MOST_BYTES) / bytesInAll);
    // Neighbours that are both kept are copied together.
    let [runFirst, runCount] = [0, 0];
    for (let row = 0; row < rows.rowCount; row++) {
      const draw = isNew[codes[row]] ? 0 : this.#random.uniform();
      if (draw >= this.#bar) continue;
      isNew[codes[row]] = false;
      if (row !== runFirst + runCount) {
        this.#copyRun(rows, runFirst, runCount);
        [runFirst, runCount] = [row, 0];
      }
      runCount++;
      const end =
        starts[starts.length - 1] +
        (rows.isSparse ? rows.starts[row + 1] - rows.starts[row] : rows.columnCount);
      starts.push(end);
      this.#draws.push(draw);
      this.#labels.push(classes[codes[row]]);
      for (const { from, to, usual } of kept) to.push(from ? from[row] : usual);
      if (end * entryBytes + this.#draws.length * BYTES_AROUND_A_ROW <= MOST_BYTES || draw === 0) continue;
      this.#copyRun(rows, runFirst, runCount);
      runCount = 0;
      this.#thin();
    }
    this.#copyRun(rows, runFirst, runCount);
  }

  /** The sample as one matrix. */
  take(cols: number): Sample {
    const [indptr, rows] = [new Uint32Array(this.#starts), this.#draws.length];
    const values = this.#values.subarray(0, indptr[rows]);
    const indices = this.#indices?.subarray(0, indptr[rows]);
    const X = indices ? { values, indices, indptr, rows, cols } : { data: values, rows, cols };
    const lines = Object.entries(this.#lines).map(([name, line]) => [name, new Float64Array(line)]);
    return { X, labels: this.#labels, ...Object.fromEntries(lines) };
  }

  /** Copies in the entries of the last `count` rows that were kept. */
  #copyRun(rows: Rows, first: number, count: number): void {
    if (count === 0) return;
    const last = this.#draws.length;
    const [at, end] = [this.#starts[last - count], this.#starts[last]];
    if (end > this.#values.length) this.#grow(end);
    if (rows.isSparse) rows.copyEntries(first, count, this.#indices as Int32Array, at, this.#values, at);
    else rows.copyRows(first, count, this.#values, at);
  }

  // Pages that are never written cost nothing, so a few large steps are cheapest.
  #grow(entryCount: number): void {
    const most = MOST_BYTES / this.#values.BYTES_PER_ELEMENT;
    const length = Math.max(2 * entryCount, Math.min(16 * entryCount, most));
    const grown = <List extends FloatArray | Int32Array>(list: List): List => {
      const longer = new (list.constructor as new (length: number) => List)(length);
      longer.set(list);
      return longer;
    };
    this.#values = grown(this.#values);
    this.#indices &&= grown(this.#indices);
  }

  #thin(): void {
    this.#bar *= 0.7;
    const starts = this.#starts;
    const lists: unknown[][] = [this.#draws, this.#labels, ...Object.values(this.#lines)];
    let kept = 0;
    for (let row = 0; row < this.#draws.length; row++) {
      if (this.#draws[row] >= this.#bar) continue;
      const [from, end] = [starts[row], starts[row + 1]];
      this.#values.copyWithin(starts[kept], from, end);
      this.#indices?.copyWithin(starts[kept], from, end);
      for (const list of lists) list[kept] = list[row];
      starts[kept + 1] = starts[kept] + end - from;
      kept++;
    }
    for (const list of lists) list.length = kept;
    starts.length = kept + 1;
  }
}
