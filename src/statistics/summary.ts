import type { Label } from "../data/labels.ts";

export const INTERCEPT = "(Intercept)";

/** What sample weights are: numbers of copies, or how much of a population each row represents. */
export const WEIGHT_KINDS = ["frequency", "sampling"] as const;
export type WeightKind = (typeof WEIGHT_KINDS)[number];

/** Why the rows do not determine a coefficient. One that is on its bound has a value, but no standard error. */
export type Fault = "constant" | "collinear" | "separated" | "on bound";

/** A number that would not be valid is null, and the summary's `notes` say why. */
export interface Term<L extends Label = Label> {
  name: string;
  /** With more than two classes: the one whose log odds against the first this term adds to. */
  class?: L;
  coef: number | null;
  stdError: number | null;
  z: number | null;
  /** Two-sided, by Wald's test, or with `firth` by the penalised likelihood ratio. */
  p: number | null;
  /** Of `coef`. */
  ciLow: number | null;
  ciHigh: number | null;
  oddsRatio: number | null;
  fault?: Fault;
}

/** An average effect on a class's probability: with two classes, on the second's. */
export interface MarginalEffect<L extends Label = Label>
  extends Pick<Term<L>, "name" | "stdError" | "z" | "p" | "ciLow" | "ciHigh"> {
  /** With more than two classes. */
  class?: L;
  /** A slope is for each unit of the column. A change is from the baseline level, or from 0 to 1. */
  kind: "slope" | "change";
  effect: number | null;
  /** Why its null numbers would not be valid. */
  reason?: string;
}

/** Against the null model. */
export interface LikelihoodRatio {
  statistic: number | null;
  df: number | null;
  p: number | null;
}

export interface FitMeasures {
  logLikelihood: number | null;
  /** Of the intercept, if any, and the offsets alone. */
  nullLogLikelihood: number | null;
  deviance: number | null;
  nullDeviance: number;
  aic: number | null;
  bic: number | null;
  mcFaddenR2: number | null;
  likelihoodRatio: LikelihoodRatio;
}

export interface SummaryFields<L extends Label = Label> extends FitMeasures {
  classes: L[];
  /** The number of rows, or the total of their frequencies. */
  observations: number;
  level: number;
  robust: boolean;
  /** Whether the tests and intervals come from the profile of Firth's penalised likelihood. */
  firth: boolean;
  weightKind: WeightKind;
  /** How many clusters the errors allow for, where `cluster` was given. */
  clusters: number | null;
  terms: Term<L>[];
  /** Of the coefficients, with a row and a column for each of `terms`. An entry is null where either has no error. */
  covariance: (number | null)[][] | null;
  /** The variance inflation factor of each of `terms`. An intercept has none. */
  vif: (number | null)[];
  notes: string[];
}

/** Plain data, which prints as a table. */
export interface Summary<L extends Label = Label> extends SummaryFields<L> {
  toString(): string;
}
