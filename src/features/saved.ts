// An encoding as a saved model holds it. docs/model-format.md describes it.

import {
  type Check,
  checkBoolean,
  checkChoice,
  checkEach,
  checkInteger,
  checkList,
  checkNames,
  checkNumber,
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

const TOKENIZING = {
  ngrams: (path: string, value: unknown) => checkWithin(path, value, 1, MAX_NGRAM),
  characters(path: string, value: unknown): [number, number] {
    if (!Array.isArray(value) || value.length !== 2) throw wrongKind(path, "[least, most]", value);
    const least = checkWithin(path, value[0], 1, MAX_NGRAM);
    return [least, checkWithin(path, value[1], least, MAX_NGRAM)];
  },
};

/** For each kind of term, the fields that it must have, and those that it may. */
function termFields(saved: Fields): Record<ColumnTerm["kind"], [required: Checks, optional?: Checks]> {
  const filled: Check = (path, value) => checkInteger(path, value, 0);
  const filling = { median: checkSized, filled };
  const idf: Check = (path, value) =>
    checkEach(path, value, (entry, number) =>
      checkNumber(entry, number, "a number from 1 to 1000", (idf) => idf >= 1 && idf <= 1000),
    );
  return {
    number: [(saved.median ?? saved.filled) === undefined ? {} : filling],
    spline: [{ ...filling, knots: (path, value) => checkRising(path, value, 2, MAX_KNOTS) }],
    bins: [
      { ...filling, edges: (path, value) => checkRising(path, value, 1, MAX_LEVELS) },
      { hasBaseline: checkBoolean },
    ],
    vector: [{ length: checkCount, filled }],
    category: [
      { levels: checkNames },
      {
        baseline: checkText,
        minCount: checkCount,
        hasOther: checkBoolean,
        isClosed: checkBoolean,
        trialRows: filled,
      },
    ],
    text: [
      { tokens: checkNames, idf },
      { ...TOKENIZING, minCount: checkCount, hasGaps: checkBoolean },
    ],
    hashed: [{ bits: (path, value) => checkWithin(path, value, 1, MAX_BITS) }, { hasGaps: checkBoolean }],
  };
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

/** A copy with only these fields. */
function checkFields<Required extends Checks, Optional extends Checks>(
  path: string,
  value: unknown,
  required: Required,
  optional?: Optional,
): Checked<Required> & Partial<Checked<Optional>> {
  const saved = checkRecord(path, value);
  const copy: Fields = {};
  for (const [key, check] of Object.entries<Check>({ ...required, ...optional }))
    if (key in required || saved[key] !== undefined) copy[key] = check(`${path}, ${key}`, saved[key]);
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
  const own = `${path}, factors`;
  return { kind, factors: checkEach(own, checkLength(own, factors, 2, MAX_FACTORS), readColumnTerm) };
}

function readColumnTerm(path: string, value: unknown): ColumnTerm {
  const saved = checkRecord(path, value);
  const fields = termFields(saved);
  const [required, optional] =
    fields[checkChoice(`${path}, kind`, saved.kind, Object.keys(fields) as ColumnTerm["kind"][])];
  const term = checkFields(
    path,
    saved,
    { kind: checkText, column: checkText, ...required },
    { optional: checkBoolean, ...optional },
  ) as ColumnTerm;
  if (term.kind === "category" && term.baseline !== undefined)
    checkNames(`${path}, baseline and levels`, [term.baseline, ...term.levels]);
  if (term.kind === "text" && term.idf.length !== term.tokens.length)
    throw outOfRange(`${path}, idf`, `${term.tokens.length} entries, one per token`, term.idf.length);
  return term;
}

function readLeftOut(path: string, value: unknown): LeftOut {
  const reason = (name: string, given: unknown): LeftOut["reason"] =>
    checkChoice(name, given, LEFT_OUT_REASONS);
  return checkFields(path, value, { column: checkText, reason }, { watched: readWatched });
}

function readWatched(path: string, value: unknown): LeftOut["watched"] {
  const hashes = (name: string, list: unknown): number[] =>
    checkEach(name, list, (entry, hash) => checkWithin(entry, hash, -(2 ** 31), 2 ** 31 - 1));
  const { values, rows } = checkFields(path, value, { values: hashes, rows: hashes });
  if (rows.length !== values.length)
    throw outOfRange(`${path}, rows`, `${values.length} entries, one per value`, rows.length);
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

export function checkWithin(path: string, value: unknown, least: number, most: number): number {
  const isValid = (number: number): boolean => Number.isInteger(number) && number >= least && number <= most;
  return checkNumber(path, value, `a whole number from ${least} to ${most}`, isValid);
}

function checkLength(path: string, value: unknown, least: number, most: number): ArrayLike<unknown> {
  const list = checkList(path, value);
  checkWithin(`${path}, their count`, list.length, least, most);
  return list;
}

export function checkRising(path: string, value: unknown, leastCount: number, mostCount: number): number[] {
  let last = -Infinity;
  return Array.from(checkLength(path, value, leastCount, mostCount), (entry) => {
    const number = checkSized(path, entry);
    if (number <= last) throw outOfRange(path, `a number above ${last}`, number);
    last = number;
    return number + 0;
  });
}

function checkSized(path: string, value: unknown): number {
  return isUsable(value) ? value : refuseNumber(path, value);
}
