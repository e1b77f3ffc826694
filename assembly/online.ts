// Online learning: for each row, one implicit step (Toulis and Airoldi, 2017) under a diagonal model of the
// curvature of all rows so far. A row costs its own entries and the centred columns.
//
//   precision = share of the class · discount · Σ h·(x − centre)² + ridge,   Δw = −α·g·(x − centre) / precision
//
// g is the row's residual, and α ≤ 1 is where its loss and the cost of moving balance. The penalty is counted once,
// not once a row, so a weight that no row touches stays put. A weight held at 0 or at a bound keeps the gradient that
// it has withstood as its slack, as in FTRL-Proximal (McMahan, 2011).

import { expNonPositive, log1pNonNegative } from "./math";
import { CENTRED_SHARE, COLUMN_WORK_BYTES, Column, Header, Kink, LEAST_VARIANCE, Row } from "./online-layout";
import { CELL } from "./protocol";

/**
 * Row t adds at least this much curvature, over t + 3, so that a confident start cannot leave none. That part also
 * draws the weights to 0, which undoes one that was learned from cells far smaller than their column's usual.
 */
const LEAST_CURVATURE = 0.2;
/** A diagonal underrates it where columns are correlated, which must not cost a fit its optimum. */
const FIT_CAUTION = 2.0;
/** Past this curvature, a column's grows as its root, as in AdaGrad, so that a long stream never stops learning. */
const PLASTIC_CURVATURE = 300.0;
const RIDGE_STEP = 0.3;
const LEAST_RIDGE = 0.01;
const MOST_RIDGE = 10.0;
/** A Newton step that moves no score further than this ends the search for α. */
const SETTLED_MOVE = 0.1;

/** The fields of a class's work, after a run of probabilities. */
enum Class {
  Score,
  Target,
  Residual,
  /** How far the score falls at α = 1. */
  Move,
}
const CLASS_BYTES: usize = 32;

/** The fields of a column's work. Each output's 1 / precision follows. */
enum Work {
  Column,
  Centre,
  /** x − centre */
  Distance,
  SumOfSquares,
  Ridge,
  /** The share of its earlier rows that has just been forgotten. */
  Forgotten,
  /** The curvature that this row adds about 0. */
  Shrinkage,
  /** How far a tuned ridge has risen since its weights last met it. */
  RidgeRise,
}

function get(record: usize, field: usize): f64 {
  return load<f64>(record + field * 8);
}

function set(record: usize, field: usize, value: f64): void {
  store<f64>(record + field * 8, value);
}

function add(record: usize, field: usize, value: f64): void {
  store<f64>(record + field * 8, load<f64>(record + field * 8) + value);
}

function atLeast(value: f64, least: f64): f64 {
  return f64x2.extract_lane(f64x2.pmax(f64x2.splat(value), f64x2.splat(least)), 0);
}

function exp(value: f64): f64 {
  v128.store(CELL, f64x2.splat(value));
  expNonPositive<f64>(CELL, CELL, 16, 0);
  return load<f64>(CELL);
}

