// Online learning: for each row, one implicit step (Toulis and Airoldi, 2017) under a diagonal model of the
// curvature of all rows so far. A row costs its own entries and the centred columns.
//
//   precision = share of the class · discount · Σ h·(x − centre)² + ridge,   Δw = −α·g·(x − centre) / precision
//
// g is the row's residual, and α ≤ 1 is where its loss and the cost of moving balance. The penalty is counted once,
// not once a row, so a weight that no row touches stays put. A weight held at 0 or at a bound keeps the gradient that
// it has withstood as its slack, as in FTRL-Proximal (McMahan, 2011).

import { mulAdd, sumLanes, zeros } from "./lanes";
import { expNonPositive } from "./math";
import { CENTRED_SHARE, Column, Header, Kink, LEAST_VARIANCE, PAIR_WORK_BYTES, Row } from "./online-layout";
import {
  add,
  atLeast,
  CLASS_BYTES,
  Class,
  FIT_CAUTION,
  findStepLength,
  get,
  judgeRow,
  leastCurvature,
  SETTLED_MOVE,
  set,
  softmaxAt,
} from "./online-row";
import { CELL } from "./protocol";

/** Rows met online overrate the curvature, as the weights were still poor. Bold steps count this share of it. */
const DISCOUNT = 0.6;
/** Of the logarithms of the ridge and the patience. */
const TUNING_STEP = 0.5;
const LEAST_RIDGE = 0.01;
const MOST_RIDGE = 100.0;
const MOST_PATIENCE = 1e4;

/** The work on two columns, a vector for each field, in bytes. */
enum Work {
  /** The addresses of their records. */
  Column = 0,
  /** x, and then x − centre */
  Distance = 16,
  Centre = 32,
  SumOfSquares = 48,
  Ridge = 64,
  /** The curvature that this row adds about 0. */
  Shrinkage = 80,
  /** The ridge that the weights have yet to pay: it has risen, or the rows that withstood it are forgotten. */
  Unpaid = 96,
  /** The share of the earlier rows that is not forgotten. */
  Kept = 112,
  /** All bits where the column is past the patience. */
  IsDamped = 128,
  /** With kinks, the weights after `proximalSteps`. */
  Moved = 144,
}

function twice(value: f64): v128 {
  return f64x2.splat(value);
}

function times(a: v128, b: v128): v128 {
  return f64x2.mul(a, b);
}

/** The number at this offset in each of two records. */
function gather(a: usize, b: usize, offset: usize): v128 {
  return v128.load64_lane(b + offset, v128.load64_zero(a + offset), 1);
}

function scatter(a: usize, b: usize, offset: usize, values: v128): void {
  v128.store64_lane(a + offset, values, 0);
  v128.store64_lane(b + offset, values, 1);
}

