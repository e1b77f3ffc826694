// The options that treat columns apart: `penaltyFactor`, `bounds` and `standardize`.

import { checkNumber, describe, isList, isRecord, outOfRange, wrongKind } from "../data/checks.ts";
import { type Argument, at, inputError } from "../data/errors.ts";
import { type Moments, standardDeviations } from "../data/moments.ts";
import { type Encoding, featureNamesOf } from "../features/encoding.ts";
import { hasGapIndicator, termName, widthOf } from "../features/terms.ts";
import type { PenaltyTerms } from "../solver/problem.ts";

export type Interval = readonly [lower: number, upper: number] | readonly number[];
/** One for each feature, or for those of the columns, terms or features that are named. */
export type ByFeature<Value> = ArrayLike<Value> | Readonly<Record<string, Value>>;

export type ColumnTerms = Pick<PenaltyTerms, "factors" | "bounds">;

interface ColumnOptions {
  penaltyFactor?: ByFeature<number>;
  bounds?: ByFeature<Interval> | Interval;
}

interface Features {
  columnCount: number;
  encoding: Encoding | undefined;
  classes: readonly unknown[];
}

export function checkPenaltyFactor(name: string, value: unknown): ByFeature<number> {
  const isValid = (factor: number): boolean => factor >= 0 && factor < Infinity;
  return checkByFeature(name, value, (place, factor) =>
    checkNumber(place, factor, "a finite number of at least 0", isValid),
  );
}

export function checkBounds(name: string, value: unknown): ColumnOptions["bounds"] {
  return isOneInterval(value) ? checkInterval(name, value) : checkByFeature(name, value, checkInterval);
}

function isOneInterval(value: unknown): value is Interval {
  return isList(value) && typeof value[0] === "number";
}

function checkInterval(place: Argument, value: unknown): Interval {
  if (!isList(value) || value.length !== 2) throw wrongKind(place, "[lower, upper]", value);
  const lower = checkNumber(
    place,
    value[0],
    "a lower bound: a number, or -Infinity",
    (bound) => bound < Infinity,
  );
  const upper = checkNumber(
    place,
    value[1],
    "an upper bound: a number, or Infinity",
    (bound) => bound > -Infinity,
  );
  if (lower > upper) throw outOfRange(place, `an upper bound of at least the lower one, ${lower}`, upper);
  return [lower + 0, upper + 0];
}

/** Returns a copy. */
function checkByFeature<Value>(
  name: string,
  value: unknown,
  check: (place: Argument, entry: unknown) => Value,
): ByFeature<Value> {
  if (isList(value)) return Array.from(value, (entry, column) => check(at(name, { column }), entry));
  if (!isRecord(value))
    throw wrongKind(name, "a list with an entry for each feature, or an object by name", value);
  const entries = value instanceof Map ? [...value] : Object.entries(value);
  return Object.fromEntries(entries.map(([column, entry]) => [column, check(at(name, { column }), entry)]));
}

/** For each of the user's features, before any standardizing. */
export function readColumnTerms({ penaltyFactor, bounds }: ColumnOptions, features: Features): ColumnTerms {
  const terms: ColumnTerms = {};
  const fill = (value: number): Float64Array => new Float64Array(features.columnCount).fill(value);
  if (penaltyFactor) {
    const factors = fill(1);
    forEachFeature("penaltyFactor", penaltyFactor, features, (feature, factor) => {
      factors[feature] = factor;
    });
    terms.factors = { l1: factors, l2: factors };
  }
  if (bounds) {
    const [lower, upper] = isOneInterval(bounds) ? bounds.map(fill) : [fill(-Infinity), fill(Infinity)];
    if (!isOneInterval(bounds))
      forEachFeature("bounds", bounds, features, (feature, interval) => {
        [lower[feature], upper[feature]] = interval;
      });
    if (lower.some(Number.isFinite) || upper.some(Number.isFinite)) terms.bounds = { lower, upper };
  }
  checkBoundsMatter(terms, features.classes.length);
  return terms;
}

