// What training and scoring share in opening a file.

import type { CsvOptions, Layout } from "../csv/layout.ts";
import { findColumn } from "../csv/target.ts";
import type { Input } from "./input.ts";
import { looksLikeLibsvm } from "./read-libsvm.ts";

export interface ReadingFlags extends Pick<CsvOptions, "delimiter" | "decimal" | "header"> {
  format?: "csv" | "libsvm";
  firstIndex?: number;
  target?: string;
  positive?: string;
  weight?: string;
  trials?: string;
  offset?: string;
  ignore?: string[];
  categorical?: string[];
  keep?: string[];
}

const CSV_ONLY = ["target", "ignore", "categorical", "keep", "delimiter", "decimal"] as const;

export function isLibsvm(
  { name, start }: Input,
  flags: ReadingFlags,
  seemsSo = looksLikeLibsvm(start),
): boolean {
  if (start.includes("\0"))
    throw new Error(`${name}: it holds NUL bytes, which text in UTF-8 does not. Save it as CSV in UTF-8`);
  if (flags.format ? flags.format === "csv" : !seemsSo) {
    if (flags.firstIndex === undefined) return false;
    throw new Error(
      `--first-index is for LIBSVM, and ${name} is read as CSV. --format libsvm overrides that`,
    );
  }
  const stray = CSV_ONLY.find((flag) => flags[flag] !== undefined);
  if (stray)
    throw new Error(`--${stray} is for CSV, and ${name} is read as LIBSVM. --format csv overrides that`);
  return true;
}

export function checkHasRows({ source, firstLine }: Layout): void {
  if (firstLine === Infinity) throw new RangeError(`${source}: there are no rows below the header`);
}

/** Each of `lists` is one column, or several with commas between them. */
export function findColumnList(
  flag: string,
  lists: string[] | undefined,
  names: readonly string[],
): number[] {
  const wanted = (lists ?? []).flatMap((list) => (names.includes(list) ? [list] : list.split(",")));
  return [...new Set(wanted.map((column) => findColumn(flag, column.trim(), names)))];
}
