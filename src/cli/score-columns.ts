// The columns that `logit predict` writes between the label and the kept ones.

import { checkInteger } from "../data/checks.ts";
import { inputError } from "../data/errors.ts";
import type { Label } from "../data/labels.ts";
import type { OffsetOptions } from "../data/outcomes.ts";
import type { Matrix } from "../data/rows.ts";
import { attribute } from "../model/attribution.ts";
import { partsOf } from "../model/classifier.ts";
import { readRows } from "../model/inputs.ts";
import type { Model } from "../report/origin.ts";
import { meanRow } from "../selection/explain.ts";

export interface ScoreColumns {
  names: string[];
  /** Gives the cells of each row of a batch, each after a comma. */
  cellsOf(X: Matrix, options: OffsetOptions, labels: Label[]): (row: number) => string;
}

type AsField = (text: string) => string;

const numbered = (count: number, names: (rank: number) => string[]): string[] =>
  Array.from({ length: count }, (_, index) => names(index + 1)).flat();

export function probabilityColumns(model: Model): ScoreColumns {
  const { length } = model.classes;
  return {
    names: model.classes.map((label) => `probability_${label}`),
    cellsOf(X, options) {
      const { data } = model.predictProba(X, options) as { data: Float64Array };
      return (row) => {
        let text = "";
        for (let code = 0; code < length; code++) text += `,${data[row * length + code]}`;
        return text;
      };
    },
  };
}

export function topColumns(model: Model, wanted: number, asField: AsField): ScoreColumns {
  const count = Math.min(checkInteger("top", wanted, 1), model.classes.length);
  const fieldOf = new Map(model.classes.map((label) => [label, asField(`${label}`)]));
  return {
    names: numbered(count, (rank) => [`top_${rank}`, `top_${rank}_probability`]),
    cellsOf(X, options) {
      const choices = model.predictTop(X, count, options);
      return (row) =>
        choices[row].map(({ label, probability }) => `,${fieldOf.get(label)},${probability}`).join("");
    },
  };
}

export function reasonColumns(model: Model, wanted: number, asField: AsField): ScoreColumns {
  const { fitted } = partsOf(model, "explain");
  const { classes, means, encoding, columnCount } = fitted;
  const count = Math.min(checkInteger("explain", wanted, 1), encoding?.terms.length ?? columnCount);
  if (!means)
    throw inputError(TypeError, "explain", "the model file has no training mean", {
      advice: "Train it again, without a learning rate",
    });
  return {
    names: numbered(count, (rank) => [`reason_${rank}`, `reason_${rank}_log_odds`]),
    cellsOf(X, _, labels) {
      const rows = readRows("X", X, fitted);
      return (row) =>
        attribute(
          fitted,
          meanRow(rows, row, 1),
          means(),
          classes.length === 2 ? 1 : classes.indexOf(labels[row]),
        )
          .contributions.slice(0, count)
          .map(({ name, value }) => `,${asField(name)},${value}`)
          .join("");
    },
  };
}
