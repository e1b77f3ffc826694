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
import { type Matrix, namesOf, type Rows } from "../data/rows.ts";
import { asksForEncoding } from "../data/table-rows.ts";
import { Encoding } from "../features/encoding.ts";
import type { Batch } from "../features/learn.ts";
import type { Pace } from "../kernel/pace.ts";
import type { Steps } from "../kernel/steps.ts";
import { isAlwaysEncoded, needsNames, readRows, readTable } from "./inputs.ts";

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

export class StreamReader {
  /** The form of the first rows, which all others must share. */
  form: { columnCount: number; isSparse: boolean; hasOffsets: boolean } | undefined;
  /** Learned beforehand, or else the names of the first table, by which later tables are read. */
  encoding: Encoding | undefined;
  readonly #open: () => unknown;
  readonly #pace: Pace;

  constructor(open: unknown, pace: Pace) {
    if (typeof open !== "function")
      throw wrongKind("chunks", "a function that returns the chunks afresh for each pass", open);
    this.#open = open as () => unknown;
    this.#pace = pace;
  }

  /** Makes one pass, leaving out empty chunks. */
  read(use: (piece: Piece, index: number) => Steps<void>): Steps<void> {
    const check = this.#check.bind(this);
    return this.#pass(function* (chunk, place, index) {
      const piece = check(chunk, place);
      if (piece.rows.rowCount > 0) yield* use(piece, index);
    });
  }

  /** Makes one pass over the chunks as they are before encoding. */
  readTables(use: (batch: Batch) => Steps<void>): Steps<void> {
    return this.#pass(function* (chunk, place) {
      const argument = at("X", place);
      const table = readTable(argument, chunk.X);
      if (table) yield* use({ argument, table, weights: readRowWeights(chunk, table.rowCount, place) });
      else if (readRows(argument, chunk.X).rowCount > 0) throw needsNames(argument, chunk.X);
    });
  }

  *#pass(use: (chunk: Record<string, unknown>, place: Place, index: number) => Steps<void>): Steps<void> {
    const pace = this.#pace;
    const chunks = (yield* pace.waitFor(this.#open())) as
      | Partial<Iterable<unknown> & AsyncIterable<unknown>>
      | undefined;
    const iterator = chunks?.[Symbol.asyncIterator]?.() ?? chunks?.[Symbol.iterator]?.();
    if (!iterator) throw wrongKind("chunks()", "an iterable or async iterable of { X, y }", chunks);
    try {
      for (let index = 0; ; index++) {
        if (pace.isDue) yield* pace.giveWay();
        const { done, value } = yield* pace.waitFor(iterator.next());
        if (done) return;
        if (!isRecord(value)) throw wrongKind({ chunk: index }, "{ X, y }", value);
        checkKeys({ chunk: index }, value, ["X", "y", ...ROW_OPTIONS]);
        yield* use(value, { chunk: index }, index);
      }
    } catch (error) {
      // Let the source close its file. The first error is the one to report.
      (async () => iterator.return?.())().catch(() => {});
      throw error;
    }
  }

  #check(chunk: Record<string, unknown>, place: Place): Piece {
    if (!this.form && !this.encoding && isAlwaysEncoded(chunk.X)) {
      const request = inputError(TypeError, at("X", place), "expected the same kind of rows on every pass");
      asksForEncoding.add(request);
      throw request;
    }
    const rows = readRows(at("X", place), chunk.X, { encoding: this.encoding });
    if (rows.rowCount > 0) {
      this.encoding ??= Encoding.plain(namesOf(rows));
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
