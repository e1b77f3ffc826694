// Runs online steps over a batch. The state stays outside the kernel: only the columns that the batch touches are
// copied in, and they are copied back once all has gone well.

import {
  CLASS_WORK_BYTES,
  COLUMN_WORK_BYTES,
  Column,
  Header,
  Kink,
  Row,
} from "../../assembly/online-layout.ts";
import type { Rows } from "../data/rows.ts";
import { outputCount } from "./shape.ts";
import type { Targets } from "./targets.ts";
import { Workspace } from "./workspace.ts";

export { CENTRED_SHARE, Column, LEAST_VARIANCE } from "../../assembly/online-layout.ts";

/** The fields of `Column` that last between calls. */
export const COLUMN_FIELDS = 4;

/** The curvature h of the rows so far, and all else that steps change besides the weights. */
export interface Curvature {
  /** `COLUMN_FIELDS` for each column and then for the intercept, whose sum is Σ h. */
  columns: Float64Array;
  /** Σ p·(1 − p) for each output. */
  outputs: Float64Array;
  centred: number[];
  /** The rows that have been met online. */
  rowCount: number;
  /** Laid out like the weights, where the penalty has kinks. */
  slack?: Float64Array;
  /** Where the ridge is tuned: its value, and the sum of its squared gradients. */
  ridge?: { value: number; sumOfSquares: number };
}

export interface StepState {
  weights: Float64Array;
  curvature: Curvature;
  /** The weight of the rows that the model was first made from, and of those since. */
  priorWeight: number;
  onlineWeight: number;
}

export interface StepRule {
  ridge: number;
  lasso: number;
  factors?: Float64Array;
  bounds?: { lower: Float64Array; upper: Float64Array };
  fitIntercept: boolean;
  threshold: number;
  halfLife: number;
}

export interface Manner {
  /** Every `skip`-th row is taken, round and round. */
  skip: number;
  /** The share of their curvature that rows met online count for. */
  discount: number;
}

/** Of the batch's rows, each as it was met: the summed cross-entropy, and the weight that was misclassified. */
export interface BatchLoss {
  loss: number;
  errors: number;
}

/** Entries are staged about this many at a time. */
const BLOCK_ENTRIES = 2 ** 12;
const BLOCK_ROWS = 256;

export class Stepper {
  readonly #state: StepState;
  readonly #rule: StepRule;
  readonly #classCount: number;
  readonly #outputs: number;
  readonly #width: number;
  readonly #hasKinks: boolean;
  /** In numbers. */
  readonly #stride: number;
  /** Each column's record during a call, as an index into kernel memory; otherwise 0. */
  readonly #places: Int32Array;
  #cut: number | undefined;
  // One call's columns: where their records begin, where the list of their numbers does, and how many there are.
  #recordsAt = 0;
  #listAt = 0;
  #count = 0;
  #denseRow: Float64Array | undefined;

