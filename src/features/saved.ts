// An encoding as a saved model holds it. docs/model-format.md describes it.

import {
  type Check,
  checkBetween,
  checkBoolean,
  checkChoice,
  checkEach,
  checkInteger,
  checkList,
  checkNames,
  checkRecord,
  outOfRange,
  wrongKind,
} from "../data/checks.ts";
import { isUsable, refuseNumber } from "../data/matrix.ts";
import type { Applied } from "./encode.ts";
import { type Encoding, type EncodingParts, LEFT_OUT_REASONS, type LeftOut } from "./encoding.ts";
import {
  type ColumnTerm,
  MAX_BITS,
  MAX_FACTORS,
  MAX_KNOTS,
  MAX_LEVELS,
  MAX_NGRAM,
  type Term,
  type Tokenizing,
  termName,
} from "./terms.ts";

type Fields = Record<string, unknown>;
type Checks = Record<string, Check>;
type Checked<Of extends Checks> = { [Key in keyof Of]: ReturnType<Of[Key]> };

const integer =
  (least: number, most?: number): Check<number> =>
  (path, value) =>
    checkInteger(path, value, least, most);

const rising =
  (leastCount: number, mostCount: number): Check =>
  (path, value) =>
    checkRising(path, value, leastCount, mostCount);

function checkRunLengths(path: string, value: unknown): [number, number] {
  if (!Array.isArray(value) || value.length !== 2) throw wrongKind(path, "[least, most]", value);
  const least = checkInteger(path, value[0], 1, MAX_NGRAM);
  return [least, checkInteger(path, value[1], least, MAX_NGRAM)];
}

const TOKENIZING = { ngrams: /* @__PURE__ */ integer(1, MAX_NGRAM), characters: checkRunLengths };

const FILLING = { median: checkSized, filled: /* @__PURE__ */ integer(0) };

/** The fields that a term must have, and those that it may. They are checked in this order. */
const TERM_FIELDS: Record<ColumnTerm["kind"], (saved: Fields) => [required: Checks, optional?: Checks]> = {
  number: (saved) => [(saved.median ?? saved.filled) === undefined ? {} : FILLING],
  spline: () => [{ ...FILLING, knots: rising(2, MAX_KNOTS) }],
  bins: () => [{ ...FILLING, edges: rising(1, MAX_LEVELS) }, { hasBaseline: checkBoolean }],
  vector: () => [{ length: integer(1), filled: integer(0) }],
  category: (saved) => [
    { levels: checkNames },
    {
      baseline: (path, value) => checkNames(`${path} and levels`, [value, ...(saved.levels as [])])[0],
      minCount: integer(1),
      hasOther: checkBoolean,
      isClosed: checkBoolean,
      trialRows: integer(0),
    },
  ],
  text: (saved) => [
    {
      tokens: checkNames,
      idf: (path, value) =>
        checkEach(path, checkList(path, value, (saved.tokens as []).length, ", one per token"), checkIdf),
    },
    { ...TOKENIZING, minCount: integer(1), hasGaps: checkBoolean },
  ],
  hashed: () => [{ bits: integer(1, MAX_BITS) }, { hasGaps: checkBoolean }],
};

function checkIdf(path: string, value: unknown): number {
  return checkBetween(path, value, 1, 1000);
}

export function saveEncoding({
  terms,
  leftOut,
  refusesUnseen,
  ignoresOthers,
  isFixed,
}: Encoding): EncodingParts {
  return { terms, leftOut, refusesUnseen, ignoresOthers, isFixed };
}

/** Returns a checked copy. */
export function readEncoding(argument: string, value: unknown): EncodingParts {
  return { ...readApplied(argument, value), ...readLearningParts(argument, value) };
}

export function readApplied(argument: string, value: unknown): Applied {
  const saved = checkRecord(argument, value);
  const terms =
    saved.columns === undefined
      ? checkEach(`${argument}.terms`, saved.terms, readTerm)
      : checkEach(`${argument}.columns`, saved.columns, readOldColumn);
  checkNames(`${argument}, the names of its terms`, terms.map(termName));
  return { terms, refusesUnseen: checkBoolean(`${argument}.refusesUnseen`, saved.refusesUnseen) };
}

