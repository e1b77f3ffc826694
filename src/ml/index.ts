// A replacement for ml-logistic-regression 2.0: one classifier for each class against the rest.
// Its only export is the default, so that `require` returns the class itself, as it does for the original.

import { Matrix as MlMatrix } from "ml-matrix";
import { checkCallbackKeys, checkKeys, checkList, outOfRange } from "../data/checks.ts";
import { checkLabel, type Label, type LabelSource } from "../data/labels.ts";
import type { Matrix } from "../data/rows.ts";
import { refuseContinuous, tally } from "../model/weighting.ts";
import { descendFromZero, type Schedule } from "./descent.ts";
import { readExamples, readSchedule, SCHEDULE_OPTIONS } from "./inputs.ts";
import { TwoClasses, type TwoClassesOptions } from "./two-classes.ts";

interface Options<L> extends Partial<Schedule> {
  classifiers?: TwoClassesOptions[];
  numberClasses?: number;
  labels?: L[];
}

interface Saved<L> extends Schedule {
  name: string;
  numberClasses: number;
  classifiers: TwoClassesOptions[];
  labels?: L[];
}

export default class LogisticRegression<L extends Label = number> {
  numSteps: number;
  learningRate: number;
  classifiers: TwoClasses[];
  numberClasses: number;
  /** Each classifier's label, where they are not 0, 1, 2 and so on. */
  declare labels?: L[];

  constructor(options: Options<L> = {}) {
    // As in the original, a whole saved model serves as options.
    checkKeys("options", options, [...SCHEDULE_OPTIONS, "classifiers", "numberClasses", "labels", "name"]);
    const { numSteps, learningRate } = readSchedule(options);
    const { classifiers = [], numberClasses = 0, labels } = options;
    this.numSteps = numSteps;
    this.learningRate = learningRate;
    this.classifiers = Array.from(checkList("classifiers", classifiers), (saved) =>
      TwoClasses.load(saved as TwoClassesOptions),
    );
    this.numberClasses = numberClasses;
    if (labels)
      this.labels = Array.from(checkList("labels", labels), (label) => checkLabel("labels", label) as L);
  }

  static load<L extends Label = number>(model: Saved<L>): LogisticRegression<L>;
  static load<L extends Label>(model: Saved<L>, options?: unknown): LogisticRegression<L> {
    checkCallbackKeys("load options", options);
    if (model?.name !== "LogisticRegression") throw new Error(`invalid model: ${model?.name}`);
    // A file may hold more than the model.
    const { numSteps, learningRate, classifiers, numberClasses, labels } = model;
    const loaded = new LogisticRegression({ numSteps, learningRate, classifiers, numberClasses, labels });
    for (const [name, list] of Object.entries({ classifiers: loaded.classifiers, labels: loaded.labels })) {
      if (list && list.length !== loaded.numberClasses)
        throw outOfRange(`model.${name}`, `numberClasses = ${loaded.numberClasses} entries`, list.length);
    }
    return loaded;
  }

  train(X: Matrix, Y: LabelSource<L>): void;
  train(X: Matrix, Y: LabelSource<L>, options?: unknown): void {
    checkCallbackKeys("train options", options, [], SCHEDULE_OPTIONS);
    const schedule = readSchedule(this);
    const { rows, classes, codes } = readExamples(X, Y);
    const areRanks = classes.every((label, code) => label === code);
    // The original takes 0, 1, 2 and so on however few rows each has.
    if (!areRanks) refuseContinuous(tally({ classes, codes }));
    const againstRest = (own: number): MlMatrix =>
      new MlMatrix([
        descendFromZero(
          rows,
          codes.map((code) => Number(code !== own)),
          schedule,
        ),
      ]);
    const first = againstRest(0);
    // With two classes, swapping the targets only changes the sign of every step.
    const weights = classes.map((_, code) =>
      code === 0 ? first : classes.length === 2 ? first.clone().neg() : againstRest(code),
    );
    this.classifiers = weights.map((own) => Object.assign(new TwoClasses(schedule), { weights: own }));
    this.numberClasses = classes.length;
    if (areRanks) delete this.labels;
    else this.labels = classes as L[];
  }

  /** The class whose classifier finds "another class" least likely. */
  predict(Xtest: Matrix): L[];
  predict(Xtest: Matrix, options?: unknown): L[] {
    checkCallbackKeys("predict options", options);
    if (this.classifiers.length === 0)
      throw new TypeError("predict: the model is not trained; call train(X, Y) first");
    const scores = this.classifiers.map((classifier) => classifier.testScores(Xtest));
    return scores[0].map((_, row) => {
      let best = 0;
      for (let code = 1; code < scores.length; code++) if (scores[code][row] < scores[best][row]) best = code;
      return this.labels ? this.labels[best] : (best as L);
    });
  }

  toJSON(): Saved<L> {
    return {
      name: "LogisticRegression",
      numSteps: this.numSteps,
      learningRate: this.learningRate,
      numberClasses: this.numberClasses,
      classifiers: this.classifiers.map((classifier) => classifier.toJSON()),
      ...(this.labels && { labels: [...this.labels] }),
    };
  }
}
