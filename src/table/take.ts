// Some rows of a batch, as a batch of their own.

import { type Batch, type Lists, newColumns, type Texts, TextsBuilder } from "./batch.ts";
import { concat } from "./join.ts";

/** The result shares no memory with the batch. */
export function takeRows({ lines, labels, kept, features }: Batch, rows: number[]): Batch {
  const columns = Array.isArray(features) ? newColumns(features.length, rows.length) : [];
  return {
    lines: takeNumbers(lines, rows, new Float64Array(rows.length)),
    labels: labels && takeTexts(labels, rows),
    kept: kept.map((texts) => takeTexts(texts, rows)),
    features: Array.isArray(features)
      ? features.map(({ numbers, texts, lists }, column) => ({
          numbers: takeNumbers(numbers, rows, columns[column]),
          texts: texts && takeTexts(texts, rows),
          lists: lists && takeLists(lists, rows),
        }))
      : takeLists(features, rows),
  };
}

function takeNumbers(numbers: Float64Array, rows: number[], taken: Float64Array): Float64Array {
  for (let at = 0; at < rows.length; at++) taken[at] = numbers[rows[at]];
  return taken;
}

function takeTexts({ words, codes }: Texts, rows: number[]): Texts {
  const taken = new TextsBuilder(rows.length);
  const newCodes = new Int32Array(words.length);
  for (let at = 0; at < rows.length; at++) {
    const code = codes[rows[at]];
    newCodes[code] ||= code && taken.codeOf(words[code]);
    taken.codes[at] = newCodes[code];
  }
  return taken.finish(rows.length, false);
}

function takeLists<Own extends Lists>({ values, indices, indptr }: Own, rows: number[]): Own {
  const starts = new Int32Array(rows.length + 1);
  for (const [at, row] of rows.entries()) starts[at + 1] = starts[at] + indptr[row + 1] - indptr[row];
  const partsOf = <List extends Float64Array | Int32Array>(list: List): List[] =>
    rows.map((row) => list.subarray(indptr[row], indptr[row + 1]) as List);
  return {
    values: concat(Float64Array, partsOf(values)),
    indices: indices && concat<Int32Array>(Int32Array, partsOf(indices)),
    indptr: starts,
  } as Own;
}
