// How a table's named columns become a model's features: its terms, side by side.

import { describe } from "../data/checks.ts";
import { inputError } from "../data/errors.ts";
import { MAX_SPARSE_COLUMNS } from "../data/sparse.ts";
import { type ColumnTerm, factorsOf, namesOfFeatures, type Term, termName, widthOf } from "./terms.ts";

export const LEFT_OUT_REASONS = ["identifier", "date", "empty"] as const;

export interface LeftOut {
  column: string;
  reason: (typeof LEFT_OUT_REASONS)[number];
  /** Online: the hashes of its first values, and of the row that had each, or 0 once another has. */
  watched?: { values: number[]; rows: number[] };
}

export interface Filled {
  column: string;
  count: number;
  value: number;
}

/** A learned encoding as plain data. */
export interface EncodingParts {
  terms: Term[];
  leftOut: LeftOut[];
  /** Without a penalty, a level with no indicator would pass for the baseline. */
  refusesUnseen: boolean;
  /** The user chose the columns, so `partialFit` takes up no new ones. */
  ignoresOthers?: boolean;
  /** It came from another model, so `partialFit` adds nothing to it. */
  isFixed?: boolean;
}

export class Encoding implements EncodingParts {
  readonly terms: Term[];
  readonly leftOut: LeftOut[];
  readonly refusesUnseen: boolean;
  readonly ignoresOthers: boolean | undefined;
  readonly isFixed: boolean | undefined;
  /** The model's option: levels and gaps that training never had are errors. */
  readonly strict: boolean;
  /** The terms that read a column, with those inside interactions. */
  readonly columnTerms: ColumnTerm[];
  readonly columnNames: readonly string[];
  /** Where each term's features begin. */
  readonly starts: number[] = [];
  readonly featureCount: number = 0;
  /** Whether it has only the names of its columns, which are the features. */
  readonly isPlain: boolean;

  constructor(parts: EncodingParts & { strict?: boolean }) {
    const { terms } = parts;
    this.terms = terms;
    this.leftOut = parts.leftOut;
    this.refusesUnseen = parts.refusesUnseen;
    this.ignoresOthers = parts.ignoresOthers;
    this.isFixed = parts.isFixed;
    this.strict = parts.strict ?? false;
    this.columnTerms = terms.flatMap(factorsOf);
    this.columnNames = Object.freeze([...new Set(this.columnTerms.map(({ column }) => column))]);
    for (const term of terms) {
      this.starts.push(this.featureCount);
      this.featureCount += widthOf(term);
      if (this.featureCount > MAX_SPARSE_COLUMNS)
        throw inputError(
          RangeError,
          "features",
          `expected at most ${MAX_SPARSE_COLUMNS} in all, got ${this.featureCount} with ${describe(termName(term))}`,
        );
    }
    this.isPlain = terms.every((term) => term.kind === "number" && term.median === undefined);
  }

  get filled(): Filled[] {
    const found = new Map<string, Filled>();
    for (const term of this.columnTerms) {
      if (!("filled" in term && term.filled)) continue;
      const value = term.kind === "vector" ? 0 : (term.median as number);
      found.set(term.column, { column: term.column, count: term.filled, value });
    }
    return [...found.values()];
  }

  featureNames(): string[] {
    return this.terms.flatMap(namesOfFeatures);
  }

  /** For each feature, its place in the `other` encoding, or −1. */
  placesIn(other: Encoding): number[] {
    const indices = new Map(other.terms.map((term, index) => [termName(term), index]));
    return this.terms.flatMap((term) => {
      const index = indices.get(termName(term)) ?? -1;
      const [known, start] = [other.terms[index], other.starts[index]];
      const places = new Array<number>(widthOf(term)).fill(-1);
      if (!known) return places;
      if (term === known || term.kind === "hashed")
        return widthOf(known) === places.length ? places.map((_, offset) => start + offset) : places;
      // Online, levels are only ever appended, and naming thousands would be most of an event's cost.
      const kept = known.kind === "category" && !known.hasOther && known.levels;
      if (kept && term.kind === "category" && kept.every((level, offset) => level === term.levels[offset]))
        return places.map((_, offset) => (offset < kept.length ? start + offset : -1));
      const byName = new Map(namesOfFeatures(known).map((name, offset) => [name, start + offset]));
      return namesOfFeatures(term).map((name) => byName.get(name) ?? -1);
    });
  }
}

/** A matrix's columns are x0, x1 and so on. */
export function featureNamesOf(encoding: Encoding | undefined, columnCount: number): string[] {
  return encoding?.featureNames() ?? Array.from({ length: columnCount }, (_, column) => `x${column}`);
}
