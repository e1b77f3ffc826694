// The one factorisation: of a symmetric system over some entries of a model, scaled to a unit diagonal.

import type { Steps } from "../kernel/steps.ts";
import type { SymmetricMatrix } from "../kernel/symmetric.ts";
import type { Vector, Workspace } from "../kernel/workspace.ts";

export interface System {
  matrix: SymmetricMatrix;
  /** For each unknown, its place in a model, and what one unit of it is there. */
  entries: number[];
  scales: number[];
}

/** Added to a unit diagonal, to outweigh rounding error. */
export const DAMPING = 1e-14;
/** A pivot below this is mostly damping and rounding. */
export const RANK_TOLERANCE = 1e-12;

/** Changes the units of the unknowns, so that the diagonal is 1, or 0 for an empty row, plus `damping`. */
export function equilibrate(workspace: Workspace, { matrix, scales }: System, damping: number): void {
  const toUnit = workspace.vector(scales.length);
  for (let index = 0; index < scales.length; index++) {
    toUnit[index] = matrix.diagonal(index) > 1e-300 ? 1 / Math.sqrt(matrix.diagonal(index)) : 0;
    scales[index] *= toUnit[index] || 1;
  }
  matrix.scale(toUnit);
  for (let index = 0; index < scales.length; index++) matrix.add(index, index, damping);
  workspace.free(toUnit);
}

export class Cholesky {
  /** The share of its own curvature that each unknown keeps beyond those before it, and 0 for an empty one. */
  readonly pivots: number[] = [];
  readonly system: System;
  readonly #workspace: Workspace;
  #work: Vector | undefined;

  /** Takes over a system that has been equilibrated. Smaller pivots are raised to `leastPivot`. */
  static *of(workspace: Workspace, system: System, leastPivot = DAMPING / 2): Steps<Cholesky> {
    const { matrix, scales } = system;
    const isEmpty = scales.map((_, index) => matrix.diagonal(index) < 0.5);
    yield* matrix.factor(leastPivot);
    const factor = new Cholesky(workspace, system);
    for (let index = 0; index < scales.length; index++)
      factor.pivots.push(isEmpty[index] ? 0 : matrix.diagonal(index) * matrix.diagonal(index));
    return factor;
  }

  /** Of these unknowns alone. The system stays as it is. */
  static ofPart(workspace: Workspace, { matrix, entries, scales }: System, part: number[]): Steps<Cholesky> {
    const pick = (list: number[]): number[] => part.map((index) => list[index]);
    return Cholesky.of(workspace, {
      matrix: matrix.select(part),
      entries: pick(entries),
      scales: pick(scales),
    });
  }

  private constructor(workspace: Workspace, system: System) {
    this.#workspace = workspace;
    this.system = system;
  }

  /** Empty unknowns aside. */
  get leastPivot(): number {
    return this.pivots.reduce((least, pivot) => Math.min(least, pivot || 1), 1);
  }

  /** The unknowns past the numerical rank. */
  get lost(): number[] {
    const { pivots } = this;
    return [...pivots.keys()].filter((index) => pivots[index] > 0 && pivots[index] < RANK_TOLERANCE);
  }

  /** Writes the solution to the `entries` of `out`. They may hold several runs of the unknowns, each a system of its own. */
  *solve(
    out: Float64Array,
    rightSide: Float64Array,
    entries: ArrayLike<number> = this.system.entries,
    scales = this.system.scales,
  ): Steps<void> {
    const { matrix } = this.system;
    const size = scales.length;
    if (size === 0) return;
    const work = this.#workFor((entries.length / size) * matrix.paddedSize);
    for (let first = 0, at = 0; first < entries.length; first += size, at += matrix.paddedSize)
      for (let index = 0; index < size; index++)
        work[at + index] = rightSide[entries[first + index]] * scales[index];
    yield* matrix.solve(work);
    for (let first = 0, at = 0; first < entries.length; first += size, at += matrix.paddedSize)
      for (let index = 0; index < size; index++)
        out[entries[first + index]] = work[at + index] * scales[index];
  }

  /** Writes the direction that an unknown adds to those before it. Its pivot is the curvature there. */
  *nullVector(index: number, out: Vector): Steps<void> {
    const { matrix, entries, scales } = this.system;
    const work = this.#workFor(matrix.paddedSize);
    yield* matrix.nullVector(index, work);
    out.fill(0);
    for (let other = 0; other <= index; other++) out[entries[other]] = work[other] * scales[other];
  }

  /** Sets the curvature along an unknown's null vector, as solutions will take it. */
  setPivot(index: number, curvature: number): void {
    const { matrix } = this.system;
    matrix.add(index, index, Math.sqrt(curvature) - matrix.diagonal(index));
  }

  /** Takes a share of an earlier unknown's null vector from this one's. */
  subtractNullVector(index: number, earlier: number, share: number): void {
    const { matrix } = this.system;
    matrix.add(earlier, index, share * matrix.diagonal(earlier));
  }

  free(): void {
    this.system.matrix.free();
    if (this.#work) this.#workspace.free(this.#work);
  }

  /** What pads the unknowns stays 0 through every solve. */
  #workFor(length: number): Vector {
    if (this.#work?.length === length) return this.#work;
    if (this.#work) this.#workspace.free(this.#work);
    this.#work = this.#workspace.vector(length);
    return this.#work;
  }
}
