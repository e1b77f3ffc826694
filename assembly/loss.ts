// Cross-entropy of one panel, in log space, and its derivatives with respect to the scores.
//
// `work` holds these lines, then one of residuals for each output, then one of probabilities for each class.
// The residual is s·(p − y). A row's curvature is s·Σ pₖ·pₗ over the pairs of classes.

import { sumLine } from "./dense";
import { addTo, clear, mulAdd, splat, sumLanes, zeros } from "./lanes";
import { expNonPositive, log1pNonNegative, ones } from "./math";
import { scorePanel } from "./matrix";
import { LINE_BYTES, Real, Total, Word } from "./protocol";
import { complement, likeliestClass, residualOf, softmax } from "./softmax";
import { addOffsets, labelsAt, minorityAt } from "./targets";
import { outputCount, real, rowBytes, word } from "./task";

/** The loss is `shortfall + log(1 + rest)`: how far the label's score is below the highest, and the others' share. */
export const SHORTFALL: usize = 0;
const REST: usize = 128;
/** The label's score less the best other score. */
const MARGIN: usize = 256;
const PREDICTED: usize = 384;
export const CURVATURE: usize = 512;
/** Π (1 + rest) − 1 over the last few panels. */
export const PRODUCTS: usize = 640;
export const RESIDUALS: usize = 768;
/** So many factors cannot overflow float32. */
const PANELS_IN_A_PRODUCT: usize = 8;

/** A row far on the wrong side has slope but no curvature. This share of its residual keeps diagonal steps finite. */
const LEAST_CURVATURE = 1e-4;

export function workBytes(task: usize): usize {
  return RESIDUALS + 2 * word(task, Word.Classes) * LINE_BYTES;
}

/** Fills `work` for the panel at `offset`, and adds each output's curvature to its lane in `curvatureLanes`. */
export function differentiate<T>(
  task: usize,
  model: usize,
  offset: usize,
  weights: usize,
  work: usize,
  curvatureLanes: usize,
): void {
  scorePanel<T>(task, offset, model, work + RESIDUALS);
  differentiateScores<T>(task, offset, weights, work + RESIDUALS, work, curvatureLanes);
}

/** The same from lines of scores, which it turns into residuals. */
export function differentiateScores<T>(
  task: usize,
  offset: usize,
  weights: usize,
  scores: usize,
  work: usize,
  curvatureLanes: usize,
): void {
  const labels = labelsAt(task, offset);
  if (outputCount(task) === 1) {
    addOffsets<T>(task, offset, scores);
    differentiateSigmoid<T>(task, labels, weights, scores, work);
    const minority = minorityAt<T>(task, offset);
    if (minority) addMinority<T>(minority, labels, weights, scores, work);
    addTo<T>(curvatureLanes, sumLine<T>(work + CURVATURE));
  } else {
    differentiateSoftmax<T>(task, labels, weights, scores, work, curvatureLanes);
  }
}

function differentiateSigmoid<T>(
  task: usize,
  labels: usize,
  weights: usize,
  scores: usize,
  work: usize,
): void {
  const signBit = splat<T>(-0.0);
  const cut = splat<T>(real(task, Real.Cut));
  const least = splat<T>(LEAST_CURVATURE);
  const one = ones<T>();
  // Exponentiate −|z|, so that no score can overflow.
  for (let lane: usize = 0; lane < LINE_BYTES; lane += 16) {
    v128.store(work + lane, v128.or(v128.load(scores + lane), signBit), REST);
  }
  expNonPositive<T>(work + REST, work + REST, LINE_BYTES, real(task, Real.Negligible));
  for (let lane: usize = 0; lane < LINE_BYTES; lane += 16) {
    const at = work + lane;
    const score = v128.load(scores + lane);
    const rest = v128.load(at, REST);
    const flip = v128.and(v128.eq<T>(v128.load(labels + lane), one), signBit);
    const against = v128.xor(score, flip);
    const isWrong = v128.gt<T>(against, zeros());
    const likelier = v128.div<T>(one, v128.add<T>(one, rest));
    const weighted = v128.mul<T>(likelier, v128.load(weights + lane));
    const miss = v128.mul<T>(weighted, v128.pmax<T>(rest, v128.and(one, isWrong)));
    v128.store(scores + lane, v128.xor(miss, flip));
    v128.store(
      at,
      v128.pmax<T>(v128.mul<T>(v128.mul<T>(weighted, rest), likelier), v128.mul<T>(miss, least)),
      CURVATURE,
    );
    v128.store(at, v128.pmax<T>(against, zeros()), SHORTFALL);
    v128.store(at, v128.xor(against, signBit), MARGIN);
    v128.store(at, v128.and(one, v128.ge<T>(score, cut)), PREDICTED);
  }
}

/** Giving a share f of a row to the other class adds f · margin to its loss. Such a row is never separated. */
function addMinority<T>(minority: usize, labels: usize, weights: usize, residuals: usize, work: usize): void {
  const signBit = splat<T>(-0.0);
  for (let lane: usize = 0; lane < LINE_BYTES; lane += 16) {
    const at = work + lane;
    const share = v128.load(minority + lane);
    const margin = v128.load(at, MARGIN);
    const flip = v128.and(v128.eq<T>(v128.load(labels + lane), zeros()), signBit);
    const residual = v128.mul<T>(share, v128.load(weights + lane));
    addTo<T>(residuals + lane, v128.xor(residual, flip));
    addTo<T>(at + SHORTFALL, v128.mul<T>(share, margin));
    v128.store(
      at,
      v128.pmax<T>(v128.load(at, CURVATURE), v128.mul<T>(residual, splat<T>(LEAST_CURVATURE))),
      CURVATURE,
    );
    v128.store(at, v128.and(margin, v128.eq<T>(share, zeros())), MARGIN);
  }
}

