// CSV, JSON Lines, Parquet and LIBSVM, whole or in chunks.

import { inputError } from "../data/errors.ts";
import type { Batch } from "./batch.ts";
import { TableBuilder } from "./builder.ts";
import { findColumn } from "./columns.ts";
import { checkOptionsFit, type Hindsight, type Input, openInput, readWithHindsight } from "./input.ts";
import { joinBatches } from "./join.ts";
import { IndexRange, NO_ENTRIES, readLibsvmBatches } from "./libsvm.ts";
import { describeNoHeader } from "./notes.ts";
import { checkReadOptions, type ReadOptions } from "./options.ts";
import { isLayout, readBatches, readSchema, withoutSigns } from "./read.ts";
import { hold, type Source, sourceOf, type TableSource } from "./source.ts";
import { ColumnTable, type Split, type SplitOptions, sparseTable, type Table } from "./table.ts";

export type { Cell } from "./cells.ts";
export type { ReadOptions, Split, SplitOptions, Table, TableSource };

export interface TableChunks extends AsyncIterable<Table> {
  /** The argument of `fitStream`. Each chunk is split as a whole table is. */
  split(target?: string, options?: SplitOptions): () => AsyncIterable<Split>;
}

/** Reads a whole file into columns. */
export async function readTable(source: TableSource, options: ReadOptions = {}): Promise<Table> {
  const checked = checkReadOptions(options);
  const given = sourceOf(source);
  const notes = new Set<string>();
  const input = await openInput(
    given.parts ? given : await hold(given.bytes(), given.name),
    checked,
    (text) => notes.add(text),
  );
  return readWithHindsight(input, async (own) => {
    const { batches, empty, tableOf } = await startReading(own, new IndexRange(checked));
    const all: Batch[] = [];
    for await (const batch of batches) all.push(batch);
    return tableOf(all.length > 0 ? joinBatches(all) : empty, [...notes]);
  });
}

/** Reads a file as tables of a megabyte or so, afresh each time that it is iterated. A stream can be iterated once. */
export function readChunks(source: TableSource, options: ReadOptions = {}): TableChunks {
  const checked = checkReadOptions(options);
  const given = sourceOf(source);
  const range = new IndexRange(checked);
  let surveyed: Promise<Hindsight | undefined> | undefined;
  async function* chunks(): AsyncGenerator<Table> {
    surveyed ??= survey(given, checked, range);
    const hindsight = await surveyed;
    const notes = new Set<string>();
    const input = await openInput(given, checked, (text) => notes.add(text));
    try {
      if (
        input.format === "libsvm" &&
        !given.parts &&
        (checked.firstIndex === undefined || !checked.columnCount)
      )
        throw inputError(
          TypeError,
          { source: given.name },
          "the first rows of LIBSVM do not show its width",
          { advice: "Pass firstIndex and columnCount, or a path or a Blob" },
        );
      const { batches, tableOf } = await startReading({ ...input, hindsight }, range);
      for await (const batch of batches) yield tableOf(batch, [...notes]);
    } finally {
      await input.close();
    }
  }
  return {
    [Symbol.asyncIterator]: chunks,
    split: (target, splitOptions) =>
      async function* () {
        for await (const table of chunks()) yield table.split(target, splitOptions);
      },
  };
}

/** A pass of its own, so that every chunk has the columns and the cells of the whole table. */
async function survey(
  source: Source,
  options: ReadOptions,
  range: IndexRange,
): Promise<Hindsight | undefined> {
  if (!source.parts) return { text: new Set(), keys: new Set(), cameLate: false };
  return readWithHindsight(await openInput(source, options, () => {}), async (input) => {
    for await (const _ of (await startReading(input, range)).batches);
    return input.hindsight;
  });
}

interface Reading {
  batches: AsyncIterable<Batch>;
  empty: Batch;
  tableOf(batch: Batch, notes: string[]): Table;
}

async function startReading(input: Input, range: IndexRange): Promise<Reading> {
  checkOptionsFit(input);
  const { options, source } = input;
  if (input.format === "libsvm") {
    return {
      batches: range.watch(
        readLibsvmBatches(input, { needsLabels: false, firstIndex: options.firstIndex ?? 0 }),
      ),
      empty: NO_ENTRIES,
      tableOf: (batch) => sparseTable(batch, range.firstIndex, range.columnCount, source.name),
    };
  }
  const { ignore = [], categorical = [] } = options;
  const found = await readSchema(input, {
    knownNames: [...ignore, ...categorical].filter((name) => !/^\d+$/.test(name)),
  });
  const { names } = found;
  if (!found.hasHeader && options.header === undefined) input.note(describeNoHeader(found));
  const ignored = new Set(ignore.map((name) => findColumn("ignore", name, names)));
  const declared = new Set(categorical.map((name) => findColumn("categorical", name, names)));
  const schema = withoutSigns(found, declared);
  const features = [...names.keys()].filter((column) => !ignored.has(column));
  // Any column may turn out to be the target, or to be called categorical, so a code such as 007 stays as it is.
  const plan = {
    features,
    categories: new Set([...declared, ...(isLayout(found) ? found.codes : [])]),
    kept: [],
  };
  const textColumns = input.hindsight?.text ?? new Set();
  for (const column of plan.categories) textColumns.add(names[column]);
  const rowNames = features.indexOf(schema.rowNames ?? -1);
  const taken = {
    ...schema,
    names: features.map((column) => names[column]),
    rowNames: rowNames < 0 ? undefined : rowNames,
  };
  return {
    batches: readBatches(input, schema, plan),
    empty: new TableBuilder(schema, plan, 0).finish(),
    tableOf: (batch, notes) => new ColumnTable(batch, taken, textColumns, notes),
  };
}