/** `entries` holds the address of each entry's column, and `centred` those of the centred columns. */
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
  const probabilities = scratch;
  const byClass = probabilities + ((classes + 1) & ~1) * 8;
  const byOutput = byClass + (classes - outputs) * CLASS_BYTES;
  const work = byClass + classes * CLASS_BYTES;
  const stride = COLUMN_WORK_BYTES + outputs * 8;
  // Of two classes, the first has no weights: its score stays 0.
  set(byClass, Class.Score, 0);
  set(byClass, Class.Move, 0);

  for (let row = rows; row < rows + rowCount * <usize>Row.Count * 8; row += Row.Count * 8) {
    const count = <usize>get(row, Row.EntryCount);
    add(header, Header.RowCount, 1);
    const end = listColumns(header, entries, values, count, centred, work, stride);
    entries += count * 4;
    values += count * 8;
    for (let output: usize = 0; output < outputs; output++) {
      const score =
        get(header, <usize>Header.Count + output) + get(row, Row.Offset) + dot(work, end, stride, output);
      set(byOutput + output * CLASS_BYTES, Class.Score, score);
    }
    const curvature = judgeRow(header, row, byClass, probabilities, classes);

    const weight = get(row, Row.Weight);
    const online = get(header, Header.OnlineWeight);
    const onlineShare = online / (online + get(header, Header.PriorWeight));
    const least = get(header, Header.Discount);
    const discount = least + (FIT_CAUTION - least) * (1 - onlineShare) * (1 - onlineShare);
    addCurvature(header, work, end, stride, centred, curvature, onlineShare, weight / online);

    const total = get(header, Header.Curvature);
    let perCurvature = discount * damping(total * onlineShare * onlineShare, plasticBar(header));
    if (get(header, Header.IsInterceptGuessed) !== 0) perCurvature /= onlineShare;
    const fits = get(header, Header.FitsIntercept);
    let ridgeGradient: f64 = 0;
    let largestFall: f64 = 0;
    for (let output: usize = 0; output < outputs; output++) {
      const own = get(header, <usize>Header.Count + outputs + output);
      const at = byOutput + output * CLASS_BYTES;
      const residual = get(at, Class.Residual);
      const variance = findRates(
        header,
        work,
        end,
        stride,
        output,
        outputs,
        (discount * own) / total,
        residual,
      );
      set(at, Class.Move, residual * (variance + fits / (perCurvature * own)));
      ridgeGradient += residual * load<f64>(CELL);
      add(at, Class.Score, -load<f64>(CELL + 8));
      largestFall = atLeast(largestFall, abs(load<f64>(CELL + 8)));
    }
    if (largestFall > SETTLED_MOVE) softmaxAt(byClass, probabilities, classes, 0);
    const length = findStepLength(byClass, probabilities, classes, weight);
    for (let output: usize = 0; output < outputs; output++) {
      const gradient = length * get(byOutput + output * CLASS_BYTES, Class.Residual);
      const own = get(header, <usize>Header.Count + outputs + output);
      const shift = moveWeights(
        header,
        work,
        end,
        stride,
        output,
        outputs,
        (discount * own) / total,
        gradient,
      );
      add(header, <usize>Header.Count + output, -shift - (fits * gradient) / (perCurvature * own));
      add(header, Header.Poison, 0 * get(header, <usize>Header.Count + output));
    }
    if (get(header, Header.RidgeSquares) > 0) tuneRidge(header, ridgeGradient, work, end, stride);
  }
}

/** Lists the row's columns, each once, and then the centred ones that it lacks. Returns the end of the list. */
function listColumns(
  header: usize,
  entries: usize,
  values: usize,
  count: usize,
  centred: usize,
  work: usize,
  stride: usize,
): usize {
  const now = get(header, Header.RowCount);
  const centredCount = <usize>get(header, Header.CentredCount);
  for (let entry: usize = 0; entry < count + centredCount; entry++) {
    const isOwn = entry < count;
    const column = <usize>load<u32>(isOwn ? entries + entry * 4 : centred + (entry - count) * 4);
    const cell = isOwn ? load<f64>(values + entry * 8) : 0;
    if (get(column, Column.LastRow) === now) {
      add(column, Column.Cell, cell);
      continue;
    }
    set(column, Column.LastRow, now);
    set(column, Column.Cell, cell);
    store<usize>(work, column);
    work += stride;
  }
  return work;
}

function dot(work: usize, end: usize, stride: usize, output: usize): f64 {
  let sum: f64 = 0;
  for (; work < end; work += stride) {
    const column = load<usize>(work);
    sum += get(column, Column.Cell) * get(column, <usize>Column.Count + output);
  }
  return sum;
}

/** The probabilities after a step of this length. Returns the highest score, and leaves Σ exp(score − it) in `CELL`. */
function softmaxAt(byClass: usize, probabilities: usize, classes: usize, length: f64): f64 {
  let most = -Infinity;
  for (let code: usize = 0; code < classes; code++) {
    const at = byClass + code * CLASS_BYTES;
    const score = length === 0 ? get(at, Class.Score) : get(at, Class.Score) - length * get(at, Class.Move);
    set(probabilities, code, score);
    most = atLeast(most, score);
  }
  for (let code: usize = 0; code < classes; code++) add(probabilities, code, -most);
  expNonPositive<f64>(probabilities, probabilities, classes * 8, 0);
  let sum: f64 = 0;
  for (let code: usize = 0; code < classes; code++) sum += get(probabilities, code);
  for (let code: usize = 0; code < classes; code++) set(probabilities, code, get(probabilities, code) / sum);
  store<f64>(CELL, sum);
  return most;
}

function leastCurvature(weight: f64, onlineWeight: f64): f64 {
  return LEAST_CURVATURE * weight * (weight / (onlineWeight + 3 * weight));
}

