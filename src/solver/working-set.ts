// The columns that a lasso's Hessian covers: those in the model, and those that press hardest to enter it.

import type { Objective } from "./objective.ts";
import type { Point } from "./point.ts";

export interface WorkingSet {
  /** In order. */
  columns: Uint32Array;
  /** Whether every column that would enter is among them. */
  isComplete: boolean;
}

/** Room for newcomers: this many, or as many as are in the model, as far as the memory allows. */
const LEAST_ROOM = 100;
/** A column whose slope is this near to the lasso's threshold may pass it within a step. */
const NEAR = 0.8;

export function workingSet(objective: Objective, point: Point): WorkingSet {
  const { width, length, problem, outputCount } = objective;
  if (point.workingSet) return point.workingSet;
  const { model, gradient } = point;
  const active: number[] = [];
  const near: { column: number; pressure: number }[] = [];
  for (let column = 0; column < width - 1; column++) {
    let pressure = 0;
    for (let at = column; at < length; at += width) {
      pressure = model[at] === 0 ? Math.max(pressure, Math.abs(gradient[at]) / problem.lasso) : Infinity;
    }
    if (pressure === Infinity) active.push(column);
    else if (pressure > NEAR || width <= LEAST_ROOM) near.push({ column, pressure });
  }
  const spare = Math.floor(objective.mostUnknowns / outputCount) - 1 - active.length;
  const room = Math.max(10, Math.min(spare, Math.max(LEAST_ROOM, active.length)));
  if (near.length > room) near.sort((left, right) => right.pressure - left.pressure);
  const columns = Uint32Array.from(active.concat(near.slice(0, room).map(({ column }) => column))).sort();
  point.workingSet = { columns, isComplete: !(near[room]?.pressure > 1) };
  return point.workingSet;
}
