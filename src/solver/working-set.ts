// The columns that a Hessian covers where the penalty has kinks: those off their kinks, and those that press hardest to leave one.

import type { Objective } from "./objective.ts";
import type { Point, WorkingSet } from "./point.ts";

/** Room for newcomers: this many, or as many as are in the model, as far as the memory allows. */
const LEAST_ROOM = 100;
/** A column whose pressure is this near to 1 may pass it within a step. */
const NEAR = 0.8;

export function workingSet(
  { width, penalty, outputCount }: Objective,
  point: Point,
  mostUnknowns: number,
): WorkingSet {
  if (point.workingSet) return point.workingSet;
  const active: number[] = [];
  const near: { column: number; pressure: number }[] = [];
  // Past the largest Hessian, the rest of the set is of no use.
  for (let column = 0; column < width - 1 && active.length * outputCount <= mostUnknowns; column++) {
    const pressure = penalty.pressure(point, column);
    if (pressure === Infinity) active.push(column);
    else if (pressure > NEAR || (width <= LEAST_ROOM && pressure >= 0)) near.push({ column, pressure });
  }
  const spare = Math.floor(mostUnknowns / outputCount) - 1 - active.length;
  const room = Math.max(10, Math.min(spare, Math.max(LEAST_ROOM, active.length)));
  if (near.length > room) near.sort((left, right) => right.pressure - left.pressure);
  const columns = Uint32Array.from(active.concat(near.slice(0, room).map(({ column }) => column))).sort();
  point.workingSet = { columns, isComplete: !(near[room]?.pressure > 1) };
  return point.workingSet;
}
