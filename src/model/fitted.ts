import type { Label } from "../data/labels.ts";
import { type Encoding, type Filled, featureNamesOf, type LeftOut } from "../features/encoding.ts";
import { ASSUMED_ROWS, type OnlineState } from "../incremental/state.ts";
import { outputCount } from "../kernel/shape.ts";
import type { FitCurvature } from "../solver/curvature.ts";
import type { Status } from "../solver/outcome.ts";
import { type CoefficientArrays, unflatten } from "./coefficients.ts";
import type { Progress } from "./options.ts";

export interface Report {
  status: Status;
  iterations: number;
  /** How many times the data was read, rounded up. */
  passes: number;
  objective: number;
  history: Progress[];
  /** Where columns were encoded: those whose missing numbers were filled. */
  filled?: Filled[];
  /** Where columns were encoded: those that the model does not use. */
  leftOut?: Omit<LeftOut, "watched">[];
}

/** What a solver leaves, for the columns that it was given. */
export interface Trained {
  /** For each output, its weights and then its intercept. */
  weights: Float64Array;
  report: Report;
  curvature?: FitCurvature;
  means?: Float64Array;
}

export const SCORINGS = ["logLoss", "accuracy", "auc"] as const;
export type Scoring = (typeof SCORINGS)[number];

/** How cross-validation chose C. */
export interface Selection {
  scoring: Scoring;
  Cs: number[];
  /** One row for each fold, one column for each C. */
  scores: number[][];
}

type Lazy<Value> = Value | (() => Value);

export interface FittedParts<L extends Label> {
  classes: L[];
  /** For each output, its weights and then its intercept. */
  weights: Lazy<Float64Array>;
  /** Given by `partialFit`, whose weights are taken as they are, without a look at each. */
  columnCount?: number;
  report: Report;
  online?: Lazy<OnlineState>;
  /** The mean training row, where a fit measured it. */
  means?: () => Float64Array;
  /** Of the table that it was trained on, if that named its columns. */
  encoding?: Encoding;
  /** Whether it was trained with offsets, so that its scores mean nothing without them. */
  needsOffset?: boolean;
}

/**
 * All that a fit learns. A model swaps one of these for another, so that an error leaves the old one whole.
 * One that `partialFit` made shares its weights with the next that it makes, so it must not outlive its turn.
 */
export class Fitted<L extends Label = Label> {
  readonly classes: L[];
  readonly columnCount: number;
  declare readonly weights: Float64Array;
  readonly report: Report;
  /** What `partialFit` goes on from. */
  readonly online: () => OnlineState;
  readonly means: (() => Float64Array) | undefined;
  readonly encoding: Encoding | undefined;
  readonly needsOffset: boolean;
  selection: Selection | undefined;
  #arrays: CoefficientArrays | undefined;
  #featureNames: readonly string[] | undefined;

  constructor({
    classes,
    weights,
    columnCount,
    report,
    online,
    means,
    encoding,
    needsOffset = false,
  }: FittedParts<L>) {
    this.classes = Object.freeze(classes) as L[];
    if (typeof weights === "function") {
      let found: Float64Array | undefined;
      Object.defineProperty(this, "weights", { enumerable: true, get: () => (found ??= weights()) });
    } else {
      // Adding 0 turns −0, which JSON cannot hold, into 0.
      for (let entry = 0; !columnCount && entry < weights.length; entry++) weights[entry] += 0;
      this.weights = weights;
    }
    this.columnCount = columnCount ?? this.weights.length / outputCount(classes.length) - 1;
    this.report =
      encoding && !encoding.isPlain
        ? {
            ...report,
            filled: encoding.filled,
            leftOut: encoding.leftOut.map(({ column, reason }) => ({ column, reason })),
          }
        : report;
    this.online =
      typeof online === "function" ? online : () => online ?? { priorWeight: ASSUMED_ROWS, onlineWeight: 0 };
    this.means = means;
    this.encoding = encoding;
    this.needsOffset = needsOffset;
  }

  get featureNames(): readonly string[] {
    this.#featureNames ??= Object.freeze(featureNamesOf(this.encoding, this.columnCount));
    return this.#featureNames;
  }

  /** Frozen, because changing them would not change the predictions. */
  get arrays(): CoefficientArrays {
    if (!this.#arrays) {
      const { coef, intercept } = unflatten(this.weights, this.columnCount);
      for (const part of [coef, ...coef, intercept]) Object.freeze(part);
      this.#arrays = { coef, intercept };
    }
    return this.#arrays;
  }
}