/** Finds the residuals, and adds the row to the totals. Returns its curvature h. */
function judgeRow(header: usize, row: usize, byClass: usize, probabilities: usize, classes: usize): f64 {
  const outputs: usize = classes === 2 ? 1 : classes;
  const label = <usize>get(row, Row.Code);
  const weight = get(row, Row.Weight);
  const minority = get(row, Row.Minority);
  const kept = get(header, Header.Forgetting) > 0 ? exp(-get(header, Header.Forgetting)) : 1;
  const online = kept * get(header, Header.OnlineWeight) + weight;
  set(header, Header.OnlineWeight, online);
  set(header, Header.PriorWeight, kept * get(header, Header.PriorWeight));

  const most = softmaxAt(byClass, probabilities, classes, 0);
  v128.store(CELL, f64x2.splat(load<f64>(CELL) - 1));
  log1pNonNegative<f64>(CELL, CELL, 16);
  let loss = load<f64>(CELL);
  const least = (2 * leastCurvature(weight, online)) / <f64>classes;
  let curvature: f64 = 0;
  let predicted: usize = 0;
  for (let code = classes; code-- > 0; ) {
    const at = byClass + code * CLASS_BYTES;
    const probability = get(probabilities, code);
    const target = code === label ? 1 - minority : minority;
    const field = <usize>Header.Count + 2 * outputs + code - classes;
    let own = weight * probability * (1 - probability) + least;
    // A refit would give a class that has just joined the curvature of its one row, however unlikely that was.
    if (classes > 2)
      own = atLeast(
        own,
        FIT_CAUTION * weight * target * (1 - <f64>classes * probability) - get(header, field),
      );
    set(at, Class.Target, target);
    set(at, Class.Residual, weight * (probability - target));
    loss += target * (most - get(at, Class.Score));
    curvature += own / 2;
    if (get(at, Class.Score) === most) predicted = code;
    if (code + outputs >= classes) set(header, field, kept * get(header, field) + own);
  }
  if (classes === 2) predicted = <usize>(get(byClass + CLASS_BYTES, Class.Score) >= get(header, Header.Cut));
  add(header, Header.Loss, weight * loss);
  add(header, Header.Errors, weight * (1 - get(byClass + predicted * CLASS_BYTES, Class.Target)));
  set(header, Header.Curvature, kept * get(header, Header.Curvature) + curvature);
  return curvature;
}

/** What is left of this much curvature, where it grows as its root past `bar`. */
function damping(curvature: f64, bar: f64): f64 {
  return curvature > bar ? sqrt(bar / curvature) : 1;
}

/** In the units of the rows' weights. With a half-life, nothing grows without end. */
function plasticBar(header: usize): f64 {
  if (get(header, Header.Forgetting) > 0) return Infinity;
  return (PLASTIC_CURVATURE * get(header, Header.OnlineWeight)) / get(header, Header.RowCount);
}

