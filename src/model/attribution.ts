// Reason codes: what each column adds to a row's log odds, beyond what it adds for the mean row.

import { outOfRange } from "../data/checks.ts";
import { inputError } from "../data/errors.ts";
import { highest, type Label, listLabels } from "../data/labels.ts";
import { termName, widthOf } from "../features/terms.ts";
import type { Linear } from "./linear.ts";

export interface Contribution {
  name: string;
  value: number;
}

export interface Explanation<L extends Label = Label> {
  /** The class whose score this is. */
  label: L;
  /** The score of the mean row, with any offset. */
  base: number;
  /** One for each column or term, the largest in size first. With `base`, they add up to the row's score. */
  contributions: Contribution[];
}

export const EXPLAIN_OPTIONS = ["label", "baseline", "offset"];

/** By default the second of two, or the likeliest of more. */
export function codeToExplain(
  { classes }: Linear,
  scores: number[] | Float64Array,
  label: Label | undefined,
): number {
  if (label === undefined) return classes.length === 2 ? 1 : highest(scores);
  if (!classes.includes(label)) throw outOfRange("label", `one of ${listLabels(classes)}`, label);
  return classes.indexOf(label);
}

/** Shares out the score of class `code` for the encoded row `cells`. */
export function attribute<L extends Label>(
  { classes, columnCount, encoding, weights }: Linear<L>,
  cells: Float64Array,
  means: Float64Array,
  code: number,
  offset = 0,
): Explanation<L> {
  const first = classes.length === 2 ? 0 : code * (columnCount + 1);
  const sign = classes.length === 2 && code === 0 ? -1 : 1;
  let base = weights[first + columnCount] + offset;
  let column = 0;
  const contributions = Array.from({ length: encoding?.terms.length ?? columnCount }, (_, index) => {
    const term = encoding?.terms[index];
    let value = 0;
    for (const end = column + (term ? widthOf(term) : 1); column < end; column++) {
      value += weights[first + column] * (cells[column] - means[column]);
      base += weights[first + column] * means[column];
    }
    return { name: term ? termName(term) : `x${index}`, value: sign * value + 0 };
  });
  contributions.sort((left, right) => Math.abs(right.value) - Math.abs(left.value));
  return { label: classes[code], base: sign * base, contributions };
}

export function trainingMean({ means }: Linear): Float64Array {
  if (means) return means();
  throw inputError(
    TypeError,
    "baseline",
    "expected rows to compare with, as the model has no training mean",
    { advice: "Pass { baseline: X }" },
  );
}
