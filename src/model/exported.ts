// A model as the exporters read it: from its saved form, with a score for every class.

import { wrongKind } from "../data/checks.ts";
import type { SavedModel } from "./format.ts";
import { FORMAT, type Linear, readSaved } from "./linear.ts";

export interface Exportable {
  toJSON(): SavedModel;
}

export interface Exported extends Linear {
  /** A row for each class. The first of two has zeros, which makes the softmax a sigmoid. */
  coef: Float64Array[];
  intercept: number[];
  threshold: number;
  saved: SavedModel;
}

export function readExported(model: Exportable): Exported {
  // Not instanceof: the model may come from `require` and this function from `import`.
  const saved = typeof model?.toJSON === "function" ? model.toJSON() : undefined;
  if (saved?.format !== FORMAT) throw wrongKind("model", "a LogisticRegression from logit-wasm", model);
  return readSaved(saved, (linear, { threshold = 0.5 }) => {
    const { classes, weights, columnCount } = linear;
    const width = columnCount + 1;
    const rows =
      classes.length === 2
        ? [new Float64Array(width), weights]
        : classes.map((_, code) => weights.subarray(code * width, (code + 1) * width));
    const coef = rows.map((row) => row.subarray(0, columnCount));
    return {
      ...linear,
      coef,
      intercept: rows.map((row) => row[columnCount]),
      threshold: threshold as number,
      saved,
    };
  });
}
