// Step sizes for gradient descent when the user gives none.
// Each weight's rate is inversely proportional to its column's curvature. An epoch that raises the loss is undone
// and the rates shrink; otherwise they grow a little. Each epoch's move is also carried on by a share of the last,
// as in Nesterov's method with restarts (O'Donoghue and Candès, 2015), which is what copes with correlated columns.

import { type DescentState, SumLevel } from "../kernel/requests.ts";
import type { Steps } from "../kernel/steps.ts";
import type { Vector } from "../kernel/workspace.ts";
import type { Objective } from "./objective.ts";
import type { Point } from "./point.ts";

const COARSE_NOISE = 1e-7;
const GROWTH = 1.015;
const SHRINKAGE = 0.7;

export class OwnRates {
  readonly #objective: Objective;
  readonly #descent: DescentState;
  readonly #isAdam: boolean;
  readonly #unitRates: Vector;
  readonly #trial: Point;
  /** Where the last epoch's own steps ended. */
  readonly #lastEnd: Vector;
  #gain: number;
  /** Epochs kept, in all and since the last that was undone. */
  #kept = 0;
  #streak = 0;
  #nearMisses = 0;

  /** `start` must have been evaluated with its moments. */
  constructor(objective: Objective, descent: DescentState, start: Point) {
    const { optimizer } = descent;
    this.#objective = objective;
    this.#descent = descent;
    this.#isAdam = optimizer === "adam";
    this.#unitRates = objective.workspace.vector(objective.length);
    this.#lastEnd = objective.workspace.vector(objective.length);
    this.#trial = objective.newPoint();
    // The scaled curvature is at most the number of columns. Momentum multiplies a step by ten.
    this.#gain = (optimizer === "plain" ? 3 : 0.3) / objective.width;
    this.#measure(start);
    objective.workspace.multiply(descent.rates, this.#gain, this.#unitRates);
  }

  /** After an epoch from `point`: moves the point on, or the descent back, and sets the next rates. */
  *review(point: Point): Steps<void> {
    const objective = this.#objective;
    const { workspace, penalty } = objective;
    const [trial, descent] = [this.#trial, this.#descent];
    workspace.addScaled(trial.model, descent.weights, -1, this.#lastEnd);
    // What the epoch left on a kink stays there.
    if (penalty.kinks)
      yield* penalty
        .keepFree(trial.model, { model: descent.weights, pseudoGradient: trial.pseudoGradient.fill(0) })
        .run();
    workspace.addScaled(trial.model, descent.weights, this.#streak / (this.#streak + 5), trial.model);
    yield* penalty.project(trial.model).run();
    this.#lastEnd.set(descent.weights);
    // Each class has the same rates, so the penalty alone would pull their mean to 0, and slowly.
    yield* penalty.centreClasses(trial.model);
    const isDueToMeasure = (this.#kept & (this.#kept + 1)) === 0;
    yield* objective.evaluate(trial, isDueToMeasure ? SumLevel.Diagonal : SumLevel.Gradient);

    if (trial.value <= point.value) {
      point.copyFrom(trial);
      if (isDueToMeasure) this.#measure(point);
      this.#kept++;
      this.#streak++;
      this.#gain *= GROWTH;
    } else if (
      trial.value <= point.value * (1 + COARSE_NOISE) &&
      ++this.#nearMisses > 2 &&
      objective.precision.raise()
    ) {
      // These sums can no longer tell a good epoch from a bad one.
      yield* objective.evaluate(point, SumLevel.Gradient);
      this.#streak = 0;
    } else {
      workspace.clear(descent.mean);
      workspace.clear(descent.square);
      descent.decays = [1, 1];
      this.#streak = 0;
      this.#gain *= SHRINKAGE;
    }
    descent.weights.set(point.model);
    workspace.multiply(descent.rates, this.#gain, this.#unitRates);
  }

  #measure({ sums }: Point): void {
    const { width, length, penalty, rows, problem } = this.#objective;
    for (let index = 0; index < length; index++) {
      const curvature = (sums.secondMoments[index % width] + penalty.l2[index % width]) / rows.rowCount;
      this.#unitRates[index] = curvature > 0 ? 1 / (this.#isAdam ? Math.sqrt(curvature) : curvature) : 0;
    }
    if (!problem.fitIntercept) this.#objective.setBiases(this.#unitRates, 0);
  }
}
