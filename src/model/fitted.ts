import type { Label } from "../data/labels.ts";
import type { Encoding, Filled, LeftOut } from "../encoding/encoding.ts";
import { outputCount } from "../kernel/data.ts";
import type { DescentMemory } from "../kernel/descent.ts";
import type { Moments } from "../solver/online.ts";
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
  leftOut?: LeftOut[];
}

/** What `partialFit` needs to go on. */
export interface Experience {
  /** The total weight of the rows so far. */
  weight: number;
  moments?: Moments;
  descent?: DescentMemory;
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

/** All that a fit learns. A model swaps one of these for another, so that an error leaves the old one whole. */
export class Fitted<L extends Label = Label> {
  readonly classes: L[];
  readonly columnCount: number;
  /** For each output, its weights and then its intercept. */
  readonly weights: Float64Array;
  readonly report: Report;
  readonly experience: Experience | undefined;
  /** Of the table that it was trained on, if that named its columns. */
  readonly encoding: Encoding | undefined;
  selection: Selection | undefined;
  #arrays: CoefficientArrays | undefined;
  #featureNames: readonly string[] | undefined;

  constructor(
    classes: L[],
    weights: Float64Array,
    report: Report,
    experience?: Experience,
    encoding?: Encoding,
  ) {
    this.classes = Object.freeze(classes) as L[];
    this.columnCount = weights.length / outputCount(classes.length) - 1;
    // Adding 0 turns −0, which JSON cannot hold, into 0.
    for (let entry = 0; entry < weights.length; entry++) weights[entry] += 0;
    this.weights = weights;
    this.report =
      encoding && !encoding.isPlain
        ? { ...report, filled: encoding.filled, leftOut: encoding.leftOut.map((entry) => ({ ...entry })) }
        : report;
    this.experience = experience;
    this.encoding = encoding;
  }

  get featureNames(): readonly string[] {
    this.#featureNames ??= Object.freeze(
      this.encoding?.featureNames() ?? Array.from({ length: this.columnCount }, (_, column) => `x${column}`),
    );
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
