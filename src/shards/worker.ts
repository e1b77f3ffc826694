// Runs the tasks of fits to shards. What it keeps of a shard is a cache: each task says all that is needed.

import { checkInteger, checkKeys, isTypedArray, wrongKind } from "../data/checks.ts";
import { inputError } from "../data/errors.ts";
import { Encoding } from "../features/encoding.ts";
import { BatchRows, RowCount } from "../features/survey.ts";
import { Pace } from "../kernel/pace.ts";
import { answerFor } from "../kernel/shards.ts";
import { done, runAsync, type Steps } from "../kernel/steps.ts";
import type { Piece, StreamSource } from "../kernel/stream.ts";
import { type Conditions, inWorkspace } from "../kernel/workspace.ts";
import { repeatedPasses, takeCensus } from "../model/fit-stream.ts";
import type { Settings } from "../model/options.ts";
import type { Sample } from "../model/reservoir.ts";
import {
  type ChunkFactory,
  type Piece as Encoded,
  type StreamChunk,
  StreamReader,
} from "../model/stream-reader.ts";
import { Weighting } from "../model/weighting.ts";
import { FitCache } from "./cache.ts";
import { surveyShard } from "./surveys.ts";
import { resultOf, type ShardResult, type ShardTask, type Values, type Work, type Works } from "./tasks.ts";

/** Chunks are kept. A function is called for each pass, as for a stream. */
export type ShardRows = StreamChunk | readonly StreamChunk[] | ChunkFactory;

export interface ShardWorkerOptions {
  /** The most to use for a task. Default: all cores. */
  threads?: number;
}

interface Loaded {
  rows: ShardRows;
  /** Chunks as the census read them, so that they are encoded once. */
  encoded?: Encoded[];
  /** Chunks as the kernel takes them, once they have matched their census. */
  pieces?: Piece[];
}

/** Returns the function that runs a task. `load` reads the rows that a shard's description stands for. */
export function shardWorker<Shard>(
  load: (shard: Shard) => ShardRows | PromiseLike<ShardRows>,
  options: ShardWorkerOptions = {},
): (task: ShardTask<Shard>) => Promise<ShardResult> {
  if (typeof load !== "function") throw wrongKind("load", "a function that reads a shard", load);
  checkKeys("shardWorker options", options, ["threads"]);
  const { threads } = options;
  if (threads !== undefined) checkInteger("threads", threads, 1);
  const cache = new FitCache(() => new Map<number, Loaded>());
  return (task) =>
    resultOf(task, () =>
      cache.use(task.fit, async (shards) => {
        const loaded = shards.get(task.index) ?? { rows: await load(task.shard) };
        shards.set(task.index, loaded);
        const pace = new Pace();
        return runAsync(carryOut(task.work as Work, loaded, { threads, pace }), pace);
      }),
    );
}

function* carryOut(work: Work, loaded: Loaded, conditions: Conditions & { pace: Pace }): Steps<unknown> {
  const { rows } = loaded;
  const { pace } = conditions;
  const reader = new StreamReader(typeof rows === "function" ? rows : () => [rows].flat(), pace);
  if ("encoding" in work) reader.encoding = work.encoding && new Encoding(work.encoding);
  switch (work.kind) {
    case "count":
      return yield* count(reader);
    case "survey": {
      const source = { forEach: reader.readTables.bind(reader), mostNumbers: 0, pace };
      return yield* surveyShard(source, work.orders, work.held);
    }
    case "census": {
      const encoded: Encoded[] = [];
      const read: StreamReader["read"] = (use) =>
        reader.read((piece, index) => {
          if (typeof rows !== "function") encoded[index] = piece;
          return use(piece, index);
        });
      const { census, reservoir } = yield* inWorkspace(conditions, (workspace) =>
        takeCensus(workspace, { read }, work.rowsInAll),
      );
      if (encoded.length > 0) loaded.encoded = encoded.filter(Boolean);
      return { census, sample: trimmed(reservoir.take(reader.form?.columnCount ?? 0)), form: reader.form };
    }
    case "reduce": {
      const source = { rowCount: work.own.rowCount, forEachPiece: passesOver(loaded, reader, work) };
      return yield* inWorkspace(conditions, (workspace) => answerFor(workspace, source, work.question));
    }
    default:
      throw wrongKind("task", "one from fitShards", work);
  }
}

/** A view would be sent with the whole of its buffer. */
function trimmed(sample: Sample): Sample {
  const parts = Object.entries(sample.X).map(([key, part]) => [
    key,
    isTypedArray(part) ? part.slice() : part,
  ]);
  return { ...sample, X: Object.fromEntries(parts) };
}

function* count(reader: StreamReader): Steps<Values["count"]> {
  const [rows, names] = [new RowCount(), new Set<string>()];
  yield* reader.readTables(
    (batch) => {
      for (const name of batch.table.names) names.add(name);
      return done(rows.addAll(new BatchRows(batch)));
    },
    (rowCount) => rows.addAll({ all: rowCount, weighed: rowCount, copies: rowCount } as RowCount),
  );
  return { rows: { ...rows }, names: [...names] };
}

function passesOver(
  loaded: Loaded,
  reader: StreamReader,
  work: Works["reduce"],
): StreamSource["forEachPiece"] {
  const weighting = new Weighting(work.whole, work.settings as Settings);
  const { columnCount, isSparse } = work.question.shape;
  reader.form = { columnCount, isSparse, hasOffsets: work.whole.offsets !== undefined };
  return function* (use) {
    if (loaded.pieces) {
      for (const piece of loaded.pieces) yield* use(piece);
      return;
    }
    const pieces: Piece[] | undefined = typeof loaded.rows === "function" ? undefined : [];
    yield* repeatedPasses(
      loaded.encoded ? replaying(loaded.encoded) : reader,
      work.own,
      weighting,
      changedShard,
    )((piece, checksums) => {
      pieces?.push(piece);
      return use(piece, checksums);
    });
    [loaded.pieces, loaded.encoded] = [pieces, undefined];
  };
}

function replaying(pieces: Encoded[]): Pick<StreamReader, "read"> {
  return {
    // A pass overwrites the codes.
    *read(use) {
      for (const [index, piece] of pieces.entries())
        yield* use({ ...piece, codes: piece.codes.slice() }, index);
    },
  };
}

export function changedShard(what: string): Error {
  return inputError(Error, {}, `it changed between passes: a later one had ${what}`);
}
