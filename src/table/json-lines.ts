// JSON Lines: one object on each line, whose keys are the columns.

import { describe, isRecord, wrongKind } from "../data/checks.ts";
import { inputError } from "../data/errors.ts";
import type { Batch } from "./batch.ts";
import { columnsOf, rowsPerBatch, TableBuilder } from "./builder.ts";
import { type Input, noteUnlabelled, openInput, type Part, reportLate } from "./input.ts";
import type { Plan, Schema } from "./schema.ts";
import { textOf, unifyLineEnds } from "./text.ts";

interface Entry {
  record: Record<string, unknown>;
  line: number;
}

/** Objects that each have a few of so many keys are no table. */
const MOST_KEYS_PER_CELL = 16;
const FEW_KEYS = 2 ** 12;

async function* readEntries(
  blocks: AsyncIterable<Uint8Array> | string[],
  source: string,
  part?: Part,
): AsyncGenerator<Entry[]> {
  let line = 0;
  for await (const block of blocks) {
    const entries: Entry[] = [];
    const lines = typeof block === "string" ? block : unifyLineEnds(textOf(block, source));
    for (const text of lines.split("\n").slice(0, -1)) {
      line++;
      if (text.trim() !== "") entries.push({ record: parseRecord(text, source, line), line });
    }
    yield entries;
  }
  if (part) part.lineCount = line;
}

function parseRecord(text: string, source: string, line: number): Entry["record"] {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    throw inputError(SyntaxError, { source, line }, `expected a JSON object (${(error as Error).message})`);
  }
  if (!isRecord(value)) throw wrongKind({ source, line }, "a JSON object", value);
  return value;
}

function checkKeyCount(keys: Set<string>, mostInRow: number, source: string): void {
  if (keys.size > Math.max(FEW_KEYS, MOST_KEYS_PER_CELL * mostInRow))
    throw inputError(
      RangeError,
      { source },
      `expected objects that share their keys, got ${keys.size} keys with at most ${mostInRow} in a line`,
      { advice: "Write sparse rows as LIBSVM" },
    );
}

/** The keys of the first block; or of the whole file, if it lacks one that is `wanted`. */
export async function readJsonSchema(
  input: Input,
  wanted: readonly string[] = [],
): Promise<Pick<Schema, "names">> {
  const { source, start, options, note, hindsight } = input;
  const keys = new Set<string>();
  let fullest: string[] = [];
  const counts = new Map<string, number>();
  let lineCount = 0;
  async function gather(blocks: AsyncIterable<Uint8Array> | string[]): Promise<void> {
    for await (const entries of readEntries(blocks, source.name)) {
      for (const { record } of entries) {
        const own = Object.keys(record);
        if (own.length > fullest.length) fullest = own;
        for (const key of own) counts.set(key, (counts.get(key) ?? 0) + 1);
        for (const key of own) keys.add(key);
        lineCount++;
      }
      checkKeyCount(keys, fullest.length, source.name);
    }
  }
  await gather([start]);
  // The last column is the default target, so a key that half of the lines lack must not take its place.
  const last = fullest.findLast((key) => 2 * (counts.get(key) as number) > lineCount);
  if (last !== undefined && keys.delete(last)) keys.add(last);
  for (const key of hindsight?.keys ?? []) keys.add(key);
  if (source.parts && wanted.some((name) => !keys.has(name))) {
    const again = await openInput(source, options, note);
    await gather(again.blocks).finally(again.close);
  }
  if (lineCount === 0)
    throw inputError(RangeError, { source: source.name }, "the file is empty", { code: "no-rows" });
  return { names: [...keys] };
}

export async function* readJsonBatches(input: Input, schema: Schema, plan: Plan): AsyncGenerator<Batch> {
  const { names, source } = schema;
  const [known, columns, most] = [new Set(names), columnsOf(plan), rowsPerBatch(plan, !!input.part)];
  let [unlabelled, mostInRow] = [0, 0];
  function findLateKeys({ record, line }: Entry): void {
    const keys = Object.keys(record);
    mostInRow = Math.max(mostInRow, keys.length);
    for (const key of keys) {
      if (known.has(key)) continue;
      reportLate(input, () =>
        inputError(
          RangeError,
          { source, line },
          `the key ${describe(key)} is new here, and a stream cannot be read again`,
          { advice: "Read it from a file, or give the first line that key, with null" },
        ),
      );
      input.hindsight?.keys.add(key);
      known.add(key);
    }
  }
  for await (const entries of readEntries(input.blocks, source, input.part)) {
    if (input.hindsight) entries.forEach(findLateKeys);
    if (known.size > names.length) checkKeyCount(known, mostInRow, source);
    for (let first = 0; first < entries.length; first += most) {
      const part = entries.slice(first, first + most);
      const builder = new TableBuilder(schema, plan, part.length);
      for (const { record, line } of part) {
        builder.startRow(line);
        for (const column of columns)
          builder.setValue(column, Object.hasOwn(record, names[column]) ? record[names[column]] : null);
        builder.endRow();
      }
      unlabelled += builder.unlabelled;
      if (builder.rowCount > 0) yield builder.finish();
    }
  }
  noteUnlabelled(input, unlabelled);
}