/** `entries` holds the addresses from `placeRows`, and `centred` those of the centred columns. */
export function learnRows(
  header: usize,
  rows: usize,
  rowCount: usize,
  entries: usize,
  values: usize,
  centred: usize,
  scratch: usize,
): void {
  const classes = <usize>get(header, Header.Classes);
  const outputs: usize = classes === 2 ? 1 : classes;
  const intercepts = header + <usize>Header.Count * 8;
  const probabilities = scratch;
  const byClass = probabilities + ((classes + 1) & ~1) * 8;
  const byOutput = byClass + (classes - outputs) * CLASS_BYTES;
  const work = byClass + classes * CLASS_BYTES;
  const isBold = get(header, Header.IsBold) !== 0;
  const hasKinks = get(header, Header.HasKinks) !== 0;
  const fits = get(header, Header.FitsIntercept);
  // Of two classes, the first has no weights: its score stays 0.
  set(byClass, Class.Score, 0);
  set(byClass, Class.Move, 0);

  for (let row = rows; row < rows + rowCount * <usize>Row.Count * 8; row += Row.Count * 8) {
    const count = load<usize>(row, 4);
    add(header, Header.RowCount, 1);
    const listed = listColumns(header, entries, values + load<usize>(row) * 8, count, centred, work);
    const end = work + ((listed + 1) >> 1) * PAIR_WORK_BYTES;
    store<usize>(laneOf(work, listed), intercepts + 2 * outputs * 8);
    store<f64>(laneOf(work, listed), 0, Work.Distance);
    entries += count * 4;
    for (let output: usize = 0; output < outputs; output++) {
      const score = get(intercepts, output) + get(row, Row.Offset) + dot(work, end, weightOffset(output));
      set(byOutput + output * CLASS_BYTES, Class.Score, score);
    }
    const curvature = judgeRow(header, row, byClass, probabilities, classes);

    const weight = get(row, Row.Weight);
    const online = get(header, Header.OnlineWeight);
    const onlineShare = online / (online + get(header, Header.PriorWeight));
    const meanWeight = online / get(header, Header.RowCount);
    const least = isBold ? DISCOUNT : 1;
    const discount = least + (FIT_CAUTION - least) * (1 - onlineShare) * (1 - onlineShare);
    // With a half-life, nothing grows without end.
    const forgets = get(header, Header.Forgetting) > 0;
    const patience = forgets ? Infinity : get(header, Header.Patience) * meanWeight;
    if (forgets) forget(header, work, end);
    const cellSquares = addCurvature(header, work, end, centred, curvature, weight, onlineShare, patience);

    const total = get(header, Header.Curvature);
    let interceptRate = fits / discount;
    if (total * onlineShare * onlineShare > patience) interceptRate *= onlineShare * sqrt(total / patience);
    if (get(header, Header.IsInterceptGuessed) !== 0) interceptRate *= onlineShare;
    let largestFall: f64 = 0;
    for (let output: usize = 0; output < outputs; output++) {
      const own = get(intercepts, outputs + output);
      const at = byOutput + output * CLASS_BYTES;
      const residual = get(at, Class.Residual);
      const share = twice(own * (discount / total));
      if (hasKinks) proximalSteps(header, work, end, output, outputs, share, twice(residual), false);
      const variance = findVariance(work, end, weightOffset(output), share, hasKinks);
      set(at, Class.Move, residual * (variance + interceptRate / own));
      add(at, Class.Score, -load<f64>(CELL));
      largestFall = atLeast(largestFall, abs(load<f64>(CELL)));
    }
    if (largestFall > SETTLED_MOVE) softmaxAt(byClass, probabilities, classes, 0);
    const length = findStepLength(byClass, probabilities, classes, weight);

    let ridgeGradient: f64 = 0;
    for (let output: usize = 0; output < outputs; output++) {
      const residual = get(byOutput + output * CLASS_BYTES, Class.Residual);
      const own = get(intercepts, outputs + output);
      const share = twice(own * (discount / total));
      const gradient = twice(length * residual);
      const traces = isBold && output === outputs - 1;
      if (hasKinks) proximalSteps(header, work, end, output, outputs, share, gradient, true);
      const shift = moveWeights(
        work,
        end,
        weightOffset(output),
        share,
        gradient,
        hasKinks,
        traces,
        twice(curvature),
      );
      add(intercepts, output, -shift - length * residual * (interceptRate / own));
      add(header, Header.Poison, 0 * get(intercepts, output));
      ridgeGradient += residual * load<f64>(CELL) * get(header, Header.OwnRidge);
      // Steps grow longer where going on as the weights have lately gone would have suited the row.
      if (traces)
        tune(header, Header.Patience, (residual / meanWeight) * load<f64>(CELL, 8), 1, MOST_PATIENCE);
    }
    // The ridge rises where smaller weights would have suited the row. They answer only when next touched, so it
    // could sink too far; it stops at half the cells' mean square.
    if (get(header, Header.RidgeSquares) > 0) {
      const floor = atLeast(cellSquares / <f64>max<usize>(2, 2 * listed), LEAST_RIDGE);
      tune(header, Header.OwnRidge, ridgeGradient, min(floor, 1), MOST_RIDGE);
    }
  }
}

function laneOf(work: usize, index: usize): usize {
  return work + (index >> 1) * PAIR_WORK_BYTES + (index & 1) * 8;
}

/**
 * Lists the row's columns, each once, and then the centred ones that it lacks. Zeros are left out, so that dense and
 * sparse rows teach the same. Returns how many are listed.
 */
function listColumns(
  header: usize,
  entries: usize,
  values: usize,
  count: usize,
  centred: usize,
  work: usize,
): usize {
  const first = get(header, Header.Ticket);
  let ticket = first;
  let listed: usize = 0;
  for (let entry: usize = 0; entry < count; entry++) {
    const column = load<usize>(entries + entry * 4);
    const cell = load<f64>(values + entry * 8);
    const last = load<f64>(column, Column.Ticket * 8);
    if (load<u64>(values + entry * 8) << 1 === 0) continue;
    if (last >= first) add(laneOf(work, <usize>(last - first)) + Work.Distance, 0, cell);
    else list(laneOf(work, listed++), column, cell, ticket++);
  }
  for (const end = centred + <usize>get(header, Header.CentredCount) * 4; centred < end; centred += 4) {
    const column = load<usize>(centred);
    if (load<f64>(column, Column.Ticket * 8) < first) list(laneOf(work, listed++), column, 0, ticket++);
  }
  set(header, Header.Ticket, ticket);
  return listed;
}

