// The explanations: what is missing from a summary, why, and what to do about it.

import { describe, listSome } from "../data/checks.ts";
import { LOOSEST_TOL } from "../solver/polish.ts";
import { hasTooFewUnits } from "./covariance.ts";
import { type Diagnosis, sortedDistinct } from "./diagnose.ts";
import { findJointSeparators, findLoneSeparators } from "./separators.ts";
import type { Advice, Subject } from "./subject.ts";
import { INTERCEPT, type Term } from "./summary.ts";

export const LIBRARY_ADVICE: Advice = {
  weightKind: (kind) => `weightKind: "${kind}"`,
  noPenalty: "fit with C: Infinity",
  somePenalty: "fit with a finite C",
  firth: "firth: true",
  tightTol: "Fit with tol: 1e-12",
  defaultTol: "Fit with the default tol",
  moreIterations: "fit again, until it converges",
  sameRows: "summarize needs the X, y, sampleWeight, trials and offset that the model was fitted to.",
};

const MOST_NAMES = 40;
const FEW_CLUSTERS = 30;
/** Coefficients nearer the optimum than this, in standard errors, need no remark. */
const CLOSE_DISTANCE = 0.02;
const WITHHELD =
  "standard errors, p-values, intervals, AIC, BIC and the likelihood-ratio test would not be valid.";

export function writeNotes(subject: Subject, diagnosis: Diagnosis, terms: Term[]): string[] {
  const { constant, collinear } = diagnosis;
  const notes = explainVerdict(subject, diagnosis);
  const unsolved = terms.filter(
    (term) => term.stdError !== null && [term.p, term.ciLow, term.ciHigh].includes(null),
  );
  if (unsolved.length > 0)
    notes.push(
      `The penalised likelihood has no profile that could be followed, for the tests or interval ends that are missing: ${unsolved.map(({ name }) => name).join(", ")}. On so few rows, it may have several maxima.`,
    );
  if (constant.length > 0)
    notes.push(
      `Constant columns have no coefficient, and do not count as parameters: ${list(subject, constant)}.`,
    );
  for (const group of collinear) {
    notes.push(
      `Collinear columns: ${list(subject, group)}. Some follow from the others, so the rows do not determine their coefficients. Drop the redundant ones.`,
    );
  }
  return [
    ...notes,
    ...explainBounds(subject, diagnosis),
    ...explainWeights(subject, diagnosis),
    ...explainClusters(subject, diagnosis),
  ];
}

function explainClusters(subject: Subject, diagnosis: Diagnosis): string[] {
  const { clusters, weights } = subject;
  if (diagnosis.kind !== "optimum") return [];
  const count = clusters?.count ?? weights.observations;
  if (hasTooFewUnits(subject, diagnosis.parameterCount))
    return [
      `Too few ${clusters ? "clusters" : "rows for robust errors"}: ${count}, for ${diagnosis.parameterCount} parameters. Standard errors, p-values and intervals need more of them than there are parameters.`,
    ];
  if (!clusters) return [];
  const few = count < FEW_CLUSTERS ? " With so few, they tend to be too small." : "";
  return [
    `The standard errors allow for ${count} clusters.${few} AIC, BIC and the likelihood-ratio test need independent rows, and would not be valid.`,
  ];
}

function explainBounds(subject: Subject, { kind, onBound }: Diagnosis): string[] {
  const { bounds } = subject.set.allTerms;
  if (kind !== "optimum" || !bounds || onBound.length === 0) return [];
  const withheld = onBound.some((column) => bounds.lower[column] < bounds.upper[column])
    ? " AIC, BIC and the likelihood-ratio test would not be valid."
    : onBound.some((column) => bounds.lower[column] !== 0)
      ? " The null model lacks them, so the likelihood-ratio test would not be valid."
      : "";
  return [
    `Coefficients on a bound have no standard error: ${list(subject, onBound)}. The other terms take them as fixed there.${withheld}`,
  ];
}

