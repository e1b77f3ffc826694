// Coefficients that a bound holds. The others are estimated as if those were fixed there.

import type { Objective } from "../solver/objective.ts";
import type { Point } from "../solver/point.ts";

/** The columns whose coefficient is on a bound or beyond it. A constant column's is held by nothing. */
export function findColumnsOnBound({ penalty, shape }: Objective, { model, sums }: Point): number[] {
  const { bounds } = penalty.terms;
  if (!bounds) return [];
  return Array.from({ length: shape.columnCount }, (_, column) => column).filter(
    (column) =>
      sums.secondMoments[column] > 0 &&
      (model[column] <= bounds.lower[column] || model[column] >= bounds.upper[column]),
  );
}

/** Whether the likelihood would rise if the coefficient left its bound, or it is not within its bounds at all. */
export function wouldLeaveBound({ penalty }: Objective, { model, gradient }: Point, column: number): boolean {
  const { lower, upper } = penalty.on(column);
  const weight = model[column];
  if (weight < lower || weight > upper) return true;
  return lower < upper && (weight === lower ? gradient[column] < 0 : gradient[column] > 0);
}
