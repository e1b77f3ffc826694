// Many batches as one.

import { type Batch, type Cells, type Entries, type Texts, TextsBuilder } from "./batch.ts";

/** The batches have no kept columns. */
export function joinBatches(batches: Batch[]): Batch {
  if (batches.length === 1) return batches[0];
  const lengths = batches.map(({ lines }) => lines.length);
  const features = batches.map((batch) => batch.features);
  const joinColumn = (_: unknown, column: number): Cells => {
    const parts = (features as Cells[][]).map((columns) => columns[column]);
    const texts = parts.map((part) => part.texts);
    return {
      numbers: concat(
        Float64Array,
        parts.map(({ numbers }) => numbers),
      ),
      texts: texts.some(Boolean) ? joinTexts(texts, lengths) : undefined,
    };
  };
  return {
    lines: concat(
      Float64Array,
      batches.map(({ lines }) => lines),
    ),
    mayEndInTotals: batches.at(-1)?.mayEndInTotals,
    labels:
      batches[0].labels &&
      joinTexts(
        batches.map(({ labels }) => labels),
        lengths,
      ),
    kept: [],
    features: Array.isArray(features[0]) ? features[0].map(joinColumn) : joinEntries(features as Entries[]),
  };
}

export function concat<List extends Float64Array | Int32Array | Uint8Array>(
  List: new (length: number) => List,
  parts: List[],
): List {
  const whole = new List(parts.reduce((sum, { length }) => sum + length, 0));
  let at = 0;
  for (const part of parts) {
    whole.set(part, at);
    at += part.length;
  }
  return whole;
}

function joinTexts(parts: (Texts | undefined)[], lengths: number[]): Texts {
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

function joinEntries(parts: Entries[]): Entries {
  const ends: Int32Array[] = [new Int32Array(1)];
  let before = 0;
  for (const { indptr, values } of parts) {
    ends.push(indptr.subarray(1).map((end) => before + end));
    before += values.length;
  }
  return {
    values: concat(
      Float64Array,
      parts.map(({ values }) => values),
    ),
    indices: concat<Int32Array>(
      Int32Array,
      parts.map(({ indices }) => indices),
    ),
    indptr: concat<Int32Array>(Int32Array, ends),
  };
}
