// Parquet, a row group at a time. hyparquet is loaded only when such a file is met.

import type { ColumnMetaData, Compressors, FileMetaData, ParquetScan, RowGroup } from "hyparquet";
import { inputError, isInputError } from "../../data/errors.ts";
import { sum } from "../../data/numbers.ts";
import type { Batch } from "../batch.ts";
import { columnsOf, rowsPerBatch, TableBuilder } from "../builder.ts";
import { type Input, noteUnlabelled } from "../input.ts";
import type { Plan, Schema } from "../schema.ts";
import type { Parts } from "../source.ts";
import { CellCursor, copyNumbers, type Page } from "./chunk.ts";
import { PageReader } from "./pages.ts";

/** Those that hyparquet decodes by itself. */
const OWN_CODECS = ["UNCOMPRESSED", "SNAPPY"];

/** From this size, a file repays the loading of a quicker decoder of Snappy. */
const LARGE_FILE_BYTES = 2 ** 22;
/** Pages hold up to about half as many rows, and one that is cut is decoded twice. */
const LEAST_CUT_ROWS = 250_000;

async function decoding<Result>({ source }: Input, work: Promise<Result>): Promise<Result> {
  try {
    return await work;
  } catch (error) {
    if (isInputError(error) || "syscall" in (error as Error)) throw error;
    throw inputError(
      RangeError,
      { source: source.name },
      `it cannot be read as Parquet (${(error as Error).message})`,
    );
  }
}

async function open(input: Input) {
  const library = await import("hyparquet");
  const file = input.source.parts as Parts;
  return { library, file, metadata: await decoding(input, library.parquetMetadataAsync(file)) };
}

export async function readParquetSchema(input: Input): Promise<Pick<Schema, "names" | "rowNames">> {
  const { library, metadata } = await open(input);
  const names = library.parquetSchema(metadata).children.map(({ element }) => element.name);
  if (new Set(names).size < names.length)
    throw inputError(
      RangeError,
      { source: input.source.name },
      "expected each column to have a name of its own",
    );
  const index = names.indexOf("__index_level_0__");
  return { names, rowNames: index < 0 ? undefined : index };
}

/** Of its rows in memory, which may be many times those in the file. */
function bytesIn({ num_rows, columns, total_byte_size }: RowGroup): number {
  return Math.max(8 * Number(num_rows) * columns.length, Number(total_byte_size));
}

export async function parquetBytes(input: Input): Promise<number> {
  return sum((await open(input)).metadata.row_groups.map(bytesIn));
}

/** The rows at which parts of about so many bytes end, but the last. Only a very long row group is cut. */
export async function cutParquet(input: Input, partBytes: number): Promise<number[]> {
  const { library, metadata } = await open(input);
  const isFlat = library.parquetSchema(metadata).children.every(({ children }) => children.length === 0);
  const cuts: number[] = [];
  let [rowCount, bytes] = [0, 0];
  for (const group of metadata.row_groups) {
    const [rows, size] = [Number(group.num_rows), bytesIn(group)];
    const pieces = isFlat ? Math.floor(Math.min(rows / LEAST_CUT_ROWS, size / partBytes)) : 1;
    for (let piece = 1; piece < pieces; piece++) cuts.push(rowCount + Math.floor((piece * rows) / pieces));
    rowCount += rows;
    bytes += size;
    if (bytes < partBytes) continue;
    cuts.push(rowCount);
    bytes = 0;
  }
  return cuts.filter((cut) => cut < rowCount);
}

async function compressorsFor(
  { row_groups: groups }: FileMetaData,
  { byteLength }: Parts,
): Promise<Compressors | undefined> {
  const isNeeded = groups.some(({ columns }) =>
    columns.some(({ meta_data }) => meta_data && !OWN_CODECS.includes(meta_data.codec)),
  );
  if (!isNeeded && byteLength < LARGE_FILE_BYTES) return undefined;
  // Some runtimes forbid its WebAssembly.
  const loading = import("hyparquet-compressors").then(({ compressors }) => compressors);
  return isNeeded ? loading : loading.catch(() => undefined);
}

/** A row's line is its number from 1. */
export async function* readParquetBatches(input: Input, schema: Schema, plan: Plan): AsyncGenerator<Batch> {
  const { library, file, metadata } = await open(input);
  const compressors = await compressorsFor(metadata, file);
  const reader = await PageReader.open(file);
  const root = library.parquetSchema(metadata);
  const [from, to] = input.part?.rows ?? [0, Infinity];
  let scan: ParquetScan | undefined;
  let [groupEnd, unlabelled] = [0, 0];
  for (const group of metadata.row_groups) {
    const groupStart = groupEnd;
    groupEnd += Number(group.num_rows);
    const [rowStart, rowEnd] = [Math.max(groupStart, from), Math.min(groupEnd, to)];
    if (rowStart >= rowEnd) continue;
    const chunks = new Map(group.columns.map(({ meta_data: own }) => [own?.path_in_schema[0], own]));
    async function* pagesOf(column: number): AsyncGenerator<Page> {
      const [tree, name] = [root.children[column], schema.names[column]];
      if (tree.children.length === 0 && tree.element.repetition_type !== "REPEATED") {
        const chunk = { metadata: chunks.get(name) as ColumnMetaData, schemaPath: [root, tree], compressors };
        return yield* reader.read(chunk, rowStart - groupStart, rowEnd - groupStart);
      }
      scan ??= await library.parquetScan({ file, metadata, compressors });
      yield { values: await scan.readColumn({ column: name, rowStart, rowEnd }) };
    }
    const { builders, cursors, copied } = await decoding(
      input,
      readColumns(schema, plan, rowEnd - rowStart, rowsPerBatch(plan, !!input.part), pagesOf),
    );
    for (let line = rowStart + 1; builders.length > 0; ) {
      const builder = builders.shift() as TableBuilder;
      line = fillRows(builder, line, cursors, copied);
      unlabelled += builder.unlabelled;
      if (builder.rowCount > 0) yield builder.finish();
    }
  }
  noteUnlabelled(input, unlabelled);
}

/** A column of plain numbers is `copied` into the batches whole. The others go row by row, through `cursors`. */
async function readColumns(
  schema: Schema,
  plan: Plan,
  rowCount: number,
  most: number,
  pagesOf: (column: number) => AsyncIterable<Page>,
) {
  const builders: TableBuilder[] = [];
  for (let first = 0; first < rowCount; first += most)
    builders.push(new TableBuilder(schema, plan, Math.min(most, rowCount - first)));
  const [cursors, copied]: [CellCursor[], number[]] = [[], []];
  for (const column of columnsOf(plan)) {
    const outs = builders.map(({ direct }) => direct[column] as Float64Array);
    if (outs[0] && (await copyNumbers(pagesOf(column), outs))) copied.push(column);
    else cursors.push(await new CellCursor(column).take(pagesOf(column)));
  }
  return { builders, cursors, copied };
}

/** Returns the line after the last. */
function fillRows(builder: TableBuilder, firstLine: number, cursors: CellCursor[], copied: number[]): number {
  const columns = copied.map((column) => builder.direct[column] as Float64Array);
  for (let row = 0; row < builder.capacity; row++) {
    builder.startRow(firstLine + row);
    // Below a row that was left out, the copied numbers are out of place.
    if (builder.unlabelled > 0) for (const numbers of columns) numbers[builder.rowCount] = numbers[row];
    for (const cursor of cursors) cursor.setNext(builder);
    builder.endRow();
  }
  return firstLine + builder.capacity;
}