/** Adds the row to its columns' sums, and chooses their centres. `rowShare` is its share of the rows met online. */
function addCurvature(
  header: usize,
  work: usize,
  end: usize,
  stride: usize,
  centred: usize,
  curvature: f64,
  onlineShare: f64,
  rowShare: f64,
): void {
  const total = get(header, Header.Curvature);
  const bar = get(header, Header.FitsIntercept) !== 0 ? CENTRED_SHARE * total : Infinity;
  const plastic = plasticBar(header);
  const forgetting = get(header, Header.Forgetting);
  const stampsRidge = forgetting === 0 && get(header, Header.RidgeSquares) > 0;
  const now = get(header, Header.RowCount);
  const hasKinks = get(header, Header.HasKinks) !== 0;
  const kinkAt = kinkOffset(header);
  // A fit's weights are sound.
  const shrinkage =
    onlineShare === 1
      ? leastCurvature(rowShare * get(header, Header.OnlineWeight), get(header, Header.OnlineWeight))
      : 0;
  let centredCount: usize = 0;
  let poison: f64 = 0;
  for (; work < end; work += stride) {
    const column = load<usize>(work);
    const cell = get(column, Column.Cell);
    let kept: f64 = 1;
    if (forgetting > 0) {
      kept = exp(forgetting * min(0, get(column, Column.Stamp) - now));
      set(column, Column.Stamp, now);
    }
    const sum = kept * get(column, Column.Sum) + curvature * cell;
    const squares = kept * get(column, Column.SumOfSquares) + curvature * cell * cell;
    set(column, Column.Sum, sum);
    set(column, Column.SumOfSquares, squares);
    poison += 0 * squares;

    // The curvature of the rows that have the column, if its cells are alike.
    const covered = squares > 0 ? sum * (sum / squares) : 0;
    const isGuessed = get(column, Column.IsGuessed) !== 0;
    let centre: f64 = 0;
    let ridge = get(header, Header.OwnRidge);
    const damped = damping(covered, plastic);
    let about = squares * damped;
    if (covered > bar) {
      centre = sum / total;
      ridge = get(header, Header.Ridge);
      // Two or three cells may be close by chance, which must not pass for the spread of all the earlier rows.
      const least = isGuessed ? atLeast(rowShare * rowShare * rowShare, LEAST_VARIANCE) : LEAST_VARIANCE;
      about = atLeast(squares - centre * sum, least * squares);
      store<u32>(centred + centredCount++ * 4, <u32>column);
    }
    set(work, Work.Centre, centre);
    set(work, Work.Distance, cell - centre);
    // The rows met online stand in for those that were not measured.
    set(work, Work.SumOfSquares, isGuessed ? about / onlineShare : about);
    set(work, Work.Ridge, hasKinks ? ridge * get(column + kinkAt, Kink.Factor) : ridge);
    set(work, Work.Forgotten, 1 - kept);
    const met = get(column, Column.Stamp);
    set(work, Work.RidgeRise, stampsRidge && met > 0 ? ridge - met : 0);
    if (stampsRidge) set(column, Column.Stamp, ridge);
    set(work, Work.Shrinkage, shrinkage * (cell - centre) * (cell - centre) * (covered > bar ? 1 : damped));
  }
  set(header, Header.CentredCount, <f64>centredCount);
  add(header, Header.Poison, poison);
}

function kinkOffset(header: usize): usize {
  const classes = <usize>get(header, Header.Classes);
  return (<usize>Column.Count + (classes === 2 ? <usize>1 : classes)) * 8;
}

/**
 * Returns Σ distance² / precision over the weights that are free to move. Leaves in `CELL` the part of the score
 * that a stronger ridge would take away, and after it the part that `pullToZero` does.
 */
function findRates(
  header: usize,
  work: usize,
  end: usize,
  stride: usize,
  output: usize,
  outputs: usize,
  share: f64,
  residual: f64,
): f64 {
  const hasKinks = get(header, Header.HasKinks) !== 0;
  let variance: f64 = 0;
  let tunable: f64 = 0;
  let fall: f64 = 0;
  for (; work < end; work += stride) {
    const column = load<usize>(work);
    const weight = get(column, <usize>Column.Count + output);
    const distance = get(work, Work.Distance);
    const precision = share * get(work, Work.SumOfSquares) + get(work, Work.Ridge);
    const rate = precision > 1e-300 ? 1 / precision : 0;
    set(work + COLUMN_WORK_BYTES, output, rate);
    const kink = column + (<usize>Column.Count + outputs) * 8;
    if (
      hasKinks &&
      proximalStep(header, kink, output, weight, rate, residual * distance, 0, false) === weight
    )
      continue;
    variance += rate * distance * distance;
    fall += rate * distance * pullToZero(work, share) * weight;
    if (get(work, Work.Centre) === 0) tunable += rate * distance * weight;
  }
  store<f64>(CELL, tunable * get(header, Header.OwnRidge));
  store<f64>(CELL + 8, fall);
  return variance;
}

/** The gradient for each unit of weight, beside the row's. Forgotten rows no longer hold a weight against its ridge. */
function pullToZero(work: usize, share: f64): f64 {
  return (
    share * get(work, Work.Shrinkage) +
    get(work, Work.Forgotten) * get(work, Work.Ridge) +
    get(work, Work.RidgeRise)
  );
}

