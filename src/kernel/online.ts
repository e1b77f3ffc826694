// Runs online steps over a batch. The columns that a model's batches touch move into kernel memory, and stay there
// until another model learns or the memory is given back. So each is copied in and out once, however often it is met.

import {
  CLASS_WORK_BYTES,
  Column,
  Header,
  Kink,
  PAIR_WORK_BYTES,
  Row,
} from "../../assembly/online-layout.ts";
import { longestRow, type Rows } from "../data/rows.ts";
import { type Heap, OutOfMemory } from "./heap.ts";
import type { Runtime } from "./runtime.ts";
import { outputCount } from "./shape.ts";
import type { Targets } from "./targets.ts";
import { Workspace } from "./workspace.ts";

export { CENTRED_SHARE, LEAST_VARIANCE } from "../../assembly/online-layout.ts";

/** A number that follows its gradients, and the sum of their squares. */
export interface Tuned {
  value: number;
  sumOfSquares: number;
}

/**
 * The curvature h of the rows so far, and all else that steps change besides the weights. Each line has an entry for
 * each column and then for the intercept, whose sum is Σ h.
 */
export interface Curvature {
  /** These four are described at `Column`. */
  sums: Float64Array;
  sumsOfSquares: Float64Array;
  stamps: Float64Array;
  traces: Float64Array;
  /** A line with 1 where the sums leave out the rows that the model was first made from. */
  guessed?: Float64Array;
  /** Σ p·(1 − p) for each output. */
  outputs: Float64Array;
  centred: number[];
  /** The rows that have been met online. */
  rowCount: number;
  /** Laid out like the weights, where the penalty has kinks. */
  slack?: Float64Array;
  ridge?: Tuned;
  patience?: Tuned;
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
  isBold: boolean;
}

/** Is told the summed cross-entropy of a batch's rows, each as it was met, and the weight that was misclassified. */
export type Approver = (loss: number, errors: number) => void;

/** A batch of up to this many entries is copied in at once, and a larger one row by row. */
const WHOLE_ENTRIES = 2 ** 20;
/** Rows are placed and then learned in blocks, whose columns stay in the cache. */
const BLOCK_ENTRIES = 2 ** 10;
const BLOCK_ROWS = 64;
/** Unless one batch needs more. Pages cost nothing until they are used. */
const RESIDENT_BYTES = 2 ** 27;
const FIRST_PATIENCE: Tuned = { value: 300, sumOfSquares: 1 };
const UNDO_LENGTH = Column.IsGuessed;

/** Places and lengths are in numbers of 8 bytes. */
export class Stepper {
  readonly #state: StepState;
  readonly #rule: StepRule;
  readonly #outputs: number;
  readonly #width: number;
  /** Only where the penalty has kinks. */
  readonly #slack: Float64Array | undefined;
  readonly #stride: number;
  #cut: number | undefined;
  #ticket = 1;
  /** While it has a block: the records, room for so many, and then each column's place among them. */
  #runtime: Runtime | undefined;
  #records = 0;
  #room = 0;
  /** The records that whole batches have made. */
  #count = 0;
  /** Whether the state's lines are all 0. Reading them would make the system find pages for them. */
  #isBlank: boolean;
  /** During a batch: its header, and the columns as they were before it. */
  #header = 0;
  #undo = 0;

  /** It changes `state` in place, but the curvature's lines only at `writeBack`. */
  constructor(state: StepState, rule: StepRule, classCount: number) {
    const outputs = outputCount(classCount);
    this.#state = state;
    this.#rule = rule;
    this.#outputs = outputs;
    this.#width = state.weights.length / outputs;
    if (rule.lasso > 0 || rule.factors || rule.bounds)
      this.#slack = state.curvature.slack ??= new Float64Array(state.weights.length);
    this.#stride = Column.Count + outputs + (this.#slack ? Kink.Count + outputs : 0);
    this.#isBlank = state.priorWeight + state.onlineWeight === 0;
  }

  get bytes(): number {
    return 8 * this.#room * this.#stride + 4 * this.#width;
  }

