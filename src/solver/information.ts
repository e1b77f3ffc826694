// The exact information matrix in float64, scaled to a unit diagonal and factored, and what it leaves undetermined.
// Its unknowns are contrasts against the first class: for each other class, the centred columns and then the bias.

import { range } from "../data/random.ts";
import type { StepTest } from "../kernel/requests.ts";
import type { Steps } from "../kernel/steps.ts";
import type { Vector } from "../kernel/workspace.ts";
import { assemble } from "./assemble.ts";
import { Cholesky, equilibrate } from "./cholesky.ts";
import { type HessianShape, planHessian } from "./hessian-plan.ts";
import { LEAST_CURVATURE } from "./numerical-rank.ts";
import type { Objective } from "./objective.ts";
import type { Point } from "./point.ts";

/** A standard error has a relative error of about 1e-15 / pivot, so below this it would lose its printed digits. */
const LEAST_PIVOT = 1e-11;
/** A pivot this large holds its unknown at 0 in every solution. */
const PINNED = 1e200;
/** Smaller entries of a direction, beside its largest, are rounding. */
const LEAST_PART = 1e-6;
const LEAST_INTERCEPT_SHARE = 1e-11;

export class Information {
  /** The changes of the unknowns that have no curvature to speak of. With the unknowns that are left out, they span all such. */
  readonly flatDirections: Vector[] = [];
  /** For each of them, the last unknown that it changes. */
  readonly lost: number[] = [];
  /** 1/√diagonal, and 0 for an unknown with no curvature of its own. */
  readonly scales: Float64Array;
  /** The matrix itself, row by row, with zeros for what is left out. */
  readonly entries: Float64Array;
  readonly #objective: Objective;
  readonly #point: Point;
  readonly #factor: Cholesky;

  /** `kept` has 1 for each column and the bias, or 0 to leave it out. */
  static *at(objective: Objective, point: Point, shape: HessianShape, kept: Vector): Steps<Information> {
    const plan = planHessian(objective, point, shape, Infinity);
    const system = yield* assemble(
      objective,
      point,
      { plan, isEstimate: false, isRough: false, columnScales: kept },
      0,
    );
    const entries = system.matrix.toArray(plan.size);
    // The damping that steadies a step would bias a variance.
    equilibrate(objective.workspace, system, 0);
    const factor = yield* Cholesky.of(
      objective.workspace,
      { ...system, entries: [...range(plan.size)] },
      LEAST_PIVOT,
    );
    const information = new Information(objective, point, factor, entries);
    yield* information.#findFlatDirections(kept);
    return information;
  }

  private constructor(objective: Objective, point: Point, factor: Cholesky, entries: Float64Array) {
    this.entries = entries;
    this.#objective = objective;
    this.#point = point;
    this.#factor = factor;
    this.scales = Float64Array.from(factor.system.scales, (scale, unknown) =>
      factor.pivots[unknown] > 0 ? scale : 0,
    );
  }

  /** Returns new vectors: the inverse times each of these. Lost unknowns stay 0, which makes it a generalised inverse. */
  *solve(count: number, write: (out: Vector, index: number) => void): Steps<Vector[]> {
    const size = this.scales.length;
    const all = this.#objective.workspace.vector(count * size);
    const vectors = Array.from({ length: count }, (_, index) =>
      all.subarray(index * size, (index + 1) * size),
    );
    vectors.forEach(write);
    yield* this.#factor.solve(all, all, range(all.length), [...this.scales]);
    return vectors;
  }

  /** The generalised inverse, row by row, as a copy outside the kernel. */
  *inverse(): Steps<Float64Array> {
    const size = this.scales.length;
    const rows = yield* this.solve(size, (out, row) => {
      out[row] = 1;
    });
    const inverse = new Float64Array(size * size);
    for (const [index, row] of rows.entries()) inverse.set(row, index * size);
    this.#objective.workspace.free(rows[0]);
    return inverse;
  }

  /** The share of its own curvature that each unknown keeps beyond those before it. */
  get pivots(): readonly number[] {
    return this.#factor.pivots;
  }

  /** Of a change of the unknowns. */
  testStep(direction: Vector): Steps<StepTest> {
    const objective = this.#objective;
    const step = objective.workspace.vector(objective.length);
    step.set(direction, step.length - direction.length);
    return objective.testStep(this.#point, step);
  }

  /** Whether the flat directions move no score at all. The matrix cannot tell that from moving them a little. */
  *isExactlyFlat(): Steps<boolean> {
    const { workspace } = this.#objective;
    const mixture = workspace.vector(this.scales.length);
    let squares = 0;
    for (const [index, direction] of this.flatDirections.entries()) {
      // Unequal shares, so that two directions cannot cancel.
      workspace.addScaled(mixture, mixture, Math.sqrt(1 + index / this.lost.length), direction);
      squares += this.#parts(direction).reduce((sum, part) => sum + part * part, 0);
    }
    return squares === 0 || (yield* this.testStep(mixture)).curvature <= LEAST_CURVATURE * squares;
  }

  /** The coefficients on the user's own columns that a flat direction changes. The bias's place stands for the intercept. */
  changedBy(direction: Vector): number[] {
    const { width, shape } = this.#objective;
    const parts = this.#parts(direction);
    const least = LEAST_PART * parts.reduce((most, part) => Math.max(most, part));
    const changed: number[] = [];
    let [intercept, magnitude] = [0, 0];
    for (const [unknown, part] of parts.entries()) {
      const column = unknown % width;
      const isBias = column === width - 1;
      const isChanged = least > 0 ? part > least : direction[unknown] !== 0;
      if (isChanged) {
        const shift = direction[unknown] * (isBias ? 1 : -(shape.centre?.[column] ?? 0));
        [intercept, magnitude] = [intercept + shift, magnitude + Math.abs(shift)];
        if (!isBias) changed.push(unknown);
      }
      if (!isBias) continue;
      const noise = least * this.scales[unknown] + LEAST_INTERCEPT_SHARE * magnitude;
      if (Math.abs(intercept) > noise) changed.push(unknown);
      [intercept, magnitude] = [0, 0];
    }
    return changed;
  }

  free(): void {
    this.#factor.free();
    for (const direction of this.flatDirections) this.#objective.workspace.free(direction);
  }

  /** A direction's entries on the scale of the matrix, where their rounding is alike. */
  #parts(direction: Vector): Float64Array {
    return this.scales.map((scale, unknown) => (scale > 0 ? Math.abs(direction[unknown] / scale) : 0));
  }

  *#findFlatDirections(kept: Vector): Steps<void> {
    const { workspace, width } = this.#objective;
    const [factor, scales] = [this.#factor, this.scales];
    for (const [unknown, pivot] of factor.pivots.entries()) {
      if (Math.sqrt(pivot) > Math.sqrt(LEAST_PIVOT)) continue;
      factor.setPivot(unknown, PINNED);
      if (!kept[unknown % width]) continue;
      const direction = workspace.vector(scales.length);
      if (scales[unknown] > 0) yield* factor.nullVector(unknown, direction);
      else direction[unknown] = 1;
      this.flatDirections.push(direction);
      this.lost.push(unknown);
    }
  }
}
