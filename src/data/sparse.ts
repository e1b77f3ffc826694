// Compressed sparse rows. Their structure is checked in full before any script reads through it.

import {
  badNumber,
  checkInteger,
  checkList,
  isTypedArray,
  type NumberArray,
  outOfRange,
  type TypedArray,
  typeName,
} from "./checks.ts";
import { copyInto } from "./copy.ts";
import { type Argument, at, propertyOf } from "./errors.ts";
import { checkCell, overflowError } from "./matrix.ts";

/** Row i has the entries from `indptr[i]` up to `indptr[i + 1]`, in any order. Repeated columns add up. */
export interface SparseMatrix {
  values: TypedArray | readonly number[];
  indices: TypedArray | readonly number[];
  indptr: TypedArray | readonly number[];
  rows: number;
  cols: number;
}

export const MAX_SPARSE_COLUMNS = 2 ** 24;
const NO_START = 2 ** 32 - 1;

/** A checked view of the user's matrix, or of some of its columns. */
export class SparseRows {
  readonly isSparse = true;
  readonly rowCount: number;
  readonly isFloat32: boolean;
  readonly starts: Uint32Array;
  readonly values: NumberArray;
  readonly indices: Int32Array;
  columnCount: number;
  /** Each original column's place, once the unused ones are dropped. */
  places: Uint32Array | undefined;
  readonly #argument: Argument;
  readonly #givenIndices: ArrayLike<unknown>;
  /** Stands in for `indices` once each entry has a column of its own. */
  #ownColumns: Int32Array | undefined;

