// An encoding as a saved model holds it. docs/model-format.md describes it.

import {
  checkBoolean,
  checkChoice,
  checkInteger,
  checkList,
  checkNames,
  checkNumber,
  checkRecord,
  outOfRange,
  wrongKind,
} from "../data/checks.ts";
import { MAX_MAGNITUDE } from "../data/matrix.ts";
import { Encoding, type EncodingParts, LEFT_OUT_REASONS, type LeftOut } from "./encoding.ts";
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

const COLUMN_KINDS = ["number", "spline", "bins", "vector", "category", "text", "hashed"] as const;

export function saveEncoding({
  terms,
  leftOut,
  refusesUnseen,
  ignoresOthers,
  isFixed,
}: Encoding): EncodingParts {
  return { terms, leftOut, refusesUnseen, ignoresOthers, isFixed };
}

export function loadEncoding(value: unknown, featureCount: number, strict: boolean | undefined): Encoding {
  const encoding = new Encoding({ ...readEncoding("encoding", value), strict });
  if (encoding.featureCount !== featureCount)
    throw outOfRange("encoding", `${featureCount} features, one per coefficient`, encoding.featureCount);
  return encoding;
}

/** Returns a checked copy. */
export function readEncoding(argument: string, value: unknown): EncodingParts {
  const saved = checkRecord(argument, value);
  const entries = <Entry>(key: string, read: (path: string, fields: Fields) => Entry): Entry[] =>
    Array.from(checkList(`${argument}.${key}`, saved[key]), (entry, index) => {
      const path = `${argument}.${key}, entry ${index}`;
      return read(path, checkRecord(path, entry));
    });
  const terms = saved.columns === undefined ? entries("terms", readTerm) : entries("columns", readOldColumn);
  checkNames(`${argument}, the names of its terms`, terms.map(termName));
  return {
    terms,
    leftOut: entries("leftOut", readLeftOut),
    refusesUnseen: checkBoolean(`${argument}.refusesUnseen`, saved.refusesUnseen),
    ...optional(argument, saved, { ignoresOthers: checkBoolean, isFixed: checkBoolean }),
  };
}

/** The fields that are present, checked. */
function optional<Checks extends Record<string, (path: string, value: unknown) => unknown>>(
  path: string,
  saved: Fields,
  checks: Checks,
): { [Key in keyof Checks]?: ReturnType<Checks[Key]> } {
  const present = Object.keys(checks).filter((key) => saved[key] !== undefined);
  return Object.fromEntries(present.map((key) => [key, checks[key](`${path}, ${key}`, saved[key])])) as never;
}

function readOldColumn(path: string, saved: Fields): Term {
  if (saved.levels === undefined) checkSized(`${path}, median`, saved.median);
  return readColumnTerm(path, { ...saved, column: saved.name, kind: saved.levels ? "category" : "number" });
}

function readTerm(path: string, saved: Fields): Term {
  if (saved.kind !== "interaction") return readColumnTerm(path, saved);
  const given = checkList(`${path}, factors`, saved.factors);
  checkWithin(`${path}, the number of factors`, given.length, 2, MAX_FACTORS);
  const factors = Array.from(given, (factor, index) =>
    readColumnTerm(`${path}, factor ${index}`, checkRecord(`${path}, factor ${index}`, factor)),
  );
  return { kind: "interaction", factors };
}

