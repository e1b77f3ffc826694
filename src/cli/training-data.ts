// A training file, read once and ready for any number of passes.

import { looksNumeric } from "../csv/cells.ts";
import { findLayout } from "../csv/layout.ts";
import { findTarget, readLabels } from "../csv/target.ts";
import { describe } from "../data/checks.ts";
import { type Label, MAX_CLASSES } from "../data/labels.ts";
import type { Matrix } from "../data/rows.ts";
import { csvOrigin, type Origin } from "../report/origin.ts";
import { count, describeLoneLastRow, describeNoHeader, ROW_NAMES_LEFT_OUT } from "../report/wording.ts";
import { asSparse, asTable, type Batch, type Cells, type Entries, type Texts } from "./batch.ts";
import { noteCounters, noteTwins } from "./hints.ts";
import { type Input, openInput } from "./input.ts";
import { note } from "./output.ts";
import { withBar } from "./progress.ts";
import { readCsvBatches } from "./read-csv.ts";
import { readLibsvmBatches } from "./read-libsvm.ts";
import { csvOptions, findColumnList, isLibsvm, type ReadingFlags } from "./reading.ts";
import { Store } from "./store.ts";

export interface Chunk {
  X: Matrix;
  y: Label[];
}

export interface TrainingData {
  origin: Origin;
  rowCount: number;
  /** The names of the columns in --categorical. */
  categorical: string[] | undefined;
  /** If so, there is just one chunk. */
  isInMemory: boolean;
  /** One pass, over every chunk or every `stride`-th. */
  chunks(stride?: number): Iterable<Chunk>;
}

/** What differs between the formats. The functions are for use once `batches` have been read. */
interface Reader {
  batches: AsyncIterable<Batch>;
  categorical?: string[];
  origin(): Origin;
  matrixOf(batch: Batch): Matrix;
  readLabels(texts: string[]): Label[];
}

/** Past `mostBytes`, the parsed rows go to a temporary file. */
export async function readTrainingData(
  path: string,
  flags: ReadingFlags,
  mostBytes: number,
): Promise<TrainingData> {
  const input = await openInput(path);
  const reader = isLibsvm(input, flags) ? libsvmReader(input) : csvReader(input, flags);
  const store = new Store(mostBytes);
  const written = new Set<string>();
  let loneLast: { word: string; line: number } | undefined;
  await withBar("Reading", async (show) => {
    for await (const batch of reader.batches) {
      const { words, codes } = batch.labels as Texts;
      const last = codes.length - 1;
      const isLone = !written.has(words[codes[last]]) && codes.indexOf(codes[last]) === last;
      loneLast = isLone ? { word: words[codes[last]], line: batch.lines[last] } : undefined;
      for (const word of words.slice(1)) written.add(word);
      if (written.size > MAX_CLASSES)
        throw new RangeError(
          `the target has over ${MAX_CLASSES} values, so it holds no classes. Choose another column with --target`,
        );
      await store.add(batch);
      show(input.shareRead(), count(store.rowCount, "row"));
    }
    await store.settle();
  });

  const origin = reader.origin();
  const texts = [...written];
  const labels = reader.readLabels(texts);
  const labelOf = new Map(labels.map((label, index) => [texts[index], label]));
  if (new Set(labels).size < 2) throw tooFewClasses(input.name, origin, labels[0]);
  if (texts.length > Math.max(20, store.rowCount / 2) && !texts.every(looksNumeric))
    throw new RangeError(
      "the target has a different value in most rows. Choose another column with --target",
    );
  noteTwins(labels, "classes");
  const lone = loneLast && labelOf.get(loneLast.word);
  if (loneLast && lone !== undefined && labels.indexOf(lone) === labels.lastIndexOf(lone))
    note(describeLoneLastRow(lone, loneLast.line));
  return {
    origin,
    rowCount: store.rowCount,
    categorical: reader.categorical,
    isInMemory: store.isInMemory,
    *chunks(stride) {
      for (const batch of store.batches(stride))
        yield { X: reader.matrixOf(batch), y: labelsOf(batch, (word) => labelOf.get(word) as Label) };
    },
  };
}

function tooFewClasses(source: string, origin: Origin, label: Label | undefined): Error {
  const found =
    label === undefined ? "there are no rows with a label" : `the only class is ${describe(label)}`;
  const where =
    origin.format === "csv"
      ? `. The target is ${describe(origin.target)}, where empty cells and marks such as NA are gaps. --target chooses another`
      : "";
  return new RangeError(`${source}: ${found}${where}`);
}

export function labelsOf(batch: Batch, labelOf: (word: string) => Label): Label[] {
  const { words, codes } = batch.labels as Texts;
  const labels = words.map((word) => word && labelOf(word));
  const y = new Array<Label>(codes.length);
  for (let row = 0; row < y.length; row++) y[row] = labels[codes[row]];
  return y;
}

function csvReader(input: Input, flags: ReadingFlags): Reader {
  const knownNames = flags.target && !looksNumeric(flags.target) ? [flags.target] : [];
  const layout = findLayout(input.start, { ...csvOptions(input, flags), knownNames });
  const { names, source, hasHeader } = layout;
  if (names.length < 2)
    throw new RangeError(
      `${source}: found one column, and training needs two. --delimiter sets the separator`,
    );
  const target = findTarget(flags.target, names);
  const ignored = new Set(findColumnList("--ignore", flags.ignore, names));
  const declared = findColumnList("--categorical", flags.categorical, names);
  if (ignored.has(target)) throw new RangeError(`--ignore: ${describe(names[target])} is the target`);
  if (!hasHeader && flags.header === undefined) note(describeNoHeader(layout));
  if (flags.target === undefined)
    note(`The target is the last column, ${describe(names[target])}. --target chooses another.`);
  if (layout.hasRowNames && target !== 0 && !ignored.has(0)) {
    note(ROW_NAMES_LEFT_OUT);
    ignored.add(0);
  }
  const features = [...names.keys()].filter((column) => column !== target && !ignored.has(column));
  if (features.length === 0) throw new RangeError(`${source}: no column is left to learn from`);
  const featureNames = features.map((column) => names[column]);
  const categories = new Set(declared.filter((column) => features.includes(column)));

  async function* batches(): AsyncGenerator<Batch> {
    let isFirst = true;
    for await (const batch of readCsvBatches(input, layout, { features, categories, kept: [], target })) {
      if (isFirst) noteCounters(batch.features as Cells[], featureNames);
      isFirst = false;
      yield batch;
    }
  }
  return {
    batches: batches(),
    categorical: categories.size > 0 ? [...categories].map((column) => names[column]) : undefined,
    origin: () => csvOrigin(layout, names[target]),
    matrixOf: (batch) => asTable(batch, featureNames, source),
    readLabels: (texts) => readLabels(texts, layout.decimal),
  };
}

function libsvmReader(input: Input): Reader {
  // Indices start at 1, unless the file shows a 0.
  let [firstIndex, lastIndex] = [1, 1];
  async function* batches(): AsyncGenerator<Batch> {
    for await (const batch of readLibsvmBatches(input, { needsLabels: true, firstIndex: 0 })) {
      const { indices } = batch.features as Entries;
      for (let entry = 0; entry < indices.length; entry++) {
        if (indices[entry] === 0) firstIndex = 0;
        else if (indices[entry] > lastIndex) lastIndex = indices[entry];
      }
      yield batch;
    }
  }
  return {
    batches: batches(),
    origin: () => ({ format: "libsvm", firstIndex }),
    matrixOf: (batch) => asSparse(batch, firstIndex, lastIndex + 1 - firstIndex),
    readLabels,
  };
}
