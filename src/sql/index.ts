import {
  checkChoice,
  checkKeys,
  checkList,
  checkNames,
  checkNumber,
  outOfRange,
  wrongKind,
} from "../data/checks.ts";
import { checkTwoClasses, type Label } from "../data/labels.ts";
import { type Term, widthOf } from "../features/terms.ts";
import { type Exportable, type Exported, readExported } from "../model/exported.ts";
import { checkOffsetGiven } from "../model/linear.ts";
import { DIALECTS, type DialectName } from "./dialects.ts";
import { reduceTree, sumOf } from "./expressions.ts";
import { Query } from "./query.ts";
import { partsOf, type Reading, readNumber, refuseInexpressible, weigh } from "./terms.ts";

export interface SqlOptions {
  dialect: "postgres" | "sqlite" | "duckdb";
  /** The table or view to score: its name, or its schema and name. */
  table: string | readonly string[];
  /** Columns to copy to the result, such as a key. */
  keep?: readonly string[];
  /** The column of known log odds, or one number for all rows. */
  offset?: string | number;
  /** Further marks for a gap, such as -999. */
  missing?: readonly (string | number)[];
}

/** The engines take seconds to plan a query of this size, and their time grows faster than it does. */
const MOST_COEFFICIENTS = 2 ** 16;
/** Below this, PostgreSQL takes exp, or its share of the total, for an error. */
const LEAST_EXPONENT = -700;

/** A fitted model as a query, whose columns are `prediction`, `probability_<class>` for each class, and any to `keep`. */
export function toSQL(model: Exportable, options: SqlOptions): string {
  checkKeys("options", options, ["dialect", "table", "keep", "offset", "missing"]);
  const dialect = DIALECTS[checkChoice("dialect", options.dialect, Object.keys(DIALECTS) as DialectName[])];
  const table = [options.table].flat();
  if (table.length === 0 || table.some((part) => typeof part !== "string"))
    throw wrongKind("table", "a name, or a schema and a name", options.table);
  const keep = checkNames("keep", options.keep ?? []);
  const saved = readExported(model);

  const query = new Query(dialect);
  const results = softmax(query, saved, defineScores(query, saved, options));
  const taken = keep.find((name) => results.some(([own]) => own === name));
  if (taken !== undefined) throw outOfRange("keep", "names that the result does not have already", taken);
  for (const name of keep) results.push([name, query.define("cells", query.source(name), "result")]);
  return query.select(results, table);
}

function termsOf({ encoding, coef }: Exported): Term[] {
  const plain = (_: number, index: number): Term => ({
    kind: "number",
    column: `x${index}`,
  });
  for (const term of encoding?.terms ?? []) refuseInexpressible(term);
  const count = coef[0].length * (coef.length > 2 ? coef.length : 1);
  if (count > MOST_COEFFICIENTS)
    throw outOfRange("model", `at most ${MOST_COEFFICIENTS} coefficients in SQL`, count);
  return encoding?.terms ?? Array.from(coef[0], plain);
}

/** The name of each class's score. */
function defineScores(query: Query, saved: Exported, options: SqlOptions): string[] {
  const { coef, intercept } = saved;
  const reading: Reading = {
    query,
    missing: Array.from(checkList("missing", options.missing ?? []), (mark) => {
      if (typeof mark !== "string" && typeof mark !== "number")
        throw wrongKind("missing", "texts or numbers", mark);
      return `${mark}`.trim();
    }),
    strict: saved.encoding?.strict ?? false,
    refusesUnseen: saved.encoding?.refusesUnseen ?? false,
    hasRoom: coef[0].length < query.dialect.mostColumns / 2,
    negligible:
      1e-100 /
      coef.reduce((most, row) => row.reduce((own, weight) => Math.max(own, Math.abs(weight)), most), 1),
  };
  const addends = intercept.map((own) => [query.dialect.number(own)]);
  let start = 0;
  for (const term of termsOf(saved)) {
    const parts = partsOf(term, reading);
    for (const [code, row] of coef.entries()) {
      const weights = row.subarray(start);
      for (const part of parts) addends[code].push(...weigh(query, part, weights));
    }
    start += widthOf(term);
  }
  addends[1].push(...readOffset(saved, options.offset, reading));
  return addends.map((own) =>
    query.define("scores", sumOf(own, "\n    "), coef.length > 2 ? "result" : "powers"),
  );
}

function readOffset({ needsOffset, classes }: Exported, offset: unknown, reading: Reading): string[] {
  checkOffsetGiven(needsOffset, { offset: offset as number });
  if (offset === undefined) return [];
  checkTwoClasses("offset", classes.length);
  if (typeof offset === "string") return [readNumber(offset, reading, false)];
  return [
    reading.query.dialect.number(
      checkNumber("offset", offset, "a column or a finite number", Number.isFinite),
    ),
  ];
}

/** The result's columns. No exponent is above 0, so no score is too large. */
function softmax(query: Query, { classes, threshold }: Exported, scores: string[]): [string, string][] {
  const { number, greatest } = query.dialect;
  const size = sumOf(scores.map((score) => `abs(${score})`));
  const most = reduceTree(scores, (some) => `${greatest}(${some.join(", ")})`);
  const refusal = query.refuse(
    "a row",
    "finite numbers, and so a finite score",
    scores[1],
    "DOUBLE PRECISION",
  );
  const highest = query.define(
    "highest",
    `CASE WHEN ${size} < 1e308 THEN ${most} ELSE ${refusal} END`,
    "result",
  );
  const powers = scores.map((score) => {
    const exponent = `${score} - ${highest}`;
    return query.define(
      "powers",
      `CASE WHEN ${exponent} < ${LEAST_EXPONENT} THEN 0 ELSE exp(${exponent}) END`,
      "result",
    );
  });
  const total = query.define("total", sumOf(powers), "result");

  const areWhole = classes.every(Number.isSafeInteger);
  const labels = classes.map((label: Label) => {
    if (typeof label === "string") return query.text(label);
    return typeof label === "number" && !areWhole ? number(label) : `${label}`;
  });
  const choices =
    classes.length === 2
      ? `WHEN ${powers[1]} / ${total} >= ${number(threshold)} THEN ${labels[1]} ELSE ${labels[0]}`
      : labels.map((label, code) => `WHEN ${scores[code]} = ${highest} THEN ${label}`).join(" ");
  const shares = classes.map((label, code): [string, string] => [
    `probability_${label}`,
    `${powers[code]} / ${total}`,
  ]);
  return [["prediction", `CASE ${choices} END`], ...shares];
}
