// What can be asked of a reducer, and what it answers. Both are plain data.
// A model holds, for each output, its weights on the centred columns and then its bias.

import {
  GramKind,
  MOST_PANEL_ROWS,
  Prediction,
  SumLevel,
  TILE_COLUMNS,
  Total,
} from "../../assembly/protocol.ts";
import type { Moments } from "../data/moments.ts";
import type { Random } from "../data/random.ts";
import { roundUp } from "./heap.ts";
import type { AtModel, Pass } from "./pass.ts";
import type { Steps } from "./steps.ts";
import type { Vector, Workspace } from "./workspace.ts";

export type { AtModel };
export { GramKind, Prediction, SumLevel, Total };

/** The loss, and as far as `level` says, its gradient and the curvature by column. */
export interface GradientRequest extends AtModel {
  kind: "gradient";
  level: SumLevel;
  /** The score from which the second of two classes is predicted. */
  cut: number;
  /** Whether the model is a direction, to which the offsets do not add. */
  isDirection?: boolean;
  /** At `SumLevel.Diagonal`: whether to take `columnSums` too. */
  sumsColumns?: boolean;
  /** Takes each row's curvature for each output. It has `keptLength` for that many. */
  keep?: Vector;
  trail?: Trail;
  /** For `SumLevel.Change`: a step along the trail's direction, in place of the model. */
  step?: Vector;
  /** Is run too. An epoch is serial, so the other threads are free for the sums. Not for streams. */
  beside?: EpochRequest;
}

/** A trail keeps this many numbers for each row and output. */
export const TRAIL_PARTS = 3;

/** What one pass leaves for the next, so that `SumLevel.Change` can go on from there. */
export interface Trail {
  /** Each row's scores, its residuals and its scores along a direction. It has the reducer's `trailLength`. */
  rows: Vector;
  /** Passes go back and forth, so that each begins with rows that are still in the cache. */
  isReversed: boolean;
}

/** For several outputs: what a step from the trail's point would bring. */
export interface TrailStepRequest extends Pick<AtModel, "negligible"> {
  kind: "trailStep";
  trail: Trail;
  /** A shift of each bias, and then a length along the trail's direction. */
  step: Vector;
  /** A new direction for the trail. Only this reads the rows. */
  model?: Vector;
}

/** The loss, and its first two derivatives by the length of a step. */
export interface TrailStep {
  loss: number;
  slope: number;
  curvature: number;
  /** The same by each bias, and the second derivative by that and the length. */
  biases: { slope: number; curvature: number; across: number }[];
}

/** For sparse rows and several outputs: Σ h·x for each entry of a model, by its own class's curvature, and then Σ h·x². */
export interface ClassMomentsRequest extends AtModel {
  kind: "classMoments";
}

/** Σ s·x·(x·v) for each direction v, over about one row in `every`. Directions are laid out like a model's outputs. */
export interface ProductRequest {
  kind: "product";
  directions: Vector;
  every: number;
  /** Whether to read the 16-bit copy, and then all of it. */
  isRough: boolean;
}

/** Keeps each row's scores along the directions. Returns Σ s·score². */
export interface ProjectionRequest {
  kind: "projection";
  directions: Vector;
  keep: Vector;
  isRough: boolean;
}

/** The length of a vector that keeps `count` float32 numbers for each row. Chunks are padded to whole panels. */
export function keptLength(
  { rowCount, chunkCount }: { rowCount: number; chunkCount: number },
  count: number,
): number {
  return (roundUp(rowCount + (MOST_PANEL_ROWS - 1) * chunkCount, MOST_PANEL_ROWS) * count) / 2;
}

/** Packed triangles of Σ h·x·xᵀ: one, or one for each pair of classes in order. */
export interface GramRequest extends AtModel {
  kind: "gram";
  gram: GramKind;
  /** Whether four digits will do. */
  isRough: boolean;
  /** The columns that each triangle takes, in order and ending in the bias. */
  columns: Uint32Array[];
  /** A factor for each column and the bias. */
  scales: Vector;
  /** Rows with less curvature than this are kept with proportional probability. */
  thinning: number;
  /** Whether the kept rows stand in for the dropped. If not, the result is at most the true matrix. */
  reweigh: boolean;
  cyclesPerRow: number;
}

export interface StepRequest extends AtModel {
  kind: "step";
  step: Vector;
}

/** The results for each row, in order. */
export interface PredictionRequest extends AtModel {
  prediction: Prediction;
  threshold: number;
}

/** One pass of gradient descent in mini-batches, which advances `state`. */
export interface EpochRequest {
  kind: "epoch";
  state: DescentState;
  batchSize: number;
  /** With it, chunks and their panels come in a new order. */
  random?: Random;
  /** The objective's gradient at the start, from which each batch then only estimates the change (SVRG). */
  gradient?: Vector;
  /** For rows in one chunk: this many epochs in a row. On small data, setting one up costs more than running it. */
  repeats?: number;
}

