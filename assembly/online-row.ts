// The part of an online step that knows only a row's scores: its residuals, its curvature and the step's length.

import { expNonPositive, log1pNonNegative } from "./math";
import { Header, Row } from "./online-layout";
import { CELL } from "./protocol";

/**
 * Row t adds at least this much curvature, over t + 3, so that a confident start cannot leave none. That part also
 * draws the weights to 0, which undoes one that was learned from cells far smaller than their column's usual.
 */
const LEAST_CURVATURE = 0.2;
/** A diagonal underrates it where columns are correlated, which must not cost a fit its optimum. */
export const FIT_CAUTION = 2.0;
/** A Newton step that moves no score further than this ends the search for α. */
export const SETTLED_MOVE = 0.1;

/** The fields of a class's work, after a run of probabilities. */
export enum Class {
  Score,
  Target,
  Residual,
  /** How far the score falls at α = 1. */
  Move,
}
export const CLASS_BYTES: usize = 32;

export function get(record: usize, field: usize): f64 {
  return load<f64>(record + field * 8);
}

export function set(record: usize, field: usize, value: f64): void {
  store<f64>(record + field * 8, value);
}

export function add(record: usize, field: usize, value: f64): void {
  store<f64>(record + field * 8, load<f64>(record + field * 8) + value);
}

export function atLeast(value: f64, least: f64): f64 {
  return f64x2.extract_lane(f64x2.pmax(f64x2.splat(value), f64x2.splat(least)), 0);
}

function exp(value: f64): f64 {
  v128.store(CELL, f64x2.splat(value));
  expNonPositive<f64>(CELL, CELL, 16, 0);
  return load<f64>(CELL);
}

/** The probabilities after a step of this length. Returns the highest score, and leaves Σ exp(score − it) in `CELL`. */
export function softmaxAt(byClass: usize, probabilities: usize, classes: usize, length: f64): f64 {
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

export function leastCurvature(weight: f64, onlineWeight: f64): f64 {
  return LEAST_CURVATURE * weight * (weight / (onlineWeight + 3 * weight));
}

/** Finds the residuals, and adds the row to the totals. Returns its curvature h. */
export function judgeRow(
  header: usize,
  row: usize,
  byClass: usize,
  probabilities: usize,
  classes: usize,
): f64 {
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

/** Minimises ½·α²·Σ residual·move + the row's loss, by Newton's method within a bracket. */
export function findStepLength(byClass: usize, probabilities: usize, classes: usize, weight: f64): f64 {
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
