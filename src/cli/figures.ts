// The evaluation of rows that arrive in chunks.

import { encodeAgainst, type Label } from "../data/labels.ts";
import type { RowOptions } from "../data/outcomes.ts";
import type { Matrix } from "../data/rows.ts";
import { type Evaluation, evaluateProbabilities } from "../metrics/evaluation.ts";
import { partsOf } from "../model/classifier.ts";
import type { Figures, Observations } from "../report/held-out.ts";
import type { Model } from "../report/origin.ts";
import { percent } from "../report/wording.ts";
import { concat } from "../table/join.ts";
import { table } from "./output.ts";

export class Scorecard {
  readonly truth: Label[] = [];
  readonly weights: number[] = [];
  readonly #probabilities: Float64Array[] = [];
  #rowCount = 0;
  readonly #model: Model;

  constructor(model: Model) {
    this.#model = model;
  }

  /** Scores the observations that have any weight. A class weight of 0 leaves a class out of the model, and of this. */
  add(X: Matrix, { labels, weights, rowCount }: Observations, offset: RowOptions["offset"]): void {
    const { data: probabilities } = this.#model.predictProba(X, { offset }) as { data: Float64Array };
    const classes = new Set(this.#model.classes);
    const width = classes.size;
    const entries = [...labels.keys()].filter((entry) => weights[entry] > 0 && classes.has(labels[entry]));
    const taken = new Float64Array(entries.length * width);
    const isScored = new Uint8Array(rowCount);
    for (const [index, entry] of entries.entries()) {
      const row = entry % rowCount;
      this.truth.push(labels[entry]);
      this.weights.push(weights[entry]);
      this.#rowCount += 1 - isScored[row];
      isScored[row] = 1;
      for (let code = 0; code < width; code++)
        taken[index * width + code] = probabilities[row * width + code];
    }
    this.#probabilities.push(taken);
  }

  /** Whole-number weights count as copies. */
  get rows(): number {
    const { weights } = this;
    return weights.every(Number.isInteger) ? weights.reduce((sum, weight) => sum + weight) : this.#rowCount;
  }

  evaluation(): Evaluation {
    const { classes } = this.#model;
    const codes = encodeAgainst("y", this.truth, classes);
    const weights = this.weights.some((weight) => weight !== 1) ? Float64Array.from(this.weights) : undefined;
    const { threshold } = partsOf(this.#model, "evaluate").settings;
    return evaluateProbabilities(
      { classes, codes, weights },
      concat(Float64Array, this.#probabilities),
      threshold,
    );
  }
}

export function formatFigures({ logLoss, accuracy, auc }: Figures): string {
  return table([
    ["log loss", logLoss.toFixed(4)],
    ["accuracy", percent(accuracy)],
    ["AUC", auc?.toFixed(4) ?? "needs two classes"],
  ]);
}
