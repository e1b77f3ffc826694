// All the usual figures, from one table of probabilities.

import { type Label, predictedCode } from "../data/labels.ts";
import { sum } from "../data/numbers.ts";
import { align, printingAs } from "../data/text-table.ts";
import type { Truth } from "./inputs.ts";
import { meanLogLoss, meanSquaredError } from "./log-loss.ts";
import { areaUnderPrecision } from "./precision-recall.ts";
import { presentCodes, rank } from "./ranking.ts";
import { areaUnderRoc } from "./roc.ts";

export interface Figures {
  logLoss: number;
  accuracy: number;
  /** Null where the rows are all of one class. */
  auc: number | null;
  /** Null where no row is of the positive class. */
  averagePrecision: number | null;
  brier: number;
}

/** A quotient of 0 by 0 is 0. */
export interface ClassFigures<L extends Label = Label> {
  label: L;
  precision: number;
  recall: number;
  f1: number;
  /** The number, or weight, of the class's rows. */
  support: number;
}

export interface Evaluation<L extends Label = Label> extends Figures {
  perClass: ClassFigures<L>[];
  /** `confusion[i][j]` is the number, or weight, of rows of class `i` predicted as `j`, in the order of `perClass`. */
  confusion: number[][];
}

export const FIGURE_NAMES = {
  logLoss: "log loss",
  accuracy: "accuracy",
  auc: "AUC",
  averagePrecision: "average precision",
  brier: "Brier score",
} as const;

/** A wider confusion matrix would not fit a terminal. */
const MOST_CLASSES_SHOWN = 10;

/** `probabilities` has a column for each class. Where trials gave each row two entries in `truth`, it is read twice. */
export function evaluateProbabilities<L extends Label>(
  truth: Omit<Truth, "classes"> & { classes: L[] },
  probabilities: Float64Array,
  threshold: number,
): Evaluation<L> {
  const { classes, codes } = truth;
  const size = classes.length;
  let values = probabilities;
  if (values.length < codes.length * size) {
    values = new Float64Array(codes.length * size);
    for (const at of [0, probabilities.length]) values.set(probabilities, at);
  }
  const table = { values, columnCount: size };
  const confusion = countConfusion(truth, values, threshold);
  const perClass = classes.map((label, code) => {
    const [right, support] = [confusion[code][code], sum(confusion[code])];
    const predicted = sum(confusion.map((row) => row[code]));
    const share = (whole: number): number => (whole > 0 ? right / whole : 0);
    const f1 = share(predicted / 2 + support / 2);
    return { label, precision: share(predicted), recall: share(support), f1, support };
  });

  const present = presentCodes(truth);
  const areas = (size === 2 ? present.filter((code) => code === 1) : present).map((code) => {
    const ranking = rank(truth, table, code);
    return { roc: areaUnderRoc(ranking), precision: areaUnderPrecision(ranking) };
  });
  const meanArea = (curve: "roc" | "precision"): number =>
    sum(areas.map((area) => area[curve])) / areas.length;
  const evaluation = {
    logLoss: meanLogLoss(truth, table),
    accuracy: sum(confusion.map((row, code) => row[code])) / sum(perClass.map(({ support }) => support)),
    auc: present.length > 1 ? meanArea("roc") : null,
    averagePrecision: areas.length > 0 ? meanArea("precision") : null,
    brier: meanSquaredError(truth, table),
    perClass,
    confusion,
  };
  return printingAs(evaluation, formatEvaluation);
}

function countConfusion(
  { classes, codes, weights }: Truth,
  values: Float64Array,
  threshold: number,
): number[][] {
  const size = classes.length;
  const cells = new Float64Array(size * size);
  for (let row = 0; row < codes.length; row++)
    cells[codes[row] * size + predictedCode(values, threshold, row * size, size)] += weights
      ? weights[row]
      : 1;
  return classes.map((_, code) => Array.from(cells.subarray(code * size, (code + 1) * size)));
}

function formatEvaluation(evaluation: Evaluation): string {
  const { perClass, confusion } = evaluation;
  const count = (weight: number): string => String(Number(weight.toFixed(2)));
  const labels = perClass.map(({ label }) => String(label));
  const tables = [
    Object.entries(FIGURE_NAMES).map(([key, name]) => [
      name,
      evaluation[key as keyof Figures]?.toFixed(4) ?? "none",
    ]),
    [
      ["class", "precision", "recall", "F1", "support"],
      ...perClass.map(({ precision, recall, f1, support }, code) => [
        labels[code],
        ...[precision, recall, f1].map((share) => share.toFixed(4)),
        count(support),
      ]),
    ],
  ];
  if (labels.length <= MOST_CLASSES_SHOWN)
    tables.push([
      ["true \\ predicted", ...labels],
      ...confusion.map((row, code) => [labels[code], ...row.map(count)]),
    ]);
  return tables
    .map((rows) =>
      align(
        rows,
        rows[0].map((_, column) => column === 0),
      ),
    )
    .join("\n\n");
}
