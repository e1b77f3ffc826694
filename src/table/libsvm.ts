// LIBSVM: on each line a label, then index:value for each entry that is not zero.

import { describe } from "../data/checks.ts";
import { parseNumber } from "../features/cells.ts";
import { type Batch, type Entries, TextsBuilder } from "./batch.ts";
import { isDigit, readDecimal } from "./decimal.ts";
import type { ReadOptions } from "./options.ts";
import type { Source } from "./source.ts";
import { textOf, unifyLineEnds } from "./text.ts";

const [TAB, SPACE, POINT, ZERO, COLON] = [9, 32, 46, 48, 58];
const HIGHEST_INDEX = 2 ** 24;

/** Whether most of the first lines with more than a label end in an entry, and have nothing else after the label. */
export function looksLikeLibsvm(start: string): boolean {
  const lines = start
    .split("\n", 50)
    .map((line) => uncommented(line).split(/[ \t]+/, 1000))
    .filter((words) => words.length > 1 || words[0].includes(":"));
  const isEntry = (word: string): boolean => /^(\d+|qid):[^:;|]+$/.test(word);
  const fits = ([label, ...rest]: string[]): boolean =>
    rest.length === 0
      ? isEntry(label)
      : !/[,;]/.test(label) && rest.every((word) => isEntry(word) || word[0] === "|");
  return 2 * lines.filter(fits).length > lines.length;
}

export const NO_ENTRIES: Batch = /* @__PURE__ */ readLines([], 0, 1, "", {
  needsLabels: false,
  firstIndex: 0,
});

/** The columns of a file, as far as its entries have been seen. Indices start at 1, unless it shows a 0. */
export class IndexRange {
  firstIndex: number;
  lastIndex = 1;
  readonly #columnCount: number | undefined;

  constructor({ firstIndex = 1, columnCount }: ReadOptions) {
    this.firstIndex = firstIndex;
    this.#columnCount = columnCount;
  }

  get columnCount(): number {
    return this.#columnCount ?? this.lastIndex + 1 - this.firstIndex;
  }

  async *watch(batches: AsyncIterable<Batch>): AsyncGenerator<Batch> {
    for await (const batch of batches) {
      const { indices } = batch.features as Entries;
      for (let entry = 0; entry < indices.length; entry++) {
        if (indices[entry] === 0) this.firstIndex = 0;
        else if (indices[entry] > this.lastIndex) this.lastIndex = indices[entry];
      }
      yield batch;
    }
  }
}

export interface LibsvmPlan {
  needsLabels: boolean;
  /** The lowest index allowed. */
  firstIndex: number;
}

export async function* readLibsvmBatches(
  input: { blocks: AsyncIterable<Uint8Array>; source: Source; part?: { lineCount: number } },
  plan: LibsvmPlan,
): AsyncGenerator<Batch> {
  let firstLine = 1;
  for await (const block of input.blocks) {
    const texts = unifyLineEnds(textOf(block, input.source.name)).split("\n").slice(0, -1);
    const batch = readLines(texts, block.length, firstLine, input.source.name, plan);
    firstLine += texts.length;
    if (batch.lines.length > 0) yield batch;
  }
  if (input.part) input.part.lineCount = firstLine - 1;
}

function readLines(
  texts: string[],
  size: number,
  firstLine: number,
  source: string,
  plan: LibsvmPlan,
): Batch {
  const lines = new Float64Array(texts.length);
  const labels = new TextsBuilder(texts.length);
  const indptr = new Int32Array(texts.length + 1);
  // The shortest entry, with the space after it, has four characters.
  const values = new Float64Array(size >> 2);
  const indices = new Int32Array(values.length);
  let [rowCount, entryCount] = [0, 0];
  const [encoder, units] = [new TextEncoder(), new Uint8Array(size + 8)];
  const view = new DataView(units.buffer);

  for (const [offset, whole] of texts.entries()) {
    const text = uncommented(whole);
    if (text === "") continue;
    const refuse = (expected: string, word: string): Error =>
      new SyntaxError(`${source}, line ${firstLine + offset}: expected ${expected}, got ${describe(word)}`);
    // One byte for each character, so that the two share their positions.
    if (encoder.encodeInto(`${text} `, units).written !== text.length + 1)
      encoder.encodeInto(`${text.replace(/[\u0080-\uffff]/g, "?")} `, units);
    const label = text.slice(0, endOfWord(text, 0));
    const hasLabel = !label.includes(":");
    if (plan.needsLabels && (!hasLabel || label.includes(","))) throw refuse("one label first", label);

    for (let at = hasLabel ? label.length : 0; at < text.length; at++) {
      if (isBlank(units[at])) continue;
      const start = at;
      let index = 0;
      for (; isDigit(units[at]); at++) index = index * 10 + units[at] - ZERO;
      const valueAt = at > start && units[at] === COLON ? at + 1 : -1;
      at = valueAt < 0 ? -1 : readDecimal(view, units.length, valueAt, POINT, values, entryCount);
      if (at < 0 || !isBlank(units[at])) {
        at = endOfWord(text, start);
        // A query id groups rows for ranking, and is no feature.
        if (text.startsWith("qid:", start)) continue;
        const value = valueAt < 0 ? Number.NaN : parseNumber(text.slice(valueAt, at));
        if (!Number.isFinite(value)) throw refuse("a LIBSVM entry, index:number", text.slice(start, at));
        values[entryCount] = value;
      }
      if (index < plan.firstIndex || index > HIGHEST_INDEX)
        throw refuse(`an index from ${plan.firstIndex} to ${HIGHEST_INDEX}`, text.slice(start, at));
      indices[entryCount++] = index;
    }
    labels.set(rowCount, hasLabel ? label : "");
    lines[rowCount++] = firstLine + offset;
    indptr[rowCount] = entryCount;
  }
  return {
    lines: lines.subarray(0, rowCount),
    labels: labels.finish(rowCount),
    kept: [],
    features: {
      values: values.slice(0, entryCount),
      indices: indices.slice(0, entryCount),
      indptr: indptr.subarray(0, rowCount + 1),
    },
  };
}

function uncommented(line: string): string {
  const hash = line.indexOf("#");
  return (hash < 0 ? line : line.slice(0, hash)).trim();
}

function isBlank(code: number): boolean {
  return code === SPACE || code === TAB;
}

function endOfWord(text: string, start: number): number {
  let at = start;
  while (at < text.length && !isBlank(text.charCodeAt(at))) at++;
  return at;
}
