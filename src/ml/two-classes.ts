import { Matrix as MlMatrix } from "ml-matrix";
import { checkCallbackKeys, checkKeys, checkRecord, outOfRange } from "../data/checks.ts";
import type { MlMatrix as MatrixLike } from "../data/foreign.ts";
import type { LabelSource } from "../data/labels.ts";
import { type Matrix, readMatrix } from "../data/rows.ts";
import { LogisticRegression } from "../model/logistic-regression.ts";
import { descendFromZero, type Schedule } from "./descent.ts";
import { readExamples, readSchedule, SCHEDULE_OPTIONS } from "./inputs.ts";

export interface TwoClassesOptions extends Partial<Schedule> {
  weights?: MatrixLike | number[][] | null;
}

/** One entry of `classifiers`. Its score is the probability of target 1, which there means "another class". */
export class TwoClasses {
  numSteps: number;
  learningRate: number;
  weights: MlMatrix | null;

  constructor(options: TwoClassesOptions = {}) {
    checkKeys("options", options, [...SCHEDULE_OPTIONS, "weights"]);
    const { numSteps, learningRate } = readSchedule(options);
    this.numSteps = numSteps;
    this.learningRate = learningRate;
    this.weights = options.weights ? readWeights(options.weights) : null;
  }

  static load(model: TwoClassesOptions): TwoClasses {
    checkRecord("classifier", model);
    const { numSteps, learningRate, weights } = model;
    return new TwoClasses({ numSteps, learningRate, weights });
  }

  train(features: Matrix, target: LabelSource<number>): void;
  train(features: Matrix, target: LabelSource<number>, options?: unknown): void {
    checkCallbackKeys("train options", options, [], SCHEDULE_OPTIONS);
    const { rows, classes, codes } = readExamples(features, target);
    const stray = classes.find((label) => label !== 0 && label !== 1);
    if (stray !== undefined) throw outOfRange("target", "0 or 1", stray);
    const targets = codes.map((code) => classes[code] as number);
    this.weights = new MlMatrix([descendFromZero(rows, targets, readSchedule(this))]);
  }

  testScores(features: Matrix): number[];
  testScores(features: Matrix, options?: unknown): number[] {
    checkCallbackKeys("testScores options", options);
    if (!this.weights) throw new TypeError("predict: the model is not trained; call train(X, Y) first");
    // Built for each call, because programs may change the weights.
    const model = LogisticRegression.fromCoefficients({ coef: this.weights.to1DArray(), classes: [0, 1] });
    const scores = model.decisionFunction(features);
    // The original's own formula, so that scores round to 0 and 1, and so tie, exactly where its scores do.
    return Array.from(
      Array.isArray(scores) ? scores.flat() : scores.data,
      (score) => 1 / (1 + Math.exp(-score)),
    );
  }

  predict(features: Matrix): number[];
  predict(features: Matrix, options?: unknown): number[] {
    checkCallbackKeys("predict options", options);
    return this.testScores(features).map(Math.round);
  }

  toJSON(): Schedule & { weights: MlMatrix | null } {
    return {
      numSteps: this.numSteps,
      learningRate: this.learningRate,
      weights: this.weights?.clone() ?? null,
    };
  }
}

function readWeights(given: MatrixLike | number[][]): MlMatrix {
  const rows = readMatrix("weights", given);
  if (rows.rowCount !== 1 || rows.isSparse) throw outOfRange("weights", "one row", rows.rowCount);
  const row = new Float64Array(rows.columnCount);
  rows.checkCells();
  rows.copyRows(0, 1, row, 0);
  return new MlMatrix([row]);
}
