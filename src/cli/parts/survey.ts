// Has workers read every part of the training files, until all agree on what the columns hold.

import { randomUUID } from "node:crypto";
import { realpathSync, statSync } from "node:fs";
import { describe } from "../../data/checks.ts";
import { inputError } from "../../data/errors.ts";
import { listLabels } from "../../data/labels.ts";
import { sum } from "../../data/numbers.ts";
import type { Host } from "../../report/training-data.ts";
import { readTrainingSchema } from "../../report/training-reader.ts";
import { VERSION, valueIn } from "../../shards/tasks.ts";
import { ColumnSums } from "../../table/csv/totals.ts";
import { FORMAT_NAMES, type Input } from "../../table/input.ts";
import { findCuts } from "../../table/parts.ts";
import type { Schema } from "../../table/schema.ts";
import type { ReadingFlags } from "../reading.ts";
import { type PartFlags, partBytes } from "./flags.ts";
import type { Workers } from "./pool.ts";
import type { DataFile, FilePart, FileWork, Opened, Read } from "./worker.ts";

export interface ReadPart {
  part: FilePart;
  read: Read;
}

export async function ask<Value>(workers: Workers, shard: DataFile, work: FileWork): Promise<Value> {
  const task = { version: VERSION, fit: shard.session, shard: shard as FilePart, index: 0, work };
  return valueIn(await workers.run(task)) as Value;
}

/** Of several failures, it reports the first in the list, not the first in time. */
export async function inOrder<Value>(promises: Promise<Value>[]): Promise<Value[]> {
  for (const promise of promises) promise.catch(() => {});
  const values: Value[] = [];
  for (const promise of promises) values.push(await promise);
  return values;
}

export class PartReader {
  readonly #session = randomUUID();
  readonly #workers: Workers;
  readonly #flags: ReadingFlags & PartFlags;
  readonly #host: Host;
  #keyCount = 0;
  readonly #progress = { asked: 0, done: 0, rowCount: 0 };

  constructor(workers: Workers, flags: ReadingFlags & PartFlags, host: Host) {
    this.#workers = workers;
    // The address may hold a password.
    this.#flags = { ...flags, queue: undefined };
    this.#host = host;
  }

  /** `input` is of the file at `path`, whose columns all must have. It gains the keys that came late. */
  async readAll(
    paths: string[],
    input: Input,
    path: string,
  ): Promise<{ schema?: Schema; files: ReadPart[][] }> {
    const schema = input.format === "libsvm" ? undefined : await readTrainingSchema(input, this.#flags);
    const mostBytes = this.#host.room?.mostBytes(schema?.names.length ?? 0) ?? Infinity;
    const { format } = input;
    const lateKeys = [...(input.hindsight?.keys ?? [])];
    const files = await inOrder(
      paths.map(async (name) => {
        const file = {
          session: this.#session,
          name,
          path: realpathSync.native(name),
          byteLength: statSync(name).size,
          flags: this.#flags,
        };
        const hints = {
          knownNames: schema?.hasHeader ? schema.names : [],
          headerIfUnclear: schema?.hasHeader,
        };
        const size = partBytes(this.#flags);
        const opened =
          name === path
            ? { format, schema, cuts: await findCuts(input, schema, size) }
            : await ask<Opened | undefined>(this.#workers, file, { kind: "open", hints, partBytes: size });
        if (!opened) return [];
        const own = matchSchema(name, opened, input, schema);
        const whole = { ...file, key: 0, format, schema: own, text: [], lateKeys, mostBytes, firstLine: 1 };
        return this.#readFile({ ...whole, isFirst: name === path, isLast: true }, opened.cuts);
      }),
    );

    const all = files.flat();
    const keys = all.flatMap(({ read }) => [...read.hindsight.keys]).filter((key) => !lateKeys.includes(key));
    if (keys.length > 0) {
      if (input.hindsight)
        throw inputError(Error, { source: path }, "the files changed while they were read");
      input.hindsight = { text: new Set(), keys: new Set(keys), cameLate: false };
      return this.readAll(paths, input, path);
    }
    // Where a column holds words, its numerals keep their spelling in every part.
    const text = [...new Set(all.flatMap(({ read }) => [...read.hindsight.text]))];
    const misread = all.filter(
      ({ read: { hindsight } }) => hindsight.cameLate || hindsight.text.size < text.length,
    );
    await inOrder(
      misread.map(async (entry) => Object.assign(entry, await this.#read({ ...entry.part, text }))),
    );
    return { schema, files };
  }

  /** If a part fails, the cut may be to blame. Then the file is read whole, and any fault shows with its line. */
  async #readFile(whole: FilePart, cuts: number[]): Promise<ReadPart[]> {
    const parts = cuts.length > 0 && (await this.#readCut(whole, cuts));
    return parts || [await this.#read(whole)];
  }

  async #readCut(whole: FilePart, cuts: number[]): Promise<ReadPart[] | undefined> {
    const ends = [...cuts, whole.format === "parquet" ? Infinity : whole.byteLength];
    const parts = ends.map(
      (end, index): FilePart => ({
        ...whole,
        span: [cuts[index - 1] ?? 0, end],
        isFirst: whole.isFirst && index === 0,
        isLast: index === cuts.length,
      }),
    );
    const tail = whole.format === "csv" ? parts.pop() : undefined;
    try {
      const above = await inOrder(parts.map((part) => this.#read(part)));
      if (!tail) return above;
      const sums = new ColumnSums(whole.schema?.names.length ?? 0);
      for (const { read } of above)
        for (const list of ["sums", "squares"] as const)
          for (const [column, value] of read.sums[list].entries()) sums[list][column] += value;
      const firstLine = 1 + sum(above.map(({ read }) => read.lineCount));
      const last = await this.#read({ ...tail, sums, firstLine });
      // The end of the table is judged beside the rows above it.
      return sum(last.read.rowCounts) >= LEAST_LAST_ROWS ? [...above, last] : undefined;
    } catch {
      return undefined;
    }
  }

  async #read(given: FilePart): Promise<ReadPart> {
    const [part, progress] = [{ ...given, key: ++this.#keyCount }, this.#progress];
    progress.asked++;
    const read = await ask<Read>(this.#workers, part, { kind: "read" });
    progress.rowCount += sum(read.rowCounts);
    this.#host.onRead?.(++progress.done / progress.asked, progress.rowCount);
    return { part, read };
  }
}

const LEAST_LAST_ROWS = 3;

/** A file has its own titles, separator and quotes. What its cells mean is the same for all. */
function matchSchema(
  source: string,
  own: Opened,
  first: Input,
  schema: Schema | undefined,
): Schema | undefined {
  const refuse = (wanted: string, got: string): Error =>
    inputError(RangeError, { source }, `expected ${wanted}, as in ${first.source.name}, got ${got}`);
  if (own.format !== first.format) throw refuse(FORMAT_NAMES[first.format], FORMAT_NAMES[own.format]);
  if (!schema || !own.schema) return schema && { ...schema, source };
  const { names, decimal = own.schema.decimal, signs, rowNames } = schema;
  const at = [...names, undefined].findIndex((name, column) => name !== own.schema?.names[column]);
  if (at >= 0) {
    const from = (list: string[]): string => listLabels(list.slice(at)) || "none";
    throw refuse(`from column ${at + 1} on ${from(names)}`, from(own.schema.names));
  }
  if ((own.schema.decimal ?? decimal) !== decimal)
    throw refuse(`the decimal mark ${describe(decimal)}`, describe(own.schema.decimal));
  return { ...own.schema, decimal, signs, rowNames };
}
