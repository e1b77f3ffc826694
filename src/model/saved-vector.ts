// A list of numbers in a saved model: whole, or by its non-zero entries where that is the shorter text.

import { checkChoice, checkInteger, checkList, isRecord, outOfRange } from "../data/checks.ts";
import { type Argument, at } from "../data/errors.ts";
import { checkNumbers } from "./coefficients.ts";

export type SavedVector = number[] | { length: number; indices: number[]; values: number[] };

/** In characters of JSON: a zero in a list, an index, and the three keys. */
const [ZERO_COST, INDEX_COST, KEYS_COST] = [2, 7, 40];

export function saveVector(vector: Float64Array): SavedVector {
  const { length } = vector;
  const indices: number[] = [];
  for (let index = 0; index < length; index++) if (vector[index] !== 0) indices.push(index);
  // Adding 0 turns −0, which JSON cannot hold, into 0.
  if (ZERO_COST * (length - indices.length) <= INDEX_COST * indices.length + KEYS_COST)
    return Array.from(vector, (value) => value + 0);
  return { length, indices, values: indices.map((index) => vector[index]) };
}

export function readVector(argument: Argument, saved: unknown, length: number): Float64Array {
  if (!isRecord(saved)) return new Float64Array(checkNumbers(argument, saved, length));
  for (const key in saved) checkChoice(argument, key, ["length", "indices", "values"]);
  if (saved.length !== length) throw outOfRange(argument, `${length} entries`, saved.length);
  const place = at(argument, { part: "indices" });
  const indices = checkList(place, saved.indices);
  const vector = new Float64Array(length);
  let last = -1;
  checkNumbers(at(argument, { part: "values" }), saved.values, indices.length).forEach((value, entry) => {
    // The indices rise.
    last = checkInteger(place, indices[entry], last + 1, length - 1);
    vector[last] = value;
  });
  return vector;
}
