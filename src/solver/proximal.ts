// The Hessian where the penalty has kinks, on the working set. It finds the minimum of the quadratic model plus the
// kinks, as in the proximal Newton method (Lee, Sun and Saunders, 2014), and then preconditions on the free weights.

import type { Steps } from "../kernel/steps.ts";
import type { Vector } from "../kernel/workspace.ts";
import { assemble, type HessianRequest } from "./assemble.ts";
import { type Cholesky, DAMPING, equilibrate, RANK_TOLERANCE } from "./cholesky.ts";
import type { Diagonal } from "./diagonal.ts";
import { type Mended, mendRank } from "./numerical-rank.ts";
import type { Objective } from "./objective.ts";
import type { Point } from "./point.ts";
import type { FactoredHessian } from "./preconditioner.ts";
import { ProximalQuadratic } from "./proximal-quadratic.ts";

/** A twin's pivot is at most twice its ridge. Up to this many times, the data has little say in it. */
const RIDGES_IN_A_TWIN = 4;

export class ProximalHessian implements FactoredHessian {
  readonly factor: Cholesky;
  readonly isBlind: boolean;
  /** The part of the decrement that the damping hides from the quadratic, and the step that goes with it. */
  readonly measured: number;
  readonly #nullStep: Float64Array | undefined;
  readonly #objective: Objective;
  readonly #diagonal: Diagonal;
  readonly #quadratic: ProximalQuadratic;

  static *build(
    objective: Objective,
    point: Point,
    request: HessianRequest,
    diagonal: Diagonal,
  ): Steps<ProximalHessian> {
    const { workspace, outputCount, width, penalty } = objective;
    const { plan } = request;
    const system = yield* assemble(objective, point, request);
    const { matrix, entries, scales } = system;
    const shiftless = new Set(outputCount > 1 ? penalty.shiftless : []);
    for (const [index, entry] of entries.entries()) {
      const square = scales[index] * scales[index];
      matrix.add(index, index, objective.penaltyCurvature(entry % width) * square);
      // A sample can miss a rare column, and an exact matrix has nothing for rows far on the wrong side.
      const least =
        diagonal.curvatureOf(entry) * square * (request.isEstimate && plan.shortfall > 1 ? 0.2 : 0);
      matrix.add(index, index, Math.max(0, least - matrix.diagonal(index)));
      // Where all classes can shift together for nothing, the first is held.
      if (shiftless.has(entry)) matrix.add(index, index, matrix.diagonal(index));
    }
    equilibrate(workspace, system, DAMPING);

    const quadratic = new ProximalQuadratic(objective, system, point);
    yield* quadratic.minimise(request.isRough);
    objective.precision.inflation = inflationOf(objective, quadratic.factor);
    const mended = yield* mendRank(objective, point, request, system, quadratic.factor, () => {
      quadratic.writeStep(objective.work.fill(0), point.model);
      return penalty.toSlopes(objective.work, point);
    });
    return new ProximalHessian(objective, diagonal, quadratic, mended);
  }

  private constructor(
    objective: Objective,
    diagonal: Diagonal,
    quadratic: ProximalQuadratic,
    { factor, step, decrement }: Mended,
  ) {
    this.#objective = objective;
    this.#diagonal = diagonal;
    this.#quadratic = quadratic;
    this.factor = factor;
    this.isBlind = decrement === Infinity;
    this.measured = decrement;
    this.#nullStep = step && quadratic.cutAtKink(step);
  }

  *newtonStep(out: Vector, { model }: Point): Steps<number> {
    const { gain, isSolved } = this.#quadratic;
    this.#quadratic.writeStep(out.fill(0), model);
    for (const [entry, move] of this.#nullStep?.entries() ?? []) out[entry] += move;
    yield* this.#objective.penalty.centreClasses(out);
    return isSolved ? 2 * gain + this.measured : Infinity;
  }

  *apply(out: Vector, vector: Vector): Steps<void> {
    yield* this.#diagonal.divide(out, vector);
    yield* this.factor.solve(out, vector);
  }

  free(): void {
    this.#quadratic.free();
    this.factor.free();
  }
}

/** Twins that only the ridge or rounding tells apart hold up no solver, and do not count. */
function inflationOf({ penalty, width }: Objective, { pivots, system }: Cholesky): number {
  const ridgeOf = (index: number): number =>
    penalty.l2[system.entries[index] % width] * system.scales[index] * system.scales[index];
  const own = Float64Array.from(pivots)
    .filter((pivot, index) => pivot > RANK_TOLERANCE + RIDGES_IN_A_TWIN * ridgeOf(index))
    .sort();
  return 1 / (own[own.length >> 1] ?? 1);
}
