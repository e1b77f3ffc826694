// The data's part of a Hessian: Gram matrices from a sample of terms, put together as blocks.

import type { Steps } from "../kernel/steps.ts";
import { GramKind, sumGrams, triangleLength } from "../kernel/sums.ts";
import { SymmetricMatrix } from "../kernel/symmetric.ts";
import type { Vector } from "../kernel/workspace.ts";
import type { Preconditioner } from "./diagonal.ts";
import type { HessianPlan } from "./hessian-plan.ts";
import type { Objective } from "./objective.ts";
import type { Point } from "./point.ts";

export interface HessianRequest {
  plan: HessianPlan;
  /** An estimate weighs the sample up to the whole data. Otherwise the result is at most the true Hessian, damping aside. */
  isEstimate: boolean;
  numberBytes: 4 | 8;
  /** From the point's own moments, if this is an estimate from part of the rows. */
  columnScales: Vector;
}

export interface FactoredHessian extends Preconditioner {
  /** The share of its own curvature that the most nearly collinear column keeps. Empty columns aside. */
  readonly leastPivot: number;
  /** That share for every unknown, with 0 for an empty one. */
  readonly pivots: readonly number[];
  /** Writes the step to the minimum of the quadratic model at the point it was made for, and returns the decrement. */
  aim(step: Vector, point: Point): Steps<number>;
  free(): void;
}

/** Added to a unit diagonal, to outweigh rounding error. */
export const DAMPING = 1e-14;
/** A pivot below this is mostly damping and rounding. */
export const LOST_PIVOT = 1e-12;

/** `places` holds each output's first row in the matrix, or −1 to leave it out. `scales` is for the plan's columns. */
export function* assemble(
  objective: Objective,
  point: Point,
  request: HessianRequest,
  scales: Vector,
  places: number[],
): Steps<SymmetricMatrix> {
  const { workspace, data, outputCount } = objective;
  const { plan, isEstimate, numberBytes } = request;
  const { kind, thinning, cyclesPerRow, columns, width } = plan;
  const gramRequest = { kind, thinning, cyclesPerRow, columns, numberBytes, scales, reweigh: isEstimate };
  const grams = yield* sumGrams(data, objective.probe(point.model, plan.rows), gramRequest);
  const matrix = new SymmetricMatrix(workspace, plan.size);
  const factor = isEstimate ? plan.rowRatio : 1;

  if (kind === GramKind.Pooled || outputCount === 1) {
    matrix.addBlock(0, 0, factor * pooledShare(outputCount), grams, width);
  } else {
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
  }
  workspace.free(grams);
  return matrix;
}

/** Were all K probabilities equal, each of the K − 1 free directions would have this share of the pooled matrix. */
export function pooledShare(outputCount: number): number {
  return outputCount === 1 ? 1 : 2 / (outputCount - 1);
}

/** Scales the matrix to a damped unit diagonal. Returns a new vector of the scales, with 0 for an empty row. */
export function scaleToUnit({ workspace }: Objective, matrix: SymmetricMatrix, size: number): Vector {
  const scales = workspace.vector(size);
  for (let index = 0; index < size; index++) {
    scales[index] = matrix.diagonal(index) > 1e-300 ? 1 / Math.sqrt(matrix.diagonal(index)) : 0;
  }
  matrix.scale(scales);
  for (let index = 0; index < size; index++) matrix.add(index, index, DAMPING);
  return scales;
}
