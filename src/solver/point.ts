import type { Moments } from "../data/moments.ts";
import { sum } from "../data/numbers.ts";
import { newSums, SumLevel, type Sums, Total } from "../kernel/requests.ts";
import type { Vector, Workspace } from "../kernel/workspace.ts";

/** A variance below this share of the mean square is rounding error. */
export const LEAST_VARIANCE_SHARE = 1e-6;

/** The entries of a model that a Hessian covers where the penalty has kinks. */
export interface WorkingSet {
  /** In order. None if they would be too many. */
  entries?: Uint32Array;
  /** Whether every weight that would leave a kink is among them. */
  isComplete: boolean;
}

/** A model, with what the last pass found there. */
export class Point {
  readonly model: Vector;
  readonly sums: Sums;
  /** Of the smooth part of the objective. */
  readonly gradient: Vector;
  /** The subgradient nearest to 0. Without kinks, it is the gradient. */
  readonly pseudoGradient: Vector;
  value = Number.NaN;
  level: SumLevel = SumLevel.Loss;
  /** Kept here once it has been worked out. */
  workingSet: WorkingSet | undefined;

  constructor(workspace: Workspace, outputCount: number, width: number, hasKinks: boolean) {
    this.model = workspace.vector(outputCount * width);
    this.sums = newSums(workspace, outputCount, width);
    this.gradient = this.sums.gradient;
    this.pseudoGradient = hasKinks ? workspace.vector(outputCount * width) : this.gradient;
  }

  /** Whether its sums come from the rows' 16-bit copy, so that they may steer a fit but not end it. */
  get isEstimate(): boolean {
    return this.level === SumLevel.Change;
  }

  get loss(): number {
    return this.sums.totals[Total.Loss];
  }

  get errors(): number {
    return this.sums.totals[Total.Errors];
  }

  /** Whether every row is well on its own side. */
  get separatesAll(): boolean {
    return this.sums.totals[Total.Unseparated] === 0;
  }

  get totalCurvature(): number {
    return sum(this.sums.curvatures);
  }

  /** Of the centred columns, where each row weighs its curvature. Without `aboutMeans`, they are taken about 0. */
  moments(aboutMeans: boolean): Moments {
    const { firstMoments, secondMoments } = this.sums;
    const columnCount = firstMoments.length - 1;
    const total = firstMoments[columnCount];
    const means = new Float64Array(columnCount);
    const sumsOfSquares = secondMoments.slice(0, columnCount);
    for (let column = 0; aboutMeans && total > 0 && column < columnCount; column++) {
      means[column] = firstMoments[column] / total;
      sumsOfSquares[column] = Math.max(0, sumsOfSquares[column] - means[column] * firstMoments[column]);
    }
    return { total, means, sumsOfSquares };
  }

  copyFrom(other: Point): void {
    this.model.set(other.model);
    this.sums.all.set(other.sums.all);
    this.pseudoGradient.set(other.pseudoGradient);
    this.value = other.value;
    this.level = other.level;
    this.workingSet = undefined;
  }
}
