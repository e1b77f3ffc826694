// Errors in the command's own terms: files and flags, not system calls and arguments.

import { getSystemErrorMap } from "node:util";
import { OPTION_NAMES } from "../model/options.ts";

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

const ARGUMENTS = [...OPTION_NAMES, "Cs", "folds", "scoring", "categorical", "level"];

/** Rewords the library's messages, which start with the name of an argument. */
export function inCommandTerms(message: string): string {
  const flagOf = (name: string): string =>
    `--${name.replace(/(?<=.)[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
  return message
    .replace(/^chunk \d+, /, "")
    .replace(/^y(?=[:,])/, "the target")
    .replace(/^X(?=[:,])/, "the data")
    .replace(/^\w+(?=[:,])/, (name) => (ARGUMENTS.includes(name) ? flagOf(name) : name))
    .replace("name it in categorical", "name it in --categorical")
    .replace(/(?<=Raise (\w+ or )?)\w+/g, (name) => (ARGUMENTS.includes(name) ? flagOf(name) : name))
    .replace('needs solver: "sgd"', "needs --solver sgd")
    .replace("If they are classes, pass them as strings", "Choose another column with --target");
}