/** Minimises ½·α²·Σ residual·move + the row's loss, by Newton's method within a bracket. */
function findStepLength(byClass: usize, probabilities: usize, classes: usize, weight: f64): f64 {
  let cost: f64 = 0;
  let longest: f64 = 0;
  for (let at = byClass; at < byClass + classes * CLASS_BYTES; at += CLASS_BYTES) {
    cost += get(at, Class.Residual) * get(at, Class.Move);
    longest = atLeast(longest, abs(get(at, Class.Move)));
  }
  if (!(cost > 0)) return 1;
  let low: f64 = 0;
  let high: f64 = 1;
  let length: f64 = 0;
  for (let attempt = 1; attempt <= 200; attempt++) {
    let slope = length * cost;
    let mean: f64 = 0;
    let square: f64 = 0;
    for (let code: usize = 0; code < classes; code++) {
      const move = get(byClass + code * CLASS_BYTES, Class.Move);
      slope -= weight * move * (get(probabilities, code) - get(byClass + code * CLASS_BYTES, Class.Target));
      mean += get(probabilities, code) * move;
      square += get(probabilities, code) * move * move;
    }
    if (slope < 0) low = length;
    else high = length;
    const next = length - slope / (cost + weight * atLeast(square - mean * mean, 0));
    if (abs(next - length) * longest < SETTLED_MOVE) return next;
    if ((high - low) * longest < SETTLED_MOVE) break;
    length = next > low && next <= high && attempt % 4 !== 0 ? next : (low + high) / 2;
    softmaxAt(byClass, probabilities, classes, length);
  }
  return low;
}

/** Returns how far the score of the centres has risen. */
function moveWeights(
  header: usize,
  work: usize,
  end: usize,
  stride: usize,
  output: usize,
  outputs: usize,
  share: f64,
  residual: f64,
): f64 {
  const hasKinks = get(header, Header.HasKinks) !== 0;
  let shift: f64 = 0;
  for (; work < end; work += stride) {
    const column = load<usize>(work);
    const weight = get(column, <usize>Column.Count + output);
    const rate = get(work + COLUMN_WORK_BYTES, output);
    const forgotten = get(work, Work.Forgotten);
    const gradient = residual * get(work, Work.Distance) + pullToZero(work, share) * weight;
    const kink = column + (<usize>Column.Count + outputs) * 8;
    const moved = hasKinks
      ? proximalStep(header, kink, output, weight, rate, gradient, forgotten, true)
      : weight - rate * gradient;
    set(column, <usize>Column.Count + output, moved);
    // This also carries a weight that is not finite to the intercept, where it is noticed.
    shift += (moved - weight) * get(work, Work.Centre);
  }
  return shift;
}

/** The slack is the subgradient of the lasso and the bounds, less lasso·sign(weight): 0 for a weight that is free. */
function proximalStep(
  header: usize,
  kink: usize,
  output: usize,
  weight: f64,
  rate: f64,
  gradient: f64,
  forgotten: f64,
  keepsSlack: bool,
): f64 {
  if (rate === 0) return weight;
  const lasso = get(header, Header.Lasso) * get(kink, Kink.Factor);
  const held = get(kink, <usize>Kink.Count + output) + lasso * Math.sign(weight);
  const pull = (1 - forgotten) * held - gradient;
  const upwards = weight + rate * (pull - lasso);
  const downwards = weight + rate * (pull + lasso);
  const shrunk = upwards > 0 ? upwards : min(downwards, 0);
  const moved = min(get(kink, Kink.Upper), max(get(kink, Kink.Lower), shrunk));
  const isFree = moved === shrunk && moved !== 0;
  if (keepsSlack)
    set(
      kink,
      <usize>Kink.Count + output,
      isFree ? 0 : pull + (weight - moved) / rate - lasso * Math.sign(moved),
    );
  return moved;
}

/**
 * One AdaGrad step on the ridge's logarithm: up if smaller weights would have suited the row, else down. A weight
 * answers a change when it is next touched, so the ridge could sink too far; it stops at half the cells' mean square.
 */
function tuneRidge(header: usize, gradient: f64, work: usize, end: usize, stride: usize): void {
  let cellSquares: f64 = 0;
  for (let at = work; at < end; at += stride) cellSquares += get(at, Work.Distance) * get(at, Work.Distance);
  const meanSquare = cellSquares / <f64>max<usize>(1, (end - work) / stride);
  const least = min(1, max(LEAST_RIDGE, meanSquare / 2));
  const squares = get(header, Header.RidgeSquares) + gradient * gradient;
  const half = ((RIDGE_STEP / 2) * gradient) / sqrt(squares);
  const ridge = (get(header, Header.OwnRidge) * (1 + half)) / (1 - half);
  set(header, Header.RidgeSquares, squares);
  set(header, Header.OwnRidge, min(MOST_RIDGE, max(least, ridge)));
  add(header, Header.Poison, 0 * squares);
}
