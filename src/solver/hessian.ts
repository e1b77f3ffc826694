// The Cholesky factor of a sampled Hessian, scaled to a unit diagonal.

import type { Steps } from "../kernel/steps.ts";
import { GramKind } from "../kernel/sums.ts";
import type { SymmetricMatrix } from "../kernel/symmetric.ts";
import type { Vector } from "../kernel/workspace.ts";
import {
  assemble,
  DAMPING,
  type FactoredHessian,
  type HessianRequest,
  pooledShare,
  scaleToUnit,
} from "./assemble.ts";
import type { HessianPlan } from "./hessian-plan.ts";
import { measureLostPivots } from "./lost-pivots.ts";
import type { Objective } from "./objective.ts";
import type { Point } from "./point.ts";

export class Hessian implements FactoredHessian {
  leastPivot = 1;
  readonly pivots: number[] = [];
  readonly #objective: Objective;
  readonly #matrix: SymmetricMatrix;
  readonly #scales: Vector;
  readonly #work: Vector;
  /** Each output's place in `#work`, or −1 for the reference class, whose step is 0. */
  readonly #places: number[];
  /** Each output's curvature, relative to what the matrix assumes. */
  readonly #shares: number[];
  readonly #isPooled: boolean;

  static *build(objective: Objective, point: Point, request: HessianRequest): Steps<Hessian> {
    const { plan, isEstimate, columnScales } = request;
    const curvatures = Array.from(point.sums.curvatures);
    const reference = curvatures.length === 1 ? 1 : curvatures.indexOf(Math.max(...curvatures));
    const places = curvatures.map((_, output) =>
      output === reference ? -1 : (output > reference ? output - 1 : output) * plan.width,
    );
    const matrix = yield* assemble(objective, point, request, columnScales, places);
    const hessian = new Hessian(objective, plan, matrix, places, curvatures);
    if (isEstimate && plan.rowRatio > 1) hessian.#mendDiagonal(point);
    hessian.#addPenalty(columnScales);
    yield* hessian.#factor(columnScales);
    yield* measureLostPivots(objective, point, request, {
      matrix,
      pivots: hessian.pivots,
      findOwnDirection: (index, out) => hessian.#findOwnDirection(index, out),
    });
    return hessian;
  }

  private constructor(
    objective: Objective,
    plan: HessianPlan,
    matrix: SymmetricMatrix,
    places: number[],
    curvatures: number[],
  ) {
    const { workspace, outputCount } = objective;
    const mean = curvatures.reduce((sum, part) => sum + part) / outputCount;
    this.#objective = objective;
    this.#isPooled = plan.kind === GramKind.Pooled;
    this.#matrix = matrix;
    this.#scales = workspace.vector(plan.size).fill(1);
    this.#work = workspace.vector(matrix.paddedSize * (this.#isPooled ? outputCount : 1));
    this.#shares = curvatures.map((curvature) => (this.#isPooled && curvature > 0 ? curvature / mean : 1));
    this.#places = this.#isPooled ? places.map((_, output) => output * matrix.paddedSize) : places;
  }

  *aim(step: Vector, { gradient }: Point): Steps<number> {
    const { workspace } = this.#objective;
    yield* this.apply(step, gradient);
    workspace.multiply(step, -1, step);
    return -workspace.dot(step, gradient);
  }

  *apply(out: Vector, slope: Vector): Steps<void> {
    for (const [output, part] of this.#objective.split(slope).entries()) {
      const place = this.#places[output];
      if (place >= 0) this.#scale(this.#work.subarray(place), part, place, 1);
    }
    yield* this.#matrix.solve(this.#work);
    this.#unscale(out);
  }

  free(): void {
    this.#matrix.free();
    this.#objective.workspace.free(this.#scales);
    this.#objective.workspace.free(this.#work);
  }

