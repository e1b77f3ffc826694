// Has workers read every part of the training files, until all agree on what the columns hold.

import { randomUUID } from "node:crypto";
import { realpathSync, statSync } from "node:fs";
import { inputError } from "../../data/errors.ts";
import { sum } from "../../data/numbers.ts";
import type { Host } from "../../report/training-data.ts";
import { namesIn, readTrainingSchema } from "../../report/training-reader.ts";
import { VERSION, valueIn } from "../../shards/tasks.ts";
import { ColumnSums } from "../../table/csv/totals.ts";
import { FORMAT_NAMES, type Input } from "../../table/input.ts";
import { findCuts } from "../../table/parts.ts";
import type { Schema } from "../../table/schema.ts";
import type { ReadingFlags } from "../reading.ts";
import { commonSchema, unlike, withCommon } from "./common-schema.ts";
import { KEPT_MEGABYTES, type PartFlags, partBytes } from "./flags.ts";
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
    const opened = await this.#openAll(paths, input, path);
    const first = opened.find(({ file }) => file.name === path)?.schema;
    const schemas = opened.flatMap(({ schema }) => schema ?? []);
    let schema = first && commonSchema(first, schemas);
    const lateKeys = new Set(schema?.names.slice(first?.names.length));
    input.hindsight = { text: new Set(), keys: lateKeys, cameLate: false };
    const mostBytes = Math.max(
      this.#host.room?.mostBytes(schema?.names.length ?? 0) ?? Infinity,
      this.#flags.memory === undefined ? 1e6 * KEPT_MEGABYTES : 0,
    );
    const readFiles = (): Promise<ReadPart[][]> =>
      inOrder(
        opened.map(({ file, format, schema: own, cuts }) =>
          this.#readFile(
            {
              ...file,
              key: 0,
              format,
              schema: own && withCommon(own, schema as Schema),
              text: [],
              lateKeys: [...lateKeys],
              mostBytes,
              firstLine: 1,
              isFirst: file.name === path,
              isLast: true,
            },
            cuts,
          ),
        ),
      );
    const newKeysIn = (files: ReadPart[][]): string[] =>
      files.flat().flatMap(({ read }) => [...read.hindsight.keys].filter((key) => !lateKeys.has(key)));

    let files = await readFiles();
    const keys = new Set(newKeysIn(files));
    if (schema && keys.size > 0) {
      schema = { ...schema, names: [...schema.names, ...keys] };
      for (const key of keys) lateKeys.add(key);
      files = await readFiles();
      if (newKeysIn(files).length > 0)
        throw inputError(Error, { source: path }, "the files changed while they were read");
    }
    const all = files.flat();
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

  /** The files that have rows. */
  async #openAll(paths: string[], input: Input, path: string): Promise<(Opened & { file: DataFile })[]> {
    const [{ format }, flags, size] = [input, this.#flags, partBytes(this.#flags)];
    const schema = format === "libsvm" ? undefined : await readTrainingSchema(input, flags);
    const hints =
      format === "csv"
        ? { knownNames: schema?.hasHeader ? schema.names : [], headerIfUnclear: schema?.hasHeader }
        : { knownNames: namesIn(flags).filter((name) => !schema?.names.includes(name)) };
    const all = await inOrder(
      paths.map(async (name) => {
        const [real, { size: byteLength }] = [realpathSync.native(name), statSync(name)];
        const file = { session: this.#session, name, path: real, byteLength, flags };
        const opened =
          name === path
            ? { format, schema, cuts: await findCuts(input, schema, size) }
            : await ask<Opened | undefined>(this.#workers, file, { kind: "open", hints, partBytes: size });
        if (opened && opened.format !== format)
          throw unlike(name, FORMAT_NAMES[format], input.source.name, FORMAT_NAMES[opened.format]);
        return opened ? [{ ...opened, file }] : [];
      }),
    );
    return all.flat();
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
