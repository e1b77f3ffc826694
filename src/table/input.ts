// An opened source: its format, and its text in blocks.

import { inputError } from "../data/errors.ts";
import { LONGEST_FIELD } from "./csv/rows.ts";
import type { ColumnSums } from "./csv/totals.ts";
import { concat } from "./join.ts";
import { looksLikeLibsvm } from "./libsvm.ts";
import { describeUnlabelled } from "./notes.ts";
import { checkValues, type Format, type ReadOptions } from "./options.ts";
import { HEAD_BYTES, refuseForeignText, signatureOf } from "./signatures.ts";
import { hold, type Source } from "./source.ts";
import { bytesOf, gunzip, lineBlocks, notText, textOf, unifyLineEnds } from "./text.ts";

/** What the first rows of a file may fail to show: the columns that hold words, and the keys of JSON Lines. */
export interface Hindsight {
  text: Set<string>;
  keys: Set<string>;
  /** Rows have been given out that this would have changed. */
  cameLate: boolean;
}

/** One part of several that hold the rows. Reading it adds to its counts. */
export interface Part {
  /** Only for Parquet, whose source stays whole. */
  rows?: [start: number, end: number];
  isFirst: boolean;
  /** Of its file. */
  isLast: boolean;
  /** For CSV: the number of its first line, and the sums of the rows so far. */
  firstLine: number;
  sums: ColumnSums;
  lineCount: number;
  unlabelled: number;
}

export interface Input {
  part?: Part;
  source: Source;
  options: ReadOptions;
  format: Format;
  /** The first of `blocks`, with line feeds for line ends. The layout is judged from it. */
  start: string;
  /** Whole lines of UTF-8, each overwritten by the next. Parquet has none, and is read from the `parts` of the source. */
  blocks: AsyncIterable<Uint8Array>;
  /** Only where the whole file must be read in one way. */
  hindsight?: Hindsight;
  /** Takes a sentence on how the file was read. */
  note(text: string): void;
  /** From 0 to 1. A pipe stays at 0. */
  shareRead(): number;
  close(): Promise<unknown>;
}

export async function openInput(source: Source, options: ReadOptions, note: Input["note"]): Promise<Input> {
  checkValues(options);
  const { name, parts } = source;
  const file = source.bytes()[Symbol.asyncIterator]();
  const close = async (): Promise<unknown> => file.return?.();
  let bytesRead = 0;
  async function* counted(): AsyncGenerator<Uint8Array> {
    for (let next = await file.next(); !next.done; next = await file.next()) {
      bytesRead += next.value.length;
      yield next.value;
    }
  }
  const input = { source, options, note, close, shareRead: () => (parts ? bytesRead / parts.byteLength : 0) };
  try {
    let { signature, bytes } = await sniff(counted(), name);
    const isZipped = signature === "gzip";
    if (isZipped) ({ signature, bytes } = await sniff(gunzip(bytes, name), name));
    if ((options.format ?? signature) === "parquet") {
      // Its index is at its end.
      const whole = parts && !isZipped ? source : await hold(bytes, name);
      return { ...input, source: whole, format: "parquet", start: "", blocks: prepend<Uint8Array>([]) };
    }
    const rest = lineBlocks(bytes, options.encoding ?? "utf-8", name);
    const first = await firstRows(rest, name);
    const start = unifyLineEnds(first);
    if (start.includes("\0")) throw notText(name, "it holds NUL bytes, as UTF-16 does");
    return {
      ...input,
      format: options.format ?? formatOf(start, name),
      start,
      blocks: prepend([bytesOf(first)], rest),
    };
  } catch (error) {
    await close();
    throw error;
  }
}

