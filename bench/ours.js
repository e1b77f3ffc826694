// Our cases, on one thread. Passes and epochs run on rows that are already in the kernel's memory.

import {
  Descent,
  LogisticRegression,
  Objective,
  Point,
  Random,
  runToEnd,
  SumLevel,
  TrainingSet,
  Workspace,
  withDefaults,
} from "../build/bench/internals.js";

const BATCH_SIZE = 32;
const LEARNING_RATE = 0.01;

export function ourCases({ X, y, weights }) {
  const workspace = new Workspace({ threads: 1, keepsRows: true });
  const set = new TrainingSet(X, y, undefined, withDefaults({ learningRate: LEARNING_RATE }));
  const objective = new Objective(set.load(workspace), set.weighting.problem());
  const point = new Point(objective);
  point.model.set(weights);
  runToEnd(objective.evaluateFirst(point));

  const descent = new Descent(workspace, objective.length, "plain");
  descent.rates.fill(LEARNING_RATE);
  workspace.multiply(descent.penalties, 1 / X.rows, objective.penalties);
  const random = new Random(1);

  const evaluate = (level) => runToEnd(objective.evaluate(point, level));
  const runEpoch = (order) => runToEnd(descent.runEpoch(objective.data, objective.rows, BATCH_SIZE, order));
  const runEpochWithLoss = () => {
    runEpoch(random);
    point.model.set(descent.weights);
    evaluate(SumLevel.Loss);
  };
  const named = (name, run) => ({ name: `logit-wasm: ${name}`, rows: X.rows, run });
  return {
    pass: named("fused gradient pass", () => evaluate(SumLevel.Gradient)),
    epoch: named("batch-32 epoch, in order", () => runEpoch()),
    shuffledEpoch: named("batch-32 epoch, shuffled", () => runEpoch(random)),
    epochWithLoss: named("batch-32 epoch, shuffled, and its loss", runEpochWithLoss),
    fit: named("whole default fit, with the copy in", () => new LogisticRegression({ threads: 1 }).fit(X, y)),
  };
}
