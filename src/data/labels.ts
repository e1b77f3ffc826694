// Labels of any kind, as sorted classes and one small integer code a row.

import { checkList, describe, outOfRange, type TypedArray, wrongKind } from "./checks.ts";
import { type Argument, at, type Hint, inputError } from "./errors.ts";
import type { Foreign } from "./foreign.ts";
import { copyNumbers } from "./numbers.ts";

export type Label = number | string | boolean;
export type Labels<L extends Label = Label> = ArrayLike<L> | (L extends number ? TypedArray : never);
/** What a model takes as `y`: labels, or one column of them from another library. */
export type LabelSource<L extends Label = Label> = Labels<L> | Foreign;

export interface EncodedLabels<L extends Label = Label> {
  /** Sorted: numbers by value, strings by code unit, false before true. */
  classes: L[];
  /** Each row's index into `classes`. */
  codes: Uint16Array;
}

export const MAX_CLASSES = 4096;
const SLOTS = 256;
const BLOCK_ROWS = 2048;

export function compareLabels(left: Label, right: Label): number {
  return left < right ? -1 : left > right ? 1 : 0;
}

/** Checks one label. 64-bit integers, as in a BigInt64Array, become numbers. */
export function checkLabel(argument: Argument, value: unknown): Label {
  if (typeof value === "string" || typeof value === "boolean") return value;
  if (typeof value === "bigint" && Number.isSafeInteger(Number(value))) return Number(value);
  if (typeof value !== "number") throw wrongKind(argument, "a number, string or boolean label", value);
  if (!Number.isFinite(value)) throw outOfRange(argument, "a finite label", value);
  return value + 0; // −0 becomes 0
}

/** Checks that every label is present and of one kind, and encodes them. */
export function encodeLabels<L extends Label>(
  argument: Argument,
  y: Labels<L>,
  rowCount?: number,
): EncodedLabels<L> {
  const labels = checkList(argument, y, rowCount);
  const found: Label[] = [];
  const codeOf = new Map<unknown, number>();

  const lookUp = (value: unknown, row: number): number => {
    const known = codeOf.get(value);
    if (known !== undefined) return known;
    const label = checkLabel(at(argument, { row }), value);
    if (found.length > 0 && typeof label !== typeof found[0]) {
      throw wrongKind(at(argument, { row }), `a ${typeof found[0]}, like the labels before it`, value);
    }
    if (found.length === MAX_CLASSES && !codeOf.has(label)) throw tooManyClasses(argument, label);
    const code = codeOf.get(label) ?? found.push(label) - 1;
    codeOf.set(label, code).set(value, code);
    return code;
  };

  const codes = codeByFirstSight(labels, lookUp);
  const classes = found.toSorted(compareLabels);
  if (classes.some((label, index) => label !== found[index])) {
    const sortedCode = new Uint16Array(classes.length);
    for (const [index, label] of classes.entries()) sortedCode[codeOf.get(label) as number] = index;
    recode(codes, sortedCode);
  }
  return { classes: classes as L[], codes };
}

/** Encodes labels against classes that are already known, and refuses any other. */
export function encodeAgainst(
  argument: Argument,
  y: Labels,
  classes: readonly Label[],
  rowCount?: number,
): Uint16Array {
  // The tables for many labels would take longer than learning from one event.
  const lone = rowCount === 1 && y.length === 1 ? classes.indexOf(y[0] as Label) : -1;
  if (lone >= 0) return new Uint16Array(1).fill(lone);
  const own = encodeLabels(argument, y, rowCount);
  const indexOf = new Map(classes.map((label, index) => [label, index]));
  const knownCode = Uint16Array.from(own.classes, (label, code) => {
    const index = indexOf.get(label);
    if (index !== undefined) return index;
    throw outOfRange(at(argument, { row: own.codes.indexOf(code) }), `one of ${listLabels(classes)}`, label);
  });
  recode(own.codes, knownCode);
  return own.codes;
}

const SOFT_LABELS: Hint = {
  code: "soft-labels",
  advice:
    "For probabilities or proportions, pass trials: 1. For counts, pass the successes as y, and their trials",
};

/** Numbers from 0 to 1, of which some have fractions, are probabilities and not classes. */
export function refuseSoftLabels(labels: readonly Label[]): void {
  const fraction = labels.find((label) => !Number.isInteger(label));
  if (
    fraction !== undefined &&
    labels.every((label) => typeof label === "number" && label >= 0 && label <= 1)
  )
    throw outOfRange("y", "class labels", fraction, SOFT_LABELS);
}

