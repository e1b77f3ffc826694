// The weighted median of a column's numbers. Past a given count, it is that of a random sample of them.

import type { TypedArray } from "../data/checks.ts";
import { Random } from "../data/random.ts";
import { gather } from "../data/table-rows.ts";

export class NumberSample {
  #values = new Float64Array(0);
  #weights: Float64Array | undefined;
  #count = 0;
  /** One number in this many is kept. */
  #stride = 1;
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
    this.#skip = this.#stride === 1 ? 0 : Math.floor(this.#random.uniform() * (2 * this.#stride - 1));
    if (weight !== 1) this.#weights ??= new Float64Array(this.#values.length).fill(1);
    if (this.#weights) this.#weights[this.#count] = weight;
    this.#values[this.#count++] = value;
  }

  /** `add` for each of `numbers`, whose weights start at `first`. It visits only those that are kept. */
  addAll(numbers: TypedArray, weights: Float64Array | undefined, first: number): void {
    this.reserve(numbers.length);
    let at = Math.max(this.#skip, 0);
    for (; at < numbers.length; at += this.#skip + 1) {
      this.#skip = 0;
      this.add(Number(numbers[at]), weights ? weights[first + at] : 1);
    }
    this.#skip = at - numbers.length;
  }

  /** As if a number of weight k had been added k times. Of more than `most` numbers, it reads that many. */
  median(most = Infinity): number {
    const { values, weights: own } = this;
    if (values.length > most) return medianAt([values], spreadRows(values.length, own, most));
    const weights = own?.some((weight) => weight > 0) ? own : undefined;
    const half = (weights?.reduce((sum, weight) => sum + weight) ?? values.length) / 2;
    const lower = select(values, weights, half, this.#random);
    let [upToLower, upper] = [0, Infinity];
    for (let index = 0; index < values.length; index++) {
      const weight = weights ? weights[index] : 1;
      if (values[index] <= lower) upToLower += weight;
      else if (values[index] < upper && weight > 0) upper = values[index];
    }
    // Adding 0 turns −0, which JSON cannot hold, into 0.
    return (upToLower === half && upper < Infinity ? (lower + upper) / 2 : lower) + 0;
  }

  #halve(): void {
    this.#count >>= 1;
    this.#stride *= 2;
    for (let index = 0; index < this.#count; index++) {
      const kept = 2 * index + Math.floor(2 * this.#random.uniform());
      this.#values[index] = this.#values[kept];
      if (this.#weights) this.#weights[index] = this.#weights[kept];
    }
  }
}

/** `count` rising rows, one from each equal share of the weight. */
export function spreadRows(rowCount: number, weights: Float64Array | undefined, count: number): Uint32Array {
  const random = new Random(0);
  const share = (weights?.reduce((sum, weight) => sum + weight) ?? rowCount) / count;
  let [row, before] = [0, 0];
  return new Uint32Array(count).map((_, index) => {
    const point = (index + random.uniform()) * share;
    if (!weights) return point;
    while (row < rowCount - 1 && before + weights[row] <= point) before += weights[row++];
    return row;
  });
}

/** The middle value of the numbers in these rows. */
export function medianAt(buffers: TypedArray[], rows: Uint32Array): number {
  const values = new Float64Array(rows.length);
  gather(buffers, rows, values, 0);
  return select(values, undefined, rows.length / 2, new Random(0)) + 0;
}

/** The least value at which the running weight reaches `target`. Reorders both arrays. */
function select(
  values: Float64Array,
  weights: Float64Array | undefined,
  target: number,
  random: Random,
): number {
  let [first, end, rest] = [0, values.length, target];
  // Moves the values below `bar`, or up to it, to the front. No branch depends on a value.
  const gather = (bar: number, isInclusive: boolean, from: number): number => {
    let next = from;
    for (let index = from; index < end; index++) {
      const value = values[index];
      values[index] = values[next];
      values[next] = value;
      if (weights) [weights[index], weights[next]] = [weights[next], weights[index]];
      next += isInclusive ? +(value <= bar) : +(value < bar);
    }
    return next;
  };
  const weightUpTo = (to: number): number =>
    weights ? weights.subarray(first, to).reduce((sum, weight) => sum + weight, 0) : to - first;
  // Each round leaves out the pivot at least.
  for (;;) {
    const pivot = values[first + Math.floor(random.uniform() * (end - first))];
    const lessEnd = gather(pivot, false, first);
    if (lessEnd > first && weightUpTo(lessEnd) >= rest) {
      end = lessEnd;
      continue;
    }
    const equalEnd = gather(pivot, true, lessEnd);
    rest -= weightUpTo(equalEnd);
    if (rest <= 0 || equalEnd === end) return pivot;
    first = equalEnd;
  }
}
