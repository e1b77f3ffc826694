// The layout of a file to score. It is read as the training file was, unless it shows that it differs.

import { type DecimalMark, looksNumeric, soleMark } from "../csv/cells.ts";
import { SAMPLE_ROWS } from "../csv/delimiter.ts";
import { findLayout, type Layout } from "../csv/layout.ts";
import { splitRows, usualWidth } from "../csv/rows.ts";
import type { CsvOrigin } from "../report/origin.ts";
import type { Input } from "./input.ts";
import { note } from "./output.ts";
import type { ReadingFlags } from "./reading.ts";

/** `used` names the model's columns. Once the file's columns have their names, `decimalAsTrained` settles the mark. */
export function layoutAsTrained(
  { name, start }: Input,
  flags: ReadingFlags,
  origin: CsvOrigin | undefined,
  used: readonly string[] | undefined,
): Layout {
  return findLayout(start, {
    source: name,
    delimiter: flags.delimiter ?? (origin && delimiterAsTrained(start, origin, used?.length === 1)),
    decimal: flags.decimal ?? origin?.decimal,
    header: flags.header ?? (origin?.firstRowIsData ? false : undefined),
    headerIfUnclear: (origin?.hasHeader ?? used) ? undefined : false,
    knownNames: origin?.columns ?? used,
  });
}

function delimiterAsTrained(
  start: string,
  { delimiter, decimal }: CsvOrigin,
  usesOneColumn: boolean,
): string | undefined {
  if (delimiter && usualWidth(splitRows(start, delimiter, 1, SAMPLE_ROWS).rows).width > 1) return delimiter;
  // A lone column of decimal commas has no delimiter to find, and would be cut at its commas.
  const isLoneColumn =
    decimal === "," &&
    usesOneColumn &&
    start.includes(",") &&
    start.split("\n", 100).every((line) => !line.includes(",") || looksNumeric(line.trim()));
  return isLoneColumn ? ";" : undefined;
}

export function decimalAsTrained(layout: Layout, origin: CsvOrigin | undefined): DecimalMark | undefined {
  if (!origin?.decimal) return layout.decimal;
  const { source, names, marksShown } = layout;
  const misleading = new Set(origin.otherMarkIn);
  const shown = soleMark(marksShown, (column) => column < names.length && !misleading.has(names[column]));
  if (!shown || shown === origin.decimal) return origin.decimal;
  note(`Read ${source} with the decimal mark "${shown}" that it shows. Training had "${origin.decimal}".`);
  return shown;
}
