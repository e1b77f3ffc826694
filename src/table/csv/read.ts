// CSV in blocks of text, as batches.

import { wrongKind } from "../../data/checks.ts";
import type { Batch, Cells, Texts } from "../batch.ts";
import { TableBuilder } from "../builder.ts";
import { looksNumeric, numberIn } from "../cells.ts";
import { type Input, noteUnlabelled, reportLate } from "../input.ts";
import { describeFooter, describeTotals } from "../notes.ts";
import type { Plan } from "../schema.ts";
import { lineEndsOf, unifyLineEnds } from "../text.ts";
import { checkRow, type Layout } from "./layout.ts";
import { readPlainLines } from "./plain-lines.ts";
import { brokenQuote, countLineEnds, LONGEST_FIELD, type Row, skipLines, splitRows } from "./rows.ts";
import { ColumnSums, findTotalsRow, unclearTotals } from "./totals.ts";

export interface Block {
  /** With line feeds for line ends. */
  text: string;
  /** The number of its first line. */
  line: number;
  isLast?: boolean;
  /** The line ends as they were written, where columns are kept. */
  ends?: string[];
}

interface Parsed {
  builder: TableBuilder;
  batch: Batch;
  /** A last row whose quoted field runs on into the next block. */
  unfinished: string;
  nextLine: number;
  footerLine?: number;
}

/** One batch for each block that has rows. */
export async function* readCsvBatches(input: Input, layout: Layout, given: Plan): AsyncGenerator<Batch> {
  const { source, names } = layout;
  const known = given.features.filter((column) => input.hindsight?.text.has(names[column]));
  const plan = { ...given, categories: new Set([...given.categories, ...known]) };
  const firstLine = plan.keepsBlanks ? layout.bodyLine : layout.firstLine;
  const sums = input.part?.sums ?? new ColumnSums(names.length);
  const hadNumbers = new Uint8Array(plan.features.length);
  let previous: Block = { text: "", line: 1 };
  let [line, unlabelled, unfinished] = [input.part?.firstLine ?? 1, 0, ""];
  for await (const { written, isLast } of markLast(input, layout.delimiter)) {
    let text = unfinished + unifyLineEnds(written);
    const skipped = line < firstLine ? Math.min(firstLine - line, countLineEnds(text)) : 0;
    const ends =
      plan.kept.length > 0
        ? (previous.ends ?? [])
            .slice(line - previous.line)
            .concat(lineEndsOf(written))
            .slice(skipped)
        : undefined;
    text = skipLines(text, skipped);
    const block = { text, line: line + skipped, isLast, ends };

    let parsed = parseBlock(block, layout, plan);
    const { footerLine } = parsed;
    if (footerLine) input.note(describeFooter(footerLine));
    addTo(sums, parsed, layout, plan);
    const end =
      isLast && !parsed.unfinished ? findEnd(input, [previous, block], layout, plan, parsed, sums) : {};
    if (end.text !== undefined) parsed = parseBlock({ ...block, text: end.text }, layout, plan);
    if (learnTextColumns(input, parsed.batch, layout, plan, hadNumbers))
      parsed = parseBlock({ ...block, text: end.text ?? text }, layout, plan);

    previous = block;
    ({ unfinished, nextLine: line } = parsed);
    unlabelled += parsed.builder.unlabelled;
    const { batch } = parsed;
    if (batch.lines.length > 0 || batch.emptyLines?.length)
      yield { ...batch, mayEndInTotals: end.mayBeTotals };
  }
  if (unfinished) throw brokenQuote(source, line);
  noteUnlabelled(input, unlabelled);
}

