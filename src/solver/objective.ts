// f(model) = Σ s·crossEntropy + ½·ridge·‖weights‖² + lasso·‖weights‖₁, on centred columns and with sample weights
// of mean 1. A model holds, for each output, its weights and then its bias.

import { inputError } from "../data/errors.ts";
import { type Data, outputCount, type RowSet } from "../kernel/data.ts";
import type { Steps } from "../kernel/steps.ts";
import { type Probe, passCyclesPerRow, SumLevel, sumPass } from "../kernel/sums.ts";
import type { Vector, Workspace } from "../kernel/workspace.ts";
import { Orthant } from "./orthant.ts";
import type { Point } from "./point.ts";

export interface Problem {
  /** Each class's total weight. */
  classTotals: number[];
  /** What the sample weights were divided by, and so the objective too. */
  weightScale: number;
  ridge: number;
  lasso: number;
  fitIntercept: boolean;
  threshold: number;
}

/** A further quadratic term, the same for every output. */
export interface Prior {
  /** Its curvature for each column and the bias, near enough for a preconditioner. */
  curvatures: Vector;
  /** Adds the term to the point's value and gradient. */
  addTo(point: Point): void;
}

/** Probabilities this far below the objective cannot show in it, and are dropped. */
const NEGLIGIBLE_SHARE = 1e-20;
/** The solver's own work for each pass, which is most of it on tiny data. */
const CYCLES_AROUND_A_PASS = 2e4;
/** The matrix, its summed triangle, and the triangles of tasks under way. */
const HESSIAN_BYTES_PER_ENTRY = 20;
/** Objectives and sums of squares below this have lost digits to float32's range. */
const LEAST_IN_FLOAT32 = 1e-12;
/** A penalty outweighs a column this small, but without one it would be lost. */
const LEAST_IN_FLOAT64 = 1e-290;

export class Objective {
  readonly workspace: Workspace;
  readonly data: Data;
  readonly problem: Problem;
  readonly outputCount: number;
  /** The columns and the bias. */
  readonly width: number;
  readonly length: number;
  /** The ridge on each entry of a model. A bias that must stay 0 has one too, which keeps the Hessian regular. */
  readonly penalties: Vector;
  /** The lasso, where there is one. */
  readonly orthant: Orthant | undefined;
  /** The rows that the sums run over. */
  rows: RowSet;
  prior: Prior | undefined;
  readonly #cut: number;
  readonly #penaltyGradient: Vector;
  readonly #classMean: Vector;
  #negligible = 0;

