// What a fit leaves for online learning: the curvature of its rows, by column, from passes that it makes anyway.
// The columns' spread is best taken at a model with no weights. Near the optimum only the rows by the boundary
// count, and a diagonal of theirs lets one more row move the model several times too far.

import type { Moments } from "../data/moments.ts";
import type { Reducer } from "../kernel/reducer.ts";
import type { Steps } from "../kernel/steps.ts";
import type { Workspace } from "../kernel/workspace.ts";
import { LEAST_VARIANCE_SHARE, type Point } from "./point.ts";

/** In the user's units. */
export interface FitCurvature {
  /** Σ weight·p·(1 − p) for each output. */
  outputs: Float64Array;
  means: Float64Array;
  variances: Float64Array;
}

interface Spread extends Omit<FitCurvature, "outputs"> {
  rowCount: number;
}

/** A workspace's samples, folds and steps of a path share their columns. Each keeps the pass with the most columns, and of those the most rows. */
const atNoWeights = new WeakMap<Workspace, Spread>();
const atSomeWeights = new WeakMap<Workspace, Spread>();

/** `point` has just been evaluated with its moments. */
export function noteSpread(rows: Reducer, point: Point): void {
  const seen = hasWeights(point.model, rows.shape.columnCount) ? atSomeWeights : atNoWeights;
  const known = seen.get(rows.workspace);
  if (known && (known.means.length - rows.shape.columnCount || known.rowCount - rows.rowCount) >= 0) return;
  const spread = toSpread(rows, point.moments(true));
  if (spread) seen.set(rows.workspace, spread);
}

function hasWeights(model: Float64Array, columnCount: number): boolean {
  for (let first = 0; first < model.length; first += columnCount + 1)
    for (let entry = first; entry < first + columnCount; entry++) if (model[entry] !== 0) return true;
  return false;
}

/** `end` is the fitted model, on weights that were divided by `weightScale`. */
export function* curvatureAt(
  rows: Reducer,
  end: Point,
  weightScale: number,
): Steps<FitCurvature | undefined> {
  const { workspace } = rows;
  const outputs = end.sums.curvatures.map((curvature) => curvature * weightScale);
  let spread = atNoWeights.get(workspace);
  if (spread?.means.length !== rows.shape.columnCount) {
    const sample = rows.sample(1);
    spread = toSpread(sample, yield* sample.reduce({ kind: "moments" }));
    if (!spread) return undefined;
    atNoWeights.set(workspace, spread);
  }
  const whole = spread.rowCount < rows.rowCount ? atSomeWeights.get(workspace) : undefined;
  // A sample misses rare columns.
  const variances =
    whole?.means.length === spread.means.length
      ? spread.variances.map((variance, column) => Math.max(variance, whole.variances[column]))
      : spread.variances;
  return { outputs, means: spread.means, variances };
}

function toSpread(
  { shape, rowCount }: Reducer,
  { total, means, sumsOfSquares }: Moments,
): Spread | undefined {
  let sum = 0;
  for (let column = 0; column < means.length; column++) {
    const mean = means[column];
    sumsOfSquares[column] = Math.max(sumsOfSquares[column] / total, LEAST_VARIANCE_SHARE * mean * mean);
    means[column] += shape.centre?.[column] ?? 0;
    sum += sumsOfSquares[column];
  }
  return Number.isFinite(sum) ? { rowCount, means, variances: sumsOfSquares } : undefined;
}
