// Learns an encoding from training rows: the terms that `features` lists, in its order.

import { describe, outOfRange } from "../data/checks.ts";
import { inputError } from "../data/errors.ts";
import type { Steps } from "../kernel/steps.ts";
import { Encoding } from "./encoding.ts";
import { type Findings, inferTerms, type Source, type Subject } from "./infer.ts";
import { refuseLeftOut, warnOfLeftOut } from "./left-out.ts";
import { type Feature, type InteractionSpec, isColumnSpec, type LearnedFeatures } from "./spec.ts";
import { type ColumnTerm, type Term, termName, widthOf, withBaseline } from "./terms.ts";

export interface EncodingSettings {
  C: number;
  fitIntercept: boolean;
  strict?: boolean;
  categorical?: readonly string[];
  features?: readonly Feature[] | LearnedFeatures;
}

const isInteraction = (feature: Feature): feature is InteractionSpec =>
  typeof feature !== "string" && feature.kind === "interaction";
const isSubject = (feature: Feature): feature is Subject =>
  typeof feature === "string" || isColumnSpec(feature);
const columnOf = (subject: Subject): string => (typeof subject === "string" ? subject : subject.column);

/** With `awaitsMore`, later rows may show the worth of columns that these leave with no feature at all. */
export function* learnEncoding(
  source: Source,
  settings: EncodingSettings,
  awaitsMore = false,
): Steps<Encoding> {
  const { features = [{ kind: "rest" }], strict, categorical = [] } = settings;
  if ("terms" in features) return new Encoding({ ...features, isFixed: true, strict });
  const own = features.filter(isSubject);
  const hasRest = features.some((feature) => typeof feature !== "string" && feature.kind === "rest");
  // A name in an interaction has the levels and reference of the column's own category.
  const factorsOf = ({ factors }: InteractionSpec): Subject[] =>
    factors.map(
      (factor) =>
        own.find((spec) => isColumnSpec(spec) && spec.kind === "category" && spec.column === factor) ??
        factor,
    );
  const subjects = new Set([...own, ...features.filter(isInteraction).flatMap(factorsOf)]);
  const [claimed, declared] = [new Set(own.map(columnOf)), new Set(categorical)];
  const isRest = (name: string): boolean => hasRest && !claimed.has(name);
  const refusesUnseen = settings.C === Infinity;
  const found = yield* inferTerms(
    source,
    (name) => (subjects.has(name) || isRest(name) ? (declared.has(name) ? "declared" : "open") : undefined),
    refusesUnseen || !!strict,
    [...subjects].filter(isColumnSpec),
  );
  checkColumns("categorical", categorical, found);
  checkColumns("features", [...subjects].map(columnOf), found);

  const groups = features.flatMap((feature): { factors: ColumnTerm[]; spec?: InteractionSpec }[] => {
    if (isInteraction(feature))
      return [{ factors: factorsOf(feature).map((factor) => requireTerm(factor, found)), spec: feature }];
    const listed = isSubject(feature) ? [feature] : [...found.names].filter(isRest);
    return listed.flatMap((subject) => found.terms.get(subject) ?? []).map((term) => ({ factors: [term] }));
  });
  const allFactors = groups.map(({ factors }) => factors);
  const terms = groups.map(({ factors, spec }) => spec?.cross(factors, allFactors) ?? factors[0]);
  checkDistinct(terms);
  const ids = found.leftOut.filter(({ reason }) => reason === "identifier").map(({ column }) => column);
  if (awaitsMore && terms.length === 0 && ids.length > 0)
    return yield* learnEncoding(source, { ...settings, categorical: [...categorical, ...ids] });
  if (terms.length === 0 && found.leftOut.length > 0)
    refuseLeftOut("X", "a column to learn from", found.leftOut);
  warnOfLeftOut(found.leftOut);
  const coded = refusesUnseen ? setBaselines(terms, settings.fitIntercept) : terms;
  return new Encoding({
    terms: awaitsMore && !coded.some(widthOf) ? terms : coded,
    leftOut: found.leftOut,
    refusesUnseen,
    ignoresOthers: !hasRest || undefined,
    strict,
  });
}

function checkColumns(argument: string, wanted: readonly string[], { names }: Findings): void {
  const stray = wanted.find((name) => !names.has(name));
  if (stray === undefined) return;
  const some = [...names].slice(0, 20).map(describe).join(", ");
  throw outOfRange(argument, `names of columns, such as ${some}`, stray);
}

function requireTerm(factor: Subject, { terms, leftOut }: Findings): ColumnTerm {
  const own = leftOut.filter(({ column }) => column === factor);
  return terms.get(factor) ?? refuseLeftOut("features", "an interaction of numbers and categories", own);
}

function checkDistinct(terms: Term[]): void {
  const seen = new Set<string>();
  for (const name of terms.map(termName)) {
    if (seen.has(name))
      throw inputError(RangeError, "features", `expected each term once, got ${describe(name)} twice`);
    seen.add(name);
  }
}

/** With no intercept to stand for the first levels, one term keeps its own. */
function setBaselines(terms: Term[], fitIntercept: boolean): Term[] {
  let isCovered = fitIntercept;
  return terms.map((term) => {
    const coded = term.kind === "interaction" ? term : withBaseline(term);
    const result = isCovered ? coded : term;
    isCovered ||= coded !== term;
    return result;
  });
}
