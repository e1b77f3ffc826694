// A shortcut for lines that need no parser. The parser makes a string of every cell, which is most of its cost.
// Here numbers go from the bytes straight to their column, and any other cell is read only when it first comes.

import type { Stored, TableBuilder } from "../builder.ts";
import { readDecimal } from "../decimal.ts";
import { textOf } from "../text.ts";
import type { Layout } from "./layout.ts";

const LINE_FEED = 10;
const CARRIAGE_RETURN = 13;
const SPACE = 32;
const QUOTE = 34;
const [SLOTS_FOR_A_COLUMN, MOST_SLOTS] = [2 ** 11, 2 ** 14];
/** To decode a cell by itself costs about as much as so many bytes of the whole. */
const BYTES_FOR_A_DECODING = 256;

/** A cell that has been read, and where its bytes are. */
interface Seen {
  column: number;
  start: number;
  length: number;
  isEmpty: boolean;
  stored: Stored;
}

/**
 * Reads a block in which every line has one plain cell for each column, or is empty, and ends in LF or CRLF.
 * At anything else it returns false, and the builder is of no more use.
 */
export function readPlainLines(
  bytes: Uint8Array,
  firstLine: number,
  layout: Layout,
  builder: TableBuilder,
): boolean {
  if (!/^[^\u0080-\uffff]$/.test(layout.delimiter) || bytes.at(-1) !== LINE_FEED) return false;
  const reader = new LineReader(bytes, layout, builder);
  for (let at = 0, line = firstLine; at < bytes.length; line++) {
    const below = reader.skipLineEnd(at);
    if (below >= 0) {
      if (builder.keepsBlanks) return false;
      at = below;
      continue;
    }
    builder.startRow(line);
    at = reader.readLine(at);
    if (at < 0) return false;
    builder.endRow();
  }
  return true;
}

/** Each step returns where the next starts, or −1. */
class LineReader {
  readonly #bytes: Uint8Array;
  readonly #view: DataView;
  readonly #builder: TableBuilder;
  readonly #source: string;
  readonly #header: Set<string>;
  readonly #delimiter: number;
  readonly #point: number;
  readonly #quote: number;
  /** By their hash. Of two in one slot, the later stays. */
  readonly #seen: (Seen | undefined)[];
  readonly #slotBits: number;
  #emptyCells = 0;
  #decodings = 0;
  #text: string | undefined;

  constructor(bytes: Uint8Array, layout: Layout, builder: TableBuilder) {
    const mark = (layout.decimal ?? ".").charCodeAt(0);
    this.#bytes = bytes;
    this.#view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    this.#builder = builder;
    this.#source = layout.source;
    this.#header = new Set(layout.header);
    this.#delimiter = layout.delimiter.charCodeAt(0);
    this.#point = mark === this.#delimiter ? -1 : mark;
    this.#quote = layout.quotes ? QUOTE : -1;
    const wordColumns = builder.direct.filter((numbers) => !numbers).length;
    this.#slotBits =
      32 - Math.clz32(Math.min(bytes.length, SLOTS_FOR_A_COLUMN * (wordColumns + 1), MOST_SLOTS - 1));
    this.#seen = new Array(1 << this.#slotBits).fill(undefined);
  }

  skipLineEnd(start: number): number {
    const at = this.#bytes[start] === CARRIAGE_RETURN ? start + 1 : start;
    return this.#bytes[at] === LINE_FEED ? at + 1 : -1;
  }

  readLine(start: number): number {
    const { direct, rowCount } = this.#builder;
    const view = this.#view;
    const { length } = this.#bytes;
    const point = this.#point;
    const last = direct.length - 1;
    let at = start;
    this.#emptyCells = 0;
    for (let column = 0; column <= last && at >= 0; column++) {
      const numbers = direct[column];
      const end = numbers === undefined ? -1 : readDecimal(view, length, at, point, numbers, rowCount);
      const next = end < 0 ? -1 : this.#skipStop(end, column === last);
      at = next >= 0 ? next : this.#readCell(at, column, column === last);
    }
    // A row of nothing but delimiters is blank.
    return this.#emptyCells > last ? -1 : at;
  }

  #skipStop(at: number, isLast: boolean): number {
    if (isLast) return this.skipLineEnd(at);
    return this.#bytes[at] === this.#delimiter ? at + 1 : -1;
  }

  #readCell(at: number, column: number, isLast: boolean): number {
    const bytes = this.#bytes;
    const isQuoted = bytes[at] === this.#quote;
    const start = isQuoted ? at + 1 : at;
    const closer = isQuoted ? QUOTE : this.#delimiter;
    let end = start;
    let hash = column;
    for (let code = bytes[end]; code !== closer; code = bytes[++end]) {
      if (code <= CARRIAGE_RETURN && (code === LINE_FEED || code === CARRIAGE_RETURN)) break;
      hash = ((hash << 5) + hash + code) | 0;
    }
    if (isQuoted && bytes[end] !== QUOTE) return -1;
    const next = this.#skipStop(isQuoted ? end + 1 : end, isLast);
    if (next < 0) return -1;

    const slot = Math.imul(hash ^ (column << 20), 0x9e3779b1) >>> (32 - this.#slotBits);
    let seen = this.#seen[slot];
    if (seen !== undefined && seen.column === column && this.#isSame(seen, start, end - start)) {
      this.#builder.repeat(seen.stored);
    } else {
      seen = this.#readNew(column, start, end);
      if (seen === undefined) return -1;
      this.#seen[slot] = seen;
    }
    if (seen.isEmpty) this.#emptyCells++;
    return next;
  }

  #isSame(seen: Seen, start: number, length: number): boolean {
    if (seen.length !== length) return false;
    const view = this.#view;
    let at = 0;
    for (; at + 4 <= length; at += 4)
      if (view.getInt32(seen.start + at, true) !== view.getInt32(start + at, true)) return false;
    for (; at < length; at++) if (view.getUint8(seen.start + at) !== view.getUint8(start + at)) return false;
    return true;
  }

  #readNew(column: number, start: number, end: number): Seen | undefined {
    const cell = this.#textBetween(start, end).trim();
    const isEmpty = cell === "";
    // Spaces in a row are one delimiter. A first cell may be that of the header again.
    if (isEmpty && this.#delimiter === SPACE) return undefined;
    if (cell.charCodeAt(0) === this.#quote || (column === 0 && this.#header.has(cell))) return undefined;
    this.#builder.set(column, cell);
    return { column, start, length: end - start, isEmpty, stored: this.#builder.storedIn(column) };
  }

  #textBetween(start: number, end: number): string {
    const bytes = this.#bytes;
    if (++this.#decodings > bytes.length / BYTES_FOR_A_DECODING) this.#text ??= textOf(bytes, this.#source);
    // Only then is each byte a character.
    if (this.#text?.length === bytes.length) return this.#text.slice(start, end);
    return textOf(bytes.subarray(start, end), this.#source);
  }
}