function readColumnTerm(path: string, saved: Fields): ColumnTerm {
  const kind = checkChoice(`${path}, kind`, saved.kind, COLUMN_KINDS);
  const column = checkText(`${path}, column`, saved.column);
  const common = { column, ...optional(path, saved, { optional: checkBoolean }) };
  const filling = (): { median: number; filled: number } => ({
    median: checkSized(`${path}, median`, saved.median),
    filled: checkInteger(`${path}, filled`, saved.filled, 0),
  });
  switch (kind) {
    case "number":
      return { kind, ...common, ...((saved.median ?? saved.filled) !== undefined && filling()) };
    case "spline":
      return {
        kind,
        ...common,
        ...filling(),
        knots: checkRising(`${path}, knots`, saved.knots, 2, MAX_KNOTS),
      };
    case "bins": {
      const edges = checkRising(`${path}, edges`, saved.edges, 1, MAX_LEVELS);
      return {
        kind,
        ...common,
        ...filling(),
        edges,
        ...optional(path, saved, { hasBaseline: checkBoolean }),
      };
    }
    case "vector": {
      const filled = checkInteger(`${path}, filled`, saved.filled, 0);
      return { kind, ...common, length: checkCount(`${path}, length`, saved.length), filled };
    }
    case "category": {
      const levels = checkNames(`${path}, levels`, saved.levels);
      const checks = {
        baseline: checkText,
        minCount: checkCount,
        hasOther: checkBoolean,
        isClosed: checkBoolean,
        trialRows: (name: string, value: unknown) => checkInteger(name, value, 0),
      };
      const rest = optional(path, saved, checks);
      if (rest.baseline !== undefined) checkNames(`${path}, baseline and levels`, [rest.baseline, ...levels]);
      return { kind, ...common, levels, ...rest };
    }
    case "text": {
      const tokens = checkNames(`${path}, tokens`, saved.tokens);
      const idf = Array.from(checkList(`${path}, idf`, saved.idf), (entry) =>
        checkNumber(
          `${path}, idf`,
          entry,
          "a number from 1 to 1000",
          (number) => number >= 1 && number <= 1000,
        ),
      );
      if (idf.length !== tokens.length)
        throw outOfRange(`${path}, idf`, `${tokens.length} entries, one per token`, idf.length);
      const rest = optional(path, saved, { minCount: checkCount, hasGaps: checkBoolean });
      return { kind, ...common, ...checkTokenizing(path, saved), tokens, idf, ...rest };
    }
    case "hashed": {
      const bits = checkWithin(`${path}, bits`, saved.bits, 1, MAX_BITS);
      return { kind, ...common, bits, ...optional(path, saved, { hasGaps: checkBoolean }) };
    }
  }
}

function readLeftOut(path: string, saved: Fields): LeftOut {
  const { column, reason } = saved;
  return {
    column: checkText(`${path}, column`, column),
    reason: checkChoice(`${path}, reason`, reason, LEFT_OUT_REASONS),
    ...optional(path, saved, { watched: readWatched }),
  };
}

function readWatched(path: string, value: unknown): LeftOut["watched"] {
  const saved = checkRecord(path, value);
  const [values, rows] = ["values", "rows"].map((key) =>
    Array.from(checkList(`${path}.${key}`, saved[key]), (hash) =>
      checkWithin(`${path}.${key}`, hash, -(2 ** 31), 2 ** 31 - 1),
    ),
  );
  if (rows.length !== values.length)
    throw outOfRange(`${path}.rows`, `${values.length} entries, one per value`, rows.length);
  return { values, rows };
}

export function checkTokenizing(path: string, given: Fields): Tokenizing {
  return optional(path, given, {
    ngrams: (name: string, value: unknown) => checkWithin(name, value, 1, MAX_NGRAM),
    characters(name: string, value: unknown): [number, number] {
      if (!Array.isArray(value) || value.length !== 2) throw wrongKind(name, "[least, most]", value);
      const least = checkWithin(name, value[0], 1, MAX_NGRAM);
      return [least, checkWithin(name, value[1], least, MAX_NGRAM)];
    },
  });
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

export function checkRising(path: string, value: unknown, leastCount: number, mostCount: number): number[] {
  const list = checkList(path, value);
  checkWithin(`${path}, their count`, list.length, leastCount, mostCount);
  return Array.from(list, (entry, index) => {
    const number = checkSized(path, entry);
    if (number <= (list[index - 1] as number))
      throw outOfRange(path, `a number above ${list[index - 1]}`, number);
    return number + 0;
  });
}

function checkSized(path: string, value: unknown): number {
  const isValid = (number: number): boolean => Math.abs(number) <= MAX_MAGNITUDE;
  return checkNumber(path, value, `a number within ±${MAX_MAGNITUDE}`, isValid);
}
