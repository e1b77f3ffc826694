// The fits that other programs have printed, from the folder that LOGIT_DATA names.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { dataFolder } from "./reference.ts";

/** The terms that are not plain columns of their files. */
const DERIVED = {
  logpopul: ({ popul }) => Math.log(Number(popul) + 0.1),
  famhist: ({ famhist }) => famhist === "Present",
  student: ({ student }) => student === "Yes",
  rank2: ({ rank }) => rank === "2",
  rank3: ({ rank }) => rank === "3",
  rank4: ({ rank }) => rank === "4",
};

export function publishedFits() {
  return dataFolder ? JSON.parse(readFileSync(join(dataFolder, "published.json"), "utf8")).fits : [];
}

/** The cells of a file that quotes no separator. */
export function readCells(file) {
  const lines = readFileSync(join(dataFolder, file), "utf8").trim().split(/\r?\n/);
  const separator = lines[0].includes(",") ? "," : /\s+/;
  return lines.map((line) => line.trim().replace(/['"]/g, "").split(separator));
}

export function readPublished({ file, formula, terms }) {
  const [header, ...lines] = readCells(file);
  const records = lines.map((cells) => Object.fromEntries(header.map((name, at) => [name, cells[at]])));
  const columns = terms.filter((term) => term !== "(Intercept)");
  return {
    X: records.map((record) => columns.map((name) => Number(DERIVED[name]?.(record) ?? record[name]))),
    y: records.map((record) => record[formula.split(" ")[0]]),
  };
}

/** A fit's printed numbers as one list: for each class, the intercept and then the columns. */
export function interceptFirst({ terms }, printed) {
  const at = terms.indexOf("(Intercept)");
  const rows = Array.isArray(printed[0]) ? printed : [printed];
  return rows.flatMap((row) => [row[at], ...row.toSpliced(at, 1)]);
}

/** Half a unit in the last digit that was printed. */
export function roundingOf(value, { decimals, significant, significantAtMost = significant }) {
  const bySignificant = 10 ** (Math.floor(Math.log10(Math.abs(value))) + 1 - significantAtMost);
  return Math.max(10 ** -decimals || 0, bySignificant || 0) / 2;
}