function explainVerdict(subject: Subject, diagnosis: Diagnosis): string[] {
  const { fitted, settings, set, advice } = subject;
  const firthCure =
    set.classes.length === 2
      ? ` For finite estimates with tests and intervals, fit with ${advice.firth}.`
      : "";
  const separationCure = `Drop or merge such columns, or ${advice.somePenalty}.${firthCure}`;
  switch (diagnosis.kind) {
    case "penalised":
      return [
        `The model is penalised (C = ${+settings.C.toPrecision(6)}), which shrinks its coefficients towards 0, so ${WITHHELD} For those, ${advice.noPenalty}.`,
      ];
    case "off-optimum":
      return [
        `These coefficients do not maximise the ${settings.firth ? "penalised " : ""}likelihood of these rows, so ${WITHHELD}${whyOffOptimum(subject)}`,
        ...(settings.firth ? [] : nameLoneSeparators(subject)),
      ];
    case "unsettled":
      return [
        `Some rows, outliers or nearly separated ones, still pull on the coefficients, so ${WITHHELD} ${advice.tightTol}, or look at the most extreme rows.`,
        ...nameLoneSeparators(subject),
      ];
    case "nearly-collinear":
      return [
        `Nearly collinear columns: ${list(subject, diagnosis.columns)}. Some follow from the others to five digits or more, so no standard error can be computed accurately. Drop the redundant ones, or replace them by their differences.`,
      ];
    case "completely-separated": {
      const varying = [...fitted.featureNames.keys()].filter(
        (column) => !diagnosis.constant.includes(column) && !diagnosis.onBound.includes(column),
      );
      const joint = findJointSeparators(set, settings, fitted.weights, varying);
      return [
        `Complete separation, by ${list(subject, sortedDistinct(joint))}: every row is predicted perfectly, so the likelihood has no maximum and no coefficient has a finite estimate. ${separationCure}`,
        ...nameLoneSeparators(subject),
      ];
    }
    case "optimum": {
      const { separated, distance } = diagnosis;
      const notes: string[] = [];
      if (separated.length > 0) {
        const columns = sortedDistinct(separated.map((unknown) => unknown % (set.columnCount + 1)));
        const named = columns.length > 1 ? columns.filter((column) => column < set.columnCount) : columns;
        notes.push(
          `Quasi-complete separation, by ${list(subject, named)}: some rows have a fitted probability of 0 or 1, so the terms marked "separated" have no finite estimate. Any others rest on the remaining rows. ${separationCure}`,
          ...nameLoneSeparators(subject),
        );
      }
      if (settings.firth && subject.weights.isLikelihood)
        notes.push(
          "By Firth's method. The p-values, intervals and likelihood-ratio test come from the penalised likelihood. AIC and BIC would not be valid.",
        );
      if (distance > CLOSE_DISTANCE)
        notes.push(`The coefficients are up to ${distance.toPrecision(1)} standard errors from the optimum.`);
      return notes;
    }
  }
}

/** Sentences with a space before each. */
function whyOffOptimum({ fitted, settings, advice }: Subject): string {
  const sameRows = (lead: string): string => (advice.sameRows ? ` ${lead} ${advice.sameRows}` : "");
  const { status } = fitted.report;
  if (settings.solver === "sgd")
    return ` Gradient descent seldom gets close enough: use solver "auto".${sameRows("Also,")}`;
  if (status === "stopped" || status === "iteration-limit")
    return ` The fit ended as "${status}": ${advice.moreIterations}.`;
  if (status === "separable")
    return ` The fit found separation, so there may be no maximum.${sameRows("Also,")}`;
  return settings.tol > LOOSEST_TOL ? ` ${advice.defaultTol}.${sameRows("Also,")}` : sameRows("Note that");
}

function nameLoneSeparators(subject: Subject): string[] {
  const { set, settings } = subject;
  const found = findLoneSeparators(set, settings.fitIntercept);
  return set.classes.flatMap((label, code) => {
    const columns = found.filter((lone) => lone.code === code).map((lone) => lone.column);
    if (columns.length === 0) return [];
    const others = set.classes.length === 2 ? describe(set.classes[0]) : "the other classes";
    const who = columns.length === 1 ? "One column" : "Each of these columns";
    return [
      `${who} separates ${describe(label)} from ${others} on its own, ties aside: ${list(subject, columns)}.`,
    ];
  });
}

function explainWeights(
  { settings, weights, robust, clusters, advice }: Subject,
  { kind }: Diagnosis,
): string[] {
  const notes: string[] = [];
  const isSampled = weights.kind === "sampling";
  if (weights.isKindInferred && kind === "optimum") {
    notes.push(
      isSampled
        ? `Some sample weights are not whole numbers, so they are taken as sampling weights. If they count rows, pass ${advice.weightKind("frequency")}.`
        : `The sample weights are whole numbers, so they are taken as frequencies: weight k is k observations. If they are survey or importance weights, pass ${advice.weightKind("sampling")}.`,
    );
  }
  const errors =
    kind !== "optimum" || clusters
      ? ""
      : settings.firth
        ? " Nor has Firth's method any valid standard errors, p-values or intervals then."
        : robust
          ? " The standard errors are robust ones."
          : " Only robust standard errors are valid: pass robust: true.";
  if (weights.hasSoftLabels) {
    notes.push(
      `Soft labels, or counts that are not whole numbers, have no likelihood, and so no log-likelihood, AIC, BIC or likelihood-ratio test.${errors}`,
    );
  } else if (!weights.isLikelihood) {
    const causes = [isSampled && "sampling weights", weights.hasClassWeights && "class weights"];
    notes.push(
      `With ${causes.filter(Boolean).join(" and ")}, the log-likelihoods and deviances are weighted ones, and AIC, BIC and the likelihood-ratio test would not be valid.${errors}`,
    );
  }
  return notes;
}

function list({ fitted }: Subject, columns: number[]): string {
  return listSome(columns, MOST_NAMES, (column) => fitted.featureNames[column] ?? INTERCEPT);
}
