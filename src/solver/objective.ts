// f(model) = Σ s·crossEntropy + the penalty, on centred columns and with sample weights of mean 1.
// A model holds, for each output, its weights and then its bias.

import { inputError } from "../data/errors.ts";
import { sum } from "../data/numbers.ts";
import type { Precision } from "../kernel/precision.ts";
import type { Reducer } from "../kernel/reducer.ts";
import {
  type AtModel,
  type GradientRequest,
  type StepTest,
  SumLevel,
  type Trail,
  type TrailStep,
} from "../kernel/requests.ts";
import { outputCount, type Shape } from "../kernel/shape.ts";
import type { Steps } from "../kernel/steps.ts";
import { temporary, VectorProgram } from "../kernel/vector-program.ts";
import type { Vector, Workspace } from "../kernel/workspace.ts";
import { hasWeights } from "./curvature.ts";
import { Penalty } from "./penalty.ts";
import { Point } from "./point.ts";
import type { Problem } from "./problem.ts";

/** A further smooth term, the same for every output. */
export interface Prior {
  /** Its curvature for each column and the bias, near enough for a preconditioner. */
  curvatures: Vector;
  /** Adds the term to the point's value and gradient. */
  addTo(point: Point): void;
}

type Extras = Pick<GradientRequest, "isDirection" | "beside" | "step">;

/** Probabilities this far below the objective cannot show in it, and are dropped. */
const NEGLIGIBLE_SHARE = 1e-20;
/** The solver's own work for each pass, which is most of it on tiny data. */
const CYCLES_AROUND_A_PASS = 2e4;
/** A penalty outweighs a column whose sum of squares is this small, but without one it would be lost. */
const LEAST_UNPENALISED = 1e-290;
/** In narrower rows, the exponentials are most of a pass. With fewer unknowns, a Hessian leaves few passes. */
const LEAST_COLUMNS_TO_ESTIMATE = 48;
const LEAST_UNKNOWNS_TO_ESTIMATE = 500;

export class Objective {
  readonly workspace: Workspace;
  readonly rows: Reducer;
  readonly shape: Shape;
  readonly precision: Precision;
  readonly problem: Problem;
  readonly penalty: Penalty;
  readonly outputCount: number;
  /** The columns and the bias. */
  readonly width: number;
  readonly length: number;
  /** For arithmetic on whole models, and a model to work in between two calls. */
  readonly program: VectorProgram;
  readonly work: Vector;
  prior: Prior | undefined;
  /** If set, each pass leaves each row's curvature for each output here. */
  keptCurvatures: Vector | undefined;
  /** If set, each pass leaves each row's scores and residuals here, and `estimate` can go on from its point. */
  trail: (Trail & { point?: Point }) | undefined;
  /** Smaller probabilities count as 0. */
  negligible = 0;
  /** How many points it has evaluated or estimated. */
  passes = 0;
  readonly #cut: number;

  constructor(rows: Reducer, problem: Problem) {
    const { workspace, shape } = rows;
    this.workspace = workspace;
    this.rows = rows;
    this.shape = shape;
    this.precision = rows.precision;
    this.problem = problem;
    this.outputCount = outputCount(shape.classCount);
    this.width = shape.columnCount + 1;
    this.length = this.outputCount * this.width;
    this.program = new VectorProgram(workspace, this.outputCount, this.width);
    this.work = workspace.uncleared(this.length);
    this.penalty = new Penalty(
      workspace,
      this.program,
      problem.penalty,
      this.outputCount,
      this.width,
      problem.fitIntercept,
    );
    this.#cut = workspace.log(problem.threshold / (1 - problem.threshold));
    this.expectValue(this.nullValue());
  }

  get passCycles(): number {
    const { rowCount, rowCycles, fetchCycles, chunkCount } = this.rows;
    return (
      rowCount * (rowCycles + fetchCycles) +
      this.length * (chunkCount + 30) * Number(this.shape.isSparse) +
      CYCLES_AROUND_A_PASS
    );
  }

  /** What an iteration takes, now that most passes may be estimates. */
  get iterationCycles(): number {
    const { rowCount, rowCycles, estimateCycles = rowCycles } = this.rows;
    return this.passCycles - (this.trail ? rowCount * (rowCycles - estimateCycles) : 0);
  }

