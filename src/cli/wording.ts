// The library's sentences in the command's terms: flags, not arguments.

import { OPTION_NAMES } from "../model/options.ts";

const ARGUMENTS = [...OPTION_NAMES, "Cs", "folds", "scoring", "categorical", "level"];

/** For errors and warnings, which start with the name of an argument. */
export function inCommandTerms(message: string): string {
  return message
    .replace(/^chunk \d+, /, "")
    .replace(/^y(?=[:,])/, "the target")
    .replace(/^X(?=[:,])/, "the data")
    .replace(/^\w+(?=[:,])/, asFlag)
    .replace("name it in categorical", "name it in --categorical")
    .replace("to do without it, remove it", "to do without it, pass it to --ignore")
    .replace(/(?<=Raise (\w+ or )?)\w+/g, asFlag)
    .replace('needs solver: "sgd"', "needs --solver sgd")
    .replace("If they are classes, pass them as strings", "Choose another column with --target");
}

export function summaryNoteInCommandTerms(note: string): string {
  return (
    note
      .replace("fit with C: Infinity", "fit with -C Infinity")
      .replace("fit with a finite C", "fit with a finite -C")
      .replace("Fit with tol: ", "Fit with --tol ")
      .replace("Fit with the default tol", "Fit with the default --tol")
      .replace("fit again, until it converges", "raise --max-iterations")
      // The command always passes the rows that it fitted.
      .replace(/ (Also,|Note that) summarize needs .*/, "")
  );
}

/** Leaves other words as they are. */
function asFlag(word: string): string {
  if (!ARGUMENTS.includes(word)) return word;
  return `--${word.replace(/(?<=.)[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
}
