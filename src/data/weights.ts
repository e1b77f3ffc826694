// Sample weights: one number a row, where weight k counts as k copies of the row.

import { badNumber, checkList, outOfRange } from "./checks.ts";
import { type Argument, at } from "./errors.ts";
import { readList } from "./lists.ts";
import { findOutside, toNumbers } from "./numbers.ts";

/** Checks the weights and returns a copy of them. `undefined`, which means all ones, passes through. */
export function checkSampleWeight(value: unknown, rowCount: number): Float64Array | undefined {
  if (value === undefined) return undefined;
  const weights = readWeights("sampleWeight", value, rowCount);
  let total = 0;
  for (let row = 0; row < rowCount; row++) total += weights[row];
  if (!(total > 0 && total < Infinity)) throw outOfRange("sampleWeight", "a finite total above 0", total);
  return weights;
}

/** The same for a part of the rows, whose weights may all be 0. */
export function readWeights(argument: Argument, value: unknown, rowCount: number): Float64Array {
  const given = checkList(argument, readList(argument, value), rowCount);
  const weights = toNumbers(given);
  const row = findOutside(weights, 0, Number.MAX_VALUE);
  if (row < 0) return weights;
  const bad = Number.isNaN(weights[row]) ? given[row] : weights[row];
  throw badNumber(at(argument, { row }), "a finite number of at least 0", bad);
}

/** Whether the weights can be numbers of copies. */
export function areCounts(weights: Float64Array): boolean {
  return weights.every(Number.isInteger);
}

/** The rows that one row stands for, where the other weights are not at hand. A fraction is one row. */
export function copiesOf(weight: number): number {
  return Number.isInteger(weight) ? weight : 1;
}
