// `partialFit` with a learning rate: one epoch of descent over the batch.

import type { Label } from "../data/labels.ts";
import type { RowOptions } from "../data/outcomes.ts";
import { Random } from "../data/random.ts";
import type { OnlineState } from "../incremental/state.ts";
import { SumLevel } from "../kernel/requests.ts";
import type { Steps } from "../kernel/steps.ts";
import { inWorkspace, type Workspace } from "../kernel/workspace.ts";
import { divergenceError, startDescent } from "../solver/descent.ts";
import { Objective } from "../solver/objective.ts";
import { Fitted } from "./fitted.ts";
import type { Settings } from "./options.ts";
import { initialWeights, Monitor, mixedOrder, pose } from "./train.ts";
import { type Shape, TrainingSet } from "./training-set.ts";

export function descendBatch<L extends Label>(
  X: unknown,
  y: unknown,
  options: RowOptions,
  settings: Settings,
  shape: Shape<L>,
  before: Fitted<L> | undefined,
): Steps<Fitted<L>> {
  // At a mean of 1 in each batch, a lone row's weight would do nothing to a step.
  const set = new TrainingSet(X, y, options, settings, shape, 1);
  return inWorkspace(settings, (workspace) => runEpoch(workspace, set, settings, before));
}

function* runEpoch<L extends Label>(
  workspace: Workspace,
  set: TrainingSet<L>,
  settings: Settings,
  before: Fitted<L> | undefined,
): Steps<Fitted<L>> {
  const { priorWeight = 0, onlineWeight = 0, descent } = before?.online() ?? {};
  const { totalWeight } = set.weighting;
  const online: OnlineState = { priorWeight, onlineWeight: onlineWeight + totalWeight };
  const iteration = (before?.report.iterations ?? 0) + 1;
  const seed = settings.seed + iteration;
  const order = mixedOrder(set.rows.rowCount, { ...settings, seed });
  const { rows, problem } = yield* pose(set.load(workspace, { order }), set.weighting, set.terms, settings);
  // The batch bears its share of the penalty.
  const share = totalWeight / (priorWeight + online.onlineWeight);
  const objective = new Objective(rows, problem(settings.C / share));
  const state = startDescent(objective, settings, 1 / rows.rowCount);
  const point = objective.newPoint();
  objective.setStart(state.weights, before?.weights ?? initialWeights(objective, settings));
  if (descent) {
    state.mean.set(descent.mean);
    state.square.set(descent.square);
    state.decays = descent.decays;
  }
  const random = settings.shuffle ? new Random(seed) : undefined;
  yield* rows.reduce({ kind: "epoch", state, batchSize: settings.batchSize, random });
  point.model.set(state.weights);
  yield* objective.evaluate(point, SumLevel.Loss);
  if (!Number.isFinite(point.value)) {
    set.rows.checkCells();
    throw divergenceError(settings.learningRate as number, `the loss diverged to ${point.value}`);
  }
  if (settings.optimizer !== "plain")
    online.descent = { mean: state.mean.slice(), square: state.square.slice(), decays: state.decays };
  const monitor = new Monitor(settings.onProgress);
  monitor.note(iteration, objective, point);
  const { history } = monitor;
  return new Fitted({
    classes: set.classes,
    weights: objective.toUncentred(point.model),
    report: {
      status: "stopped",
      iterations: iteration,
      passes: Math.ceil(rows.passes),
      objective: history[0].loss,
      history,
    },
    online,
    encoding: set.encoding,
    needsOffset: before?.needsOffset || set.targets.offsets !== undefined,
  });
}
