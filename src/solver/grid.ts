// Values of C that follow the data's scale, from a penalty that leaves next to nothing down to one that hardly acts.

import type { Steps } from "../kernel/steps.ts";
import { pooledShare } from "./assemble.ts";
import type { Objective } from "./objective.ts";
import { Point } from "./point.ts";

/** The strongest ridge, against a typical column's curvature, and the grid's span. */
const STRONGEST_RIDGE = 10;
const RIDGE_SPAN = 1e6;
/** A lasso's grid begins just before the first column enters, by more than rounding to three digits can undo. */
const BEFORE_ENTRY = 0.99;
const LASSO_SPAN = 1e4;

/** `objective` has C = 1. */
export function* defaultCs(objective: Objective, count: number): Steps<number[]> {
  const { workspace, problem, width } = objective;
  const point = new Point(objective);
  objective.setNullModel(point.model);
  yield* objective.evaluateFirst(point);
  objective.setBiases(point.gradient, 0);
  const { steepest } = point;

  // The geometric mean, which columns of wildly different scales sway least.
  const { firstMoments, secondMoments } = point.sums;
  let [logSum, columns] = [0, 0];
  for (let column = 0; column < width - 1; column++) {
    const centring = problem.fitIntercept
      ? (firstMoments[column] * firstMoments[column]) / firstMoments[width - 1]
      : 0;
    const spread = secondMoments[column] - centring;
    if (spread > 1e-6 * secondMoments[column])
      [logSum, columns] = [logSum + workspace.log(spread), columns + 1];
  }
  const typical = workspace.exp(columns ? logSum / columns : 0) * pooledShare(objective.outputCount);

  const isLasso = problem.lasso > 0 && steepest > 0;
  const least = isLasso
    ? (BEFORE_ENTRY * problem.lasso) / steepest
    : (problem.ridge + problem.lasso) / (STRONGEST_RIDGE * typical);
  const logSpan = workspace.log(isLasso ? LASSO_SPAN : RIDGE_SPAN);
  const placeOf = (index: number): number => (count === 1 ? 0.5 : index / (count - 1));
  return Array.from({ length: count }, (_, index) =>
    Number((least * workspace.exp(logSpan * placeOf(index))).toPrecision(3)),
  );
}
