// What a fit leaves for online learning: the curvature of its rows, by column, from passes that it makes anyway.
// The columns' spread is best taken at a model with no weights. Near the optimum only the rows by the boundary
// count, and a diagonal of theirs lets one more row move the model several times too far.

import type { Moments } from "../data/moments.ts";
import type { Reducer } from "../kernel/reducer.ts";
import type { Steps } from "../kernel/steps.ts";
import { LEAST_VARIANCE_SHARE, type Point } from "./point.ts";

/** In the user's units. */
export interface FitCurvature {
  /** Σ weight·p·(1 − p) for each output. */
  outputs: Float64Array;
  means: Float64Array;
  variances: Float64Array;
}

interface Measured extends Omit<FitCurvature, "outputs"> {
  rowCount: number;
}

/** The spread of a reducer's columns. The fits to its samples, and the steps of a path, share one. */
export class Spread {
  /** Of all the rows, by their own weights. The first pass over them takes it. */
  rowMeans: Float64Array | undefined;
  readonly #rows: Reducer;
  #atNoWeights: Measured | undefined;
  /** Of all the rows, since a sample misses rare columns. */
  #atSomeWeights: Measured | undefined;

  constructor(rows: Reducer) {
    this.#rows = rows;
  }

  needsMeansOf(rows: Reducer): boolean {
    return rows === this.#rows && !this.rowMeans;
  }

  noteColumnSums(sums: Float64Array): void {
    const { centre, columnCount } = this.#rows.shape;
    const means = new Float64Array(columnCount);
    let check = 0;
    for (let column = 0; column < columnCount; column++) {
      means[column] = sums[column] / sums[columnCount] + (centre?.[column] ?? 0);
      check += 0 * means[column];
    }
    // Sums that overflow float32 are taken again in float64.
    if (check === 0) this.rowMeans = means;
  }

  /** `point` has just been evaluated on `rows`, with its moments. */
  note(rows: Reducer, point: Point): void {
    const { columnCount } = rows.shape;
    if (columnCount !== this.#rows.shape.columnCount || (this.#atNoWeights?.rowCount ?? 0) >= rows.rowCount)
      return;
    if (!hasWeights(point.model, columnCount))
      this.#atNoWeights = measure(rows, point.moments(true)) ?? this.#atNoWeights;
    else if (rows === this.#rows) this.#atSomeWeights ??= measure(rows, point.moments(true));
  }

  /** `end` is the fitted model, on weights that were divided by `weightScale`. */
  *curvatureAt(end: Point, weightScale: number): Steps<FitCurvature | undefined> {
    if (!this.#atNoWeights) {
      const sample = this.#rows.sample(1);
      this.#atNoWeights = measure(sample, yield* sample.reduce({ kind: "moments" }));
    }
    if (!this.#atNoWeights) return undefined;
    const { means, variances, rowCount } = this.#atNoWeights;
    const whole = rowCount < this.#rows.rowCount ? this.#atSomeWeights : undefined;
    return {
      outputs: end.sums.curvatures.map((curvature) => curvature * weightScale),
      means,
      variances: whole
        ? variances.map((variance, column) => Math.max(variance, whole.variances[column]))
        : variances,
    };
  }
}

export function hasWeights(model: Float64Array, columnCount: number): boolean {
  for (let first = 0; first < model.length; first += columnCount + 1)
    for (let entry = first; entry < first + columnCount; entry++) if (model[entry] !== 0) return true;
  return false;
}

function measure(
  { shape, rowCount }: Reducer,
  { total, means, sumsOfSquares }: Moments,
): Measured | undefined {
  let sum = 0;
  for (let column = 0; column < means.length; column++) {
    const mean = means[column];
    sumsOfSquares[column] = Math.max(sumsOfSquares[column] / total, LEAST_VARIANCE_SHARE * mean * mean);
    means[column] += shape.centre?.[column] ?? 0;
    sum += sumsOfSquares[column];
  }
  return Number.isFinite(sum) ? { rowCount, means, variances: sumsOfSquares } : undefined;
}
