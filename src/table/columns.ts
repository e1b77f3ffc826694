// Choosing columns, and reading the labels in the target column.

import { describe, wrongKind } from "../data/checks.ts";
import { inputError } from "../data/errors.ts";
import { listLabels } from "../data/labels.ts";
import { isCode, numberIn } from "./cells.ts";
import type { DecimalMark } from "./options.ts";

/** Finds a name as it is written; or else in another letter case, if only one fits. Otherwise −1. */
export function columnFinder(names: readonly string[]): (wanted: string) => number {
  const exact = new Map(names.map((name, column) => [name, column]));
  const folded = new Map<string, number>();
  const fold = (name: string): string => name.normalize().toLowerCase();
  for (const [column, name] of names.entries()) folded.set(fold(name), folded.has(fold(name)) ? -1 : column);
  return (wanted) => exact.get(wanted) ?? folded.get(fold(wanted)) ?? -1;
}

/** The index of the column that `wanted` names, or else numbers from 1. `argument` words the error. */
export function findColumn(argument: string, wanted: string, names: readonly string[]): number {
  if (typeof wanted !== "string") throw wrongKind(argument, "the name of a column", wanted);
  const named = names.includes(wanted) ? names.indexOf(wanted) : columnFinder(names)(wanted.trim());
  if (named >= 0) return named;
  if (/^[1-9]\d*$/.test(wanted) && Number(wanted) <= names.length) return Number(wanted) - 1;
  const advice = `Give a number from 1 to ${names.length}, or one of ${listLabels(names)}`;
  throw inputError(RangeError, argument, `there is no column ${describe(wanted)}`, { advice });
}

/** Each of `lists` is one column, or several with commas between them. */
export function findColumnList(
  argument: string,
  lists: readonly string[] | undefined,
  names: readonly string[],
): number[] {
  if (!lists) return [];
  const find = columnFinder(names);
  const wanted = lists.flatMap((list) =>
    find(list) >= 0 ? [list] : list.split(",").map((name) => name.trim()),
  );
  return [
    ...new Set(wanted.map((name) => (find(name) >= 0 ? find(name) : findColumn(argument, name, names)))),
  ];
}

/** Labels are numbers if all of `texts` are, so that 1, +1 and 1.0 are one class. Codes such as 01 stay text. */
export function readLabels(texts: readonly string[], mark?: DecimalMark): number[] | string[] {
  const numbers = texts.map((text) => numberIn(text, mark ?? "."));
  // Digits past 2⁵³ would be lost, and classes with them.
  if (!numbers.every((number) => Math.abs(number) <= Number.MAX_SAFE_INTEGER)) return [...texts];
  return texts.some(isCode) && new Set(numbers).size === texts.length ? [...texts] : numbers;
}
