// Values of C that follow the data's scale, from a penalty that leaves next to nothing of the widest column down to
// one that hardly acts on the narrowest.

import type { Steps } from "../kernel/steps.ts";
import { pooledShare } from "./assemble.ts";
import type { Objective } from "./objective.ts";
import { LEAST_VARIANCE_SHARE } from "./point.ts";
import { entryFactor, fitNullModel } from "./start.ts";

/** The strongest ridge, against the widest column's curvature, and the grid's span on columns of one scale. */
const STRONGEST_RIDGE = 10;
const RIDGE_SPAN = 1e6;
/** A lasso's grid begins just before the first column enters, by more than rounding to three digits can undo. */
const BEFORE_ENTRY = 0.99;
const LASSO_SPAN = 1e4;
/** An elastic net's ridge ends at least this far below the narrowest column's curvature. */
const WEAKEST_NET = 100;
/** The values on columns of one scale. A wider span gets more, at the same spacing. */
const EVEN_VALUES = 10;
const MOST_VALUES = 50;

/** `objective` has C = 1. Without a `count`, the span decides it. No value is below `floor`. */
export function* defaultCs(objective: Objective, count: number | undefined, floor: number): Steps<number[]> {
  const { workspace, problem } = objective;
  const { ridge, lasso, factors } = problem.penalty;
  const point = yield* fitNullModel(objective, (column) => lasso > 0 && factors?.l1[column] === 0);
  const { sumsOfSquares } = point.moments(problem.fitIntercept);
  let [widest, narrowest] = [0, Infinity];
  for (const [column, sum] of sumsOfSquares.entries()) {
    // A column is as wide as its penalty sees it.
    const scaledSum = sum / (factors?.l2[column] ?? 1);
    if (sum > LEAST_VARIANCE_SHARE * point.sums.secondMoments[column] && scaledSum < Infinity)
      [widest, narrowest] = [Math.max(widest, scaledSum), Math.min(narrowest, scaledSum)];
  }
  if (widest === 0) [widest, narrowest] = [1, 1];

  const entry = entryFactor(objective, point);
  const isLasso = entry > 0;
  const strongest = isLasso
    ? BEFORE_ENTRY / entry
    : (ridge + lasso) / (STRONGEST_RIDGE * widest * pooledShare(objective.outputCount));
  const least = Math.max(strongest, floor);
  // A ridge acts on a column by the square of its scale, and a lasso by the scale. An elastic net must outlast both.
  const logRatio = workspace.log(widest) - workspace.log(narrowest);
  const evenSpan = workspace.log(isLasso ? LASSO_SPAN : RIDGE_SPAN);
  const ridgeEnd = ridge / (narrowest * pooledShare(objective.outputCount));
  const fullSpan = isLasso
    ? Math.max(evenSpan + logRatio / 2, workspace.log((WEAKEST_NET * ridgeEnd) / strongest))
    : evenSpan + logRatio;
  const logSpan = Math.max(evenSpan, fullSpan - workspace.log(least / strongest));
  const length = count ?? Math.min(MOST_VALUES, 1 + Math.round(((EVEN_VALUES - 1) * logSpan) / evenSpan));
  const placeOf = (index: number): number => (length === 1 ? 0.5 : index / (length - 1));
  const logLeast = workspace.log(least);
  return Array.from({ length }, (_, index) => roundC(workspace.exp(logLeast + logSpan * placeOf(index))));
}

/** Three digits, and within the range where a penalty can be computed. */
export function roundC(C: number): number {
  return Number(Math.min(Math.max(C, 1e-300), 1e300).toPrecision(3));
}
