// What the benchmark drives below the public API. build.js bundles it.

export { Random } from "../src/data/random.ts";
export { LogisticRegression } from "../src/index.ts";
export { Descent } from "../src/kernel/descent.ts";
export { runToEnd } from "../src/kernel/steps.ts";
export { SumLevel } from "../src/kernel/sums.ts";
export { Workspace } from "../src/kernel/workspace.ts";
export { withDefaults } from "../src/model/options.ts";
export { TrainingSet } from "../src/model/training-set.ts";
export { Objective } from "../src/solver/objective.ts";
export { Point } from "../src/solver/point.ts";
