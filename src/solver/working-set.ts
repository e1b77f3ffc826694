// The weights that a Hessian covers where the penalty has kinks: those off their kinks, and those that press hardest to leave one.

import { range } from "../data/random.ts";
import type { Objective } from "./objective.ts";
import type { Point, WorkingSet } from "./point.ts";

/** Room for newcomers: at least this many, and a share of those in the model, as far as the memory allows. */
const LEAST_ROOM = 100;
/** A weight whose pressure is this near to 1 may pass it within a step. */
const NEAR = 0.8;

interface Candidate {
  entry: number;
  pressure: number;
  /** Its place among those of its class that will leave their kinks. */
  turn: number;
}

export function workingSet(
  { length, width, penalty }: Objective,
  point: Point,
  mostUnknowns: number,
  newShare: number,
): WorkingSet {
  const entries: number[] = [];
  const candidates: Candidate[] = [];
  for (let entry = 0; entry < length; entry++) {
    const pressure = penalty.pressure(point, entry);
    if (pressure > NEAR && pressure < Infinity) candidates.push({ entry, pressure, turn: length });
    if (pressure === Infinity && entries.push(entry) > mostUnknowns) return { isComplete: false };
  }
  const room = Math.min(mostUnknowns - entries.length, Math.max(LEAST_ROOM, entries.length * newShare));
  const count = Math.floor(Math.max(10, room));
  if (entries.length + count >= length) return { entries: range(length), isComplete: true };
  // On close columns, one class that is a little off presses with all its weights. So the classes take turns.
  const turns = new Uint32Array(length / width);
  for (const candidate of candidates.sort((left, right) => right.pressure - left.pressure))
    if (candidate.pressure > 1) candidate.turn = turns[Math.floor(candidate.entry / width)]++;
  for (const { entry } of candidates.sort((left, right) => left.turn - right.turn).slice(0, count))
    entries.push(entry);
  return { entries: Uint32Array.from(entries).sort(), isComplete: !(candidates[count]?.pressure > 1) };
}

/** The columns that these entries of a model lie in, in order. */
export function columnsOf(entries: Uint32Array | number[], width: number): Uint32Array {
  return Uint32Array.from(new Set(entries.map((entry) => entry % width))).sort();
}
