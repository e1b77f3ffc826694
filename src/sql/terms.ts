// A saved term as SQL: the columns that it needs, and then what it adds to a score.

import { describe } from "../data/checks.ts";
import { inputError } from "../data/errors.ts";
import { parseNumber } from "../features/cells.ts";
import { curvaturesOf } from "../features/spline-basis.ts";
import {
  type CategoryTerm,
  type ColumnTerm,
  factorsOf,
  type NumericTerm,
  type SplineTerm,
  type Term,
  termName,
  type VectorTerm,
  widthOf,
} from "../features/terms.ts";
import { formsOf, lowerAscii } from "./dialects.ts";
import { byKey, byRange } from "./expressions.ts";
import { GAP_MARKS, searchLevels } from "./levels.ts";
import type { Query } from "./query.ts";

export interface Reading {
  query: Query;
  /** The user's own marks for a gap. */
  missing: string[];
  strict: boolean;
  refusesUnseen: boolean;
  /** Whether each entry of a vector can have a column, and so be taken out once for all classes. */
  hasRoom: boolean;
  /** A smaller cell adds nothing to a score, whichever weight it meets. */
  negligible: number;
}

/** One feature of a row, whose value is the product of `factors`. It is the `first`, plus code × stride for each choice. */
export interface Part {
  first: number;
  factors: string[];
  /** A code runs from 0 to below `count`. Where it is NULL, the row has no such feature. */
  choices: { code: string; count: number; stride: number }[];
}

const single = (first: number, value: string): Part => ({ first, factors: [value], choices: [] });
const oneOf = (count: number, code: string): Part => ({
  first: 0,
  factors: [],
  choices: [{ code, count, stride: 1 }],
});
const placeOf = (column: string): string => `column ${describe(column)}`;

export function refuseInexpressible(term: Term): void {
  for (const { kind } of factorsOf(term)) {
    if (kind !== "text" && kind !== "hashed") continue;
    const problem = `SQL cannot express the term ${describe(termName(term))}`;
    throw inputError(RangeError, "model", problem, { advice: "Fit without it, or score in JavaScript" });
  }
}

/** The term's features count from 0. */
export function partsOf(term: Term, reading: Reading): Part[] {
  let parts: Part[] = [{ first: 0, factors: [], choices: [] }];
  let stride = 1;
  for (const factor of factorsOf(term)) {
    const lefts = parts;
    parts = columnParts(factor, reading, factor === term).flatMap(({ first, factors, choices }) =>
      lefts.map((left) => ({
        first: left.first + stride * first,
        factors: [...left.factors, ...factors],
        choices: [...left.choices, ...choices.map((choice) => ({ ...choice, stride }))],
      })),
    );
    stride *= widthOf(factor);
  }
  return parts;
}

/** The part's feature times its weight, unless that is always 0. */
export function weigh(
  { dialect }: Query,
  { first, factors, choices }: Part,
  weights: Float64Array,
): string[] {
  let offsets = [0];
  for (const { count, stride } of choices)
    offsets = Array.from({ length: count }, (_, code) =>
      offsets.map((offset) => offset + code * stride),
    ).flat();
  const entries = offsets
    .filter((offset) => weights[first + offset] !== 0)
    .map((offset): [string, string] => [`${offset}`, dialect.number(weights[first + offset])]);
  if (entries.length === 0) return [];
  const index = choices.map(({ code, stride }) => (stride === 1 ? code : `${stride} * ${code}`)).join(" + ");
  return [[index ? `coalesce(${byKey(index, entries)}, 0)` : entries[0][1], ...factors].join(" * ")];
}

function columnParts(term: ColumnTerm, reading: Reading, isAlone: boolean): Part[] {
  if (term.kind === "category") return [oneOf(widthOf(term), levelCode(term, reading, isAlone))];
  if (term.kind === "vector") return vectorParts(term, reading);
  return numericParts(term as NumericTerm, reading);
}

function levelCode(term: CategoryTerm, reading: Reading, isAlone: boolean): string {
  const { query } = reading;
  const { column, levels, baseline } = term;
  const codes = new Map(levels.map((level, code) => [level, code]));
  if (baseline !== undefined) codes.set(baseline, -1);
  const { text, lookups, isGap } = searchLevels(query, column, codes, reading.missing);
  const refusal = query.refuse(placeOf(column), "one of the model's levels", text, "INTEGER");
  // An unseen level would pass for the reference.
  const unknown =
    reading.strict || reading.refusesUnseen || (isAlone && baseline !== undefined) ? refusal : -1;
  const unseen = term.hasOther ? levels.length : term.isClosed ? refusal : unknown;
  const gap = codes.get("") ?? unknown;
  const otherwise = gap === unseen ? gap : `CASE WHEN ${isGap} THEN ${gap} ELSE ${unseen} END`;
  const code = lookups.length > 0 ? `coalesce(${lookups.join(", ")}, ${otherwise})` : otherwise;
  return query.define("features", `NULLIF(${code}, -1)`, "scores");
}

