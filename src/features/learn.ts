// Learns an encoding from training rows, which may come as one table or as many.

import { describe, outOfRange } from "../data/checks.ts";
import { type Argument, type Hint, inputError } from "../data/errors.ts";
import { findColumns, type NamedTable } from "../data/foreign.ts";
import type { Pace } from "../kernel/pace.ts";
import type { Steps } from "../kernel/steps.ts";
import { Cells } from "./cells.ts";
import { BatchRows, ColumnSurvey, type Reading, RowCount } from "./column-survey.ts";
import { type ColumnEncoding, Encoding, type LeftOut } from "./encoding.ts";
import { FirstRows } from "./first-rows.ts";

export interface Batch {
  argument: Argument;
  table: NamedTable;
  weights: Float64Array | undefined;
}

export interface Source {
  /** Makes one pass over the rows. */
  forEach(use: (batch: Batch) => Steps<void>): Steps<void>;
  /** The most numbers to hold for the medians of all columns. */
  mostNumbers: number;
  pace: Pace | undefined;
}

export interface EncodingSettings {
  C: number;
  fitIntercept: boolean;
  categorical?: readonly string[];
}

export function* learnEncoding(source: Source, settings: EncodingSettings): Steps<Encoding> {
  const declared = new Set(settings.categorical);
  const hasBaselines = settings.C === Infinity;
  const readingOf = (name: string): Reading => (declared.has(name) ? "declared" : "open");
  const { columns, leftOut, names } = yield* judgeColumns(source, readingOf, hasBaselines);
  for (const name of declared) {
    if (!names.includes(name)) {
      const some = names.slice(0, 20).map(describe).join(", ");
      throw outOfRange("categorical", `names of columns, such as ${some}`, name);
    }
  }
  if (columns.length === 0 && leftOut.length > 0) {
    const reasons = leftOut.slice(0, 5).map(({ column, reason }) => `${describe(column)} (${reason})`);
    const hint: Hint = leftOut.some(({ reason }) => reason === "date")
      ? { advice: "Turn dates into numbers" }
      : { code: "only-identifiers", advice: "To keep an identifier, name it in categorical" };
    throw inputError(
      RangeError,
      "X",
      `expected a column to learn from, got only ${reasons.join(", ")}`,
      hint,
    );
  }
  if (hasBaselines) {
    // With no intercept to stand for the first levels, one column keeps its own.
    const categories = columns.filter(({ levels }) => levels).slice(settings.fitIntercept ? 0 : 1);
    for (const column of categories) column.baseline = column.levels?.shift();
  }
  return new Encoding({ columns, leftOut, refusesUnseen: hasBaselines });
}

type ReadingOf = (name: string) => Reading | undefined;

/** Decides what each column that has a reading becomes. No level is a baseline yet. */
export function* judgeColumns(
  source: Source,
  readingOf: ReadingOf,
  refusesUnseen: boolean,
): Steps<{ columns: ColumnEncoding[]; leftOut: LeftOut[]; names: string[] }> {
  const verdicts = yield* survey(source, readingOf, refusesUnseen);
  if ([...verdicts.values()].includes("text")) {
    const asText: ReadingOf = (name) => (verdicts.get(name) === "text" ? "text" : undefined);
    for (const [name, verdict] of yield* survey(source, asText, refusesUnseen)) verdicts.set(name, verdict);
  }
  const settled = [...verdicts.values()] as (ColumnEncoding | LeftOut)[];
  return {
    columns: settled.filter((verdict) => "name" in verdict),
    leftOut: settled.filter((verdict) => "reason" in verdict),
    names: [...verdicts.keys()],
  };
}

/** Exact medians of every column would take longer than the fit. */
const MEDIAN_CELLS = 2 ** 15;

type Verdicts = Map<string, ReturnType<ColumnSurvey["settle"]>>;

/** One pass over the columns that have a reading. */
function* survey(source: Source, readingOf: ReadingOf, refusesUnseen: boolean): Steps<Verdicts> {
  const surveys = new Map<string, ColumnSurvey>();
  const [rows, firstRows] = [new RowCount(), new FirstRows()];
  yield* source.forEach(function* ({ argument, table, weights }) {
    // Records may bring a new column at any time. Tables are read by the names of the first.
    const names = table.listedCounts || rows.all === 0 ? table.names.filter(readingOf) : [...surveys.keys()];
    const limits = {
      held: Math.max(1024, Math.floor(source.mostNumbers / names.length)),
      read: Math.max(255, Math.floor(MEDIAN_CELLS / names.length)),
    };
    const own = new BatchRows(table.rowCount, weights);
    for (const [index, place] of findColumns(argument, table.names, names).entries()) {
      const name = names[index];
      const column = surveys.get(name) ?? new ColumnSurvey(name, readingOf(name) as Reading, limits);
      surveys.set(name, column);
      column.listedCount += table.listedCounts?.[place] ?? table.rowCount;
      column.add(new Cells(argument, table, name, place), own);
      if (source.pace?.isDue) yield* source.pace.giveWay();
    }
    rows.addAll(own);
    if (weights) firstRows.offer(table, weights);
  });
  const verdicts: Verdicts = new Map();
  for (const [name, column] of surveys) {
    verdicts.set(name, column.settle(rows, refusesUnseen, firstRows));
    surveys.delete(name);
    if (source.pace?.isDue) yield* source.pace.giveWay();
  }
  return verdicts;
}
