import { checkWidth, type Layout } from "../csv/layout.ts";
import { brokenQuote, countLineEnds, skipLines, splitRows } from "../csv/rows.ts";
import { describeTitles, describeUnlabelled } from "../report/wording.ts";
import type { Batch } from "./batch.ts";
import type { Input } from "./input.ts";
import { note } from "./output.ts";
import { readPlainLines } from "./plain-lines.ts";
import { type Plan, TableBuilder } from "./table-builder.ts";

/** A quoted field longer than this has lost its closing quote, and would swallow the file. */
const LONGEST_FIELD = 2 ** 24;

interface Block {
  builder: TableBuilder;
  /** A last row whose quoted field runs on into the next block. */
  unfinished: string;
  nextLine: number;
}

/** One batch for each block that has rows. */
export async function* readCsvBatches(input: Input, layout: Layout, plan: Plan): AsyncGenerator<Batch> {
  const { source, firstLine, titleLines } = layout;
  if (titleLines.length > 0) note(describeTitles(layout));
  let line = 1;
  let unlabelled = 0;
  let unfinished = "";
  for await (const block of input.blocks) {
    let text = unfinished + block;
    if (line < firstLine) {
      const skipped = Math.min(firstLine - line, countLineEnds(text));
      text = skipLines(text, skipped);
      line += skipped;
    }
    let read = readBlock(text, line, layout, plan);
    const mixed = read.builder.mixedColumns();
    if (mixed.length > 0) {
      plan = { ...plan, categories: new Set([...plan.categories, ...mixed]) };
      read = readBlock(text, line, layout, plan);
    }
    const { builder } = read;
    ({ unfinished, nextLine: line } = read);
    unlabelled += builder.unlabelled;
    if (builder.rowCount > 0) yield builder.finish();
  }
  if (unfinished) throw brokenQuote(source, line);
  if (unlabelled > 0) note(describeUnlabelled(unlabelled));
}

function readBlock(text: string, line: number, layout: Layout, plan: Plan): Block {
  const { source, delimiter, names } = layout;
  const lineCount = countLineEnds(text);
  const whole = { unfinished: "", nextLine: line + lineCount };
  // A row takes a character for each cell, so blank lines cannot inflate the arrays.
  const quick = new TableBuilder(
    layout,
    plan,
    Math.min(lineCount, Math.ceil(text.length / names.length) + 1),
  );
  if (readPlainLines(text, line, layout, quick)) return { builder: quick, ...whole };

  const { rows, brokenLine, isOpen } = splitRows(text, delimiter, line);
  const builder = new TableBuilder(layout, plan, rows.length);
  for (const row of rows) {
    checkWidth(row, layout);
    builder.startRow(row.line);
    for (let column = 0; column < names.length; column++) builder.set(column, row.cells[column]);
    builder.endRow();
  }
  if (!brokenLine) return { builder, ...whole };
  const unfinished = skipLines(text, brokenLine - line);
  if (!isOpen || unfinished.length > LONGEST_FIELD) throw brokenQuote(source, brokenLine);
  return { builder, unfinished, nextLine: brokenLine };
}
