// When the command has workers read its files, a part at a time.

import { statSync } from "node:fs";
import { sum } from "../../data/numbers.ts";
import type { Input } from "../../table/input.ts";
import { dataBytes } from "../../table/parts.ts";

export interface PartFlags {
  /** In megabytes. */
  shardSize?: number;
  memory?: number;
  queue?: string;
  threads?: number;
  solver?: string;
}

export const PART_MEGABYTES = 16;
/** What workers keep in memory without --memory. They need no second copy, as a fit in memory does. */
export const KEPT_MEGABYTES = 128;
const LEAST_PART_BYTES = 1000;

export function partBytes({ shardSize = PART_MEGABYTES }: PartFlags): number {
  return Math.max(1e6 * shardSize, LEAST_PART_BYTES);
}

/** About how many parts the files make, or 0 to read one here. It does not depend on the cores, so that they change no bit. */
export async function countParts(
  paths: string[],
  first: { input: Input; path: string },
  flags: PartFlags,
): Promise<number> {
  const isFile = paths[0] !== "-" && statSync(paths[0]).isFile();
  if (flags.queue !== undefined && !isFile)
    throw new Error("--queue: expected files, which workers can open, got a pipe");
  if (paths.length === 1 && !isFile) return 0;
  const firstSize = await dataBytes(first.input);
  if (paths.length === 1 && flags.queue === undefined && firstSize < 2 * partBytes(flags)) return 0;
  const sizes = paths.map((path) => (path === first.path ? firstSize : statSync(path).size));
  return sum(sizes.map((size) => Math.ceil(size / partBytes(flags)) || 1));
}
