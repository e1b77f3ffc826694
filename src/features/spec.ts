// The `features` option. Each entry brings the code that learns it, so a bundle holds only what it imports.

import { isRecord, outOfRange, wrongKind } from "../data/checks.ts";
import { at } from "../data/errors.ts";
import type { EncodingParts } from "./encoding.ts";
import { readEncoding } from "./saved.ts";
import type { MedianLimits, Survey } from "./survey.ts";
import type { ColumnTerm, InteractionTerm } from "./terms.ts";

/** What to make of one column. */
export interface ColumnSpec {
  readonly kind: ColumnTerm["kind"];
  readonly column: string;
  /** @internal Those that bear on what its survey counts. */
  readonly options?: object;
  /** @internal */
  survey(limits: MedianLimits): Survey<ColumnTerm>;
}

export interface InteractionSpec {
  readonly kind: "interaction";
  readonly factors: readonly (string | ColumnSpec)[];
  /** @internal `others` are the factors of each of the model's terms. */
  cross(factors: ColumnTerm[], others: ColumnTerm[][]): InteractionTerm;
}

export interface RestSpec {
  readonly kind: "rest";
}

/** A column's name, whose kind is inferred, or what a function of `logit-wasm/features` returns. */
export type Feature = string | ColumnSpec | InteractionSpec | RestSpec;

/** What a model learned about its columns. */
export type LearnedFeatures = EncodingParts;

export function isColumnSpec(value: unknown): value is ColumnSpec {
  return isRecord(value) && typeof value.survey === "function";
}

export function checkFeatures(name: string, value: unknown): readonly Feature[] | LearnedFeatures {
  if (isRecord(value) && "terms" in value) return readEncoding(name, value);
  if (!Array.isArray(value)) throw wrongKind(name, "a list of names and terms, or a model's features", value);
  if (value.length === 0) throw outOfRange(name, "at least one entry", 0);
  return Array.from(value, (entry, index) => {
    const isOther = isRecord(entry) && (entry.kind === "rest" || typeof entry.cross === "function");
    if (typeof entry === "string" || isColumnSpec(entry) || isOther) return entry as Feature;
    throw wrongKind(
      at(name, { part: `entry ${index}` }),
      'a column\'s name, or a term from logit-wasm/features such as category("arm")',
      entry,
    );
  });
}
