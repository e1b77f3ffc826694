// The rows of a training file: in memory while they are few, and in a temporary file beyond that.

import { Random } from "../data/random.ts";
import type { Batch } from "./batch.ts";
import { joinBatches } from "./join.ts";
import { Spill, sizeOf } from "./spill.ts";
import { takeRows } from "./take.ts";

export class Store {
  rowCount = 0;
  #held: Batch[] = [];
  readonly #mostBytes: number;
  #room: number;
  #spill: Spill | undefined;

  constructor(mostBytes: number) {
    this.#mostBytes = mostBytes;
    this.#room = mostBytes;
  }

  get isInMemory(): boolean {
    return !this.#spill;
  }

  async add(batch: Batch): Promise<void> {
    this.rowCount += batch.lines.length;
    this.#held.push(batch);
    if (!this.#spill) this.#room -= sizeOf(batch);
    if (this.#room >= 0) return;
    this.#spill ??= new Spill();
    for (const held of this.#held.splice(0)) await this.#spill.add(held);
  }

  /** Needed between the last `add` and `batches`. */
  async settle(): Promise<void> {
    await this.#spill?.settle();
  }

  /** In memory, there is one batch. Otherwise each is overwritten by the next, and every `stride`-th is taken. */
  batches(stride = 1): Iterable<Batch> {
    if (this.#spill) return this.#spill.read(stride);
    this.#held = [joinBatches(this.#held)];
    return this.#held;
  }

  /** Takes each row with the probability `share`. The draws go by row, so the cuts between batches do not matter. */
  async sample(share: number, seed: number): Promise<Store> {
    const random = new Random(seed);
    const sample = new Store(this.#mostBytes);
    for (const batch of this.batches()) {
      const rows: number[] = [];
      for (let row = 0; row < batch.lines.length; row++) if (random.uniform() < share) rows.push(row);
      if (rows.length > 0) await sample.add(takeRows(batch, rows));
    }
    await sample.settle();
    return sample;
  }
}
