// Class probabilities for one panel. Two classes have the scores 0 and z.

import { clear, zeros } from "./lanes";
import { expNonPositive, ones } from "./math";
import { scorePanel } from "./matrix";
import { LINE_BYTES } from "./protocol";
import { outputCount } from "./task";

/** Writes one line of scores for each class. */
export function scoreClasses<T>(task: usize, offset: usize, model: usize, out: usize): void {
  if (outputCount(task) === 1) {
    clear(out, LINE_BYTES);
    out += LINE_BYTES;
  }
  scorePanel<T>(task, offset, model, out);
}

/**
 * Shifts each row's scores so that the highest is 0, and writes their probabilities.
 * `rest` gets Σ exp(score) − 1, summed without the 1 so that it stays accurate when tiny.
 */
export function softmax<T>(
  scores: usize,
  classes: usize,
  negligible: f64,
  probabilities: usize,
  rest: usize,
): void {
  const bytes = classes * LINE_BYTES;
  for (let lane: usize = 0; lane < LINE_BYTES; lane += 16) {
    let highest = v128.load(scores + lane);
    for (let at = lane + LINE_BYTES; at < bytes; at += LINE_BYTES) {
      highest = v128.pmax<T>(highest, v128.load(scores + at));
    }
    for (let at = lane; at < bytes; at += LINE_BYTES) {
      v128.store(scores + at, v128.sub<T>(v128.load(scores + at), highest));
    }
  }
  if (classes === 2) expOfPair<T>(scores, probabilities, negligible);
  else expNonPositive<T>(scores, probabilities, bytes, negligible);
  const one = ones<T>();
  for (let lane: usize = 0; lane < LINE_BYTES; lane += 16) {
    let small = zeros();
    let whole = zeros();
    for (let at = lane; at < bytes; at += LINE_BYTES) {
      const power = v128.load(probabilities + at);
      const isOne = v128.eq<T>(power, one);
      small = v128.add<T>(small, v128.andnot(power, isOne));
      whole = v128.add<T>(whole, v128.and(power, isOne));
    }
    v128.store(rest + lane, v128.add<T>(small, v128.sub<T>(whole, one)));
    const inverse = v128.div<T>(one, v128.add<T>(small, whole));
    for (let at = lane; at < bytes; at += LINE_BYTES) {
      v128.store(probabilities + at, v128.mul<T>(v128.load(probabilities + at), inverse));
    }
  }
}

// One of two shifted scores is 0, so their sum is the other, and one exponential serves.
function expOfPair<T>(scores: usize, out: usize, negligible: f64): void {
  for (let lane: usize = 0; lane < LINE_BYTES; lane += 16) {
    v128.store(out + lane, v128.add<T>(v128.load(scores + lane), v128.load(scores + lane + LINE_BYTES)));
  }
  expNonPositive<T>(out, out, LINE_BYTES, negligible);
  for (let lane: usize = 0; lane < LINE_BYTES; lane += 16) {
    const lower = v128.load(out + lane);
    const isFirstLower = v128.lt<T>(v128.load(scores + lane), zeros());
    v128.store(out + lane, v128.bitselect(lower, ones<T>(), isFirstLower));
    v128.store(out + lane + LINE_BYTES, v128.bitselect(ones<T>(), lower, isFirstLower));
  }
}

/** 1 − p, without cancellation where p is near 1. */
export function complement<T>(probability: v128, shiftedScore: v128, rest: v128): v128 {
  const isHighest = v128.eq<T>(shiftedScore, zeros());
  return v128.bitselect(v128.mul<T>(rest, probability), v128.sub<T>(ones<T>(), probability), isHighest);
}

/** weight · (p − y), where `others` is the complement of p. */
export function residualOf<T>(weight: v128, probability: v128, others: v128, isLabel: v128): v128 {
  return v128.mul<T>(weight, v128.bitselect(v128.neg<T>(others), probability, isLabel));
}

/** The index of the first class whose shifted score is 0. */
export function likeliestClass<T>(scores: usize, classes: usize): v128 {
  let index = zeros();
  let searching = v128.not(index);
  for (let at: usize = 0; at < classes * LINE_BYTES; at += LINE_BYTES) {
    searching = v128.and(searching, v128.lt<T>(v128.load(scores + at), zeros()));
    index = v128.add<T>(index, v128.and(ones<T>(), searching));
  }
  return index;
}