/** Where `differentiateScores` leaves each output's line of curvature. */
export function classCurvaturesAt(task: usize, work: usize): usize {
  return work + (outputCount(task) === 1 ? CURVATURE : RESIDUALS + word(task, Word.Classes) * LINE_BYTES);
}

function differentiateSoftmax<T>(
  task: usize,
  labels: usize,
  weights: usize,
  scores: usize,
  work: usize,
  curvatureLanes: usize,
): void {
  const classes = word(task, Word.Classes);
  const bytes = classes * LINE_BYTES;
  const toProbabilities = classCurvaturesAt(task, work) - scores;
  const least = splat<T>(LEAST_CURVATURE);
  softmax<T>(scores, classes, real(task, Real.Negligible), scores + toProbabilities, work + REST);
  for (let lane: usize = 0; lane < LINE_BYTES; lane += 16) {
    v128.store(work + lane, likeliestClass<T>(scores + lane, classes), PREDICTED);
    const weight = v128.load(weights + lane);
    const rest = v128.load(work + lane, REST);
    let labelsAhead = v128.load(labels + lane);
    let own = zeros();
    let rival = splat<T>(-1e30);
    let rowCurvature = zeros();
    let classLane = curvatureLanes;
    for (let at = scores + lane; at < scores + bytes; at += LINE_BYTES) {
      const score = v128.load(at);
      const probability = v128.load(at + toProbabilities);
      const others = complement<T>(probability, score, rest);
      const isLabel = v128.eq<T>(labelsAhead, zeros());
      own = v128.or(own, v128.and(score, isLabel));
      rival = v128.pmax<T>(rival, v128.bitselect(rival, score, isLabel));
      const residual = residualOf<T>(weight, probability, others, isLabel);
      v128.store(at, residual);
      const curvature = v128.pmax<T>(
        v128.mul<T>(v128.mul<T>(probability, others), weight),
        v128.mul<T>(v128.abs<T>(residual), least),
      );
      v128.store(at + toProbabilities, curvature);
      rowCurvature = v128.add<T>(rowCurvature, curvature);
      addTo<T>(classLane, curvature);
      classLane += 16;
      labelsAhead = v128.sub<T>(labelsAhead, ones<T>());
    }
    v128.store(work + lane, v128.neg<T>(own), SHORTFALL);
    v128.store(work + lane, v128.sub<T>(own, rival), MARGIN);
    v128.store(work + lane, v128.mul<T>(rowCurvature, splat<T>(0.5)), CURVATURE);
  }
}

/** Adds the panel's loss, errors and unseparated rows to `totals`. Needs `differentiate` first. Rows of weight 0 do not count. */
export function addTotals<T>(task: usize, offset: usize, weights: usize, work: usize, totals: usize): void {
  const labels = labelsAt(task, offset);
  const minority = minorityAt<T>(task, offset);
  const safeMargin = splat<T>(real(task, Real.SafeMargin));
  let loss = sumLogs<T>(task, offset, weights, work);
  let errors = zeros();
  let unseparated = zeros();
  for (let lane: usize = 0; lane < LINE_BYTES; lane += 16) {
    const at = work + lane;
    const weight = v128.load(weights + lane);
    const counts = v128.and(ones<T>(), v128.gt<T>(weight, zeros()));
    loss = mulAdd<T>(v128.load(at, SHORTFALL), weight, loss);
    const share = minority ? v128.load(minority + lane) : zeros();
    const isMissed = v128.ne<T>(v128.load(at, PREDICTED), v128.load(labels + lane));
    errors = mulAdd<T>(v128.bitselect(v128.sub<T>(ones<T>(), share), share, isMissed), weight, errors);
    unseparated = v128.add<T>(
      unseparated,
      v128.andnot(counts, v128.gt<T>(v128.load(at, MARGIN), safeMargin)),
    );
  }
  addTotal(totals, Total.Loss, sumLanes<T>(loss));
  addTotal(totals, Total.Errors, sumLanes<T>(errors));
  addTotal(totals, Total.Unseparated, sumLanes<T>(unseparated));
}

/** Σ weight · log(1 + rest). Without weights, one logarithm serves several panels, and the last of them returns it. */
function sumLogs<T>(task: usize, offset: usize, weights: usize, work: usize): v128 {
  let sum = zeros();
  if (word(task, Word.Weights)) {
    log1pNonNegative<T>(work + REST, work + REST, LINE_BYTES);
    for (let lane: usize = 0; lane < LINE_BYTES; lane += 16)
      sum = mulAdd<T>(v128.load(work + lane, REST), v128.load(weights + lane), sum);
    return sum;
  }
  for (let lane: usize = 0; lane < LINE_BYTES; lane += 16) {
    const rest = v128.mul<T>(v128.load(work + lane, REST), v128.load(weights + lane));
    const product = v128.load(work + lane, PRODUCTS);
    v128.store(work + lane, mulAdd<T>(product, rest, v128.add<T>(product, rest)), PRODUCTS);
  }
  const end = offset + LINE_BYTES;
  if (end % (PANELS_IN_A_PRODUCT * LINE_BYTES) && end < rowBytes<T>(task)) return sum;
  log1pNonNegative<T>(work + PRODUCTS, work + PRODUCTS, LINE_BYTES);
  sum = sumLine<T>(work + PRODUCTS);
  clear(work + PRODUCTS, LINE_BYTES);
  return sum;
}

function addTotal(totals: usize, total: Total, value: f64): void {
  store<f64>(totals + total * 8, load<f64>(totals + total * 8) + value);
}
