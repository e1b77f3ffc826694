// From text to rows of trimmed cells, each with its line number.

import Papa from "papaparse";
import { inputError } from "../../data/errors.ts";

/** A quoted field longer than this has lost its closing quote, and would swallow the file. */
export const LONGEST_FIELD = 2 ** 24;

export interface Row {
  cells: string[];
  /** Where the row starts, from 1. */
  line: number;
  /** The cells with their own line ends, where those were asked for. */
  written?: string[];
}

export interface Split {
  /** Without the blank ones. */
  rows: Row[];
  /** Empty lines, and rows of empty cells. What follows the last line end is one too. */
  blanks: Row[];
  /** The line of the first row with a quotation mark out of place. `rows` end before it. */
  brokenLine?: number;
  /** The quote of that row never closes, so more text may mend it. */
  isOpen?: boolean;
}

export interface Dialect {
  /** A space stands for any run of spaces. */
  delimiter: string;
  /** Default true. */
  quotes?: boolean;
}

export function countLineEnds(text: string): number {
  let count = 0;
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) count++;
  return count;
}

/** The text after its first `count` lines. */
export function skipLines(text: string, count: number): string {
  let at = 0;
  for (let line = 0; line < count; line++) at = text.indexOf("\n", at) + 1 || text.length;
  return text.slice(at);
}

/** `text` has line feeds for line ends. `ends` are those that its lines had in the file. */
export function splitRows(
  text: string,
  { delimiter, quotes = true }: Dialect,
  firstLine = 1,
  mostRows = 0,
  ends?: readonly string[],
): Split {
  // Between runs of spaces, an empty field in quotes must not vanish with the empty ones between the spaces.
  const marked =
    delimiter === " " && quotes && text.includes('""')
      ? text.replace(/(?<![^ \n])(?:"[^"]*")+/g, (field) => (field === '""' ? '" "' : field))
      : text;
  // The parser's fast mode is the one that knows no quotes.
  const fastMode = quotes ? undefined : true;
  const { data, errors } = Papa.parse<string[]>(marked, {
    delimiter,
    newline: "\n",
    preview: mostRows,
    fastMode,
  });
  const [error] = errors;
  const hasQuotes = quotes && text.includes('"');
  const [rows, blanks]: Row[][] = [[], []];
  let line = firstLine;
  for (const fields of data.slice(0, error?.row)) {
    const own = delimiter === " " ? fields.filter(Boolean) : fields;
    const row: Row = { cells: own.map(quotes ? tidy : (field) => field.trim()), line };
    (row.cells.some(Boolean) ? rows : blanks).push(row);
    if (hasQuotes) for (const field of own) line += countLineEnds(field);
    if (ends && line > row.line) {
      let at = row.line - firstLine;
      row.written = own.map((field) => tidy(field.replaceAll("\n", () => ends[at++])));
    }
    line++;
  }
  return error
    ? { rows, blanks, brokenLine: line, isOpen: error.code === "MissingQuotes" }
    : { rows, blanks };
}

export function brokenQuote(source: string, line: number): Error {
  return inputError(SyntaxError, { source, line }, "a quoted field does not end where it should", {
    code: "broken-quote",
    advice: "A quotation mark inside one is written twice. If the file quotes no fields, pass quotes: false",
  });
}

// The parser sees a quote only at the very start of a field, not after a space or a joined file's byte-order mark.
function tidy(field: string): string {
  const cell = field.trim();
  return (field[0] === " " || field[0] === "\ufeff") && /^"[^"]*"$/.test(cell)
    ? cell.slice(1, -1).trim()
    : cell;
}

/** The commonest number of cells, and the share of rows that have it. */
export function usualWidth(rows: readonly Row[]): { width: number; share: number } {
  const counts = new Map<number, number>();
  for (const { cells } of rows) counts.set(cells.length, (counts.get(cells.length) ?? 0) + 1);
  // Titles are narrower than their table, so the wider wins a tie.
  const [[width, count] = [0, 0]] = [...counts].sort(
    (left, right) => right[1] - left[1] || right[0] - left[0],
  );
  return { width, share: count / Math.max(rows.length, 1) };
}
