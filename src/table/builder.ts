// Gathers cells, row by row, into a batch.

import { describe, wrongKind } from "../data/checks.ts";
import { inputError, type Place } from "../data/errors.ts";
import { type Batch, type Cells, type Lists, newColumns, TextsBuilder } from "./batch.ts";
import { asCategory, type Cell, Gaps, isGap, readCell, splitSign } from "./cells.ts";
import { concat } from "./join.ts";
import type { Plan, Schema } from "./schema.ts";

const BATCH_CELLS = 2 ** 17;
/** Each batch costs every pass something for each column, so the parts of large data have larger ones. */
export const PART_BATCH_FACTOR = 4;
const FEWEST_BATCH_ROWS = 128;

/** For formats whose rows do not come in blocks of text. */
export function rowsPerBatch({ features }: Plan, isPart: boolean): number {
  const cellCount = BATCH_CELLS * (isPart ? PART_BATCH_FACTOR : 1);
  return Math.max(FEWEST_BATCH_ROWS, Math.floor(cellCount / (features.length || 1)));
}

export function columnsOf({ features, kept, target }: Plan): number[] {
  return [...new Set([...features, ...kept, ...(target === undefined ? [] : [target])])];
}

/** What a cell came to, and where it went. */
export interface Stored {
  numbers: Float64Array | undefined;
  number: number;
  words: Int32Array | undefined;
  word: number;
  texts: Int32Array | undefined;
  text: number;
  /** Only for the target. */
  hasLabel: boolean | undefined;
}

export class TableBuilder {
  rowCount = 0;
  /** Where the latest row starts, or 0. */
  line = 0;
  /** Whether the latest row has a label, or needs none. */
  hasLabel = true;
  /** Rows left out for want of a label. */
  unlabelled = 0;
  readonly capacity: number;
  readonly emptyLines: number[] = [];
  /** For each column of the file that is only a feature of plain numbers, the array into which one may go directly. */
  readonly direct: (Float64Array | undefined)[];
  /** For each column, the numbers of the unlabelled rows, which a row of totals counts too. */
  readonly leftOut: number[][] = [];
  readonly #schema: Schema;
  readonly #plan: Plan;
  readonly #gaps: Gaps;
  readonly #lines: Float64Array;
  readonly #numbers: (Float64Array | undefined)[];
  readonly #words: (TextsBuilder | undefined)[];
  /** By column and row. */
  readonly #lists: number[][][] = [];
  readonly #verbatim: (TextsBuilder | undefined)[];
  readonly #place = (): Place => ({ source: this.#schema.source, line: this.line });

  constructor(schema: Schema, plan: Plan, capacity: number) {
    const { features, kept, target } = plan;
    this.capacity = capacity;
    this.#schema = schema;
    this.#plan = plan;
    this.#gaps = new Gaps(schema);
    this.#lines = new Float64Array(capacity);
    [this.#numbers, this.#words, this.#verbatim] = [0, 1, 2].map(() => schema.names.map(() => undefined));
    for (const [index, numbers] of newColumns(features.length, capacity).entries())
      this.#numbers[features[index]] = numbers;
    for (const column of target === undefined ? kept : [...kept, target])
      this.#verbatim[column] = new TextsBuilder(capacity);
    this.direct = this.#numbers.map((numbers, column) =>
      this.#verbatim[column] || plan.categories.has(column) || schema.signs?.[column] ? undefined : numbers,
    );
  }

  get keepsBlanks(): boolean {
    return !!this.#plan.keepsBlanks;
  }

  startRow(line: number): void {
    this.line = line;
  }