  /** Whether it has a minimum, whatever the rows. */
  get isCoercive(): boolean {
    return this.penalty.isCoercive || this.prior !== undefined;
  }

  /** The curvature that a column or the bias has beyond the data's. */
  penaltyCurvature(column: number): number {
    return this.penalty.l2[column] + (this.prior?.curvatures[column] ?? 0);
  }

  /** Notes how small the objective has become, and so which probabilities still matter. */
  expectValue(value: number): void {
    this.negligible = value * NEGLIGIBLE_SHARE;
  }

  /** Whether passes are so long and so many that a 16-bit copy of the rows repays its making. */
  get isWide(): boolean {
    return this.shape.columnCount >= LEAST_COLUMNS_TO_ESTIMATE && this.length >= LEAST_UNKNOWNS_TO_ESTIMATE;
  }

  /** Lets the passes to come be estimates, where that pays. */
  openTrail(): void {
    const { trailLength } = this.rows;
    if (!this.trail && trailLength && this.isWide && !this.prior && this.workspace.canSpare(8 * trailLength))
      this.trail = { rows: this.workspace.uncleared(trailLength), isReversed: false };
  }

  closeTrail(): void {
    if (this.trail) this.workspace.free(this.trail.rows);
    this.trail = undefined;
  }

  /** At the zero model, and not yet evaluated. */
  newPoint(): Point {
    return new Point(this.workspace, this.outputCount, this.width, this.penalty.kinks !== undefined);
  }

  at(model: Vector): AtModel {
    return { model, negligible: this.negligible };
  }

  *evaluate(point: Point, level: SumLevel, extras: Extras = {}): Steps<void> {
    yield* this.#sum(point, point.model, level, extras);
    yield* this.penalty.addTo(point);
    if (level === SumLevel.Diagonal) this.problem.spread?.note(this.rows, point);
  }

  /**
   * The gradient by its change since `from`, where the trail ends. The rows' 16-bit copy is twice as fast or more,
   * and its errors are in proportion to the step, so they do not grow as the steps shrink.
   */
  *estimate(point: Point, from: Point, step?: Vector): Steps<void> {
    const { program, work } = this;
    if (!step) yield* program.addScaled(work, point.model, -1, from.model).run();
    yield* this.#sum(point, work, SumLevel.Change, { step });
    program
      .multiply(temporary, 1, from.model, this.penalty.l2)
      .addScaled(temporary, from.gradient, -1, temporary)
      .addScaled(point.gradient, point.gradient, 1, temporary);
    yield* this.penalty.addTo(point);
  }

  /** Needs a trail. Without a `direction`, the last one serves. */
  *weighStep(step: Vector, direction: Vector | undefined): Steps<TrailStep> {
    const trail = this.trail as Trail;
    const { negligible } = this;
    const result = yield* this.rows.reduce({ kind: "trailStep", model: direction, negligible, trail, step });
    trail.isReversed = !trail.isReversed;
    return result;
  }

  /** All but the penalty. */
  *#sum(point: Point, model: Vector, level: SumLevel, extras?: Extras): Steps<void> {
    const trail = level === SumLevel.Loss ? undefined : this.trail;
    const { negligible, keptCurvatures: keep } = this;
    const { spread, offsets } = this.problem;
    const takesMeans = level === SumLevel.Diagonal && spread?.needsMeansOf(this.rows);
    // Where all rows have one score, their curvatures are in proportion to their weights, and the moments will do.
    const sumsColumns = takesMeans && (offsets !== undefined || hasWeights(model, this.shape.columnCount));
    yield* this.rows.reduce(
      { kind: "gradient", model, negligible, level, cut: this.#cut, keep, trail, sumsColumns, ...extras },
      point.sums,
    );
    if (takesMeans) spread?.noteColumnSums(sumsColumns ? point.sums.columnSums : point.sums.firstMoments);
    if (trail) [trail.point, trail.isReversed] = [point, !trail.isReversed];
    this.passes++;
    point.value = point.loss;
    point.level = level;
    point.workingSet = undefined;
    this.prior?.addTo(point);
    if (!this.problem.fitIntercept) this.setBiases(point.gradient, 0);
  }

