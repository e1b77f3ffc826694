// One column of a row group, on its way from pages into batches.

import type { ColumnMetaData, Compressors, SchemaTree } from "hyparquet";
import type { Stored, TableBuilder } from "../builder.ts";

export interface Chunk {
  metadata: ColumnMetaData;
  /** The root, and the column. */
  schemaPath: SchemaTree[];
  compressors: Compressors | undefined;
}

/** Some rows. With `indices`, each row has the index of its value, or −1 for null. */
export interface Page {
  values: ArrayLike<unknown>;
  indices?: Int32Array;
  /** The values recur, and all such pages of a chunk have the same. */
  isDictionary?: boolean;
}

/** NaN for null. Gives nothing unless all are numbers, or come to the same in a batch. */
function asNumbers(values: ArrayLike<unknown>): Float64Array | undefined {
  if (values instanceof Float64Array) return values;
  if (values instanceof Float32Array || values instanceof Int32Array) return new Float64Array(values);
  const numbers = new Float64Array(values.length);
  for (let at = 0; at < values.length; at++) {
    const value = values[at];
    if (typeof value === "number") numbers[at] = value;
    else if (value === null) numbers[at] = Number.NaN;
    else if (value instanceof Date) numbers[at] = value.getTime();
    else if (typeof value === "bigint" && Number.isSafeInteger(Number(value))) numbers[at] = Number(value);
    else return undefined;
  }
  return numbers;
}

/** Fills the `outs`, one after another. Returns false if some value is no number. */
export async function copyNumbers(pages: AsyncIterable<Page>, outs: Float64Array[]): Promise<boolean> {
  let [batch, row] = [0, 0];
  let [given, numbers]: [ArrayLike<unknown>?, Float64Array?] = [];
  for await (const { values, indices } of pages) {
    if (values !== given) [given, numbers] = [values, asNumbers(values)];
    if (!numbers) return false;
    const { length } = indices ?? numbers;
    for (let from = 0; from < length; ) {
      if (row === outs[batch].length) [batch, row] = [batch + 1, 0];
      const count = Math.min(length - from, outs[batch].length - row);
      if (indices) lookUp(numbers, indices, from, count, outs[batch], row);
      else outs[batch].set(numbers.subarray(from, from + count), row);
      from += count;
      row += count;
    }
  }
  return true;
}

function lookUp(
  numbers: Float64Array,
  indices: Int32Array,
  from: number,
  count: number,
  out: Float64Array,
  to: number,
): void {
  for (let at = 0; at < count; at++) {
    const index = indices[from + at];
    if (index >= 0) out[to + at] = numbers[index];
    else out[to + at] = Number.NaN;
  }
}

/** Sets a column's cells in order. Each batch reads a value of a dictionary only once. */
export class CellCursor {
  readonly #column: number;
  readonly #pages: Page[] = [];
  #page = 0;
  #row = 0;
  /** By index, from −1: what each value came to in the batch of `#builder`. */
  #stored: (Stored | undefined)[] = [];
  #builder: TableBuilder | undefined;

  constructor(column: number) {
    this.#column = column;
  }

  async take(pages: AsyncIterable<Page>): Promise<this> {
    let [given, values]: ArrayLike<unknown>[] = [];
    for await (const page of pages) {
      if (page.values !== given) [given, values] = [page.values, (page.values as unknown[]).slice()];
      this.#pages.push({ ...page, values, indices: page.indices?.slice() });
    }
    return this;
  }

  setNext(builder: TableBuilder): void {
    const { values, indices, isDictionary } = this.#pages[this.#page];
    const row = this.#row++;
    if (this.#row === (indices ?? values).length) {
      this.#page++;
      this.#row = 0;
    }
    const index = indices ? indices[row] : row;
    if (!isDictionary) {
      builder.setValue(this.#column, index < 0 ? null : values[index]);
      return;
    }
    if (builder !== this.#builder) this.#stored = new Array(Math.min(values.length + 1, builder.capacity));
    this.#builder = builder;
    const stored = this.#stored[index + 1];
    if (stored) builder.repeat(stored);
    else {
      const value = index < 0 ? null : values[index];
      builder.setValue(this.#column, value);
      if (!Array.isArray(value)) this.#stored[index + 1] = builder.storedIn(this.#column);
    }
  }
}
