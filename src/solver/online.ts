// Online learning without a learning rate. Each batch is fitted exactly, against a quadratic prior that stands for
// the rows before it: an implicit step, which is stable at any scale (Toulis and Airoldi, 2017).
// Rows sorted by label leave no curvature for a quadratic to keep, so there each class's moments stand for them.

import { emptyMoments, mergeMoments } from "../data/moments.ts";
import { SumLevel } from "../kernel/requests.ts";
import type { Steps } from "../kernel/steps.ts";
import { pooledShare } from "./assemble.ts";
import { type ClassMoments, ClassPrior } from "./class-prior.ts";
import type { LabelOrder } from "./label-order.ts";
import { minimise } from "./newton.ts";
import type { Objective } from "./objective.ts";
import { proximalMove } from "./penalty.ts";
import type { Point } from "./point.ts";
import { addPriors, priorAround } from "./prior.ts";
import { type PenaltyTerms, penaltyOn } from "./problem.ts";

/** The curvature h of the rows so far, in the user's units: Σ h, and each column's h-weighted mean and Σ h·(x − mean)². */
export interface Moments {
  total: number;
  means: Float64Array;
  spreads: Float64Array;
  order?: LabelOrder;
  /** Kept only while the labels may be sorted. */
  summary?: ClassSummary;
}

export interface ClassSummary {
  classes: ClassMoments[];
  /** The weights when the summary began, if any rows came before it. The quadratic for those rows stays there. */
  anchor?: Float64Array;
  /** While the summary gives the weights, those that the quadratic alone has reached. */
  fallback?: Float64Array;
}

export interface Batch {
  /** The user's column for each of the objective's; undefined if they are the same. */
  columns: Uint32Array | undefined;
  /** This batch's penalty, on all of the user's columns. */
  terms: PenaltyTerms;
  /** This batch's share of all the weight so far. */
  share: number;
  /** The batches that the moments have seen, with this one. */
  count: number;
  /** Where the labels are sorted: the summary before this batch, and the share that the two have together. */
  sorted: (ClassSummary & { share: number }) | undefined;
}

/** Before any rows, the prior is worth this many, so that a batch of one class has a finite fit. */
const PRIOR_ROWS = 2;
/** On rows learned online: a diagonal overrates correlated columns, and early weights overrate the curvature. */
const DISCOUNT = 0.6;
/** With sorted labels each batch refits all the rows, so what one search leaves undone the next takes up. */
const SORTED_TOL = 1e-6;

/** Only these columns are tied to the bias in the prior. They are mostly not 0, so sparse rows stay cheap. */
export function isOffCentre({ total, means, spreads }: Moments, column: number): boolean {
  // Not a bar of 1, which every half-filled indicator would meet to within rounding.
  return total * means[column] * means[column] > 1.1 * spreads[column];
}

/** Updates `weights` and `moments` in place, and returns the point reached. `moments.total` is 0 if none are known. */
export function* learnBatch(
  objective: Objective,
  weights: Float64Array,
  moments: Moments,
  { columns, terms, share, count, sorted }: Batch,
): Steps<Point> {
  const { workspace, problem, width, outputCount } = objective;
  const fullWidth = moments.means.length + 1;
  const columnAt = (place: number): number =>
    place === width - 1 ? fullWidth - 1 : (columns?.[place] ?? place);
  const entryAt = (index: number): number => Math.floor(index / width) * fullWidth + columnAt(index % width);
  const point = objective.newPoint();
  objective.setStart(
    point.model,
    Float64Array.from(point.model, (_, index) => weights[entryAt(index)]),
  );
  yield* objective.evaluateFirst(point);
  // After an ordinary fit the earlier rows are gone, so the batches since then stand in for them, in equal parts.
  const part = Math.max(share, 1 / count);
  if (part > share) scaleMoments(moments, (1 - part) / (1 - share));
  addMoments(objective, point, moments, columnAt, part / share);

  const onlineShare = share / part;
  // The objective has this share of the penalty, and the quadratic has the rest.
  const ownShare = sorted?.share ?? share;
  const trust = (1 - ownShare) * (1 - DISCOUNT * onlineShare);
  const dataShare =
    ((trust + (PRIOR_ROWS * share) / objective.rows.rowCount) * pooledShare(outputCount)) /
    problem.weightScale;
  const isTied = (column: number): boolean => problem.fitIntercept && isOffCentre(moments, column);
  const curvatureOf = (column: number): number => {
    const spread =
      moments.spreads[column] +
      (isTied(column) ? 0 : moments.total * moments.means[column] * moments.means[column]);
    return dataShare * spread + (trust * penaltyOn(terms, column).l2) / ownShare;
  };
  const curvatures = workspace.vector(width);
  const tie = workspace.vector(width);
  for (let place = 0; place < width - 1; place++) {
    curvatures[place] = curvatureOf(columnAt(place));
    tie[place] =
      (isTied(columnAt(place)) ? moments.means[columnAt(place)] : 0) - (objective.shape.centre?.[place] ?? 0);
  }
  curvatures[width - 1] = dataShare * moments.total;
  tie[width - 1] = 1;
  if (sorted) {
    const anchor = sorted.anchor && workspace.vector(objective.length);
    if (anchor) objective.setUncentred(anchor, sorted.anchor as Float64Array);
    const classes = new ClassPrior(objective, sorted.classes);
    objective.prior = anchor
      ? addPriors(objective, classes, priorAround(objective, anchor, curvatures, tie))
      : classes;
    // Unlike a quadratic around the start, this prior is not 0 and flat there.
    yield* objective.evaluate(point, SumLevel.Diagonal);
  } else objective.prior = priorAround(objective, point.model, curvatures, tie);
  const { point: end } = yield* minimise(objective, point, {
    tol: sorted ? SORTED_TOL : 1e-9,
    maxIterations: 100,
    isRough: true,
  });
  objective.prior = undefined;
  yield* objective.evaluate(end, SumLevel.Loss);

  // Columns that the batch lacks feel only its share of the penalty.
  for (let entry = 0; columns && entry < weights.length; entry++) {
    if (weights[entry] === 0 || entry % fullWidth === fullWidth - 1) continue;
    const curvature = curvatureOf(entry % fullWidth);
    const own = penaltyOn(terms, entry % fullWidth);
    const moved =
      weights[entry] + (proximalMove(weights[entry], own.l2 * weights[entry], curvature + own.l2, own) || 0);
    if (curvature + own.l2 > 0) weights[entry] = Math.min(own.upper, Math.max(own.lower, moved));
  }
  for (const [index, weight] of objective.toUncentred(end.model).entries()) weights[entryAt(index)] = weight;
  return end;
}

function scaleMoments(moments: Moments, factor: number): void {
  moments.total *= factor;
  for (let column = 0; column < moments.spreads.length; column++) moments.spreads[column] *= factor;
}

/** Merges in `copies` of the batch's moments. */
function addMoments(
  { shape, problem }: Objective,
  point: Point,
  moments: Moments,
  columnAt: (place: number) => number,
  copies: number,
): void {
  const scale = problem.weightScale * copies;
  const own = point.moments(true);
  const batch = emptyMoments(moments.means.length);
  batch.total = own.total * scale;
  for (let place = 0; place < own.means.length; place++) {
    batch.means[columnAt(place)] = own.means[place] + (shape.centre?.[place] ?? 0);
    batch.sumsOfSquares[columnAt(place)] = scale * own.sumsOfSquares[place];
  }
  const whole = { total: moments.total, means: moments.means, sumsOfSquares: moments.spreads };
  mergeMoments(whole, batch);
  moments.total = whole.total;
}