  /** Takes a step for each row. Returns false if a number overflows. Then, or if anything throws, nothing changes. */
  learn(rows: Rows, targets: Targets, manner: Manner, approve: Approver): boolean {
    const workspace = new Workspace({ threads: 1, keepsRows: true });
    const { runtime, heap } = workspace;
    try {
      const centredAt = this.#run(workspace, rows, targets, manner);
      const [{ reals }, header] = [heap, this.#header];
      const loss = reals[header + Header.Loss];
      if (!Number.isFinite(loss + reals[header + Header.Poison] + reals[header + Header.OnlineWeight]))
        return false;
      // `approve` may let another model learn, which must not turn this one out.
      runtime.tenant = undefined;
      approve(loss, reals[header + Header.Errors]);
      this.#commit(heap, centredAt);
      this.#header = 0;
      this.#becomeTenant(runtime);
      return true;
    } finally {
      if (this.#header) this.leave();
      this.#header = 0;
      workspace.close();
    }
  }

  /** Brings the curvature's lines up to date, without any batch that is under way. */
  writeBack(): void {
    if (!this.#runtime) return;
    const { reals, words } = this.#runtime.heap;
    const { sums, sumsOfSquares, stamps, traces } = this.#state.curvature;
    const last = this.#records + this.#count * this.#stride;
    const copy = (first: number, end: number, stride: number): void => {
      for (let at = first; at < end; at += stride) {
        const column = words[2 * (at + Column.Name)];
        if (words[2 * (at + Column.Name) + 1] >>> 3 >= last) continue;
        sums[column] = reals[at + Column.Sum];
        sumsOfSquares[column] = reals[at + Column.SumOfSquares];
        stamps[column] = reals[at + Column.Stamp];
        traces[column] = reals[at + Column.Trace];
      }
    };
    copy(this.#records, last, this.#stride);
    if (this.#header)
      copy(this.#undo, this.#undo + UNDO_LENGTH * reals[this.#header + Header.UndoCount], UNDO_LENGTH);
    this.#isBlank = false;
  }

  /** Gives up its records. */
  leave(): void {
    const runtime = this.#runtime;
    if (!runtime) return;
    this.writeBack();
    runtime.heap.free(8 * this.#records);
    if (runtime.tenant === this) runtime.tenant = undefined;
    this.#runtime = undefined;
  }

  #becomeTenant(runtime: Runtime): void {
    if (runtime.tenant !== this) runtime.tenant?.leave();
    runtime.tenant = this;
  }

  /** For this many more columns, and one record to spare. */
  #makeRoom({ runtime, heap }: Workspace, columnCount: number): void {
    if (this.#runtime !== runtime || Math.min(this.#count + columnCount + 1, this.#width) > this.#room)
      this.leave();
    this.#becomeTenant(runtime);
    if (this.#runtime) return;
    const usual = Math.floor(Math.min(RESIDENT_BYTES, heap.maxBytes / 16) / (8 * this.#stride));
    this.#room = Math.min(this.#width, Math.max(columnCount + 1, usual));
    this.#records = heap.allocate(this.bytes) >>> 3;
    if (!this.#records)
      throw new OutOfMemory("out of memory: the runtime would not grant room for the batch's columns");
    this.#count = 0;
    this.#runtime = runtime;
  }

  /** Returns where the centred columns are listed, in words. */
  #run(workspace: Workspace, rows: Rows, targets: Targets, { skip, isBold }: Manner): number {
    const { rowCount, columnCount } = rows;
    const { centred } = this.#state.curvature;
    const { threshold } = this.#rule;
    const entryCount = rows.isSparse ? rows.values.length : rowCount * columnCount;
    const mostColumns = Math.min(columnCount, entryCount + centred.length);
    this.#makeRoom(workspace, mostColumns);
    this.#cut ??= workspace.log(threshold / (1 - threshold));

    const isWhole = entryCount <= WHOLE_ENTRIES;
    const blockEntries = Math.min(entryCount, BLOCK_ENTRIES + longestRow(rows));
    const stagedEntries = Math.max(centred.length, isWhole ? entryCount : blockEntries);
    const headerLength = Header.Count + 2 * this.#outputs + this.#stride;
    const workBytes = targets.classCount * CLASS_WORK_BYTES + (mostColumns / 2 + 2) * PAIR_WORK_BYTES;
    const lists =
      BLOCK_ROWS * Row.Count + 2 * stagedEntries + blockEntries + (mostColumns + 1) * (1 + UNDO_LENGTH);
    const header = workspace.allocate(8 * (headerLength + lists + 2) + workBytes) >>> 3;
    const rowsAt = header + headerLength + 1;
    const columnsAt = rowsAt + BLOCK_ROWS * Row.Count;
    const valuesAt = columnsAt + stagedEntries;
    const placedAt = valuesAt + stagedEntries;
    const centredAt = placedAt + blockEntries;
    const undoAt = centredAt + mostColumns + 1;
    const workAt = (header + headerLength + lists + 2) & ~1;

    const { kernel, heap } = workspace;
    const { reals, words } = heap;
    kernel.clear(8 * header, 8 * headerLength);
    [this.#header, this.#undo] = [header, undoAt];
    this.#writeHeader(reals, targets.classCount, isBold);
    for (let at = 0; at < centred.length; at++) words[2 * columnsAt + at] = centred[at];
    words[2 * rowsAt] = 0;
    words[2 * rowsAt + 1] = centred.length;
    this.#place(workspace, rowsAt, 1, columnsAt, centredAt);

    if (isWhole) rows.copyEntries(0, rowCount, words, 2 * columnsAt, reals, valuesAt);
    const { codes, weights: rowWeights, minority, offsets } = targets;
    for (let done = 0, row = 0; done < rowCount; ) {
      let staged = 0;
      for (let entries = 0; done < rowCount && staged < BLOCK_ROWS && entries < BLOCK_ENTRIES; done++) {
        const weight = rowWeights ? rowWeights[row] : 1;
        if (weight > 0) {
          const at = rowsAt + staged++ * Row.Count;
          const start = rows.isSparse ? rows.starts[row] : row * columnCount;
          const count = rows.isSparse ? rows.starts[row + 1] - start : columnCount;
          if (!isWhole) rows.copyEntries(row, 1, words, 2 * columnsAt + entries, reals, valuesAt + entries);
          words[2 * at] = isWhole ? start : entries;
          words[2 * at + 1] = count;
          reals[at + Row.Code] = codes[row];
          reals[at + Row.Weight] = weight;
          reals[at + Row.Minority] = minority ? minority[row] : 0;
          reals[at + Row.Offset] = offsets ? offsets[row] : 0;
          entries += count;
        } else rows.checkCells(row, 1);
        row += row + skip < rowCount ? skip : skip - rowCount;
      }
      this.#place(workspace, rowsAt, staged, columnsAt, placedAt);
      kernel.learnRows(8 * header, 8 * rowsAt, staged, 8 * placedAt, 8 * valuesAt, 8 * centredAt, 8 * workAt);
    }
    return 2 * centredAt;
  }

  #writeHeader(reals: Float64Array, classCount: number, isBold: boolean): void {
    const { weights, curvature, priorWeight, onlineWeight } = this.#state;
    const { ridge, patience = FIRST_PATIENCE } = curvature;
    const [rule, outputs, width, header] = [this.#rule, this.#outputs, this.#width, this.#header];
    reals[header + Header.Classes] = classCount;
    reals[header + Header.HasKinks] = this.#slack ? 1 : 0;
    reals[header + Header.FitsIntercept] = Number(rule.fitIntercept);
    reals[header + Header.Lasso] = rule.lasso;
    reals[header + Header.Ridge] = rule.ridge;
    reals[header + Header.OwnRidge] = ridge?.value ?? rule.ridge;
    reals[header + Header.RidgeSquares] = ridge?.sumOfSquares ?? 0;
    reals[header + Header.Patience] = patience.value;
    reals[header + Header.PatienceSquares] = patience.sumOfSquares;
    reals[header + Header.IsBold] = Number(isBold);
    reals[header + Header.Forgetting] = Math.LN2 / rule.halfLife;
    reals[header + Header.Cut] = this.#cut as number;
    reals[header + Header.PriorWeight] = priorWeight;
    reals[header + Header.OnlineWeight] = onlineWeight;
    reals[header + Header.RowCount] = curvature.rowCount;
    reals[header + Header.Curvature] = curvature.sums[width - 1];
    reals[header + Header.IsInterceptGuessed] = curvature.guessed?.[width - 1] ?? 0;
    reals[header + Header.CentredCount] = curvature.centred.length;
    reals[header + Header.FirstTicket] = this.#ticket;
    reals[header + Header.Ticket] = this.#ticket + 1;
    reals[header + Header.RecordCount] = this.#count;
    for (let output = 0; output < outputs; output++) {
      reals[header + Header.Count + output] = weights[(output + 1) * width - 1];
      reals[header + Header.Count + outputs + output] = curvature.outputs[output];
    }
  }

  /** Lists the addresses of the rows' records at `outAt`, and fills in those that are new. */
  #place(
    { kernel, heap: { reals, words } }: Workspace,
    rowsAt: number,
    rowCount: number,
    columnsAt: number,
    outAt: number,
  ): void {
    const [header, records, stride] = [this.#header, this.#records, this.#stride];
    const first = records + stride * reals[header + Header.RecordCount];
    const places = records + stride * this.#room;
    kernel.placeRows(
      8 * header,
      8 * rowsAt,
      rowCount,
      8 * columnsAt,
      8 * outAt,
      8 * places,
      8 * records,
      8 * stride,
      8 * this.#undo,
    );
    const end = records + stride * reals[header + Header.RecordCount];
    const { weights, curvature } = this.#state;
    const { factors, bounds } = this.#rule;
    const [outputs, width, slack, isBlank] = [this.#outputs, this.#width, this.#slack, this.#isBlank];
    for (let at = first | 0; at < end; at += stride) {
      const column = words[2 * (at + Column.Name)];
      reals[at + Column.Sum] = isBlank ? 0 : curvature.sums[column];
      reals[at + Column.SumOfSquares] = isBlank ? 0 : curvature.sumsOfSquares[column];
      reals[at + Column.Stamp] = isBlank ? 0 : curvature.stamps[column];
      reals[at + Column.Trace] = isBlank ? 0 : curvature.traces[column];
      reals[at + Column.IsGuessed] = curvature.guessed?.[column] ?? 0;
      const kink = at + Column.Count + outputs;
      for (let output = 0; output < outputs; output++) {
        reals[at + Column.Count + output] = weights[output * width + column];
        if (slack) reals[kink + Kink.Count + output] = slack[output * width + column];
      }
      if (!slack) continue;
      reals[kink + Kink.Factor] = factors ? factors[column] : 1;
      reals[kink + Kink.Lower] = bounds ? bounds.lower[column] : -Infinity;
      reals[kink + Kink.Upper] = bounds ? bounds.upper[column] : Infinity;
    }
  }

  /** Predictions read the weights, so those are copied out at once. Adding 0 turns −0, which JSON cannot hold, into 0. */
  #commit({ reals, words }: Heap, centredAt: number): void {
    const state = this.#state;
    const { weights, curvature } = state;
    const [outputs, width, slack, header] = [this.#outputs, this.#width, this.#slack, this.#header];
    const end = this.#undo + UNDO_LENGTH * reals[header + Header.UndoCount];
    for (let output = 0; output < outputs; output++) {
      for (let at = this.#undo + Column.Name; at < end; at += UNDO_LENGTH) {
        const to = output * width + words[2 * at];
        const from = (words[2 * at + 1] >>> 3) + Column.Count + output;
        weights[to] = reals[from] + 0;
        if (slack) slack[to] = reals[from + outputs + Kink.Count];
      }
      weights[(output + 1) * width - 1] = reals[header + Header.Count + output] + 0;
      curvature.outputs[output] = reals[header + Header.Count + outputs + output];
    }
    curvature.centred = [];
    for (let at = 0; at < reals[header + Header.CentredCount]; at++)
      curvature.centred.push(words[(words[centredAt + at] >>> 2) + 2 * Column.Name]);
    const tuned = (field: Header): Tuned => ({
      value: reals[header + field],
      sumOfSquares: reals[header + field + 1],
    });
    curvature.ridge &&= tuned(Header.OwnRidge);
    curvature.patience = tuned(Header.Patience);
    curvature.sums[width - 1] = reals[header + Header.Curvature];
    curvature.rowCount = reals[header + Header.RowCount];
    state.priorWeight = reals[header + Header.PriorWeight];
    state.onlineWeight = reals[header + Header.OnlineWeight];
    this.#ticket = reals[header + Header.Ticket];
    this.#count = reals[header + Header.RecordCount] | 0;
  }
}
