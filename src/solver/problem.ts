// What is to be minimised, beyond the rows and their targets.

import type { Spread } from "./curvature.ts";

/** Σ lasso·l1Factor·|w| + ½·ridge·l2Factor·w², within the bounds. Lists have one number for each column. */
export interface PenaltyTerms {
  ridge: number;
  lasso: number;
  /** Default 1. */
  factors?: { l1: Float64Array; l2: Float64Array };
  bounds?: { lower: Float64Array; upper: Float64Array };
}

export interface Problem {
  /** Each class's total weight. */
  classTotals: number[];
  /** What the sample weights were divided by, and so the objective too. */
  weightScale: number;
  penalty: PenaltyTerms;
  fitIntercept: boolean;
  threshold: number;
  /** Where rows have offsets: what was subtracted from them, and a bound on Σ weight·|offset| of what is left. */
  offsets?: { centre: number; size: number };
  /** Where the fit notes what online learning will need. */
  spread?: Spread;
}

export interface ColumnPenalty {
  l1: number;
  l2: number;
  lower: number;
  upper: number;
}

export function penaltyOn({ ridge, lasso, factors, bounds }: PenaltyTerms, column: number): ColumnPenalty {
  return {
    l1: lasso * (factors?.l1[column] ?? 1),
    l2: ridge * (factors?.l2[column] ?? 1),
    lower: bounds?.lower[column] ?? -Infinity,
    upper: bounds?.upper[column] ?? Infinity,
  };
}

/** The terms for these columns alone. */
export function selectTerms<Terms extends Partial<PenaltyTerms>>(
  terms: Terms,
  columns: Uint32Array | undefined,
): Terms {
  if (!columns) return terms;
  const { factors, bounds } = terms;
  const pick = (values: Float64Array): Float64Array => Float64Array.from(columns, (column) => values[column]);
  return {
    ...terms,
    factors: factors && { l1: pick(factors.l1), l2: pick(factors.l2) },
    bounds: bounds && { lower: pick(bounds.lower), upper: pick(bounds.upper) },
  };
}

export function scalePenalty(problem: Problem, forRidge: number, forLasso = forRidge): Problem {
  const { penalty } = problem;
  return {
    ...problem,
    penalty: { ...penalty, ridge: penalty.ridge * forRidge, lasso: penalty.lasso * forLasso },
  };
}
