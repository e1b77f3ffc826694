// A shortcut for lines that need no parser. The parser makes a string of every cell, which is most of its cost;
// here numbers go from the text straight to their column.

import type { TableBuilder } from "../builder.ts";
import { codeUnits, readDecimal } from "../decimal.ts";
import type { Layout } from "./layout.ts";

const LINE_FEED = 10;
const SPACE = 32;
const QUOTE = 34;

/**
 * Reads a block in which every line has one plain cell for each column, or is empty.
 * At anything else it returns false, and the builder is of no more use.
 */
export function readPlainLines(
  text: string,
  firstLine: number,
  layout: Layout,
  builder: TableBuilder,
): boolean {
  if (layout.delimiter.length > 1) return false;
  const delimiter = layout.delimiter.charCodeAt(0);
  const units = codeUnits(text);
  const mark = (layout.decimal ?? ".").charCodeAt(0);
  const point = mark === delimiter ? -1 : mark;
  const header = new Set(layout.header);
  const quote = layout.quotes ? QUOTE : -1;
  for (let at = 0, line = firstLine; at < text.length; line++) {
    if (units[at] === LINE_FEED) {
      if (builder.keepsBlanks) return false;
      at++;
      continue;
    }
    builder.startRow(line);
    at = readLine(text, units, at, delimiter, point, quote, header, builder);
    if (at < 0) return false;
    builder.endRow();
  }
  return true;
}

/** Returns where the next line starts, or −1. */
function readLine(
  text: string,
  units: Uint16Array,
  start: number,
  delimiter: number,
  point: number,
  quote: number,
  header: ReadonlySet<string>,
  builder: TableBuilder,
): number {
  const { direct, rowCount } = builder;
  let at = start;
  let emptyCells = 0;
  for (let column = 0; column < direct.length; column++) {
    const stop = column === direct.length - 1 ? LINE_FEED : delimiter;
    const numbers = direct[column];
    if (numbers !== undefined) {
      const end = readDecimal(units, at, point, numbers, rowCount);
      if (end >= 0 && units[end] === stop) {
        at = end + 1;
        continue;
      }
    }
    const isQuoted = units[at] === quote;
    let end = isQuoted ? at + 1 : at;
    const closer = isQuoted ? QUOTE : delimiter;
    for (let code = units[end]; code !== closer && code !== LINE_FEED; ) code = units[++end];
    const cell = text.slice(isQuoted ? at + 1 : at, end).trim();
    if (isQuoted && units[end++] !== QUOTE) return -1;
    if (units[end] !== stop || cell.charCodeAt(0) === quote) return -1;
    // Spaces in a row are one delimiter, and a row of nothing but delimiters is blank.
    if (cell === "" && (delimiter === SPACE || ++emptyCells === direct.length)) return -1;
    // It may be the header again.
    if (column === 0 && header.has(cell)) return -1;
    builder.set(column, cell);
    at = end + 1;
  }
  return at;
}
