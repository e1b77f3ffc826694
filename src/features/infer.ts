// Passes training rows, which may come as one table or as many, through a survey of each column.

import { findColumns } from "../data/foreign.ts";
import type { Pace } from "../kernel/pace.ts";
import type { Steps } from "../kernel/steps.ts";
import { Cells } from "./cells.ts";
import { ColumnSurvey, type Reading } from "./column-survey.ts";
import type { LeftOut } from "./encoding.ts";
import type { ColumnSpec } from "./spec.ts";
import { type Batch, BatchRows, type MedianLimits, RowCount, type Survey } from "./survey.ts";
import type { ColumnTerm } from "./terms.ts";

export interface Source {
  /** Makes one pass over the rows. */
  forEach(use: (batch: Batch) => Steps<void>): Steps<void>;
  /** The most numbers to hold for the medians of all columns. */
  mostNumbers: number;
  pace: Pace | undefined;
  /** For rows that are elsewhere, and are surveyed there. */
  survey?: typeof survey;
}

/** For rows that are all at hand. */
export function sourceOf(batch: Batch, pace?: Pace): Source {
  return { forEach: (use) => use(batch), mostNumbers: Infinity, pace };
}

/** A column's name stands for its inferred term. */
export type Subject = string | ColumnSpec;

export interface Findings {
  /** No level is a baseline yet, unless it was named as one. */
  terms: Map<Subject, ColumnTerm>;
  leftOut: LeftOut[];
  /** Every column, whether or not it was read. */
  names: Set<string>;
}

type ReadingOf = (name: string) => Reading | undefined;
export type Verdict = ColumnTerm | LeftOut | "text";

/** Exact medians of every column would take longer than the fit. */
const MEDIAN_CELLS = 2 ** 15;

/** Infers a term for each column that has a reading, and learns the `specs` in the same pass. */
export function* inferTerms(
  source: Source,
  readingOf: ReadingOf,
  refusesUnseen: boolean,
  specs: readonly ColumnSpec[] = [],
): Steps<Findings> {
  const take = source.survey ?? survey;
  const { verdicts, names } = yield* take(source, readingOf, refusesUnseen, specs);
  if ([...verdicts.values()].includes("text")) {
    const asText: ReadingOf = (name) => (verdicts.get(name) === "text" ? "text" : undefined);
    for (const [name, verdict] of (yield* take(source, asText, refusesUnseen, [])).verdicts)
      verdicts.set(name, verdict);
  }
  const found: Findings = { terms: new Map(), leftOut: [], names };
  for (const [subject, verdict] of verdicts as Map<Subject, ColumnTerm | LeftOut>) {
    if ("reason" in verdict) found.leftOut.push(verdict);
    else found.terms.set(subject, verdict);
  }
  return found;
}

export function medianLimits(mostNumbers: number, columnCount: number): MedianLimits {
  return {
    held: Math.max(1024, Math.floor(mostNumbers / columnCount)),
    read: Math.max(255, Math.floor(MEDIAN_CELLS / columnCount)),
  };
}

interface Surveyed {
  surveys: [Subject, Survey<Verdict>][];
  /** The rows that have the column, if only as null. */
  listedCount: number;
}

export function* survey(
  source: Source,
  readingOf: ReadingOf,
  refusesUnseen: boolean,
  specs: readonly ColumnSpec[],
): Steps<{ verdicts: Map<Subject, Verdict>; names: Set<string> }> {
  const specsOf = new Map<string, ColumnSpec[]>();
  for (const spec of specs) specsOf.set(spec.column, [...(specsOf.get(spec.column) ?? []), spec]);
  const begin = (name: string, limits: MedianLimits): Surveyed => {
    const surveys: Surveyed["surveys"] = (specsOf.get(name) ?? []).map((spec) => [spec, spec.survey(limits)]);
    const reading = readingOf(name);
    if (reading) surveys.push([name, new ColumnSurvey(name, reading, limits)]);
    return { surveys, listedCount: 0 };
  };
  const [columns, names, rows] = [new Map<string, Surveyed>(), new Set<string>(), new RowCount()];
  const verdicts = new Map<Subject, Verdict>();
  function settle({ surveys, listedCount }: Surveyed, all: RowCount): void {
    for (const [subject, survey] of surveys) {
      const verdict = survey.settle(all, refusesUnseen);
      if (listedCount < all.all && verdict !== "text" && "kind" in verdict) verdict.optional = true;
      verdicts.set(subject, verdict);
    }
  }
  yield* source.forEach(function* (batch) {
    const { argument, table } = batch;
    for (const name of table.names) names.add(name);
    // Records may bring a new column at any time. Tables are read by the names of the first.
    const wanted =
      table.listedCounts || rows.all === 0
        ? [...new Set(table.names)].filter((name) => readingOf(name) || specsOf.has(name))
        : [...columns.keys()];
    const limits = medianLimits(source.mostNumbers, wanted.length);
    const own = new BatchRows({ ...batch, pace: source.pace });
    for (const [index, place] of findColumns(argument, table.names, wanted).entries()) {
      const name = wanted[index];
      const column = columns.get(name) ?? begin(name, limits);
      column.listedCount += table.listedCounts?.[place] ?? table.rowCount;
      for (const [, survey] of column.surveys)
        yield* survey.add(new Cells(argument, table, name, place), own) ?? [];
      // With only one table, no survey need outlive its column.
      if (limits.held === Infinity) settle(column, own);
      else columns.set(name, column);
      if (source.pace?.isDue) yield* source.pace.giveWay();
    }
    rows.addAll(own);
  });
  for (const column of columns.values()) {
    settle(column, rows);
    if (source.pace?.isDue) yield* source.pace.giveWay();
  }
  return { verdicts, names };
}
