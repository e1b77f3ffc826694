// The library's errors and warnings, worded from their fields for people who do not call the library.

import { type ErrorCode, type Explanation, formatError, isInputError, type Place } from "../data/errors.ts";

export interface Terms {
  /** What the user calls an argument or option. */
  nameOf(argument: string): string;
  /** What to say in place of the library's words. */
  byCode: Partial<Record<ErrorCode, Partial<Explanation>>>;
}

export function describeError(error: Error, terms: Terms): string {
  return isInputError(error) ? inTerms(error, terms) : error.message;
}

export function inTerms(parts: Place & Explanation, { nameOf, byCode }: Terms): string {
  const { argument, code } = parts;
  // The user never made chunks.
  return formatError({
    ...parts,
    chunk: undefined,
    argument: argument && nameOf(argument),
    ...(code && byCode[code]),
  });
}
