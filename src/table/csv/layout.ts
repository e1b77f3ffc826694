// How a file is laid out, judged from its first rows.

import { outOfRange } from "../../data/checks.ts";
import { inputError } from "../../data/errors.ts";
import { MAX_COLUMNS } from "../../data/matrix.ts";
import { isGap, looksNumeric } from "../cells.ts";
import type { FileOptions } from "../options.ts";
import type { Schema } from "../schema.ts";
import { findDelimiter, sampler, usesQuotes } from "./delimiter.ts";
import { givesNames, isHeader, knowing, nameColumns, repeatsHeader } from "./header.ts";
import {
  findCodes,
  findMarksShown,
  findSigns,
  type MarksShown,
  refuseUnclearPoints,
  soleMark,
} from "./notation.ts";
import { brokenQuote, countLineEnds, type Row, skipLines, usualWidth } from "./rows.ts";

export interface LayoutHints extends FileOptions {
  /** Stands in for `header` where the rows do not tell. */
  headerIfUnclear?: boolean;
  /** Names that the header would have. */
  knownNames?: readonly string[];
}

export interface Layout extends Schema {
  delimiter: string;
  quotes: boolean;
  skip: number | undefined;
  marksShown: MarksShown;
  /** Whether an option set what the rows alone would have got wrong. */
  overruled: { delimiter: boolean; header: boolean };
  /** As it is written. Empty if there is none. */
  header: string[];
  /** Also counts the columns at the end that are empty in the first rows, and have no name. */
  fieldCount: number;
  /** Where the data start, from 1. */
  firstLine: number;
  /** The same, but counting any blank rows below the header. */
  bodyLine: number;
  /** The lines above the table that were passed over. */
  titleLines: number[];
  /** The columns with numerals such as 007. */
  codes: number[];
}

// A sample of about this many cells keeps wide files quick to open.
const SAMPLE_CELLS = 20_000;
const FEWEST_ROWS = 50;
const MOST_HEADING_ROWS = 5;

/** `whole` is the start of the file, in whole lines. */
export function findLayout(whole: string, source: string, options: LayoutHints): Layout {
  const { skip, knownNames = [] } = options;
  const text = skipLines(whole, skip ?? 0);
  if (whole && !text)
    throw inputError(
      RangeError,
      "skip",
      `expected the table to start within the first ${countLineEnds(whole)} lines, got ${skip}`,
    );
  const sampleIn = sampler(text, 1 + (skip ?? 0));
  const foundDelimiter = findDelimiter(text, options.quotes, sampleIn);
  const { delimiter = foundDelimiter, quotes = usesQuotes(text, delimiter) } = options;
  const { rows: all, blanks, brokenLine, isOpen } = sampleIn({ delimiter, quotes });
  if (brokenLine && (!isOpen || all.length === 0)) throw brokenQuote(source, brokenLine);
  if (all.length === 0) throw inputError(RangeError, { source }, "the file is empty", { code: "no-rows" });
  const { width } = usualWidth(all);
  if (width > MAX_COLUMNS + 1)
    throw outOfRange({ source }, `at most ${MAX_COLUMNS} columns and a target`, width);
  const rows = all.slice(0, Math.max(FEWEST_ROWS, Math.ceil(SAMPLE_CELLS / width)));

  const start = skip === undefined ? countTitles(rows, width, options) : 0;
  const [first, ...below] = rows.slice(start);
  const body = below.map(({ cells }) => cells);
  const firstCellsDiffer = body.length > 0 && new Set(body.map(([cell]) => cell)).size === body.length;
  // R's write.table leaves out the heading of its row names.
  const lacksHeading =
    width > 2 &&
    first.cells.length === width - 1 &&
    firstCellsDiffer &&
    body.some((cells) => cells[width - 1]);
  const top = lacksHeading ? ["", ...first.cells] : first.cells;

  const foundHeader = isHeader(top, body, knownNames);
  const hasHeader = options.header ?? foundHeader ?? options.headerIfUnclear;
  if (hasHeader === undefined) {
    const doubt = below.length > 0 ? "this row" : "there are no rows below this one, which";
    throw inputError(RangeError, { source, line: first.line }, `${doubt} may be column names or data`, {
      code: "unclear-header",
      advice: "Pass header: true or header: false to say which",
    });
  }
  // Above a table with no header, a thin line with a number in it may be a damaged row, so it is read as one.
  const suspect = hasHeader ? -1 : rows.slice(0, start).findIndex(({ cells }) => cells.some(looksNumeric));
  const titles = rows.slice(0, suspect < 0 ? start : suspect);
  const dataRows = rows.slice(hasHeader ? start + 1 : titles.length);
  if (dataRows.length === 0 && brokenLine) throw brokenQuote(source, brokenLine);

  const marksShown = findMarksShown(all.slice(start));
  const decimal = options.decimal ?? soleMark(marksShown);
  if (!decimal && delimiter === ";") refuseUnclearPoints(all.slice(hasHeader ? start + 1 : start), source);

  // A delimiter at the end of every line makes no column.
  let columnCount = hasHeader ? top.length : width;
  while (columnCount > 1 && ![top, ...body].some((cells) => cells[columnCount - 1])) columnCount--;
  const firstLine = dataRows[0]?.line ?? Infinity;
  const blankBelow = hasHeader ? blanks.find(({ line }) => line > first.line) : undefined;
  const sample = all.slice(hasHeader ? start + 1 : titles.length);
  return {
    format: "csv",
    source,
    delimiter,
    quotes,
    skip,
    signs: findSigns(sample, columnCount),
    codes: findCodes(sample, columnCount),
    decimal,
    marksShown,
    overruled: { delimiter: delimiter !== foundDelimiter, header: foundHeader === !hasHeader },
    hasHeader,
    header: hasHeader ? first.cells : [],
    names: nameColumns(hasHeader ? top : [], columnCount),
    fieldCount: width,
    firstLine,
    bodyLine: Math.min(firstLine, blankBelow?.line ?? Infinity),
    titleLines: titles.map(({ line }) => line),
    rowNames: hasHeader && top[0] === "" && firstCellsDiffer ? 0 : undefined,
  };
}