/** A number for the step "features" and up to "scores". It is NULL for a gap, if the model `takesGaps`. */
export function readNumber(column: string, reading: Reading, takesGaps: boolean): string {
  const { query, missing } = reading;
  const { dialect } = query;
  const cell = query.source(column);
  const refuse = (got: string): string => query.refuse(placeOf(column), "a number", got, "DOUBLE PRECISION");
  const marks = [...GAP_MARKS, ...missing.map(lowerAscii)];
  const isGap = query.isAmong(`lower(trim(coalesce(CAST(${cell} AS TEXT), '')))`, marks);
  const given = query.define("cells", dialect.readNumber(cell, isGap, refuse(cell)), "keys");
  const gapNumbers = missing
    .map(parseNumber)
    .filter(Number.isFinite)
    .flatMap((mark) => formsOf(dialect, mark));
  const usable = withoutUnderflow(given, reading);
  const number =
    gapNumbers.length > 0 ? `CASE WHEN NOT ${dialect.isAmong(given, gapNumbers)} THEN ${usable} END` : usable;
  return query.define("keys", takesGaps ? number : `coalesce(${number}, ${refuse(given)})`, "scores");
}

function withoutUnderflow(number: string, { query, negligible }: Reading): string {
  if (!query.dialect.failsAtUnderflow) return number;
  return `CASE WHEN abs(${number}) < ${query.dialect.number(negligible)} THEN 0 ELSE ${number} END`;
}

function numericParts(term: NumericTerm, reading: Reading): Part[] {
  const { query } = reading;
  const { median, filled } = term;
  const takesGaps = median !== undefined && (!!filled || !reading.strict);
  const given = readNumber(term.column, reading, takesGaps);
  const gap = filled ? [single(widthOf(term) - 1, `CASE WHEN ${given} IS NULL THEN 1 ELSE 0 END`)] : [];
  // A cell that lies on an edge must not fall below it by a bit.
  const edge = (value: number): string =>
    formsOf(query.dialect, value).reduce((read, exact) => `min(${read}, ${exact})`);
  const fill = term.kind === "bins" ? edge : query.dialect.number;
  const number = takesGaps ? `coalesce(${given}, ${fill(median)})` : given;
  if (term.kind === "number") return [single(0, number), ...gap];
  if (term.kind === "spline") {
    const basis = splineBasis(term, query, number).map((own) => query.define("features", own, "scores"));
    return [...basis.map((value, feature) => single(feature, value)), ...gap];
  }
  const codes = Array.from({ length: term.edges.length + Number(!term.hasBaseline) }, (_, code) => `${code}`);
  const code = byRange(number, term.edges.map(edge), term.hasBaseline ? ["NULL", ...codes] : codes);
  return [oneOf(codes.length, query.define("features", code, "scores")), ...gap];
}

/** Between two knots, each feature is a cubic in the share t of the way. Past the outer ones it is its tangent. */
function splineBasis({ knots }: SplineTerm, { dialect: { number } }: Query, x: string): string[] {
  const last = knots.length - 1;
  return curvaturesOf(knots).map((curvatures, feature) => {
    const cubics = knots.slice(0, last).map((knot, left) => {
      const scale = ((knots[left + 1] - knot) / (knots[last] - knots[0])) ** 2 / 6;
      const [before, after] = [curvatures[left] * scale, curvatures[left + 1] * scale];
      const [start, end] = [Number(left === feature + 1), Number(left === feature)];
      return [start, end - start - 2 * before - after, 3 * before, after - before];
    });
    const [, slope, square, cube] = cubics[last - 1];
    const tangent = [Number(feature === last - 1), slope + 2 * square + 3 * cube];
    const pieces = [cubics[0].slice(0, 2), ...cubics, tangent].map((coefficients, piece) => {
      const left = Math.min(Math.max(piece - 1, 0), last - 1);
      const t = `(${x} - ${number(knots[Math.max(piece - 1, 0)])}) / ${number(knots[left + 1] - knots[left])}`;
      return coefficients.map(number).reduceRight((higher, own) => `${own} + ${t} * (${higher})`);
    });
    return byRange(x, knots.map(number), pieces);
  });
}

function vectorParts({ column, length, filled }: VectorTerm, reading: Reading): Part[] {
  const { query, strict, hasRoom } = reading;
  const { dialect } = query;
  const given = query.define("cells", dialect.readVector(query.source(column)), filled ? "scores" : "keys");
  const whole = filled || !strict ? `coalesce(${given}, ${dialect.zeros(length)})` : given;
  const refusal = query.refuse(placeOf(column), `a list of ${length} numbers`, given, "INTEGER");
  // A refusal cannot have the type of a list, so it stands in the condition.
  const check = `CASE WHEN ${dialect.isVector(whole, length)} THEN 1 ELSE ${refusal} END`;
  const vector = query.define(
    "keys",
    `CASE WHEN ${check} = 1 THEN ${whole} END`,
    hasRoom ? "features" : "scores",
  );
  const parts = Array.from({ length }, (_, index) => {
    const entry = dialect.entry(vector, index);
    return single(
      index,
      hasRoom ? query.define("features", withoutUnderflow(entry, reading), "scores") : entry,
    );
  });
  return filled ? [...parts, single(length, `CASE WHEN ${given} IS NULL THEN 1 ELSE 0 END`)] : parts;
}
