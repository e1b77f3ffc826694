// A training file, read once and ready for any number of passes.

import { looksNumeric } from "../csv/cells.ts";
import { describe } from "../data/checks.ts";
import { type Label, MAX_CLASSES } from "../data/labels.ts";
import type { RowOptions } from "../data/outcomes.ts";
import type { Matrix } from "../data/rows.ts";
import type { Origin } from "../report/origin.ts";
import { count, describeLoneLastRow } from "../report/wording.ts";
import { type Batch, labelsOf, type Texts } from "./batch.ts";
import { noteTwins } from "./hints.ts";
import type { Input } from "./input.ts";
import { note } from "./output.ts";
import { withBar } from "./progress.ts";
import type { ReadingFlags } from "./reading.ts";
import { checkRoles, rowOptionsOf, successesOf } from "./roles.ts";
import { Store } from "./store.ts";
import { type TrainingReader, trainingReader } from "./training-reader.ts";

export interface Chunk extends RowOptions {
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
  /** The class in --positive. */
  positive: Label | undefined;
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
  const { roles, decimal } = reader;
  const store = new Store(mostBytes);
  const target =
    roles.trials === undefined ? classTarget(reader, input.name) : successTarget(reader, input.name);
  await withBar("Reading", async (show) => {
    for await (const batch of reader.batches) {
      checkRoles(batch, roles, input.name, decimal);
      target.add(batch);
      await store.add(batch);
      show(input.shareRead(), count(store.rowCount, "row"));
    }
    await store.settle();
  });

  const { classes, rarestCount, yOf } = target.settle(store.rowCount);
  const { positive } = flags;
  const dataIn = (rows: Store): TrainingData => ({
    origin: reader.origin(),
    rowCount: rows.rowCount,
    rarestCount,
    categorical: reader.categorical,
    positive:
      positive !== undefined && typeof classes[0] === "number" ? reader.readLabels([positive])[0] : positive,
    isInMemory: rows.isInMemory,
    *chunks(stride) {
      for (const batch of rows.batches(stride))
        yield { X: reader.matrixOf(batch), y: yOf(batch), ...rowOptionsOf(batch, roles) };
    },
    sample: async (share, seed) => dataIn(await rows.sample(share, seed)),
  });
  return dataIn(store);
}

/** Sees every batch, and then says what the target column holds. */
interface Target {
  add(batch: Batch): void;
  settle(rowCount: number): { classes: Label[]; rarestCount: number; yOf(batch: Batch): Label[] };
}

function successTarget({ decimal, roles, origin }: TrainingReader, source: string): Target {
  // The rows with any failure, and with any success.
  const counts = [0, 0];
  const yOf = (batch: Batch): number[] => successesOf(batch, decimal);
  return {
    add(batch) {
      const { trials } = rowOptionsOf(batch, roles);
      for (const [row, successes] of yOf(batch).entries()) {
        counts[0] += Number(successes < (typeof trials === "object" ? trials[row] : (trials as number)));
        counts[1] += Number(successes > 0);
      }
    },
    settle(rowCount) {
      if (rowCount === 0) throw tooFewClasses(source, origin(), undefined);
      return { classes: [0, 1], rarestCount: Math.min(...counts), yOf };
    },
  };
}

function classTarget(reader: TrainingReader, source: string): Target {
  // The rows of each label, as it is written.
  const written = new Map<string, number>();
  let last = { word: "", line: 0 };
  return {
    add(batch) {
      const { words, codes } = batch.labels as Texts;
      last = { word: words[codes[codes.length - 1]], line: batch.lines[codes.length - 1] };
      const counts = new Int32Array(words.length);
      for (let row = 0; row < codes.length; row++) counts[codes[row]]++;
      for (let code = 1; code < words.length; code++)
        written.set(words[code], (written.get(words[code]) ?? 0) + counts[code]);
      if (written.size > MAX_CLASSES)
        throw new RangeError(
          `the target has over ${MAX_CLASSES} values, so it holds no classes. Choose another column with --target, or pass --trials for shares or counts`,
        );
    },
    settle(rowCount) {
      const texts = [...written.keys()];
      const labels = reader.readLabels(texts);
      const labelOf = new Map(labels.map((label, index) => [texts[index], label]));
      if (new Set(labels).size < 2) throw tooFewClasses(source, reader.origin(), labels[0]);
      // With weights, a row may stand for all of its class.
      const isPlain = reader.roles.weight === undefined;
      if (isPlain && texts.length > Math.max(20, rowCount / 2) && !texts.every(looksNumeric))
        throw new RangeError(
          "the target has a different value in most rows. Choose another column with --target",
        );
      noteTwins(labels, "classes");
      const sizes = new Map<Label, number>();
      for (const [text, label] of labelOf)
        sizes.set(label, (sizes.get(label) ?? 0) + (written.get(text) as number));
      const lone = labelOf.get(last.word) as Label;
      if (isPlain && sizes.get(lone) === 1) note(describeLoneLastRow(lone, last.line));
      return {
        classes: labels,
        rarestCount: Math.min(...sizes.values()),
        yOf: (batch) => labelsOf(batch, (word) => labelOf.get(word) as Label),
      };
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
