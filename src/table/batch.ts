// Parsed rows, held by column in typed arrays.

import { type NamedTable, OwnTable } from "../data/foreign.ts";
import type { Label } from "../data/labels.ts";
import type { SparseMatrix } from "../data/sparse.ts";
import type { Cell } from "./cells.ts";

/** Row r holds `words[codes[r]]`. Word 0 is empty. Only a very long word may be listed twice. */
export interface Texts {
  words: string[];
  codes: Int32Array;
}

export interface Cells {
  /** NaN for a gap, a word or a list. */
  numbers: Float64Array;
  /** Only where some cell is a word. */
  texts?: Texts;
  /** Only where some cell is a list. The other rows have no values. */
  lists?: Lists;
}

/** Row r has the values from `indptr[r]` up to `indptr[r + 1]`. */
export interface Lists {
  values: Float64Array;
  indptr: Int32Array;
  indices?: Int32Array;
}

export interface Entries extends Lists {
  /** As the file numbers them. */
  indices: Int32Array;
}

export interface Batch {
  /** One for each row: its line in the file. */
  lines: Float64Array;
  /** The lines among the rows that have no cells, where the plan keeps them. */
  emptyLines?: number[];
  /** Its last row may hold totals or data. */
  mayEndInTotals?: boolean;
  labels?: Texts;
  /** Columns to pass through as they were written. */
  kept: Texts[];
  features: Cells[] | Entries;
}

/** V8 hashes a longer string by its length alone, so cells that were cut to one length would all collide. */
const LONGEST_KEY = 16_383;

export class TextsBuilder {
  readonly codes: Int32Array;
  readonly #words = [""];
  readonly #codeOf = new Map([["", 0]]);

  constructor(capacity: number) {
    this.codes = new Int32Array(capacity);
  }

  /** Sets a row only if its word has come before, and says whether it has. */
  setIfKnown(row: number, word: string): boolean {
    const code = this.#codeOf.get(word);
    if (code !== undefined) this.codes[row] = code;
    return code !== undefined;
  }

  set(row: number, word: string): void {
    this.codes[row] = this.codeOf(word);
  }

  codeOf(word: string): number {
    const known = this.#codeOf.get(word);
    if (known !== undefined) return known;
    if (word.length <= LONGEST_KEY) this.#codeOf.set(word, this.#words.length);
    return this.#words.push(word) - 1;
  }

  /** A word that `isSlice` of a block of text keeps all of that alive, so it is copied. */
  finish(rowCount: number, isSlice = true): Texts {
    return {
      words: isSlice ? structuredClone(this.#words) : this.#words,
      codes: this.codes.subarray(0, rowCount),
    };
  }
}

/** Short columns share a buffer, since each buffer burdens the garbage collector. */
export function newColumns(count: number, rowCount: number): Float64Array[] {
  const each = Math.min(count, Math.ceil(2 ** 20 / rowCount));
  let shared: Float64Array;
  return Array.from({ length: count }, (_, column) => {
    const start = (column % each) * rowCount;
    if (start === 0) shared = new Float64Array(Math.min(each, count - column) * rowCount);
    return shared.subarray(start, start + rowCount);
  });
}

export function cellAt({ numbers, texts, lists }: Cells, row: number): Cell {
  if (lists && lists.indptr[row] < lists.indptr[row + 1])
    return lists.values.subarray(lists.indptr[row], lists.indptr[row + 1]);
  return texts?.words[texts.codes[row]] || (Number.isNaN(numbers[row]) ? null : numbers[row]);
}

export function asTable(batch: Batch, names: string[], source: string): OwnTable {
  return new OwnTable(partsOfTable(batch, names, source));
}

export function partsOfTable(
  { lines, features }: Batch,
  names: string[],
  source: string,
): Omit<NamedTable, "columnCount"> {
  return {
    rowCount: lines.length,
    names,
    column(index: number) {
      const cells = (features as Cells[])[index];
      const { texts, numbers, lists } = cells;
      return {
        at: (row: number) => cellAt(cells, row),
        buffers: texts || lists ? undefined : [numbers],
        texts,
      };
    },
    place: (row: number) => ({ source, line: lines[row] }),
  };
}

/** Entries past the last column are dropped: training never saw them, so they have no weight. */
export function asSparse({ lines, features }: Batch, firstIndex: number, cols: number): SparseMatrix {
  const given = features as Entries;
  const values = new Float64Array(given.values.length);
  const indices = new Int32Array(values.length);
  const indptr = new Int32Array(lines.length + 1);
  let count = 0;
  for (let row = 0; row < lines.length; row++) {
    for (let entry = given.indptr[row]; entry < given.indptr[row + 1]; entry++) {
      indices[count] = given.indices[entry] - firstIndex;
      values[count] = given.values[entry];
      if (indices[count] < cols) count++;
    }
    indptr[row + 1] = count;
  }
  return {
    values: values.subarray(0, count),
    indices: indices.subarray(0, count),
    indptr,
    rows: lines.length,
    cols,
  };
}

export function labelsOf(batch: Batch, labelOf: (word: string) => Label): Label[] {
  const { words, codes } = batch.labels as Texts;
  const labels = words.map((word) => word && labelOf(word));
  const y = new Array<Label>(codes.length);
  for (let row = 0; row < y.length; row++) y[row] = labels[codes[row]];
  return y;
}

/** About the bytes that a batch takes in memory. */
export function sizeOf({ lines, labels, features }: Batch): number {
  const sizeOfTexts = (texts: Texts | undefined): number =>
    texts ? texts.words.reduce((sum, word) => sum + word.length + 3, texts.codes.byteLength) : 0;
  const own = Array.isArray(features)
    ? features.reduce(
        (sum, { numbers, texts, lists }) =>
          sum + numbers.byteLength + sizeOfTexts(texts) + (lists?.values.byteLength ?? 0),
        0,
      )
    : features.values.byteLength + features.indices.byteLength + features.indptr.byteLength;
  return lines.byteLength + sizeOfTexts(labels) + own;
}
