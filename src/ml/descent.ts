// The original's training, on our kernel: from zero and with no intercept,
//   w ← w + learningRate · Σ x·(target − σ(w·x))

import type { Rows } from "../data/rows.ts";
import { Chunks } from "../kernel/chunks.ts";
import { Descent } from "../kernel/descent.ts";
import { repeatChunk } from "../kernel/repeat.ts";
import { runToEnd, type Steps } from "../kernel/steps.ts";
import { SumLevel, Sums, sumPass } from "../kernel/sums.ts";
import { inWorkspace, type Workspace } from "../kernel/workspace.ts";

export interface Schedule {
  numSteps: number;
  learningRate: number;
}

/** Smaller residuals cannot move a weight, and their products would be slow subnormal numbers. */
const NEGLIGIBLE = 1e-25;
/** Keeps the rows of one repeated epoch within the kernel's 32-bit count. */
const STEPS_PER_EPOCH = 2 ** 14;

/** `targets` are 0 or 1. Returns one weight a column. */
export function descendFromZero(rows: Rows, targets: Uint16Array, schedule: Schedule): Float64Array {
  return runToEnd(inWorkspace({}, (workspace) => descend(workspace, rows, targets, schedule)));
}

function* descend(
  workspace: Workspace,
  rows: Rows,
  codes: Uint16Array,
  { numSteps, learningRate }: Schedule,
): Steps<Float64Array> {
  const { rowCount, columnCount } = rows;
  const data = new Chunks(workspace, { rows, codes, classCount: 2 }, { numberBytes: 8 });
  const descent = new Descent(workspace, columnCount + 1, "plain");
  // The kernel steps along the mean gradient. The bias, which comes last, keeps its rate of 0.
  descent.rates.fill(learningRate * rowCount, 0, columnCount);
  const sums = new Sums(workspace, 1, columnCount + 1);
  const probe = { model: descent.weights, negligible: NEGLIGIBLE, rows: data.all };
  const findGradient = (): Steps<void> => sumPass(data, probe, SumLevel.Gradient, 0, sums);

  yield* findGradient();
  if (!sums.gradient.every(Number.isFinite)) rows.refuse();
  if (data.all.chunkCount === 1 && !rows.isSparse) {
    for (let left = numSteps; left > 0; left -= STEPS_PER_EPOCH)
      yield* descent.runEpoch(
        data,
        repeatChunk(workspace, data.all, Math.min(left, STEPS_PER_EPOCH)),
        rowCount,
      );
  } else {
    for (let step = 0; step < numSteps; step++) {
      if (step > 0) yield* findGradient();
      descent.step(sums.gradient, rowCount);
    }
  }
  const weights = descent.weights.slice(0, columnCount);
  if (!weights.every(Number.isFinite))
    throw new RangeError(`learningRate: ${learningRate} is too large for this data: the weights overflowed`);
  return weights;
}
