// The penalty on a model: ½·Σ l2·w² + Σ l1·|w|, within lower ≤ w ≤ upper. Biases are free.
// The L1 term and the bounds are linear between their kinks, so smooth solvers serve, if they stop at each kink.

import { sum } from "../data/numbers.ts";
import type { Kinks } from "../kernel/requests.ts";
import type { Steps } from "../kernel/steps.ts";
import { temporary, VectorOp, type VectorProgram } from "../kernel/vector-program.ts";
import type { Vector, Workspace } from "../kernel/workspace.ts";
import type { Point } from "./point.ts";
import { type ColumnPenalty, type PenaltyTerms, penaltyOn } from "./problem.ts";

type Place = Pick<Point, "model" | "pseudoGradient">;

/** How hard a weight that a bound holds counts as pressing to leave it, where 1 is enough to leave. */
const PRESSURE_AT_BOUND = 0.9;

export class Penalty {
  readonly terms: PenaltyTerms;
  /** For each column and the bias. A bias that must stay 0 has some too, which keeps the Hessian regular. */
  readonly l2: Vector;
  readonly kinks: Kinks | undefined;
  /** Whether every weight is kept finite, so that there is an optimum on any rows. */
  readonly isCoercive: boolean;
  /** Whether the objective is the likelihood alone, if perhaps within bounds. */
  readonly isZero: boolean;
  readonly #outputCount: number;
  readonly #width: number;
  readonly #program: VectorProgram;
  /** Where there are kinks: the columns that have no penalty or bound at all. */
  readonly #plainColumns: number[] = [];

  constructor(
    workspace: Workspace,
    program: VectorProgram,
    terms: PenaltyTerms,
    outputCount: number,
    width: number,
    fitIntercept: boolean,
  ) {
    const { ridge, lasso, factors, bounds } = terms;
    const perColumn = (
      scale: number,
      values: Float64Array | undefined,
      forBias: number,
      copies = outputCount,
    ): Vector => {
      const vector = workspace.vector(copies * width).fill(scale, 0, width - 1);
      for (let column = 0; values && column < width - 1; column++) vector[column] *= values[column];
      vector[width - 1] = forBias;
      for (let first = width; first < vector.length; first += width)
        workspace.multiply(vector.subarray(first), 1, vector.subarray(0, width));
      return vector;
    };
    this.terms = terms;
    this.#outputCount = outputCount;
    this.#width = width;
    this.#program = program;
    this.l2 = perColumn(ridge, factors?.l2, fitIntercept ? 0 : 1, 1);
    this.kinks =
      lasso > 0 || bounds
        ? {
            l1: perColumn(lasso, factors?.l1, 0),
            lower: bounds && perColumn(1, bounds.lower, -Infinity),
            upper: bounds && perColumn(1, bounds.upper, Infinity),
          }
        : undefined;

    [this.isCoercive, this.isZero] = [true, true];
    for (let column = 0; column < (factors || bounds ? width - 1 : 1); column++) {
      const { l1, l2, lower, upper } = this.on(column);
      if (l1 + l2 > 0) this.isZero = false;
      else if (upper - lower === Infinity) this.isCoercive = false;
      if (this.kinks && l1 + l2 === 0 && lower === -Infinity && upper === Infinity)
        this.#plainColumns.push(column);
    }
  }

  on(column: number): ColumnPenalty {
    return penaltyOn(this.terms, column);
  }

  /** Above 0 where bounds keep a penalised weight from 0. */
  get minimum(): number {
    let total = 0;
    for (let column = 0; this.terms.bounds && column < this.#width - 1; column++) {
      const { l1, l2, lower, upper } = this.on(column);
      const least = Math.max(lower, -upper, 0);
      total += least * (l1 + (l2 * least) / 2);
    }
    return total * this.#outputCount;
  }

  /** Adds the penalty to the point's value and gradient, and works out its pseudo-gradient. */
  *addTo(point: Point): Steps<void> {
    const { model, gradient } = point;
    this.#program
      .multiply(temporary, 1, model, this.l2)
      .addScaled(gradient, gradient, 1, temporary)
      .dot(model, temporary);
    const [twice, ofLasso = 0] = yield* this.writePseudoGradient(point).run();
    point.value += twice / 2;
    point.value += ofLasso;
  }

  // These four only add to the program, for the caller to run.

  writePseudoGradient({ model, gradient, pseudoGradient }: Point): VectorProgram {
    return this.#record(VectorOp.PseudoGradient, pseudoGradient, model, gradient);
  }

  /** Zeros the entries outside the free set: the weights that a kink holds at `place`. */
  keepFree(vector: Vector, place: Place): VectorProgram {
    return this.#record(VectorOp.KeepFree, vector, place.model, place.pseudoGradient);
  }

  /** Also zeros the entries of a step that would leave a kink uphill. */
  keepDownhill(step: Vector, place: Place): VectorProgram {
    return this.#record(VectorOp.KeepDownhill, step, place.model, place.pseudoGradient);
  }

  /** Brings the model within the bounds. With `from`, also stops at 0 each weight that an L1 term would hold there. */
  project(model: Vector, from = model): VectorProgram {
    return this.#record(VectorOp.StopAtKinks, model, model, from);
  }

