// All that differs between the engines. Arguments and results are SQL, unless they are called `value` or `name`.

import { reduceTree } from "./expressions.ts";

export interface Dialect {
  /** The most columns in one SELECT. */
  mostColumns: number;
  /** Ends a subquery, so that its expressions are computed once, and not copied to each place that uses them. */
  fence: string;
  /** The engine takes two names with one key for the same. */
  nameKey(name: string): string;
  number(value: number): string;
  /** Where the engine may read a decimal one bit off, the number to the last bit. */
  exact?(value: number): string;
  /** The function that gives the character of a code point. */
  character: string;
  greatest: string;
  /** Compares text by its bytes. */
  collation: string;
  /** Fails with the message, where a value of the type would stand. */
  fail(message: string, type: "INTEGER" | "DOUBLE PRECISION"): string;
  /** A double, or NULL where `isGap`. Numerals count, and other text fails. */
  readNumber(cell: string, isGap: string, failure: string): string;
  /** A double, or NULL if the cell has no type of number. */
  ifNumber(cell: string): string;
  /** Whether a product that rounds to 0 is an error. */
  failsAtUnderflow: boolean;
  readVector(cell: string): string;
  isVector(vector: string, length: number): string;
  entry(vector: string, index: number): string;
  zeros(length: number): string;
  isAmong(subject: string, constants: string[]): string;
  trim(text: string, characters: string): string;
  lowerAscii(text: string): string;
  /** "01" and "1.0" become "1". */
  plainCode(text: string): string;
}

export const lowerAscii = (text: string): string => text.replace(/[A-Z]+/g, (run) => run.toLowerCase());

/** With an exponent, DuckDB reads a double and not a decimal. */
const withExponent = (value: number): string => `${value}`.replace(/^[^e]*$/, "$&e0");
const NUMERAL = "'^(-?)0*([0-9]+)([.]0+)?$'";
const ALPHABET = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";

const postgres: Dialect = {
  mostColumns: 1664,
  fence: " OFFSET 0",
  // It cuts a name after 63 bytes.
  nameKey: (name) => name.slice(0, new TextEncoder().encodeInto(name, new Uint8Array(63)).read),
  number: (value) => `${value}::float8`,
  character: "chr",
  greatest: "greatest",
  collation: '"C"',
  // Plain SQL has no RAISE, but a failed cast quotes its text.
  fail: (message, type) => `CAST(${message} AS ${type})`,
  readNumber: (cell, isGap) =>
    `CASE WHEN pg_typeof(${cell}) IN ('text', 'varchar') AND ${isGap} THEN NULL ELSE NULLIF(${cell}::float8, 'nan') END`,
  ifNumber: (cell) =>
    `CASE WHEN pg_typeof(${cell}) IN ('float4', 'float8', 'numeric') THEN ${cell}::text::float8 END`,
  failsAtUnderflow: true,
  // A slice counts from 1, and is fetched from storage only once.
  readVector: (cell) => `(${cell}::float8[])[:]`,
  isVector: (vector, length) => `cardinality(${vector}) = ${length}`,
  entry: (vector, index) => `${vector}[${index + 1}]`,
  zeros: (length) => `array_fill(0::float8, ARRAY[${length}])`,
  isAmong: (subject, constants) => `${subject} IN (${constants.join(", ")})`,
  trim: (text, characters) => `btrim(${text}, ${characters})`,
  lowerAscii: (text) => `lower(${text} COLLATE "C")`,
  plainCode: (text) => `regexp_replace(${text}, ${NUMERAL}, E'\\\\1\\\\2')`,
};

