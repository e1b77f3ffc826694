// Errors and warnings carry their parts as fields, so that a program can word them for its own users.
// The message is "<place>: <problem>. <advice>".

/** Where in the input a fault lies. Chunks, rows and columns count from 0, and lines from 1. */
export interface Place {
  /** The argument or option, such as "X", "l1Ratio" or "X.indptr". */
  argument?: string;
  chunk?: number;
  row?: number;
  /** By name, where it has one. */
  column?: number | string;
  /** Within an argument that has no rows, such as "entry 3". */
  part?: string;
  /** The file that the rows came from. With `line`, it stands in for the argument and row. */
  source?: string;
  line?: number;
}

/** A place, or just the name of an argument. Narrow it with `at`, never by joining text. */
export type Argument = string | Place;

/** The causes whose cure depends on who is calling: a program, the command or a page. */
export type ErrorCode =
  | "not-a-number"
  | "only-identifiers"
  | "left-out"
  | "continuous-target"
  | "soft-labels"
  | "needs-offset"
  | "needs-sgd"
  | "unclear-header"
  | "unclear-decimal"
  | "unknown-encoding"
  | "unknown-reference"
  | "broken-quote"
  | "other-format"
  | "nested-cell"
  | "one-column"
  | "no-rows"
  | "too-few-classes"
  | "many-classes"
  | "row-counter"
  | "epoch-limit"
  | "iteration-limit"
  | "precision-limit";

export interface Explanation {
  /** What is wrong, such as "expected a number, got null". */
  problem: string;
  /** What to do about it. */
  advice?: string;
  code?: ErrorCode;
}

export type Hint = Omit<Explanation, "problem"> & { cause?: unknown };

export interface InputError extends Error, Place, Explanation {}

export function at(argument: Argument, narrower?: Place): Place {
  return { ...(typeof argument === "string" ? { argument } : argument), ...narrower };
}

/** A property of an argument, such as "X.data". */
export function propertyOf(argument: Argument, key: string): Argument {
  return typeof argument === "string"
    ? `${argument}.${key}`
    : { ...argument, argument: `${argument.argument}.${key}` };
}

/** `Kind` is TypeError for the wrong kind of value, and RangeError for the wrong size. */
export function inputError(
  Kind: new (message: string) => Error,
  argument: Argument,
  problem: string,
  hint?: Hint,
): InputError {
  const parts = { ...at(argument), problem, ...hint };
  return Object.assign(new Kind(formatError(parts)), parts);
}

export function isInputError(error: unknown): error is InputError {
  return error instanceof Error && "problem" in error;
}

export function formatError(parts: Place & Explanation): string {
  const { argument, chunk, row, column, part, source, line, problem, advice } = parts;
  const named = (name: string, value?: number | string): string | false =>
    value !== undefined && `${name} ${typeof value === "string" ? quote(value) : value}`;
  const rows = source ? [source, named("line", line)] : [named("chunk", chunk), argument, named("row", row)];
  const place = [...rows, named("column", column), part].filter(Boolean).join(", ");
  return `${place && `${place}: `}${problem}${advice ? `. ${advice}` : ""}`;
}

/** Users' text for a message, cut short if it is long. */
export function quote(text: string): string {
  return JSON.stringify(text.length > 40 ? `${text.slice(0, 40)}…` : text);
}

let listener: ((warning: Explanation) => void) | undefined;

export function warn(warning: Explanation): void {
  if (listener) listener(warning);
  else console.warn(`logit-wasm: ${formatError(warning)}.`);
}

/** For a program that owns its process, such as the command. */
export function redirectWarnings(to: (warning: Explanation) => void): void {
  listener = to;
}
