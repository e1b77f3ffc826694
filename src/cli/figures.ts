// Log loss, accuracy and AUC of rows that arrive in chunks.

import type { Label } from "../data/labels.ts";
import type { Matrix } from "../data/rows.ts";
import { type Figures, figuresOf } from "../report/held-out.ts";
import type { Model } from "../report/origin.ts";
import { percent } from "../report/wording.ts";
import { concat } from "./join.ts";
import { table } from "./output.ts";

export class Scorecard {
  readonly truth: Label[] = [];
  readonly predicted: Label[] = [];
  readonly #probabilities: Float64Array[] = [];
  readonly #model: Model;

  constructor(model: Model) {
    this.#model = model;
  }

  /** Scores the given `rows` of a chunk, or all. */
  add(X: Matrix, y: Label[], rows: ArrayLike<number> = [...y.keys()]): void {
    const labels = this.#model.predict(X);
    const { data: probabilities } = this.#model.predictProba(X) as { data: Float64Array };
    const width = this.#model.classes.length;
    const taken = new Float64Array(rows.length * width);
    for (let index = 0; index < rows.length; index++) {
      const row = rows[index];
      this.truth.push(y[row]);
      this.predicted.push(labels[row]);
      for (let code = 0; code < width; code++)
        taken[index * width + code] = probabilities[row * width + code];
    }
    this.#probabilities.push(taken);
  }

  figures(): Figures {
    const { truth } = this;
    const { classes } = this.#model;
    const scores = {
      data: concat(Float64Array, this.#probabilities),
      rows: truth.length,
      cols: classes.length,
    };
    return figuresOf(truth, this.predicted, scores, classes);
  }
}

export function formatFigures({ logLoss, accuracy, auc }: Figures): string {
  return table([
    ["log loss", logLoss.toFixed(4)],
    ["accuracy", percent(accuracy)],
    ["AUC", auc?.toFixed(4) ?? "needs two classes"],
  ]);
}
