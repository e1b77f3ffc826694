// What a summary is made from.

import type { Design } from "../kernel/design.ts";
import type { Targets } from "../kernel/targets.ts";
import type { Fitted } from "../model/fitted.ts";
import type { Settings } from "../model/options.ts";
import type { TrainingSet } from "../model/training-set.ts";
import type { HessianShape } from "../solver/hessian-plan.ts";
import type { Objective } from "../solver/objective.ts";
import type { Point } from "../solver/point.ts";
import type { Clusters } from "./clusters.ts";
import type { Weights } from "./weights.ts";

export interface Subject {
  fitted: Fitted;
  settings: Settings;
  set: TrainingSet;
  weights: Weights;
  clusters: Clusters | undefined;
  robust: boolean;
  level: number;
  advice: Advice;
}

/** Its rows in the kernel, cluster by cluster. */
export interface Loaded {
  design: Design;
  targets: Targets;
  objective: Objective;
  /** At the model's coefficients, and evaluated. */
  point: Point;
  /** One matrix for the columns alone, and the whole Hessian. */
  shapes: HessianShape[];
}

/** The phrases that name options, which the command words as flags. */
export interface Advice {
  noPenalty: string;
  somePenalty: string;
  firth: string;
  tightTol: string;
  defaultTol: string;
  moreIterations: string;
  sameRows: string | undefined;
  weightKind(kind: string): string;
}
