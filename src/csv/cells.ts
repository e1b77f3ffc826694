// What the text of a cell stands for: a number in the file's notation, a gap, or a word.

import { inputError, type Place } from "../data/errors.ts";
import { isMissingMark, parseNumber } from "../features/cells.ts";
import type { Row } from "./rows.ts";

export type Cell = number | string | null;
export type DecimalMark = "." | ",";

// Thousands may be set off by the other mark, by an apostrophe or by any kind of space.
const WITH_POINT = /^[+-]?(?:[1-9]\d{0,2}(?:[,'’\s]\d{3})+(?:\.\d*)?)$/;
const WITH_COMMA = /^[+-]?(?:(?:[1-9]\d{0,2}(?:[.'’\s]\d{3})+)(?:,\d*)?|\d*,\d+(?:e[+-]?\d+)?)$/i;
/** A thousand and more in one notation, and a little over one in the other. */
const EITHER = /^[+-]?[1-9]\d{0,2}[.,]\d{3}$/;

function readNumber(text: string, mark: DecimalMark): number {
  const signed = text[0] === "−" ? `-${text.slice(1)}` : text;
  if (mark === ",") {
    if (WITH_COMMA.test(signed)) return parseNumber(signed.replace(/[.'’\s]/g, "").replace(",", "."));
  } else if (WITH_POINT.test(signed)) {
    return parseNumber(signed.replace(/[,'’\s]/g, ""));
  }
  return parseNumber(signed);
}

/** NaN for a gap or a word. Without a `mark`, both notations are read. */
export function numberIn(text: string, mark?: DecimalMark): number {
  const number = readNumber(text, mark ?? ".");
  return Number.isNaN(number) && !mark ? readNumber(text, ",") : number;
}

/** Whether the text is a number in either notation. */
export function looksNumeric(text: string): boolean {
  return !Number.isNaN(numberIn(text));
}

export function isGap(text: string): boolean {
  return text === "" || isMissingMark(text);
}

/** For each mark, the columns with a number in which it can only set off decimals. */
export type MarksShown = Record<DecimalMark, number[]>;

export function findMarksShown(rows: readonly Row[]): MarksShown {
  const [points, commas] = [new Set<number>(), new Set<number>()];
  for (const { cells } of rows) {
    for (const [column, cell] of cells.entries()) {
      if (!/[.,]/.test(cell) || EITHER.test(cell)) continue;
      if (!Number.isNaN(readNumber(cell, "."))) points.add(column);
      else if (!Number.isNaN(readNumber(cell, ","))) commas.add(column);
    }
  }
  return { ".": [...points], ",": [...commas] };
}

/** The mark that the columns show, if they show one and not the other. */
export function soleMark(shown: MarksShown, counts = (_column: number) => true): DecimalMark | undefined {
  const marks = ([".", ","] as const).filter((mark) => shown[mark].some(counts));
  return marks.length === 1 ? marks[0] : undefined;
}

/** Semicolons are what spreadsheets write where a point marks thousands, so there 1.234 is as unclear as 1,234. */
export function refuseUnclearPoints(rows: readonly Row[], source: string): void {
  for (const { cells, line } of rows) {
    const unclear = cells.find((cell) => cell.includes(".") && EITHER.test(cell));
    if (unclear) throw unclearMark({ source, line }, unclear);
  }
}

function unclearMark(place: Place, text: string): Error {
  const problem = `the ${text.includes(",") ? "comma" : "point"} in ${text} may mark decimals or thousands`;
  return inputError(RangeError, place, problem, {
    code: "unclear-decimal",
    advice: "Pass --decimal , or --decimal . to say which",
  });
}

/** In a column of categories, 007 is a name, and keeps its spelling. */
export function asCategory(cell: Cell, text: string): Cell {
  return typeof cell === "number" && parseNumber(text) === cell ? text : cell;
}

/** `text` is trimmed. Without a `mark`, both notations are read, and `place` names a cell that fits both. */
export function readCell(text: string, mark: DecimalMark | undefined, place: () => Place): Cell {
  if (isGap(text)) return null;
  if (!mark && text.includes(",") && EITHER.test(text)) {
    throw unclearMark(place(), text);
  }
  const number = numberIn(text, mark);
  return Number.isNaN(number) ? text : number;
}
