// A random sample of a stream's rows, of bounded size. Each row draws a number, and those below a bar are kept.

import type { Label } from "../data/labels.ts";
import type { FloatArray } from "../data/matrix.ts";
import { Random } from "../data/random.ts";
import { type Rows, readMatrix } from "../data/rows.ts";
import type { Piece } from "./stream-reader.ts";

interface KeptRow {
  draw: number;
  entryCount: number;
  label: Label;
  weight: number;
}

const MOST_BYTES = 24 * 2 ** 20;
const BYTES_AROUND_A_ROW = 250;

export class Reservoir {
  readonly #random = new Random(0);
  readonly #labels = new Set<Label>();
  #rows: KeptRow[] = [];
  #bar = 1;
  /** The kept rows' entries, end to end. Float32 for as long as every row has been. */
  #values: FloatArray = new Float32Array(0);
  #indices: Int32Array | undefined;
  #entryCount = 0;

  offer({ rows, classes, codes, sampleWeight }: Piece): void {
    // The first row of each class stays for good, however rare the class.
    const isNew = classes.map((label) => !this.#labels.has(label));
    for (const label of classes) this.#labels.add(label);
    if (!rows.isFloat32 && this.#values.BYTES_PER_ELEMENT === 4)
      this.#values = new Float64Array(this.#values);
    if (rows.isSparse) this.#indices ??= new Int32Array(0);
    const entryBytes = this.#values.BYTES_PER_ELEMENT + (rows.isSparse ? 4 : 0);
    for (let row = 0; row < rows.rowCount; row++) {
      const draw = isNew[codes[row]] ? 0 : this.#random.uniform();
      if (draw >= this.#bar) continue;
      isNew[codes[row]] = false;
      const entryCount = rows.isSparse ? rows.starts[row + 1] - rows.starts[row] : rows.columnCount;
      const at = this.#entryCount;
      this.#entryCount += entryCount;
      if (this.#entryCount > this.#values.length) this.#grow();
      if (rows.isSparse) rows.copyEntries(row, 1, this.#indices as Int32Array, at, this.#values, at);
      else rows.copyRows(row, 1, this.#values, at);
      this.#rows.push({ draw, entryCount, label: classes[codes[row]], weight: sampleWeight?.[row] ?? 1 });
      const bytes = this.#entryCount * entryBytes + this.#rows.length * BYTES_AROUND_A_ROW;
      if (bytes > MOST_BYTES && draw > 0) this.#thin();
    }
  }

  /** The sample as one matrix. */
  take(cols: number): { rows: Rows; labels: Label[]; weights: Float64Array } {
    const kept = this.#rows.splice(0);
    const indptr = new Uint32Array(kept.length + 1);
    const weights = new Float64Array(kept.length);
    for (const [row, { entryCount, weight }] of kept.entries()) {
      indptr[row + 1] = indptr[row] + entryCount;
      weights[row] = weight;
    }
    const values = this.#values.subarray(0, this.#entryCount);
    const indices = this.#indices?.subarray(0, this.#entryCount);
    const X = indices
      ? { values, indices, indptr, rows: kept.length, cols }
      : { data: values, rows: kept.length, cols };
    return { rows: readMatrix("X", X), labels: kept.map(({ label }) => label), weights };
  }

  // Pages that are never written cost nothing, so a few large steps are cheapest.
  #grow(): void {
    const length = Math.max(2 * this.#entryCount, Math.min(16 * this.#entryCount, MOST_BYTES / 2));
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
    let [from, to] = [0, 0];
    this.#rows = this.#rows.filter(({ draw, entryCount }) => {
      from += entryCount;
      if (draw >= this.#bar) return false;
      this.#values.copyWithin(to, from - entryCount, from);
      this.#indices?.copyWithin(to, from - entryCount, from);
      to += entryCount;
      return true;
    });
    this.#entryCount = to;
  }
}
