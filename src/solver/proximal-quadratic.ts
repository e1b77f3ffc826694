// Minimises gᵀd + ½·dᵀHd + Σ l1·|start + d| within bounds, for an H with a unit diagonal.
// Coordinate descent finds which weights are off their kinks but crawls where columns are correlated. A Cholesky
// solve on those weights is exact but cannot choose them. So the two take turns.

import { sum } from "../data/numbers.ts";
import type { Steps } from "../kernel/steps.ts";
import type { Vector, Workspace } from "../kernel/workspace.ts";
import { Cholesky, RANK_TOLERANCE, type System } from "./cholesky.ts";
import type { Objective } from "./objective.ts";
import { type Penalty, proximalMove } from "./penalty.ts";
import type { Point } from "./point.ts";

/** The solves are limited by their cost, but not to fewer than this. */
const LEAST_SOLVES = 12;
const SOLVE_CYCLES = 3e8;
/** Where at most this share of the free weights have stopped, updating the factor beats making it anew. Such a solve costs this share. */
const MOST_DROPPED = 1 / 16;
const UPDATE_SHARE = 0.04;
const MOST_SWEEPS = 12;
/** More turns than this are only a crawl along what H cannot resolve. */
const MOST_TURNS = 30;
/** Work ends when a turn adds less than this share to the gain. */
const SETTLED_SHARE = 1e-4;

/** In the system's units, and from the start: the least move off a kink must count, however large the weight is. */
interface Unknown {
  /** d, exactly on any kink. */
  move: number;
  /** At the start. */
  slope: number;
  l1: number;
  zero: number;
  lower: number;
  upper: number;
  /** What shifts between the classes have taken from the start, in the model's units. */
  shift: number;
}

export class ProximalQuadratic {
  isSolved = false;
  readonly #workspace: Workspace;
  readonly #system: System;
  readonly #penalty: Penalty;
  /** The unknowns of each column that has all its classes here, and so can shift. */
  readonly #shiftable: number[][];
  /** Of the objective's value. */
  readonly #rounding: number;
  readonly #unknowns: Unknown[];
  /** g + Hd */
  readonly #gradient: Vector;
  /** The unknowns that the last solve covered. Their factor also has a place for any that were dropped from it. */
  #free: number[] = [];
  #factored: number[] = [];
  #factor: Cholesky | undefined;
  #shiftGain = 0;

