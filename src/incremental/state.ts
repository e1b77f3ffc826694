// What `partialFit` goes on from, and how it starts: from nothing, from a fit, or from bare coefficients.

import { sum } from "../data/numbers.ts";
import { CENTRED_SHARE, type Curvature } from "../kernel/online.ts";
import type { FitCurvature } from "../solver/curvature.ts";
import type { ClassSummary } from "./class-summary.ts";
import type { LabelOrder } from "./label-order.ts";

export interface OnlineState {
  /** The weight of the rows that the model was first made from, and of those since. A half-life shrinks both. */
  priorWeight: number;
  onlineWeight: number;
  /** Absent where nothing is known of the rows but their weight. */
  curvature?: Curvature;
  order?: LabelOrder;
  /** Kept while the labels may be sorted. */
  summary?: ClassSummary;
  /** Where the steps have got to. They are the model's, unless the summary gives those. */
  weights?: Float64Array;
  /** With a learning rate: the optimizer's running averages, and 0.9ᵗ and 0.999ᵗ after t steps. */
  descent?: { mean: Float64Array; square: Float64Array; decays: number[] };
}

/** The rows that coefficients are taken to stand for, where nobody has said. */
export const ASSUMED_ROWS = 1000;
/** A fit keeps the curvature of zero weights if they outnumber the others by at most this. */
const FEW_ZEROS = 100;
/** A fit that is nearly separable ends with no curvature, but a row against it brings back about this many rows' weight. */
const RETURNING_CURVATURE = 2;

/** `width` counts the columns and the intercept. With `isGuessed`, earlier rows exist that the sums leave out. */
export function emptyCurvature(width: number, outputs: Float64Array, isGuessed: boolean): Curvature {
  const line = (): Float64Array => new Float64Array(width);
  const guessed = isGuessed ? line().fill(1) : undefined;
  return {
    sums: line(),
    sumsOfSquares: line(),
    stamps: line(),
    traces: line(),
    guessed,
    outputs,
    centred: [],
    rowCount: 0,
  };
}

export interface FitRemains {
  weight: number;
  /** The mean weight of a row. */
  weightScale: number;
  curvature: FitCurvature | undefined;
  /** The user's column for each of the fit's; undefined if they are the same. */
  columns?: Uint32Array;
}

/** The state is built when it is first asked for, so that a fit does not pay for it. */
export function afterFit(
  remains: FitRemains,
  weights: Float64Array,
  fitIntercept: boolean,
): () => OnlineState {
  let state: OnlineState | undefined;
  return () => {
    state ??= {
      priorWeight: remains.weight,
      onlineWeight: 0,
      curvature: remains.curvature && spreadOut(remains.curvature, remains, weights, fitIntercept),
    };
    return state;
  };
}

function spreadOut(
  { outputs: measured, means, variances }: FitCurvature,
  { columns, weight, weightScale }: FitRemains,
  weights: Float64Array,
  fitIntercept: boolean,
): Curvature {
  const width = weights.length / measured.length;
  const outputs = measured.map((part) => part + RETURNING_CURVATURE * Math.min(weightScale, weight / 8));
  const total = sum(outputs) / Math.min(2, outputs.length);
  const columnAt = (place: number): number => columns?.[place] ?? place;
  const places = [...means.keys()].filter((place) => means[place] !== 0 || variances[place] > 0);
  const used = places.filter((place) =>
    outputs.some((_, output) => weights[output * width + columnAt(place)] !== 0),
  );
  // A saved lasso must not grow with the columns that it has left out.
  const isPartial = places.length > 2 * used.length + FEW_ZEROS;
  const curvature = emptyCurvature(width, outputs, isPartial);
  const { sums, sumsOfSquares, guessed } = curvature;
  for (const place of isPartial ? used : places) {
    const [column, mean] = [columnAt(place), means[place]];
    const square = variances[place] + mean * mean;
    const isCentred = fitIntercept && mean * mean > CENTRED_SHARE * square;
    // Steps need only the size of the other columns, and three digits keep the saved model short.
    const squares = isCentred ? total * square : Number((total * square).toPrecision(3));
    if (!Number.isFinite(squares)) {
      curvature.guessed ??= new Float64Array(width);
      curvature.guessed[column] = 1;
      continue;
    }
    sumsOfSquares[column] = squares;
    if (guessed) guessed[column] = 0;
    if (!isCentred) continue;
    sums[column] = total * mean;
    curvature.centred.push(column);
  }
  sums[width - 1] = total;
  if (guessed) guessed[width - 1] = 0;
  return curvature;
}
