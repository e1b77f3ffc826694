// Tests whether a Newton step stays where the quadratic model can be trusted.
// To first order, a step that changes the scores by Δ turns pₖ into pₖ·(1 + Δₖ − p·Δ). While those stay
// positive they are a feasible point of the dual problem, and the Newton decrement bounds the gap.

import { mulAdd, splat, sumLanes, zeros } from "./lanes";
import { ones } from "./math";
import { LINE_BYTES, Real, Word } from "./protocol";
import { scoreClasses, softmax } from "./softmax";
import { addOffsets, weightsAt } from "./targets";
import { real, rowBytes, word } from "./task";

/** Writes how many probabilities the step would more than halve, and then the curvature along it. */
export function testStep<T>(task: usize): void {
  const classes = word(task, Word.Classes);
  const bytes = classes * LINE_BYTES;
  const rest = word(task, Word.Scratch);
  const scores = rest + LINE_BYTES;
  const probabilities = scores + bytes;
  const half = splat<T>(0.5);
  let count = zeros();
  let curvature: f64 = 0;
  for (let offset: usize = 0; offset < rowBytes<T>(task); offset += LINE_BYTES) {
    scoreClasses<T>(task, offset, word(task, Word.Model), scores);
    addOffsets<T>(task, offset, scores + LINE_BYTES);
    softmax<T>(scores, classes, real(task, Real.Negligible), probabilities, rest);
    scoreClasses<T>(task, offset, word(task, Word.Operand), scores);
    for (let lane: usize = 0; lane < LINE_BYTES; lane += 16) {
      const weight = v128.load(weightsAt<T>(task, offset) + lane);
      const counts = v128.and(ones<T>(), v128.gt<T>(weight, zeros()));
      let variance = zeros();
      let mean = zeros();
      for (let at = lane; at < bytes; at += LINE_BYTES) {
        mean = mulAdd<T>(v128.load(probabilities + at), v128.load(scores + at), mean);
      }
      for (let at = lane; at < bytes; at += LINE_BYTES) {
        const isLive = v128.gt<T>(v128.load(probabilities + at), zeros());
        const fall = v128.sub<T>(mean, v128.load(scores + at));
        count = v128.add<T>(count, v128.and(counts, v128.andnot(isLive, v128.le<T>(fall, half))));
        variance = mulAdd<T>(v128.mul<T>(fall, v128.load(probabilities + at)), fall, variance);
      }
      curvature += sumLanes<T>(v128.mul<T>(variance, weight));
    }
  }
  store<f64>(word(task, Word.Out), sumLanes<T>(count));
  store<f64>(word(task, Word.Out), curvature, 8);
}