/** What only a later fit needs. */
export function readLearningParts(argument: string, value: unknown): Omit<EncodingParts, keyof Applied> {
  return {
    leftOut: checkEach(`${argument}.leftOut`, (value as Fields).leftOut, readLeftOut),
    ...checkFields(argument, value, {}, { ignoresOthers: checkBoolean, isFixed: checkBoolean }),
  };
}

/** Adds only these fields to `copy`. */
function checkFields<Required extends Checks, Optional extends Checks>(
  path: string,
  value: unknown,
  required: Required,
  optional?: Optional,
  copy: Fields = {},
): Checked<Required> & Partial<Checked<Optional>> {
  const saved = checkRecord(path, value);
  for (const key in required) copy[key] = required[key](`${path}, ${key}`, saved[key]);
  for (const key in optional)
    if (saved[key] !== undefined) copy[key] = optional[key](`${path}, ${key}`, saved[key]);
  return copy as never;
}

function readOldColumn(path: string, value: unknown): Term {
  const saved = checkRecord(path, value);
  if (saved.levels === undefined) checkSized(`${path}, median`, saved.median);
  return readColumnTerm(path, { ...saved, column: saved.name, kind: saved.levels ? "category" : "number" });
}

function readTerm(path: string, value: unknown): Term {
  const { kind, factors } = checkRecord(path, value);
  if (kind !== "interaction") return readColumnTerm(path, value);
  return { kind, factors: checkSome(`${path}, factors`, factors, 2, MAX_FACTORS, readColumnTerm) };
}

function readColumnTerm(path: string, value: unknown): ColumnTerm {
  const saved = checkRecord(path, value);
  const kind = checkChoice(`${path}, kind`, saved.kind, Object.keys(TERM_FIELDS) as ColumnTerm["kind"][]);
  const term = checkFields(path, saved, { column: checkText }, { optional: checkBoolean }, { kind });
  const [required, optional] = TERM_FIELDS[kind](saved);
  return checkFields(path, saved, required, optional, term) as unknown as ColumnTerm;
}

function readLeftOut(path: string, value: unknown): LeftOut {
  const reason = (name: string, given: unknown): LeftOut["reason"] =>
    checkChoice(name, given, LEFT_OUT_REASONS);
  return checkFields(path, value, { column: checkText, reason }, { watched: readWatched });
}

function readWatched(path: string, value: unknown): LeftOut["watched"] {
  const hashes = (name: string, list: unknown): number[] =>
    checkEach(name, list, integer(-(2 ** 31), 2 ** 31 - 1));
  const { values, rows } = checkFields(path, value, { values: hashes, rows: hashes });
  checkList(`${path}, rows`, rows, values.length, ", one per value");
  return { values, rows };
}

export function checkTokenizing(path: string, given: Fields): Tokenizing {
  return checkFields(path, given, {}, TOKENIZING);
}

export function checkText(path: string, value: unknown): string {
  if (typeof value !== "string") throw wrongKind(path, "text", value);
  return value;
}

export function checkCount(path: string, value: unknown): number {
  return checkInteger(path, value, 1);
}

/** `checkEach`, for a list of `least` to `most` entries. */
export function checkSome<Value>(
  path: string,
  value: unknown,
  least: number,
  most: number,
  check: Check<Value>,
): Value[] {
  checkInteger(`${path}, their count`, checkList(path, value).length, least, most);
  return checkEach(path, value, check);
}

export function checkRising(path: string, value: unknown, leastCount: number, mostCount: number): number[] {
  let last = -Infinity;
  return checkSome(path, value, leastCount, mostCount, (_, entry) => {
    const number = checkSized(path, entry);
    if (number <= last) throw outOfRange(path, `a number above ${last}`, number);
    last = number;
    return number + 0;
  });
}

function checkSized(path: string, value: unknown): number {
  return isUsable(value) ? value : refuseNumber(path, value);
}