function countTitles(rows: Row[], width: number, { knownNames = [], header }: LayoutHints): number {
  const startBy = (names: readonly string[]): number => {
    const isKnown = knowing(names);
    return Math.max(
      0,
      rows.findIndex((row) => row.cells.some(isKnown) || !isTitle(row, width)),
    );
  };
  // A title may be the name of a column too, so a whole header below it counts for more.
  const start = givesNames(rows[startBy([])].cells, knownNames) ? startBy([]) : startBy(knownNames);
  if (header === false || givesNames(rows[start].cells, knownNames)) return start;
  const filled = ({ cells }: Row): number => cells.filter(Boolean).length;
  const end = rows.findIndex(
    (row, index) => index >= start && filled(row) >= width - Number(row.cells[0] === ""),
  );
  if (end <= start || end > start + MOST_HEADING_ROWS) return start;
  // Rows with holes in them, above a full row of names: a title in several cells, or headings of groups of columns.
  const [{ cells }, ...body] = rows.slice(end);
  const below = body.map((row) => row.cells);
  const isName = (cell: string): boolean => cell === "" || !(isGap(cell) || looksNumeric(cell));
  const holdsNumbers = below.some((own) => own.some(looksNumeric));
  return holdsNumbers && cells.every(isName) && isHeader(cells, below) ? end : start;
}

function isTitle({ cells }: Row, width: number): boolean {
  const filled = cells.filter(Boolean).length;
  if (filled === 1 && cells[0] !== "") return width > 1;
  // A spreadsheet pads a title to the width of its table.
  return cells.length < width - 1 || (2 * filled <= width && !cells.at(-1));
}

/** Refuses a second header, and a row with too few cells or with anything past the last column. */
export function checkRow({ cells, line }: Row, { header, names, source, delimiter }: Layout): void {
  if (repeatsHeader(cells, header)) {
    throw inputError(RangeError, { source, line }, "expected a row of data, got the header again", {
      advice: "If files were joined, check that their columns are in one order, and delete this line",
    });
  }
  const width = names.length;
  if (cells.length === width || (cells.length > width && !cells.slice(width).some(Boolean))) return;
  throw inputError(
    RangeError,
    { source, line },
    `expected ${width} fields separated by ${JSON.stringify(delimiter)}, got ${cells.length}`,
  );
}
