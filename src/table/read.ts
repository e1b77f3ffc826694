// The one reader of named columns: first a file's schema, and then its rows in batches.

import { inputError } from "../data/errors.ts";
import type { Batch } from "./batch.ts";
import { findLayout, type Layout, type LayoutHints } from "./csv/layout.ts";
import { readCsvBatches } from "./csv/read.ts";
import type { Input } from "./input.ts";
import { readJsonBatches, readJsonSchema } from "./json-lines.ts";
import { describeSigns, describeTitles } from "./notes.ts";
import { readParquetBatches, readParquetSchema } from "./parquet/read.ts";
import type { Plan, Schema } from "./schema.ts";

/** `hints` overrule the input's options. */
export async function readSchema(input: Input, hints: LayoutHints = {}): Promise<Schema> {
  const { format, options, source, start } = input;
  const { missing } = { ...options, ...hints };
  if (format === "csv") return { ...findLayout(start, source.name, { ...options, ...hints }), missing };
  const found =
    format === "jsonl" ? await readJsonSchema(input, hints.knownNames) : await readParquetSchema(input);
  return { ...found, format: format as Schema["format"], source: source.name, hasHeader: true, missing };
}

export function isLayout(schema: Schema): schema is Layout {
  return schema.format === "csv";
}

export function checkHasRows(schema: Schema): void {
  if (isLayout(schema) && schema.firstLine === Infinity)
    throw inputError(RangeError, { source: schema.source }, "there are no rows below the header", {
      code: "no-rows",
    });
}

/** The sign of a column that is declared to hold categories is part of their names. */
export function withoutSigns<Own extends Schema>(schema: Own, categories: ReadonlySet<number>): Own {
  return {
    ...schema,
    signs: schema.signs?.map((sign, column) => (categories.has(column) ? undefined : sign)),
  };
}

export function readBatches(input: Input, schema: Schema, plan: Plan): AsyncIterable<Batch> {
  if (!isLayout(schema))
    return (schema.format === "jsonl" ? readJsonBatches : readParquetBatches)(input, schema, plan);
  if (schema.titleLines.length > 0) input.note(describeTitles(schema.source, schema.titleLines.length));
  const signed = plan.features.filter((column) => schema.signs?.[column]);
  if (signed.length > 0) input.note(describeSigns(signed.map((column) => schema.names[column])));
  return readCsvBatches(input, schema, plan);
}
