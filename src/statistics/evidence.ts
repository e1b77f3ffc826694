// What a summary keeps for the functions that take one. It is no part of the summary's data, and a copy lacks it.

import { wrongKind } from "../data/checks.ts";
import { inputError } from "../data/errors.ts";
import type { Fitted } from "../model/fitted.ts";
import type { Sketch } from "./sketch.ts";
import type { SummaryFields } from "./summary.ts";

export interface Evidence {
  /** The model's. */
  weights: Float64Array;
  /** On centred columns, a variance keeps digits that the summary's own covariance would lose. */
  centre: Float64Array | undefined;
  /** For each class but the first, of the columns and the bias; row by row. */
  covariance: Float64Array | undefined;
  /** Where the model can be compared with another. */
  sketch: Sketch | undefined;
}

/** A summary may come from `require` and these functions from `import`. */
const EVIDENCE = Symbol.for("logit-wasm.evidence");

export function withEvidence<Fields extends SummaryFields>(summary: Fields, evidence: Evidence): Fields {
  return Object.defineProperty(summary, EVIDENCE, { value: evidence });
}

export function evidenceOf(argument: string, summary: unknown): Evidence {
  const evidence = (summary as { [EVIDENCE]?: Evidence } | undefined)?.[EVIDENCE];
  if (!evidence) throw wrongKind(argument, "the result of summarize itself, and not a copy", summary);
  return evidence;
}

/** The covariance for functions of all of the model's coefficients, or else why there is none. */
export function covarianceFor(
  summary: SummaryFields,
  { weights }: Fitted,
): Pick<Evidence, "centre" | "covariance"> & { reason?: string } {
  const { weights: own, centre, covariance } = evidenceOf("summary", summary);
  if (own.length !== weights.length || own.some((weight, entry) => weight !== weights[entry]))
    throw inputError(
      RangeError,
      "summary",
      "expected a summary of this model, got one of other coefficients",
    );
  if (summary.terms.every(({ stdError }) => stdError !== null)) return { centre, covariance };
  const reason = ["Not every term of the summary has a standard error.", ...summary.notes].join(" ");
  return { centre, covariance: undefined, reason };
}
