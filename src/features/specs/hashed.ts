import { checkInteger, checkKeys } from "../../data/checks.ts";
import { checkText } from "../saved.ts";
import type { ColumnSpec } from "../spec.ts";
import { MAX_BITS } from "../terms.ts";
import { surveyGaps } from "./gaps.ts";

export interface HashedOptions {
  /** There are 2^bits features. Default 18. */
  bits?: number;
}

/** An indicator chosen by a hash of the cell, for ids that are too many to list. */
export function hashed(column: string, options: HashedOptions = {}): ColumnSpec {
  checkText("hashed, column", column);
  checkKeys("hashed options", options, ["bits"]);
  const bits = checkInteger("hashed, bits", options.bits ?? 18, 1, MAX_BITS);
  return {
    kind: "hashed",
    column,
    survey: () => surveyGaps((hasGaps) => ({ kind: "hashed", column, bits, hasGaps })),
  };
}
