// What a file says of each row besides its features and its label: its weight, its trials and its offset.

import { describe } from "../data/checks.ts";
import { inputError, isInputError } from "../data/errors.ts";
import { type RowOptions, readOffsets, readOutcomes, readRowWeights } from "../data/outcomes.ts";
import { parseNumber } from "../features/cells.ts";
import { type Batch, type Cells, cellAt, labelsOf } from "../table/batch.ts";
import { looksNumeric, numberIn } from "../table/cells.ts";
import { findColumn } from "../table/columns.ts";
import type { DecimalMark } from "../table/options.ts";
import { ROLES, type Role, type Roles } from "./origin.ts";

const OPTION_OF = { weight: "sampleWeight", trials: "trials", offset: "offset" } as const;

/** Trials and offsets may be one number for all rows, so their columns go by name alone. */
export function findRoles(
  flags: Partial<Record<Role, string>>,
  names: readonly string[],
  note: (text: string) => void,
): Roles {
  const roles: Roles = {};
  for (const role of ROLES) {
    const wanted = flags[role];
    if (wanted === undefined) continue;
    const number = role === "weight" || names.includes(wanted) ? Number.NaN : parseNumber(wanted);
    if (!Number.isNaN(number)) {
      roles[role] = number;
      if (number > 1 && names[number - 1])
        note(
          `--${role} is ${number} for every row. For the column, give its name, ${describe(names[number - 1])}.`,
        );
    } else if (names.length > 0) {
      roles[role] = names[findColumn(`--${role}`, wanted, names)];
    } else {
      throw new RangeError(`--${role}: LIBSVM has no named columns, such as ${describe(wanted)}`);
    }
  }
  return roles;
}

/** The names of the roles' columns. None may have two uses. */
export function roleColumns(roles: Roles, target: string | undefined): string[] {
  const uses = new Map([[target, "the target"]]);
  for (const role of ROLES) {
    const name = roles[role];
    if (typeof name !== "string") continue;
    if (uses.has(name)) throw new RangeError(`--${role}: ${describe(name)} is ${uses.get(name)}`);
    uses.set(name, `the column of --${role}`);
  }
  return [...uses.keys()].slice(1) as string[];
}

/** The batch's last columns are the `roleColumns`. */
export function rowOptionsOf({ features }: Batch, roles: Roles): RowOptions {
  const options: Record<string, unknown> = {};
  let column = (features as Cells[]).length;
  for (const role of ROLES.toReversed()) {
    const given = roles[role];
    if (given !== undefined)
      options[OPTION_OF[role]] = typeof given === "number" ? given : (features as Cells[])[--column].numbers;
  }
  return options;
}

/** With trials, the target holds numbers. */
export function successesOf(batch: Batch, decimal: DecimalMark | undefined): number[] {
  return labelsOf(batch, (word) => numberIn(word, decimal)) as number[];
}

/** Runs the library's checks while the lines of the file are at hand. */
export function checkRoles(batch: Batch, roles: Roles, source: string, decimal?: DecimalMark): void {
  const options = rowOptionsOf(batch, roles);
  const rowCount = batch.lines.length;
  try {
    if (roles.trials !== undefined) readOutcomes(successesOf(batch, decimal), options, rowCount);
    readRowWeights(options, rowCount);
    readOffsets(options, rowCount);
  } catch (error) {
    if (!isInputError(error) || error.row === undefined) throw error;
    const { argument, problem } = error;
    const role = ROLES.find((own) => OPTION_OF[own] === argument);
    const cells =
      role && (batch.features as Cells[]).find(({ numbers }) => numbers === options[OPTION_OF[role]]);
    // Beside a word, numerals are held as text too.
    const word = cells?.texts?.codes.findIndex(
      (code) => code > 0 && !looksNumeric(cells.texts?.words[code] ?? ""),
    );
    const row = word ?? error.row;
    const cell = cells ? cellAt(cells, row) : batch.labels?.words[batch.labels.codes[row]];
    const place = { source, line: batch.lines[row], column: role && roles[role] };
    throw inputError(
      RangeError,
      place,
      problem.replace(/NaN$/, () => (cell === null ? "a gap" : describe(cell))),
    );
  }
}
