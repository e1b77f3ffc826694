// A training file, read once and ready for any number of passes.

import { describe } from "../data/checks.ts";
import { inputError } from "../data/errors.ts";
import { type Label, MAX_CLASSES } from "../data/labels.ts";
import type { RowOptions } from "../data/outcomes.ts";
import type { Matrix } from "../data/rows.ts";
import type { Feature } from "../features/spec.ts";
import type { LogisticRegression } from "../model/logistic-regression.ts";
import { type Batch, labelsOf, type Texts } from "../table/batch.ts";
import { amountIn, looksNumeric, splitSign } from "../table/cells.ts";
import { type Input, readWithHindsight } from "../table/input.ts";
import type { Terms } from "./errors.ts";
import { noteTwins } from "./hints.ts";
import type { Origin, TableOrigin } from "./origin.ts";
import { checkRoles, rowOptionsOf, successesOf } from "./roles.ts";
import { type Room, Store } from "./store.ts";
import { type Choices, type TrainingReader, trainingReader } from "./training-reader.ts";
import { describeLoneLastRow } from "./wording.ts";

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
  features: Feature[] | undefined;
  /** The class in --positive. */
  positive: Label | undefined;
  /** If so, there is just one chunk. */
  isInMemory: boolean;
  /** One pass, over every chunk or every `stride`-th. */
  chunks(stride?: number): Iterable<Chunk>;
  /** Each row's cell in --cluster or --group. */
  clusters(): Label[] | undefined;
  /** About that share of the rows, at random. */
  sample(share: number, seed: number): Promise<TrainingData>;
  /** Where workers hold the rows. Then there are no chunks, but those of a sample. */
  elsewhere?: {
    fit(model: LogisticRegression): Promise<LogisticRegression>;
    /** About so many rows, in runs that are spread over the whole. */
    glimpse(rowCount: number): Promise<TrainingData>;
  };
}

/** What differs between the command and a page. */
export interface Host {
  terms: Terms;
  room?: Room;
  /** Told of each batch. It may throw, to stop the reading. */
  onRead?(share: number, rowCount: number): void;
}

/** More whole numbers than this, side by side, may be measurements such as ages, and no class codes. */
const FEW_CLASSES = 20;
/** Ages that are spread evenly from 0 differ from class codes in nothing but their name. */
const AGE = /(?<![A-Za-z])(?:age|AGE)s?(?![a-z])|Ages?(?![a-z])/;

export function readTrainingData(input: Input, choices: Choices, host: Host): Promise<TrainingData> {
  return readWithHindsight(input, (own) => readOnce(own, choices, host));
}

async function readOnce(
  input: Input,
  choices: Choices,
  { terms, room, onRead }: Host,
): Promise<TrainingData> {
  const reader = await trainingReader(input, choices, terms);
  const store = new Store(room);
  const target = targetOf(reader, input);
  for await (const batch of reader.batches) {
    checkRoles(batch, reader.roles, input.source.name, reader.decimal);
    target.add(batch);
    await store.add(batch);
    onRead?.(input.shareRead(), store.rowCount);
  }
  await store.settle();
  return dataIn(store, reader, target.settle(store.rowCount), choices);
}

export function dataIn(rows: Store, reader: TrainingReader, labels: Labels, choices: Choices): TrainingData {
  const { positive } = choices;
  const isNumeric = typeof labels.classes[0] === "number";
  const chunkOf = chunkMaker(reader, labels.texts);
  return {
    origin: reader.origin(),
    rowCount: rows.rowCount,
    rarestCount: labels.rarestCount,
    categorical: reader.categorical,
    features: reader.features,
    positive: positive !== undefined && isNumeric ? reader.readLabels([positive])[0] : positive,
    isInMemory: rows.isInMemory,
    *chunks(stride) {
      for (const batch of rows.batches(stride)) yield chunkOf(batch);
    },
    clusters: () => reader.clustersOf && [...rows.batches()].flatMap(reader.clustersOf),
    sample: async (share, seed) => dataIn(await rows.sample(share, seed), reader, labels, choices),
  };
}

/** `texts` are all the labels, as they are written. */
export function chunkMaker(reader: TrainingReader, texts: string[]): (batch: Batch) => Chunk {
  const { roles, decimal } = reader;
  const labelOf = new Map(reader.readLabels(texts).map((label, index) => [texts[index], label]));
  return (batch) => ({
    X: reader.matrixOf(batch),
    y:
      roles.trials === undefined
        ? labelsOf(batch, (word) => labelOf.get(word) as Label)
        : successesOf(batch, decimal),
    ...rowOptionsOf(batch, roles),
  });
}

/** What a target has seen, as plain data. */
export interface LabelCounts {
  /** The rows of each label, as it is written. */
  written: Map<string, number>;
  last: { word: string; line: number };
  /** With trials: the rows with any failure, and with any success. */
  outcomes: number[];
}

export interface Labels {
  classes: Label[];
  texts: string[];
  rarestCount: number;
}

/** Sees every batch, and then says what the target column holds. */
interface Target {
  add(batch: Batch): void;
  settle(rowCount: number): Labels;
}

