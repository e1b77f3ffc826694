// All that the benchmark drives below the public API. sections/kernel.js bundles it.

import { Random } from "../../src/data/random.ts";
import { SumLevel } from "../../src/kernel/requests.ts";
import { runToEnd } from "../../src/kernel/steps.ts";
import { Workspace } from "../../src/kernel/workspace.ts";
import { withDefaults } from "../../src/model/options.ts";
import { TrainingSet } from "../../src/model/training-set.ts";
import { startDescent } from "../../src/solver/descent.ts";
import { Objective } from "../../src/solver/objective.ts";

/** What to time, by name: on one thread, over rows that are already in the kernel's memory. */
export function passesOver(X, y, weights, { batchSize, learningRate }) {
  const workspace = new Workspace({ threads: 1, keepsRows: true });
  const set = new TrainingSet(X, y, {}, withDefaults({ learningRate }));
  const objective = new Objective(set.load(workspace), set.weighting.problem());
  const point = objective.newPoint();
  point.model.set(weights);
  runToEnd(objective.evaluateFirst(point));

  const state = startDescent(objective, { optimizer: "plain", learningRate }, 1 / X.rows);
  const random = new Random(1);

  const evaluate = (level) => runToEnd(objective.evaluate(point, level));
  const runEpoch = (order) =>
    runToEnd(objective.rows.reduce({ kind: "epoch", state, batchSize, random: order }));
  return {
    "fused gradient pass": () => evaluate(SumLevel.Gradient),
    "epoch, in order": () => runEpoch(),
    "epoch, shuffled": () => runEpoch(random),
    "epoch, shuffled, and its loss": () => {
      runEpoch(random);
      point.model.set(state.weights);
      evaluate(SumLevel.Loss);
    },
  };
}
