// Weight k is k copies of a row, so a split must share those copies out, as it would the repeated rows.

import { sum } from "./numbers.ts";
import { type Random, range } from "./random.ts";
import { areCounts } from "./weights.ts";

/** The copies that are listed one by one: this many in all, or a few for each row. */
const MOST_LISTED = 2 ** 22;
const LEAST_LISTED_PER_ROW = 8;

export class Copies {
  /** How many copies each row stands for, where that is not 1 for all. */
  readonly counts: Float64Array | undefined;
  readonly total: number;
  /** The row of each listed copy, in order. */
  readonly rows: Uint32Array;
  /** For each row, its copies that are too many to list. Nothing, if all are listed. */
  readonly unlisted: Float64Array | undefined;

  /** Weights with fractions are not counts, so each of their rows is one copy. A row of weight 0 is none. */
  constructor(rowCount: number, weights: Float64Array | undefined) {
    const counts = weights && (areCounts(weights) ? weights : weights.map(Math.sign));
    this.counts = counts;
    this.total = counts ? sum(counts) : rowCount;
    if (!counts) {
      this.rows = range(rowCount);
      return;
    }
    const most =
      this.total <= MOST_LISTED
        ? Infinity
        : Math.max(LEAST_LISTED_PER_ROW, Math.floor(MOST_LISTED / rowCount));
    const listed = counts.map((count) => Math.min(count, most));
    this.rows = new Uint32Array(sum(listed));
    for (let row = 0, at = 0; row < rowCount; at += listed[row++]) this.rows.fill(row, at, at + listed[row]);
    if (this.rows.length < this.total) this.unlisted = counts.map((count, row) => count - listed[row]);
  }

  /** For each row, how many of the `listed` copies are its own, on top of those `drawn`. */
  tally(listed: Iterable<number>, drawn?: Float64Array): Float64Array {
    const counts = drawn?.slice() ?? new Float64Array(this.counts?.length ?? this.total);
    for (const row of listed) counts[row]++;
    return counts;
  }
}

/** The part of each row's weight that falls to the given number of its copies. */
export function weighCopies(taken: Float64Array, { counts }: Copies, weights?: Float64Array): Float64Array {
  return taken.map((count, row) => count && ((weights?.[row] ?? 1) / (counts?.[row] ?? 1)) * count);
}

/**
 * Draws `wanted` copies from a pool with so many of each row, by the normal approximation to the hypergeometric law.
 * Even shares would not do: held-out rows would mirror the training rows, and so reward overfitting.
 */
export function drawCopies(pool: Float64Array, wanted: number, random: Random): Float64Array {
  let left = sum(pool);
  return pool.map((count) => {
    if (count === 0) return 0;
    const share = Math.min(1, wanted / Math.max(left, count));
    left -= count;
    const variance = count * share * (1 - share) * (Math.max(left, 0) / Math.max(left + count - 1, 1));
    // Twelve uniform numbers are near enough to a normal one, and need no logarithm, which differs between runtimes.
    let normal = -6;
    for (let term = 0; term < 12; term++) normal += random.uniform();
    const near = Math.round(count * share + Math.sqrt(variance) * normal);
    const drawn = Math.min(Math.max(near, wanted - left, 0), count, wanted);
    wanted -= drawn;
    return drawn;
  });
}
