// A query as a chain of steps. Each computes columns from those of the step before.

import { describe, outOfRange } from "../data/checks.ts";
import { inputError } from "../data/errors.ts";
import { type Dialect, quoteName, textLiteral } from "./dialects.ts";

export const STEPS = ["cells", "keys", "features", "scores", "highest", "powers", "total"] as const;
export type Step = (typeof STEPS)[number];
type Reader = Step | "result";

interface Column {
  name: string;
  expression: string;
  /** The step that computes it, and the last that passes it on. */
  first: number;
  last: number;
}

export class Query {
  readonly dialect: Dialect;
  readonly #columns = new Map<string, Column>();
  readonly #sourceNames = new Map<string, string>();

  constructor(dialect: Dialect) {
    this.dialect = dialect;
  }

  /** A column of the user's table, for the first step. Unqualified, SQLite would take a wrong name for text. */
  source(name: string): string {
    return `source.${this.#name(name, this.#sourceNames)}`;
  }

  /** Computes the expression once, in `step`, and returns a name that later steps can use up to `reader`. */
  define(step: Step, expression: string, reader: Reader): string {
    const key = `${step} ${expression}`;
    const [first, last] = [STEPS.indexOf(step), [...STEPS, "result"].indexOf(reader) - 1];
    const column = this.#columns.get(key) ?? { name: `c${this.#columns.size}`, expression, first, last };
    column.last = Math.max(column.last, last);
    this.#columns.set(key, column);
    return column.name;
  }

  text(value: string): string {
    return textLiteral(this.dialect, checkStorable(value));
  }

  isAmong(text: string, values: string[]): string {
    return this.dialect.isAmong(text, values.map(this.text, this));
  }

  /** Ends the query with an error that shows the cell. */
  refuse(place: string, expected: string, cell: string, type: "INTEGER" | "DOUBLE PRECISION"): string {
    const words = this.text(`logit-wasm: ${place}: expected ${expected}, got `);
    return this.dialect.fail(`${words} || coalesce(NULLIF(CAST(${cell} AS TEXT), ''), 'a gap')`, type);
  }

  select(results: [name: string, expression: string][], table: readonly string[]): string {
    // A step would hide a table of its name.
    const prefix = /^logit_/i.test(table[0]) ? "model_" : "logit_";
    const source = `${table.map((part) => this.#name(part, new Map())).join(".")} AS source`;
    const from = [source, ...STEPS.map((step) => prefix + step)];
    const steps = STEPS.map((_, step) => {
      const columns = [...this.#columns.values()]
        .filter(({ first, last }) => first <= step && step <= last)
        .map(({ name, expression, first }) => (first === step ? `${expression} AS ${name}` : name));
      return `${from[step + 1]} AS (\n${this.#selectOf(columns, from[step])}${this.dialect.fence}\n)`;
    });
    const taken = new Map<string, string>();
    const named = results.map(([name, expression]) => `${expression} AS ${this.#name(name, taken)}`);
    return `WITH ${steps.join(", ")}\n${this.#selectOf(named, from[STEPS.length])}`;
  }

  #selectOf(columns: string[], from: string): string {
    const { mostColumns } = this.dialect;
    if (columns.length > mostColumns)
      throw outOfRange("model", `a query of at most ${mostColumns} columns in this dialect`, columns.length);
    return `SELECT\n  ${columns.join(",\n  ") || "0 AS unused"}\nFROM ${from}`;
  }

  /** Quotes a name, which the engine must be able to tell from those `taken`. */
  #name(name: string, taken: Map<string, string>): string {
    if (name === "") throw outOfRange("SQL", "a name for each table and column", name);
    const key = this.dialect.nameKey(checkStorable(name));
    const twin = taken.get(key) ?? name;
    if (twin !== name) {
      const problem = `this dialect takes the columns ${describe(twin)} and ${describe(name)} for one`;
      throw inputError(RangeError, "SQL", problem, { advice: "Rename one" });
    }
    taken.set(key, name);
    return quoteName(name);
  }
}

function checkStorable(text: string): string {
  if (/[\0\p{Cs}]/u.test(text)) throw outOfRange("SQL", "text without NUL or half a surrogate pair", text);
  return text;
}