export function targetOf(reader: TrainingReader, { source, note }: Input): Target & { seen: LabelCounts } {
  const seen: LabelCounts = { written: new Map(), last: { word: "", line: 0 }, outcomes: [0, 0] };
  const make = reader.roles.trials === undefined ? classTarget : successTarget;
  return { ...make(reader, source.name, seen, note), seen };
}

/** Adds the rows of `part`, which come after those of `seen`. */
export function addLabelCounts(
  seen: LabelCounts,
  part: Omit<LabelCounts, "written"> & { written: Iterable<[string, number]> },
): void {
  for (const [word, count] of part.written) seen.written.set(word, (seen.written.get(word) ?? 0) + count);
  for (const [outcome, count] of part.outcomes.entries()) seen.outcomes[outcome] += count;
  seen.last = part.last;
  if (seen.written.size > MAX_CLASSES)
    throw inputError(RangeError, "y", `it has over ${MAX_CLASSES} values, so it holds no classes`, {
      code: looksNumeric(part.last.word) ? "soft-labels" : "many-classes",
    });
}

function successTarget(
  { decimal, roles, origin }: TrainingReader,
  source: string,
  { outcomes: counts }: LabelCounts,
): Target {
  return {
    add(batch) {
      const { trials } = rowOptionsOf(batch, roles);
      for (const [row, successes] of successesOf(batch, decimal).entries()) {
        counts[0] += Number(successes < (typeof trials === "object" ? trials[row] : (trials as number)));
        counts[1] += Number(successes > 0);
      }
    },
    settle(rowCount) {
      if (rowCount === 0) throw tooFewClasses(source, origin(), undefined);
      return { classes: [0, 1], texts: [], rarestCount: Math.min(...counts) };
    },
  };
}

function classTarget(reader: TrainingReader, source: string, seen: LabelCounts, note: Input["note"]): Target {
  return {
    add(batch) {
      const { words, codes } = batch.labels as Texts;
      const last = { word: words[codes[codes.length - 1]], line: batch.lines[codes.length - 1] };
      const counts = new Int32Array(words.length);
      for (let row = 0; row < codes.length; row++) counts[codes[row]]++;
      const own = words.map((word, code): [string, number] => [word, counts[code]]).slice(1);
      addLabelCounts(seen, { written: own, last, outcomes: [] });
    },
    settle(rowCount) {
      const { written, last } = seen;
      const texts = [...written.keys()];
      const labels = reader.readLabels(texts);
      const labelOf = new Map(labels.map((label, index) => [texts[index], label]));
      if (new Set(labels).size < 2) throw tooFewClasses(source, reader.origin(), labels[0]);
      // With weights, a row may stand for all of its class.
      const isPlain = reader.roles.weight === undefined;
      if (isPlain && texts.length > Math.max(20, rowCount / 2) && !texts.every(looksNumeric))
        throw inputError(RangeError, "y", "it has a different value in most rows", { code: "many-classes" });
      const sizes = new Map<Label, number>();
      for (const [text, label] of labelOf)
        sizes.set(label, (sizes.get(label) ?? 0) + (written.get(text) as number));
      if (!reader.hasClasses) refuseMeasurements(sizes, reader);
      noteTwins(labels, "classes", note);
      const lone = labelOf.get(last.word) as Label;
      if (isPlain && sizes.get(lone) === 1) note(describeLoneLastRow(lone, last.line));
      return {
        classes: labels,
        texts,
        rarestCount: Math.min(...sizes.values()),
      };
    },
  };
}

/** The library takes amounts for text, and a run of whole numbers for classes. `sizes` are the rows of each label. */
function refuseMeasurements(sizes: Map<Label, number>, { decimal, origin }: TrainingReader): void {
  const values = [...sizes.keys()];
  const numbers = values.map((label) =>
    typeof label === "string" ? amountIn(label, decimal) : Number(label),
  );
  if (values.length <= FEW_CLASSES || !numbers.every(Number.isFinite)) return;
  const [least, most] = [Math.min(...numbers), Math.max(...numbers)];
  const areAmounts = values.some((label) => typeof label === "string" && splitSign(label).sign);
  const isRun = typeof values[0] === "number" && 2 * values.length > most - least;
  // Classes are numbered from 0 or 1, and the last of them have rows enough. Measurements thin out.
  const rowsFrom = (bar: number): number =>
    [...sizes.values()].reduce((sum, size, index) => sum + (numbers[index] >= bar ? size : 0), 0);
  const thinsOut = rowsFrom(most - (most - least) / 10) < rowsFrom(least) / 40;
  if (areAmounts || (isRun && (least > 1 || thinsOut || AGE.test((origin() as TableOrigin).target))))
    throw inputError(
      RangeError,
      "y",
      `expected class labels, got ${values.length} distinct numbers from ${least} to ${most}: it looks continuous`,
      { code: "continuous-target" },
    );
}

function tooFewClasses(source: string, origin: Origin, label: Label | undefined): Error {
  const found =
    label === undefined ? "there are no rows with a label" : `the only class is ${describe(label)}`;
  if (origin.format === "libsvm") return inputError(RangeError, { source }, found);
  const where = `The target is ${describe(origin.target)}, where empty cells and marks such as NA are gaps`;
  return inputError(RangeError, { source }, `${found}. ${where}`, { code: "too-few-classes" });
}
