// A term is what one or more columns become: plain data, learned once and then applied to any rows.

interface OfColumn {
  column: string;
  /** Training records left this key out, so later ones may too. */
  optional?: boolean;
}

interface Filling extends OfColumn {
  /** Stands in for a missing number. A model that has only the names of its columns has none. */
  median?: number;
  /** How many training rows lacked a value. If any did, an indicator follows the term's other features. */
  filled?: number;
}

export interface NumberTerm extends Filling {
  kind: "number";
}

/** A natural cubic spline. Each feature is 1 at one knot after the first, and 0 at the others. */
export interface SplineTerm extends Filling {
  kind: "spline";
  knots: number[];
}

/** A bin runs from one edge up to, but without, the next. The outer two have no end. */
export interface BinsTerm extends Filling {
  kind: "bins";
  edges: number[];
  /** The first bin has no indicator. */
  hasBaseline?: boolean;
}

/** A missing vector is zeros. */
export interface VectorTerm extends OfColumn {
  kind: "vector";
  length: number;
  filled?: number;
}

export interface CategoryTerm extends OfColumn {
  kind: "category";
  /** One indicator each. The missing level is the empty text. */
  levels: string[];
  /** The level that has no indicator. */
  baseline?: string;
  /** The rows that a level needed to be listed. */
  minCount?: number;
  /** One more indicator stands for every level that is not listed. */
  hasOther?: boolean;
  /** The user listed the levels, so any other is an error. */
  isClosed?: boolean;
  /** Online, the rows that it has had while they are too few to show that it is no identifier. */
  trialRows?: number;
}

/** Which pieces of a text count: runs of up to `ngrams` words, or else runs of so many `characters`. */
export interface Tokenizing {
  ngrams?: number;
  characters?: [least: number, most: number];
}

/** Tf-idf, scaled to length 1. */
export interface TextTerm extends OfColumn, Tokenizing {
  kind: "text";
  tokens: string[];
  idf: number[];
  minCount?: number;
  hasGaps?: boolean;
}

/** One of 2^bits indicators, chosen by a hash of the cell. */
export interface HashedTerm extends OfColumn {
  kind: "hashed";
  bits: number;
  hasGaps?: boolean;
}

export type NumericTerm = NumberTerm | SplineTerm | BinsTerm;
export type ColumnTerm = NumericTerm | VectorTerm | CategoryTerm | TextTerm | HashedTerm;

/** Every product of one feature of each factor. The first factor varies fastest. */
export interface InteractionTerm {
  kind: "interaction";
  factors: ColumnTerm[];
}

export type Term = ColumnTerm | InteractionTerm;

export const MAX_LEVELS = 2 ** 20;
export const MAX_BITS = 24;
export const MAX_KNOTS = 101;
export const MAX_NGRAM = 10;
export const MAX_FACTORS = 8;

/** The terms that read a column, within this one. */
export function factorsOf(term: Term): ColumnTerm[] {
  return term.kind === "interaction" ? term.factors : [term];
}

/** Whether the spelling of a cell matters, so that a reader of files must not turn "007" into 7. */
export function readsText({ kind }: ColumnTerm): boolean {
  return kind === "category" || kind === "text" || kind === "hashed";
}

export function hasGapIndicator(term: Term): boolean {
  return !!(term as Filling).filled;
}

/** The term without an indicator for its first level or bin, or itself if it has none to lose. */
export function withBaseline(term: ColumnTerm): ColumnTerm {
  if (term.kind === "bins") return { ...term, hasBaseline: true };
  if (term.kind !== "category" || term.baseline !== undefined) return term;
  return { ...term, levels: term.levels.slice(1), baseline: term.levels[0] };
}

/** The number of features. */
export function widthOf(term: Term): number {
  const gap = +hasGapIndicator(term);
  switch (term.kind) {
    case "number":
      return 1 + gap;
    case "spline":
      return term.knots.length - 1 + gap;
    case "bins":
      return term.edges.length + +!term.hasBaseline + gap;
    case "vector":
      return term.length + gap;
    case "category":
      return term.levels.length + +!!term.hasOther;
    case "text":
      return term.tokens.length;
    case "hashed":
      return 2 ** term.bits;
    case "interaction":
      return term.factors.reduce((width, factor) => width * widthOf(factor), 1);
  }
}

/** Such as "age", "spline(income)" or "arm:device". No two terms of a model share one. */
export function termName(term: Term): string {
  if (term.kind === "interaction") return term.factors.map(termName).join(":");
  if (term.kind === "number" || term.kind === "category" || term.kind === "vector") return term.column;
  return `${(term as TextTerm).characters ? "characters" : term.kind}(${term.column})`;
}

export function namesOfFeatures(term: Term): string[] {
  if (term.kind === "interaction")
    return term.factors
      .map(namesOfFeatures)
      .reduce((firsts, nexts) => nexts.flatMap((next) => firsts.map((first) => `${first}:${next}`)));
  const name = termName(term);
  const gap = hasGapIndicator(term) ? [`${name} (missing)`] : [];
  const each = (describe: (index: number) => string): string[] =>
    Array.from({ length: widthOf(term) - gap.length }, (_, index) => describe(index)).concat(gap);
  switch (term.kind) {
    case "number":
      return each(() => name);
    case "spline":
      return each((index) => `${name}[${index + 1}]`);
    case "vector":
      return each((index) => `${name}[${index}]`);
    case "bins":
      return each((index) => binName(term, index + Number(!!term.hasBaseline)));
    case "category":
      return each((index) => {
        const level = term.levels[index];
        return level ? `${name}=${level}` : `${name} (${level === "" ? "missing" : "other"})`;
      });
    case "text":
      return each((index) => `${name}=${term.tokens[index]}`);
    case "hashed":
      return each((index) => `${name}=${index}`);
  }
}

function binName({ column, edges }: BinsTerm, bin: number): string {
  const edge = (index: number): number => Number(edges[index].toPrecision(15));
  if (bin === edges.length) return `${column}>=${edge(bin - 1)}`;
  return `${bin > 0 ? `${edge(bin - 1)}<=` : ""}${column}<${edge(bin)}`;
}

/** What is worked out from a term is kept for as long as the term is. */
export function cachedByTerm<Key extends Term, Value>(make: (term: Key) => Value): (term: Key) => Value {
  const made = new WeakMap<Key, Value>();
  return (term) => {
    if (!made.has(term)) made.set(term, make(term));
    return made.get(term) as Value;
  };
}
