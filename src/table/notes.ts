// Sentences on how a file was read.

import { listLabels } from "../data/labels.ts";
import type { Schema } from "./schema.ts";

export function count(amount: number, unit: string, plural = `${unit}s`): string {
  return `${String(amount).replace(/\B(?=(\d{3})+$)/g, ",")} ${amount === 1 ? unit : plural}`;
}

export function describeRowNames({ format, names, rowNames = 0 }: Schema): string {
  return format === "csv"
    ? "Left out the first column: it has no name, and a different value in each row."
    : `Left out "${names[rowNames]}": it is the index that pandas saved.`;
}

export function describeNoHeader({ source, names }: Schema): string {
  return `${source} has no header: its columns are called ${names[0]} to ${names.at(-1)}.`;
}

export function describeTitles(source: string, lineCount: number): string {
  return `Skipped ${count(lineCount, "line")} above the table in ${source}.`;
}

export function describeFooter(line: number): string {
  return `Skipped the text below the table, from line ${line}.`;
}

export function describeSigns(names: string[]): string {
  return `Read ${listLabels(names)} as numbers, without their percent or currency signs.`;
}

export function describeUnlabelled(rowCount: number): string {
  return `Left out ${count(rowCount, "row")} with no label.`;
}

export function describeTotals(line: number): string {
  return `Left out the row of totals on line ${line}.`;
}