const sqlite: Dialect = {
  mostColumns: 2000,
  fence: " LIMIT -1 OFFSET 0",
  nameKey: lowerAscii,
  number: withExponent,
  exact(value) {
    const exponent = Math.max(Math.floor(Math.log2(Math.abs(value))) - 53, -1074);
    return `${BigInt(value / 2 ** exponent)} * pow(2, ${exponent})`;
  },
  character: "char",
  greatest: "max",
  collation: "BINARY",
  // RAISE is only for triggers, but a bad JSON path is quoted.
  fail: (message) => `json_extract('{}', ${message})`,
  // The comparison turns a numeral into its number. The cast alone would take any text for 0.
  readNumber: (cell, isGap, failure) =>
    `CASE WHEN ${cell} = CAST(${cell} AS NUMERIC) THEN CAST(${cell} AS REAL) WHEN ${isGap} THEN NULL ELSE ${failure} END`,
  ifNumber: (cell) => `CASE WHEN typeof(${cell}) = 'real' THEN ${cell} END`,
  failsAtUnderflow: false,
  readVector: (cell) => `NULLIF(${cell}, '')`,
  isVector: (vector, length) =>
    `json_array_length(${vector}) = ${length} AND NOT EXISTS (SELECT 1 FROM json_each(${vector}) WHERE type NOT IN ('integer', 'real'))`,
  entry: (vector, index) => `json_extract(${vector}, '$[${index}]')`,
  zeros: (length) => `'[${new Array(length).fill(0)}]'`,
  isAmong: postgres.isAmong,
  trim: (text, characters) => `trim(${text}, ${characters})`,
  lowerAscii: (text) => `lower(${text})`,
  plainCode(text) {
    const fraction = `ltrim(substr(${text}, 2), '0123456789')`;
    const starts = `(${text} GLOB '[0-9]*' OR ${text} GLOB '-[0-9]*')`;
    const ends = `(${fraction} = '' OR ${fraction} <> '.' AND rtrim(${fraction}, '0') = '.')`;
    return `CASE WHEN ${starts} AND ${ends} AND abs(CAST(${text} AS REAL)) < 9e18 THEN CAST(CAST(${text} AS INTEGER) AS TEXT) ELSE ${text} END`;
  },
};

const duckdb: Dialect = {
  mostColumns: Infinity,
  fence: "",
  nameKey: lowerAscii,
  number: withExponent,
  character: "chr",
  greatest: "greatest",
  collation: '"C"',
  fail: (message) => `error(${message})`,
  readNumber: (cell, isGap, failure) =>
    `CASE WHEN NOT isnan(TRY_CAST(${cell} AS DOUBLE)) THEN TRY_CAST(${cell} AS DOUBLE) WHEN ${isGap} THEN NULL ELSE ${failure} END`,
  ifNumber: (cell) => `CASE WHEN typeof(${cell}) <> 'VARCHAR' THEN TRY_CAST(${cell} AS DOUBLE) END`,
  failsAtUnderflow: false,
  readVector: (cell) => `CAST(${cell} AS DOUBLE[])`,
  isVector: (vector, length) => `len(${vector}) = ${length}`,
  entry: postgres.entry,
  zeros: (length) => `repeat([0e0], ${length})`,
  // It would make a join of each IN or list_contains, and take minutes to plan a wide table.
  isAmong: (subject, constants) => `(list_position([${constants.join(", ")}], ${subject}) IS NOT NULL)`,
  trim: sqlite.trim,
  lowerAscii: (text) => `translate(${text}, '${ALPHABET}', '${ALPHABET.toLowerCase()}')`,
  plainCode: (text) => `regexp_replace(${text}, ${NUMERAL}, '\\1\\2')`,
};

export const DIALECTS = { postgres, sqlite, duckdb };
export type DialectName = keyof typeof DIALECTS;

/** The forms that a cell of this value may have: as the engine reads it from text, and as a program stored it. */
export function formsOf({ number, exact }: Dialect, value: number): string[] {
  return exact && !Number.isSafeInteger(value) ? [number(value), exact(value)] : [number(value)];
}

/** Backslashes, whose meaning depends on a setting of PostgreSQL, and what a terminal or an editor would change. */
const UNSAFE = /([\\\p{Cc}\p{Cf}\u2028\u2029]|[^\S ])/u;

/** Text as a constant. */
export function textLiteral({ character }: Dialect, value: string): string {
  const pieces = value.split(UNSAFE).flatMap((piece, index) => {
    if (index % 2 === 1) return `${character}(${piece.codePointAt(0)})`;
    return piece ? `'${piece.replaceAll("'", "''")}'` : [];
  });
  return value ? reduceTree(pieces, (some) => `(${some.join(" || ")})`) : "''";
}

export function quoteName(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}
