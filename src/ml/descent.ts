// The original's training, on our kernel: from zero and with no intercept,
//   w ← w + learningRate · Σ x·(target − σ(w·x))

import type { Rows } from "../data/rows.ts";
import { NEGLIGIBLE_RESIDUAL, newDescent, stepDescent } from "../kernel/descent.ts";
import { Design } from "../kernel/design.ts";
import { Precision } from "../kernel/precision.ts";
import { MemoryReducer } from "../kernel/reducer.ts";
import { SumLevel } from "../kernel/requests.ts";
import { runToEnd, type Steps } from "../kernel/steps.ts";
import { inWorkspace, type Workspace } from "../kernel/workspace.ts";

export interface Schedule {
  numSteps: number;
  learningRate: number;
}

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
  const reducer = new MemoryReducer(
    new Design(workspace, rows, 2),
    { codes, classCount: 2 },
    new Precision(false),
  );
  const state = newDescent(workspace, columnCount + 1, "plain");
  // The kernel steps along the mean gradient. The bias, which comes last, keeps its rate of 0.
  state.rates.fill(learningRate * rowCount, 0, columnCount);
  const request = {
    kind: "gradient",
    model: state.weights,
    negligible: NEGLIGIBLE_RESIDUAL,
    level: SumLevel.Gradient,
    cut: 0,
  } as const;

  const sums = yield* reducer.reduce(request);
  if (!sums.gradient.every(Number.isFinite)) rows.refuse();
  if (reducer.chunkCount === 1 && !rows.isSparse) {
    for (let left = numSteps; left > 0; left -= STEPS_PER_EPOCH)
      yield* reducer.reduce({
        kind: "epoch",
        state,
        batchSize: rowCount,
        repeats: Math.min(left, STEPS_PER_EPOCH),
      });
  } else {
    for (let step = 0; step < numSteps; step++) {
      if (step > 0) yield* reducer.reduce(request, sums);
      stepDescent(workspace, state, sums.gradient, rowCount);
    }
  }
  const weights = state.weights.slice(0, columnCount);
  if (!weights.every(Number.isFinite))
    throw new RangeError(`learningRate: ${learningRate} is too large for this data: the weights overflowed`);
  return weights;
}