  #record(op: VectorOp, out: Vector, model: Vector, other: Vector): VectorProgram {
    return this.kinks ? this.#program.withKinks(op, this.kinks, out, model, other) : this.#program;
  }

  /** The step from one weight to another. Towards a bound it goes a rounding error further, so that `project` lands on it. */
  stepTo(entry: number, from: number, to: number): number {
    const { lower, upper } = this.on(entry % this.#width);
    const outwards = to === 0 || to === from ? 0 : to >= upper ? 1 : to <= lower ? -1 : 0;
    return to - from + outwards * 2 * Number.EPSILON * Math.max(Math.abs(from), Math.abs(to));
  }

  /** Infinity for a weight off its kinks. Otherwise how hard it presses to leave: above 1, it will. */
  pressure({ model, gradient, pseudoGradient }: Point, entry: number): number {
    const { l1, lower, upper } = this.kinks as Kinks;
    const weight = model[entry];
    if (lower && upper && (weight <= lower[entry] || weight >= upper[entry])) {
      if (lower[entry] === upper[entry]) return -Infinity;
      return pseudoGradient[entry] === 0 ? PRESSURE_AT_BOUND : 2 + Math.abs(pseudoGradient[entry]);
    }
    return weight !== 0 || l1[entry] === 0 ? Infinity : Math.abs(gradient[entry]) / l1[entry];
  }

  /** Of the objective. The pseudo-gradient would miss a weight that leaves its kink uphill, to follow its twin. */
  slopeAlong(step: Vector, { model, gradient }: Point): number {
    const { l1 } = this.kinks as Kinks;
    return step.reduce(
      (slope, move, entry) => slope + move * (gradient[entry] + l1[entry] * Math.sign(model[entry] || move)),
      0,
    );
  }

  /** Replaces a step by the point's gradient, with the lasso's slopes on the side of 0 where the step ends. */
  toSlopes(step: Vector, { model, gradient }: Point): Vector {
    for (const [entry, l1] of (this.kinks as Kinks).l1.entries())
      step[entry] = gradient[entry] + l1 * Math.sign(model[entry] + step[entry]);
    return step;
  }

  /** Whether a weight of this column could grow for ever at no cost, upwards if `sign` is positive. */
  letsEscape(column: number, sign: number): boolean {
    const { l1, l2, lower, upper } = this.on(column);
    return l1 + l2 === 0 && (sign >= 0 || lower === -Infinity) && (sign <= 0 || upper === Infinity);
  }

  /** The columns, and the bias, whose weights can all shift together between the classes for nothing. */
  get shiftless(): number[] {
    return [...this.#plainColumns, this.#width - 1];
  }

  /**
   * Subtracts the mean over the classes, which changes no probability and suits the ridge best.
   * Columns with kinks have their own best shift, and stay. What the program holds may run first.
   */
  *centreClasses(model: Vector): Steps<void> {
    const [outputCount, width] = [this.#outputCount, this.#width];
    if (outputCount === 1) return;
    yield* this.#program.run();
    if (this.kinks) {
      for (const column of this.shiftless) {
        let mean = 0;
        for (let at = column; at < model.length; at += width) mean += (1 / outputCount) * model[at];
        for (let at = column; at < model.length; at += width) model[at] -= mean;
      }
      return;
    }
    yield* this.#program.centreOutputs(model);
  }

  /**
   * What to subtract from a column's weights in all classes, bounds aside. Only the penalty decides it, and a solver that goes by
   * the data's curvature would crawl there (Friedman, Hastie and Tibshirani, "Regularization paths for generalized
   * linear models", 2010, §4.1).
   */
  bestShift(column: number, weights: number[]): number {
    const { l1, l2 } = this.on(column);
    if (l1 + l2 === 0) return 0;
    const sorted = Float64Array.from(weights).sort();
    const count = sorted.length;
    const [low, high] = [sorted[(count - 1) >> 1], sorted[count >> 1]];
    // Between these all shifts are as good. Either leaves a class at 0, and so the others no shift.
    if (l2 === 0) return high > -low ? low : high;
    const mean = sum(weights) / count;
    // The minimum of the piece that has this many weights below it.
    const minimumOf = (below: number): number => mean + (l1 * (count - 2 * below)) / (l2 * count);
    let below = 0;
    while (minimumOf(below) > sorted[below]) below++;
    return Math.max(minimumOf(below), sorted[below - 1] ?? -Infinity);
  }

  /** Gives each column of a model with kinks its best shift. */
  shiftClasses(model: Vector): void {
    const [outputCount, width] = [this.#outputCount, this.#width];
    for (let column = 0; this.kinks && outputCount > 1 && column < width - 1; column++) {
      // Where half are 0, so is the median, and a shift has little or nothing to gain. Most columns of a lasso are like that.
      let zeros = 0;
      for (let at = column; at < model.length && 2 * zeros < outputCount; at += width)
        zeros += Number(model[at] === 0);
      if (2 * zeros >= outputCount) continue;
      const weights: number[] = [];
      for (let at = column; at < model.length; at += width) weights.push(model[at]);
      const { lower, upper } = this.on(column);
      const shift = weights.reduce(
        (wanted, weight) => Math.min(weight - lower, Math.max(weight - upper, wanted)),
        this.bestShift(column, weights),
      );
      const kinks = [lower, upper, 0];
      for (let at = column; shift && at < model.length; at += width) {
        // A shift to a kink can miss it by a rounding error, on either side.
        const [moved, rounding] = [model[at] - shift, 1e-15 * (Math.abs(model[at]) + Math.abs(shift))];
        model[at] = kinks.find((kink) => Math.abs(moved - kink) <= rounding) ?? moved;
      }
    }
  }
}

/** The proximal step: the move that minimises gradient·move + ½·curvature·move² + l1·|weight + move − zero|, within bounds. */
export function proximalMove(
  weight: number,
  gradient: number,
  curvature: number,
  { l1, lower, upper }: Omit<ColumnPenalty, "l2">,
  zero = 0,
): number {
  const [upwards, downwards] = [-(gradient + l1) / curvature, -(gradient - l1) / curvature];
  const move = Math.max(upwards, Math.min(downwards, zero - weight));
  return Math.min(upper - weight, Math.max(lower - weight, move));
}
