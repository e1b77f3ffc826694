// Reads X as features: a matrix as it stands, and records or a table through an encoding.

import { outOfRange, wrongKind } from "../data/checks.ts";
import { type Argument, at } from "../data/errors.ts";
import { asTable, type NamedTable, OwnTable } from "../data/foreign.ts";
import { type RowOptions, readRowWeights } from "../data/outcomes.ts";
import { isRecords, recordsTable } from "../data/records.ts";
import { type Rows, readMatrix } from "../data/rows.ts";
import { asksForEncoding } from "../data/table-rows.ts";
import { encodeTable } from "../features/encode.ts";
import type { Encoding } from "../features/encoding.ts";
import { learnEncoding } from "../features/learn.ts";
import { PlainRows } from "../features/plain-rows.ts";
import type { Pace } from "../kernel/pace.ts";
import type { Steps } from "../kernel/steps.ts";
import type { Settings } from "./options.ts";

/** Rows are numbered by 32-bit integers. */
const MAX_ROWS = 2 ** 31 - 1;

/** What is already fixed about the columns. */
export interface Columns {
  columnCount?: number;
  encoding?: Encoding;
}

export function readRows(argument: Argument, X: unknown, { columnCount, encoding }: Columns = {}): Rows {
  const table = encoding && readTable(argument, X, encoding.columnNames, false);
  if (!encoding && columnCount !== undefined && isRecords(X))
    throw wrongKind(
      at(argument, { row: 0 }),
      "an array of numbers, as the model's columns have no names",
      X[0],
    );
  let rows: Rows;
  if (!table) rows = readMatrix(argument, X, columnCount);
  else if (encoding.isPlain && !isAlwaysEncoded(X)) rows = new PlainRows(argument, table, encoding);
  else rows = encodeTable(argument, table, encoding);
  if (rows.rowCount > MAX_ROWS) throw outOfRange(argument, `at most ${MAX_ROWS} rows`, rows.rowCount);
  if (columnCount !== undefined && rows.columnCount !== columnCount) {
    const names = encoding ? "records, a table with named columns, or " : "";
    throw outOfRange(argument, `${names}${columnCount} columns, as in training`, rows.columnCount);
  }
  return rows;
}

/** Nothing, where `X` does not name its columns. Records have the `expected` columns, if only as gaps. */
export function readTable(
  argument: Argument,
  X: unknown,
  expected: readonly string[] = [],
  takesOthers = true,
): NamedTable | undefined {
  if (isRecords(X)) return recordsTable(argument, X, expected, takesOthers);
  const table = asTable(X);
  return table?.names ? (table as NamedTable) : undefined;
}

export function isAlwaysEncoded(X: unknown): boolean {
  return isRecords(X) || X instanceof OwnTable;
}

export function needsNames(argument: Argument, X: unknown): TypeError {
  return wrongKind(argument, "records or a table with named columns, to find categories by name", X);
}

/**
 * Looking through a table for gaps would cost as much as fitting it. So it is first read as plain numbers,
 * and the work starts again with an encoding at the first cell that is not one.
 */
export function* encodingIfNeeded<Result>(
  isNeeded: boolean,
  attempt: (encodes: boolean) => Steps<Result>,
): Steps<Result> {
  try {
    if (!isNeeded) return yield* attempt(false);
  } catch (error) {
    if (!asksForEncoding.has(error as Error)) throw error;
  }
  return yield* attempt(true);
}

/** Runs a first fit, giving it `X` and the encoding that `X` turns out to need. */
export function withEncoding<Result>(
  { X, options }: { X: unknown; options: RowOptions },
  settings: Settings,
  pace: Pace | undefined,
  run: (X: unknown, encoding?: Encoding) => Steps<Result>,
): Steps<Result> {
  // No generator is written inline here: V8 makes a new prototype for each, which a loop of small fits piles up.
  return encodingIfNeeded(isAlwaysEncoded(X) || !!settings.categorical?.length, (encodes) =>
    encodes ? learnAndRun(X, options, settings, pace, run) : run(X),
  );
}

function* learnAndRun<Result>(
  X: unknown,
  options: RowOptions,
  settings: Settings,
  pace: Pace | undefined,
  run: (X: unknown, encoding: Encoding) => Steps<Result>,
): Steps<Result> {
  const table = readTable("X", X);
  if (!table) throw needsNames("X", X);
  if (table.rowCount === 0) throw outOfRange("X", "at least one row", 0);
  const batch = { argument: "X", table, weights: readRowWeights(options, table.rowCount) };
  const encoding = yield* learnEncoding(
    { forEach: (use) => use(batch), mostNumbers: Infinity, pace },
    settings,
  );
  return yield* run(new OwnTable(table), encoding);
}
