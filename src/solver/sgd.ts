// The "sgd" solver: epochs of gradient descent, at the user's learning rate or at rates of its own.

import { inputError } from "../data/errors.ts";
import { Random } from "../data/random.ts";
import { Descent, type OptimizerName } from "../kernel/descent.ts";
import type { Steps } from "../kernel/steps.ts";
import { SumLevel } from "../kernel/sums.ts";
import { GapWatch } from "./gap-watch.ts";
import type { Objective } from "./objective.ts";
import type { Observer, Outcome } from "./outcome.ts";
import { OwnRates } from "./own-rates.ts";
import { Point } from "./point.ts";

export interface SgdSettings {
  tol: number;
  epochs: number;
  batchSize: number;
  learningRate?: number;
  optimizer: OptimizerName;
  shuffle: boolean;
  seed: number;
}

/** A fit that ends this many times worse than where it began, and than knowing nothing, has diverged. */
const DIVERGED_RATIO = 2;

/** `penaltyShare` is the ridge's share in each step. A full batch has it in the objective's own gradient. */
export function startDescent(
  objective: Objective,
  { optimizer, learningRate }: Pick<SgdSettings, "optimizer" | "learningRate">,
  penaltyShare: number,
): Descent {
  const { workspace, orthant } = objective;
  const descent = new Descent(workspace, objective.length, optimizer);
  descent.rates.fill(learningRate ?? 0);
  if (!objective.problem.fitIntercept) objective.setBiases(descent.rates, 0);
  workspace.multiply(descent.penalties, penaltyShare, objective.penalties);
  if (orthant) descent.pullToZero(1 / objective.rowCount, orthant.thresholds);
  return descent;
}

export function divergenceError(learningRate: number | undefined, symptom: string): RangeError {
  return inputError(RangeError, "learningRate", `${learningRate} is too large for this data: ${symptom}`, {
    advice: "Lower it, or leave it out and the solver picks its own steps",
  });
}

/** `start` is on the user's own columns. */
export function* descend(
  objective: Objective,
  start: Float64Array,
  settings: SgdSettings,
  observe: Observer,
): Steps<Outcome> {
  const { workspace, problem } = objective;
  const { learningRate, batchSize, tol } = settings;
  const { rowCount } = objective;
  const isFullBatch = batchSize >= rowCount;
  const random = settings.shuffle ? new Random(settings.seed + 1) : undefined;
  const descent = startDescent(objective, settings, isFullBatch ? 0 : 1 / rowCount);
  const point = new Point(objective);

  objective.setUncentred(point.model, start);
  yield* objective.evaluateFirst(point);
  const worstValue =
    DIVERGED_RATIO * Math.max(point.value, rowCount * workspace.log(objective.data.classCount));
  const watch = tol > 0 ? new GapWatch(objective, point, tol) : undefined;
  const ownRates = learningRate === undefined ? new OwnRates(objective, descent, point, settings) : undefined;
  descent.weights.set(point.model);
  const diverged = (epoch: number): RangeError =>
    divergenceError(
      learningRate,
      `the loss diverged to ${point.value * problem.weightScale} by epoch ${epoch}`,
    );

  for (let epoch = 1; epoch <= settings.epochs; epoch++) {
    if (isFullBatch) descent.step(point.gradient, rowCount);
    else
      yield* descent.runEpoch(objective.data, objective.rows, batchSize, random, ownRates && point.gradient);

    if (ownRates) {
      yield* ownRates.review(point);
    } else {
      point.model.set(descent.weights);
      yield* objective.evaluate(point, isFullBatch ? SumLevel.Gradient : SumLevel.Loss);
      if (!Number.isFinite(point.value)) throw diverged(epoch);
    }
    if (!observe(point)) return { status: "stopped", point };
    const status = watch && (yield* watch.judge(point, epoch));
    if (status) return { status, point };
  }
  if (point.value > worstValue) throw diverged(settings.epochs);
  return { status: objective.isSeparatedAt(point) ? "separable" : "iteration-limit", point };
}
