// Opens the data file of any command.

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
export async function openData(path: string, flags: ReadingFlags): Promise<Input> {
  if (path === "-" && process.stdin.isTTY)
    throw new Error("no data: name a file, or pipe one to standard input");
  const name = path === "-" ? "standard input" : path;
  try {
    return await openInput(path === "-" ? streamSource(process.stdin, name) : sourceOf(path), flags, note);
  } catch (error) {
    throw "errno" in (error as Error) ? inFile(name, error) : error;
  }
}
