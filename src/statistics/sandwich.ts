// The middle of the sandwich estimator: Σ s·c²·(r·rᵀ ⊗ x·xᵀ), for sample weights s, class weights c and residuals r.
// A row of weight k stands for k rows, each with its own score. A class weight multiplies the score itself.

import type { Design } from "../kernel/design.ts";
import { MemoryReducer } from "../kernel/reducer.ts";
import { GramKind, Prediction } from "../kernel/requests.ts";
import type { Steps } from "../kernel/steps.ts";
import { SymmetricMatrix } from "../kernel/symmetric.ts";
import type { Targets } from "../kernel/targets.ts";
import type { Vector } from "../kernel/workspace.ts";
import type { Objective } from "../solver/objective.ts";
import type { Point } from "../solver/point.ts";

export interface Scored {
  design: Design;
  targets: Targets;
  /** s·c² for each row, on the objective's scale. Default 1. */
  weights: Float64Array | undefined;
}

/** Returns the whole matrix, over the unknowns of `Information`. */
export function* sumScoreProducts(
  objective: Objective,
  point: Point,
  scored: Scored,
): Steps<SymmetricMatrix> {
  const { workspace, width, shape } = objective;
  const { classCount } = shape;
  const residuals = yield* findResiduals(objective, point, scored.targets);
  const matrix = new SymmetricMatrix(workspace, (classCount - 1) * width);
  const weights = new Float64Array(scored.targets.codes.length);
  for (let first = 1; first < classCount; first++) {
    for (let second = first; second < classCount; second++) {
      // The kernel takes no negative weights, so each sign has its own sum. It skips rows of weight 0.
      for (const sign of first === second ? [1] : [1, -1]) {
        for (let row = 0, at = 0; row < weights.length; row++, at += classCount) {
          const product = sign * residuals[at + first] * residuals[at + second];
          weights[row] = product > 0 ? product * (scored.weights?.[row] ?? 1) : 0;
        }
        yield* workspace.temporarily(function* () {
          const gram = yield* quarterGram(objective, scored.design, weights);
          matrix.addBlock((first - 1) * width, (second - 1) * width, 4 * sign, gram, width);
        });
      }
    }
  }
  matrix.mirror();
  return matrix;
}

/** p − y for each row and class. */
function* findResiduals(
  objective: Objective,
  { model }: Point,
  { codes, minority }: Targets,
): Steps<Float64Array> {
  const { classCount } = objective.shape;
  const residuals = yield* objective.rows.reduce({
    kind: "prediction",
    ...objective.at(model),
    prediction: Prediction.Probabilities,
    threshold: 0.5,
  });
  for (let row = 0, at = 0; row < codes.length; row++, at += classCount) {
    // Summing the others keeps the digits that p − 1 would lose.
    let others = 0;
    for (let code = 0; code < classCount; code++) if (code !== codes[row]) others += residuals[at + code];
    residuals[at + codes[row]] = -others;
    if (!minority) continue;
    residuals[at + codes[row]] += minority[row];
    residuals[at + 1 - codes[row]] -= minority[row];
  }
  return residuals;
}

/** ¼·Σ weight·x·xᵀ: the curvature of two classes at the zero model. */
function quarterGram(
  { workspace, width, shape, precision }: Objective,
  design: Design,
  weights: Float64Array,
): Steps<Vector> {
  const targets = { classCount: 2, codes: new Uint16Array(weights.length), weights };
  return new MemoryReducer(design, targets, precision).reduce({
    kind: "gram",
    model: workspace.vector(width),
    negligible: 0,
    gram: GramKind.Pairs,
    isRough: false,
    scales: workspace.vector(width).fill(1),
    thinning: 0,
    reweigh: false,
    cyclesPerRow: (shape.entriesPerRow + 8) ** 2 / 8,
  });
}