  /** The first pass over the data. It refuses cells that are not finite, and takes the precision that they need. */
  *evaluateFirst(point: Point): Steps<void> {
    yield* this.evaluate(point, SumLevel.Diagonal);
    if (this.suitsPrecision(point)) return;
    yield* this.rows.checkCells();
    this.closeTrail();
    if (!this.precision.raise())
      throw inputError(
        RangeError,
        "X",
        "a column is too large or too small: its products overflow or vanish",
        { advice: "Rescale it" },
      );
    yield* this.evaluateFirst(point);
  }

  testStep({ model }: Point, step: Vector, rows = this.rows): Steps<StepTest> {
    return rows.reduce({ kind: "step", ...this.at(model), step });
  }

  /** Whether a point's moments are finite and within the range of the current precision. */
  suitsPrecision({ value, sums }: Point): boolean {
    const least = Math.max(this.precision.limits.leastSum, this.isCoercive ? 0 : LEAST_UNPENALISED);
    const { firstMoments, secondMoments } = sums;
    for (let column = 0; column < this.width; column++) {
      const square = secondMoments[column];
      if (!(square < 1e300) || (square < least && firstMoments[column] !== 0)) return false;
    }
    return Number.isFinite(value);
  }

  /** The best model that ignores the columns, as near as the bounds allow. With offsets it is a guess. */
  setNullModel(model: Vector): void {
    this.workspace.clear(model);
    const logs = this.problem.fitIntercept
      ? this.problem.classTotals.map((total) => this.workspace.log(total))
      : undefined;
    const mean = sum(logs ?? []) / this.outputCount;
    for (let output = 0; logs && output < this.outputCount; output++) {
      model[(output + 1) * this.width - 1] = this.outputCount === 1 ? logs[1] - logs[0] : logs[output] - mean;
    }
    this.penalty.project(model).runHere();
  }

  /** The loss of the null model. With offsets, it is at most this. */
  nullValue(): number {
    const { classTotals, fitIntercept, offsets } = this.problem;
    const weight = sum(classTotals);
    const odds = (total: number): number => (fitIntercept ? weight / total : classTotals.length);
    return classTotals.reduce(
      (sum, total) => sum + (total > 0 ? total * this.workspace.log(odds(total)) : 0),
      offsets?.size ?? 0,
    );
  }

  /** One view for each output. */
  split(model: Vector): Vector[] {
    const parts: Vector[] = [];
    for (let at = 0; at < model.length; at += this.width) parts.push(model.subarray(at, at + this.width));
    return parts;
  }

  setBiases(model: Vector, value: number): void {
    for (let at = this.width - 1; at < this.length; at += this.width) model[at] = value;
  }

  /** The model on the user's own columns, as a copy outside the kernel. Its intercepts sum to zero. */
  toUncentred(model: Vector): Float64Array {
    const copy = model.slice();
    const intercepts = this.#centreScores(model).map(
      (score, output) => model[(output + 1) * this.width - 1] - score,
    );
    const mean = this.outputCount === 1 ? 0 : sum(intercepts) / this.outputCount;
    for (const [output, intercept] of intercepts.entries())
      copy[(output + 1) * this.width - 1] = intercept - mean;
    return copy;
  }

  setUncentred(model: Vector, uncentred: Float64Array): void {
    model.set(uncentred);
    for (const [output, score] of this.#centreScores(model).entries())
      model[(output + 1) * this.width - 1] += score;
    if (!this.problem.fitIntercept) this.setBiases(model, 0);
  }

  /** The nearest model that keeps within the bounds. */
  setStart(model: Vector, uncentred: Float64Array): void {
    model.set(uncentred);
    this.penalty.project(model).runHere();
    this.setUncentred(model, model);
  }

  /** About how far rounding moves this model's scores on the user's own columns. */
  scoreRounding(model: Vector): number {
    const { centre = [] } = this.shape;
    const size = model.reduce(
      (sum, weight, entry) => sum + Math.abs(weight * (centre[entry % this.width] ?? 0)),
      0,
    );
    return Number.EPSILON * size;
  }

  /** What centring the columns and the offsets takes from each output's scores. */
  #centreScores(model: Vector): number[] {
    const { centre } = this.shape;
    const ofOffsets = this.problem.offsets?.centre ?? 0;
    return this.split(model).map((part) => (centre ? this.workspace.dot(centre, part) : 0) + ofOffsets);
  }
}
