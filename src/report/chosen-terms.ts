// The model's `features`, from what the user says of the columns.

import { describe } from "../data/checks.ts";
import { inputError } from "../data/errors.ts";
import { category, type Feature, hashed, interaction, spline, text } from "../features/index.ts";
import type { ColumnSpec } from "../features/spec.ts";
import { columnFinder, findColumn, findColumnList } from "../table/columns.ts";

export interface TermChoices {
  /** These three are lists of columns, each with an optional `=size`. */
  text?: string[];
  hash?: string[];
  spline?: string[];
  /** Each is `column=level`. */
  reference?: string[];
  /** Each is the columns of one interaction, with commas between them. */
  interaction?: string[];
}

export interface ChosenTerms {
  /** Nothing, where every column is left to inference. */
  features: Feature[] | undefined;
  /** By column of the file. */
  specs: Map<number, ColumnSpec>;
}

const SIZED = {
  text: (column: string, ngrams?: number) => text(column, { ngrams }),
  hash: (column: string, bits?: number) => hashed(column, { bits }),
  spline: (column: string, df?: number) => spline(column, { df }),
};

/** `columns` are those of the file that are features. The terms follow their order, and the interactions come last. */
export function chooseTerms(choices: TermChoices, names: string[], columns: number[]): ChosenTerms {
  const [find, usable] = [columnFinder(names), new Set(columns)];
  const specs = new Map<number, ColumnSpec>();
  function checked(choice: string, column: number): number {
    if (usable.has(column)) return column;
    throw inputError(RangeError, choice, `${describe(names[column])} is ignored, or has another use`);
  }
  function add(choice: string, wanted: string, make: (name: string) => ColumnSpec): void {
    const column = checked(choice, findColumn(choice, wanted, names));
    if (specs.has(column))
      throw inputError(RangeError, choice, `${describe(names[column])} has a term already`);
    specs.set(column, make(names[column]));
  }
  /** A name may hold commas and equals signs of its own. */
  function sized(entry: string): [wanted: string, size?: number] {
    const [, name, size] = (find(entry) < 0 && /^(.*)=(\d+)$/s.exec(entry)) || [];
    return size ? [name, Number(size)] : [entry];
  }

  for (const choice of ["text", "hash", "spline"] as const) {
    const entries = (choices[choice] ?? []).flatMap((list) =>
      find(sized(list)[0]) >= 0 ? [list] : list.split(","),
    );
    for (const [wanted, size] of entries.map((entry) => sized(entry.trim())))
      add(choice, wanted, (name) => SIZED[choice](name, size));
  }
  for (const pair of choices.reference ?? []) {
    const cuts = Array.from(pair.matchAll(/=/g), ({ index }) => index);
    const cut = cuts.find((at) => find(pair.slice(0, at)) >= 0) ?? cuts[0];
    if (!cut) throw inputError(RangeError, "reference", `expected column=level, got ${describe(pair)}`);
    add("reference", pair.slice(0, cut), (name) => category(name, { reference: pair.slice(cut + 1).trim() }));
  }
  const termOf = (column: number): string | ColumnSpec => specs.get(column) ?? names[column];
  const products = (choices.interaction ?? []).map((list) => {
    const factors = findColumnList("interaction", [list], names);
    if (factors.length < 2)
      throw inputError(
        RangeError,
        "interaction",
        `expected two or more columns, with commas between, got ${describe(list)}`,
      );
    return interaction(...factors.map((column) => termOf(checked("interaction", column))));
  });
  return {
    features: specs.size + products.length > 0 ? [...columns.map(termOf), ...products] : undefined,
    specs,
  };
}
