// When the command has workers read its files, a part at a time.

import { statSync } from "node:fs";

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
export const KEPT_MEGABYTES = 256;
const LEAST_PART_BYTES = 1000;

export function partBytes({ shardSize = PART_MEGABYTES }: PartFlags): number {
  return Math.max(1e6 * shardSize, LEAST_PART_BYTES);
}

/** It does not depend on the cores, so that they change no bit. */
export function isInParts(paths: string[], flags: PartFlags): boolean {
  const status = paths[0] === "-" ? undefined : statSync(paths[0]);
  if (flags.queue !== undefined && !status?.isFile())
    throw new Error("--queue: expected files, which workers can open, got a pipe");
  return (
    paths.length > 1 ||
    flags.queue !== undefined ||
    (!!status?.isFile() && status.size >= 2 * partBytes(flags))
  );
}
