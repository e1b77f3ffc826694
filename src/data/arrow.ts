// Arrow columns, as Apache Arrow and flechette hold them. The two have one shape, but give some types in different
// forms, and flechette's depend on the options that it was read with. So a cell's form decides, beside the type.

import { isList, isTypedArray, type TypedArray } from "./checks.ts";
import type { Column } from "./column.ts";

/** An Apache Arrow `Vector` or a flechette `Column`. */
export interface ArrowVector {
  readonly length: number;
  readonly type: { readonly typeId: number };
  readonly data: readonly unknown[];
  get(index: number): unknown;
}

/** A `Table` of either library, or a `RecordBatch`. */
export interface ArrowTable {
  readonly numRows: number;
  readonly schema: { readonly fields: readonly { readonly name: string }[] };
  getChildAt(index: number): unknown;
}

interface DataType {
  typeId: number;
  precision?: number;
  scale?: number;
  bitWidth?: number;
  unit?: number;
  dictionary?: DataType;
  children?: { type: DataType }[];
}

interface ArrowData {
  length: number;
  nullCount: number;
  values: TypedArray;
  dictionary?: { data: ArrowData[] };
  children?: ArrowData[];
  /** Only flechette's have it. */
  at?(index: number): unknown;
}

// The numbers are those of the format's Schema.fbs, but for the dictionary, on which the libraries agree.
const DICTIONARY = -1;
const INT = 2;
const FLOAT = 3;
const DECIMAL = 7;
const DATE = 8;
const TIMESTAMP = 10;
const BYTES = [4, 15, 19, 23];
const LISTS = [12, 16, 21, 25, 26];
const RUN_END_ENCODED = 22;
const HALF_PRECISION = 0;

export function arrowColumn(vector: ArrowVector): Column {
  const type = vector.type as DataType;
  const batches = vector.data as ArrowData[];
  const convert = converterFor(type, batches);
  // A buffer holds anything under a null, and raw bits for half floats, so the library reads those.
  const isPlain = isStoredPlainly(type) && batches.every(({ nullCount }) => nullCount === 0);
  return {
    at: convert ? (row) => convert(vector.get(row)) : (row) => vector.get(row),
    // The buffer of a slice starts at its first row, but may be padded.
    buffers: isPlain ? batches.map(({ values, length }) => values.subarray(0, length)) : undefined,
  };
}

function isStoredPlainly({ typeId, precision }: DataType): boolean {
  return typeId === INT || (typeId === FLOAT && precision !== HALF_PRECISION);
}

/** Gives lists as arrays, decimals as numbers, and dates and timestamps as milliseconds. Nothing, where cells serve as they are. */
function converterFor(type: DataType, batches: ArrowData[]): ((cell: unknown) => unknown) | undefined {
  const { typeId, scale = 0, unit = 0, dictionary, children } = type;
  if (typeId === DICTIONARY && dictionary)
    return converterFor(
      dictionary,
      batches.flatMap((batch) => batch.dictionary?.data ?? []),
    );
  if (typeId === RUN_END_ENCODED && children)
    return converterFor(
      children[1].type,
      batches.flatMap((batch) => batch.children?.[1] ?? []),
    );
  // Bytes must not pass for a vector.
  if (BYTES.includes(typeId)) return (cell) => (cell as Uint8Array | null)?.buffer ?? null;
  if (LISTS.includes(typeId) && children) {
    const entryType = children[0].type;
    const convert = converterFor(
      entryType,
      batches.flatMap((batch) => batch.children?.[0] ?? []),
    );
    return (cell) => {
      // Apache Arrow gives a vector, and flechette an array.
      const list = cell as (Iterable<unknown> & { nullCount?: number; toArray(): unknown }) | null;
      if (list?.nullCount === 0 && isStoredPlainly(entryType)) return list.toArray();
      return list && (convert || !isList(list)) ? Array.from(list, convert ?? ((entry) => entry)) : list;
    };
  }
  if (typeId === DATE || typeId === TIMESTAMP) {
    // The units are seconds, and then thousandths of the one before.
    return (cell) =>
      typeof cell === "bigint"
        ? shiftPoint(cell, 3 * (unit - 1))
        : typeof cell === "object"
          ? cell && +cell
          : cell;
  }
  if (typeId !== DECIMAL) return undefined;
  const areDigits = type.bitWidth === 32 && givesDigits(batches);
  return (cell) => {
    if (isTypedArray(cell)) return shiftPoint(joinWords(cell as Uint32Array), scale);
    return typeof cell === "bigint" || (areDigits && typeof cell === "number")
      ? shiftPoint(cell, scale)
      : cell;
  };
}

/** Under flechette's `useDecimalInt`, a 32-bit decimal is a number either way. Its digits are what is stored. */
function givesDigits(batches: ArrowData[]): boolean {
  for (const batch of batches) {
    for (let index = 0; batch.at && index < batch.length; index++) {
      const cell = batch.at(index);
      if (cell) return cell === batch.values[index];
    }
  }
  return false;
}

/** Apache Arrow's decimal: two's complement, least word first. Its own text is wrong at some widths. */
function joinWords(words: Uint32Array): bigint {
  let digits = 0n;
  for (let word = words.length - 1; word >= 0; word--) digits = (digits << 32n) | BigInt(words[word]);
  return BigInt.asIntN(32 * words.length, digits);
}

/** digits / 10^places, rounded once. */
function shiftPoint(digits: bigint | number, places: number): number {
  return Number(`${digits}e${-places}`);
}
