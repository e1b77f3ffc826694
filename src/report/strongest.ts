// The coefficients that move the score most. Each is measured by one standard deviation of its feature,
// so that the units of a column do not matter.

import type { Label } from "../data/labels.ts";
import { emptyMoments, type Moments, mergeMoments, standardDeviations } from "../data/moments.ts";
import { type RowOptions, readRowWeights } from "../data/outcomes.ts";
import type { Matrix } from "../data/rows.ts";
import { Design } from "../kernel/design.ts";
import { MemoryReducer } from "../kernel/reducer.ts";
import { runToEnd, type Steps } from "../kernel/steps.ts";
import { inWorkspace, type Workspace } from "../kernel/workspace.ts";
import { partsOf } from "../model/classifier.ts";
import { readRows } from "../model/inputs.ts";
import type { Model, Origin } from "./origin.ts";

export interface Strength {
  name: string;
  /** The class that the coefficient belongs to. With two, the positive one. */
  class: Label;
  coef: number;
  /** `coef` times the feature's standard deviation. */
  standardized: number;
}

/** Of a large file, about this many rows give the deviations. */
export const SAMPLED_ROWS = 30_000;

/** Each feature counts by its largest coefficient, or by the one in the row `onlyOutput` of `model.coef`. */
export function findStrongest(
  model: Model,
  origin: Origin,
  deviations: Float64Array,
  count: number,
  onlyOutput?: number,
): Strength[] {
  const { coef, classes } = model;
  const nameOf = (feature: number): string =>
    origin.format === "libsvm" ? `index ${feature + origin.firstIndex}` : model.featureNames[feature];
  const outputOf = (feature: number): number => {
    let output = onlyOutput ?? 0;
    for (let other = 1; onlyOutput === undefined && other < coef.length; other++)
      if (Math.abs(coef[other][feature]) > Math.abs(coef[output][feature])) output = other;
    return output;
  };
  const sizes = deviations.map((deviation, feature) =>
    Math.abs(coef[outputOf(feature)][feature] * deviation),
  );
  const least = sizes.toSorted().at(-count) || Number.MIN_VALUE;
  return [...sizes.keys()]
    .filter((feature) => sizes[feature] >= least)
    .sort((left, right) => sizes[right] - sizes[left])
    .slice(0, count)
    .map((feature) => {
      const output = outputOf(feature);
      const own = coef[output][feature];
      const label = classes[coef.length === 1 ? 1 : output];
      return { name: nameOf(feature), class: label, coef: own, standardized: own * deviations[feature] };
    });
}

/** The standard deviation of each feature, where rows count with their weights. `chunks` may give only every `stride`-th. */
export function measureDeviations(
  model: Model,
  data: { rowCount: number; chunks(stride: number): Iterable<{ X: Matrix } & RowOptions> },
): Float64Array {
  const { fitted, settings } = partsOf(model, "strongest");
  const moments = emptyMoments(fitted.columnCount);
  for (const chunk of data.chunks(Math.ceil(data.rowCount / SAMPLED_ROWS))) {
    const rows = readRows("X", chunk.X, { encoding: fitted.encoding });
    const { rowCount } = rows;
    const targets = {
      classCount: 2,
      codes: new Uint16Array(rowCount),
      weights: readRowWeights(chunk, rowCount),
    };
    const measure = (workspace: Workspace): Steps<Moments> =>
      new MemoryReducer(new Design(workspace, rows, 2, { residentBytes: 0 }), targets).reduce({
        kind: "moments",
      });
    mergeMoments(moments, runToEnd(inWorkspace(settings, measure)));
  }
  return standardDeviations(moments);
}
