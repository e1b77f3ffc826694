// The data's part of a Hessian: Gram matrices from a sample of terms, put together as blocks.

import { GramKind, triangleLength } from "../kernel/requests.ts";
import type { Steps } from "../kernel/steps.ts";
import { SymmetricMatrix } from "../kernel/symmetric.ts";
import type { System } from "./cholesky.ts";
import type { HessianPlan } from "./hessian-plan.ts";
import type { Objective } from "./objective.ts";
import type { Point } from "./point.ts";

export interface HessianRequest {
  plan: HessianPlan;
  /** An estimate weighs the sample up to the whole data. Otherwise the result is at most the true Hessian, damping aside. */
  isEstimate: boolean;
  /** Whether four digits will do. */
  isRough: boolean;
  /** A unit for each of the objective's columns and the bias, or 0 to leave it empty. */
  columnScales: Float64Array;
}

/** The system has a block for each output but the `reference`, or if it is pooled, one that stands for each. */
export function* assemble(
  objective: Objective,
  point: Point,
  request: HessianRequest,
  reference = -1,
): Steps<System> {
  const { workspace, outputCount } = objective;
  const { plan, isEstimate, isRough, columnScales } = request;
  const { kind, thinning, cyclesPerRow, width } = plan;
  const columnAt = (place: number): number =>
    place < width - 1 ? (plan.columns?.[place] ?? place) : objective.width - 1;
  const scales = workspace.vector(width);
  for (let place = 0; place < width; place++) scales[place] = columnScales[columnAt(place)];
  const grams = yield* plan.rows.reduce({
    kind: "gram",
    model: point.model,
    negligible: objective.negligible,
    gram: kind,
    isRough,
    columns: plan.columns,
    scales,
    thinning,
    reweigh: isEstimate,
    cyclesPerRow,
  });

  const matrix = new SymmetricMatrix(workspace, plan.size);
  const factor = isEstimate ? plan.rowRatio : 1;
  const isOneBlock = kind === GramKind.Pooled || outputCount === 1;
  const outputs = isOneBlock ? [0] : Array.from({ length: outputCount }, (_, output) => output);
  const blocks = outputs.filter((output) => isOneBlock || output !== reference);
  const places = outputs.map((output) => blocks.indexOf(output) * width);
  if (isOneBlock) matrix.addBlock(0, 0, factor * pooledShare(outputCount), grams, width);
  let at = 0;
  for (const [output, first] of places.entries()) {
    for (const second of places.slice(output + 1)) {
      const triangle = grams.subarray(at);
      at += triangleLength(width - 1);
      if (first >= 0) matrix.addBlock(first, first, factor, triangle, width);
      if (second >= 0) matrix.addBlock(second, second, factor, triangle, width);
      if (first >= 0 && second >= 0) matrix.addBlock(first, second, -factor, triangle, width);
    }
  }
  const system: System = { matrix, entries: [], scales: [] };
  for (const output of blocks) {
    for (let place = 0; place < width; place++) {
      system.entries.push(output * objective.width + columnAt(place));
      system.scales.push(scales[place] || 1);
    }
  }
  workspace.free(grams);
  workspace.free(scales);
  return system;
}

/** Were all K probabilities equal, each of the K − 1 free directions would have this share of the pooled matrix. */
export function pooledShare(outputCount: number): number {
  return outputCount === 1 ? 1 : 2 / (outputCount - 1);
}

/** The class with the most curvature, against which the others are best determined. */
export function referenceClass({ sums: { curvatures } }: Point): number {
  return curvatures.indexOf(Math.max(...curvatures));
}
