// A training file, read once and ready for any number of passes.

import { looksNumeric } from "../csv/cells.ts";
import { describe } from "../data/checks.ts";
import { type Label, MAX_CLASSES } from "../data/labels.ts";
import type { Matrix } from "../data/rows.ts";
import type { Origin } from "../report/origin.ts";
import { count, describeLoneLastRow } from "../report/wording.ts";
import { labelsOf, type Texts } from "./batch.ts";
import { noteTwins } from "./hints.ts";
import { openInput } from "./input.ts";
import { note } from "./output.ts";
import { withBar } from "./progress.ts";
import type { ReadingFlags } from "./reading.ts";
import { Store } from "./store.ts";
import { trainingReader } from "./training-reader.ts";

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

/** Past `mostBytes`, the parsed rows go to a temporary file. */
export async function readTrainingData(
  path: string,
  flags: ReadingFlags,
  mostBytes: number,
): Promise<TrainingData> {
  const input = await openInput(path);
  const reader = trainingReader(input, flags);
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
