// What a caller may say about a file. What is left unsaid is found from the file.

import {
  checkBoolean,
  checkChoice,
  checkInteger,
  checkKeys,
  checkList,
  checkNames,
  outOfRange,
  wrongKind,
} from "../data/checks.ts";

export const FORMATS = ["csv", "jsonl", "parquet", "libsvm"] as const;
export type Format = (typeof FORMATS)[number];
export type DecimalMark = "." | ",";

export interface CsvOptions {
  delimiter?: string;
  decimal?: DecimalMark;
  /** Whether the first row, after any titles, names the columns. */
  header?: boolean;
  /** The lines above the table. With it, no others are taken for titles. */
  skip?: number;
  /** `false` makes quotation marks ordinary characters. */
  quotes?: boolean;
}

export interface FileOptions extends CsvOptions {
  format?: Format;
  /** A label that `TextDecoder` knows. Default `"utf-8"`. */
  encoding?: string;
  /** Further marks for a gap, such as -999. */
  missing?: readonly (string | number)[];
  /** For LIBSVM: the index of the first column, 0 or 1. */
  firstIndex?: number;
}

export interface ReadOptions extends FileOptions {
  /** Columns to leave out. */
  ignore?: readonly string[];
  /** Columns whose numerals are codes, and stay as they are written. */
  categorical?: readonly string[];
  /** For LIBSVM: the width of the matrix, where it must match a model's. */
  columnCount?: number;
}

const CHECKS: Record<keyof ReadOptions, (name: string, value: unknown) => unknown> = {
  format: (name, value) => checkChoice(name, value, FORMATS),
  encoding(name, value) {
    try {
      return new TextDecoder(value as string);
    } catch {
      throw outOfRange(name, "the name of an encoding, such as windows-1252 or utf-16le", value);
    }
  },
  delimiter(name, value) {
    if (typeof value !== "string" || !/^[^"\r\n\d.]+$/.test(value))
      throw outOfRange(name, "a mark such as ; or |, a tab or a space", value);
  },
  decimal: (name, value) => checkChoice(name, value, [".", ","]),
  header: checkBoolean,
  quotes: checkBoolean,
  skip: (name, value) => checkInteger(name, value, 0),
  missing(name, value) {
    for (const mark of checkList(name, value) as unknown[])
      if (typeof mark !== "string" && typeof mark !== "number")
        throw wrongKind(name, "texts or numbers", mark);
  },
  ignore: checkNames,
  categorical: checkNames,
  firstIndex(name, value) {
    if (value !== 0 && value !== 1) throw outOfRange(name, "0 or 1", value);
  },
  columnCount: (name, value) => checkInteger(name, value, 1),
};

export function checkReadOptions(options: ReadOptions): ReadOptions {
  checkKeys("options", options, Object.keys(CHECKS));
  checkValues(options);
  return { ...options };
}

/** Passes over keys that are no options for reading. */
export function checkValues(options: ReadOptions): void {
  for (const [name, check] of Object.entries(CHECKS)) {
    const value = options[name as keyof ReadOptions];
    if (value !== undefined) check(name, value);
  }
}
