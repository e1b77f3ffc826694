// What a pass leaves of each row for the next, so that a step can be weighed without reading the rows.
//
// For each panel, a trail has the lines of its scores and then of its residuals. After the last panel come the lines
// of a direction's scores. `Operand` is a step: a shift of each output's bias, and then a length along that direction.

import { addTo, mulAdd, splat, sumLanes, zeros } from "./lanes";
import { log1pNonNegative, ones } from "./math";
import { LINE_BYTES, Real, Total, Word } from "./protocol";
import { complement, residualOf, softmax } from "./softmax";
import { addAt } from "./sparse";
import { labelsAt, weightsAt } from "./targets";
import { outputCount, real, rowBytes, word } from "./task";

export function trailScoresAt(task: usize, offset: usize): usize {
  return word(task, Word.Trail) + 2 * offset * outputCount(task);
}

export function directionScoresAt<T>(task: usize, offset: usize): usize {
  return trailScoresAt(task, rowBytes<T>(task)) + offset * outputCount(task);
}

/** Writes a panel's scores after the step. */
export function takeStep<T>(task: usize, offset: usize, out: usize): void {
  const step = word(task, Word.Operand);
  const scores = trailScoresAt(task, offset);
  const direction = directionScoresAt<T>(task, offset);
  const length = splat<T>(load<f64>(step + outputCount(task) * 8));
  for (let output: usize = 0; output < outputCount(task); output++) {
    const shift = splat<T>(load<f64>(step + output * 8));
    for (let at = output * LINE_BYTES; at < (output + 1) * LINE_BYTES; at += 16) {
      const shifted = v128.add<T>(v128.load(scores + at), shift);
      v128.store(out + at, mulAdd<T>(v128.load(direction + at), length, shifted));
    }
  }
}

/**
 * The loss of several outputs after the step, and its derivatives by the step. `out` gets three lanes for each bias:
 * its slope, its curvature, and its curvature with the length. The length's own slope and curvature follow.
 */
export function weighStep<T>(task: usize, work: usize, out: usize): void {
  const outputs = outputCount(task);
  const rest = work;
  const means = rest + LINE_BYTES;
  const scores = means + LINE_BYTES;
  const probabilities = scores + outputs * LINE_BYTES;
  for (let offset: usize = 0; offset < rowBytes<T>(task); offset += LINE_BYTES) {
    const direction = directionScoresAt<T>(task, offset);
    const weights = weightsAt<T>(task, offset);
    const labels = labelsAt(task, offset);
    takeStep<T>(task, offset, scores);
    softmax<T>(scores, outputs, real(task, Real.Negligible), probabilities, rest);
    log1pNonNegative<T>(rest, means, LINE_BYTES);
    let loss = zeros();
    for (let lane: usize = 0; lane < LINE_BYTES; lane += 16) {
      let mean = zeros();
      for (let at = lane; at < outputs * LINE_BYTES; at += LINE_BYTES)
        mean = mulAdd<T>(v128.load(probabilities + at), v128.load(direction + at), mean);
      loss = mulAdd<T>(v128.load(means + lane), v128.load(weights + lane), loss);
      v128.store(means + lane, mean);
    }
    let slope = zeros();
    let curvature = zeros();
    let label = zeros();
    for (let output: usize = 0; output < outputs; output++) {
      let biasSlope = zeros();
      let biasCurvature = zeros();
      let across = zeros();
      for (let lane: usize = 0, at = output * LINE_BYTES; lane < LINE_BYTES; lane += 16, at += 16) {
        const weight = v128.load(weights + lane);
        const probability = v128.load(probabilities + at);
        const expected = v128.mul<T>(weight, probability);
        const isLabel = v128.eq<T>(v128.load(labels + lane), label);
        const others = complement<T>(probability, v128.load(scores + at), v128.load(rest + lane));
        const residual = residualOf<T>(weight, probability, others, isLabel);
        const change = v128.sub<T>(v128.load(direction + at), v128.load(means + lane));
        const weighted = v128.mul<T>(expected, change);
        loss = v128.sub<T>(loss, v128.mul<T>(v128.and(weight, isLabel), v128.load(scores + at)));
        slope = mulAdd<T>(residual, change, slope);
        curvature = mulAdd<T>(weighted, change, curvature);
        biasSlope = v128.add<T>(biasSlope, residual);
        biasCurvature = mulAdd<T>(expected, others, biasCurvature);
        across = v128.add<T>(across, weighted);
      }
      addTo<T>(out + output * 48, biasSlope);
      addTo<T>(out + output * 48 + 16, biasCurvature);
      addTo<T>(out + output * 48 + 32, across);
      label = v128.add<T>(label, ones<T>());
    }
    addTo<T>(out + outputs * 48, slope);
    addTo<T>(out + outputs * 48 + 16, curvature);
    addAt(word(task, Word.Out) + Total.Loss * 8, sumLanes<T>(loss));
  }
}