/** The first block; or more, where long quoted fields leave it with too few whole rows to judge by. */
async function firstRows(blocks: AsyncGenerator<Uint8Array, undefined>, source: string): Promise<string> {
  const isCutShort = (text: string): boolean =>
    text.includes('"') && /^(?:[^"\n]*\n){0,3}[^"\n]*"/.test(text.replace(/"[^"]*"/g, ""));
  let text = "";
  do {
    const wanted = 2 * text.length;
    while (text.length <= wanted) {
      const { value } = await blocks.next();
      if (value === undefined) return text;
      text += textOf(value, source);
    }
  } while (text.length <= LONGEST_FIELD && isCutShort(text));
  return text;
}

async function sniff(bytes: AsyncGenerator<Uint8Array>, source: string) {
  const first: Uint8Array[] = [];
  for (let size = 0; size < HEAD_BYTES; ) {
    const { done, value } = await bytes.next();
    if (done) break;
    first.push(value);
    size += value.length;
  }
  return {
    signature: signatureOf(concat<Uint8Array>(Uint8Array, first), source),
    bytes: prepend(first, bytes),
  };
}

async function* prepend<Item>(first: Item[], rest?: AsyncIterable<Item>): AsyncGenerator<Item> {
  yield* first.splice(0);
  if (rest) yield* rest;
}

function formatOf(start: string, source: string): Format {
  refuseForeignText(start, source);
  const lines = start.split("\n", 20).filter((line) => line.trim());
  const areObjects = 2 * lines.filter((line) => /^\s*\{\s*["}]/.test(line)).length > lines.length;
  return areObjects || /^\s*\{\s*"/.test(start) ? "jsonl" : looksLikeLibsvm(start) ? "libsvm" : "csv";
}

const TABLES: Format[] = ["csv", "jsonl", "parquet"];
const FORMATS_OF: Record<string, Format[]> = {
  ...Object.fromEntries(["delimiter", "decimal", "header", "skip", "quotes"].map((name) => [name, ["csv"]])),
  ...Object.fromEntries(
    [
      "target",
      "ignore",
      "categorical",
      "keep",
      "missing",
      "text",
      "hash",
      "spline",
      "reference",
      "interaction",
    ].map((name) => [name, TABLES]),
  ),
  firstIndex: ["libsvm"],
  columnCount: ["libsvm"],
};
export const FORMAT_NAMES = { csv: "CSV", jsonl: "JSON Lines", parquet: "Parquet", libsvm: "LIBSVM" };

/** Refuses the options that the file's format has no use for. */
export function checkOptionsFit({ source, format, options }: Input): void {
  for (const [name, formats] of Object.entries(FORMATS_OF)) {
    // To deny a header is true of LIBSVM, and to claim one is true of the others.
    const value = (options as Record<string, unknown>)[name];
    if (
      value === undefined ||
      formats.includes(format) ||
      (name === "header" && value === (format !== "libsvm"))
    )
      continue;
    const problem = `it is for ${FORMAT_NAMES[formats[0]]}, and ${source.name} is read as ${FORMAT_NAMES[format]}`;
    throw inputError(TypeError, name, problem, {
      code: "other-format",
      advice: "The option format overrides that",
    });
  }
}

/** Runs `read`, and once more if late rows showed that the early ones were misread. Closes the input. */
export async function readWithHindsight<Result>(
  first: Input,
  read: (input: Input) => Promise<Result>,
): Promise<Result> {
  const hindsight: Hindsight = { text: new Set(), keys: new Set(), cameLate: false };
  const attempt = (input: Input): Promise<Result> => read({ ...input, hindsight }).finally(input.close);
  const result = await attempt(first);
  return hindsight.cameLate ? attempt(await openInput(first.source, first.options, first.note)) : result;
}

export function noteUnlabelled({ part, note }: Input, rowCount: number): void {
  if (part) part.unlabelled += rowCount;
  else if (rowCount > 0) note(describeUnlabelled(rowCount));
}

/** `error` stands where the source cannot be read again. */
export function reportLate({ source, hindsight }: Input, error: () => Error): void {
  if (!hindsight) return;
  if (!source.parts) throw error();
  hindsight.cameLate = true;
}
