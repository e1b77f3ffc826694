// CSV as people save it, for any runtime. The command reads large files in blocks with the same parts.

import type { Label } from "../data/labels.ts";
import { asCategory, type Cell, numberIn, readCell } from "./cells.ts";
import { type CsvOptions, checkRow, findLayout, type Layout } from "./layout.ts";
import { brokenQuote, type Row, skipLines, splitRows, unifyLineEnds } from "./rows.ts";
import { findTarget, readLabels } from "./target.ts";
import { ColumnSums, findTotalsRow, type TotalsRow, unclearTotals } from "./totals.ts";

export type { CsvOptions, Layout } from "./layout.ts";

export type CsvRecord = Record<string, Cell>;

export interface Csv extends Layout {
  /** Cells by column name: numbers, text, and null for a gap. */
  records: CsvRecord[];
  /** The line on which each record starts. */
  lines: number[];
  /** A last row of totals is no record, unless it may be data. */
  totals?: TotalsRow;
}

export interface ReadOptions extends CsvOptions {
  /** The names of columns whose numerals are codes, and keep their spelling. */
  categorical?: readonly string[];
}

/** Reads a whole text. `names` lists its columns in order. */
export function readCsv(whole: string, options: ReadOptions = {}): Csv {
  const text = unifyLineEnds(whole);
  const layout = findLayout(text, options);
  const { source, delimiter, decimal, names, firstLine } = layout;
  if (firstLine === Infinity) return { ...layout, records: [], lines: [] };
  const { rows, brokenLine } = splitRows(skipLines(text, firstLine - 1), delimiter, firstLine);
  if (brokenLine) throw brokenQuote(source, brokenLine);
  for (const row of rows) checkRow(row, layout);
  const totals = findTotals(rows, layout);
  if (totals?.isCertain) rows.pop();
  const columns = names.map((name, column) => {
    const own = rows.map(({ cells, line }) => readCell(cells[column], decimal, () => ({ source, line })));
    const holdsCategories =
      options.categorical?.includes(name) || own.some((cell) => typeof cell === "string");
    return holdsCategories ? own.map((cell, row) => asCategory(cell, rows[row].cells[column])) : own;
  });
  const records = rows.map((_, row) =>
    Object.fromEntries(names.map((name, column) => [name, columns[column][row]])),
  );
  return { ...layout, records, lines: rows.map(({ line }) => line), totals };
}

function findTotals(rows: Row[], { names, decimal }: Layout): TotalsRow | undefined {
  const sums = new ColumnSums(names.length);
  for (const column of names.keys())
    sums.add(column, new Float64Array(rows.map(({ cells }) => numberIn(cells[column], decimal))));
  return findTotalsRow(rows[rows.length - 1], sums, decimal, () => rows);
}

/**
 * The arguments of `fit`, without the target, any row names, or the rows that have no label.
 * `target` is a name or a number from 1; by default, the last column.
 */
export function splitTarget(csv: Csv, target?: string): { X: CsvRecord[]; y: Label[]; target: string } {
  const name = csv.names[findTarget(target, csv.names)];
  if (csv.totals?.isCertain === false && csv.records.at(-1)?.[name] !== null)
    throw unclearTotals(csv.source, csv.totals);
  const features = csv.names.slice(csv.hasRowNames ? 1 : 0).filter((own) => own !== name);
  const labelled = csv.records.filter((record) => record[name] !== null);
  return {
    X: labelled.map((record) => Object.fromEntries(features.map((own) => [own, record[own]]))),
    y: readLabels(labelled.map((record) => String(record[name]))),
    target: name,
  };
}
