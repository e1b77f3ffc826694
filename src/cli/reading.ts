// Opens the data file of any command.

import type { InputError } from "../data/errors.ts";
import type { Choices } from "../report/training-reader.ts";
import { type Input, openInput } from "../table/input.ts";
import type { FileOptions } from "../table/options.ts";
import { sourceOf, streamSource } from "../table/source.ts";
import { inFile } from "./errors.ts";
import { note } from "./output.ts";

export interface ReadingFlags extends FileOptions, Choices {
  keep?: string[];
}

/** "-" is standard input. */
export async function openData(path: string, flags: ReadingFlags, tell = note): Promise<Input> {
  if (path === "-" && process.stdin.isTTY)
    throw new Error("no data: name a file, or pipe one to standard input");
  const name = path === "-" ? "standard input" : path;
  try {
    return await openInput(path === "-" ? streamSource(process.stdin, name) : sourceOf(path), flags, tell);
  } catch (error) {
    throw "errno" in (error as Error) ? inFile(name, error) : error;
  }
}

/** Of several files, the first with enough lines to show the layout; or else the first with any. */
export async function openFirst(
  paths: string[],
  flags: ReadingFlags,
): Promise<{ input: Input; path: string }> {
  for (const enough of paths.length > 1 ? [/\S.*\n\s*\S/, /\S/] : []) {
    for (const path of paths) {
      const input = await openData(path, flags);
      if (input.format === "parquet" || enough.test(input.start)) return { input, path };
      await input.close();
    }
  }
  return { input: await openData(paths[0], flags), path: paths[0] };
}

/** Among several files, a note says which it is about. */
export function noteOn(path: string, paths: string[]): (text: string) => void {
  return (text) => note(paths.length === 1 || text.includes(path) ? text : `${path}: ${text}`);
}

/** Among several files, one with no rows is no fault. */
export function hasNoRows(error: unknown): boolean {
  return (error as InputError).code === "no-rows";
}
