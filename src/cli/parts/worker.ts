// Runs the command's tasks, in a thread here or on another machine. It reads parts of files with the reader of
// whole files, keeps their rows, and leaves the sums over them to a shard worker.

import { realpathSync, type Stats, statSync } from "node:fs";
import { resolve, sep } from "node:path";
import { isComplete } from "../../data/complete.ts";
import { type Column, OwnTable } from "../../data/foreign.ts";
import { checkRoles } from "../../report/roles.ts";
import { chunkMaker, type LabelCounts, targetOf } from "../../report/training-data.ts";
import { type TrainingReader, trainingReader } from "../../report/training-reader.ts";
import { FitCache } from "../../shards/cache.ts";
import { resultOf, type ShardResult, type ShardTask, valueIn } from "../../shards/tasks.ts";
import { type ShardRows, shardWorker } from "../../shards/worker.ts";
import { type Batch, sizeOf } from "../../table/batch.ts";
import type { LayoutHints } from "../../table/csv/layout.ts";
import { ColumnSums } from "../../table/csv/totals.ts";
import { type Hindsight, type Input, openInput, type Part } from "../../table/input.ts";
import type { Format } from "../../table/options.ts";
import { findCuts, type Span } from "../../table/parts.ts";
import { checkHasRows, readSchema } from "../../table/read.ts";
import type { Schema } from "../../table/schema.ts";
import { takeRows } from "../../table/take.ts";
import { hasNoRows, type ReadingFlags } from "../reading.ts";
import { FileSpill } from "../spill.ts";
import { COMMAND_TERMS } from "../wording.ts";
import { fileError, SpanReader, sourceFor } from "./file-bytes.ts";

export interface DataFile {
  /** One run of the command. */
  session: string;
  /** As the user gave it. */
  name: string;
  path: string;
  byteLength: number;
  flags: ReadingFlags;
}

/** All that it takes to read a part, to the same rows each time. */
export interface FilePart extends DataFile, Pick<Part, "isFirst" | "isLast" | "firstLine"> {
  /** Differs between any two parts of a session that are not read alike. */
  key: number;
  format: Format;
  schema: Schema | undefined;
  /** Default: the whole file. */
  span?: Span;
  sums?: Pick<ColumnSums, "sums" | "squares">;
  /** The columns that are known to hold words. */
  text: string[];
  /** Keys of JSON Lines that the first lines lack. None is the default target. */
  lateKeys: string[];
  /** The most that a machine keeps in memory. */
  mostBytes: number;
  /** Known once all parts have been read. */
  found?: { linesBefore: number; rowCounts: number[]; texts: string[]; range?: object };
}

export interface Opened {
  format: Format;
  schema: Schema | undefined;
  cuts: number[];
}

export interface Read extends Pick<Part, "sums" | "lineCount" | "unlabelled"> {
  /** For each batch. */
  rowCounts: number[];
  bytes: number;
  labels: LabelCounts;
  hindsight: Hindsight;
  range?: { firstIndex: number; lastIndex: number };
  notes: string[];
}

export type FileWork =
  | { kind: "open"; hints: LayoutHints; partBytes: number }
  | { kind: "read" }
  /** Some batches, or some rows of them. */
  | { kind: "take"; picks: { batch: number; rows?: number[] }[] };

export interface WorkerOptions {
  /** The real path of the only folder whose files may be opened. */
  root?: string;
  /** The workers that share this machine's memory. */
  workerCount: number;
}

interface Kept {
  reader: TrainingReader;
  read: Read;
  status: Stats;
  /** Each batch, or its place in the temporary file. */
  batches: (Batch | number)[];
}

class Session {
  readonly parts = new Map<number, Kept>();
  readonly sum = shardWorker((part: FilePart) => this.#rowsOf(part), { threads: 1 });
  readonly spans = new SpanReader();
  heldBytes = 0;
  spill: FileSpill | undefined;

  batchAt(place: Batch | number): Batch {
    return typeof place === "number" ? (this.spill as FileSpill).at(place) : place;
  }

  #rowsOf({ key, name, found }: FilePart): ShardRows {
    const { reader, batches } = this.parts.get(key) as Kept;
    const { linesBefore, texts, range } = found as NonNullable<FilePart["found"]>;
    Object.assign(reader.range ?? {}, range);
    const chunkOf = chunkMaker(
      placed(reader, (line) => ({ source: name, line: linesBefore + line })),
      texts,
    );
    const batchAt = this.batchAt.bind(this);
    const areComplete: boolean[][] = batches.map(() => []);
    function* chunks() {
      for (const [index, place] of batches.entries()) {
        const chunk = chunkOf(batchAt(place));
        if (chunk.X instanceof OwnTable) rememberGaps(chunk.X, areComplete[index]);
        yield chunk;
      }
    }
    return batches.some((place) => typeof place === "number") ? chunks : [...chunks()];
  }
}

/** A batch comes back from the temporary file for each pass, and need be looked through only once. */
function rememberGaps(table: OwnTable, areComplete: boolean[]): void {
  const { column: columnAt } = table;
  function column(index: number): Column {
    const own = columnAt(index);
    areComplete[index] ??= isComplete(own);
    own.isComplete = areComplete[index];
    return own;
  }
  Object.assign(table, { column });
}

/** A reader whose errors say where a row is, given what its batch holds as its line. */
export function placed(
  reader: TrainingReader,
  placeOf: (line: number) => { source: string; line: number },
): TrainingReader {
  return {
    ...reader,
    matrixOf(batch) {
      const X = reader.matrixOf(batch);
      return X instanceof OwnTable
        ? Object.assign(X, { place: (row: number) => placeOf(batch.lines[row]) })
        : X;
    },
  };
}

