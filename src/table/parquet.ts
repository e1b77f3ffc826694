// Parquet, a row group at a time. hyparquet is loaded only when such a file is met.

import type { AsyncBuffer } from "hyparquet";
import { inputError, isInputError } from "../data/errors.ts";
import type { Batch } from "./batch.ts";
import { columnsOf, rowsPerBatch, TableBuilder } from "./builder.ts";
import { type Input, noteUnlabelled } from "./input.ts";
import type { Plan, Schema } from "./schema.ts";

/** Those that hyparquet decodes by itself. */
const OWN_CODECS = ["UNCOMPRESSED", "SNAPPY"];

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
    for (const column of columns)
      values.push(await decoding(input, scan.readColumn({ column: schema.names[column], ...range })));
    const rowCount = range.rowEnd - range.rowStart;
    for (let first = 0; first < rowCount; first += most) {
      const end = Math.min(first + most, rowCount);
      const builder = new TableBuilder(schema, plan, end - first);
      for (let row = first; row < end; row++) {
        builder.startRow(range.rowStart + row + 1);
        for (let index = 0; index < columns.length; index++)
          builder.setValue(columns[index], values[index][row]);
        builder.endRow();
      }
      unlabelled += builder.unlabelled;
      if (builder.rowCount > 0) yield builder.finish();
    }
  }
  noteUnlabelled(input, unlabelled);
}