  #scale(to: Vector, from: Vector, place: number, factor: number): void {
    this.#objective.workspace.multiply(
      to,
      factor,
      from,
      this.#isPooled ? this.#scales : this.#scales.subarray(place),
    );
  }

  /** Turns the solution in `#work` into a step of the model. */
  #unscale(out: Vector): void {
    const objective = this.#objective;
    for (const [output, part] of objective.split(out).entries()) {
      const place = this.#places[output];
      if (place >= 0)
        this.#scale(
          part,
          this.#work.subarray(place, place + objective.width),
          place,
          1 / this.#shares[output],
        );
      else part.fill(0);
    }
    objective.centreClasses(out);
  }

  /** The first row of each diagonal block. */
  get #blocks(): number[] {
    return this.#isPooled ? [0] : this.#places.filter((place) => place >= 0);
  }

  // A sample misses rare values or overweighs them. The column scales come from all rows, so each column's
  // curvature is known: where the sample is far from it, add what is missing or shrink the column.
  #mendDiagonal({ sums }: Point): void {
    const { width, outputCount } = this.#objective;
    const total = sums.secondMoments[width - 1];
    const blocks = this.#blocks;

    const shares = blocks.map((block) =>
      this.#isPooled ? pooledShare(outputCount) : sums.curvatures[this.#places.indexOf(block)] / total,
    );
    const expected = shares.reduce((sum, share) => sum + share);
    // The same goes for a rare class, whose curvature may lie in a few rows.
    for (const [index, block] of blocks.entries()) {
      const missing = shares[index] - this.#matrix.diagonal(block + width - 1);
      if (blocks.length === 1 || !this.#objective.problem.fitIntercept || !(missing > 0.4 * shares[index]))
        continue;
      for (let column = 0; column < width; column++)
        this.#matrix.add(block + column, block + column, missing);
    }
    for (let column = 0; column < width - 1; column++) {
      if (!(sums.secondMoments[column] > 0 && expected > 0)) continue;
      const seen = blocks.reduce((sum, block) => sum + this.#matrix.diagonal(block + column), 0) / expected;
      for (const [index, block] of blocks.entries()) {
        if (seen < 0.6) this.#matrix.add(block + column, block + column, shares[index] * (1 - seen));
        if (seen > 1.6) this.#scales[block + column] = Math.sqrt(seen);
      }
    }
  }

  // With a reference class, the penalty on the model that sums to zero is λ·(I − 11ᵀ/K) across the classes.
  #addPenalty(columnScales: Vector): void {
    const { width, outputCount } = this.#objective;
    const shared = this.#isPooled || outputCount === 1 ? 0 : 1 / outputCount;
    const blocks = this.#blocks;
    for (let column = 0; column < width; column++) {
      const penalty =
        this.#objective.penaltyCurvature(column) *
        ((columnScales[column] || 1) * (columnScales[column] || 1));
      for (const [index, first] of blocks.entries()) {
        const stretch = this.#scales[first + column];
        for (const second of blocks.slice(index)) {
          const coupling = (first === second ? 1 : 0) - shared;
          this.#matrix.add(first + column, second + column, penalty * stretch * stretch * coupling);
        }
      }
    }
  }

  *#factor(columnScales: Vector): Steps<void> {
    const { workspace, width } = this.#objective;
    const matrix = this.#matrix;
    const toUnit = scaleToUnit(this.#objective, matrix, this.#scales.length);
    yield* matrix.factor(DAMPING / 2);
    for (let index = 0; index < toUnit.length; index++) {
      this.#scales[index] *= (toUnit[index] || 1) * (columnScales[index % width] || 1);
      const pivot = matrix.diagonal(index) * matrix.diagonal(index);
      this.pivots.push(toUnit[index] > 0 ? pivot : 0);
      if (toUnit[index] > 0) this.leastPivot = Math.min(this.leastPivot, pivot);
    }
    workspace.free(toUnit);
  }

  *#findOwnDirection(index: number, out: Vector): Steps<void> {
    yield* this.#matrix.findOwnDirection(index, this.#work);
    this.#unscale(out);
  }
}
