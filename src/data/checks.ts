// Argument checks. Errors read "<argument>: expected <what>, got <what came>":
// TypeError for the wrong kind of value, RangeError for the wrong size.

import { type Argument, at, type Hint, type InputError, inputError, quote } from "./errors.ts";

export type NumberArray =
  | Float64Array
  | Float32Array
  | Int32Array
  | Uint32Array
  | Int16Array
  | Uint16Array
  | Int8Array
  | Uint8Array
  | Uint8ClampedArray;

export type TypedArray = NumberArray | BigInt64Array | BigUint64Array;

/** The built-in type name. Unlike `instanceof`, it also holds for values from another realm. */
export function typeName(value: unknown): string {
  return ArrayBuffer.isView(value)
    ? (value as TypedArray)[Symbol.toStringTag]
    : Object.prototype.toString.call(value).slice(8, -1);
}

export function isTypedArray(value: unknown): value is TypedArray {
  return ArrayBuffer.isView(value) && "length" in value;
}

export function isList(value: unknown): value is ArrayLike<unknown> {
  return Array.isArray(value) || isTypedArray(value);
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !isList(value);
}

/** A short description of any value, for an error message. */
export function describe(value: unknown): string {
  if (typeof value === "string") return quote(value);
  if (typeof value === "bigint") return `${value}n`;
  if (typeof value === "function") return "a function";
  if (isList(value)) return `${typeName(value)}(${value.length})`;
  if (isRecord(value)) return typeName(value) === "Object" ? "an object" : `a ${typeName(value)}`;
  return String(value);
}

export function wrongKind(argument: Argument, expected: string, value: unknown, hint?: Hint): InputError {
  return inputError(TypeError, argument, `expected ${expected}, got ${describe(value)}`, hint);
}

export function outOfRange(argument: Argument, expected: string, value: unknown, hint?: Hint): InputError {
  return inputError(RangeError, argument, `expected ${expected}, got ${describe(value)}`, hint);
}

/** The error for a value that should have been a number of some range. */
export function badNumber(argument: Argument, expected: string, value: unknown): Error {
  return (typeof value === "number" ? outOfRange : wrongKind)(argument, expected, value);
}

export function checkNumber(
  argument: Argument,
  value: unknown,
  expected: string,
  isValid: (value: number) => boolean,
): number {
  if (typeof value !== "number" || !isValid(value)) throw badNumber(argument, expected, value);
  return value;
}

export function checkBetween(argument: Argument, value: unknown, least: number, most: number): number {
  return checkNumber(
    argument,
    value,
    `a number from ${least} to ${most}`,
    (own) => own >= least && own <= most,
  );
}

export function checkInteger(argument: Argument, value: unknown, least: number, most?: number): number {
  const number = value as number;
  if (Number.isSafeInteger(number) && number >= least && number <= (most ?? number)) return number;
  throw badNumber(
    argument,
    most === undefined ? `a whole number of at least ${least}` : `a whole number from ${least} to ${most}`,
    value,
  );
}

export function checkBoolean(argument: Argument, value: unknown): boolean {
  if (typeof value !== "boolean") throw wrongKind(argument, "true or false", value);
  return value;
}

export function checkChoice<T extends string>(argument: Argument, value: unknown, choices: readonly T[]): T {
  if (choices.includes(value as T)) return value as T;
  const expected = `one of ${choices.map(describe).join(", ")}`;
  throw (typeof value === "string" ? outOfRange : wrongKind)(argument, expected, value);
}

/** Checks that `value` is an array or typed array, and has any `length` that is given. `why` ends that demand. */
export function checkList(
  argument: Argument,
  value: unknown,
  length?: number,
  why = ", one per row",
): ArrayLike<unknown> {
  if (!isList(value)) throw wrongKind(argument, "an array or typed array", value);
  if (length !== undefined && value.length !== length)
    throw outOfRange(argument, `${length} entries${why}`, value.length);
  return value;
}

export function checkRecord(argument: Argument, value: unknown): Record<string, unknown> {
  if (!isRecord(value)) throw wrongKind(argument, "an object", value);
  return value;
}

/** A Map, a promise or an AbortSignal has no keys, and would pass for an empty object. */
export function checkPlain(argument: Argument, value: unknown): object {
  if (!["Object", "Module"].includes(typeName(value))) throw wrongKind(argument, "a plain object", value);
  return value as object;
}

export type Check<Value = unknown> = (argument: string, value: unknown) => Value;

/** Returns a copy of a list, as `check` returns its entries. */
export function checkEach<Value>(argument: string, value: unknown, check: Check<Value>): Value[] {
  return Array.from(checkList(argument, value), (entry, index) =>
    check(`${argument}, entry ${index}`, entry),
  );
}

/** Returns a copy of a list of distinct strings. */
export function checkNames(argument: Argument, value: unknown): string[] {
  const names = new Set<string>();
  for (const name of checkList(argument, value) as unknown[]) {
    const index = names.size;
    if (typeof name !== "string") throw wrongKind(at(argument, { part: `entry ${index}` }), "a string", name);
    if (names.has(name)) throw outOfRange(at(argument, { part: `entry ${index}` }), "distinct strings", name);
    names.add(name);
  }
  return [...names];
}

/**
 * Checks that `options` is a plain object with only known keys, so that a misspelling cannot pass unseen.
 * `ofConstructor` are the options that belong there instead.
 */
export function checkKeys(
  argument: Argument,
  options: unknown,
  known: readonly string[],
  ofConstructor: readonly string[] = [],
): void {
  for (const key in checkPlain(argument, checkRecord(argument, options))) {
    if (known.includes(key)) continue;
    const fold = (name: string): string => name.toLowerCase().replaceAll("_", "").slice(0, 5);
    const near = known.find((name) => fold(name) === fold(key));
    let hint = known.length > 0 ? `expected one of ${known.join(", ")}` : "it takes none";
    if (ofConstructor.includes(key)) hint = "pass it to the constructor";
    else if (near) hint = `did you mean "${near}"?`;
    throw inputError(TypeError, argument, `unknown option ${describe(key)}; ${hint}`);
  }
}

/** `checkKeys` for a function that may be handed to `map`, which passes an index where the options go. */
export function checkCallbackKeys(
  argument: Argument,
  options: unknown,
  known: readonly string[] = [],
  ofConstructor?: readonly string[],
): void {
  if (options !== undefined && !Number.isInteger(options)) checkKeys(argument, options, known, ofConstructor);
}

/** Such as "a, b and 3 more". */
export function listSome<Item>(items: readonly Item[], most: number, nameOf: (item: Item) => string): string {
  const names = items.slice(0, most).map(nameOf).join(", ");
  return items.length > most ? `${names} and ${items.length - most} more` : names;
}
