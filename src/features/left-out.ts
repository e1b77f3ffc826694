// What is said about the columns that inference leaves out.

import { describe, listSome } from "../data/checks.ts";
import { inputError, warn } from "../data/errors.ts";
import type { LeftOut } from "./encoding.ts";

/** A loop of fits says each thing once. Past this many, the oldest may be said again. */
const MOST_REMEMBERED = 1000;
const said = new Set<string>();

export function warnOfLeftOut(leftOut: LeftOut[]): void {
  if (leftOut.length === 0) return;
  const problem = `left out ${list(leftOut)}`;
  if (said.has(problem)) return;
  if (said.size === MOST_REMEMBERED) said.clear();
  said.add(problem);
  warn({ problem, advice: adviceOn(leftOut), code: "left-out" });
}

export function refuseLeftOut(argument: string, expected: string, leftOut: LeftOut[]): never {
  const hasDates = leftOut.some(({ reason }) => reason === "date");
  throw inputError(RangeError, argument, `expected ${expected}, got only ${list(leftOut)}`, {
    advice: adviceOn(leftOut),
    ...(!hasDates && { code: "only-identifiers" }),
  });
}

function list(leftOut: LeftOut[]): string {
  return listSome(leftOut, 5, ({ column, reason }) => `${describe(column)} (${reason})`);
}

function adviceOn(leftOut: LeftOut[]): string | undefined {
  const [id, date] = ["identifier", "date"].map((wanted) => {
    const entry = leftOut.find(({ reason }) => reason === wanted);
    return entry && describe(entry.column);
  });
  const advice = [
    id && `To keep ${id}, list category(${id}) or hashed(${id}) in features, or text(${id}) if it is prose`,
    date && `Turn dates into numbers, or list category(${date}) in features`,
  ];
  return advice.filter(Boolean).join(". ") || undefined;
}
