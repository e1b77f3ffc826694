// Counts, shares, and sentences on what was done to a table.

import type { Layout } from "../csv/layout.ts";
import { describe } from "../data/checks.ts";
import type { Label } from "../data/labels.ts";
import type { Report } from "../model/fitted.ts";

export function count(amount: number, unit: string, plural = `${unit}s`): string {
  return `${String(amount).replace(/\B(?=(\d{3})+$)/g, ",")} ${amount === 1 ? unit : plural}`;
}

export function percent(share: number): string {
  return `${(100 * share).toFixed(1)}%`;
}

export const ROW_NAMES_LEFT_OUT =
  "Left out the first column: it has no name, and a different value in each row.";

export function describeNoHeader({ source, names }: Layout): string {
  return `${source} has no header: its columns are called ${names[0]} to ${names.at(-1)}.`;
}

export function describeTitles({ source, titleLines }: Layout): string {
  return `Skipped ${count(titleLines.length, "line")} above the table in ${source}.`;
}

export function describeUnlabelled(rowCount: number): string {
  return `Left out ${count(rowCount, "row")} with no label.`;
}

export function describeTotals(line: number): string {
  return `Left out the row of totals on line ${line}.`;
}

/** A footer that holds no sums still shows as a class of its own. `label` is the last row's, and no other row has it. */
export function describeLoneLastRow(label: Label, line: number): string {
  return `Only the last row, on line ${line}, has the class ${describe(label)}. If it is not data, delete it.`;
}

/** Names are given whole, because the questions of a survey often start alike. */
export function describeEncoding({ filled = [], leftOut = [] }: Report): string[] {
  const why = {
    identifier: "it identifies rows",
    date: "it holds dates or times. To use it, turn it into numbers, such as days or minutes since a start",
    empty: "it is empty",
  };
  return [
    ...leftOut.map(({ column, reason }) => `Left out ${JSON.stringify(column)}: ${why[reason]}.`),
    ...filled.map(
      ({ column, count: gaps, value }) =>
        `Filled ${count(gaps, "gap")} in ${JSON.stringify(column)} with the median, ${Number(value.toPrecision(6))}.`,
    ),
  ];
}
