// The lasso term. Between zeros it is linear, so the smooth solvers serve, if they keep to one orthant at a time.

import type { Vector, Workspace } from "../kernel/workspace.ts";
import type { Point } from "./point.ts";

type Place = Pick<Point, "model" | "slope">;

export class Orthant {
  /** The penalty on each entry's absolute value; 0 for biases. */
  readonly thresholds: Vector;
  readonly #workspace: Workspace;

  constructor(workspace: Workspace, thresholds: Vector) {
    this.#workspace = workspace;
    this.thresholds = thresholds;
  }

  /** Adds the penalty to the point's value, and works out its slope. */
  addTo(point: Point): void {
    const { slope, gradient, model } = point;
    const { thresholds } = this;
    point.value += this.#workspace.kernel.addPull(
      slope.byteOffset,
      gradient.byteOffset,
      model.byteOffset,
      thresholds.byteOffset,
      model.length,
    );
  }

  /** Zeros the entries of the weights that are held at 0 at `place`. */
  keepFree(vector: Vector, place: Place): void {
    this.#mask(vector, place, false);
  }

  /** Also zeros the entries of a step that would take a weight from 0 uphill. */
  keepDownhill(step: Vector, place: Place): void {
    this.#mask(step, place, true);
  }

  stopAtZero(model: Vector, from: Vector): void {
    this.#workspace.kernel.stopAtZero(
      model.byteOffset,
      from.byteOffset,
      this.thresholds.byteOffset,
      model.length,
    );
  }

  #mask(vector: Vector, { model, slope }: Place, isStep: boolean): void {
    this.#workspace.kernel.keepFree(
      vector.byteOffset,
      model.byteOffset,
      slope.byteOffset,
      this.thresholds.byteOffset,
      model.length,
      isStep,
    );
  }
}