export function fileWorker(options: WorkerOptions): (task: ShardTask<FilePart>) => Promise<ShardResult> {
  const sessions = new FitCache(
    () => new Session(),
    ({ spill }) => spill?.close(),
  );
  return (task) =>
    resultOf(task, () =>
      sessions.use(task.shard.session, (session) =>
        carryOut(task, session, options).catch((error) => {
          throw "errno" in error ? fileError(task.shard.name, error) : error;
        }),
      ),
    );
}

async function carryOut(
  task: ShardTask<FilePart>,
  session: Session,
  { root, workerCount }: WorkerOptions,
): Promise<unknown> {
  const work = task.work as FileWork;
  const part = { ...task.shard, path: allowedPath(task.shard, root) };
  const status = statSync(part.path);
  if (!status.isFile()) throw fileError(part.name, "expected a file");
  const { mtimeMs, ino } = session.parts.get(part.key)?.status ?? status;
  const changed = (): Error => fileError(part.name, "it changed between passes");
  if (status.size !== part.byteLength || status.mtimeMs !== mtimeMs || status.ino !== ino) throw changed();
  if (work.kind === "open") return open(part, work);

  const kept = session.parts.get(part.key) ?? { ...(await read(part, session, workerCount)), status };
  session.parts.set(part.key, kept);
  const { found } = part;
  const texts = new Set(found?.texts);
  const isAsFound = (): boolean =>
    `${found?.rowCounts}` === `${kept.read.rowCounts}` &&
    [...kept.read.labels.written.keys()].every((text) => texts.has(text));
  if (found && !isAsFound()) throw changed();
  if (work.kind === "read") return kept.read;
  if (work.kind !== "take") return valueIn(await session.sum(task));
  return work.picks.map(({ batch: index, rows }) => {
    const batch = session.batchAt(kept.batches[index]);
    return rows ? takeRows(batch, rows) : batch === kept.batches[index] ? batch : structuredClone(batch);
  });
}

/** A path outside the root gets one answer, whether or not there is such a file. */
function allowedPath({ name, path }: DataFile, root: string | undefined): string {
  if (root === undefined) return path;
  const isInside = (own: string): boolean => own.startsWith(root.endsWith(sep) ? root : root + sep);
  const real = isInside(resolve(path)) ? realpathSync.native(resolve(path)) : "";
  if (!isInside(real)) throw fileError(name, "it is outside the worker's --root");
  return real;
}

/** Undefined for a file with no rows. */
async function open(
  file: DataFile,
  { hints, partBytes }: FileWork & { kind: "open" },
): Promise<Opened | undefined> {
  const input = await openInput(sourceFor(file), file.flags, () => {});
  try {
    const { format } = input;
    if (format !== "parquet" && !/\S/.test(input.start)) return undefined;
    const schema = format === "libsvm" ? undefined : await readSchema(input, hints);
    if (schema) checkHasRows(schema);
    return { format, schema, cuts: await findCuts(input, schema, partBytes) };
  } catch (error) {
    if (hasNoRows(error)) return undefined;
    throw error;
  } finally {
    await input.close();
  }
}

async function openPart(
  { name, path, byteLength, flags, format, span }: FilePart,
  spans: SpanReader,
  note: Input["note"],
): Promise<Input> {
  const source = sourceFor({ name, path, byteLength });
  if (!span || format === "parquet") return openInput(source, { ...flags, format }, note);
  const blocks = spans.blocks({ name, path }, span);
  return {
    source,
    options: flags,
    format,
    start: "",
    blocks,
    note,
    shareRead: () => 0,
    close: () => blocks.return(undefined),
  };
}

async function read(file: FilePart, session: Session, workerCount: number): Promise<Omit<Kept, "status">> {
  const { schema, span, isFirst, isLast, firstLine } = file;
  const sums = Object.assign(new ColumnSums(schema?.names.length ?? 0), structuredClone(file.sums));
  const part: Part = { rows: span, isFirst, isLast, firstLine, sums, lineCount: 0, unlabelled: 0 };
  const hindsight: Hindsight = { text: new Set(file.text), keys: new Set(file.lateKeys), cameLate: false };
  const notes: string[] = [];
  const input = { ...(await openPart(file, session.spans, (text) => notes.push(text))), part, hindsight };
  try {
    const below = schema && span?.[0] ? { ...schema, firstLine: 1, bodyLine: 1, titleLines: [] } : schema;
    const reader = await trainingReader(input, file.flags, COMMAND_TERMS, below);
    // Those on the choice of columns are the same for all parts.
    notes.length = 0;
    const target = targetOf(reader, input);
    const [batches, rowCounts]: [Kept["batches"], number[]] = [[], []];
    let bytes = 0;
    for await (const batch of reader.batches) {
      checkRoles(batch, reader.roles, file.name, reader.decimal);
      reader.clustersOf?.(batch);
      target.add(batch);
      rowCounts.push(batch.lines.length);
      const size = sizeOf(batch);
      bytes += size;
      session.heldBytes += size;
      if (session.heldBytes <= file.mostBytes / workerCount) batches.push(batch);
      else {
        session.spill ??= new FileSpill();
        batches.push(session.spill.length);
        await session.spill.add(batch);
      }
    }
    const range = reader.range && { firstIndex: reader.range.firstIndex, lastIndex: reader.range.lastIndex };
    const { lineCount, unlabelled } = part;
    const counts = { rowCounts, bytes, lineCount, unlabelled, sums };
    return { reader, batches, read: { ...counts, labels: target.seen, hindsight, range, notes } };
  } finally {
    await input.close();
    await session.spill?.settle();
  }
}
