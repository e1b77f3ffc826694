import { SumLevel, Sums } from "../kernel/sums.ts";
import type { Vector } from "../kernel/workspace.ts";
import type { Objective } from "./objective.ts";
import type { WorkingSet } from "./working-set.ts";

/** A model, with what the last pass found there. */
export class Point {
  readonly model: Vector;
  readonly sums: Sums;
  /** Of the smooth part of the objective: all but the lasso. */
  readonly gradient: Vector;
  /** The steepest slope of the whole objective. Without a lasso, it is the gradient. */
  readonly slope: Vector;
  value = Number.NaN;
  level: SumLevel = SumLevel.Loss;
  /** Kept here once it has been worked out. */
  workingSet: WorkingSet | undefined;

  constructor({ workspace, outputCount, width, length, orthant }: Objective) {
    this.model = workspace.vector(length);
    this.sums = new Sums(workspace, outputCount, width);
    this.gradient = this.sums.gradient;
    this.slope = orthant ? workspace.vector(length) : this.gradient;
  }

  /** The gradient's largest entry in size: at the null model, the lasso under which no column enters. */
  get steepest(): number {
    return this.gradient.reduce((most, slope) => Math.max(most, Math.abs(slope)), 0);
  }

  copyFrom(other: Point): void {
    this.model.set(other.model);
    this.sums.all.set(other.sums.all);
    this.slope.set(other.slope);
    this.value = other.value;
    this.level = other.level;
    this.workingSet = undefined;
  }
}
