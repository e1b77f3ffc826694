// What the original takes: its options, and its targets.

import { checkNumber, isList } from "../data/checks.ts";
import { asTable } from "../data/foreign.ts";
import { type EncodedLabels, encodeLabels, type Labels } from "../data/labels.ts";
import { readList } from "../data/lists.ts";
import { type Rows, readMatrix } from "../data/rows.ts";
import { checkSize } from "../model/training-set.ts";
import type { Schedule } from "./descent.ts";

export const SCHEDULE_OPTIONS = ["numSteps", "learningRate"];

export function readSchedule(options: Partial<Schedule>): Schedule {
  const { numSteps = 50_000, learningRate = 5e-4 } = options;
  const check = (name: string, value: unknown): number =>
    checkNumber(name, value, "a finite number of at least 0", (number) => number >= 0 && number < Infinity);
  return { numSteps: check("numSteps", numSteps), learningRate: check("learningRate", learningRate) };
}

export function readExamples(X: unknown, Y: unknown): { rows: Rows } & EncodedLabels {
  const rows = readMatrix("X", X);
  checkSize(rows.rowCount, rows.columnCount, 2);
  return { rows, ...encodeLabels("Y", flattenTargets(Y) as Labels, rows.rowCount) };
}

/** The original flattens `Y`, so a row of targets serves as well as a column. */
function flattenTargets(Y: unknown): ArrayLike<unknown> {
  const table = asTable(Y);
  if (table?.rowCount === 1)
    return Array.from({ length: table.columnCount }, (_, index) => table.column(index).at(0));
  return Array.isArray(Y) && isList(Y[0]) ? Y.flat() : readList("Y", Y);
}
