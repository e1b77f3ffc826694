// The entries of `features` that are made of others.

import { checkCallbackKeys, checkInteger, wrongKind } from "../../data/checks.ts";
import { type ColumnSpec, type InteractionSpec, isColumnSpec, type RestSpec } from "../spec.ts";
import { type ColumnTerm, type InteractionTerm, MAX_FACTORS, termName, withBaseline } from "../terms.ts";

/** The products of the features of columns or terms. List their main effects as well. */
export function interaction(...factors: (string | ColumnSpec)[]): InteractionSpec {
  checkInteger("interaction, the number of factors", factors.length, 2, MAX_FACTORS);
  for (const [index, factor] of factors.entries())
    if (typeof factor !== "string" && !isColumnSpec(factor))
      throw wrongKind(`interaction, factor ${index}`, "a column's name or a term of one column", factor);
  return { kind: "interaction", factors, cross };
}

/** Every column that has no term of its own, each of an inferred kind. */
export function rest(): RestSpec;
export function rest(options?: unknown): RestSpec {
  checkCallbackKeys("rest options", options);
  return { kind: "rest" };
}

/** R's rule: a factor loses its first level where the model has the term that is left without that factor. */
function cross(factors: ColumnTerm[], others: ColumnTerm[][]): InteractionTerm {
  const isInModel = (margin: ColumnTerm[]): boolean =>
    others.some(
      (other) =>
        other.length === margin.length && margin.every((part) => other.some((own) => spans(own, part))),
    );
  return {
    kind: "interaction",
    factors: factors.map((factor, index) =>
      isInModel(factors.filter((_, other) => other !== index)) ? withBaseline(factor) : withAllLevels(factor),
    ),
  };
}

function spans(term: ColumnTerm, part: ColumnTerm): boolean {
  const hasLine = term.kind === "spline" && part.kind === "number" && term.column === part.column;
  return hasLine || (term.kind === part.kind && termName(term) === termName(part));
}

function withAllLevels(term: ColumnTerm): ColumnTerm {
  if (term.kind !== "category" || term.baseline === undefined) return term;
  return { ...term, levels: [term.baseline, ...term.levels], baseline: undefined };
}
