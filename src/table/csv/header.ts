// Whether a first row names the columns or is data. Where the rows below do not tell, there is no guess.

import { isGap, looksNumeric } from "../cells.ts";
import { columnFinder } from "../columns.ts";

type Sign = "word-over-numbers" | "new-level" | "like-the-rest" | undefined;

/** Fewer cells than this say nothing about which values a column can hold. */
const ENOUGH_CELLS = 8;

/** Tells whether a cell is one of the names, in any letter case. */
export function knowing(names: readonly string[]): (cell: string) => boolean {
  const find = columnFinder(names);
  return (cell) => names.length > 0 && find(cell) >= 0;
}

/** `known` are names that a header would have. Gives undefined where the row could be either. */
export function isHeader(
  first: readonly string[],
  rest: readonly string[][],
  known: readonly string[] = [],
): boolean | undefined {
  const isKnown = knowing(known);
  if (new Set(first).size === first.length && first.every(isKnown)) return true;
  if (givesNames(first, known)) return true;
  // A few copies of the row may be the headers of joined files, so they are no sign that it is data.
  const others = rest.filter((cells) => !repeatsHeader(cells, first));
  const below = first.length > 1 && others.length >= 0.75 * rest.length ? others : rest;
  const signs = first.map((cell, column) =>
    signOf(
      cell,
      below.map((cells) => cells[column] ?? "").filter((text) => !isGap(text)),
    ),
  );
  const count = (sign: Sign): number => signs.filter((own) => own === sign).length;
  const [words, newLevels, alike] = [count("word-over-numbers"), count("new-level"), count("like-the-rest")];

  if (first.some((cell, column) => signs[column] !== "like-the-rest" && isKnown(cell))) return true;
  if (countsColumns(first) || namesYears(first, below)) return undefined;
  if (alike === 0) return words > 0 || newLevels > 1 ? true : undefined;
  if (words > alike) return true;
  // One value that never comes again is a rare level if other text in the row does come again.
  const hasKnownLevel = first.some(
    (cell, column) => signs[column] === "like-the-rest" && !looksNumeric(cell),
  );
  return words === 0 && (newLevels === 0 || hasKnownLevel) ? false : undefined;
}

/** Whether a header of these cells gives exactly these names. */
export function givesNames(cells: readonly string[], names: readonly string[]): boolean {
  return (
    !cells.slice(names.length).some(Boolean) &&
    nameColumns(cells, names.length).every((name, column) => name === names[column])
  );
}

/** In any order, since files that were joined may differ in that. Numbers alone may well be data. */
export function repeatsHeader(cells: readonly string[], header: readonly string[]): boolean {
  if (!header.includes(cells[0])) return false;
  const [own, names] = [new Set(cells), new Set(header)];
  return (
    header.every((name) => own.has(name)) &&
    cells.every((cell) => cell === "" || names.has(cell)) &&
    header.some((name) => !isGap(name) && !looksNumeric(name))
  );
}

function signOf(cell: string, column: string[]): Sign {
  if (isGap(cell)) return undefined;
  const isNumeric = 2 * column.filter(looksNumeric).length > column.length;
  if (looksNumeric(cell)) {
    if (isNumeric || column.length === 0) return "like-the-rest";
  } else if (isNumeric) {
    return "word-over-numbers";
  }
  const counts = new Map<string, number>();
  for (const text of column) counts.set(text, (counts.get(text) ?? 0) + 1);
  if (counts.has(cell)) return "like-the-rest";
  const isClosed = column.length >= ENOUGH_CELLS && [...counts.values()].every((count) => count > 1);
  return isClosed ? "new-level" : undefined;
}

/** Names such as pandas gives to unnamed columns, or a run of years. */
function countsColumns(cells: readonly string[]): boolean {
  const names = cells[0] === "" ? cells.slice(1) : cells;
  return names.length > 2 && names.every((name, index) => name === `${Number(names[0]) + index}`);
}

/** Every number in the row is a year, above columns that hold something else. */
function namesYears(first: readonly string[], below: readonly string[][]): boolean {
  const isYear = (cell: string): boolean => /^(1[89]|20)\d\d$/.test(cell);
  const columns = [...first.keys()].filter((column) => looksNumeric(first[column]));
  const holdsYears = (column: number): boolean =>
    2 * below.filter((cells) => isYear(cells[column] ?? "")).length >= below.length;
  return columns.length > 1 && columns.every((column) => isYear(first[column]) && !holdsYears(column));
}

/** Distinct, non-empty names. A column without one is called by its number. */
export function nameColumns(header: readonly string[], width: number): string[] {
  const isQuoted = header.every((name) => name === "" || /^'.*'$/.test(name));
  const given = header.map((name) => (isQuoted ? name.slice(1, -1) : name));
  const written = new Set(given);
  const taken = new Set<string>();
  const copies = new Map<string, number>();
  return Array.from({ length: width }, (_, column) => {
    const base = given[column] || `column${column + 1}`;
    let name = base;
    let copy = copies.get(base) ?? 1;
    while (taken.has(name) || (name !== given[column] && written.has(name))) name = `${base}_${++copy}`;
    copies.set(base, copy);
    taken.add(name);
    return name;
  });
}
