// Reads the user's stream, one checked chunk at a time.

import { checkKeys, isRecord, outOfRange, wrongKind } from "../data/checks.ts";
import { at, inputError, type Place } from "../data/errors.ts";
import type { Label, LabelSource } from "../data/labels.ts";
import {
  type Outcomes,
  ROW_OPTIONS,
  type RowOptions,
  readOutcomes,
  readRowWeights,
} from "../data/outcomes.ts";
import type { Matrix, Rows } from "../data/rows.ts";
import type { Encoding } from "../features/encoding.ts";
import type { Batch } from "../features/survey.ts";
import type { Pace } from "../kernel/pace.ts";
import type { Steps } from "../kernel/steps.ts";
import { checkNeedsNoNames, readRows, readTable } from "./inputs.ts";
import type { Settings } from "./options.ts";

export interface StreamChunk<L extends Label = Label> extends RowOptions {
  X: Matrix;
  y: LabelSource<L>;
}

type Chunks<L extends Label> = Iterable<StreamChunk<L>> | AsyncIterable<StreamChunk<L>>;
/** Called once for each pass. It must yield the same rows every time, in any order. */
export type ChunkFactory<L extends Label = Label> = () => Chunks<L> | PromiseLike<Chunks<L>>;

export interface Piece extends Outcomes {
  rows: Rows;
}

type Chunk = Record<string, unknown>;

/** Where a pass stands. `held` is the chunk at `index`, if that has been read but not used. */
interface Cursor {
  iterator: Iterator<unknown> | AsyncIterator<unknown>;
  index: number;
  held?: Chunk;
}

export class StreamReader {
  /** The form of the first rows, which all others must share. */
  form: { columnCount: number; isSparse: boolean; hasOffsets: boolean } | undefined;
  /** Learned beforehand, where the first rows name their columns. */
  encoding: Encoding | undefined;
  readonly #open: () => unknown;
  readonly #pace: Pace;
  /** A pass that has been opened only to look at its first rows. The next pass takes it up. */
  #begun: Cursor | undefined;

  constructor(open: unknown, pace: Pace) {
    if (typeof open !== "function")
      throw wrongKind("chunks", "a function that returns the chunks afresh for each pass", open);
    this.#open = open as () => unknown;
    this.#pace = pace;
  }

  /** Whether the first rows do. It costs no pass. */
  *namesColumns(settings: Settings): Steps<boolean> {
    let hasNames = false;
    yield* this.#pass(undefined, (chunk, place) => {
      const argument = at("X", place);
      const table = readTable(argument, chunk.X);
      hasNames = table !== undefined;
      if ((table ?? readRows(argument, chunk.X)).rowCount === 0) return false;
      if (!hasNames) checkNeedsNoNames(argument, chunk.X, settings);
      return true;
    });
    return hasNames;
  }

  /** Makes one pass, leaving out empty chunks. */
  read(use: (piece: Piece, index: number) => Steps<void>): Steps<void> {
    const check = this.#check.bind(this);
    return this.#pass(function* (chunk, place, index) {
      const piece = check(chunk, place);
      if (piece.rows.rowCount > 0) yield* use(piece, index);
    });
  }

  /** Makes one pass over the chunks as they are before encoding. A matrix among them is only counted. */
  readTables(use: (batch: Batch) => Steps<void>, count?: (rowCount: number) => void): Steps<void> {
    return this.#pass(function* (chunk, place) {
      const argument = at("X", place);
      const table = readTable(argument, chunk.X);
      if (table) yield* use({ argument, table, weights: readRowWeights(chunk, table.rowCount, place) });
      else count?.(readRows(argument, chunk.X).rowCount);
    });
  }

  /** It pauses before the first chunk that `pausesAt` accepts. */
  *#pass(
    use: ((chunk: Chunk, place: Place, index: number) => Steps<void>) | undefined,
    pausesAt?: (chunk: Chunk, place: Place) => boolean,
  ): Steps<void> {
    const cursor = this.#begun ?? (yield* this.#begin());
    this.#begun = undefined;
    try {
      for (; ; cursor.index++) {
        const { index } = cursor;
        const chunk = cursor.held ?? (yield* this.#next(cursor));
        cursor.held = undefined;
        if (!chunk) return;
        if (pausesAt?.(chunk, { chunk: index })) {
          this.#begun = { ...cursor, held: chunk };
          return;
        }
        if (use) yield* use(chunk, { chunk: index }, index);
      }
    } catch (error) {
      // Let the source close its file. The first error is the one to report.
      (async () => cursor.iterator.return?.())().catch(() => {});
      throw error;
    }
  }

  *#begin(): Steps<Cursor> {
    const chunks = (yield* this.#pace.waitFor(this.#open())) as
      | Partial<Iterable<unknown> & AsyncIterable<unknown>>
      | undefined;
    const iterator = chunks?.[Symbol.asyncIterator]?.() ?? chunks?.[Symbol.iterator]?.();
    if (!iterator) throw wrongKind("chunks()", "an iterable or async iterable of { X, y }", chunks);
    return { iterator, index: 0 };
  }

  *#next({ iterator, index }: Cursor): Steps<Chunk | undefined> {
    const pace = this.#pace;
    if (pace.isDue) yield* pace.giveWay();
    const { done, value } = yield* pace.waitFor(iterator.next());
    if (done) return undefined;
    if (!isRecord(value)) throw wrongKind({ chunk: index }, "{ X, y }", value);
    checkKeys({ chunk: index }, value, ["X", "y", ...ROW_OPTIONS]);
    return value;
  }

  #check(chunk: Chunk, place: Place): Piece {
    const rows = readRows(at("X", place), chunk.X, {
      encoding: this.encoding,
      columnCount: this.encoding?.featureCount,
    });
    if (rows.rowCount > 0) {
      this.form ??= {
        columnCount: rows.columnCount,
        isSparse: rows.isSparse,
        hasOffsets: chunk.offset !== undefined,
      };
      const { columnCount, isSparse, hasOffsets } = this.form;
      if (hasOffsets !== (chunk.offset !== undefined))
        throw wrongKind(
          at("offset", place),
          hasOffsets ? "offsets, as before" : "none, as before",
          chunk.offset,
        );
      if (rows.columnCount !== columnCount)
        throw outOfRange(at("X", place), `${columnCount} columns, as before`, rows.columnCount);
      if (rows.isSparse !== isSparse)
        throw inputError(
          TypeError,
          at("X", place),
          `expected ${isSparse ? "sparse" : "dense"} rows, as before`,
        );
    }
    return { rows, ...readOutcomes(chunk.y, chunk, rows.rowCount, place) };
  }
}
