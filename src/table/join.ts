// Many batches as one.

import {
  type Batch,
  type Cells,
  type Entries,
  type Lists,
  newColumns,
  type Texts,
  TextsBuilder,
} from "./batch.ts";

/** The batches have no kept columns. */
export function joinBatches(batches: Batch[]): Batch {
  if (batches.length === 1) return batches[0];
  const lengths = batches.map(({ lines }) => lines.length);
  const features = batches.map((batch) => batch.features);
  const lines = concat(Float64Array, pluck(batches, "lines"));
  const joinColumn = (numbers: Float64Array, column: number): Cells => {
    const parts = (features as Cells[][]).map((columns) => columns[column]);
    return {
      numbers: copyAll(pluck(parts, "numbers"), numbers),
      texts: joinTexts(pluck(parts, "texts"), lengths),
      lists: joinLists(pluck(parts, "lists"), lengths),
    };
  };
  return {
    lines,
    mayEndInTotals: batches.at(-1)?.mayEndInTotals,
    labels: joinTexts(pluck(batches, "labels"), lengths),
    kept: [],
    features: Array.isArray(features[0])
      ? newColumns(features[0].length, lines.length).map(joinColumn)
      : (joinLists(features as Entries[], lengths) as Entries),
  };
}

function pluck<Item, Key extends keyof Item>(items: Item[], key: Key): Item[Key][] {
  return items.map((item) => item[key]);
}

export function concat<List extends Float64Array | Int32Array | Uint8Array>(
  List: new (length: number) => List,
  parts: ArrayLike<number>[],
): List {
  return copyAll(parts, new List(parts.reduce((sum, { length }) => sum + length, 0)));
}

function copyAll<List extends Float64Array | Int32Array | Uint8Array>(
  parts: ArrayLike<number>[],
  whole: List,
): List {
  let at = 0;
  for (const part of parts) {
    whole.set(part, at);
    at += part.length;
  }
  return whole;
}

function joinTexts(parts: (Texts | undefined)[], lengths: number[]): Texts | undefined {
  if (!parts.some(Boolean)) return undefined;
  const rowCount = lengths.reduce((sum, length) => sum + length);
  const whole = new TextsBuilder(rowCount);
  let start = 0;
  for (const [index, part] of parts.entries()) {
    const newCodes = part?.words.map((word) => whole.codeOf(word)) ?? [];
    for (let row = 0; part && row < part.codes.length; row++)
      whole.codes[start + row] = newCodes[part.codes[row]];
    start += lengths[index];
  }
  return whole.finish(rowCount, false);
}

function joinLists(parts: (Lists | undefined)[], lengths: number[]): Lists | undefined {
  if (!parts.some(Boolean)) return undefined;
  const ends: Int32Array[] = [new Int32Array(1)];
  let before = 0;
  for (const [index, part] of parts.entries()) {
    ends.push((part?.indptr.subarray(1) ?? new Int32Array(lengths[index])).map((end) => before + end));
    before += part?.values.length ?? 0;
  }
  return {
    values: concat(
      Float64Array,
      parts.map((part) => part?.values ?? []),
    ),
    indices: parts[0]?.indices && concat(Int32Array, pluck(parts as Entries[], "indices")),
    indptr: concat(Int32Array, ends),
  };
}
