// One term's entries for every row of a table, before they are laid out as a matrix.

import { outOfRange } from "../data/checks.ts";
import type { TokenCounts } from "../data/column.ts";
import { isComplete } from "../data/complete.ts";
import type { Place } from "../data/errors.ts";
import { isUsable } from "../data/matrix.ts";
import { copyNumbers } from "../data/numbers.ts";
import { asVector } from "../data/tensors.ts";
import type { Cells } from "./cells.ts";
import { type Applied, type CellReader, type Encoder, encoderOf } from "./encode.ts";
import {
  type ColumnTerm,
  factorsOf,
  hasGapIndicator,
  readsText,
  type Term,
  type TextTerm,
  widthOf,
} from "./terms.ts";
import { tokenize } from "./tokens.ts";
import { TokenCounter, vocabularyOf } from "./vocabulary.ts";

const MAX_ENTRIES = 2 ** 31 - 1;

/** Each row has `width` entries, in order, or else those from `starts[row]` up to `starts[row + 1]`. */
export interface Slot {
  width: number;
  starts?: Uint32Array;
  /** Without them, every entry is 1. */
  numbers?: Float64Array;
  /** From the term's first feature. −1 is no entry. Without them, a row's entries are consecutive features. */
  offsets?: Int32Array;
}

export function startOf({ starts, width }: Slot, row: number): number {
  return starts ? starts[row] : row * width;
}

export function checkEntries(count: number): number {
  if (count > MAX_ENTRIES) throw outOfRange("X", `at most ${MAX_ENTRIES} entries once encoded`, count);
  return count;
}

export function fillSlot(
  term: Term,
  encoding: Applied,
  cellsOf: (column: string) => Cells,
  rowCount: number,
): Slot {
  const width = entriesPerRow(term);
  const size = checkEntries(rowCount * width);
  const own = term.kind === "interaction" ? undefined : cellsOf(term.column);
  if (term.kind === "number" && width === 1 && own?.numbers && isComplete(own.column))
    return { width, numbers: own.numbers };
  const encode = encoderOf(term, encoding, (factor) =>
    readerOf(factor, own ?? cellsOf(factor.column), rowCount),
  );
  if (own && width === 1 && readsText(term as ColumnTerm))
    return { width, offsets: fillIndicators(encode, own, rowCount) };
  if (own && ["number", "spline", "vector"].includes(term.kind))
    return { width, numbers: fillNumbers(encode, term, own, rowCount) };
  const slot = fillEntries(encode, size, rowCount);
  return {
    ...slot,
    width,
    starts: factorsOf(term).some(({ kind }) => kind === "text") ? slot.starts : undefined,
  };
}

function readerOf(term: ColumnTerm, cells: Cells, rowCount: number): CellReader<number> {
  const { at } = cells;
  const place = (row: number): Place => cells.place(row);
  if (term.kind === "vector") return { at: (row) => asVector(at(row)) ?? at(row), place };
  if (term.kind !== "text") return { at, place };
  const { starts, codes, counts } = countTokens(term, cells, rowCount);
  return {
    at,
    place,
    countTokens(row, entries) {
      for (let entry = starts[row]; entry < starts[row + 1]; entry++)
        entries.add(codes[entry], counts[entry]);
    },
  };
}

/** A fit has already counted them, while it learned the term. */
function countTokens(term: TextTerm, cells: Cells, rowCount: number): TokenCounts {
  const { tokenCounts } = cells.column;
  const learned = tokenCounts?.get(term.tokens);
  tokenCounts?.delete(term.tokens);
  if (learned) return learned;
  const counter = new TokenCounter(vocabularyOf(term));
  for (let row = 0; row < rowCount; row++) tokenize(cells.text(row, cells.at(row)), term, counter);
  return counter.finish();
}

function fillIndicators(encode: Encoder<number>, cells: Cells, rowCount: number): Int32Array {
  const offsetAt = cells.remembering((row) => {
    const { indices, values } = encode(row);
    return values[0] ? indices[0] : -1;
  });
  const offsets = new Int32Array(rowCount);
  for (let row = 0; row < rowCount; row++) offsets[row] = offsetAt(row) as number;
  return offsets;
}

/** Usable numbers and vectors are their own features, and are copied, which is quicker than encoding them. */
function fillNumbers(encode: Encoder<number>, term: Term, cells: Cells, rowCount: number): Float64Array {
  const width = widthOf(term);
  const numbers = new Float64Array(rowCount * width);
  const given = term.kind === "number" ? cells.numbers : undefined;
  const length = term.kind === "vector" ? term.length : 0;
  for (let row = 0, start = 0; row < rowCount; row++, start += width) {
    if (given && isUsable(given[row])) numbers[start] = given[row];
    else if (!length || !copyVector(asVector(cells.at(row)), length, numbers, start)) {
      const { values } = encode(row);
      for (let entry = 0; entry < width; entry++) numbers[start + entry] = values[entry];
    }
  }
  return numbers;
}

function copyVector(
  vector: ArrayLike<unknown> | undefined,
  length: number,
  out: Float64Array,
  start: number,
): boolean {
  if (vector?.length !== length || !copyNumbers(vector, 0, length, out, start)) return false;
  for (let at = start; at < start + length; at++) if (!isUsable(out[at])) return false;
  return true;
}

function fillEntries(encode: Encoder<number>, size: number, rowCount: number): Omit<Slot, "width"> {
  const starts = new Uint32Array(rowCount + 1);
  let numbers = new Float64Array(size);
  let offsets = new Int32Array(size);
  for (let row = 0, end = 0; row < rowCount; row++) {
    const { count, indices, values } = encode(row);
    starts[row + 1] = checkEntries(end + count);
    if (end + count > numbers.length) {
      // Room for the rows to come, if they are like those so far.
      const expected = Math.min(
        (1.25 * (end + count) * rowCount) / (row + 1),
        16 * (end + count),
        MAX_ENTRIES,
      );
      numbers = copyInto(new Float64Array(expected), numbers);
      offsets = copyInto(new Int32Array(expected), offsets);
    }
    for (let entry = 0; entry < count; entry++, end++) {
      numbers[end] = values[entry];
      offsets[end] = indices[entry];
    }
  }
  return { starts, numbers, offsets };
}

/** 0 for text, where it varies. */
function entriesPerRow(term: Term): number {
  if (term.kind === "interaction")
    return term.factors.reduce((count, factor) => count * entriesPerRow(factor), 1);
  if (term.kind === "text") return 0;
  const hasIndicators = readsText(term) || term.kind === "bins";
  return Math.min(widthOf(term), hasIndicators ? 1 + Number(hasGapIndicator(term)) : Infinity);
}

function copyInto<List extends Float64Array | Int32Array>(larger: List, list: List): List {
  larger.set(list);
  return larger;
}
