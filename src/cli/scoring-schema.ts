// The schema of a file to score. It is read as the training file was, unless it shows that it differs.

import type { ColumnTerm } from "../features/terms.ts";
import { partsOf } from "../model/classifier.ts";
import { ROLES, type TableOrigin } from "../report/origin.ts";
import { looksNumeric } from "../table/cells.ts";
import { columnFinder } from "../table/columns.ts";
import { findDelimiter, SAMPLE_ROWS } from "../table/csv/delimiter.ts";
import { soleMark } from "../table/csv/notation.ts";
import { skipLines, splitRows, usualWidth } from "../table/csv/rows.ts";
import type { Input } from "../table/input.ts";
import { describeTitles } from "../table/notes.ts";
import type { DecimalMark } from "../table/options.ts";
import { isLayout, readSchema } from "../table/read.ts";
import type { Schema } from "../table/schema.ts";
import type { ModelFile } from "./model-file.ts";

/** How much longer than in training the text above a header may be. */
const MOST_FURTHER_LINES = 100;

/**
 * `used` names the model's columns, and `wanted` any others to look for. Once the file's columns have their names,
 * `notationAsTrained` settles the rest.
 */
export async function schemaAsTrained(
  input: Input,
  origin: TableOrigin | undefined,
  used: readonly string[] | undefined,
  wanted: string[],
): Promise<Schema> {
  const { options, format } = input;
  const missing = options.missing ?? origin?.missing;
  if (format !== "csv") return readSchema(input, { missing, knownNames: [...(used ?? []), ...wanted] });
  const skip = options.skip ?? (origin && skipAsTrained(input.start, origin, used ?? []));
  if (skip && options.skip === undefined) input.note(describeTitles(input.source.name, skip));
  const start = skipLines(input.start, skip ?? 0);
  const delimiter = options.delimiter ?? (origin && delimiterAsTrained(start, origin, used?.length === 1));
  return readSchema(input, {
    missing,
    skip,
    delimiter,
    quotes: options.quotes ?? (delimiter === origin?.delimiter ? origin?.quotes : undefined),
    decimal: options.decimal ?? origin?.decimal,
    header: options.header ?? (origin?.firstRowIsData ? false : undefined),
    headerIfUnclear: (origin?.hasHeader ?? used) ? undefined : false,
    knownNames: origin?.columns ?? used,
  });
}

/** A later file may have more lines above its table, or none, and must lose no row. */
function skipAsTrained(
  start: string,
  { skip, hasHeader, delimiter }: TableOrigin,
  used: readonly string[],
): number | undefined {
  if (skip === undefined) return undefined;
  const lines = start.split("\n", skip + MOST_FURTHER_LINES);
  const namesAll = (line: string): boolean => used.every((name) => line.includes(name));
  const headerAt = !hasHeader ? -1 : namesAll(lines[skip] ?? "") ? skip : lines.findIndex(namesAll);
  if (headerAt >= 0) return headerAt;
  const table = skipLines(start, skip);
  if (table === "") return undefined;
  const dialect = { delimiter: delimiter ?? findDelimiter(table, undefined) };
  const [top, below] = [start, table].map(
    (text) => splitRows(text, dialect, 1, SAMPLE_ROWS).rows[0]?.cells ?? [],
  );
  const isData = top.length === below.length && top.some(looksNumeric) === below.some(looksNumeric);
  return isData ? undefined : skip;
}

function delimiterAsTrained(
  start: string,
  { delimiter, quotes, decimal }: TableOrigin,
  usesOneColumn: boolean,
): string | undefined {
  if (delimiter && usualWidth(splitRows(start, { delimiter, quotes }, 1, SAMPLE_ROWS).rows).width > 1)
    return delimiter;
  // A lone column of decimal commas has no delimiter to find, and would be cut at its commas.
  const isLoneColumn =
    decimal === "," &&
    usesOneColumn &&
    start.includes(",") &&
    start.split("\n", 100).every((line) => !line.includes(",") || looksNumeric(line.trim()));
  return isLoneColumn ? ";" : undefined;
}

/** The file's names, in the letter case that the model knows them by. */
export function namesAsTrained(names: string[], known: readonly string[]): string[] {
  const [find, knownSet, renamed] = [columnFinder(names), new Set(known), [...names]];
  for (const name of known)
    if (find(name) >= 0 && !knownSet.has(renamed[find(name)])) renamed[find(name)] = name;
  return renamed;
}

/**
 * JSON Lines leave out a key that is null, so a whole file may lack one that training had gaps in, or did not use.
 * A file that has no key of training's is another kind of file.
 */
export function keysLeftOut(names: string[], { model, origin }: ModelFile): string[] {
  const terms = partsOf(model, "scoring").fitted.encoding?.columnTerms ?? [];
  const known = origin?.format === "libsvm" ? [] : (origin?.columns ?? model.columnNames ?? []);
  const present = new Set(names);
  if (!known.some((name) => present.has(name))) return [];
  const needed = new Set<unknown>(terms.filter((term) => !hadGaps(term)).map(({ column }) => column));
  if (origin?.format !== "libsvm") for (const use of ["target", ...ROLES] as const) needed.add(origin?.[use]);
  return known.filter((name) => !present.has(name) && !needed.has(name));
}

function hadGaps(term: ColumnTerm): boolean {
  if (term.optional) return true;
  if (term.kind === "category") return term.baseline === "" || term.levels.includes("");
  return term.kind === "text" || term.kind === "hashed" ? !!term.hasGaps : !!term.filled;
}

/** The decimal mark and the signs. A sign that training did not have may stand for another unit, so it stays a word. */
export function notationAsTrained(input: Input, schema: Schema, origin: TableOrigin | undefined): Schema {
  if (!origin) return schema;
  const signOf = new Map(Object.entries(origin.signs ?? {}));
  const decimal = input.options.decimal ?? decimalAsTrained(input, schema, origin);
  return { ...schema, decimal, signs: schema.names.map((name) => signOf.get(name)) };
}

function decimalAsTrained(input: Input, schema: Schema, origin: TableOrigin): DecimalMark | undefined {
  if (!origin.decimal || !isLayout(schema)) return schema.decimal;
  const { source, names, marksShown } = schema;
  const misleading = new Set(origin.otherMarkIn);
  const shown = soleMark(marksShown, (column) => column < names.length && !misleading.has(names[column]));
  if (!shown || shown === origin.decimal) return origin.decimal;
  input.note(
    `Read ${source} with the decimal mark "${shown}" that it shows. Training had "${origin.decimal}".`,
  );
  return shown;
}
