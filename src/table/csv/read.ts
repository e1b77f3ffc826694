// CSV in blocks of text, as batches.

import { wrongKind } from "../../data/checks.ts";
import type { Batch, Cells, Texts } from "../batch.ts";
import { TableBuilder } from "../builder.ts";
import { looksNumeric, numberIn } from "../cells.ts";
import { isDigit } from "../decimal.ts";
import { type Input, noteUnlabelled, reportLate } from "../input.ts";
import { concat } from "../join.ts";
import { describeFooter, describeTotals } from "../notes.ts";
import type { Plan } from "../schema.ts";
import {
  belowLines,
  bytesOf,
  countLineFeeds,
  hasUsualLineEnds,
  lineEndsOf,
  textOf,
  unifyLineEnds,
} from "../text.ts";
import { checkRow, type Layout } from "./layout.ts";
import { readPlainLines } from "./plain-lines.ts";
import { brokenQuote, countLineEnds, LONGEST_FIELD, type Row, skipLines, splitRows } from "./rows.ts";
import { ColumnSums, findTotalsRow, unclearTotals } from "./totals.ts";

export interface Block {
  /** Whole lines of UTF-8, as they were written. */
  bytes: Uint8Array;
  /** The number of its first line. */
  line: number;
  isLast?: boolean;
}

interface Parsed {
  builder: TableBuilder;
  batch: Batch;
  /** A last row whose quoted field runs on into the next block. */
  unfinished?: Uint8Array;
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
  let previous: Block = { bytes: new Uint8Array(0), line: 1 };
  let [line, unlabelled] = [input.part?.firstLine ?? 1, 0];
  let unfinished: Uint8Array | undefined;
  for await (const { bytes: own, isLast } of markLast(input, layout.delimiter)) {
    const joined = unfinished ? concat<Uint8Array>(Uint8Array, [unfinished, own]) : own;
    const { rest: bytes, count: skipped } = belowLines(joined, firstLine - line);
    const block = { bytes, line: line + skipped, isLast };

    let parsed = parseBlock(block, layout, plan);
    const { footerLine } = parsed;
    if (footerLine) input.note(describeFooter(footerLine));
    addTo(sums, parsed, layout, plan);
    const end =
      isLast && !parsed.unfinished ? findEnd(input, [previous, block], layout, plan, parsed, sums) : {};
    if (end.bytes) parsed = parseBlock({ ...block, bytes: end.bytes }, layout, plan);
    if (learnTextColumns(input, parsed.batch, layout, plan, hadNumbers))
      parsed = parseBlock({ ...block, bytes: end.bytes ?? bytes }, layout, plan);

    previous = block;
    ({ unfinished, nextLine: line } = parsed);
    unlabelled += parsed.builder.unlabelled;
    const { batch } = parsed;
    if (batch.lines.length > 0 || batch.emptyLines?.length)
      yield { ...batch, mayEndInTotals: end.mayBeTotals };
  }
  if (unfinished) throw brokenQuote(source, line);
  if (input.part) input.part.lineCount = line - input.part.firstLine;
  noteUnlabelled(input, unlabelled);
}

/** Blank blocks join the one before, so that the last block has the last row. Near a file's end, each is a copy. */
async function* markLast({ blocks, part, source }: Input, delimiter: string) {
  if (part && !part.isLast) {
    for await (const bytes of blocks) yield { bytes, isLast: false };
    return;
  }
  const isBlank = (bytes: Uint8Array): boolean => {
    if (bytes.some(isDigit)) return false;
    for (const [character] of textOf(bytes, source.name).matchAll(/[^\s"]/g))
      if (!delimiter.includes(character)) return false;
    return true;
  };
  const held: Uint8Array[] = [];
  const take = (): Uint8Array =>
    held.length === 1 ? held.splice(0)[0] : concat<Uint8Array>(Uint8Array, held.splice(0));
  for await (const block of blocks) {
    if (held.length > 0 && !isBlank(block)) yield { bytes: take(), isLast: false };
    held.push(block.slice());
  }
  yield { bytes: take(), isLast: true };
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
    if (!values.some(Number.isFinite)) return;
    const numbers = new Float64Array(codes.length);
    for (let row = 0; row < codes.length; row++) numbers[row] = values[codes[row]];
    sums.add(column, numbers);
  }
}

/** Gives the last block without its row of totals, if it has one. That block may be short, so the one before is compared too. */
function findEnd(
  input: Input,
  blocks: [Block, Block],
  layout: Layout,
  plan: Plan,
  { builder }: Parsed,
  sums: ColumnSums,
): { bytes?: Uint8Array; mayBeTotals?: boolean } {
  if (builder.line === 0) return {};
  const rowsOf = ({ bytes, line }: Block): Row[] =>
    splitRows(unifyLineEnds(textOf(bytes, layout.source)), layout, line).rows;
  const { bytes, line } = blocks[1];
  const { rest: end } = belowLines(bytes, builder.line - line);
  const [last] = rowsOf({ bytes: end, line: builder.line });
  const totals = findTotalsRow(last, sums, layout.decimal, () => blocks.flatMap(rowsOf));
  if (!totals) return {};
  // A prediction too many does less harm than one too few.
  if (totals.isCertain && (totals.isNamed || !plan.keepsBlanks)) {
    input.note(describeTotals(totals.line));
    return { bytes: bytes.subarray(0, -end.length) };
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
  const { line, isLast } = block;
  const bytes = hasUsualLineEnds(block.bytes)
    ? block.bytes
    : bytesOf(unifyLineEnds(textOf(block.bytes, layout.source)));
  const lineCount = countLineFeeds(bytes);
  // A row takes a character for each cell, so blank lines cannot inflate the arrays.
  const builder = new TableBuilder(
    layout,
    plan,
    Math.min(lineCount, Math.ceil(bytes.length / layout.names.length) + 1),
  );
  // A footer comes after an empty line.
  const mayHaveFooter = (): boolean =>
    !!isLast && builder.line - line >= builder.rowCount + builder.unlabelled;
  return readPlainLines(bytes, line, layout, builder) && !mayHaveFooter()
    ? { builder, batch: builder.finish(), nextLine: line + lineCount }
    : parseRows(block, layout, plan);
}

/** By the CSV library. */
export function parseRows({ bytes, line, isLast }: Block, layout: Layout, plan: Plan): Parsed {
  const { source, names } = layout;
  const asWritten = textOf(bytes, source);
  const text = unifyLineEnds(asWritten);
  const ends = plan.kept.length > 0 ? lineEndsOf(asWritten) : undefined;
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
  const unfinished = brokenLine ? new Uint8Array(belowLines(bytes, brokenLine - line).rest) : undefined;
  if (brokenLine && (!isOpen || skipLines(text, brokenLine - line).length > LONGEST_FIELD))
    throw brokenQuote(source, brokenLine);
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
