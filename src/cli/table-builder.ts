// Gathers the cells of one block of CSV into a batch.

import { asCategory, isGap, numberIn, readCell } from "../csv/cells.ts";
import type { Layout } from "../csv/layout.ts";
import type { ColumnSums } from "../csv/totals.ts";
import type { Place } from "../data/errors.ts";
import { type Batch, type Cells, TextsBuilder } from "./batch.ts";

/** Which of the file's columns to take, by index. */
export interface Plan {
  features: number[];
  /** The features that are known to hold categories. */
  categories: Set<number>;
  kept: number[];
  /** Rows with a gap there are left out. */
  target?: number;
  /** Whether blank rows before the last row count, so that output can line up with the file. */
  keepsBlanks?: boolean;
  /** Whether categories keep marks such as NA, for a model that may know them as levels. */
  keepsGapMarks?: boolean;
}

export class TableBuilder {
  rowCount = 0;
  /** Where the latest row starts, or 0. */
  line = 0;
  /** Whether the latest row has a label, or needs none. */
  hasLabel = true;
  /** Rows left out for want of a label. */
  unlabelled = 0;
  readonly emptyLines: number[] = [];
  /** For each column of the file that is only a feature, and no category, the array into which a number may go directly. */
  readonly direct: (Float64Array | undefined)[];
  readonly #layout: Layout;
  readonly #plan: Plan;
  readonly #lines: Float64Array;
  readonly #numbers: (Float64Array | undefined)[];
  readonly #words: (TextsBuilder | undefined)[];
  readonly #verbatim: (TextsBuilder | undefined)[];
  /** For each column, the numbers of the unlabelled rows, which a row of totals counts too. */
  readonly #leftOut: number[][] = [];
  readonly #place = (): Place => ({ source: this.#layout.source, line: this.line });

  constructor(layout: Layout, plan: Plan, capacity: number) {
    const { features, kept, target } = plan;
    this.#layout = layout;
    this.#plan = plan;
    this.#lines = new Float64Array(capacity);
    [this.#numbers, this.#words, this.#verbatim] = [0, 1, 2].map(() => layout.names.map(() => undefined));
    const all = new Float64Array(capacity * features.length);
    for (const [index, column] of features.entries())
      this.#numbers[column] = all.subarray(index * capacity, (index + 1) * capacity);
    for (const column of target === undefined ? kept : [...kept, target])
      this.#verbatim[column] = new TextsBuilder(capacity);
    this.direct = this.#numbers.map((numbers, column) =>
      this.#verbatim[column] || plan.categories.has(column) ? undefined : numbers,
    );
  }

  get keepsBlanks(): boolean {
    return !!this.#plan.keepsBlanks;
  }

  startRow(line: number): void {
    this.line = line;
  }

  /** `text` is trimmed, and out of its quotes. */
  set(column: number, text: string): void {
    const row = this.rowCount;
    if (column === this.#plan.target) this.hasLabel = !isGap(text);
    if (column !== this.#plan.target || this.hasLabel) this.#verbatim[column]?.set(row, text);
    const numbers = this.#numbers[column];
    if (!numbers) return;
    numbers[row] = Number.NaN;
    if (this.#words[column]?.setIfKnown(row, text)) return;
    const read = readCell(text, this.#layout.decimal, this.#place);
    const { categories, keepsGapMarks } = this.#plan;
    const cell = categories.has(column)
      ? asCategory(keepsGapMarks && text ? (read ?? text) : read, text)
      : read;
    if (typeof cell === "number") numbers[row] = cell;
    if (typeof cell !== "string") return;
    this.#words[column] ??= new TextsBuilder(numbers.length);
    this.#words[column].set(row, cell);
  }

  endRow(): void {
    if (this.hasLabel) {
      this.#lines[this.rowCount++] = this.line;
      return;
    }
    this.unlabelled++;
    for (const words of this.#words) words?.set(this.rowCount, "");
    for (const column of this.#plan.features) {
      this.#leftOut[column] ??= [];
      this.#leftOut[column].push((this.#numbers[column] as Float64Array)[this.rowCount]);
    }
  }

  /** `batch` is from `finish`. */
  addTo(sums: ColumnSums, { features, labels }: Batch): void {
    const plan = this.#plan;
    for (const [index, { numbers }] of (features as Cells[]).entries())
      sums.add(plan.features[index], numbers);
    this.#leftOut.forEach((numbers, column) => {
      sums.add(column, new Float64Array(numbers));
    });
    if (!labels) return;
    const values = labels.words.map((word) => numberIn(word, this.#layout.decimal));
    if (values.some(Number.isFinite))
      sums.add(
        plan.target as number,
        new Float64Array(labels.codes).map((code) => values[code]),
      );
  }

  /** The features that have turned out to hold words, and whose numerals have lost their spelling. */
  mixedColumns(): number[] {
    return this.#plan.features.filter(
      (column) =>
        this.#words[column] &&
        !this.#plan.categories.has(column) &&
        this.#numbers[column]?.subarray(0, this.rowCount).some(Number.isFinite),
    );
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
      features: features.map((column) => ({
        numbers: (this.#numbers[column] as Float64Array).subarray(0, rowCount),
        texts: this.#words[column]?.finish(rowCount),
      })),
    };
  }
}
