// The Hessian under a lasso, on the working set. It finds the minimum of the quadratic model plus the lasso, as in
// the proximal Newton method (Lee, Sun and Saunders, 2014), and then preconditions on the weights that are not 0.

import type { Steps } from "../kernel/steps.ts";
import type { Vector } from "../kernel/workspace.ts";
import { assemble, type FactoredHessian, type HessianRequest, scaleToUnit } from "./assemble.ts";
import { addClassShifts } from "./class-shift.ts";
import type { Diagonal } from "./diagonal.ts";
import { measureLostPivots } from "./lost-pivots.ts";
import type { Objective } from "./objective.ts";
import type { Point } from "./point.ts";
import { QuadraticLasso } from "./quadratic-lasso.ts";

/** Shifts of all classes are flat too, and blur the lost pivots' directions: each then shows only a trace of its gain. */
const SAFETY_WITH_CLASSES = 1e5;

export class ProximalHessian implements FactoredHessian {
  readonly pivots = [];
  readonly #objective: Objective;
  readonly #diagonal: Diagonal;
  /** For each unknown, its place in a model and its scale. */
  readonly #entries: number[];
  readonly #scales: number[];
  readonly #quadratic: QuadraticLasso;
  /** The part of the decrement that the damping hides from the quadratic. */
  #hidden = 0;

  static *build(
    objective: Objective,
    point: Point,
    request: HessianRequest,
    diagonal: Diagonal,
  ): Steps<ProximalHessian> {
    const { workspace, outputCount, problem } = objective;
    const { plan } = request;
    const columns = [...(plan.columns ?? []), objective.width - 1];
    const columnScales = workspace.vector(columns.length);
    columnScales.set(columns.map((column) => request.columnScales[column]));
    const places = Array.from({ length: outputCount }, (_, output) => output * columns.length);
    const matrix = yield* assemble(objective, point, request, columnScales, places);
    const entries = places.flatMap((_, output) => columns.map((column) => output * objective.width + column));
    const scales = entries.map((_, index) => columnScales[index % columns.length] || 1);
    workspace.free(columnScales);

    for (const [index, entry] of entries.entries()) {
      const square = scales[index] * scales[index];
      matrix.add(index, index, objective.penaltyCurvature(entry % objective.width) * square);
      // A sample can miss a rare column, and an exact matrix has nothing for rows far on the wrong side.
      const least =
        diagonal.curvatureOf(entry) * square * (request.isEstimate && plan.shortfall > 1 ? 0.2 : 0);
      matrix.add(index, index, Math.max(0, least - matrix.diagonal(index)));
    }
    // The biases can all shift together for nothing, so one of them is held.
    if (outputCount > 1 && problem.fitIntercept)
      matrix.add(columns.length - 1, columns.length - 1, matrix.diagonal(columns.length - 1));
    const toUnit = scaleToUnit(objective, matrix, entries.length);
    for (const index of scales.keys()) scales[index] *= toUnit[index] || 1;
    workspace.free(toUnit);

    const quadratic = new QuadraticLasso(workspace, matrix, {
      start: entries.map((entry, index) => point.model[entry] / scales[index]),
      gradient: entries.map((entry, index) => point.gradient[entry] * scales[index]),
      thresholds: entries.map((entry, index) => (objective.orthant?.thresholds[entry] ?? 0) * scales[index]),
    });
    yield* quadratic.minimise();
    const hessian = new ProximalHessian(objective, diagonal, entries, scales, quadratic);
    hessian.#hidden = yield* measureLostPivots(objective, point, request, {
      matrix: quadratic.factor,
      pivots: quadratic.pivots,
      findOwnDirection: (place, out) => hessian.#findOwnDirection(place, out),
    });
    return hessian;
  }

  private constructor(
    objective: Objective,
    diagonal: Diagonal,
    entries: number[],
    scales: number[],
    quadratic: QuadraticLasso,
  ) {
    this.#objective = objective;
    this.#diagonal = diagonal;
    this.#entries = entries;
    this.#scales = scales;
    this.#quadratic = quadratic;
  }

  get leastPivot(): number {
    return this.#quadratic.pivots.reduce((least, pivot) => Math.min(least, pivot), 1);
  }

  *aim(step: Vector, { model }: Point): Steps<number> {
    const { weights, moves, gain, isSolved } = this.#quadratic;
    step.fill(0);
    for (const [index, entry] of this.#entries.entries()) {
      step[entry] = weights[index] === 0 ? -model[entry] : moves[index] * this.#scales[index];
    }
    this.#objective.centreClasses(step);
    const columns = this.#entries.filter((entry) => entry < this.#objective.width - 1);
    const shifted = addClassShifts(this.#objective, model, step, columns);
    const hidden = this.#hidden * (this.#objective.outputCount > 1 ? SAFETY_WITH_CLASSES : 1);
    return isSolved ? 2 * (gain + shifted) + hidden : Infinity;
  }

  *apply(out: Vector, slope: Vector): Steps<void> {
    const { support } = this.#quadratic;
    const [entries, scales] = [this.#entries, this.#scales];
    const solved = yield* this.#quadratic.solveOnSupport(
      support.map((index) => slope[entries[index]] * scales[index]),
    );
    this.#diagonal.divide(out, slope);
    this.#unscale(out, solved);
  }

  free(): void {
    this.#quadratic.free();
  }

  *#findOwnDirection(place: number, out: Vector): Steps<void> {
    this.#unscale(out.fill(0), yield* this.#quadratic.findOwnDirection(place));
  }

  /** Writes a step on the support into its places in a model. */
  #unscale(out: Vector, step: Vector): void {
    for (const [place, index] of this.#quadratic.support.entries())
      out[this.#entries[index]] = step[place] * this.#scales[index];
    this.#objective.centreClasses(out);
  }
}
