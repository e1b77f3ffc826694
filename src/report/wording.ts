// Counts, shares, and sentences on what was done to a table.

import { describe } from "../data/checks.ts";
import type { Label } from "../data/labels.ts";
import { partsOf } from "../model/classifier.ts";
import { count } from "../table/notes.ts";
import type { Model } from "./origin.ts";

export { count };

export function percent(share: number): string {
  return `${(100 * share).toFixed(1)}%`;
}

/** A footer that holds no sums still shows as a class of its own. `label` is the last row's, and no other row has it. */
export function describeLoneLastRow(label: Label, line: number): string {
  return `Only the last row, on line ${line}, has the class ${describe(label)}. If it is not data, delete it.`;
}

/** Names are given whole, because the questions of a survey often start alike. `keeping` says how to keep an identifier. */
export function describeEncoding(model: Model, keeping?: string): string[] {
  const { filled = [], leftOut = [] } = model.report;
  const terms = partsOf(model, "notes").fitted.encoding?.terms ?? [];
  const vectors = new Set(terms.map((term) => term.kind === "vector" && term.column));
  const why = {
    identifier: "it identifies rows",
    date: "it holds dates or times. To use it, turn it into numbers, such as days or minutes since a start",
    empty: "it is empty",
  };
  return [
    ...leftOut.map(({ column, reason }) => `Left out ${JSON.stringify(column)}: ${why[reason]}.`),
    ...(keeping && leftOut.some(({ reason }) => reason === "identifier") ? [`${keeping}.`] : []),
    ...filled.map(
      ({ column, count: gaps, value }) =>
        `Filled ${count(gaps, "gap")} in ${JSON.stringify(column)} with ${vectors.has(column) ? "zeros" : `the median, ${Number(value.toPrecision(6))}`}.`,
    ),
  ];
}