  constructor(data: Data, problem: Problem, rows = data.all) {
    const { workspace } = data;
    this.workspace = workspace;
    this.data = data;
    this.problem = problem;
    this.rows = rows;
    this.outputCount = outputCount(data.classCount);
    this.width = data.columnCount + 1;
    this.length = this.outputCount * this.width;
    this.#cut = workspace.log(problem.threshold / (1 - problem.threshold));
    this.#penaltyGradient = workspace.vector(this.length);
    this.#classMean = workspace.vector(this.width);
    this.penalties = this.#perWeight(problem.ridge, problem.fitIntercept ? 0 : 1);
    this.orthant = problem.lasso > 0 ? new Orthant(workspace, this.#perWeight(problem.lasso, 0)) : undefined;
    this.expectValue(this.nullValue());
  }

  get rowCount(): number {
    return this.rows.rowCount;
  }

  get passCycles(): number {
    const perRow = passCyclesPerRow(this.data) + this.rows.fetchCycles;
    return (
      this.rowCount * perRow +
      this.length * (this.rows.chunkCount + 30) * Number(this.data.isSparse) +
      CYCLES_AROUND_A_PASS
    );
  }

  /** The size of the largest Hessian that the memory allows. */
  get mostUnknowns(): number {
    const allowance = Math.min(48 * 2 ** 20 + 0.2 * this.data.byteCount, this.workspace.heap.maxBytes / 4);
    return Math.sqrt(allowance / HESSIAN_BYTES_PER_ENTRY);
  }

  get isPenalised(): boolean {
    return this.problem.ridge > 0 || this.problem.lasso > 0 || this.prior !== undefined;
  }

  /** The curvature that a column or the bias has beyond the data's. */
  penaltyCurvature(column: number): number {
    return this.penalties[column] + (this.prior?.curvatures[column] ?? 0);
  }

  /** Tells the kernel how small the objective has become, and so which probabilities still matter. */
  expectValue(value: number): void {
    this.dropBelow(value * NEGLIGIBLE_SHARE);
  }

  /** From now on, smaller probabilities count as 0. */
  dropBelow(probability: number): void {
    this.#negligible = probability;
  }

  probe(model: Vector, rows = this.rows): Probe {
    return { model, rows, negligible: this.#negligible };
  }

  *evaluate(point: Point, level: SumLevel): Steps<void> {
    const { workspace } = this;
    yield* sumPass(this.data, this.probe(point.model), level, this.#cut, point.sums);
    workspace.multiply(this.#penaltyGradient, 1, point.model, this.penalties);
    workspace.addScaled(point.gradient, point.gradient, 1, this.#penaltyGradient);
    point.value = point.sums.loss + workspace.dot(point.model, this.#penaltyGradient) / 2;
    this.prior?.addTo(point);
    if (!this.problem.fitIntercept) this.setBiases(point.gradient, 0);
    this.orthant?.addTo(point);
    point.level = level;
    point.workingSet = undefined;
  }

  /** The first pass over the data. It refuses cells that are not finite, and leaves float32 if they do not fit it. */
  *evaluateFirst(point: Point): Steps<void> {
    yield* this.evaluate(point, SumLevel.Diagonal);
    if (this.suitsPrecision(point)) return;
    yield* this.data.checkCells();
    if (!this.widen())
      throw inputError(
        RangeError,
        "X",
        "a column is too large or too small: its products overflow or vanish",
        { advice: "Rescale it" },
      );
    yield* this.evaluateFirst(point);
  }

  /** Whether a point's moments are finite and within the range of the current precision. */
  suitsPrecision({ value, sums }: Point): boolean {
    const least = this.data.numberBytes === 4 ? LEAST_IN_FLOAT32 : this.isPenalised ? 0 : LEAST_IN_FLOAT64;
    const { firstMoments, secondMoments } = sums;
    for (let column = 0; column < this.width; column++) {
      const square = secondMoments[column];
      if (!(square < 1e300) || (square < least && firstMoments[column] !== 0)) return false;
    }
    return Number.isFinite(value);
  }

  /** Whether nothing is penalised and every row is on its own side, so that the loss falls for ever. */
  isSeparatedAt({ sums }: Point): boolean {
    return !this.isPenalised && sums.unseparated === 0;
  }

  isTooSmallForPrecision(point: Point): boolean {
    return this.data.numberBytes === 4 && point.value < LEAST_IN_FLOAT32;
  }

  /** Goes on in float64. Returns false if it was there already. */
  widen(): boolean {
    if (this.data.numberBytes === 8) return false;
    this.data.widen();
    return true;
  }

  /** Goes on in float32, if the rows are dense and their moments at `point` are well within its range. */
  narrow({ sums, level }: Point): boolean {
    const { data } = this;
    const isInRange = (square: number): boolean =>
      square === 0 || (square > LEAST_IN_FLOAT32 && square < 1e30);
    if (
      data.numberBytes === 4 ||
      data.isSparse ||
      level !== SumLevel.Diagonal ||
      !sums.secondMoments.every(isInRange)
    )
      return false;
    data.narrow?.();
    return data.narrow !== undefined;
  }

  /** The best model that ignores the columns. */
  setNullModel(model: Vector): void {
    this.workspace.kernel.clear(model.byteOffset, model.byteLength);
    if (!this.problem.fitIntercept) return;
    const logs = this.problem.classTotals.map((total) => this.workspace.log(total));
    for (let output = 0; output < this.outputCount; output++) {
      model[(output + 1) * this.width - 1] = this.outputCount === 1 ? logs[1] - logs[0] : logs[output];
    }
    this.centreClasses(model);
  }

  nullValue(): number {
    const { classTotals, fitIntercept } = this.problem;
    const { rowCount } = this.data.all;
    const odds = (total: number): number => (fitIntercept ? rowCount / total : classTotals.length);
    const whole = classTotals.reduce(
      (sum, total) => sum + (total > 0 ? total * this.workspace.log(odds(total)) : 0),
      0,
    );
    return (whole * this.rowCount) / rowCount;
  }

  /**
   * Subtracts the mean over the classes, which changes no probability and suits the ridge best.
   * The lasso has its own best shift, so with it only the biases move.
   */
  centreClasses(model: Vector): void {
    if (this.outputCount === 1) return;
    const { workspace } = this;
    const parts = this.split(model).map((part) => (this.orthant ? part.subarray(-1) : part));
    const mean = this.#classMean.subarray(0, parts[0].length);
    workspace.kernel.clear(mean.byteOffset, mean.byteLength);
    for (const part of parts) workspace.addScaled(mean, mean, 1 / this.outputCount, part);
    for (const part of parts) workspace.addScaled(part, part, -1, mean);
  }

  /** One view for each output. */
  split(model: Vector): Vector[] {
    const parts: Vector[] = [];
    for (let at = 0; at < this.length; at += this.width) parts.push(model.subarray(at, at + this.width));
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
    const mean = this.outputCount === 1 ? 0 : intercepts.reduce((sum, part) => sum + part) / this.outputCount;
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

  /** About how far rounding moves this model's scores on the user's own columns. */
  scoreRounding(model: Vector): number {
    const { centre = [] } = this.data;
    const size = model.reduce(
      (sum, weight, entry) => sum + Math.abs(weight * (centre[entry % this.width] ?? 0)),
      0,
    );
    return Number.EPSILON * size;
  }

  #centreScores(model: Vector): number[] {
    const { centre } = this.data;
    return this.split(model).map((part) => (centre ? this.workspace.dot(centre, part) : 0));
  }

  #perWeight(value: number, forBiases: number): Vector {
    const vector = this.workspace.vector(this.length).fill(value);
    this.setBiases(vector, forBiases);
    return vector;
  }
}
