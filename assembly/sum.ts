// The fused pass: loss, gradient and diagonal curvature of a chunk, reading each panel from memory once.

import { clear, sumLanes } from "./lanes";
import { addTotals, CURVATURE, differentiate, RESIDUALS, workBytes } from "./loss";
import { accumulateMoments, accumulatePanel, finishSums, runningSumBytes, runningSums } from "./matrix";
import { LINE_BYTES, SumLevel, Total, Word } from "./protocol";
import { weightsAt } from "./targets";
import { outputCount, rowBytes, word } from "./task";

export function sumChunk<T>(task: usize): void {
  const level = <SumLevel>word(task, Word.Mode);
  const width = word(task, Word.Columns) + 1;
  const outputs = outputCount(task);
  const gradientCount = level >= SumLevel.Gradient ? outputs * width : 0;
  const count = gradientCount + (level === SumLevel.Diagonal ? width * 2 : 0);
  const totals = word(task, Word.Out);
  const curvatures = totals + Total.Count * 8;
  const result = curvatures + outputs * 8;
  const work = word(task, Word.Scratch);
  const curvatureLanes = work + workBytes(task);
  const sums = runningSums(task, curvatureLanes + outputs * 16, result);
  clear(totals, Total.Count * 8);
  clear(curvatureLanes, outputs * 16);
  clear(sums, (count + 3) * runningSumBytes(task));

  for (let offset: usize = 0; offset < rowBytes<T>(task); offset += LINE_BYTES) {
    const weights = weightsAt<T>(task, offset);
    differentiate<T>(task, word(task, Word.Model), offset, weights, work, curvatureLanes);
    addTotals<T>(task, offset, weights, work, totals);
    if (level >= SumLevel.Gradient) accumulatePanel<T>(task, offset, work + RESIDUALS, sums);
    if (level === SumLevel.Diagonal) {
      accumulateMoments<T>(task, offset, work + CURVATURE, sums + gradientCount * runningSumBytes(task));
    }
  }
  finishSums<T>(task, sums, count, result);
  for (let output: usize = 0; output < outputs; output++) {
    store<f64>(curvatures + output * 8, sumLanes<T>(v128.load(curvatureLanes + output * 16)));
  }
}