/** Blank blocks join the one before, so that the last block has the last row. */
async function* markLast({ blocks, part }: Input, delimiter: string) {
  const isBlank = (text: string): boolean => {
    for (const [character] of text.matchAll(/[^\s"]/g)) if (!delimiter.includes(character)) return false;
    return true;
  };
  let held = "";
  for await (const block of blocks) {
    if (held && !isBlank(block)) {
      yield { written: held, isLast: false };
      held = "";
    }
    held += block;
  }
  yield { written: held, isLast: part?.isLast ?? true };
}

function addTo(
  sums: ColumnSums,
  { builder, batch: { features, labels } }: Parsed,
  { decimal }: Layout,
  plan: Plan,
): void {
  for (const [index, { numbers, texts }] of (features as Cells[]).entries()) {
    sums.add(plan.features[index], numbers);
    if (texts) addNumerals(plan.features[index], texts);
  }
  builder.leftOut.forEach((numbers, column) => {
    sums.add(column, new Float64Array(numbers));
  });
  if (labels) addNumerals(plan.target as number, labels);

  function addNumerals(column: number, { words, codes }: Texts): void {
    const values = words.map((word) => (/^[\d+\-−.]/.test(word) ? numberIn(word, decimal) : Number.NaN));
    if (values.some(Number.isFinite))
      sums.add(
        column,
        new Float64Array(codes).map((code) => values[code]),
      );
  }
}

/** Gives the text of the last block without its row of totals, if it has one. That block may be short, so the one before is compared too. */
function findEnd(
  input: Input,
  blocks: [Block, Block],
  layout: Layout,
  plan: Plan,
  { builder }: Parsed,
  sums: ColumnSums,
): { text?: string; mayBeTotals?: boolean } {
  if (builder.line === 0) return {};
  const { text, line } = blocks[1];
  const end = skipLines(text, builder.line - line);
  const [last] = splitRows(end, layout, builder.line).rows;
  const totals = findTotalsRow(last, sums, layout.decimal, () =>
    blocks.flatMap((block) => splitRows(block.text, layout, block.line).rows),
  );
  if (!totals) return {};
  // A prediction too many does less harm than one too few.
  if (totals.isCertain && (totals.isNamed || !plan.keepsBlanks)) {
    input.note(describeTotals(totals.line));
    return { text: text.slice(0, -end.length) };
  }
  if (plan.target === undefined)
    input.note(`The last row, on line ${totals.line}, may hold totals. It is read like the others.`);
  // Without a label, a row bears on no model and no figure.
  else if (builder.hasLabel) throw unclearTotals(layout.source, totals.line);
  return { mayBeTotals: plan.target === undefined };
}

/**
 * Adds to the plan the columns that have turned out to hold words, so that their numerals keep their spelling.
 * Returns whether this batch has lost any. `hadNumbers` says which features had numbers in earlier ones.
 */
function learnTextColumns(
  input: Input,
  batch: Batch,
  { source, names }: Layout,
  plan: Plan,
  hadNumbers: Uint8Array,
): boolean {
  let hasLost = false;
  for (const [index, { numbers, texts }] of (batch.features as Cells[]).entries()) {
    const column = plan.features[index];
    if (plan.categories.has(column)) continue;
    const hasNumbers = numbers.some(Number.isFinite);
    if (!texts) {
      hadNumbers[index] ||= Number(hasNumbers);
      continue;
    }
    plan.categories.add(column);
    input.hindsight?.text.add(names[column]);
    hasLost ||= hasNumbers;
    if (!hadNumbers[index]) continue;
    const row = texts.codes.findIndex(Boolean);
    reportLate(input, () =>
      wrongKind(
        { source, line: batch.lines[row], column: names[column] },
        "a number, like the others",
        texts.words[texts.codes[row]],
        {
          code: "not-a-number",
          advice:
            "Correct the cell, or name it in missing if it marks a gap. If the column holds categories, name it in categorical; to do without it, name it in ignore",
        },
      ),
    );
  }
  return hasLost;
}

function parseBlock(block: Block, layout: Layout, plan: Plan): Parsed {
  const { text, line, isLast } = block;
  const lineCount = countLineEnds(text);
  // A row takes a character for each cell, so blank lines cannot inflate the arrays.
  const builder = new TableBuilder(
    layout,
    plan,
    Math.min(lineCount, Math.ceil(text.length / layout.names.length) + 1),
  );
  const mayHaveFooter = isLast && text.trimEnd().includes("\n\n");
  return !mayHaveFooter && readPlainLines(text, line, layout, builder)
    ? { builder, batch: builder.finish(), unfinished: "", nextLine: line + lineCount }
    : parseRows(block, layout, plan);
}

/** By the CSV library. */
export function parseRows({ text, line, isLast, ends }: Block, layout: Layout, plan: Plan): Parsed {
  const { source, names } = layout;
  const { rows, blanks, brokenLine, isOpen } = splitRows(text, layout, line, 0, ends);
  const footer =
    isLast && !brokenLine && names.length > 1 ? rows.splice(findFooter(rows, blanks, names.length)) : [];
  for (const row of rows) checkRow(row, layout);
  const nextLine = brokenLine ?? line + countLineEnds(text);
  // Spreadsheets leave blank rows after the last one.
  const end = isLast ? (rows.at(-1)?.line ?? 0) : nextLine;
  const kept = plan.keepsBlanks ? blanks.filter((blank) => blank.line < end) : [];
  // In a file of one column, an empty line is an empty cell.
  const hasCells = ({ cells }: Row): boolean => cells.length > 1 || names.length === 1;
  const all = [...rows, ...kept.filter(hasCells)].sort((left, right) => left.line - right.line);
  const builder = new TableBuilder(layout, plan, all.length);
  for (const blank of kept) if (!hasCells(blank)) builder.emptyLines.push(blank.line);
  for (const { line: own, cells, written } of all) {
    builder.startRow(own);
    for (let column = 0; column < names.length; column++)
      builder.set(column, cells[column] ?? "", written?.[column]);
    builder.endRow();
  }
  const unfinished = brokenLine ? skipLines(text, brokenLine - line) : "";
  if (brokenLine && (!isOpen || unfinished.length > LONGEST_FIELD)) throw brokenQuote(source, brokenLine);
  return { builder, batch: builder.finish(), unfinished, nextLine, footerLine: footer[0]?.line };
}

/** Where the remarks below a table start among `rows`: after a blank row, lines with nothing but words in their first cell. */
function findFooter(rows: Row[], blanks: Row[], width: number): number {
  const last = rows.findLastIndex(({ cells: [first, ...rest] }) => looksNumeric(first) || rest.some(Boolean));
  // Below a column of text, a full row of that kind may be data with gaps.
  const isRemark = ({ cells }: Row): boolean => cells.length < width || looksNumeric(rows[last].cells[0]);
  const hasRemarks = last >= 0 && rows.slice(last + 1).every(isRemark);
  return hasRemarks && blanks.some(({ line }) => line === rows[last + 1]?.line - 1) ? last + 1 : rows.length;
}
