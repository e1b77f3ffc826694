// A training file, read once and ready for any number of passes.

import { looksNumeric } from "../csv/cells.ts";
import { describe } from "../data/checks.ts";
import { type Label, MAX_CLASSES } from "../data/labels.ts";
import type { Matrix } from "../data/rows.ts";
import type { Origin } from "../report/origin.ts";
import { count, describeLoneLastRow } from "../report/wording.ts";
import { labelsOf, type Texts } from "./batch.ts";
import { noteTwins } from "./hints.ts";
import type { Input } from "./input.ts";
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
  /** The rows of the file's rarest class. */
  rarestCount: number;
  /** The names of the columns in --categorical. */
  categorical: string[] | undefined;
  /** If so, there is just one chunk. */
  isInMemory: boolean;
  /** One pass, over every chunk or every `stride`-th. */
  chunks(stride?: number): Iterable<Chunk>;
  /** About that share of the rows, at random. */
  sample(share: number, seed: number): Promise<TrainingData>;
}

/** Past `mostBytes`, the parsed rows go to a temporary file. */
export async function readTrainingData(
  input: Input,
  flags: ReadingFlags,
  mostBytes: number,
): Promise<TrainingData> {
  const reader = trainingReader(input, flags);
  const store = new Store(mostBytes);
  // The rows of each label, as it is written.
  const written = new Map<string, number>();
  let last = { word: "", line: 0 };
  await withBar("Reading", async (show) => {
    for await (const batch of reader.batches) {
      const { words, codes } = batch.labels as Texts;
      last = { word: words[codes[codes.length - 1]], line: batch.lines[codes.length - 1] };
      const counts = new Int32Array(words.length);
      for (let row = 0; row < codes.length; row++) counts[codes[row]]++;
      for (let code = 1; code < words.length; code++)
        written.set(words[code], (written.get(words[code]) ?? 0) + counts[code]);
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
  const texts = [...written.keys()];
  const labels = reader.readLabels(texts);
  const labelOf = new Map(labels.map((label, index) => [texts[index], label]));
  if (new Set(labels).size < 2) throw tooFewClasses(input.name, origin, labels[0]);
  if (texts.length > Math.max(20, store.rowCount / 2) && !texts.every(looksNumeric))
    throw new RangeError(
      "the target has a different value in most rows. Choose another column with --target",
    );
  noteTwins(labels, "classes");
  const sizes = new Map<Label, number>();
  for (const [text, label] of labelOf)
    sizes.set(label, (sizes.get(label) ?? 0) + (written.get(text) as number));
  const lone = labelOf.get(last.word) as Label;
  if (sizes.get(lone) === 1) note(describeLoneLastRow(lone, last.line));
  const dataIn = (rows: Store): TrainingData => ({
    origin,
    rowCount: rows.rowCount,
    rarestCount: Math.min(...sizes.values()),
    categorical: reader.categorical,
    isInMemory: rows.isInMemory,
    *chunks(stride) {
      for (const batch of rows.batches(stride))
        yield { X: reader.matrixOf(batch), y: labelsOf(batch, (word) => labelOf.get(word) as Label) };
    },
    sample: async (share, seed) => dataIn(await rows.sample(share, seed)),
  });
  return dataIn(store);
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
