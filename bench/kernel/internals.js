// All that the benchmark drives below the public API. sections/kernel.js bundles it.

import { Random } from "../../src/data/random.ts";
import { Descent } from "../../src/kernel/descent.ts";
import { runToEnd } from "../../src/kernel/steps.ts";
import { SumLevel } from "../../src/kernel/sums.ts";
import { Workspace } from "../../src/kernel/workspace.ts";
import { withDefaults } from "../../src/model/options.ts";
import { TrainingSet } from "../../src/model/training-set.ts";
import { Objective } from "../../src/solver/objective.ts";
import { Point } from "../../src/solver/point.ts";

/** What to time, by name: on one thread, over rows that are already in the kernel's memory. */
export function passesOver(X, y, weights, { batchSize, learningRate }) {
  const workspace = new Workspace({ threads: 1, keepsRows: true });
  const set = new TrainingSet(X, y, undefined, withDefaults({ learningRate }));
  const objective = new Objective(set.load(workspace), set.weighting.problem());
  const point = new Point(objective);
  point.model.set(weights);
  runToEnd(objective.evaluateFirst(point));

  const descent = new Descent(workspace, objective.length, "plain");
  descent.rates.fill(learningRate);
  workspace.multiply(descent.penalties, 1 / X.rows, objective.penalties);
  const random = new Random(1);

  const evaluate = (level) => runToEnd(objective.evaluate(point, level));
  const runEpoch = (order) => runToEnd(descent.runEpoch(objective.data, objective.rows, batchSize, order));
  return {
    "fused gradient pass": () => evaluate(SumLevel.Gradient),
    "epoch, in order": () => runEpoch(),
    "epoch, shuffled": () => runEpoch(random),
    "epoch, shuffled, and its loss": () => {
      runEpoch(random);
      point.model.set(descent.weights);
      evaluate(SumLevel.Loss);
    },
  };
}
