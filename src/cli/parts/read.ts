// Training data whose rows workers have read. Rows that fit in memory are fetched, and then are as one file's.

import { isInputError } from "../../data/errors.ts";
import { sum } from "../../data/numbers.ts";
import { Random } from "../../data/random.ts";
import { coreCount } from "../../kernel/workers.ts";
import { drawRows, Store } from "../../report/store.ts";
import {
  addLabelCounts,
  dataIn,
  type Host,
  type TrainingData,
  targetOf,
} from "../../report/training-data.ts";
import { trainingReader } from "../../report/training-reader.ts";
import { fitShards } from "../../shards/fit.ts";
import type { Batch } from "../../table/batch.ts";
import { checkOptionsFit, type Input, noteUnlabelled } from "../../table/input.ts";
import { noteOn, type ReadingFlags } from "../reading.ts";
import type { PartFlags } from "./flags.ts";
import { startPool, type Workers } from "./pool.ts";
import { openQueue } from "./queue.ts";
import { ask, inOrder, PartReader } from "./survey.ts";
import { type FilePart, placed } from "./worker.ts";

/** A fetched row's line also says which file it is from. */
const LINES_IN_A_FILE = 2 ** 36;
/** When all rows are fetched, those of this many parts are under way at a time. */
const PARTS_AT_ONCE = 8;

export async function startWorkers(
  { queue, threads = coreCount() }: PartFlags,
  partCount: number,
): Promise<Workers> {
  if (queue !== undefined) return openQueue(queue);
  return startPool({ workerCount: Math.min(threads, coreCount(), partCount) }, true);
}

export async function readParts(
  paths: string[],
  { input, path }: { input: Input; path: string },
  flags: ReadingFlags & PartFlags,
  host: Host,
  workers: Workers,
): Promise<TrainingData> {
  checkOptionsFit(input);
  const { schema, files } = await new PartReader(workers, flags, host)
    .readAll(paths, input, path)
    .finally(input.close);
  const reader = placed(await trainingReader(input, flags, host.terms, schema), (line) => ({
    source: paths[Math.floor(line / LINES_IN_A_FILE)],
    line: line % LINES_IN_A_FILE,
  }));
  const [target, { range }, all] = [targetOf(reader, input), reader, files.flat()];
  const linesAbove = new Map<FilePart, number>();
  for (const parts of files) {
    let lineCount = 0;
    for (const { part, read } of parts) {
      const above = part.firstLine > 1 ? 0 : lineCount;
      linesAbove.set(part, above);
      lineCount += read.lineCount;
      read.notes.forEach(noteOn(part.name, paths));
      read.labels.last.line += above;
      if (read.rowCounts.length > 0) addLabelCounts(target.seen, read.labels);
      if (!range || !read.range) continue;
      range.firstIndex = Math.min(range.firstIndex, read.range.firstIndex);
      range.lastIndex = Math.max(range.lastIndex, read.range.lastIndex);
    }
  }
  noteUnlabelled(input, sum(all.map(({ read }) => read.unlabelled)));
  const rowCount = sum(all.map(({ read }) => sum(read.rowCounts)));
  const labels = target.settle(rowCount);
  const indices = range && { firstIndex: range.firstIndex, lastIndex: range.lastIndex };
  const shards = all.map(({ part, read: { rowCounts } }) => ({
    ...part,
    found: { linesBefore: linesAbove.get(part) as number, rowCounts, texts: labels.texts, range: indices },
  }));

  /** `pick` sees each batch in order, and chooses its rows: some, or all. */
  async function fetchRows(
    pick: (rowCount: number) => number[] | true,
    atOnce = shards.length,
  ): Promise<TrainingData> {
    const store = new Store(host.room);
    const take = async (shard: (typeof shards)[number]): Promise<Batch[]> => {
      const picks = shard.found.rowCounts.flatMap((count, batch) => {
        const rows = pick(count);
        return rows === true ? [{ batch }] : rows.length > 0 ? [{ batch, rows }] : [];
      });
      const batches = picks.length > 0 ? await ask<Batch[]>(workers, shard, { kind: "take", picks }) : [];
      const before = paths.indexOf(shard.name) * LINES_IN_A_FILE + shard.found.linesBefore;
      return batches.map((batch) => ({ ...batch, lines: batch.lines.map((line) => before + line) }));
    };
    for (let first = 0; first < shards.length; first += atOnce)
      for (const batch of (await inOrder(shards.slice(first, first + atOnce).map(take))).flat())
        await store.add(batch);
    await store.settle();
    return dataIn(store, reader, labels, flags);
  }
  function sample(share: number, seed = 0): Promise<TrainingData> {
    if (share === 1) return fetchRows(() => true, PARTS_AT_ONCE);
    const random = new Random(seed);
    return fetchRows((count) => drawRows(count, share, random));
  }

  // Each step of descent needs the one before it, so its rows stream past here.
  if (
    flags.solver === "sgd" ||
    sum(all.map(({ read }) => read.bytes)) <= (host.room?.mostBytes(schema?.names.length ?? 0) ?? Infinity)
  )
    return sample(1);
  return {
    ...dataIn(new Store(undefined), reader, labels, flags),
    rowCount,
    isInMemory: false,
    sample,
    elsewhere: {
      fit: (model) =>
        fitShards(model, shards, workers.run).catch((error) => {
          if (isInputError(error) && "shard" in error) error.source ??= shards[error.shard as number].name;
          throw error;
        }),
      glimpse(wanted) {
        let index = 0;
        return fetchRows(() => index++ % Math.ceil(rowCount / wanted) === 0 || []);
      },
    },
  };
}