/** A feature's own name comes before its term's, and that before its column's. Only its own covers a number's gaps. */
function forEachFeature<Value>(
  name: string,
  given: ByFeature<Value>,
  features: Features,
  use: (feature: number, value: Value) => void,
): void {
  const { columnCount, encoding } = features;
  if (isList(given)) {
    if (given.length !== columnCount)
      throw outOfRange(name, `${columnCount} entries, one per feature`, given.length);
    for (let feature = 0; feature < columnCount; feature++) use(feature, given[feature] as Value);
    return;
  }
  const byName = new Map(Object.entries(given as Record<string, Value>));
  const unused = new Set(byName.keys());
  const { terms = [], starts = [] } = encoding ?? {};
  for (const [index, term] of terms.entries()) {
    const end = starts[index] + widthOf(term) - Number(hasGapIndicator(term));
    for (const key of term.kind === "interaction" ? [termName(term)] : [term.column, termName(term)]) {
      if (!byName.has(key)) continue;
      for (let feature = starts[index]; feature < end; feature++) use(feature, byName.get(key) as Value);
      unused.delete(key);
    }
  }
  // A hashed column has too many features to name without need.
  const names = unused.size > 0 ? featureNamesOf(encoding, columnCount) : [];
  const own = new Set(unused);
  for (const [feature, key] of names.entries()) {
    if (own.has(key)) use(feature, byName.get(key) as Value);
    unused.delete(key);
  }
  for (const stray of unused)
    throw outOfRange(
      name,
      `names of columns or features, such as ${names.slice(0, 10).map(describe).join(", ")}`,
      stray,
    );
}

/** With more than two classes, only the penalty ties down the level of a column's weights, and so gives bounds a meaning. */
export function checkBoundsMatter({ factors, bounds }: ColumnTerms, classCount: number, C = 1): void {
  if (!bounds || classCount === 2) return;
  const isLoose = (lower: number, column: number): boolean =>
    (lower > -Infinity || bounds.upper[column] < Infinity) && factors?.l2[column] === 0;
  const column = bounds.lower.findIndex(isLoose);
  if (column < 0 && C < Infinity) return;
  throw inputError(
    RangeError,
    column < 0 ? "bounds" : at("bounds", { column }),
    `expected ${column < 0 ? "a finite C" : "a penaltyFactor above 0"}: without a penalty, more than two classes determine only the differences between their coefficients`,
  );
}

/** The terms for a penalty on weight × standard deviation. A constant column has none. */
export function standardize(terms: ColumnTerms, moments: Moments): ColumnTerms {
  const deviations = standardDeviations(moments);
  const l1 = deviations.map((deviation, column) => (terms.factors?.l1[column] ?? 1) * deviation);
  const l2 = deviations.map((deviation, column) => (terms.factors?.l2[column] ?? 1) * deviation * deviation);
  return { ...terms, factors: { l1, l2 } };
}

/**
 * Gives a constant column that adds nothing to the model the weight nearest 0, which standardized terms leave
 * undetermined. Where the column is 0 once centred, any penalty makes Newton's method do that, and keeps the
 * objective smooth.
 */
export function holdConstants(
  terms: ColumnTerms,
  moments: Moments,
  { fitIntercept, solver }: { fitIntercept: boolean; solver: string },
): ColumnTerms {
  const { means, sumsOfSquares } = moments;
  const copy = (line: Float64Array | undefined, usual: number): Float64Array =>
    line?.slice() ?? means.map(() => usual);
  const factors = { l1: copy(terms.factors?.l1, 1), l2: copy(terms.factors?.l2, 1) };
  const bounds = { lower: copy(terms.bounds?.lower, -Infinity), upper: copy(terms.bounds?.upper, Infinity) };
  let isBounded = terms.bounds !== undefined;
  for (const [column, mean] of means.entries()) {
    if (sumsOfSquares[column] > 0 || (mean !== 0 && !fitIntercept)) continue;
    const nearest = Math.min(bounds.upper[column], Math.max(bounds.lower[column], 0));
    if (mean === 0 && nearest === 0 && solver === "auto") [factors.l1[column], factors.l2[column]] = [1, 1];
    else [bounds.lower[column], bounds.upper[column], isBounded] = [nearest, nearest, true];
  }
  return { factors, bounds: isBounded ? bounds : undefined };
}
