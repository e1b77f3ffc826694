// Finds a cell's level by the rules of docs/records.md. The engines agree on letter case only within ASCII, and
// SQLite cannot normalize Unicode, so a level beyond ASCII is listed in each of its usual spellings.

import { MISSING_MARKS, plainCode } from "../features/cells.ts";
import { LevelIndex } from "../features/levels.ts";
import { lowerAscii } from "./dialects.ts";
import { byKey } from "./expressions.ts";
import type { Query } from "./query.ts";

/** DuckDB prints the sign of a NaN. */
export const GAP_MARKS = [...MISSING_MARKS, "-nan"];

/** All that `String.prototype.trim` removes. */
const SPACES =
  "\t\n\v\f\r \xa0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u2028\u2029\u202f\u205f\u3000\ufeff";

const isWhole = (text: string): boolean => /^-?\d+$/.test(plainCode(text));

export interface LevelSearch {
  /** The trimmed cell. */
  text: string;
  /** Each gives the level's code, or NULL. The first that gives one counts. */
  lookups: string[];
  isGap: string;
}

/** For the step "features". `missing` are the user's own marks for a gap. */
export function searchLevels(
  query: Query,
  column: string,
  codes: Map<string, number>,
  missing: string[],
): LevelSearch {
  const { dialect } = query;
  const cell = query.source(column);
  const trimmed = dialect.trim(`coalesce(CAST(${cell} AS TEXT), '')`, query.text(SPACES));
  const text = query.define("cells", `${trimmed} COLLATE ${dialect.collation}`, "features");
  const levels = [...codes.keys()];
  const hasNumerals = [...levels, ...missing].some(isWhole);
  const key = query.define(
    "keys",
    dialect.lowerAscii(hasNumerals ? dialect.plainCode(text) : text),
    "features",
  );

  const loose = levelsByKey(levels);
  const exact = new Map<string, string>();
  for (const level of levels) {
    if (level === "" || loose.get(keyOf(level)) === level) continue;
    exact.set(level, level);
    if (!codes.has(level.normalize("NFD"))) exact.set(level.normalize("NFD"), level);
  }
  const lookUp = (subject: string, found: Map<string, string>): string[] => {
    const entries = sortByBytes([...found.keys()]).map((spelling): [string, string] => [
      query.text(spelling),
      `${codes.get(found.get(spelling) as string)}`,
    ]);
    return entries.length > 0 ? [byKey(subject, entries)] : [];
  };
  const lookups = [...lookUp(text, exact), ...lookUp(key, loose)];

  // Each engine prints fractions and large numbers in its own way, so these are compared as numbers.
  const numbers = levels
    .filter((level) => `${Number(level)}` === level && /\.|e-|^-?\d{16}$/.test(level))
    .map(Number)
    .filter((number) => Math.abs(number) <= Number.MAX_SAFE_INTEGER)
    .sort((left, right) => left - right);
  if (numbers.length > 0) {
    const entries = numbers.map((number): [string, string] => [
      (dialect.exact ?? dialect.number)(number),
      `${codes.get(`${number}`)}`,
    ]);
    lookups.unshift(byKey(query.define("cells", dialect.ifNumber(cell), "features"), entries));
  }
  const isMarked = query.isAmong(key, [...GAP_MARKS, ...missing.filter(isWhole).map(keyOf)]);
  return {
    text,
    lookups,
    isGap: missing.length > 0 ? `${isMarked} OR ${query.isAmong(text, missing)}` : isMarked,
  };
}

/** What the query makes of a cell before it looks. */
function keyOf(text: string): string {
  return /^-?\d/.test(text) ? lowerAscii(plainCode(text)) : lowerAscii(text);
}

/** The level that each key stands for, where only one fits. */
function levelsByKey(levels: string[]): Map<string, string> {
  const found = new Map<string, string>();
  for (const [lower, level] of uniqueBy(levels, (own) => own.normalize().toLowerCase())) {
    if (/^-?\d/.test(level) && isWhole(level)) continue;
    const upper = (start: string): string => start.toUpperCase();
    const cases = [
      level,
      lower,
      upper(lower),
      lower.replace(/^./u, upper),
      lower.replace(/(?<!\p{L})./gu, upper),
    ];
    for (const spelling of cases.filter((own) => own.normalize().toLowerCase() === lower))
      for (const form of ["NFC", "NFD"]) found.set(lowerAscii(spelling.normalize(form)), level);
  }
  for (const [code, level] of uniqueBy(levels.filter(isWhole), plainCode)) {
    // SQLite leaves a numeral as it is past 64 bits.
    const others = code === "0" ? ["-0"] : code.length > 18 ? [level] : [];
    for (const key of [code, ...others]) found.set(key, level);
  }
  const index = new LevelIndex({ levels });
  for (const word of ["true", "false"]) {
    const level = index.levelOf(word);
    if (index.codes.has(level)) found.set(word, level);
  }
  for (const mark of GAP_MARKS) found.delete(mark);
  return found;
}

function uniqueBy(levels: string[], keyOfLevel: (level: string) => string): [key: string, level: string][] {
  const found = new Map<string, string | undefined>();
  for (const level of levels) {
    const key = keyOfLevel(level);
    found.set(key, found.has(key) ? undefined : level);
  }
  return [...found].filter((entry): entry is [string, string] => entry[1] !== undefined);
}

/** In the order of UTF-8, where the characters that take a surrogate pair come last. */
function sortByBytes(texts: string[]): string[] {
  const ranks = new Map(texts.map((text) => [text, text.replace(/[\ue000-\uffff]/g, "\ud7ff\uffff$&")]));
  return texts.sort((left, right) => ((ranks.get(left) as string) < (ranks.get(right) as string) ? -1 : 1));
}
