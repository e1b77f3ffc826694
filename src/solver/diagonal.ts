// The cheapest model of the curvature: each column on its own, once it is centred on its weighted mean.

import type { Steps } from "../kernel/steps.ts";
import type { Vector } from "../kernel/workspace.ts";
import type { Objective } from "./objective.ts";
import type { Point } from "./point.ts";

/** An approximation M of the Hessian. */
export interface Preconditioner {
  /** out = M⁻¹·slope, for the weights that are free to move at `point`. */
  apply(out: Vector, slope: Vector, point: Point): Steps<void>;
}

/** A variance below this share of the mean square is rounding error. */
const LEAST_VARIANCE_SHARE = 1e-6;
/** Covers the bias's curvature being known only class by class, and the means being out of date. */
const BIAS_SAFETY = 100;

export class Diagonal implements Preconditioner {
  /** 1/√(Σ h·x²) for each column and the bias, and 0 for a bias that is not fitted. */
  readonly columnScales: Vector;
  readonly #objective: Objective;
  /** Σ h·x / Σ h for each column, then 0 for the bias. */
  readonly #means: Vector;
  readonly #inverses: Vector;
  readonly #work: Vector;

  constructor(objective: Objective) {
    const { workspace, width, length } = objective;
    this.#objective = objective;
    this.columnScales = workspace.vector(width);
    this.#means = workspace.vector(width);
    this.#inverses = workspace.vector(length);
    this.#work = workspace.vector(width);
  }

  /** Needs a point that was evaluated with its moments. */
  update({ sums }: Point): void {
    const objective = this.#objective;
    const { width, outputCount, problem } = objective;
    const { firstMoments, secondMoments, curvatures } = sums;
    const bias = width - 1;
    const total = firstMoments[bias];
    const variances = this.#work;
    for (let column = 0; column < bias; column++) {
      const square = secondMoments[column];
      const mean = problem.fitIntercept && total > 0 ? firstMoments[column] / total : 0;
      this.#means[column] = mean;
      this.columnScales[column] = square > 0 ? 1 / Math.sqrt(square) : 1;
      variances[column] = Math.max(square - mean * firstMoments[column], square * LEAST_VARIANCE_SHARE);
    }
    this.columnScales[bias] = problem.fitIntercept ? invert(Math.sqrt(total)) : 0;
    for (let output = 0; output < outputCount; output++) {
      const share = curvatures[output] * invert(total);
      for (let column = 0; column < bias; column++) {
        this.#inverses[output * width + column] = invert(
          share * variances[column] + objective.penaltyCurvature(column),
        );
      }
      this.#inverses[output * width + bias] = problem.fitIntercept
        ? invert(curvatures[output] + objective.penaltyCurvature(bias))
        : 0;
    }
  }

  curvatureOf(entry: number): number {
    return invert(this.#inverses[entry]);
  }

  /** Divides each entry by its own curvature, without regard to the bias. */
  divide(out: Vector, slope: Vector): void {
    this.#objective.workspace.multiply(out, 1, slope, this.#inverses);
  }

  // biome-ignore lint/correctness/useYield: other preconditioners take long enough to give way
  *apply(out: Vector, slope: Vector, point: Point): Steps<void> {
    const objective = this.#objective;
    const { workspace, width } = objective;
    const steps = objective.split(out);
    for (const [output, part] of objective.split(slope).entries()) {
      workspace.addScaled(steps[output], part, -part[width - 1], this.#means);
    }
    this.divide(out, out);
    objective.orthant?.keepFree(out, point);
    for (const step of steps) step[width - 1] -= workspace.dot(this.#means, step);
    objective.centreClasses(out);
  }

  /** A bound on value − optimum from the penalty's curvature alone. It is free, but loose where data is plentiful. */
  ridgeGap({ slope, sums }: Point): number {
    const { workspace, width, problem } = this.#objective;
    if (problem.ridge === 0) return Infinity;
    const centred = this.#work;
    let [ofWeights, ofBiases] = [0, 0];
    for (const [output, part] of this.#objective.split(slope).entries()) {
      const biasSlope = part[width - 1];
      workspace.addScaled(centred, part, -biasSlope, this.#means);
      centred[width - 1] = 0;
      ofWeights += workspace.dot(centred, centred) / (2 * problem.ridge);
      if (biasSlope !== 0) ofBiases += (BIAS_SAFETY * biasSlope * biasSlope) / sums.curvatures[output];
    }
    // With old means the two parts are not at right angles, so their lengths add.
    return ofWeights + ofBiases + 2 * Math.sqrt(ofWeights * ofBiases);
  }
}

function invert(value: number): number {
  return value > 1e-300 ? 1 / value : 0;
}
