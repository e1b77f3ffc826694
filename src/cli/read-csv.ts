// CSV in blocks of text, as batches.

import { checkRow, type Layout } from "../csv/layout.ts";
import { brokenQuote, countLineEnds, type Row, skipLines, splitRows } from "../csv/rows.ts";
import { ColumnSums, findTotalsRow, unclearTotals } from "../csv/totals.ts";
import { describeTitles, describeTotals, describeUnlabelled } from "../report/wording.ts";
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

/** With the plan that it was read by, which holds for the blocks after it. */
type PlannedBlock = Block & { plan: Plan };

/** One batch for each block that has rows. */
export async function* readCsvBatches(input: Input, layout: Layout, plan: Plan): AsyncGenerator<Batch> {
  const { source, titleLines } = layout;
  const firstLine = plan.keepsBlanks ? layout.bodyLine : layout.firstLine;
  if (titleLines.length > 0) note(describeTitles(layout));
  const sums = new ColumnSums(layout.names.length);
  let line = 1;
  let unlabelled = 0;
  let unfinished = "";
  let previous = { text: "", line };
  for await (const { block, isLast } of markLast(input.blocks, layout.delimiter)) {
    let text = unfinished + block;
    if (line < firstLine) {
      const skipped = Math.min(firstLine - line, countLineEnds(text));
      text = skipLines(text, skipped);
      line += skipped;
    }
    let read = readKeepingSpelling(text, line, layout, plan, isLast);
    let batch = read.builder.finish();
    read.builder.addTo(sums, batch);
    const data = isLast && !read.unfinished ? withoutTotals(text, line, layout, read, sums, previous) : text;
    if (data !== text) {
      read = readKeepingSpelling(data, line, layout, plan, isLast);
      batch = read.builder.finish();
    }
    previous = { text, line };
    ({ unfinished, nextLine: line, plan } = read);
    unlabelled += read.builder.unlabelled;
    if (batch.lines.length > 0 || batch.emptyLines?.length) yield batch;
  }
  if (unfinished) throw brokenQuote(source, line);
  if (unlabelled > 0) note(describeUnlabelled(unlabelled));
}

/** Blank blocks join the one before, so that the last block has the last row. */
async function* markLast(blocks: AsyncIterable<string>, delimiter: string) {
  const isBlank = (text: string): boolean => {
    for (const [character] of text.matchAll(/[^\s"]/g)) if (!delimiter.includes(character)) return false;
    return true;
  };
  let held = "";
  for await (const block of blocks) {
    if (held && !isBlank(block)) {
      yield { block: held, isLast: false };
      held = "";
    }
    held += block;
  }
  yield { block: held, isLast: true };
}

/** The text of the last block, less any row of totals. That block may be short, so the `previous` one is compared too. */
function withoutTotals(
  text: string,
  line: number,
  layout: Layout,
  { builder, plan }: PlannedBlock,
  sums: ColumnSums,
  previous: { text: string; line: number },
): string {
  if (builder.line === 0) return text;
  const { source, delimiter, decimal } = layout;
  const end = skipLines(text, builder.line - line);
  const [last] = splitRows(end, delimiter, builder.line).rows;
  const totals = findTotalsRow(last, sums, decimal, () =>
    [previous, { text, line }].flatMap((block) => splitRows(block.text, delimiter, block.line).rows),
  );
  if (!totals) return text;
  const isPredicting = plan.target === undefined;
  // A prediction too many does less harm than one too few.
  if (totals.isCertain && (totals.isNamed || !isPredicting)) {
    note(describeTotals(totals.line));
    return text.slice(0, -end.length);
  }
  if (isPredicting)
    note(`The last row, on line ${totals.line}, may hold totals. It is predicted like the others.`);
  // Without a label, a row bears on no model and no figure.
  else if (builder.hasLabel) throw unclearTotals(source, totals);
  return text;
}

/** Reads again where a column turns out to hold words, so that its numerals keep their spelling. */
function readKeepingSpelling(
  text: string,
  line: number,
  layout: Layout,
  plan: Plan,
  isLast: boolean,
): PlannedBlock {
  const read = readBlock(text, line, layout, plan, isLast);
  const mixed = read.builder.mixedColumns();
  if (mixed.length === 0) return { ...read, plan };
  const revised = { ...plan, categories: new Set([...plan.categories, ...mixed]) };
  return { ...readBlock(text, line, layout, revised, isLast), plan: revised };
}

function readBlock(text: string, line: number, layout: Layout, plan: Plan, isLast: boolean): Block {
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

  const { rows, blanks, brokenLine, isOpen } = splitRows(text, delimiter, line);
  for (const row of rows) checkRow(row, layout);
  // Spreadsheets leave blank rows after the last one.
  const end = isLast ? (rows.at(-1)?.line ?? 0) : whole.nextLine;
  const kept = plan.keepsBlanks ? blanks.filter((blank) => blank.line < end) : [];
  // In a file of one column, an empty line is an empty cell.
  const hasCells = ({ cells }: Row): boolean => cells.length > 1 || names.length === 1;
  const all = [...rows, ...kept.filter(hasCells)].sort((left, right) => left.line - right.line);
  const builder = new TableBuilder(layout, plan, all.length);
  for (const blank of kept) if (!hasCells(blank)) builder.emptyLines.push(blank.line);
  for (const row of all) {
    builder.startRow(row.line);
    for (let column = 0; column < names.length; column++) builder.set(column, row.cells[column] ?? "");
    builder.endRow();
  }
  if (!brokenLine) return { builder, ...whole };
  const unfinished = skipLines(text, brokenLine - line);
  if (!isOpen || unfinished.length > LONGEST_FIELD) throw brokenQuote(source, brokenLine);
  return { builder, unfinished, nextLine: brokenLine };
}