function list(lane: usize, column: usize, cell: f64, ticket: f64): void {
  store<usize>(lane, column, Work.Column);
  store<f64>(lane, cell, Work.Distance);
  store<f64>(column, ticket, Column.Ticket * 8);
}

function weightOffset(output: usize): usize {
  return (<usize>Column.Count + output) * 8;
}

function dot(work: usize, end: usize, offset: usize): f64 {
  let sum = zeros();
  for (; work < end; work += PAIR_WORK_BYTES)
    sum = mulAdd<f64>(
      v128.load(work, Work.Distance),
      gather(load<usize>(work), load<usize>(work, 8), offset),
      sum,
    );
  return sumLanes<f64>(sum);
}

/** Brings the columns' sums up to this row. */
function forget(header: usize, work: usize, end: usize): void {
  const now = twice(get(header, Header.RowCount));
  for (; work < end; work += PAIR_WORK_BYTES) {
    const a = load<usize>(work);
    const b = load<usize>(work, 8);
    const age = f64x2.pmax(f64x2.sub(now, gather(a, b, Column.Stamp * 8)), zeros());
    v128.store(work, times(age, twice(-get(header, Header.Forgetting))), Work.Kept);
    expNonPositive<f64>(work + Work.Kept, work + Work.Kept, 16, 0);
    scatter(a, b, Column.Stamp * 8, now);
    for (let offset: usize = 0; offset <= <usize>Column.SumOfSquares * 8; offset += 8)
      scatter(a, b, offset, times(gather(a, b, offset), v128.load(work, Work.Kept)));
  }
}

/** Adds the row to its columns' sums, and chooses their centres. Returns Σ distance². */
function addCurvature(
  header: usize,
  work: usize,
  end: usize,
  centred: usize,
  curvature: f64,
  weight: f64,
  onlineShare: f64,
  patience: f64,
): f64 {
  const total = get(header, Header.Curvature);
  const bar = twice(get(header, Header.FitsIntercept) !== 0 ? CENTRED_SHARE * total : Infinity);
  const forgets = get(header, Header.Forgetting) > 0;
  const stampsRidge = !forgets && get(header, Header.RidgeSquares) > 0;
  const hasKinks = get(header, Header.HasKinks) !== 0;
  const classes = <usize>get(header, Header.Classes);
  const online = get(header, Header.OnlineWeight);
  // A fit's weights are sound.
  const shrinkage = twice(onlineShare === 1 ? leastCurvature(weight, online) : 0);
  const rowShare = weight / online;
  const hasPrior = onlineShare < 1;
  const rowCurvature = twice(curvature);
  const patiences = twice(patience);
  const ownRidge = twice(get(header, Header.OwnRidge));
  const one = twice(1);
  let nextCentred = centred;
  let cellSquares = zeros();
  let poison = zeros();
  for (; work < end; work += PAIR_WORK_BYTES) {
    const a = load<usize>(work);
    const b = load<usize>(work, 8);
    let distance = v128.load(work, Work.Distance);
    const weighted = times(rowCurvature, distance);
    const sum = f64x2.add(gather(a, b, Column.Sum * 8), weighted);
    const squares = mulAdd<f64>(weighted, distance, gather(a, b, Column.SumOfSquares * 8));
    scatter(a, b, Column.Sum * 8, sum);
    scatter(a, b, Column.SumOfSquares * 8, squares);
    poison = v128.or(poison, f64x2.sub(squares, squares));

    // sum² / squares is the curvature of the rows that have the column, if its cells are alike. NaN fails each test.
    const size = f64x2.abs(sum);
    const perSize = f64x2.div(one, size);
    const isCentred = v128.and(
      f64x2.gt(size, times(bar, times(squares, perSize))),
      f64x2.gt(squares, zeros()),
    );
    let damping = f64x2.pmin(one, times(f64x2.sqrt(times(patiences, squares)), perSize));
    let about = times(squares, damping);
    let centre = zeros();
    let ridge = ownRidge;
    if (v128.any_true(isCentred)) {
      centre = v128.and(f64x2.div(sum, twice(total)), isCentred);
      distance = f64x2.sub(distance, centre);
      damping = v128.bitselect(one, damping, isCentred);
      ridge = v128.bitselect(twice(get(header, Header.Ridge)), ridge, isCentred);
      // Two or three cells may be close by chance, which must not pass for the spread of all the earlier rows.
      const guess = times(gather(a, b, Column.IsGuessed * 8), twice(rowShare * rowShare * rowShare));
      const least = times(squares, f64x2.pmax(guess, twice(LEAST_VARIANCE)));
      about = v128.bitselect(f64x2.pmax(f64x2.sub(squares, times(centre, sum)), least), about, isCentred);
      store<usize>(nextCentred, a);
      nextCentred += i32x4.extract_lane(isCentred, 0) & 4;
      store<usize>(nextCentred, b);
      nextCentred += i32x4.extract_lane(isCentred, 2) & 4;
    }
    // The rows met online stand in for those that were not measured.
    if (hasPrior) {
      const isGuessed = f64x2.ne(gather(a, b, Column.IsGuessed * 8), zeros());
      about = v128.bitselect(f64x2.div(about, twice(onlineShare)), about, isGuessed);
    }
    let unpaid = zeros();
    if (stampsRidge) {
      const met = gather(a, b, Column.Stamp * 8);
      unpaid = v128.and(f64x2.sub(ridge, met), f64x2.gt(met, zeros()));
      scatter(a, b, Column.Stamp * 8, ridge);
    }
    if (hasKinks)
      ridge = times(ridge, gather(a, b, weightOffset(classes === 2 ? 1 : classes) + Kink.Factor * 8));
    if (forgets) unpaid = times(ridge, f64x2.sub(one, v128.load(work, Work.Kept)));
    else v128.store(work, one, Work.Kept);
    const square = times(distance, distance);
    cellSquares = f64x2.add(cellSquares, square);
    v128.store(work, distance, Work.Distance);
    v128.store(work, centre, Work.Centre);
    v128.store(work, about, Work.SumOfSquares);
    v128.store(work, ridge, Work.Ridge);
    v128.store(work, times(times(shrinkage, square), damping), Work.Shrinkage);
    v128.store(work, unpaid, Work.Unpaid);
    v128.store(work, f64x2.lt(damping, one), Work.IsDamped);
  }
  set(header, Header.CentredCount, <f64>((nextCentred - centred) >> 2));
  add(header, Header.Poison, sumLanes<f64>(poison));
  return sumLanes<f64>(cellSquares);
}

