// Errors in terms of files, not of system calls.

import { getSystemErrorMap } from "node:util";

/** Names the file that an error came from. */
export function inFile(name: string, cause: unknown): Error {
  const { code = "", errno = 0, message } = cause as NodeJS.ErrnoException;
  const reason =
    code === "ERR_ENCODING_INVALID_ENCODED_DATA"
      ? "it is not UTF-8 text. Save it as CSV in UTF-8"
      : code.startsWith("Z_")
        ? `the gzip data are damaged (${message})`
        : (getSystemErrorMap().get(errno)?.[1] ?? message);
  return new Error(`${name}: ${reason}`, { cause });
}
