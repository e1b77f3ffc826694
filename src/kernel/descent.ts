// The two ways to advance gradient descent: one step along a given gradient, or an epoch of mini-batches.

import {
  DescentReal,
  DescentWord as Field,
  LINE_BYTES,
  Op,
  Optimizer,
  Word,
} from "../../assembly/protocol.ts";
import { range } from "../data/random.ts";
import { copyForKernel, laneBytes, type Pass, panelWorkBytes, visitAt } from "./pass.ts";
import type { DescentState, EpochRequest, OptimizerName } from "./requests.ts";
import { passCyclesPerRow } from "./shape.ts";
import type { Steps } from "./steps.ts";
import type { Vector, Workspace } from "./workspace.ts";

const OPTIMIZERS = { plain: Optimizer.Plain, momentum: Optimizer.Momentum, adam: Optimizer.Adam };
/** Smaller residuals cannot move a weight, and their products would be slow subnormal numbers. */
export const NEGLIGIBLE_RESIDUAL = 1e-25;

/** With weights, rates and penalties of 0. */
export function newDescent(workspace: Workspace, length: number, optimizer: OptimizerName): DescentState {
  const [weights, rates, l2, mean, square] = Array.from({ length: 5 }, () => workspace.vector(length));
  return { optimizer, weights, rates, l2, mean, square, decays: [1, 1], lossOnTheWay: Infinity };
}

/** The state as the kernel reads it, with room for a batch's gradient and for the anchor's. */
class DescentRecord {
  readonly ptr: number;
  readonly words: Uint32Array;
  readonly gradient: Vector;
  readonly anchorGradient: Vector;
  readonly #workspace: Workspace;
  readonly #state: DescentState;
  readonly #reals: Vector;

  constructor(workspace: Workspace, state: DescentState) {
    const { weights, kinks } = state;
    const reals = workspace.vector(DescentReal.Count);
    const words = new Uint32Array(reals.buffer, reals.byteOffset, 2 * reals.length);
    this.ptr = reals.byteOffset;
    this.words = words;
    this.gradient = workspace.vector(weights.length);
    this.anchorGradient = workspace.vector(weights.length);
    this.#workspace = workspace;
    this.#state = state;
    this.#reals = reals;
    words[Field.Optimizer] = OPTIMIZERS[state.optimizer];
    words[Field.Length] = weights.length;
    words[Field.Weights] = weights.byteOffset;
    words[Field.Rates] = state.rates.byteOffset;
    words[Field.L2] = state.l2.byteOffset;
    words[Field.L1] = kinks?.l1.byteOffset ?? 0;
    words[Field.Lower] = kinks?.lower?.byteOffset ?? 0;
    words[Field.Upper] = kinks?.upper?.byteOffset ?? 0;
    words[Field.Gradient] = this.gradient.byteOffset;
    words[Field.AnchorGradient] = this.anchorGradient.byteOffset;
    words[Field.Mean] = state.mean.byteOffset;
    words[Field.Square] = state.square.byteOffset;
    reals.set(state.decays, DescentReal.MeanDecay);
  }

  /** Returns the shortfall. */
  close(): number {
    const shortfall = this.#reals[DescentReal.Shortfall];
    this.#state.decays = [this.#reals[DescentReal.MeanDecay], this.#reals[DescentReal.SquareDecay]];
    for (const block of [this.#reals, this.gradient, this.anchorGradient]) this.#workspace.free(block);
    return shortfall;
  }
}

/** One step along a gradient that was summed over `rowCount` rows. */
export function stepDescent(
  workspace: Workspace,
  state: DescentState,
  gradient: Vector,
  rowCount: number,
): void {
  const record = new DescentRecord(workspace, state);
  workspace.multiply(record.gradient, 1, gradient);
  workspace.kernel.step(record.ptr, rowCount, 0, 0);
  record.close();
}

export function* runEpoch(
  pass: Pass,
  { state, batchSize, random, gradient, repeats = 1 }: EpochRequest,
): Steps<undefined> {
  const { workspace, shape, rowCount } = pass;
  const { heap, kernel } = workspace;
  const { weights } = state;
  const record = new DescentRecord(workspace, state);
  const { words, anchorGradient } = record;
  const panelRows = LINE_BYTES / pass.numberBytes;
  const scratch = workspace.vector(
    (2 * panelWorkBytes(shape.classCount) + laneBytes(shape, weights.length)) / 8,
  );
  // A 32-bit stamp for each pair of weights, then room to list them all.
  const stamps = workspace.vector(shape.isSparse ? Math.ceil(weights.length / 2) : 0);
  const anchorPtr = gradient ? copyForKernel(pass, weights) : 0;
  if (gradient) {
    workspace.multiply(anchorGradient, -1, weights, state.l2);
    workspace.addScaled(anchorGradient, anchorGradient, 1 / rowCount, gradient);
  }
  words[Field.Anchor] = anchorPtr;
  words[Field.BatchSize] = Math.min(batchSize, rowCount);
  words[Field.RowsLeft] = rowCount * repeats;
  words[Field.Stamps] = stamps.byteOffset;
  words[Field.Touched] = stamps.byteOffset + stamps.byteLength / 2;

  const at = { model: weights, negligible: NEGLIGIBLE_RESIDUAL };
  yield* visitAt(pass, at, {
    op: Op.Descend,
    scratchBytes: (count) => (count / panelRows) * 4,
    outBytes: () => 0,
    cyclesPerRow: passCyclesPerRow(shape, pass.numberBytes),
    inSequence: true,
    random,
    prepare: (task, count) => {
      // The task's own scratch takes the order of its panels, and it works in one that outlasts it.
      const orderPtr = heap.words[task + Word.Scratch] >>> 0;
      const panels = range(Math.ceil(count / panelRows));
      heap.words.set(random?.shuffle(panels) ?? panels, orderPtr / 4);
      heap.words[task + Word.Operand] = orderPtr;
      heap.words[task + Word.Mode] = random ? 1 : 0;
      heap.words[task + Word.Scratch] = scratch.byteOffset;
      heap.words[task + Word.Out] = record.ptr;
      // The visit itself runs it the last time.
      for (let time = 1; time < repeats; time++) kernel.runTask(task * 4);
    },
  });
  for (const block of [anchorPtr, stamps, scratch]) workspace.free(block);
  state.lossOnTheWay = record.close();
}
