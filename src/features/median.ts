// The weighted median of a column's numbers. Past a given count, it is that of a random sample of them.

import type { TypedArray } from "../data/checks.ts";
import { sum } from "../data/numbers.ts";
import { mix, Random, range } from "../data/random.ts";
import { gather } from "../data/table-rows.ts";

export class NumberSample {
  #values = new Float64Array(0);
  #weights: Float64Array | undefined;
  #count = 0;
  /** One number in this many is kept. */
  stride = 1;
  #skip = 0;
  readonly #most: number;
  readonly #random = new Random(0);

  constructor(most: number) {
    this.#most = most;
  }

  get values(): Float64Array {
    return this.#values.subarray(0, this.#count);
  }

  get weights(): Float64Array | undefined {
    return this.#weights?.subarray(0, this.#count);
  }

  /** Makes room for as many more numbers. */
  reserve(count: number): void {
    const needed = Math.min(this.#count + count, this.#most);
    if (needed <= this.#values.length) return;
    const grow = (old: Float64Array): Float64Array<ArrayBuffer> => {
      const grown = new Float64Array(Math.min(Math.max(needed, 2 * old.length), this.#most));
      grown.set(old);
      return grown;
    };
    this.#values = grow(this.#values);
    this.#weights &&= grow(this.#weights);
  }

  add(value: number, weight: number): void {
    if (this.#skip-- > 0) return;
    if (this.#count === this.#most) this.#halve();
    // Random gaps, so that rows in a repeating order are sampled fairly.
    this.#skip = this.stride === 1 ? 0 : Math.floor(this.#random.uniform() * (2 * this.stride - 1));
    if (weight !== 1) this.#weights ??= new Float64Array(this.#values.length).fill(1);
    if (this.#weights) this.#weights[this.#count] = weight;
    this.#values[this.#count++] = value;
  }

  /** `add` for each of `numbers`, whose weights start at `first`. It visits only those that are kept. */
  addAll(numbers: TypedArray, weights: Float64Array | undefined, first: number): void {
    // To thin the sample first spares it the numbers that it would drop.
    while (this.#count + numbers.length / this.stride > this.#most) this.#halve();
    this.reserve(numbers.length);
    let at = Math.max(this.#skip, 0);
    for (; at < numbers.length; at += this.#skip + 1) {
      this.#skip = 0;
      this.add(Number(numbers[at]), weights ? weights[first + at] : 1);
    }
    this.#skip = at - numbers.length;
  }

  median(most = Infinity): number {
    return new Medians(this.#count, this.weights, most).of([this.values]);
  }

  #halve(): void {
    this.#count >>= 1;
    this.stride *= 2;
    for (let index = 0; index < this.#count; index++) {
      const kept = 2 * index + Math.floor(2 * this.#random.uniform());
      this.#values[index] = this.#values[kept];
      if (this.#weights) this.#weights[index] = this.#weights[kept];
    }
  }
}

/** For columns of the same rows. A number of weight k counts k times. Of more than `most` rows, it reads that many. */
export class Medians {
  readonly #rows: Uint32Array;
  readonly #isSample: boolean;
  readonly #weights: Float64Array | undefined;
  /** Room for the values and their weights, which selection reorders. */
  readonly #room: [Float64Array, Float64Array?];

  constructor(rowCount: number, weights: Float64Array | undefined, most: number) {
    this.#isSample = rowCount > most;
    this.#rows = this.#isSample ? spreadRows(rowCount, weights, most) : range(rowCount);
    this.#weights = !this.#isSample && weights?.some(Boolean) ? weights : undefined;
    this.#room = [new Float64Array(this.#rows.length), this.#weights?.slice()];
  }

  of(buffers: TypedArray[]): number {
    const [values, weights] = this.#room;
    gather(buffers, this.#rows, values, 0);
    weights?.set(this.#weights as Float64Array);
    const half = weightOf(weights, 0, values.length) / 2;
    const lower = select(values, weights, half);
    let upToLower = 0;
    let upper = Infinity;
    for (let index = 0; index < values.length && !this.#isSample; index++) {
      const weight = weights ? weights[index] : 1;
      if (values[index] <= lower) upToLower += weight;
      else if (values[index] < upper && weight > 0) upper = values[index];
    }
    // Adding 0 turns −0, which JSON cannot hold, into 0.
    return (upToLower === half && upper < Infinity ? (lower + upper) / 2 : lower) + 0;
  }
}

/** `count` rising rows, one from each equal share of the weight. */
function spreadRows(rowCount: number, weights: Float64Array | undefined, count: number): Uint32Array {
  const random = new Random(0);
  const share = (weights ? sum(weights) : rowCount) / count;
  let [row, before] = [0, 0];
  return new Uint32Array(count).map((_, index) => {
    const point = (index + random.uniform()) * share;
    if (!weights) return point;
    while (row < rowCount - 1 && before + weights[row] <= point) before += weights[row++];
    return row;
  });
}

function weightOf(weights: Float64Array | undefined, first: number, end: number): number {
  let total = weights ? 0 : end - first;
  for (let index = first; weights && index < end; index++) total += weights[index];
  return total;
}

/** Quickselect: the least value at which the running weight reaches `rest`. Reorders both arrays. */
function select(values: Float64Array, weights: Float64Array | undefined, rest: number): number {
  // Each round leaves out the pivot at least.
  for (let first = 0, end = values.length, round = 1; ; round++) {
    const pivot = values[first + ((mix(round) >>> 1) % (end - first))];
    const lessEnd = partition(values, weights, first, end, pivot, 0);
    if (lessEnd > first && weightOf(weights, first, lessEnd) >= rest) {
      end = lessEnd;
      continue;
    }
    const equalEnd = partition(values, weights, lessEnd, end, pivot, 1);
    rest -= weightOf(weights, first, equalEnd);
    if (rest <= 0 || equalEnd === end || Number.isNaN(pivot)) return pivot;
    first = equalEnd;
  }
}

/** Moves the values below `pivot` to the front, and with `ties` those equal to it. No branch depends on a value. */
function partition(
  values: Float64Array,
  weights: Float64Array | undefined,
  next: number,
  end: number,
  pivot: number,
  ties: 0 | 1,
): number {
  for (let index = next; index < end; index++) {
    const value = values[index];
    values[index] = values[next];
    values[next] = value;
    if (weights) {
      const weight = weights[index];
      weights[index] = weights[next];
      weights[next] = weight;
    }
    next += ties ? +(value <= pivot) : +(value < pivot);
  }
  return next;
}
