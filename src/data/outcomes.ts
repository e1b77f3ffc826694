// What a fit is told of each row besides X: its label or its successes, its weight and its offset.

import { badNumber, checkList } from "./checks.ts";
import { type Argument, at, type Place } from "./errors.ts";
import type { Foreign } from "./foreign.ts";
import { type EncodedLabels, encodeAgainst, encodeLabels, type Label, type Labels } from "./labels.ts";
import { readList } from "./lists.ts";
import { MAX_MAGNITUDE } from "./matrix.ts";
import { findOutside, toNumbers } from "./numbers.ts";
import { readWeights } from "./weights.ts";

export interface OffsetOptions {
  /** Known log odds, added to the score: one number, or one for each row. For two classes. */
  offset?: number | ArrayLike<number>;
}

export interface RowOptions extends OffsetOptions {
  /** One weight a row. Weight k counts as k copies of the row. */
  sampleWeight?: ArrayLike<number> | Foreign;
  /** `y` counts successes out of this many: one number, or one for each row. With 1, it holds soft labels. */
  trials?: number | ArrayLike<number>;
}

export const ROW_OPTIONS = ["sampleWeight", "trials", "offset"] as const;

export interface Outcomes<L extends Label = Label> extends EncodedLabels<L> {
  /** Sample weight × trials. Default 1. */
  weights?: Float64Array;
  /** With trials, a row's code is its commoner outcome, and this is the share of the other. */
  minority?: Float64Array;
  offsets?: Float64Array;
}

/** `classes` are those that a model has already fixed. */
export function readOutcomes<L extends Label>(
  y: unknown,
  options: RowOptions,
  rowCount: number,
  place: Place = {},
  classes?: L[],
): Outcomes<L> {
  const argument = at("y", place);
  const list = readList(argument, y);
  const trials = readTrials(options, rowCount, place);
  const counted = trials && splitSuccesses(argument, checkList(argument, list, rowCount), trials);
  const labels = (counted?.codes ?? list) as Labels<L>;
  const encoded =
    counted && !classes
      ? { classes: [0, 1] as L[], codes: counted.codes }
      : classes
        ? { classes, codes: encodeAgainst(argument, labels, classes, rowCount) }
        : encodeLabels(argument, labels, rowCount);
  return {
    classes: encoded.classes,
    codes: encoded.codes,
    weights: readRowWeights(options, rowCount, place, trials),
    minority: counted?.minority,
    offsets: readOffsets(options, rowCount, place),
  };
}

/** How many rows each stands for. */
export function readRowWeights(
  options: RowOptions,
  rowCount: number,
  place: Place = {},
  trials = readTrials(options, rowCount, place),
): Float64Array | undefined {
  if (options.sampleWeight === undefined) return options.trials === 1 ? undefined : trials;
  const weights = readWeights(at("sampleWeight", place), options.sampleWeight, rowCount);
  for (let row = 0; trials && row < rowCount; row++) weights[row] *= trials[row];
  return weights;
}

export function readTrials(
  { trials }: RowOptions,
  rowCount: number,
  place: Place = {},
): Float64Array | undefined {
  return readLine(at("trials", place), trials, rowCount, 0, "a finite number of at least 0");
}

export function readOffsets(
  { offset }: OffsetOptions,
  rowCount: number,
  place: Place = {},
): Float64Array | undefined {
  return readLine(at("offset", place), offset, rowCount, -MAX_MAGNITUDE, "finite log odds");
}

/** One number for all rows, or a list of them. */
function readLine(
  argument: Argument,
  value: unknown,
  rowCount: number,
  least: number,
  expected: string,
): Float64Array | undefined {
  if (value === undefined) return undefined;
  const list =
    typeof value === "number" ? undefined : checkList(argument, readList(argument, value), rowCount);
  const numbers = list ? toNumbers(list) : Float64Array.of(value as number);
  const row = findOutside(numbers, least, MAX_MAGNITUDE);
  if (row >= 0)
    throw list ? badNumber(at(argument, { row }), expected, list[row]) : badNumber(argument, expected, value);
  return list ? numbers : new Float64Array(rowCount).fill(numbers[0]);
}

function splitSuccesses(
  argument: Argument,
  list: ArrayLike<unknown>,
  trials: Float64Array,
): Pick<Outcomes, "codes" | "minority"> {
  const minority = toNumbers(list);
  const codes = new Uint16Array(trials.length);
  for (let row = 0; row < trials.length; row++) {
    const successes = minority[row];
    const failures = trials[row] - successes;
    if (!(successes >= 0 && failures >= 0))
      throw badNumber(
        at(argument, { row }),
        `successes from 0 to the row's trials, ${trials[row]}`,
        list[row],
      );
    // Which outcome is commoner cannot be foreseen, so arithmetic picks it, and not a branch.
    const code = +(successes > failures);
    codes[row] = code;
    minority[row] = (code * failures + (1 - code) * successes) / (trials[row] || 1);
  }
  return { codes, minority: findOutside(minority, 0, 0) < 0 ? undefined : minority };
}

/** The rows with a minority as two entries each: all rows' commoner outcomes, and then their others. */
export function splitOutcomes({
  codes,
  weights,
  minority,
}: Omit<Outcomes, "classes">): Pick<Outcomes, "codes" | "weights"> {
  if (!minority) return { codes, weights };
  const { length } = codes;
  const split = { codes: new Uint16Array(2 * length), weights: new Float64Array(2 * length) };
  for (let row = 0; row < length; row++) {
    const weight = weights?.[row] ?? 1;
    // The share was a quotient, and whole counts must come back whole.
    const rough = weight * minority[row];
    const other =
      Math.abs(rough - Math.round(rough)) <= 4 * Number.EPSILON * rough ? Math.round(rough) : rough;
    [split.codes[row], split.codes[length + row]] = [codes[row], 1 - codes[row]];
    [split.weights[row], split.weights[length + row]] = [weight - other, other];
  }
  return split;
}

/** The reverse, for other weights on the entries. */
export function joinOutcomes(
  codes: Uint16Array,
  split: Float64Array,
): Pick<Outcomes, "codes" | "weights" | "minority"> {
  const { length } = codes;
  if (split.length === length) return { codes, weights: split };
  const joined = {
    codes: codes.slice(),
    weights: new Float64Array(length),
    minority: new Float64Array(length),
  };
  for (let row = 0; row < length; row++) {
    const [own, other] = [split[row], split[length + row]];
    if (other > own) joined.codes[row] = 1 - codes[row];
    joined.weights[row] = own + other;
    joined.minority[row] = Math.min(own, other) / (own + other || 1);
  }
  return joined;
}