  /** Takes over the system. */
  constructor(
    { workspace, penalty, width, outputCount }: Objective,
    system: System,
    { model, gradient, value }: Point,
  ) {
    const { matrix, entries, scales } = system;
    const { l1, lower, upper } = penalty.kinks ?? {};
    this.#workspace = workspace;
    this.#system = system;
    this.#penalty = penalty;
    const columns = entries.map((entry) => entry % width);
    const all = [...columns.keys()];
    this.#shiftable = entries
      .filter((entry) => entry < width - 1 && outputCount > 1)
      .map((column) => all.filter((index) => columns[index] === column))
      .filter(({ length }) => length === outputCount);
    this.#rounding = Number.EPSILON * value;
    this.#unknowns = entries.map((entry, index) => ({
      move: 0,
      shift: 0,
      slope: gradient[entry] * scales[index],
      l1: (l1?.[entry] ?? 0) * scales[index],
      zero: -model[entry] / scales[index],
      lower: ((lower?.[entry] ?? -Infinity) - model[entry]) / scales[index],
      upper: ((upper?.[entry] ?? Infinity) - model[entry]) / scales[index],
    }));
    this.#gradient = workspace.vector(entries.length);
    this.#gradient.set(this.#unknowns.map(({ slope }) => slope));
    matrix.mirror();
  }

  /** A rough matrix that is short of full rank may be indefinite, and have no minimum, so work on one ends there. */
  *minimise(isRough: boolean): Steps<void> {
    const { pace } = this.#workspace.limits;
    const size = this.#unknowns.length;
    let solvesLeft = Math.min(20 * size, Math.max(LEAST_SOLVES, SOLVE_CYCLES / ((size * size * size) / 11)));
    let isExact = false;
    for (let turn = 0; turn < MOST_TURNS && solvesLeft > 0; turn++) {
      const solved = new Set(this.#free);
      for (let sweep = 0; sweep < MOST_SWEEPS; sweep++) {
        if (pace?.isDue) yield* pace.giveWay();
        const isSettled = this.#sweep() <= SETTLED_SHARE * (this.gain + this.#rounding);
        // A newcomer that gains little alone may gain much against a column that is nearly its twin.
        this.isSolved =
          isSettled && isExact && sweep === 0 && this.#findFree().every((index) => solved.has(index));
        if (this.isSolved) return;
        if (isSettled) break;
      }
      // A sweep would bring a stopped weight straight back, so go on until a step meets no kink.
      do {
        solvesLeft -= (yield* this.#updateFactor()) ? 1 : UPDATE_SHARE;
        isExact = (yield* this.#stepOnFree()) && !this.#isStale;
        if (isRough && this.factor.leastPivot < RANK_TOLERANCE) return;
      } while (solvesLeft > 0 && !isExact);
    }
  }

  /** How far the model has fallen. A running sum would keep the rounding of far moves that were taken back. */
  get gain(): number {
    const rise = this.#unknowns.reduce(
      (sum, { move, slope, l1, zero }, index) =>
        sum + (move * (slope + this.#gradient[index])) / 2 + l1 * growth(-zero, move),
      -this.#shiftGain,
    );
    // If rounding has made it rise, the gain is no surer than that.
    return Math.abs(rise);
  }

  /** Of the free weights' part of H. Needs `minimise`, after which it is the caller's to free. */
  get factor(): Cholesky {
    return this.#factor as Cholesky;
  }

  /** Writes d to its entries of a step from `model`. */
  writeStep(out: Vector, model: Vector): void {
    const { entries, scales } = this.#system;
    const penalty = this.#penalty;
    for (const [index, { move, zero, lower, upper, shift }] of this.#unknowns.entries()) {
      const entry = entries[index];
      const bounds =
        move === lower ? penalty.kinks?.lower : move === upper ? penalty.kinks?.upper : undefined;
      out[entry] =
        bounds || move === zero
          ? penalty.stepTo(entry, model[entry], bounds?.[entry] ?? 0)
          : move * scales[index] - shift;
    }
  }

  /** The part of a further `step` that comes before the first kink, past which the slopes are others. */
  cutAtKink(step: Float64Array): Float64Array {
    const { entries, scales } = this.#system;
    const reach = this.#unknowns.reduce((least, unknown, index) => {
      const move = step[entries[index]] / scales[index];
      return move ? Math.min(least, Math.abs((nextKink(unknown, move) - unknown.move) / move)) : least;
    }, 1);
    return step.map((move) => reach * move);
  }

  free(): void {
    this.#system.matrix.free();
    this.#workspace.free(this.#gradient);
  }

  /** Past its rank, an updated factor is good enough to steer by, and no more. */
  get #isStale(): boolean {
    return this.#free.length < this.#factored.length && this.factor.lost.length > 0;
  }

  #findFree(): number[] {
    const isFree = ({ move, l1, zero, lower, upper }: Unknown): boolean =>
      (move !== zero || l1 === 0) && move > lower && move < upper;
    return [...this.#unknowns.keys()].filter((index) => isFree(this.#unknowns[index]));
  }

  /** Moves each weight in turn to its own minimum, and returns what that gained. */
  #sweep(): number {
    const { matrix } = this.#system;
    let gain = 0;
    for (const [index, unknown] of this.#unknowns.entries()) {
      const { move: from, l1, zero } = unknown;
      const [slope, curvature] = [this.#gradient[index], matrix.diagonal(index)];
      const move = proximalMove(from, slope, curvature, unknown, zero);
      if (move === 0) continue;
      gain += -move * (slope + (move * curvature) / 2) - l1 * growth(from - zero, move);
      advance(unknown, move);
      matrix.addRow(this.#gradient, move, index);
    }
    for (const indices of this.#shiftable) gain += this.#shift(indices);
    return gain;
  }

  /**
   * Under a lasso, the best shift leaves a class at 0, so that the free weights have a minimum. The data cannot see it, but
   * H's damping and rounding would. So it moves the start, and leaves d as it is.
   */
  #shift(indices: number[]): number {
    const { entries, scales } = this.#system;
    const column = entries[indices[0]];
    const above = (kink: "zero" | "lower" | "upper"): number[] =>
      indices.map((index) => (this.#unknowns[index].move - this.#unknowns[index][kink]) * scales[index]);
    const weights = above("zero");
    const wanted = this.#penalty.bestShift(column, weights);
    const shift = wanted && Math.min(...above("lower"), Math.max(...above("upper"), wanted));
    if (!shift) return 0;

    const { l1, l2 } = this.#penalty.on(column);
    const saving = (weight: number): number =>
      l2 * shift * (weight - shift / 2) - l1 * growth(weight, -shift);
    for (const index of indices) {
      const [unknown, scale] = [this.#unknowns[index], scales[index]];
      this.#shiftGain += saving(-unknown.zero * scale);
      unknown.shift += shift;
      unknown.slope -= l2 * shift * scale;
      this.#gradient[index] -= l2 * shift * scale;
      for (const kink of ["zero", "lower", "upper"] as const)
        unknown[kink] =
          (unknown.move - unknown[kink]) * scale === shift ? unknown.move : unknown[kink] + shift / scale;
    }
    return sum(weights.map(saving));
  }

  /** Goes towards the minimum over the free weights. Returns whether it got there without meeting a kink. */
  *#stepOnFree(): Steps<boolean> {
    const [workspace, unknowns, gradient] = [this.#workspace, this.#unknowns, this.#gradient];
    const { matrix } = this.#system;
    // `change` is H·step.
    const [step, change, lasso] = [0, 1, 2].map(() => workspace.vector(unknowns.length));
    lasso.set(unknowns.map(({ move, l1, zero }) => l1 * Math.sign(move - zero)));
    const uphill = gradient.map((slope, index) => slope + lasso[index]);
    yield* this.factor.solve(
      uphill,
      uphill,
      this.#factored,
      this.#factored.map(() => 1),
    );
    let [largestWeight, longestStep] = [0, 0];
    const legs = this.#free.map((index) => {
      const { move, zero } = unknowns[index];
      step[index] = -uphill[index];
      matrix.addRow(change, step[index], index);
      largestWeight = Math.max(largestWeight, Math.abs(move - zero));
      longestStep = Math.max(longestStep, Math.abs(step[index]));
      const kink = nextKink(unknowns[index], step[index]);
      return { index, kink, reach: Math.abs((kink - move) / step[index]) };
    });
    const stops = legs.filter(({ reach }) => reach < 1).sort((left, right) => left.reach - right.reach);

    // Up to the first kink the model is sure to fall. Each weight then stops at its own, and the rest go on while it
    // falls, but not so far along a flat direction that rounding swamps the gain.
    const toMinimum = (reach: number): number => {
      if (reach * longestStep > 100 * largestWeight) return 0;
      const slope = workspace.dot(step, gradient) + workspace.dot(step, lasso);
      return slope < 0 ? -slope / Math.max(0, workspace.dot(step, change)) : 0;
    };
    let gone = 0;
    for (let rank = 0; rank <= stops.length; rank++) {
      const { index, kink, reach = 1 } = stops[rank] ?? {};
      const length = rank === 0 ? reach : Math.min(reach, gone + toMinimum(reach));
      workspace.addScaled(gradient, gradient, length - gone, change);
      gone = length;
      if (length < reach || rank === stops.length) break;
      matrix.addRow(change, -step[index], index);
      [unknowns[index].move, step[index]] = [kink, 0];
    }
    for (const index of this.#free) advance(unknowns[index], gone * step[index]);
    for (const vector of [step, change, lasso]) workspace.free(vector);
    return stops.length === 0;
  }

  /** Brings the factor to the weights that are now free. Returns whether it had to be made anew. */
  *#updateFactor(): Steps<boolean> {
    const [before, free] = [this.#free, this.#findFree()];
    const isFree = new Set(free);
    const stopped = before.filter((index) => !isFree.has(index));
    const mayUpdate = stopped.length > 0 ? stopped.length <= free.length * MOST_DROPPED : !this.#isStale;
    this.#free = free;
    if (this.#factor && mayUpdate && before.length - stopped.length === free.length) {
      for (const index of stopped) this.#factor.system.matrix.drop(this.#factored.indexOf(index));
      return false;
    }
    this.#factor?.free();
    this.#factored = free;
    this.#factor = yield* Cholesky.ofPart(this.#workspace, this.#system, free);
    return true;
  }
}

/** Lands exactly on a kink that it reaches. */
function advance(unknown: Unknown, move: number): void {
  const { move: from, zero, lower, upper } = unknown;
  unknown.move =
    move <= lower - from ? lower : move >= upper - from ? upper : move === zero - from ? zero : from + move;
}

/** |weight + move| − |weight|, with all the digits of a small move. */
function growth(weight: number, move: number): number {
  const isSameSide = weight * (weight + move) > 0;
  return isSameSide ? Math.sign(weight) * move : Math.abs(weight + move) - Math.abs(weight);
}

/** The first kink that a weight meets, going the way of `step`. */
function nextKink({ move, l1, zero, lower, upper }: Unknown, step: number): number {
  const meetsZero = l1 > 0 && (move - zero) * step < 0;
  return step > 0
    ? Math.min(upper, meetsZero ? zero : Infinity)
    : Math.max(lower, meetsZero ? zero : -Infinity);
}
