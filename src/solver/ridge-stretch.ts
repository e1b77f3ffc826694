// With more columns than rows, the optimum lies in the rows' span, and beyond it the ridge is the only curvature.
// A diagonal that follows the data steps out of that span, and is slow to return. So a diagonal counts the ridge
// several times, until the columns have fewer degrees of freedom than the rows can settle.

import type { Objective } from "./objective.ts";

const FREEDOM_PER_ROW = 0.5;
/** The rare columns of a sparse row outnumber that row, however many others there are. */
const SPARSE_STRETCH = 4;
const SAMPLED_COLUMNS = 500;
/** Its multiples spread evenly, and fall in step with no pattern among the columns. */
const GOLDEN_SECTION = 0.618034;
const MOST_ROUNDS = 20;

/** Kinks hold most weights still, and so leave no more columns than rows. */
export function leastStretch({ shape, penalty }: Objective): number {
  return shape.isSparse && !penalty.kinks ? SPARSE_STRETCH : 1;
}

/** The factor on the ridge, for columns whose curvature from the data is `share` times `variances`. */
export function stretchRidge(objective: Objective, variances: Float64Array, share: number): number {
  const { penalty, rows, shape } = objective;
  const count = Math.min(shape.columnCount, SAMPLED_COLUMNS);
  // Many classes soon have each their own diagonal, and this one makes only their first step.
  let stretch = objective.outputCount === 1 ? leastStretch(objective) : 1;
  for (let round = 0; round < MOST_ROUNDS && !penalty.kinks; round++) {
    let freedom = 0;
    for (let index = 0; index < count; index++) {
      const column = Math.floor(((index * GOLDEN_SECTION) % 1) * shape.columnCount);
      const ridge = stretch * penalty.l2[column];
      if (ridge > 0) freedom += shape.columnCount / count / (1 + ridge / (share * variances[column]));
    }
    const crowding = freedom / (FREEDOM_PER_ROW * rows.rowCount);
    if (!(crowding > 1.2)) break;
    stretch *= crowding;
  }
  return stretch;
}
