// Shifting one column's weight in every class alike changes no probability, so only the penalty decides the shift.
// A damped Hessian would crawl there along a large column. It has a closed form instead
// (Friedman, Hastie and Tibshirani, "Regularization paths for generalized linear models", 2010, §4.1).

import type { Vector } from "../kernel/workspace.ts";
import type { Objective } from "./objective.ts";

/** Adds to `step` the best shift of `model + step`, for each of `columns`. Returns what that gains. */
export function addClassShifts(
  objective: Objective,
  model: Vector,
  step: Vector,
  columns: Iterable<number>,
): number {
  const { outputCount, width, problem } = objective;
  if (outputCount === 1 || objective.prior) return 0;
  let gain = 0;
  for (const column of columns) {
    const entries = Array.from({ length: outputCount }, (_, output) => output * width + column);
    const weights = entries.map((entry) => model[entry] + step[entry]);
    const shift = bestShift(weights, problem.lasso, problem.ridge);
    if (shift === 0) continue;
    for (const [output, entry] of entries.entries()) {
      const [before, after] = [weights[output], weights[output] - shift];
      step[entry] = after - model[entry];
      gain +=
        problem.lasso * (Math.abs(before) - Math.abs(after)) + (problem.ridge * shift * (before + after)) / 2;
    }
  }
  return gain;
}

/** The c nearest 0 that minimises Σ lasso·|w − c| + ½·ridge·(w − c)². */
function bestShift(weights: readonly number[], lasso: number, ridge: number): number {
  const sorted = weights.toSorted((left, right) => left - right);
  const count = sorted.length;
  const mean = sorted.reduce((sum, weight) => sum + weight) / count;
  // The minimum of the piece that has this many weights below it. Under a pure lasso it is straight, or flat.
  const minimumOf = (below: number): number =>
    count === 2 * below && ridge === 0 ? 0 : mean + (lasso * (count - 2 * below)) / (ridge * count);
  let below = 0;
  while (below < count && minimumOf(below) > sorted[below] && (ridge > 0 || 2 * below < count)) below++;
  return Math.min(sorted[below] ?? Infinity, Math.max(minimumOf(below), sorted[below - 1] ?? -Infinity));
}
