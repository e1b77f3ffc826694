// The state of gradient descent in kernel memory, and the two ways to advance it.

import {
  DescentReal,
  DescentWord as Field,
  LINE_BYTES,
  Op,
  Optimizer,
  Word,
} from "../../assembly/protocol.ts";
import { type Random, range } from "../data/random.ts";
import type { Data, RowSet } from "./data.ts";
import type { Steps } from "./steps.ts";
import { copyForKernel, laneBytes, panelWorkBytes, passCyclesPerRow, visitAt } from "./sums.ts";
import type { Vector, Workspace } from "./workspace.ts";

const OPTIMIZERS = { plain: Optimizer.Plain, momentum: Optimizer.Momentum, adam: Optimizer.Adam };
export type OptimizerName = keyof typeof OPTIMIZERS;

export interface DescentMemory {
  mean: Float64Array;
  square: Float64Array;
  /** 0.9ᵗ and 0.999ᵗ after t steps. */
  decays: number[];
}

/** Each step is weights −= rates ∘ direction(mean gradient of the batch + penalties ∘ weights). */
export class Descent {
  readonly weights: Vector;
  readonly rates: Vector;
  readonly penalties: Vector;
  readonly #workspace: Workspace;
  readonly #gradient: Vector;
  readonly #anchorGradient: Vector;
  readonly #mean: Vector;
  readonly #square: Vector;
  readonly #state: Vector;
  readonly #words: Uint32Array;

  constructor(workspace: Workspace, length: number, optimizer: OptimizerName) {
    const state = workspace.vector(DescentReal.Count);
    const words = new Uint32Array(state.buffer, state.byteOffset, 2 * state.length);
    const part = (field: Field): Vector => {
      const vector = workspace.vector(length);
      words[field] = vector.byteOffset;
      return vector;
    };
    this.#workspace = workspace;
    this.#state = state;
    this.#words = words;
    this.weights = part(Field.Weights);
    this.rates = part(Field.Rates);
    this.penalties = part(Field.Penalties);
    this.#gradient = part(Field.Gradient);
    this.#anchorGradient = part(Field.AnchorGradient);
    this.#mean = part(Field.Mean);
    this.#square = part(Field.Square);
    words[Field.Optimizer] = OPTIMIZERS[optimizer];
    words[Field.Length] = length;
    this.restart();
  }

  /** Adds an L1 penalty of `factor` times `thresholds`. */
  pullToZero(factor: number, thresholds: Vector): void {
    const scaled = this.#workspace.vector(thresholds.length);
    this.#workspace.multiply(scaled, factor, thresholds);
    this.#words[Field.Thresholds] = scaled.byteOffset;
  }

  /** The optimizer's running averages, to be saved. */
  get memory(): DescentMemory {
    const decays = Array.from(this.#state.subarray(DescentReal.MeanDecay));
    return { mean: this.#mean.slice(), square: this.#square.slice(), decays };
  }

  set memory({ mean, square, decays }: DescentMemory) {
    this.#mean.set(mean);
    this.#square.set(square);
    this.#state.set(decays, DescentReal.MeanDecay);
  }

  /** Forgets the optimizer's running averages. */
  restart(): void {
    this.#mean.fill(0);
    this.#square.fill(0);
    this.#state[DescentReal.MeanDecay] = 1;
    this.#state[DescentReal.SquareDecay] = 1;
  }

  /** One step along a gradient that was summed over `rowCount` rows. */
  step(gradient: Vector, rowCount: number): void {
    this.#gradient.set(gradient);
    this.#workspace.kernel.step(this.#state.byteOffset, rowCount, 0, 0);
  }

  /**
   * One pass in mini-batches. With `random`, chunks and their panels come in a new order.
   * Given the objective's `gradient` at the current weights, each batch only estimates how it has changed since,
   * which removes the noise near the optimum (Johnson and Zhang's variance reduction, 2013).
   */
  *runEpoch(data: Data, rows: RowSet, batchSize: number, random?: Random, gradient?: Vector): Steps<void> {
    const workspace = this.#workspace;
    const { heap } = workspace;
    const { length } = this.weights;
    const words = this.#words;
    const panelRows = LINE_BYTES / data.numberBytes;
    const scratch = workspace.vector((2 * panelWorkBytes(data.classCount) + laneBytes(data, length)) / 8);
    // A 32-bit stamp for each pair of weights, then room to list them all.
    const stamps = workspace.vector(data.isSparse ? Math.ceil(length / 2) : 0);
    const anchorPtr = gradient ? copyForKernel(data, this.weights) : 0;
    if (gradient) {
      workspace.multiply(this.#anchorGradient, -1, this.weights, this.penalties);
      workspace.addScaled(this.#anchorGradient, this.#anchorGradient, 1 / rows.rowCount, gradient);
    }
    words[Field.Anchor] = anchorPtr;
    words[Field.BatchSize] = Math.min(batchSize, rows.rowCount);
    words[Field.RowsInBatch] = 0;
    words[Field.RowsLeft] = rows.rowCount;
    words[Field.Steps] = 0;
    words[Field.Stamps] = stamps.byteOffset;
    words[Field.Touched] = stamps.byteOffset + stamps.byteLength / 2;

    // Smaller residuals cannot move a weight, and their products would be slow subnormal numbers.
    const probe = { model: this.weights, negligible: 1e-25, rows };
    yield* visitAt(data, probe, {
      op: Op.Descend,
      scratchBytes: (rowCount) => (rowCount / panelRows) * 4,
      outBytes: () => 0,
      cyclesPerRow: passCyclesPerRow(data),
      inSequence: true,
      random,
      prepare: (task, rowCount) => {
        // The task's own scratch takes the order of its panels, and it works in one that outlasts it.
        const orderPtr = heap.words[task + Word.Scratch] >>> 0;
        const panels = range(Math.ceil(rowCount / panelRows));
        heap.words.set(random?.shuffle(panels) ?? panels, orderPtr / 4);
        heap.words[task + Word.Operand] = orderPtr;
        heap.words[task + Word.Mode] = random ? 1 : 0;
        heap.words[task + Word.Scratch] = scratch.byteOffset;
        heap.words[task + Word.Out] = this.#state.byteOffset;
      },
    });
    for (const block of [anchorPtr, stamps, scratch]) workspace.free(block);
  }
}
