import Papa from "papaparse";
import { type Dialect, type Split, splitRows, usualWidth } from "./rows.ts";

/** The rows that decide how a file is read. */
export const SAMPLE_ROWS = 1000;

// In order of trust. Commas also stand inside numbers, and spaces inside text.
const MARKS = ["\t", ";", "|", ","];
const OTHERS = [", ", " "];

/** Gives the first rows of the text. It keeps those of the last dialect, which is often asked for again. */
export function sampler(text: string, firstLine = 1): (dialect: Dialect) => Split {
  let last: (Dialect & { split: Split }) | undefined;
  return (dialect) => {
    if (last?.delimiter !== dialect.delimiter || last.quotes !== dialect.quotes)
      last = { ...dialect, split: splitRows(text, dialect, firstLine, SAMPLE_ROWS) };
    return last.split;
  };
}

/** The parser's own guess, unless title lines or decimal commas have misled it or the file uses spaces. */
export function findDelimiter(text: string, quotes: boolean | undefined, sample = sampler(text)): string {
  const regularity = (delimiter: string): number => {
    const dialect = { delimiter, quotes: quotes ?? usesQuotes(text, delimiter) };
    const { rows, brokenLine, isOpen } = sample(dialect);
    const { width, share } = usualWidth(rows);
    return width < 2 ? 0 : brokenLine && !isOpen ? share / 2 : share;
  };
  const { data, meta } = Papa.parse<string[]>(text, { delimitersToGuess: MARKS, newline: "\n", preview: 10 });
  const holdsMark = data[0]?.some((cell) => /[\t;|]/.test(cell));
  if (!holdsMark && regularity(meta.delimiter) === 1) return meta.delimiter;

  let best = { delimiter: ",", score: 0 };
  for (const delimiter of [...MARKS, ...OTHERS]) {
    // Spaces beside a real delimiter also split the rows evenly, so they must do clearly better.
    const score = regularity(delimiter) * (delimiter === " " ? 0.6 : 1);
    if (score > best.score) best = { delimiter, score };
  }
  return best.delimiter;
}

/** Tab-separated text is often written with no quoting. It shows by quotes out of place, in rows that are even without them. */
export function usesQuotes(text: string, delimiter: string): boolean {
  if (
    delimiter !== "\t" ||
    !text.includes("\t") ||
    !text.includes('"') ||
    !splitRows(text, { delimiter }).brokenLine
  )
    return true;
  const { rows } = splitRows(text, { delimiter, quotes: false });
  // A writer that quotes its text does so in most rows, and then one broken quote is damage.
  const quoted = rows.filter(({ cells }) => cells.some((cell) => /^".*"$/.test(cell)));
  return usualWidth(rows).share < 1 || 2 * quoted.length > rows.length;
}