/** 1 / precision. */
function rateOf(work: usize, share: v128): v128 {
  const precision = mulAdd<f64>(share, v128.load(work, Work.SumOfSquares), v128.load(work, Work.Ridge));
  return v128.and(f64x2.div(twice(1), precision), f64x2.gt(precision, twice(1e-300)));
}

/** The gradient for each unit of weight, beside the row's. */
function pullToZero(work: usize, share: v128): v128 {
  return mulAdd<f64>(share, v128.load(work, Work.Shrinkage), v128.load(work, Work.Unpaid));
}

/** Returns Σ distance² / precision over the weights that are free to move. Leaves the score's fall to `pullToZero` in `CELL`. */
function findVariance(work: usize, end: usize, offset: usize, share: v128, hasKinks: bool): f64 {
  let variance = zeros();
  let fall = zeros();
  for (; work < end; work += PAIR_WORK_BYTES) {
    const weight = gather(load<usize>(work), load<usize>(work, 8), offset);
    const distance = v128.load(work, Work.Distance);
    let move = times(rateOf(work, share), distance);
    if (hasKinks) move = v128.and(move, f64x2.ne(v128.load(work, Work.Moved), weight));
    variance = mulAdd<f64>(move, distance, variance);
    fall = mulAdd<f64>(move, times(pullToZero(work, share), weight), fall);
  }
  store<f64>(CELL, sumLanes<f64>(fall));
  return sumLanes<f64>(variance);
}

/**
 * Returns how far the score of the centres has risen. Leaves in `CELL` the part of the score that a stronger ridge
 * would take away, and after it the part that the traces have brought.
 */
