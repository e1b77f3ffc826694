// The cheapest model of the curvature: each column on its own, once it is centred on its weighted mean.

import type { Steps } from "../kernel/steps.ts";
import type { Vector } from "../kernel/workspace.ts";
import type { Objective } from "./objective.ts";
import { LEAST_VARIANCE_SHARE, type Point } from "./point.ts";
import { type Preconditioner, stepAgainstGradient } from "./preconditioner.ts";

export class Diagonal implements Preconditioner {
  /** 1/√(Σ h·x²) for each column and the bias, and 0 for a bias that is not fitted. */
  readonly columnScales: Vector;
  /** Σ h·x / Σ h for each column, then 0 for the bias. */
  readonly means: Vector;
  readonly #objective: Objective;
  readonly #inverses: Vector;

  constructor(objective: Objective) {
    const { workspace, width, length } = objective;
    this.#objective = objective;
    this.columnScales = workspace.vector(width);
    this.means = workspace.vector(width);
    this.#inverses = workspace.vector(length);
  }

  /** Needs a point that was evaluated with its moments. */
  update(point: Point): void {
    const objective = this.#objective;
    const { width, outputCount } = objective;
    const { fitIntercept } = objective.problem;
    const { secondMoments, curvatures } = point.sums;
    const { total, means, sumsOfSquares } = point.moments(fitIntercept);
    const bias = width - 1;
    this.means.set(means);
    for (let column = 0; column < bias; column++) {
      const square = secondMoments[column];
      this.columnScales[column] = square > 0 ? 1 / Math.sqrt(square) : 1;
      sumsOfSquares[column] = Math.max(sumsOfSquares[column], square * LEAST_VARIANCE_SHARE);
    }
    this.columnScales[bias] = fitIntercept ? invert(Math.sqrt(total)) : 0;
    for (let output = 0; output < outputCount; output++) {
      const share = curvatures[output] * invert(total);
      for (let column = 0; column < bias; column++)
        this.#inverses[output * width + column] = invert(
          share * sumsOfSquares[column] + objective.penaltyCurvature(column),
        );
      this.#inverses[output * width + bias] = fitIntercept
        ? invert(curvatures[output] + objective.penaltyCurvature(bias))
        : 0;
    }
  }

  curvatureOf(entry: number): number {
    return invert(this.#inverses[entry]);
  }

  /** Divides each entry by its own curvature, without regard to the bias. */
  divide(out: Vector, vector: Vector): void {
    this.#objective.workspace.multiply(out, 1, vector, this.#inverses);
  }

  // biome-ignore lint/correctness/useYield: other preconditioners take long enough to give way
  *apply(out: Vector, vector: Vector, point: Point): Steps<void> {
    const objective = this.#objective;
    const { workspace, width, penalty } = objective;
    const steps = objective.split(out);
    for (const [output, part] of objective.split(vector).entries())
      workspace.addScaled(steps[output], part, -part[width - 1], this.means);
    this.divide(out, out);
    penalty.keepFree(out, point);
    for (const step of steps) step[width - 1] -= workspace.dot(this.means, step);
    penalty.centreClasses(out);
  }

  newtonStep(out: Vector, point: Point): Steps<number> {
    return stepAgainstGradient(this.#objective.workspace, this, out, point);
  }
}

function invert(value: number): number {
  return value > 1e-300 ? 1 / value : 0;
}
