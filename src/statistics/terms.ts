// The rows of the table: for each class but the first, the intercept and then the columns.

import type { Label } from "../data/labels.ts";
import type { Fitted } from "../model/fitted.ts";
import type { Objective } from "../solver/objective.ts";
import { uncentre } from "./covariance.ts";
import type { Diagnosis } from "./diagnose.ts";
import { chiSquareTail, criticalValue } from "./distributions.ts";
import { type Fault, INTERCEPT, type LikelihoodRatio, type SummaryFields, type Term } from "./summary.ts";

/** The exponential of more leaves float64. */
const MOST_LOG_ODDS = 700;

/** What could be validly estimated. */
export interface Inference {
  diagnosis: Diagnosis;
  /** Of the centred unknowns, row by row. */
  covariance?: Float64Array;
  /** For each column. */
  inflation?: number[];
  /** Under Firth's penalty: for each unknown in place of Wald's, and for the whole model. */
  profiles?: Pick<Term, "p" | "ciLow" | "ciHigh">[];
  likelihoodRatio?: LikelihoodRatio;
}

export function listTerms<L extends Label>(
  { classes, weights, featureNames }: Fitted<L>,
  { workspace, width, shape, problem }: Objective,
  { diagnosis, covariance, inflation, profiles }: Inference,
  level: number,
): Pick<SummaryFields<L>, "terms" | "covariance" | "vif"> {
  const bias = width - 1;
  const columns = problem.fitIntercept ? [bias, ...featureNames.keys()] : [...featureNames.keys()];
  const faultOf = findFaults(diagnosis, width);
  const reach = covariance ? criticalValue(level) : 0;
  const size = (classes.length - 1) * width;
  const own = covariance && uncentre(covariance, shape.centre, width);
  const unknowns = classes.slice(1).flatMap((_, index) => columns.map((column) => index * width + column));

  const terms = classes.slice(1).flatMap((label, index) => {
    const contrast = (column: number): number =>
      classes.length === 2 ? weights[column] : weights[(index + 1) * width + column] - weights[column];
    // Descent can leave a weight on a constant column, which is then part of the intercept.
    const intercept = diagnosis.constant.reduce(
      (sum, column) => sum + contrast(column) * (shape.centre?.[column] ?? 0),
      contrast(bias),
    );
    return columns.map((column) => {
      const unknown = index * width + column;
      const fault = faultOf(unknown);
      const coef = fault && fault !== "on bound" ? null : column === bias ? intercept : contrast(column);
      return {
        name: featureNames[column] ?? INTERCEPT,
        ...(classes.length > 2 && { class: label }),
        coef,
        ...waldTest(fault ? null : coef, own && Math.sqrt(own[unknown * (size + 1)]), reach),
        ...(profiles && !fault && { z: null, ...profiles[unknown] }),
        oddsRatio: coef !== null && Math.abs(coef) <= MOST_LOG_ODDS ? workspace.exp(coef) : null,
        ...(fault && { fault }),
      };
    });
  });
  const hasError = terms.map(({ stdError }) => stdError !== null);
  return {
    terms,
    // One triangle serves for both, so that rounding leaves it symmetric.
    covariance: own
      ? unknowns.map((first, row) =>
          unknowns.map((second, column) =>
            hasError[row] && hasError[column]
              ? own[Math.min(first, second) * size + Math.max(first, second)]
              : null,
          ),
        )
      : null,
    vif: unknowns.map((unknown, row) => (terms[row].fault ? null : (inflation?.[unknown % width] ?? null))),
  };
}

function findFaults(diagnosis: Diagnosis, width: number): (unknown: number) => Fault | undefined {
  const constant = new Set(diagnosis.constant);
  const collinear = new Set(
    diagnosis.kind === "nearly-collinear" ? diagnosis.columns : diagnosis.collinear.flat(),
  );
  const separated = new Set(diagnosis.kind === "optimum" ? diagnosis.separated : []);
  const onBound = new Set(diagnosis.onBound);
  return (unknown) => {
    if (onBound.has(unknown)) return "on bound";
    if (constant.has(unknown % width)) return "constant";
    if (collinear.has(unknown % width)) return "collinear";
    return diagnosis.kind === "completely-separated" || separated.has(unknown) ? "separated" : undefined;
  };
}

export function waldTest(
  coef: number | null,
  stdError: number | undefined,
  reach: number,
): Pick<Term, "stdError" | "z" | "p" | "ciLow" | "ciHigh"> {
  if (coef === null || !stdError || stdError === Infinity)
    return { stdError: null, z: null, p: null, ciLow: null, ciHigh: null };
  const z = coef / stdError;
  return {
    stdError,
    z,
    p: chiSquareTail(z * z, 1),
    ciLow: coef - reach * stdError,
    ciHigh: coef + reach * stdError,
  };
}
