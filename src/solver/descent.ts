// The "sgd" solver: epochs of gradient descent, at the user's learning rate or at rates of its own.

import { inputError } from "../data/errors.ts";
import { Random } from "../data/random.ts";
import { newDescent, stepDescent } from "../kernel/descent.ts";
import { type DescentState, type OptimizerName, SumLevel } from "../kernel/requests.ts";
import type { Steps } from "../kernel/steps.ts";
import { Certificate } from "./certificate.ts";
import type { Objective } from "./objective.ts";
import type { Observer, Outcome, Status } from "./outcome.ts";
import { OwnRates } from "./own-rates.ts";
import type { Point } from "./point.ts";
import { QuasiNewton } from "./quasi-newton.ts";
import { isCompletelySeparated } from "./separation.ts";

export interface DescentSettings {
  tol: number;
  epochs: number;
  batchSize: number;
  learningRate?: number;
  optimizer: OptimizerName;
  shuffle: boolean;
  seed: number;
}

/** A run has diverged if it does this many times worse than where it began, and than knowing nothing. */
const DIVERGED_RATIO = 2;

/** `start` is on the user's own columns. */
export function* descend(
  objective: Objective,
  start: Float64Array,
  settings: DescentSettings,
  observe: Observer,
): Steps<Outcome> {
  const { workspace, rows } = objective;
  const { learningRate, batchSize, epochs } = settings;
  const isFullBatch = batchSize >= rows.rowCount;
  const random = settings.shuffle ? new Random(settings.seed + 1) : undefined;
  const state = startDescent(objective, settings, isFullBatch ? 0 : 1 / rows.rowCount);
  const point = objective.newPoint();
  objective.setStart(point.model, start);
  yield* objective.evaluateFirst(point);
  state.weights.set(point.model);
  const worst =
    DIVERGED_RATIO * Math.max(point.value, rows.rowCount * workspace.log(objective.shape.classCount));
  const ownRates = learningRate === undefined ? new OwnRates(objective, state, point) : undefined;
  const watch = settings.tol > 0 ? new Watch(objective, point, settings.tol) : undefined;
  let status: Status | undefined;
  const request = { kind: "epoch", state, batchSize, random, gradient: ownRates && point.gradient } as const;
  // At a given rate the next epoch does not depend on this one's loss, and runs while that is summed.
  const runsAhead = !ownRates && !isFullBatch && rows.fetchCycles === 0;

  for (let epoch = 1; epoch <= epochs && !status; epoch++) {
    if (isFullBatch) stepDescent(workspace, state, point.gradient, rows.rowCount);
    else if (epoch === 1 || !runsAhead) yield* rows.reduce(request);
    // An epoch over sorted rows ends far from most of them, but did well on each batch as it met it.
    const { lossOnTheWay } = state;

    if (ownRates) yield* ownRates.review(point);
    else {
      point.model.set(state.weights);
      const beside = runsAhead && epoch < epochs ? request : undefined;
      yield* objective.evaluate(point, isFullBatch ? SumLevel.Gradient : SumLevel.Loss, { beside });
    }
    const isSound = Number.isFinite(point.value);
    if (isSound) status = observe(point) ? watch && (yield* watch.check(point, epoch)) : "stopped";
    if (!isSound || ((status || epoch === epochs) && Math.min(point.value, lossOnTheWay) > worst))
      throw divergenceError(
        learningRate,
        `the loss diverged to ${point.value * objective.problem.weightScale} by epoch ${epoch}`,
      );
  }
  return {
    status: status ?? ((yield* isCompletelySeparated(objective, point)) ? "separable" : "iteration-limit"),
    point,
  };
}

/** `ridgeShare` is the ridge's share in each step. A full batch has it in the objective's own gradient. */
export function startDescent(
  objective: Objective,
  { optimizer, learningRate }: Pick<DescentSettings, "optimizer" | "learningRate">,
  ridgeShare: number,
): DescentState {
  const { workspace, length } = objective;
  const { l2, kinks } = objective.penalty;
  const state = newDescent(workspace, length, optimizer);
  state.rates.fill(learningRate ?? 0);
  if (!objective.problem.fitIntercept) objective.setBiases(state.rates, 0);
  for (const part of objective.split(state.l2)) workspace.multiply(part, ridgeShare, l2);
  if (kinks) {
    state.kinks = { ...kinks, l1: workspace.vector(length) };
    workspace.multiply(state.kinks.l1, 1 / objective.rows.rowCount, kinks.l1);
  }
  return state;
}

export function divergenceError(learningRate: number | undefined, symptom: string): RangeError {
  return inputError(RangeError, "learningRate", `${learningRate} is too large for this data: ${symptom}`, {
    advice: "Lower it, or leave it out and the solver picks its own steps",
  });
}

/** Consults the certificate once progress is slow, and then ever less often, as each look costs a pass or more. */
class Watch {
  readonly #objective: Objective;
  readonly #search: QuasiNewton;
  readonly #certificate: Certificate;
  readonly #tol: number;
  #lastValue: number;
  #nextEpoch = 1;

  constructor(objective: Objective, start: Point, tol: number) {
    this.#objective = objective;
    this.#search = new QuasiNewton(objective, false);
    this.#certificate = new Certificate(objective, this.#search, { tol }, false);
    this.#tol = tol;
    this.#lastValue = start.value;
  }

  *check(point: Point, epoch: number): Steps<Status | undefined> {
    const search = this.#search;
    const isSlow = Math.abs(this.#lastValue - point.value) <= this.#tol * point.value;
    this.#lastValue = point.value;
    search.rule.noteIteration(search.decrement);
    if (!isSlow || epoch < this.#nextEpoch)
      return (yield* isCompletelySeparated(this.#objective, point)) ? "separable" : undefined;
    this.#nextEpoch = epoch + 2 + epoch / 16;
    yield* search.renew(point);
    const status = yield* this.#certificate.check(point);
    if (!status && search.needsPrecision(point)) yield* search.escalate(point, false);
    return status;
  }
}
