// The cheapest model of the curvature: each column on its own, once it is centred on its weighted mean.

import type { Steps } from "../kernel/steps.ts";
import type { Vector } from "../kernel/workspace.ts";
import type { Objective } from "./objective.ts";
import { LEAST_VARIANCE_SHARE, type Point } from "./point.ts";
import { type Preconditioner, stepAgainstGradient } from "./preconditioner.ts";
import { leastStretch, stretchRidge } from "./ridge-stretch.ts";

export class Diagonal implements Preconditioner {
  /** 1/√(Σ h·x²) for each column and the bias, and 0 for a bias that is not fitted. */
  readonly columnScales: Vector;
  /** Σ h·x / Σ h for each column, then 0 for the bias: for all classes, or for each. */
  means: Vector;
  readonly #objective: Objective;
  readonly #pooledMeans: Vector;
  #classMeans: Vector | undefined;
  readonly #inverses: Vector;
  /** The curvature of each column beyond the data's. */
  readonly #beyondData: Vector;
  readonly #byClass: Vector;

  constructor(objective: Objective) {
    const { workspace, width, length, outputCount } = objective;
    this.#objective = objective;
    this.columnScales = workspace.vector(width);
    this.#pooledMeans = workspace.vector(width);
    this.means = this.#pooledMeans;
    this.#inverses = workspace.uncleared(length);
    this.#beyondData = workspace.vector(width);
    this.#byClass = workspace.vector(outputCount);
    for (let column = 0; column < width; column++)
      this.#beyondData[column] = objective.penaltyCurvature(column);
  }

  /**
   * A rare column whose rows are all confident has next to no curvature, and under a lasso alone its steps would be
   * endless. But a weight off 0 has Σ residual·x = l1, and so a curvature of about l1 times a typical cell. It takes a pass.
   */
  *addLassoFloor(): Steps<void> {
    const { rows, penalty } = this.#objective;
    const { total, means, sumsOfSquares } = yield* rows.reduce({ kind: "moments" });
    for (const [column, mean] of means.entries()) {
      const squares = sumsOfSquares[column] + total * mean * mean;
      const typical = rows.shape.isSparse
        ? Math.min(Math.sqrt(squares), squares / (total * Math.abs(mean)))
        : Math.sqrt(squares / total);
      this.#beyondData[column] += penalty.on(column).l1 * (typical || 0);
    }
  }

  /**
   * Shares out the curvature of all classes together. Needs a point that was evaluated with its moments.
   * One that `onlySteers`, and proves nothing, may overstate the ridge.
   */
  *update(point: Point, onlySteers: boolean): Steps<void> {
    const { width, problem, program, work, rows } = this.#objective;
    const { secondMoments, curvatures } = point.sums;
    const { total, means, sumsOfSquares } = point.moments(problem.fitIntercept);
    const variances = work.subarray(0, width);
    this.means = this.#pooledMeans;
    this.means.set(means);
    for (let column = 0; column < width - 1; column++) {
      const square = secondMoments[column];
      this.columnScales[column] = square > 0 ? 1 / Math.sqrt(square) : 1;
      variances[column] = Math.max(sumsOfSquares[column], square * LEAST_VARIANCE_SHARE);
    }
    variances[width - 1] = total;
    this.columnScales[width - 1] = problem.fitIntercept ? invert(Math.sqrt(total)) : 0;
    for (const [output, curvature] of curvatures.entries()) this.#byClass[output] = curvature * invert(total);
    const stretch = onlySteers ? stretchRidge(this.#objective, variances, 1 / curvatures.length) : 1;
    program
      .multiply(this.#inverses, stretch, this.#beyondData)
      .addScaled(this.#inverses, this.#inverses, this.#byClass, variances);
    yield* this.#invert();
    if (width <= rows.rowCount) return;
    // With more columns than rows, the columns' curvature crowds into the rows' span, and steps along it are short.
    // The bias has no part in that, and would crawl.
    yield* program.dot(this.#inverses, variances).run();
    for (const [output, share] of this.#byClass.entries())
      this.#inverses[(output + 1) * width - 1] *= Math.max(
        1,
        (share * program.dotOf(output)) / rows.rowCount,
      );
  }

  /** Takes each class's own moments, in a pass over sparse rows. */
  *updateByClass(point: Point): Steps<void> {
    const objective = this.#objective;
    const { workspace, rows, length, problem, program } = objective;
    const { all, first, second } = yield* rows.reduce({ kind: "classMoments", ...objective.at(point.model) });
    this.#classMeans ??= workspace.uncleared(length);
    this.means = this.#classMeans;
    for (const [output, curvature] of point.sums.curvatures.entries())
      this.#byClass[output] = problem.fitIntercept ? invert(curvature) : 0;
    objective.setBiases(first, 0);
    program
      .multiply(this.means, this.#byClass, first)
      .multiply(this.#inverses, LEAST_VARIANCE_SHARE - 1, first, this.means)
      .addScaled(this.#inverses, this.#inverses, 1, second)
      .addScaled(this.#inverses, this.#inverses, leastStretch(objective), this.#beyondData);
    yield* this.#invert();
    workspace.free(all);
  }

  curvatureOf(entry: number): number {
    return invert(this.#inverses[entry]);
  }

  /** Divides each entry by its own curvature, without regard to the bias. */
  *divide(out: Vector, vector: Vector): Steps<void> {
    yield* this.#objective.program.multiply(out, 1, vector, this.#inverses).run();
  }

  *apply(out: Vector, vector: Vector, point: Point): Steps<void> {
    const { program, width, outputCount, penalty } = this.#objective;
    for (let output = 0; output < outputCount; output++)
      this.#byClass[output] = -vector[(output + 1) * width - 1];
    program.addScaled(out, vector, this.#byClass, this.means).multiply(out, 1, out, this.#inverses);
    yield* penalty.keepFree(out, point).dot(this.means, out).run();
    for (let output = 0; output < outputCount; output++)
      out[(output + 1) * width - 1] -= program.dotOf(output);
  }

  newtonStep(out: Vector, point: Point): Steps<number> {
    return stepAgainstGradient(this.#objective, this, out, point);
  }

  *#invert(): Steps<void> {
    const objective = this.#objective;
    yield* objective.program.invert(this.#inverses, this.#inverses).run();
    if (!objective.problem.fitIntercept) objective.setBiases(this.#inverses, 0);
  }
}

function invert(value: number): number {
  return value > 1e-300 ? 1 / value : 0;
}
