// Parquet, a row group at a time. hyparquet is loaded only when such a file is met.

import type { AsyncBuffer, ParquetReadOptions } from "hyparquet";
import { inputError, isInputError } from "../data/errors.ts";
import type { Batch } from "./batch.ts";
import { columnsOf, rowsPerBatch, TableBuilder } from "./builder.ts";
import { type Input, noteUnlabelled } from "./input.ts";
import type { Plan, Schema } from "./schema.ts";

/** Those that hyparquet decodes by itself. */
const OWN_CODECS = ["UNCOMPRESSED", "SNAPPY"];

const LEAST_ROWS_FOR_A_COLUMN = 16;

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
  const file = input.source.parts as AsyncBuffer;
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

/** The rows at which parts of about so many bytes end, but the last. A row group stays whole. */
export async function cutParquet(input: Input, partBytes: number): Promise<number[]> {
  const cuts: number[] = [];
  let [rowCount, bytes] = [0, 0];
  for (const group of (await open(input)).metadata.row_groups.slice(0, -1)) {
    rowCount += Number(group.num_rows);
    bytes += Number(group.total_byte_size);
    if (bytes < partBytes) continue;
    cuts.push(rowCount);
    bytes = 0;
  }
  return cuts;
}

/** Returns false unless all are numbers, and have somewhere to go. */
function copyNumbers(
  values: ArrayLike<unknown>,
  first: number,
  end: number,
  out: Float64Array | undefined,
): boolean {
  if (!out) return false;
  if (values instanceof Float64Array) out.set(values.subarray(first, end));
  else
    for (let row = first; row < end; row++) {
      const value = values[row];
      if (typeof value !== "number") return false;
      out[row - first] = value;
    }
  return true;
}

/** One column of a row group. hyparquet would join its pages in an array that boxes each number, which takes longer than to decode them. */
async function readPages(
  library: typeof import("hyparquet"),
  options: ParquetReadOptions,
  rowCount: number,
): Promise<ArrayLike<unknown>> {
  const pages: ArrayLike<unknown>[] = [];
  await library.parquetRead({ ...options, onChunk: ({ columnData }) => pages.push(columnData) });
  const numbers = new Float64Array(rowCount);
  let end = 0;
  for (const page of pages) {
    if (!copyNumbers(page, 0, page.length, numbers.subarray(end)))
      return pages.flatMap((own) => Array.from(own));
    end += page.length;
  }
  return numbers.subarray(0, end);
}

/** A row's line is its number from 1. */
export async function* readParquetBatches(input: Input, schema: Schema, plan: Plan): AsyncGenerator<Batch> {
  const { library, file, metadata } = await open(input);
  const needsCodecs = metadata.row_groups.some(({ columns }) =>
    columns.some(({ meta_data }) => meta_data && !OWN_CODECS.includes(meta_data.codec)),
  );
  const compressors = needsCodecs ? (await import("hyparquet-compressors")).compressors : undefined;
  const [columns, most] = [columnsOf(plan), rowsPerBatch(plan)];
  const scan = await decoding(input, library.parquetScan({ file, metadata, compressors }));
  let unlabelled = 0;
  const [from, to] = input.part?.rows ?? [0, Infinity];
  for (const range of scan.ranges.filter(({ rowStart }) => rowStart >= from && rowStart < to)) {
    const values: ArrayLike<unknown>[] = [];
    const rowCount = range.rowEnd - range.rowStart;
    // Each reading by pages plans for all columns anew.
    const isLong = rowCount > LEAST_ROWS_FOR_A_COLUMN * schema.names.length;
    for (const column of columns.map((index) => schema.names[index])) {
      const reading = isLong
        ? readPages(library, { file, metadata, compressors, columns: [column], ...range }, rowCount)
        : scan.readColumn({ column, ...range });
      values.push(await decoding(input, reading));
    }
    for (let first = 0; first < rowCount; first += most) {
      const end = Math.min(first + most, rowCount);
      const builder = new TableBuilder(schema, plan, end - first);
      // A column of plain numbers is copied whole, and only the others go row by row.
      const isCopied = columns.map((column, index) =>
        copyNumbers(values[index], first, end, builder.direct[column]),
      );
      const others = [...columns.keys()].filter((index) => !isCopied[index]);
      const all = [...columns.keys()];
      for (let row = first; row < end; row++) {
        builder.startRow(range.rowStart + row + 1);
        // Below a row that was left out, the copied numbers are out of place.
        for (const index of builder.unlabelled > 0 ? all : others)
          builder.setValue(columns[index], values[index][row]);
        builder.endRow();
      }
      unlabelled += builder.unlabelled;
      if (builder.rowCount > 0) yield builder.finish();
    }
  }
  noteUnlabelled(input, unlabelled);
}
