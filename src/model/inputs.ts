// Reads X as features: a matrix as it stands, and records or a table through an encoding.

import { outOfRange, wrongKind } from "../data/checks.ts";
import { isComplete, trustNumbers } from "../data/complete.ts";
import { type Argument, at, isInputError } from "../data/errors.ts";
import { asTable, type Column, isArrowTable, type NamedTable, OwnTable } from "../data/foreign.ts";
import { type RowOptions, readRowWeights } from "../data/outcomes.ts";
import { isRecords, recordsTable } from "../data/records.ts";
import { type Rows, readMatrix } from "../data/rows.ts";
import type { Encoding } from "../features/encoding.ts";
import { sourceOf } from "../features/infer.ts";
import { learnEncoding } from "../features/learn.ts";
import { encodeTable } from "../features/rows.ts";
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

export function readRows(
  argument: Argument,
  X: unknown,
  { columnCount, encoding }: Columns = {},
  defersIndices = false,
): Rows {
  const table = encoding && readTable(argument, X, encoding.columnNames, false);
  if (!encoding && columnCount !== undefined && isRecords(X))
    throw wrongKind(
      at(argument, { row: 0 }),
      "an array of numbers, as the model's columns have no names",
      X[0],
    );
  const rows = table
    ? encodeTable(argument, table, encoding)
    : readMatrix(argument, X, columnCount, defersIndices);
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
  const table = isRecords(X) ? recordsTable(argument, X, expected, takesOthers) : asTable(X);
  if (!table?.names) return undefined;
  // Learning and encoding share each column, so that it is looked through once.
  const columns: Column[] = [];
  const column = (index: number): Column => {
    columns[index] ??= table.column(index);
    return columns[index];
  };
  const { rowCount, columnCount, names, listedCounts, leadingCounts } = table;
  return {
    rowCount,
    columnCount,
    names,
    listedCounts,
    leadingCounts,
    column,
    place: table.place?.bind(table),
  };
}

/** Refuses a matrix where the settings refer to columns by name. */
export function checkNeedsNoNames(argument: Argument, X: unknown, { categorical, features }: Settings): void {
  if (features || categorical?.length)
    throw wrongKind(
      argument,
      `records or a table with named columns, to find ${features ? "features" : "categories"} by name`,
      X,
    );
}

/** Runs a first fit, giving it `X` and, if that names its columns, their encoding. */
export function* withEncoding<Result>(
  { X, options }: { X: unknown; options: RowOptions },
  settings: Settings,
  pace: Pace | undefined,
  run: (X: unknown, encoding?: Encoding) => Steps<Result>,
): Steps<Result> {
  const table = readTable("X", X);
  if (!table) {
    checkNeedsNoNames("X", X, settings);
    return yield* run(X);
  }
  if (table.rowCount === 0) throw outOfRange("X", "at least one row", 0);
  const batch = { argument: "X", table, weights: readRowWeights(options, table.rowCount) };
  function* attempt(): Steps<Result> {
    return yield* run(new OwnTable(batch.table), yield* learnEncoding(sourceOf(batch, pace), settings));
  }
  const trusted =
    isArrowTable(X) && !(batch.weights || settings.features || settings.categorical)
      ? trustNumbers(table)
      : [];
  try {
    return yield* attempt();
  } catch (error) {
    // As in a matrix, a NaN shows in the first pass's sums. Here it is a gap, so the fit starts again.
    if (!isInputError(error) || trusted.every(({ buffers, at }) => isComplete({ buffers, at }))) throw error;
    for (const column of trusted) column.isComplete = undefined;
    return yield* attempt();
  }
}
