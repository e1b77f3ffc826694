// The real data sets and their known optima, from the folder that LOGIT_DATA names.

import { readFileSync } from "node:fs";
import { join } from "node:path";

export const dataFolder = process.env.LOGIT_DATA;

export function referenceFits() {
  if (!dataFolder) return [];
  const { fits } = JSON.parse(readFileSync(join(dataFolder, "reference.json"), "utf8"));
  return fits.map((fit) => ({
    ...fit,
    name: `${fit.file} ${JSON.stringify(fit.options)}`,
    options: "C" in fit.options ? { ...fit.options, C: Number(fit.options.C) } : fit.options,
  }));
}

export function readData(fit) {
  const lines = readFileSync(join(dataFolder, fit.file), "utf8").trim().split(/\r?\n/);
  const toLabel = typeof fit.classes[0] === "number" ? Number : (text) => text.replaceAll('"', "");
  if (fit.format === "libsvm") {
    const rows = lines.map((line) => line.trim().split(" "));
    const X = rows.map(([, ...entries]) => {
      const row = new Array(fit.coef[0].length).fill(0);
      for (const [index, value] of entries.map((entry) => entry.split(":"))) row[index - 1] = Number(value);
      return row;
    });
    return { X, y: rows.map(([label]) => toLabel(label)) };
  }
  const rows = lines.slice(fit.header ? 1 : 0).map((line) => line.split(","));
  const isFeature = (_, index) => index + 1 !== fit.labelColumn && !fit.ignoredColumns.includes(index + 1);
  return {
    X: rows.map((row) => row.filter(isFeature).map(Number)),
    y: rows.map((row) => toLabel(row[fit.labelColumn - 1])),
  };
}