  /** For CSV. `text` is trimmed, and out of its quotes. `written` has the line ends that it had in the file. */
  set(column: number, text: string, written = text): void {
    if (this.#verbatim[column]) this.#setVerbatim(column, written);
    const numbers = this.#numbers[column];
    if (!numbers) return;
    numbers[this.rowCount] = Number.NaN;
    if (!this.#words[column]?.setIfKnown(this.rowCount, text)) this.#store(column, this.#read(column, text));
  }

  /** For formats whose cells have types. Text stays text there. */
  setValue(column: number, value: unknown): void {
    const direct = this.direct[column];
    if (direct && typeof value === "number") {
      direct[this.rowCount] = value;
      return;
    }
    if (Array.isArray(value)) {
      this.#setList(column, value);
      return;
    }
    const cell = this.#cellOf(column, value);
    if (this.#verbatim[column]) this.#setVerbatim(column, `${cell ?? ""}`);
    const numbers = this.#numbers[column];
    if (!numbers) return;
    numbers[this.rowCount] = Number.NaN;
    this.#store(
      column,
      typeof cell === "string" && this.#gaps.has(cell) ? this.#gapOrMark(column, cell) : cell,
    );
  }

  /** The cell that was just set, unless it is a list. */
  storedIn(column: number): Stored {
    const { rowCount } = this;
    const numbers = this.#numbers[column];
    const words = this.#words[column]?.codes;
    const texts = this.#verbatim[column]?.codes;
    return {
      numbers,
      number: numbers ? numbers[rowCount] : Number.NaN,
      words,
      word: words ? words[rowCount] : 0,
      texts,
      text: texts ? texts[rowCount] : 0,
      hasLabel: column === this.#plan.target ? this.hasLabel : undefined,
    };
  }

  /** Sets a cell to what an earlier one of its column was, which is much quicker than to read it again. */
  repeat(stored: Stored): void {
    const { rowCount } = this;
    if (stored.numbers !== undefined) stored.numbers[rowCount] = stored.number;
    if (stored.words !== undefined) stored.words[rowCount] = stored.word;
    if (stored.texts !== undefined) stored.texts[rowCount] = stored.text;
    if (stored.hasLabel !== undefined) this.hasLabel = stored.hasLabel;
  }

  /** An empty list is a gap. */
  #setList(column: number, list: unknown[]): void {
    const stray = list.findIndex((entry) => typeof entry !== "number" && typeof entry !== "bigint");
    if (stray >= 0) throw this.#nested(column, "a number", list[stray], `entry ${stray}`);
    if (column === this.#plan.target)
      throw wrongKind({ ...this.#place(), column: this.#schema.names[column] }, "a label", list, {
        code: "many-classes",
      });
    if (this.#verbatim[column]) this.#setVerbatim(column, `[${list}]`);
    const numbers = this.#numbers[column];
    if (!numbers) return;
    numbers[this.rowCount] = Number.NaN;
    this.#lists[column] ??= [];
    this.#lists[column][this.rowCount] = typeof list[0] === "bigint" ? list.map(Number) : (list as number[]);
  }

  endRow(): void {
    if (this.hasLabel) {
      this.#lines[this.rowCount++] = this.line;
      return;
    }
    this.unlabelled++;
    for (const words of this.#words) words?.set(this.rowCount, "");
    for (const column of this.#plan.features) {
      this.#lists[column]?.splice(this.rowCount);
      this.leftOut[column] ??= [];
      this.leftOut[column].push((this.#numbers[column] as Float64Array)[this.rowCount]);
    }
  }

  finish(): Batch {
    const { rowCount } = this;
    const { features, kept, target } = this.#plan;
    const verbatim = (column: number) => (this.#verbatim[column] as TextsBuilder).finish(rowCount);
    return {
      lines: this.#lines.subarray(0, rowCount),
      emptyLines: this.emptyLines,
      labels: target === undefined ? undefined : verbatim(target),
      kept: kept.map(verbatim),
      features: features.map((column): Cells => {
        const numbers = (this.#numbers[column] as Float64Array).subarray(0, rowCount);
        this.#gaps.clear(numbers);
        const texts = this.#words[column]?.finish(rowCount);
        // The only words may have been those of unlabelled rows.
        return {
          numbers,
          texts: texts?.codes.some(Boolean) ? texts : undefined,
          lists: this.#lists[column] && packLists(this.#lists[column], rowCount),
        };
      }),
    };
  }

  #setVerbatim(column: number, text: string): void {
    const texts = this.#verbatim[column] as TextsBuilder;
    const isTarget = column === this.#plan.target;
    if (isTarget) this.hasLabel = !this.#gaps.has(text);
    if (!isTarget || this.hasLabel) texts.set(this.rowCount, text);
  }

  #store(column: number, cell: Cell): void {
    const numbers = this.#numbers[column] as Float64Array;
    if (typeof cell === "number") numbers[this.rowCount] = cell;
    if (typeof cell !== "string") return;
    this.#words[column] ??= new TextsBuilder(numbers.length);
    this.#words[column].set(this.rowCount, cell);
  }

  #gapOrMark(column: number, text: string): Cell {
    const { categories, literal, keepsGapMarks } = this.#plan;
    return keepsGapMarks && text && isGap(text) && categories.has(column) && !literal?.has(column)
      ? text
      : null;
  }

  #read(column: number, text: string): Cell {
    if (this.#gaps.has(text)) return this.#gapOrMark(column, text);
    if (this.#plan.literal?.has(column)) return text;
    const { decimal, signs, names } = this.#schema;
    const wanted = signs?.[column];
    if (wanted) {
      const { sign, numeral } = splitSign(text);
      if (sign === wanted) return readCell(numeral, decimal, this.#place);
    }
    const cell = readCell(text, decimal, this.#place);
    if (wanted === "%" && typeof cell === "number" && cell !== 0)
      throw inputError(
        RangeError,
        { ...this.#place(), column: names[column] },
        `the column holds percentages, and ${describe(text)} may be one or a fraction`,
        { advice: "Write it with its % sign" },
      );
    return this.#plan.categories.has(column) ? asCategory(cell, text) : cell;
  }

  #cellOf(column: number, value: unknown): Cell {
    if (value === null || value === undefined || Number.isNaN(value)) return null;
    if (typeof value === "number") return value;
    if (typeof value === "string") return value.trim();
    if (typeof value === "boolean") return `${value}`;
    if (typeof value === "bigint") return Number.isSafeInteger(Number(value)) ? Number(value) : `${value}`;
    if (value instanceof Date) return value.getTime();
    throw this.#nested(column, "a number, text, a boolean, a list of numbers or null", value);
  }

  #nested(column: number, expected: string, value: unknown, part?: string): Error {
    return wrongKind({ ...this.#place(), column: this.#schema.names[column], part }, expected, value, {
      code: "nested-cell",
      advice: "To do without the column, name it in ignore",
    });
  }
}

/** `rows` has holes where a cell is no list. */
function packLists(rows: number[][], rowCount: number): Lists {
  const indptr = new Int32Array(rowCount + 1);
  for (let row = 0; row < rowCount; row++) indptr[row + 1] = indptr[row] + (rows[row]?.length ?? 0);
  return { values: concat(Float64Array, rows.filter(Boolean)), indptr };
}
