// Errors in terms of files, not of system calls.

import { getSystemErrorMap } from "node:util";

/** Names the file that an error came from. */
export function inFile(name: string, cause: unknown): Error {
  const { errno = 0, message } = cause as NodeJS.ErrnoException;
  const reason = getSystemErrorMap().get(errno)?.[1] ?? message;
  return new Error(`${name}: ${reason}`, { cause });
}