/** The scores are by each class but the first, and by each column and the bias. Needs full precision. */
export interface ScoresRequest extends AtModel {
  /** 1 for the last row of each cluster, whose rows share one score. Default: each row has its own. */
  ends?: Uint8Array;
}

/** Needs full precision. */
export interface VariancesRequest {
  /** Symmetric, over the columns and the bias, row by row. */
  covariance: Vector;
  /** Of two classes, for each row's score as well. */
  model?: Vector;
}

/** For two classes. With the inverse information, a row's leverage is h = s·p·(1 − p) times its variance. */
export interface LeverageRequest extends AtModel, Pick<VariancesRequest, "covariance"> {
  kind: "leverages";
}

/** A pass that no fit makes. It brings its own code, which only the bundles that need it then hold. Not for shards. */
interface LocalRequest {
  kind: "local";
  run(pass: Pass): Steps<unknown>;
}

export type Request =
  | LeverageRequest
  | GradientRequest
  | TrailStepRequest
  | ClassMomentsRequest
  | ProductRequest
  | ProjectionRequest
  | GramRequest
  | StepRequest
  | LocalRequest
  | EpochRequest
  /** Of dense rows in memory, `peaks` rise to about each column's largest weight·(x − mean)². */
  | { kind: "moments"; peaks?: Float64Array };

export interface Results {
  gradient: Sums;
  trailStep: TrailStep;
  classMoments: { first: Vector; second: Vector; all: Vector };
  product: { products: Vector; all: Vector };
  projection: number;
  gram: Vector;
  step: StepTest;
  local: unknown;
  epoch: undefined;
  /** Of the centred columns, by the rows' own weights. */
  moments: Moments;
  /** Σ h·(p − ½)·[x 1]: the gradient of −½·log det(information). */
  leverages: Vector;
}

/** Views of one vector. */
export interface Sums {
  all: Vector;
  /** Indexed by `Total`. */
  totals: Vector;
  /** Σ s·p·(1 − p) for each output. */
  curvatures: Vector;
  gradient: Vector;
  /** Σ h·x and Σ h·x² for each column and the bias, where h is the row's curvature. */
  firstMoments: Vector;
  secondMoments: Vector;
  /** Σ s·x likewise, where it was asked for. */
  columnSums: Vector;
}

/** `all` ends in the two moments, each as long as the model. */
export function splitClassMoments(all: Vector, { length }: Vector): Results["classMoments"] {
  return { all, first: all.subarray(-2 * length, -length), second: all.subarray(-length) };
}

export function newSums(workspace: Workspace, outputCount: number, width: number): Sums {
  const gradientAt = Total.Count + outputCount;
  const momentsAt = gradientAt + outputCount * width;
  const all = workspace.vector(momentsAt + 3 * width);
  return {
    all,
    totals: all.subarray(0, Total.Count),
    curvatures: all.subarray(Total.Count, gradientAt),
    gradient: all.subarray(gradientAt, momentsAt),
    firstMoments: all.subarray(momentsAt, momentsAt + width),
    secondMoments: all.subarray(momentsAt + width, -width),
    columnSums: all.subarray(-width),
  };
}

export interface StepTest {
  /** Whether the step would, to first order, more than halve any probability that is not negligible. */
  isDualInfeasible: boolean;
  /** stepᵀ·H·step for the loss. It comes from the scores, and so keeps digits that a Gram matrix has lost. */
  curvature: number;
}

/** The part of a penalty that is not smooth, for each entry of a model. The bounds come together. */
export interface Kinks {
  l1: Vector;
  lower?: Vector;
  upper?: Vector;
}

export type OptimizerName = "plain" | "momentum" | "adam";

/** Each step is weights −= rates ∘ direction(mean gradient of the batch + l2 ∘ weights), stopped at any kink. */
export interface DescentState {
  optimizer: OptimizerName;
  weights: Vector;
  rates: Vector;
  l2: Vector;
  kinks?: Kinks;
  /** The optimizer's running averages, and 0.9ᵗ and 0.999ᵗ after t steps. */
  mean: Vector;
  square: Vector;
  decays: number[];
  /** Of the last epoch: a little less than the loss of its batches, each at the weights that met it. */
  lossOnTheWay: number;
}

export function gramCount(kind: GramKind, classCount: number): number {
  return kind === GramKind.Pooled ? 1 : (classCount * (classCount - 1)) / 2;
}

export function triangleLength(columnCount: number): number {
  const width = roundUp(columnCount + 1, TILE_COLUMNS);
  return (width * (width + TILE_COLUMNS)) / 2;
}

export function predictionWidth(kind: Prediction, classCount: number): number {
  return kind === Prediction.ClassIndex || (kind === Prediction.Scores && classCount === 2) ? 1 : classCount;
}
