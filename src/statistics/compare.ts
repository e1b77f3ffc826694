// The likelihood-ratio test of two nested models.

import { checkCallbackKeys } from "../data/checks.ts";
import { dot } from "../solver/scoring.ts";
import { chiSquareTail } from "./distributions.ts";
import { evidenceOf } from "./evidence.ts";
import { fold, lengthOf, type Sketch } from "./sketch.ts";
import type { LikelihoodRatio, Summary } from "./summary.ts";

export interface Comparison extends LikelihoodRatio {
  /** Why the test would not be valid, where its numbers are null. */
  reason?: string;
}

/** What is left of a column beyond the others, as a share of it: enough for a float32 copy, and mere rounding. */
const MOST_REMAINDER = 1e-5;
const ROUNDING = 1e-10;

/** Tests whether the `larger` model fits better than chance would have it. Both were fitted to the same rows. */
export function compare(smaller: Summary, larger: Summary): Comparison;
export function compare(smaller: Summary, larger: Summary, options?: unknown): Comparison {
  checkCallbackKeys("compare options", options);
  const [inner, outer] = [evidenceOf("smaller", smaller).sketch, evidenceOf("larger", larger).sketch];
  const refuse = (...parts: string[]): Comparison => ({
    statistic: null,
    df: null,
    p: null,
    reason: parts.join(" "),
  });
  if (smaller.firth || larger.firth)
    return refuse(
      "Firth's penalty differs between models, so their likelihoods cannot be compared. The larger model's summary tests each term.",
    );
  if (!inner) return refuse("The smaller model allows no likelihood-ratio test.", ...smaller.notes);
  if (!outer) return refuse("The larger model allows no likelihood-ratio test.", ...larger.notes);
  const outcomesOf = ({ classes, observations }: Summary, { checksums }: Sketch): string =>
    JSON.stringify([classes, observations, checksums]);
  if (outcomesOf(smaller, inner) !== outcomesOf(larger, outer))
    return refuse(
      "The models were not fitted to the same rows in the same order, with the same classes, weights and trials.",
    );
  if (!isNested(inner, outer))
    return refuse(
      isNested(outer, inner)
        ? "The first model is the larger one. Pass the smaller one first."
        : "The models are not nested: the first has a column or an offset that the second's columns cannot make up. Compare their AIC instead.",
    );
  const df = outer.parameterCount - inner.parameterCount;
  if (df <= 0) return refuse("The models' columns make up each other, so there is nothing to test.");
  const statistic = Math.max(0, (smaller.deviance as number) - (larger.deviance as number));
  return { statistic, df, p: chiSquareTail(statistic, df) };
}

function isNested(inner: Sketch, outer: Sketch): boolean {
  const basis: Float64Array[] = [];
  // Modified Gram–Schmidt.
  const remainderOf = (line: Float64Array): Float64Array => {
    const rest = fold(line, outer.columns[0].length);
    for (const unit of basis) {
      const part = dot(unit, rest);
      for (let bucket = 0; bucket < rest.length; bucket++) rest[bucket] -= part * unit[bucket];
    }
    return rest;
  };
  for (const column of outer.columns) {
    const rest = remainderOf(column);
    const length = lengthOf(rest);
    if (length > ROUNDING * lengthOf(column)) basis.push(rest.map((entry) => entry / length));
  }
  const offsets = inner.offsets.map((offset, bucket) => offset - outer.offsets[bucket]);
  return (
    lengthOf(remainderOf(inner.mixture)) <= MOST_REMAINDER &&
    lengthOf(remainderOf(offsets)) <= MOST_REMAINDER * (lengthOf(inner.offsets) + lengthOf(outer.offsets))
  );
}
