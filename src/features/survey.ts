// What every term is learned through: a survey sees each table of training rows once, and never their labels.

import type { TypedArray } from "../data/checks.ts";
import type { Argument } from "../data/errors.ts";
import type { NamedTable } from "../data/foreign.ts";
import { copiesOf } from "../data/weights.ts";
import type { Pace } from "../kernel/pace.ts";
import type { Steps } from "../kernel/steps.ts";
import type { Cells } from "./cells.ts";
import { Medians } from "./median.ts";
import { RowHashes } from "./row-hashes.ts";

export interface Batch {
  argument: Argument;
  table: NamedTable;
  weights: Float64Array | undefined;
  pace?: Pace;
}

export interface Survey<Result> {
  /** What holds its counts, where it does not itself. */
  counts?: object;
  /** Long work comes as steps. */
  add(cells: Cells, rows: BatchRows): Steps<void> | void;
  /** `rows` are all of them, whether or not they have the column. */
  settle(rows: RowCount, refusesUnseen: boolean): Result;
}

/** What bounds the work on one column's median. */
export interface MedianLimits {
  /** The most numbers to hold. Infinity means that there is only one table. */
  held: number;
  /** The most to read where there are no gaps, so that the fit does not depend on the median. */
  read: number;
}

/** A number of rows, counted in three ways. */
export class RowCount {
  all = 0;
  /** Those with any weight. */
  weighed = 0;
  /** The rows that they stand for. */
  copies = 0;

  add(weight: number): void {
    this.all++;
    if (weight === 0) return;
    this.weighed++;
    this.copies += copiesOf(weight);
  }

  addAll({ all, weighed, copies }: RowCount): void {
    this.all += all;
    this.weighed += weighed;
    this.copies += copies;
  }

  /** How many of these rows are not among those `present`. */
  gapsBeside(present: RowCount): number {
    const gaps = this.weighed - present.weighed;
    return gaps && Math.min(Math.max(gaps, this.copies - present.copies), Number.MAX_SAFE_INTEGER);
  }
}

/** The rows of one table, which all of its columns share. */
export class BatchRows extends RowCount {
  readonly batch: Batch;
  readonly weights: Float64Array | undefined;
  readonly hashes: RowHashes;
  #medians: Medians | undefined;

  constructor(batch: Batch) {
    super();
    const { table, weights } = batch;
    this.batch = batch;
    this.weights = weights;
    this.hashes = new RowHashes(table);
    if (weights) for (const weight of weights) this.add(weight);
    else this.all = this.weighed = this.copies = table.rowCount;
  }

  /** `most` is the same for every column. */
  medianOf(buffers: TypedArray[], most: number): number {
    this.#medians ??= new Medians(this.all, this.weights, most);
    return this.#medians.of(buffers);
  }
}