  /** It changes `state` in place. */
  constructor(state: StepState, rule: StepRule, classCount: number) {
    this.#state = state;
    this.#rule = rule;
    this.#classCount = classCount;
    this.#outputs = outputCount(classCount);
    this.#width = state.weights.length / this.#outputs;
    this.#hasKinks = rule.lasso > 0 || !!rule.factors || !!rule.bounds;
    this.#stride = Column.Count + this.#outputs + (this.#hasKinks ? Kink.Count + this.#outputs : 0);
    this.#places = new Int32Array(this.#width);
    if (this.#hasKinks) state.curvature.slack ??= new Float64Array(state.weights.length);
  }

  /**
   * Takes a step for each row. The state changes only if every number stays finite and `approve` does not throw.
   * Returns whether it did.
   */
  learn(rows: Rows, targets: Targets, manner: Manner, approve: (loss: BatchLoss) => void): boolean {
    const workspace = new Workspace({ threads: 1, keepsRows: true });
    try {
      const header = this.#run(workspace, rows, targets, manner);
      const { reals } = workspace.heap;
      const loss = reals[header + Header.Loss];
      if (!Number.isFinite(loss + reals[header + Header.Poison] + reals[header + Header.OnlineWeight]))
        return false;
      approve({ loss, errors: reals[header + Header.Errors] });
      this.#copyBack(workspace, header);
      return true;
    } finally {
      this.#release(workspace);
      workspace.close();
    }
  }

  /** Returns the index of the header. */
  #run(workspace: Workspace, rows: Rows, targets: Targets, { skip, discount }: Manner): number {
    const { rowCount, columnCount } = rows;
    const { centred } = this.#state.curvature;
    const entryCount = rows.isSparse ? rows.values.length : rowCount * columnCount;
    const mostColumns = Math.min(columnCount, entryCount + centred.length);
    const longest = longestRow(rows);
    const blockEntries = Math.min(entryCount, BLOCK_ENTRIES + longest);
    // All in numbers of 8 bytes.
    const header =
      workspace.allocate(
        8 *
          (this.#headerLength +
            mostColumns * (this.#stride + 2) +
            BLOCK_ROWS * Row.Count +
            2 * blockEntries) +
          this.#classCount * CLASS_WORK_BYTES +
          mostColumns * (COLUMN_WORK_BYTES + 8 * this.#outputs),
      ) >>> 3;
    const centredAt = header + this.#headerLength;
    this.#listAt = 2 * (centredAt + mostColumns);
    this.#recordsAt = centredAt + 2 * mostColumns;
    const rowsAt = this.#recordsAt + mostColumns * this.#stride;
    const entriesAt = rowsAt + BLOCK_ROWS * Row.Count;
    const valuesAt = entriesAt + blockEntries;
    const scratchAt = valuesAt + blockEntries;

    const { reals, words } = workspace.heap;
    this.#writeHeader(workspace, header);
    reals[header + Header.Discount] = discount;
    for (let at = 0; at < centred.length; at++)
      words[2 * centredAt + at] = 8 * this.#place(words, centred[at]);
    if (rows.isSparse) this.#placeAll(words, rows.indices);
    const { codes, weights, minority, offsets } = targets;
    for (let done = 0, row = 0, copied = 0; done < rowCount; ) {
      let [staged, entries] = [0, 0];
      for (; done < rowCount && staged < BLOCK_ROWS && entries < BLOCK_ENTRIES; done++) {
        const weight = weights ? weights[row] : 1;
        if (weight > 0) {
          const at = rowsAt + staged++ * Row.Count;
          const count = this.#stageRow(reals, words, rows, row, 2 * entriesAt + entries, valuesAt + entries);
          entries += count;
          reals[at + Row.EntryCount] = count;
          reals[at + Row.Code] = codes[row];
          reals[at + Row.Weight] = weight;
          reals[at + Row.Minority] = minority ? minority[row] : 0;
          reals[at + Row.Offset] = offsets ? offsets[row] : 0;
        } else rows.checkCells(row, 1);
        row += row + skip < rowCount ? skip : skip - rowCount;
      }
      this.#copyIn(reals, words, copied);
      copied = this.#count;
      workspace.kernel.learnRows(
        8 * header,
        8 * rowsAt,
        staged,
        8 * entriesAt,
        8 * valuesAt,
        8 * centredAt,
        8 * scratchAt,
      );
    }
    return header;
  }

  get #headerLength(): number {
    return Header.Count + 2 * this.#outputs;
  }

  #place(words: Int32Array, column: number): number {
    words[this.#listAt + this.#count] = column;
    const place = this.#recordsAt + this.#count++ * this.#stride;
    this.#places[column] = place;
    return place;
  }

  /** `#place` for the columns that have none. It has no branch, so that many cache misses are under way at once. */
  #placeAll(words: Int32Array, columns: Int32Array): void {
    const [places, stride, listAt, recordsAt] = [this.#places, this.#stride, this.#listAt, this.#recordsAt];
    let count = this.#count;
    for (let entry = 0; entry < columns.length; entry++) {
      const column = columns[entry];
      const place = places[column];
      const isNew = (place - 1) >> 31;
      words[listAt + count] = column;
      places[column] = place | (isNew & (recordsAt + Math.imul(count, stride)));
      count -= isNew;
    }
    this.#count = count;
  }

  /** Zeros are left out, so that dense and sparse rows teach the same. Returns the number of entries. */
  #stageRow(
    reals: Float64Array,
    words: Int32Array,
    rows: Rows,
    row: number,
    entryAt: number,
    valueAt: number,
  ): number {
    const places = this.#places;
    let count = 0;
    if (rows.isSparse) {
      const { indices, values, starts } = rows;
      for (let entry = starts[row], end = starts[row + 1]; entry < end; entry++) {
        if (values[entry] === 0) continue;
        words[entryAt + count] = places[indices[entry]] << 3;
        reals[valueAt + count++] = values[entry];
      }
      return count;
    }
    this.#denseRow ??= new Float64Array(rows.columnCount);
    const cells = this.#denseRow;
    rows.copyRows(row, 1, cells, 0);
    for (let column = 0; column < cells.length; column++) {
      if (cells[column] === 0) continue;
      words[entryAt + count] = (places[column] || this.#place(words, column)) << 3;
      reals[valueAt + count++] = cells[column];
    }
    return count;
  }

  #writeHeader(workspace: Workspace, header: number): void {
    const { reals } = workspace.heap;
    const { weights, curvature, priorWeight, onlineWeight } = this.#state;
    const { ridge, lasso, fitIntercept, threshold, halfLife } = this.#rule;
    const [outputs, width] = [this.#outputs, this.#width];
    const intercept = (width - 1) * COLUMN_FIELDS;
    this.#cut ??= workspace.log(threshold / (1 - threshold));
    reals[header + Header.Classes] = this.#classCount;
    reals[header + Header.HasKinks] = Number(this.#hasKinks);
    reals[header + Header.FitsIntercept] = Number(fitIntercept);
    reals[header + Header.Lasso] = lasso;
    reals[header + Header.Ridge] = ridge;
    reals[header + Header.OwnRidge] = curvature.ridge?.value ?? ridge;
    reals[header + Header.RidgeSquares] = curvature.ridge?.sumOfSquares ?? 0;
    reals[header + Header.Forgetting] = Math.LN2 / halfLife;
    reals[header + Header.Cut] = this.#cut;
    reals[header + Header.PriorWeight] = priorWeight;
    reals[header + Header.OnlineWeight] = onlineWeight;
    reals[header + Header.RowCount] = curvature.rowCount;
    reals[header + Header.Curvature] = curvature.columns[intercept + Column.Sum];
    reals[header + Header.IsInterceptGuessed] = curvature.columns[intercept + Column.IsGuessed];
    reals[header + Header.CentredCount] = curvature.centred.length;
    reals[header + Header.Loss] = reals[header + Header.Errors] = reals[header + Header.Poison] = 0;
    for (let output = 0; output < outputs; output++) {
      reals[header + Header.Count + output] = weights[(output + 1) * width - 1];
      reals[header + Header.Count + outputs + output] = curvature.outputs[output];
    }
  }

  /** A loop of its own, so that many cache misses are under way at once. */
  #copyIn(reals: Float64Array, words: Int32Array, first: number): void {
    const { weights, curvature } = this.#state;
    const { columns, slack } = curvature;
    const { factors, bounds } = this.#rule;
    const [outputs, width, stride, listAt] = [this.#outputs, this.#width, this.#stride, this.#listAt];
    for (
      let index = first, at = this.#recordsAt + first * stride;
      index < this.#count;
      index++, at += stride
    ) {
      const column = words[listAt + index];
      const from = column * COLUMN_FIELDS;
      reals[at] = columns[from];
      reals[at + 1] = columns[from + 1];
      reals[at + 2] = columns[from + 2];
      reals[at + 3] = columns[from + 3];
      reals[at + Column.LastRow] = -1;
      for (let output = 0; output < outputs; output++)
        reals[at + Column.Count + output] = weights[output * width + column];
      if (!this.#hasKinks) continue;
      const kink = at + Column.Count + outputs;
      reals[kink + Kink.Factor] = factors ? factors[column] : 1;
      reals[kink + Kink.Lower] = bounds ? bounds.lower[column] : -Infinity;
      reals[kink + Kink.Upper] = bounds ? bounds.upper[column] : Infinity;
      for (let output = 0; slack && output < outputs; output++)
        reals[kink + Kink.Count + output] = slack[output * width + column];
    }
  }

  #copyBack({ heap: { reals, words } }: Workspace, header: number): void {
    const state = this.#state;
    const { weights, curvature } = state;
    const { columns } = curvature;
    const slack = this.#hasKinks ? curvature.slack : undefined;
    const [outputs, width, stride, listAt] = [this.#outputs, this.#width, this.#stride, this.#listAt];
    for (let index = 0, at = this.#recordsAt; index < this.#count; index++, at += stride) {
      const column = words[listAt + index];
      const to = column * COLUMN_FIELDS;
      columns[to] = reals[at];
      columns[to + 1] = reals[at + 1];
      columns[to + 2] = reals[at + 2];
      for (let output = 0; output < outputs; output++) {
        // Adding 0 turns −0, which JSON cannot hold, into 0.
        weights[output * width + column] = reals[at + Column.Count + output] + 0;
        if (slack) slack[output * width + column] = reals[at + Column.Count + outputs + Kink.Count + output];
      }
    }
    for (let output = 0; output < outputs; output++) {
      weights[(output + 1) * width - 1] = reals[header + Header.Count + output] + 0;
      curvature.outputs[output] = reals[header + Header.Count + outputs + output];
    }
    const centredAt = 2 * (header + this.#headerLength);
    curvature.centred.length = 0;
    for (let at = 0; at < reals[header + Header.CentredCount]; at++)
      curvature.centred.push(words[listAt + ((words[centredAt + at] >>> 3) - this.#recordsAt) / stride]);
    columns[(width - 1) * COLUMN_FIELDS + Column.Sum] = reals[header + Header.Curvature];
    curvature.rowCount = reals[header + Header.RowCount];
    if (curvature.ridge) {
      curvature.ridge.value = reals[header + Header.OwnRidge];
      curvature.ridge.sumOfSquares = reals[header + Header.RidgeSquares];
    }
    state.priorWeight = reals[header + Header.PriorWeight];
    state.onlineWeight = reals[header + Header.OnlineWeight];
  }

  #release({ heap: { words } }: Workspace): void {
    const places = this.#places;
    for (let index = 0; index < this.#count; index++) places[words[this.#listAt + index]] = 0;
    this.#count = 0;
  }
}

function longestRow(rows: Rows): number {
  if (!rows.isSparse) return rows.columnCount;
  let longest = 0;
  for (let row = 0; row < rows.rowCount; row++)
    longest = Math.max(longest, rows.starts[row + 1] - rows.starts[row]);
  return longest;
}
