// The data's part of a Hessian: Gram matrices from a sample of terms, put together as blocks.

import { range } from "../data/random.ts";
import { GramKind, triangleLength } from "../kernel/requests.ts";
import type { Steps } from "../kernel/steps.ts";
import { SymmetricMatrix } from "../kernel/symmetric.ts";
import type { Vector } from "../kernel/workspace.ts";
import type { System } from "./cholesky.ts";
import type { HessianPlan } from "./hessian-plan.ts";
import type { Objective } from "./objective.ts";
import type { Point } from "./point.ts";
import { columnsOf } from "./working-set.ts";

export interface HessianRequest {
  plan: HessianPlan;
  /** An estimate weighs the sample up to the whole data. Otherwise the result is at most the true Hessian, damping aside. */
  isEstimate: boolean;
  /** Whether four digits will do. */
  isRough: boolean;
  /** A unit for each of the objective's columns and the bias, or 0 to leave it empty. */
  columnScales: Vector;
}

/** The system has a block for each output but the `reference`, or if it is pooled, one that stands for each. */
export function* assemble(
  objective: Objective,
  point: Point,
  request: HessianRequest,
  reference = -1,
): Steps<System> {
  const { workspace, outputCount, width, length } = objective;
  const { plan, isEstimate, isRough, columnScales } = request;
  const { kind, thinning, cyclesPerRow } = plan;
  const isOneBlock = kind === GramKind.Pooled || outputCount === 1;
  const system: System = { matrix: new SymmetricMatrix(workspace, plan.size), entries: [], scales: [] };
  const blocks = Array.from({ length: isOneBlock ? 1 : outputCount }, (): number[] => []);
  for (const entry of plan.entries ?? range(isOneBlock ? width : length)) {
    const output = Math.floor(entry / width);
    if (output === reference && !isOneBlock) continue;
    blocks[output].push(system.entries.push(entry) - 1);
    system.scales.push(columnScales[entry % width] || 1);
  }
  // Each pair of classes takes the columns that either has.
  const pairs = isOneBlock
    ? [[[], blocks[0]]]
    : blocks.flatMap((first, output) => blocks.slice(output + 1).map((second) => [first, second]));
  const everyColumn = plan.entries ? undefined : range(width);
  const parts = pairs.map(([first, second]) => {
    const rows = first.concat(second);
    const columns = rows.map((row) => system.entries[row] % width);
    const taken = everyColumn ?? columnsOf(columns, width);
    const places = everyColumn ? columns : columns.map((column) => taken.indexOf(column));
    return { rows, taken, places, split: first.length };
  });
  const grams = yield* plan.rows.reduce({
    kind: "gram",
    ...objective.at(point.model),
    gram: kind,
    isRough,
    columns: parts.map(({ taken }) => taken),
    scales: columnScales,
    thinning,
    reweigh: isEstimate,
    cyclesPerRow,
  });
  const factor = (isEstimate ? plan.rowRatio : 1) * (isOneBlock ? pooledShare(outputCount) : 1);
  let at = 0;
  for (const { rows, taken, places, split } of parts) {
    system.matrix.addGram(grams.subarray(at), factor, rows, places, split);
    at += triangleLength(taken.length - 1);
  }
  workspace.free(grams);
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
