// The rows of a training file: in memory while they are few, and in a temporary file beyond that.

import { Random } from "../data/random.ts";
import { type Batch, sizeOf } from "../table/batch.ts";
import { joinBatches } from "../table/join.ts";
import { takeRows } from "../table/take.ts";

/** Where batches go that memory cannot hold. */
export interface Spill {
  add(batch: Batch): Promise<void>;
  /** Needed between the last `add` and `read`. */
  settle(): Promise<void>;
  /** Every `stride`-th batch. Each is overwritten by the next. */
  read(stride: number): Iterable<Batch>;
}

export interface Room {
  /** For rows of so many columns. */
  mostBytes(columnCount: number): number;
  openSpill(): Spill;
}

export function drawRows(rowCount: number, share: number, random: Random): number[] {
  const rows: number[] = [];
  for (let row = 0; row < rowCount; row++) if (random.uniform() < share) rows.push(row);
  return rows;
}

export class Store {
  rowCount = 0;
  #held: Batch[] = [];
  #bytes = 0;
  readonly #room: Room | undefined;
  #spill: Spill | undefined;

  /** Without a `room`, all rows stay in memory. */
  constructor(room: Room | undefined) {
    this.#room = room;
  }

  get isInMemory(): boolean {
    return !this.#spill;
  }

  async add(batch: Batch): Promise<void> {
    this.rowCount += batch.lines.length;
    this.#held.push(batch);
    if (!this.#room) return;
    if (!this.#spill) this.#bytes += sizeOf(batch);
    if (this.#bytes <= this.#room.mostBytes(Array.isArray(batch.features) ? batch.features.length : 0))
      return;
    this.#spill ??= this.#room.openSpill();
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
    const sample = new Store(this.#room);
    for (const batch of this.batches()) {
      const rows = drawRows(batch.lines.length, share, random);
      if (rows.length > 0) await sample.add(takeRows(batch, rows));
    }
    await sample.settle();
    return sample;
  }
}