  /** With `defersIndices`, the caller must `checkIndices`, unless only the kernel reads them. */
  constructor(argument: Argument, matrix: Record<string, unknown>, defersIndices = false) {
    this.#argument = argument;
    this.rowCount = checkInteger(propertyOf(argument, "rows"), matrix.rows, 0);
    this.columnCount = checkInteger(propertyOf(argument, "cols"), matrix.cols, 0);
    if (this.columnCount > MAX_SPARSE_COLUMNS)
      throw outOfRange(argument, `at most ${MAX_SPARSE_COLUMNS} columns`, this.columnCount);
    const values = checkList(propertyOf(argument, "values"), matrix.values);
    const indices = checkList(propertyOf(argument, "indices"), matrix.indices);
    if (indices.length !== values.length)
      throw outOfRange(
        propertyOf(argument, "indices"),
        `${values.length} entries, one per value`,
        indices.length,
      );
    this.starts = this.#readStarts(checkList(propertyOf(argument, "indptr"), matrix.indptr), values.length);
    this.#givenIndices = indices;
    this.indices = this.#readIndices(indices);
    if (!defersIndices) this.checkIndices();
    this.isFloat32 = typeName(values) === "Float32Array";
    this.values =
      isTypedArray(values) && typeof values[0] !== "bigint"
        ? (values as NumberArray)
        : convert(values, Float64Array, (value, entry) => this.#readValue(value, entry));
  }

  get byteCount(): number {
    return this.values.byteLength + this.indices.byteLength + this.starts.byteLength;
  }

  get entriesPerRow(): number {
    return this.values.length / Math.max(1, this.rowCount);
  }

  /** Where each row would start if these were laid out in this order. */
  startsInOrder(order: ArrayLike<number>): Uint32Array {
    const { starts } = this;
    const ordered = new Uint32Array(order.length + 1);
    for (let at = 0; at < order.length; at++)
      ordered[at + 1] = ordered[at] + starts[order[at] + 1] - starts[order[at]];
    return ordered;
  }

  /** Copies the entries of `count` rows to the two arrays, from the given places. Returns how many. */
  copyEntries(
    firstRow: number,
    count: number,
    indicesOut: Int32Array,
    indexAt: number,
    valuesOut: Float32Array | Float64Array,
    valueAt: number,
  ): number {
    const { values, places } = this;
    const indices = this.#ownColumns ?? this.indices;
    const [first, end] = [this.starts[firstRow], this.starts[firstRow + count]];
    const isLong = end - first > 256;
    if (isLong) copyInto(valuesOut, values.subarray(first, end), valueAt);
    else for (let entry = first; entry < end; entry++) valuesOut[valueAt + entry - first] = values[entry];
    if (places)
      for (let entry = first; entry < end; entry++)
        indicesOut[indexAt + entry - first] = places[indices[entry]];
    else if (isLong) copyInto(indicesOut, indices.subarray(first, end), indexAt);
    else for (let entry = first; entry < end; entry++) indicesOut[indexAt + entry - first] = indices[entry];
    return end - first;
  }

  /**
   * Where most columns have no entry, drops them, so that work follows the entries and not the column count.
   * Returns the columns that remain, which include `kept` and are never none.
   */
  dropUnusedColumns(kept: readonly number[] = [0]): Uint32Array | undefined {
    const { indices } = this;
    const places = new Uint32Array(this.columnCount);
    const used: number[] = [];
    const most = this.columnCount / 2;
    for (const list of [kept, indices]) {
      for (let entry = 0; entry < list.length && used.length <= most; entry++) {
        if (places[list[entry]] === 0) places[list[entry]] = used.push(list[entry]);
      }
    }
    if (used.length > most || used.length === 0) return undefined;
    const columns = Uint32Array.from(used).sort();
    for (let place = 0; place < columns.length; place++) places[columns[place]] = place;
    this.places = places;
    this.columnCount = columns.length;
    return columns;
  }

  /** A copy with only these columns, which are in order. */
  selectColumns(columns: Uint32Array): SparseRows {
    const { starts, places, rowCount } = this;
    const newPlaces = new Int32Array(this.columnCount).fill(-1);
    for (const [place, column] of columns.entries()) newPlaces[column] = place;
    const values = new (this.isFloat32 ? Float32Array : Float64Array)(this.values.length);
    const indices = new Int32Array(values.length);
    const indptr = new Uint32Array(rowCount + 1);
    let count = 0;
    for (let row = 0; row < rowCount; indptr[++row] = count) {
      for (let entry = starts[row]; entry < starts[row + 1]; entry++) {
        indices[count] = newPlaces[places ? places[this.indices[entry]] : this.indices[entry]];
        values[count] = this.values[entry];
        if (indices[count] >= 0) count++;
      }
    }
    const kept = { values: values.subarray(0, count), indices: indices.subarray(0, count) };
    return new SparseRows(this.#argument, { ...kept, indptr, rows: rowCount, cols: columns.length });
  }

  /** Gives each entry a column of its own, in time that does not grow with the columns. Returns the one that each had. */
  separateEntries(): Int32Array {
    const columns = this.indices.length > 0 ? this.indices : Int32Array.of(0);
    this.#ownColumns = columns.map((_, entry) => entry);
    this.columnCount = columns.length;
    return columns;
  }

  /** Explains a sum or score that was not finite. */
  refuse(firstRow = 0, count = this.rowCount): never {
    if (!this.places && !this.#ownColumns) this.checkIndices();
    this.checkCells(firstRow, count);
    throw overflowError(this.#argument);
  }

  checkIndices(): void {
    if (isAllWithin(this.indices, this.columnCount - 1)) return;
    const given = this.#givenIndices;
    for (let entry = 0; entry < given.length; entry++) this.#readIndex(given[entry], entry);
  }

  checkCells(firstRow = 0, count = this.rowCount): void {
    for (let row = firstRow; row < firstRow + count; row++) {
      for (let entry = this.starts[row]; entry < this.starts[row + 1]; entry++) {
        checkCell(this.#argument, row, this.indices[entry], this.values[entry]);
      }
    }
  }

  #readStarts(indptr: ArrayLike<unknown>, entryCount: number): Uint32Array {
    const argument = propertyOf(this.#argument, "indptr");
    if (indptr.length !== this.rowCount + 1)
      throw outOfRange(argument, `rows + 1 = ${this.rowCount + 1} entries`, indptr.length);
    const starts = isWords(indptr) ? new Uint32Array(indptr) : convert(indptr, Uint32Array, toStart);
    const row = starts[0] === 0 ? findDisorder(starts, entryCount) : 0;
    if (row >= 0) {
      const expected = row ? `a whole number from ${starts[row - 1]} to ${entryCount}` : "0";
      throw badNumber(at(argument, { part: `entry ${row}` }), expected, fromBigInt(indptr[row]));
    }
    if (starts[this.rowCount] !== entryCount)
      throw outOfRange(
        at(argument, { part: `entry ${this.rowCount}` }),
        `${entryCount}, the number of values`,
        starts[this.rowCount],
      );
    return starts;
  }

  #readIndices(indices: ArrayLike<unknown>): Int32Array {
    if (!isWords(indices))
      return convert(indices, Int32Array, (given, entry) => this.#readIndex(given, entry));
    // Asking a short array for its buffer moves it off the heap, which takes longer than learning from it.
    return indices instanceof Int32Array
      ? indices
      : new Int32Array(indices.buffer, indices.byteOffset, indices.length);
  }

  #readIndex(given: unknown, entry: number): number {
    const [index, last] = [fromBigInt(given), this.columnCount - 1];
    if (isWithin(index, 0, last)) return index;
    const place = at(propertyOf(this.#argument, "indices"), { row: this.#rowOf(entry) });
    throw badNumber(place, `a column from 0 to ${last}`, index);
  }

  #readValue(given: unknown, entry: number): number {
    const value = fromBigInt(given);
    if (typeof value !== "number") checkCell(this.#argument, this.#rowOf(entry), this.indices[entry], value);
    return value as number;
  }

  #rowOf(entry: number): number {
    return this.starts.findIndex((start) => start > entry) - 1;
  }
}

/** A typed array's own `from` would copy the whole list before it read the first entry. */
function convert<Out extends NumberArray>(
  list: ArrayLike<unknown>,
  Kind: new (length: number) => Out,
  read: (given: unknown, entry: number) => number,
): Out {
  const out = new Kind(list.length);
  for (let entry = 0; entry < out.length; entry++) out[entry] = read(list[entry], entry);
  return out;
}

function isWords(list: unknown): list is Int32Array | Uint32Array {
  const name = ArrayBuffer.isView(list) && typeName(list);
  return name === "Int32Array" || name === "Uint32Array";
}

/** Anything but a start becomes one past any count of entries. */
function toStart(given: unknown): number {
  const start = fromBigInt(given);
  return isWithin(start, 0, NO_START) ? start : NO_START;
}

/** The first start that is below the one before it or above `most`, or −1. */
function findDisorder(starts: Uint32Array, most: number): number {
  for (let row = 1; row < starts.length; row++)
    if (starts[row] < starts[row - 1] || starts[row] > most) return row;
  return -1;
}

// An index out of range sets a sign bit. Without branches, and four at a time, this costs less than copying them.
function isAllWithin(indices: Int32Array, last: number): boolean {
  const signOf = (index: number): number => index | (last - index);
  let signs = 0;
  let at = 0;
  for (; at + 3 < indices.length; at += 4)
    signs |=
      signOf(indices[at]) | signOf(indices[at + 1]) | signOf(indices[at + 2]) | signOf(indices[at + 3]);
  for (; at < indices.length; at++) signs |= signOf(indices[at]);
  return signs >= 0;
}

function fromBigInt(value: unknown): unknown {
  return typeof value === "bigint" ? Number(value) : value;
}

function isWithin(value: unknown, least: number, most: number): value is number {
  return Number.isInteger(value) && (value as number) >= least && (value as number) <= most;
}
