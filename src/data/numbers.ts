// Copies numbers out of the user's lists, so that the loops that follow meet only one kind of array.

import type { NumberArray, TypedArray } from "./checks.ts";
import { copyInto } from "./copy.ts";

/** Copies `count` entries of an array or typed array, from `first`, to `out`, from index `at`. Returns false if one is not a number. */
export function copyNumbers(
  list: ArrayLike<unknown>,
  first: number,
  count: number,
  out: Float32Array | Float64Array,
  at = 0,
): boolean {
  // An empty array of 64-bit integers has no entry to show its kind, and `set` would refuse it.
  if (count === 0) return true;
  if (!Array.isArray(list)) {
    if (typeof list[0] === "bigint") return false;
    const numbers = list as NumberArray;
    copyInto(out, count === list.length ? numbers : numbers.subarray(first, first + count), at);
    return true;
  }
  for (let index = 0; index < count; index++) {
    const entry = list[first + index];
    if (typeof entry !== "number") return false;
    out[at + index] = entry;
  }
  return true;
}

/** A copy of the list, with NaN for anything that is not a number. 64-bit integers are numbers. */
export function toNumbers(list: ArrayLike<unknown>): Float64Array {
  const numbers = new Float64Array(list.length);
  if (copyNumbers(list, 0, list.length, numbers)) return numbers;
  for (let index = 0; index < numbers.length; index++) {
    const entry = list[index];
    numbers[index] = typeof entry === "number" || typeof entry === "bigint" ? Number(entry) : Number.NaN;
  }
  return numbers;
}

/** As `copyNumbers`, for a typed array of any kind. 64-bit integers are numbers. */
export function copyTyped(
  list: TypedArray,
  first: number,
  count: number,
  out: Float32Array | Float64Array,
  at: number,
): void {
  if (!copyNumbers(list, first, count, out, at)) out.set(toNumbers(list.subarray(first, first + count)), at);
}

/** The index of the first number that is not from `least` to `most`, or −1. */
export function findOutside(numbers: Float64Array, least: number, most: number): number {
  for (let index = 0; index < numbers.length; index++)
    if (!(numbers[index] >= least && numbers[index] <= most)) return index;
  return -1;
}

/** Brings scattered rows into cache, by loads that do not wait for each other: far faster than one copy at a time. */
export function touchRows(flat: TypedArray, width: number, order: Uint32Array): number {
  const step = 64 / flat.BYTES_PER_ELEMENT;
  let sum = 0;
  for (let index = 0; index < order.length; index++)
    for (let at = order[index] * width, end = at + width; at < end; at += step) sum += Number(flat[at]);
  return sum;
}

export function sum(values: ArrayLike<number>): number {
  let total = 0;
  for (let at = 0; at < values.length; at++) total += values[at];
  return total;
}
