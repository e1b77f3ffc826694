// Encoded entries of every row, before they are laid out as a matrix.

import { outOfRange } from "../data/checks.ts";

const MAX_ENTRIES = 2 ** 31 - 1;

/** Each row has `width` entries, in order, or else those from `starts[row]` up to `starts[row + 1]`. */
export interface Slot {
  /** What the offsets count from. */
  feature: number;
  width: number;
  starts?: Uint32Array;
  /** Without them, every entry is 1. */
  numbers?: Float64Array;
  /** −1 is no entry. Without them, a row's entries are consecutive features. */
  offsets?: Int32Array;
}

export function startOf({ starts, width }: Slot, row: number): number {
  return starts ? starts[row] : row * width;
}

export function checkEntries(count: number): number {
  if (count > MAX_ENTRIES) throw outOfRange("X", `at most ${MAX_ENTRIES} entries once encoded`, count);
  return count;
}

/** Each entry of `left` times each of `right`. `stride` is the number of features that `left` is among. */
export function multiplySlots(left: Slot, right: Slot, stride: number, rowCount: number): Slot {
  const sizeOf = (slot: Slot, row: number): number => startOf(slot, row + 1) - startOf(slot, row);
  const starts = new Uint32Array(rowCount + 1);
  for (let row = 0; row < rowCount; row++)
    starts[row + 1] = checkEntries(starts[row] + sizeOf(left, row) * sizeOf(right, row));
  const numbers = new Float64Array(starts[rowCount]);
  const offsets = new Int32Array(numbers.length);
  for (let row = 0, entry = 0; row < rowCount; row++) {
    const [leftStart, leftEnd] = [startOf(left, row), startOf(left, row + 1)];
    const [rightStart, rightEnd] = [startOf(right, row), startOf(right, row + 1)];
    for (let slow = rightStart; slow < rightEnd; slow++) {
      const outer = right.offsets ? right.offsets[slow] : slow - rightStart;
      for (let fast = leftStart; fast < leftEnd; fast++, entry++) {
        const inner = left.offsets ? left.offsets[fast] : fast - leftStart;
        offsets[entry] = inner < 0 || outer < 0 ? -1 : inner + stride * outer;
        numbers[entry] = (left.numbers?.[fast] ?? 1) * (right.numbers?.[slow] ?? 1) + 0;
      }
    }
  }
  return {
    feature: left.feature + stride * right.feature,
    width: left.width * right.width,
    starts: left.starts || right.starts ? starts : undefined,
    numbers,
    offsets,
  };
}
