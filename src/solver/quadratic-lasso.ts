// Minimises gᵀd + ½·dᵀHd + Σ τ·|start + d|, for an H with a unit diagonal.
// Coordinate descent finds which weights are not 0 but crawls where columns are correlated. A Cholesky solve on
// those weights is exact but cannot choose them. So the two take turns.

import type { Steps } from "../kernel/steps.ts";
import type { SymmetricMatrix } from "../kernel/symmetric.ts";
import type { Vector, Workspace } from "../kernel/workspace.ts";
import { DAMPING } from "./assemble.ts";

/** The solves are limited by their cost, but not to fewer than this. */
const LEAST_SOLVES = 12;
const SOLVE_CYCLES = 3e8;
const MOST_SWEEPS = 12;
/** Work ends when a turn adds less than this share to the gain. */
const SETTLED_SHARE = 1e-4;

export class QuadraticLasso {
  /** start + d, with exact zeros; and d, which keeps its digits however small it is. */
  readonly weights: number[];
  readonly moves: number[];
  /** How far the model has fallen. */
  gain = 0;
  isSolved = false;
  /** The weights that the last solve covered, and their pivots. */
  support: number[] = [];
  pivots: number[] = [];
  readonly #workspace: Workspace;
  readonly #matrix: SymmetricMatrix;
  readonly #thresholds: number[];
  /** g + Hd */
  readonly #gradient: Vector;
  readonly #work: Vector;
  #factor: SymmetricMatrix | undefined;

  /** Takes over the matrix. */
  constructor(
    workspace: Workspace,
    matrix: SymmetricMatrix,
    terms: Record<"start" | "gradient" | "thresholds", number[]>,
  ) {
    this.#workspace = workspace;
    this.#matrix = matrix;
    this.#thresholds = terms.thresholds;
    this.weights = terms.start;
    this.moves = terms.start.map(() => 0);
    this.#gradient = workspace.vector(terms.start.length);
    this.#gradient.set(terms.gradient);
    this.#work = workspace.vector(matrix.paddedSize);
    matrix.mirror();
  }

  *minimise(): Steps<void> {
    const { pace } = this.#workspace.limits;
    const size = this.weights.length;
    let solvesLeft = Math.min(20 * size, Math.max(LEAST_SOLVES, SOLVE_CYCLES / ((size * size * size) / 11)));
    let isExact = false;
    while (solvesLeft > 0) {
      const solved = new Set(this.support);
      for (let sweep = 0; sweep < MOST_SWEEPS; sweep++) {
        if (pace?.isDue) yield* pace.giveWay();
        const isSettled = this.#sweep() <= SETTLED_SHARE * this.gain;
        // A newcomer that gains little alone may gain much against a column that is nearly its twin.
        this.isSolved =
          isSettled && isExact && sweep === 0 && this.#findSupport().every((index) => solved.has(index));
        if (this.isSolved) return;
        if (isSettled) break;
      }
      // A sweep would bring a dropped weight straight back, so go on until a step meets no zero.
      do isExact = yield* this.#stepOnSupport();
      while (--solvesLeft > 0 && !isExact);
    }
  }

  /** Of the support's part of H. Needs `minimise`. */
  get factor(): SymmetricMatrix {
    return this.#factor as SymmetricMatrix;
  }

  /** Solves with the factor. The result lasts until the next call. */
  *solveOnSupport(rightSide: number[]): Steps<Vector> {
    const { factor } = this;
    const solution = this.#work.subarray(0, factor.paddedSize).fill(0);
    solution.set(rightSide);
    yield* factor.solve(solution);
    return solution;
  }

  /** As the factor's own method, with a result that lasts until the next call. */
  *findOwnDirection(place: number): Steps<Vector> {
    const direction = this.#work.subarray(0, this.factor.paddedSize);
    yield* this.factor.findOwnDirection(place, direction);
    return direction;
  }

  free(): void {
    this.#matrix.free();
    this.#factor?.free();
    this.#workspace.free(this.#gradient);
    this.#workspace.free(this.#work);
  }

  #findSupport(): number[] {
    return [...this.weights.keys()].filter(
      (index) => this.weights[index] !== 0 || this.#thresholds[index] === 0,
    );
  }

  /** Moves one weight, and returns what that gained. */
  #move(index: number, move: number): number {
    const weight = this.weights[index];
    const isSameSide = weight * (weight + move) > 0;
    const growth = isSameSide ? Math.sign(weight) * move : Math.abs(weight + move) - Math.abs(weight);
    const gain =
      -move * (this.#gradient[index] + (move * this.#matrix.diagonal(index)) / 2) -
      this.#thresholds[index] * growth;
    this.weights[index] += move;
    this.moves[index] += move;
    this.gain += gain;
    this.#matrix.addRow(this.#gradient, move, index);
    return gain;
  }

  #sweep(): number {
    let gain = 0;
    for (const [index, weight] of this.weights.entries()) {
      const curvature = this.#matrix.diagonal(index);
      const [slope, threshold] = [this.#gradient[index], this.#thresholds[index]];
      const [upwards, downwards] = [-(slope + threshold) / curvature, -(slope - threshold) / curvature];
      const move = weight + upwards > 0 ? upwards : weight + downwards < 0 ? downwards : -weight;
      if (move !== 0) gain += this.#move(index, move);
    }
    return gain;
  }

  /** Goes towards the minimum with the present signs. Returns whether it got there without meeting a zero. */
  *#stepOnSupport(): Steps<boolean> {
    const { weights } = this;
    const thresholds = this.#thresholds;
    const support = this.#findSupport();
    if (
      support.length !== this.support.length ||
      support.some((index, place) => index !== this.support[place])
    )
      yield* this.#refactor(support);
    const step = Array.from(
      yield* this.solveOnSupport(
        support.map((index) => -this.#gradient[index] - thresholds[index] * Math.sign(weights[index])),
      ),
    );
    const starts = support.map((index) => weights[index]);
    const reaches = support.map((index, place) =>
      thresholds[index] > 0 && starts[place] * step[place] < 0 ? -starts[place] / step[place] : Infinity,
    );
    const zeros = reaches.filter((reach) => reach < 1).sort((left, right) => left - right);

    // Up to the first zero the model is sure to fall. Going on, with each weight stopped at its zero, usually gains
    // more, but not so far along a flat direction that rounding swamps the gain.
    const largest = (list: number[]): number =>
      list.reduce((most, entry) => Math.max(most, Math.abs(entry)), 0);
    const farthest = (100 * largest(starts)) / largest(step);
    const strides = [...zeros.filter((_, rank) => (rank & (rank + 1)) === 0), 1];
    let gone = 0;
    for (const stride of strides.filter((far, rank) => rank === 0 || far <= farthest)) {
      const moves = support.map((index, place) =>
        reaches[place] <= stride ? -weights[index] : (stride - gone) * step[place],
      );
      const gain = support.reduce((sum, index, place) => sum + this.#move(index, moves[place]), 0);
      if (gain < 0 && gone > 0) {
        for (const [place, index] of support.entries()) this.#move(index, -moves[place]);
        break;
      }
      gone = stride;
    }
    return zeros.length === 0;
  }

  *#refactor(support: number[]): Steps<void> {
    this.#factor?.free();
    const factor = this.#matrix.select(support);
    this.#factor = factor;
    this.support = support;
    yield* factor.factor(DAMPING / 2);
    this.pivots = support.map((index, place) =>
      this.#matrix.diagonal(index) > 0.5 ? factor.diagonal(place) * factor.diagonal(place) : 1,
    );
  }
}
