// Choosing columns, and reading the labels in the target column.

import { describe } from "../data/checks.ts";
import { at, inputError } from "../data/errors.ts";
import { listLabels } from "../data/labels.ts";
import { type DecimalMark, readCell } from "./cells.ts";

/** The index of the column that `wanted` names, or else numbers from 1. `argument` words the error. */
export function findColumn(argument: string, wanted: string, names: readonly string[]): number {
  const named = names.indexOf(wanted.trim());
  if (named >= 0) return named;
  if (/^[1-9]\d*$/.test(wanted) && Number(wanted) <= names.length) return Number(wanted) - 1;
  const near = names.find((name) => name.toLowerCase() === wanted.trim().toLowerCase());
  const advice = near
    ? `Did you mean ${describe(near)}?`
    : `Give a number from 1 to ${names.length}, or one of ${listLabels(names)}`;
  throw inputError(RangeError, argument, `there is no column ${describe(wanted)}`, { advice });
}

/** Without a wish, the target is the last column. */
export function findTarget(wanted: string | undefined, names: readonly string[]): number {
  return wanted === undefined ? names.length - 1 : findColumn("--target", wanted, names);
}

/** Labels are numbers if all of `texts` are, so that 1, +1 and 1.0 are one class. Otherwise they stay text. */
export function readLabels(texts: readonly string[], mark?: DecimalMark): number[] | string[] {
  const cells = texts.map((text) => readCell(text, mark ?? ".", () => at("label")));
  // Digits past 2⁵³ would be lost, and classes with them.
  const isExact = (cell: unknown): cell is number =>
    typeof cell === "number" && Math.abs(cell) <= Number.MAX_SAFE_INTEGER;
  return cells.every(isExact) ? cells : [...texts];
}
