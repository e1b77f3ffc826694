// A random sample of a stream's rows, of bounded size. Each row draws a number, and those below a bar are kept.

import type { Label } from "../data/labels.ts";
import { Random } from "../data/random.ts";
import { type Rows, readMatrix } from "../data/rows.ts";
import type { Piece } from "./stream-reader.ts";

interface KeptRow {
  draw: number;
  values: Float32Array | Float64Array;
  indices: Int32Array | undefined;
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
  #bytes = 0;

  offer({ rows, classes, codes, sampleWeight }: Piece): void {
    // The first row of each class stays for good, however rare the class.
    const isNew = classes.map((label) => !this.#labels.has(label));
    for (const label of classes) this.#labels.add(label);
    for (let row = 0; row < rows.rowCount; row++) {
      const draw = isNew[codes[row]] ? 0 : this.#random.uniform();
      if (draw >= this.#bar) continue;
      isNew[codes[row]] = false;
      const count = rows.isSparse ? rows.starts[row + 1] - rows.starts[row] : rows.columnCount;
      const values = new (rows.isFloat32 ? Float32Array : Float64Array)(count);
      const indices = rows.isSparse ? new Int32Array(count) : undefined;
      if (rows.isSparse) rows.copyEntries(row, 1, indices as Int32Array, 0, values, 0);
      else rows.copyRows(row, 1, values, 0);
      const kept = { draw, values, indices, label: classes[codes[row]], weight: sampleWeight?.[row] ?? 1 };
      this.#rows.push(kept);
      this.#bytes += bytesOf(kept);
      if (this.#bytes > MOST_BYTES && draw > 0) this.#thin();
    }
  }

  /** Empties the reservoir into one matrix. */
  take(cols: number, isFloat32: boolean): { rows: Rows; labels: Label[]; weights: Float64Array } {
    const kept = this.#rows.splice(0);
    const indptr = new Uint32Array(kept.length + 1);
    for (const [row, { values }] of kept.entries()) indptr[row + 1] = indptr[row] + values.length;
    const values = new (isFloat32 ? Float32Array : Float64Array)(indptr[kept.length]);
    const indices = kept[0].indices && new Int32Array(values.length);
    for (const [row, part] of kept.entries()) {
      values.set(part.values, indptr[row]);
      indices?.set(part.indices ?? [], indptr[row]);
    }
    const X = indices
      ? { values, indices, indptr, rows: kept.length, cols }
      : { data: values, rows: kept.length, cols };
    return {
      rows: readMatrix("X", X),
      labels: kept.map(({ label }) => label),
      weights: Float64Array.from(kept, ({ weight }) => weight),
    };
  }

  #thin(): void {
    this.#bar *= 0.7;
    this.#rows = this.#rows.filter(({ draw }) => draw < this.#bar);
    this.#bytes = this.#rows.reduce((sum, row) => sum + bytesOf(row), 0);
  }
}

function bytesOf({ values, indices }: KeptRow): number {
  return values.byteLength + (indices?.byteLength ?? 0) + BYTES_AROUND_A_ROW;
}
