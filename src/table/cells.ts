// What the text of a cell stands for: a number in the file's notation, a gap, or a word.

import { inputError, type Place } from "../data/errors.ts";
import { isMissingMark, parseNumber } from "../features/cells.ts";
import { isDigit } from "./decimal.ts";
import type { DecimalMark } from "./options.ts";
import type { Schema } from "./schema.ts";

export type Cell = number | string | Float64Array | null;

// Thousands may be set off by the other mark, by an apostrophe or by any kind of space.
const WITH_POINT = /^[+-]?(?:[1-9]\d{0,2}(?:[,'’\s]\d{3})+(?:\.\d*)?)$/;
const WITH_COMMA = /^[+-]?(?:(?:[1-9]\d{0,2}(?:[.'’\s]\d{3})+)(?:,\d*)?|\d*,\d+(?:e[+-]?\d+)?)$/i;
/** A thousand and more in one notation, and a little over one in the other. */
export const EITHER = /^[+-]?[1-9]\d{0,2}[.,]\d{3}$/;

const SIGN = String.raw`%|[A-Z]{0,2}\p{Sc}`;
const SIGNED = new RegExp(String.raw`^([+\-−]?)(?:(${SIGN})\s?([\d.,+\-−].*)|([\d.,].*?)\s?(${SIGN}))$`, "u");
const LONGEST_AMOUNT = 40;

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

/** Most numerals start and end in a digit, which is much quicker to see than that they have no sign. */
function mayHaveSign(text: string): boolean {
  return !isDigit(text.charCodeAt(text[0] === "-" ? 1 : 0)) || !isDigit(text.charCodeAt(text.length - 1));
}

/** Parts a number from its percent or currency sign. Any other text is all `numeral`. */
export function splitSign(text: string): { sign?: string; numeral: string } {
  const parts = text.length < LONGEST_AMOUNT && mayHaveSign(text) && SIGNED.exec(text);
  if (!parts) return { numeral: text };
  const numeral = parts[1] + (parts[3] ?? parts[4]);
  return Number.isNaN(numberIn(numeral)) ? { numeral: text } : { sign: parts[2] ?? parts[5], numeral };
}

/** As `numberIn`, with or without a sign. */
export function amountIn(text: string, mark?: DecimalMark): number {
  const number = numberIn(text, mark);
  return Number.isNaN(number) ? numberIn(splitSign(text).numeral, mark) : number;
}

/** A numeral that would not survive as a number: it has leading zeros, or too many digits. */
export function isCode(text: string): boolean {
  return (text[0] === "0" || text.length > 15) && /^(0\d+|\d{16,})$/.test(text) && `${Number(text)}` !== text;
}

/** Whether the text is a number in either notation, with or without a sign. */
export function looksNumeric(text: string): boolean {
  return !Number.isNaN(amountIn(text));
}

export function isGap(text: string): boolean {
  return text === "" || isMissingMark(text);
}

/** The usual marks for a gap, and the user's own. Those that are numbers match in any spelling. */
export class Gaps {
  readonly #texts: string[];
  readonly #numbers: number[];
  readonly #decimal: DecimalMark | undefined;

  constructor({ missing = [], decimal }: Pick<Schema, "missing" | "decimal">) {
    this.#texts = missing.map((mark) => `${mark}`.trim());
    this.#numbers = this.#texts.map(parseNumber).filter(Number.isFinite);
    this.#decimal = decimal;
  }

  has(text: string): boolean {
    if (isGap(text)) return true;
    if (this.#texts.length === 0) return false;
    return (
      this.#texts.includes(text) ||
      (this.#numbers.length > 0 && this.#numbers.includes(numberIn(text, this.#decimal)))
    );
  }

  /** For numbers that were stored without a look at their text. */
  clear(numbers: Float64Array): void {
    for (const mark of this.#numbers)
      for (let row = numbers.indexOf(mark); row >= 0; row = numbers.indexOf(mark, row))
        numbers[row] = Number.NaN;
  }
}

export function unclearMark(place: Place, text: string): Error {
  const problem = `the ${text.includes(",") ? "comma" : "point"} in ${text} may mark decimals or thousands`;
  return inputError(RangeError, place, problem, {
    code: "unclear-decimal",
    advice: 'Pass decimal: "," or decimal: "." to say which',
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
