// The terms that cut a column of numbers at its quantiles.

import { checkInteger, checkKeys, wrongKind } from "../../data/checks.ts";
import { at, inputError } from "../../data/errors.ts";
import { sum } from "../../data/numbers.ts";
import { range } from "../../data/random.ts";
import { areCounts } from "../../data/weights.ts";
import { type Cells, numberOf } from "../cells.ts";
import { NumberSample } from "../median.ts";
import { checkRising, checkText } from "../saved.ts";
import type { ColumnSpec } from "../spec.ts";
import { countUpTo } from "../spline-basis.ts";
import { type BatchRows, type MedianLimits, RowCount, type Survey } from "../survey.ts";
import { type BinsTerm, MAX_KNOTS, MAX_LEVELS, type SplineTerm } from "../terms.ts";

export interface SplineOptions {
  /** The number of features. Default 4. */
  df?: number;
}

export interface BinsOptions {
  /** Bins of equal size. Default 5. */
  count?: number;
  /** The numbers at which a new bin begins, in place of `count`. */
  edges?: ArrayLike<number>;
}

/** A smooth curve: a natural cubic spline with knots at quantiles, which spans what R's `ns` does. */
export function spline(column: string, options: SplineOptions = {}): ColumnSpec {
  checkText("spline, column", column);
  checkKeys("spline options", options, ["df"]);
  const df = checkInteger("spline, df", options.df ?? 4, 1, MAX_KNOTS - 1);
  const shape = (survey: QuantileSurvey): Shape => ({
    kind: "spline",
    knots: [...new Set([survey.least, ...survey.cuts(df), survey.most])],
  });
  return { kind: "spline", column, survey: (limits) => new QuantileSurvey(column, limits, shape) };
}

/** An indicator for each range of the column. */
export function bins(column: string, options: BinsOptions = {}): ColumnSpec {
  checkText("bins, column", column);
  checkKeys("bins options", options, ["count", "edges"]);
  const count = checkInteger("bins, count", options.count ?? 5, 2, MAX_LEVELS);
  const given =
    options.edges === undefined ? undefined : checkRising("bins, edges", options.edges, 1, MAX_LEVELS);
  if (given && options.count !== undefined)
    throw inputError(TypeError, "bins options", "expected count or edges, got both");
  const shape = (survey: QuantileSurvey): Shape => ({ kind: "bins", edges: given ?? survey.edges(count) });
  return { kind: "bins", column, survey: (limits) => new QuantileSurvey(column, limits, shape) };
}

type Shape = Pick<SplineTerm, "kind" | "knots"> | Pick<BinsTerm, "kind" | "edges">;

export class QuantileSurvey implements Survey<SplineTerm | BinsTerm> {
  least = Infinity;
  most = -Infinity;
  readonly #column: string;
  readonly #shape: (survey: QuantileSurvey) => Shape;
  readonly #limits: MedianLimits;
  readonly sample: NumberSample;
  readonly numbers = new RowCount();

  constructor(column: string, limits: MedianLimits, shape: (survey: QuantileSurvey) => Shape) {
    this.#column = column;
    this.#shape = shape;
    this.#limits = limits;
    this.sample = new NumberSample(limits.held);
  }

  add(cells: Cells, { all, weights }: BatchRows): void {
    this.sample.reserve(all);
    for (let row = 0; row < all; row++) {
      const number = numberOf(cells.at(row)) + 0;
      const weight = weights ? weights[row] : 1;
      if (Number.isNaN(number) && !cells.isGap(row))
        throw wrongKind(cells.place(row), "a number", cells.at(row));
      if (Number.isNaN(number) || weight === 0) continue;
      cells.checkSize(row, number);
      this.sample.add(number, weight);
      this.numbers.add(weight);
      this.least = Math.min(this.least, number);
      this.most = Math.max(this.most, number);
    }
  }

  settle(rows: RowCount): SplineTerm | BinsTerm {
    if (this.numbers.all === 0) throw this.#tooFew("numbers, got only gaps");
    const shape = this.#shape(this);
    const filled = rows.gapsBeside(this.numbers);
    return {
      ...shape,
      column: this.#column,
      median: this.sample.median(filled ? Infinity : this.#limits.read),
      filled,
    };
  }

  /** The quantiles that make `count` equal parts. */
  cuts(count: number): number[] {
    if (this.least === this.most)
      throw this.#tooFew(`numbers that differ, to cut them at quantiles, got only ${this.least}`);
    return quantiles(this.sample.values, this.sample.weights, count);
  }

  /** Cuts that leave no bin empty: one on the least number moves up to the next, and ties count once. */
  edges(count: number): number[] {
    const cuts = this.cuts(count);
    const { values } = this.sample;
    const next = values.reduce((low, value) => (value > this.least ? Math.min(low, value) : low), this.most);
    const edges = [...new Set(cuts.map((cut) => (cut > this.least ? cut : next)))].sort((a, b) => a - b);
    const isUsed = new Uint8Array(edges.length + 1);
    isUsed[edges.length] = 1;
    for (const value of values) isUsed[countUpTo(edges, value)] = 1;
    return edges.filter((_, index) => isUsed[index + 1]);
  }

  #tooFew(expected: string): Error {
    return inputError(RangeError, at("X", { column: this.#column }), `expected ${expected}`);
  }
}

/** R's default, type 7. A whole-number weight k is k copies, and other weights are scaled to a mean of 1. */
function quantiles(values: Float64Array, weights: Float64Array | undefined, count: number): number[] {
  const order = weights && range(values.length).sort((left, right) => values[left] - values[right]);
  const sorted = order ? Float64Array.from(order, (index) => values[index]) : values.slice().sort();
  const given = weights ? sum(weights) : values.length;
  const total = !weights || areCounts(weights) ? given : values.length;
  const weightAt = (place: number): number => (order ? weights[order[place]] * (total / given) : 1);
  let [place, before] = [0, 0];
  /** Ranks count from 0, and must not fall from one call to the next. */
  const seek = (rank: number): number => {
    while (place < sorted.length - 1 && before + weightAt(place) <= rank + 0.5) before += weightAt(place++);
    return sorted[place];
  };
  return Array.from({ length: count - 1 }, (_, index) => {
    const rank = ((index + 1) * (total - 1)) / count;
    const lower = seek(Math.floor(rank));
    const held = [place, before];
    const upper = seek(Math.floor(rank) + 1);
    [place, before] = held;
    return Math.min(lower + (rank - Math.floor(rank)) * (upper - lower), upper);
  });
}
