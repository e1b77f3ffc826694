// What one cell of a table means.

import { wrongKind } from "../data/checks.ts";
import { type Argument, at, type Place } from "../data/errors.ts";
import type { Column, Table } from "../data/foreign.ts";
import { MAX_MAGNITUDE, refuseNumber } from "../data/matrix.ts";

/** In lower case. */
export const MISSING_MARKS = ["", "?", ".", "na", "n/a", "#na", "#n/a", "nan", "null"];
const MAY_COMBINE = /[\u0300-\uffff]/;
const OTHER_BASE = /^\s*0[box]/i;
const FORMATTED_NUMBER = /^[-+−(]?\p{Sc}?[-\s]?(\d{1,3}([,.'\s]\d{3})+|\d+)([.,]\d+)?\s?[%\p{Sc}]?\)?$/u;

/** Whether trimmed text is one of the usual ways to write that there is no value. */
export function isMissingMark(text: string): boolean {
  return text.length < 5 && MISSING_MARKS.includes(text.toLowerCase());
}

/** Trimmed, and in one form where Unicode has several, as for "é". Nothing below U+0300 has. */
export function canonical(text: string): string {
  const trimmed = text.trim();
  return MAY_COMBINE.test(trimmed) ? trimmed.normalize() : trimmed;
}

/** NaN for anything but a plain decimal number. */
export function parseNumber(text: string): number {
  const number = Number(text);
  const isOdd = Number.isInteger(number) ? OTHER_BASE.test(text) || !text.trim() : !Number.isFinite(number);
  return isOdd ? Number.NaN : number;
}

/** Such as "1,234", "$5" or "12%". Its value depends on the writer's country, so it is never guessed. */
export function isFormattedNumber(text: string): boolean {
  return text.length < 40 && FORMATTED_NUMBER.test(text);
}

/** What the spellings of one code share: "1", "01", "1.0" and "TRUE" all give "1". */
export function plainCode(text: string): string {
  if (/^(true|false)$/i.test(text)) return text.length === 4 ? "1" : "0";
  return text.length < 40 ? text.replace(/^(-?)0*(\d+)(\.0+)?$/, "$1$2") : text;
}

/** The cell's value, or NaN where it is not a number. */
export function numberOf(cell: unknown): number {
  if (typeof cell === "number") return cell;
  return typeof cell === "string" ? parseNumber(cell) : typeof cell === "bigint" ? Number(cell) : Number.NaN;
}

/** The cell as a category: its canonical text, which is empty where it is missing. Nothing, if it can have none. */
export function cellText(cell: unknown): string | undefined {
  if (typeof cell === "string") return canonical(cell);
  if (cell === null || cell === undefined || Number.isNaN(cell)) return "";
  if (typeof cell === "number" || typeof cell === "boolean" || typeof cell === "bigint") return `${cell}`;
}

export function refuseCell(place: Place, cell: unknown): never {
  throw wrongKind(place, "a number, text, a boolean or null", cell);
}

/** The cells of one named column, with the errors that name them. */
export class Cells {
  readonly at: (row: number) => unknown;
  /** Every cell, with NaN for the missing, where the table holds them so. */
  readonly numbers: Float64Array | undefined;
  readonly column: Column;
  readonly name: string;
  readonly #argument: Argument;
  readonly #table: Table;

  constructor(argument: Argument, table: Table, name: string, place: number) {
    this.column = table.column(place);
    const { at: cellAt, buffers } = this.column;
    this.at = cellAt;
    this.numbers = buffers?.length === 1 && buffers[0] instanceof Float64Array ? buffers[0] : undefined;
    this.#argument = argument;
    this.#table = table;
    this.name = name;
  }

  /** `find`, which is asked only once for rows that are known to hold the same text, unless it gives nothing. */
  remembering(find: (row: number) => number | undefined): typeof find {
    if (!this.column.texts) return find;
    const { words, codes } = this.column.texts;
    const found = new Array<number | undefined>(words.length);
    return (row) => {
      const code = codes[row];
      if (code === 0) return find(row);
      found[code] ??= find(row);
      return found[code];
    };
  }

  place(row: number): Place {
    return at(this.#argument, { row, column: this.name, ...this.#table.place?.(row) });
  }

  text(row: number, cell: unknown): string {
    return cellText(cell) ?? refuseCell(this.place(row), cell);
  }

  /** Whether a cell that should be numeric is missing. */
  isGap(row: number): boolean {
    return isMissingMark(this.text(row, this.at(row)));
  }

  checkSize(row: number, number: number): void {
    if (Math.abs(number) > MAX_MAGNITUDE) refuseNumber(this.place(row), number);
  }
}