function moveWeights(
  work: usize,
  end: usize,
  offset: usize,
  share: v128,
  residual: v128,
  hasKinks: bool,
  traces: bool,
  curvature: v128,
): f64 {
  let shift = zeros();
  let tunable = zeros();
  let traced = zeros();
  for (; work < end; work += PAIR_WORK_BYTES) {
    const a = load<usize>(work);
    const b = load<usize>(work, 8);
    const weight = gather(a, b, offset);
    const distance = v128.load(work, Work.Distance);
    const centre = v128.load(work, Work.Centre);
    const rate = rateOf(work, share);
    const gradient = mulAdd<f64>(residual, distance, times(pullToZero(work, share), weight));
    const moved = hasKinks ? v128.load(work, Work.Moved) : f64x2.sub(weight, times(rate, gradient));
    scatter(a, b, offset, moved);
    const change = f64x2.sub(moved, weight);
    // This also carries a weight that is not finite to the intercept, where it is noticed.
    shift = mulAdd<f64>(change, centre, shift);
    const move = times(rate, distance);
    tunable = f64x2.add(tunable, v128.and(times(move, weight), f64x2.eq(centre, zeros())));
    if (!traces) continue;
    // The weight's derivative by the logarithm of its rate, as in Sutton's IDBD (1992).
    const trace = gather(a, b, Column.Trace * 8);
    const lost = f64x2.pmin(twice(1), times(move, times(distance, times(share, curvature))));
    const next = f64x2.sub(f64x2.add(trace, change), times(trace, lost));
    scatter(a, b, Column.Trace * 8, v128.and(next, v128.load(work, Work.IsDamped)));
    traced = mulAdd<f64>(trace, distance, traced);
  }
  store<f64>(CELL, sumLanes<f64>(tunable));
  store<f64>(CELL, sumLanes<f64>(traced), 8);
  return sumLanes<f64>(shift);
}

/** size · sign(value) */
function withSign(size: v128, value: v128): v128 {
  return f64x2.sub(v128.and(size, f64x2.gt(value, zeros())), v128.and(size, f64x2.lt(value, zeros())));
}

/**
 * With `isTaken`, it is the whole step, and the slack changes. That is the subgradient of the lasso and the bounds,
 * less lasso·sign(weight): 0 for a weight that is free. Otherwise it only shows which weights the row would move.
 */
function proximalSteps(
  header: usize,
  work: usize,
  end: usize,
  output: usize,
  outputs: usize,
  share: v128,
  residual: v128,
  isTaken: bool,
): void {
  const kink = weightOffset(outputs);
  const slackOffset = kink + (<usize>Kink.Count + output) * 8;
  for (; work < end; work += PAIR_WORK_BYTES) {
    const a = load<usize>(work);
    const b = load<usize>(work, 8);
    const weight = gather(a, b, weightOffset(output));
    const slack = gather(a, b, slackOffset);
    const lasso = times(twice(get(header, Header.Lasso)), gather(a, b, kink + Kink.Factor * 8));
    const rate = rateOf(work, share);
    let gradient = times(residual, v128.load(work, Work.Distance));
    if (isTaken) gradient = mulAdd<f64>(pullToZero(work, share), weight, gradient);
    const pull = f64x2.sub(
      times(v128.load(work, Work.Kept), f64x2.add(slack, withSign(lasso, weight))),
      gradient,
    );
    const upwards = mulAdd<f64>(rate, f64x2.sub(pull, lasso), weight);
    const downwards = mulAdd<f64>(rate, f64x2.add(pull, lasso), weight);
    const shrunk = f64x2.pmax(upwards, f64x2.pmin(downwards, zeros()));
    const moved = f64x2.pmin(
      f64x2.pmax(shrunk, gather(a, b, kink + Kink.Lower * 8)),
      gather(a, b, kink + Kink.Upper * 8),
    );
    v128.store(work, moved, Work.Moved);
    if (!isTaken) continue;
    const isFree = v128.and(f64x2.eq(moved, shrunk), f64x2.ne(moved, zeros()));
    const held = f64x2.sub(
      f64x2.add(pull, f64x2.div(f64x2.sub(weight, moved), rate)),
      withSign(lasso, moved),
    );
    scatter(a, b, slackOffset, v128.bitselect(slack, v128.andnot(held, isFree), f64x2.eq(rate, zeros())));
  }
}

/** One AdaGrad step on the logarithm of a field, after which its squared gradients stand. */
function tune(header: usize, field: usize, gradient: f64, least: f64, most: f64): void {
  const squares = get(header, field + 1) + gradient * gradient;
  const root = sqrt(squares);
  const half = (TUNING_STEP / 2) * gradient;
  set(header, field + 1, squares);
  set(header, field, -atLeast(-atLeast(get(header, field) * ((root + half) / (root - half)), least), -most));
  add(header, Header.Poison, 0 * squares);
}
