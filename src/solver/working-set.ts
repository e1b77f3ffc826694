// The weights that a Hessian covers where the penalty has kinks: those off their kinks, and those that press hardest to leave one.

import { range } from "../data/random.ts";
import type { Objective } from "./objective.ts";
import type { Point, WorkingSet } from "./point.ts";

/** Room for newcomers: at least this many, and a share of those in the model, as far as the memory allows. */
const LEAST_ROOM = 100;
/** A weight whose pressure is this near to 1 may pass it within a step. */
const NEAR = 0.8;

export function workingSet(
  { length, penalty }: Objective,
  point: Point,
  mostUnknowns: number,
  newShare: number,
): WorkingSet {
  const candidates: number[] = [];
  const pressures: number[] = [];
  let active = 0;
  for (let entry = 0; entry < length; entry++) {
    const pressure = penalty.pressure(point, entry);
    if (pressure <= NEAR) continue;
    candidates.push(entry);
    pressures.push(pressure);
    if (pressure === Infinity && ++active > mostUnknowns) return { isComplete: false };
  }
  const room = Math.min(mostUnknowns - active, Math.max(LEAST_ROOM, active * newShare));
  const size = active + Math.floor(Math.max(10, room));
  const ranked = Float64Array.from(pressures).sort().reverse();
  // The hardest that any presses which is left out. Others may tie with it.
  const bar = ranked[size] ?? 0;
  let ties = size - ranked.indexOf(bar);
  const isTaken = (pressure: number): boolean => pressure > bar || (pressure === bar && ties-- > 0);
  const entries =
    size >= length
      ? range(length)
      : Uint32Array.from(candidates.filter((_, index) => isTaken(pressures[index])));
  return { entries, isComplete: bar <= 1 };
}

/** The columns that these entries of a model lie in, in order. */
export function columnsOf(entries: Uint32Array | number[], width: number): Uint32Array {
  return Uint32Array.from(new Set(entries.map((entry) => entry % width))).sort();
}
