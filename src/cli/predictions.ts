// Labels and probabilities from one pass. `model.predict` would encode and score the rows a second time.

import type { Label } from "../data/labels.ts";
import type { Matrix } from "../data/rows.ts";
import { partsOf } from "../model/classifier.ts";
import type { Model } from "../report/origin.ts";

/** The probabilities are row-major. */
export function predictRows(model: Model, X: Matrix): { labels: Label[]; probabilities: Float64Array } {
  const { data: probabilities } = model.predictProba(X) as { data: Float64Array };
  const { threshold } = partsOf(model, "predict").settings;
  // Reading a frozen array is slow.
  const classes = [...model.classes];
  const labels: Label[] = [];
  for (let start = 0; start < probabilities.length; start += classes.length) {
    let chosen = 0;
    if (classes.length === 2) chosen = Number(probabilities[start + 1] >= threshold);
    else {
      for (let code = 1; code < classes.length; code++)
        if (probabilities[start + code] > probabilities[start + chosen]) chosen = code;
    }
    labels.push(classes[chosen]);
  }
  return { labels, probabilities };
}
