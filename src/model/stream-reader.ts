// Reads the user's stream, one checked chunk at a time.

import { isRecord, outOfRange, wrongKind } from "../data/checks.ts";
import {
  type EncodedLabels,
  encodeLabels,
  type Label,
  type LabelSource,
  type Labels,
} from "../data/labels.ts";
import { readList } from "../data/lists.ts";
import { type Matrix, namesOf, type Rows, readMatrix } from "../data/rows.ts";
import { readWeights } from "../data/weights.ts";
import type { Pace } from "../kernel/pace.ts";
import type { Steps } from "../kernel/steps.ts";

export interface StreamChunk<L extends Label = Label> {
  X: Matrix;
  y: LabelSource<L>;
  sampleWeight?: ArrayLike<number>;
}

type Chunks<L extends Label> = Iterable<StreamChunk<L>> | AsyncIterable<StreamChunk<L>>;
/** Called once for each pass. It must yield the same rows every time, in any order. */
export type ChunkFactory<L extends Label = Label> = () => Chunks<L> | PromiseLike<Chunks<L>>;

export interface Piece extends EncodedLabels {
  rows: Rows;
  sampleWeight: Float64Array | undefined;
}

export class StreamReader {
  /** The form of the first rows, which all others must share. */
  form: { columnCount: number; isSparse: boolean } | undefined;
  /** Those of the first table, by which later tables are read. */
  columnNames: readonly string[] | undefined;
  readonly #open: () => unknown;
  readonly #pace: Pace;

  constructor(open: unknown, pace: Pace) {
    if (typeof open !== "function")
      throw wrongKind("chunks", "a function that returns the chunks afresh for each pass", open);
    this.#open = open as () => unknown;
    this.#pace = pace;
  }

  /** Makes one pass, leaving out empty chunks. */
  *read(use: (piece: Piece, index: number) => Steps<void>): Steps<void> {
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
        const piece = this.#check(value, `chunk ${index}`);
        if (piece.rows.rowCount > 0) yield* use(piece, index);
      }
    } catch (error) {
      // Let the source close its file. The first error is the one to report.
      (async () => iterator.return?.())().catch(() => {});
      throw error;
    }
  }

  #check(chunk: unknown, name: string): Piece {
    if (!isRecord(chunk)) throw wrongKind(name, "{ X, y }", chunk);
    const rows = readMatrix(`${name}, X`, chunk.X, 0, this.columnNames);
    if (rows.rowCount > 0) {
      this.columnNames ??= namesOf(rows);
      this.form ??= { columnCount: rows.columnCount, isSparse: rows.isSparse };
      const { columnCount, isSparse } = this.form;
      if (rows.columnCount !== columnCount)
        throw outOfRange(`${name}, X`, `${columnCount} columns, as before`, rows.columnCount);
      if (rows.isSparse !== isSparse)
        throw new TypeError(`${name}, X: expected ${isSparse ? "sparse" : "dense"} rows, as before`);
    }
    const labels = encodeLabels(`${name}, y`, readList(`${name}, y`, chunk.y) as Labels, rows.rowCount);
    const sampleWeight =
      chunk.sampleWeight === undefined
        ? undefined
        : readWeights(`${name}, sampleWeight`, chunk.sampleWeight, rows.rowCount);
    return { rows, ...labels, sampleWeight };
  }
}