export function tooManyClasses(argument: Argument, example: Label): RangeError {
  if (typeof example === "number" && example > 0 && example < 1)
    return outOfRange(argument, "class labels", example, SOFT_LABELS);
  const cause = typeof example === "number" ? ": it looks continuous, and this is a classifier" : "";
  return inputError(RangeError, argument, `expected at most ${MAX_CLASSES} classes, got more${cause}`);
}

export function checkTwoClasses(option: string, classCount: number): void {
  if (classCount > 2)
    throw inputError(RangeError, option, `expected two classes, for it to have a meaning, got ${classCount}`);
}

/** With a `positive` label, there are two classes, and it is the second. */
export function putPositiveLast<L extends Label>(classes: L[], positive: Label | undefined): L[] {
  if (positive === undefined) return classes;
  if (classes.length !== 2) throw outOfRange("positive", "two classes, of which to be one", classes.length);
  if (!classes.includes(positive as L))
    throw outOfRange("positive", `one of ${listLabels(classes)}`, positive);
  return classes[1] === positive ? classes : classes.toReversed();
}

/** Registered, because a model may come from `require` and a metric from `import`. */
const COLUMN_ORDER = Symbol.for("logit-wasm.classes");

/** Metrics take columns to be in sorted order, so scores in any other carry theirs, out of sight. */
export function markColumnOrder<Scores extends object>(scores: Scores, classes: readonly Label[]): Scores {
  return classes[0] > classes[1] ? Object.defineProperty(scores, COLUMN_ORDER, { value: classes }) : scores;
}

export function columnOrderOf(scores: unknown): Label[] | undefined {
  return (scores as { [COLUMN_ORDER]?: Label[] } | undefined)?.[COLUMN_ORDER];
}

export function listLabels(classes: readonly Label[]): string {
  return classes.slice(0, 10).map(describe).join(", ") + (classes.length > 10 ? ", …" : "");
}

// Most labels are small integers, for which a table by their low bits is several times faster than a Map.
// A loop that has met many kinds of list is slow on all of them, so numbers pass through one kind.
function codeByFirstSight(
  labels: ArrayLike<unknown>,
  lookUp: (value: unknown, row: number) => number,
): Uint16Array {
  const codes = new Uint16Array(labels.length);
  const slotLabels = new Float64Array(SLOTS).fill(Number.NaN);
  const slotCodes = new Uint16Array(SLOTS);
  const block = new Float64Array(Math.min(labels.length, BLOCK_ROWS));
  for (let first = 0; first < codes.length; first += BLOCK_ROWS) {
    const count = Math.min(BLOCK_ROWS, codes.length - first);
    if (typeof labels[0] !== "number" || !copyNumbers(labels, first, count, block)) {
      for (let row = first; row < first + count; row++) codes[row] = lookUp(labels[row], row);
      continue;
    }
    const blockCodes = codes.subarray(first, first + count);
    for (let at = 0; ; at++) {
      at = codeKnown(block, at, slotLabels, slotCodes, blockCodes);
      if (at === count) break;
      const slot = block[at] & (SLOTS - 1);
      slotCodes[slot] = blockCodes[at] = lookUp(block[at], first + at);
      slotLabels[slot] = block[at];
    }
  }
  return codes;
}

/** Codes labels from `at` on, and returns the place of the first that the table lacks. */
function codeKnown(
  labels: Float64Array,
  at: number,
  slotLabels: Float64Array,
  slotCodes: Uint16Array,
  codes: Uint16Array,
): number {
  for (; at < codes.length; at++) {
    const label = labels[at];
    const slot = label & (SLOTS - 1);
    if (slotLabels[slot] !== label) break;
    codes[at] = slotCodes[slot];
  }
  return at;
}

function recode(codes: Uint16Array, newCode: Uint16Array): void {
  for (let row = 0; row < codes.length; row++) codes[row] = newCode[codes[row]];
}

/** The place of the first highest of the `size` values from `start`. */
export function highest(values: ArrayLike<number>, start = 0, size = values.length): number {
  let best = 0;
  for (let code = 1; code < size; code++) if (values[start + code] > values[start + best]) best = code;
  return best;
}

/** The class that a row's probabilities predict. */
export function predictedCode(
  probabilities: ArrayLike<number>,
  threshold: number,
  start = 0,
  size = probabilities.length,
): number {
  return size === 2 ? +(probabilities[start + 1] >= threshold) : highest(probabilities, start, size);
}
