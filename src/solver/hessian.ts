// A sampled Hessian of a smooth objective, factored.

import { sum } from "../data/numbers.ts";
import { range } from "../data/random.ts";
import { GramKind } from "../kernel/requests.ts";
import type { Steps } from "../kernel/steps.ts";
import type { Vector } from "../kernel/workspace.ts";
import { assemble, type HessianRequest, pooledShare, referenceClass } from "./assemble.ts";
import { Cholesky, DAMPING, equilibrate, type System } from "./cholesky.ts";
import { type Mended, mayMeasure, mendRank } from "./numerical-rank.ts";
import type { Objective } from "./objective.ts";
import type { Point } from "./point.ts";
import { type FactoredHessian, stepAgainstGradient } from "./preconditioner.ts";

export class Hessian implements FactoredHessian {
  readonly factor: Cholesky;
  readonly isBlind: boolean;
  readonly #objective: Objective;
  /** A pooled matrix serves every entry, by each class's share of the curvature. */
  readonly #pooled: { entries: Uint32Array; shares: number[] } | undefined;

  static *build(objective: Objective, point: Point, request: HessianRequest): Steps<Hessian> {
    const { workspace } = objective;
    const isPooled = request.plan.kind === GramKind.Pooled;
    const system = yield* assemble(objective, point, request, referenceClass(point));
    if (request.isEstimate && request.plan.rowRatio > 1) mendDiagonal(objective, point, system, isPooled);
    addRidge(objective, system);
    equilibrate(workspace, system, DAMPING);
    // Mending needs the matrix a second time.
    const isKept = mayMeasure(objective, request);
    const first = yield* isKept
      ? Cholesky.ofPart(workspace, system, [...system.entries.keys()])
      : Cholesky.of(workspace, system);
    const mended = yield* mendRank(objective, point, request, system, first);
    if (isKept) system.matrix.free();
    return new Hessian(objective, point, mended, isPooled);
  }

  private constructor(objective: Objective, point: Point, { factor, decrement }: Mended, isPooled: boolean) {
    const { width } = objective;
    const mean = point.totalCurvature / objective.outputCount;
    const shareOf = (curvature: number): number => (curvature > 0 ? curvature / mean : 1);
    this.factor = factor;
    this.isBlind = decrement === Infinity;
    this.#objective = objective;
    this.#pooled = isPooled
      ? {
          entries: range(objective.length).map((at) => at - (at % width) + factor.system.entries[at % width]),
          shares: Array.from(point.sums.curvatures, shareOf),
        }
      : undefined;
  }

  *apply(out: Vector, vector: Vector): Steps<void> {
    const objective = this.#objective;
    const pooled = this.#pooled;
    objective.workspace.clear(out);
    yield* this.factor.solve(out, vector, pooled?.entries);
    if (pooled)
      for (const [output, part] of objective.split(out).entries())
        objective.workspace.multiply(part, 1 / pooled.shares[output], part);
  }

  newtonStep(out: Vector, point: Point): Steps<number> {
    return stepAgainstGradient(this.#objective, this, out, point);
  }

  free(): void {
    this.factor.free();
  }
}

// A sample misses rare values or overweighs them. The column scales come from all rows, so each column's
// curvature is known: where the sample is far from it, add what is missing or shrink the column.
function mendDiagonal(
  objective: Objective,
  { sums }: Point,
  { matrix, entries, scales }: System,
  isPooled: boolean,
): void {
  const { width, outputCount, problem } = objective;
  const total = sums.secondMoments[width - 1];
  const blocks = Array.from({ length: entries.length / width }, (_, index) => index * width);
  const shares = blocks.map((block) =>
    isPooled ? pooledShare(outputCount) : sums.curvatures[entries[block] / width] / total,
  );
  const expected = sum(shares);
  // The same goes for a rare class, whose curvature may lie in a few rows.
  for (const [index, block] of blocks.entries()) {
    const missing = shares[index] - matrix.diagonal(block + width - 1);
    if (blocks.length === 1 || !problem.fitIntercept || !(missing > 0.4 * shares[index])) continue;
    for (let column = 0; column < width; column++) matrix.add(block + column, block + column, missing);
  }
  for (let column = 0; column < width - 1; column++) {
    if (!(sums.secondMoments[column] > 0 && expected > 0)) continue;
    const seen = blocks.reduce((sum, block) => sum + matrix.diagonal(block + column), 0) / expected;
    for (const [index, block] of blocks.entries()) {
      if (seen < 0.6) matrix.add(block + column, block + column, shares[index] * (1 - seen));
      if (seen > 1.6) scales[block + column] *= Math.sqrt(seen);
    }
  }
}

// With a reference class, the ridge on the model that sums to zero is λ·(I − 11ᵀ/K) across the classes.
function addRidge(objective: Objective, { matrix, scales }: System): void {
  const { width, outputCount } = objective;
  const shared = scales.length === width ? 0 : 1 / outputCount;
  for (let first = 0; first < scales.length; first++) {
    const ridge = objective.penaltyCurvature(first % width) * (scales[first] * scales[first]);
    for (let second = first; second < scales.length; second += width)
      matrix.add(first, second, ridge * (Number(first === second) - shared));
  }
}
