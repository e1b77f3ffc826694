// Metrics that compare predicted labels with true ones.

import { outOfRange } from "../data/checks.ts";
import { at } from "../data/errors.ts";
import {
  compareLabels,
  type EncodedLabels,
  encodeAgainst,
  encodeLabels,
  type Label,
  type LabelSource,
  type Labels,
} from "../data/labels.ts";
import { readList } from "../data/lists.ts";
import { type ClassOptions, checkSameKind, type MetricOptions, readTruth, type Truth } from "./inputs.ts";

export interface ConfusionMatrix<L extends Label = Label> {
  classes: L[];
  /** `counts[i][j]` is the number, or weight, of rows of `classes[i]` predicted as `classes[j]`. */
  counts: number[][];
}

/** The share of rows predicted rightly. */
export function accuracy(yTrue: LabelSource, yPredicted: LabelSource, options: MetricOptions = {}): number {
  const [right, wrong] = weighOutcomes(yTrue, yPredicted, options);
  return right / (right + wrong);
}

/** The share of rows predicted wrongly. */
export function errorRate(yTrue: LabelSource, yPredicted: LabelSource, options: MetricOptions = {}): number {
  const [right, wrong] = weighOutcomes(yTrue, yPredicted, options);
  return wrong / (right + wrong);
}

/** Counts rows by true class (down) and predicted class (across). */
export function confusionMatrix<L extends Label = number>(
  yTrue: LabelSource<L>,
  yPredicted: LabelSource<L>,
  options: ClassOptions<L> = {},
): ConfusionMatrix<L> {
  const truth = readTruth(yTrue, options, ["classes"]);
  const { codes, weights } = truth;
  const predicted = options.classes
    ? {
        classes: truth.classes,
        codes: encodeAgainst(
          "yPredicted",
          readList("yPredicted", yPredicted) as Labels,
          truth.classes,
          codes.length,
        ),
      }
    : readPredicted(yPredicted, truth);
  const classes = options.classes
    ? truth.classes
    : [...new Set(truth.classes.concat(predicted.classes))].sort(compareLabels);
  const size = classes.length;
  const cells = new Float64Array(size * size);
  const down = positionsIn(classes, truth.classes);
  const across = positionsIn(classes, predicted.classes);
  for (let row = 0; row < codes.length; row++) {
    cells[down[codes[row]] * size + across[predicted.codes[row]]] += weights ? weights[row] : 1;
  }
  const counts = classes.map((_, code) => Array.from(cells.subarray(code * size, (code + 1) * size)));
  return { classes: classes as L[], counts };
}

function weighOutcomes(yTrue: LabelSource, yPredicted: LabelSource, options: MetricOptions): Float64Array {
  const truth = readTruth(yTrue, options, []);
  const { codes, weights } = truth;
  const predicted = readPredicted(yPredicted, truth);
  const trueCode = positionsIn(truth.classes, predicted.classes);
  const rightAndWrong = new Float64Array(2);
  for (let row = 0; row < codes.length; row++) {
    rightAndWrong[Number(trueCode[predicted.codes[row]] !== codes[row])] += weights ? weights[row] : 1;
  }
  return rightAndWrong;
}

function readPredicted(given: LabelSource, { classes, codes }: Truth): EncodedLabels {
  const yPredicted = readList("yPredicted", given) as Labels;
  const predicted = encodeLabels("yPredicted", yPredicted, codes.length);
  checkSameKind("yPredicted, row 0", predicted.classes[predicted.codes[0]], classes);
  // Probabilities passed for labels would score near zero. A few fractions may be real classes.
  const fractions = predicted.classes.filter(isFraction);
  if (fractions.length > Math.max(2, classes.length) && !classes.some(isFraction)) {
    const row = predicted.codes.findIndex((code) => isFraction(predicted.classes[code]));
    throw outOfRange(at("yPredicted", { row }), "a label, not a probability or score", yPredicted[row]);
  }
  return predicted;
}

function isFraction(label: Label): boolean {
  return typeof label === "number" && !Number.isInteger(label);
}

/** Each label's index in `classes`, or −1. */
function positionsIn(classes: readonly Label[], labels: readonly Label[]): Int32Array {
  return Int32Array.from(labels, (label) => classes.indexOf(label));
}
