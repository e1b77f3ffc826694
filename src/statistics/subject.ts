// What a summary is made from.

import type { Fitted } from "../model/fitted.ts";
import type { Settings } from "../model/options.ts";
import type { TrainingSet } from "../model/training-set.ts";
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

/** The phrases that name options, which the command words as flags. */
export interface Advice {
  noPenalty: string;
  somePenalty: string;
  tightTol: string;
  defaultTol: string;
  moreIterations: string;
  sameRows: string | undefined;
  weightKind(kind: string): string;
}
