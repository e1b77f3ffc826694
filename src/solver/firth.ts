// Firth's bias reduction for two classes: f(θ) = loss(θ) − ½·log det I(θ), where I is the information.
// (Firth, "Bias reduction of maximum likelihood estimates", 1993.) Values are on the scale of the user's weights.

import { inputError } from "../data/errors.ts";
import { GramKind, SumLevel } from "../kernel/requests.ts";
import type { Steps } from "../kernel/steps.ts";
import type { Vector } from "../kernel/workspace.ts";
import { type HessianShape, hessianShape, mostUnknowns } from "./hessian-plan.ts";
import { Information } from "./information.ts";
import type { Objective } from "./objective.ts";
import type { Point } from "./point.ts";

/** All of it is outside the kernel. Matrices go row by row. */
export interface FirthPoint {
  model: Float64Array;
  value: number;
  /** About how far rounding moves the value. */
  noise: number;
  gradient: Float64Array;
  /** The part of the gradient that is the penalty's. */
  penaltyGradient: Float64Array;
  information: Float64Array;
  inverse: Float64Array;
}

export class FirthObjective {
  readonly objective: Objective;
  /** What was last evaluated, on the objective's scale. */
  readonly point: Point;
  /** At the null model. A column that follows from those before it is lost there, and is then no unknown. */
  readonly design: Information;
  readonly kept: Vector;
  readonly #shape: HessianShape;

  static *of(objective: Objective): Steps<FirthObjective> {
    const { workspace, width, problem } = objective;
    const { classCount } = objective.shape;
    if (classCount > 2)
      throw inputError(
        RangeError,
        "firth",
        `expected two classes, for it to have a meaning, got ${classCount}`,
      );
    const shape = hessianShape(objective, GramKind.Pairs, 1);
    if (!shape)
      throw inputError(
        RangeError,
        "firth",
        `expected at most about ${Math.floor(mostUnknowns(objective))} columns, for their whole Hessian, got ${width - 1}`,
      );
    objective.precision.raise();
    objective.negligible = 0;
    const point = objective.newPoint();
    if (!problem.classTotals.includes(0)) objective.setNullModel(point.model);
    yield* objective.evaluateFirst(point);
    const kept = workspace.vector(width).fill(1);
    kept[width - 1] = Number(problem.fitIntercept);
    const design = yield* Information.at(objective, point, shape, kept);
    for (const [index, lost] of design.lost.entries()) {
      // The intercept stays, and the last of the columns that make it up goes in its place.
      const others = lost === width - 1 ? design.changedBy(design.flatDirections[index]) : [];
      kept[others.findLast((column) => column < lost && kept[column]) ?? lost] = 0;
    }
    return new FirthObjective(objective, point, design, kept, shape);
  }

  private constructor(
    objective: Objective,
    point: Point,
    design: Information,
    kept: Vector,
    shape: HessianShape,
  ) {
    this.objective = objective;
    this.point = point;
    this.design = design;
    this.kept = kept;
    this.#shape = shape;
  }

  /** Undefined where the information is singular, and so the value infinite. */
  evaluate(model: Float64Array): Steps<FirthPoint | undefined> {
    return this.objective.workspace.temporarily(() => this.#evaluate(model));
  }

  *#evaluate(model: Float64Array): Steps<FirthPoint | undefined> {
    const { objective, point, kept } = this;
    const { workspace, rows } = objective;
    const scale = objective.problem.weightScale;
    point.model.set(model);
    yield* objective.evaluate(point, SumLevel.Gradient);
    const information = yield* Information.at(objective, point, this.#shape, kept);
    if (information.lost.length > 0 || !Number.isFinite(point.loss)) return undefined;
    const inverse = yield* information.inverse();
    const covariance = workspace.vector(inverse.length);
    covariance.set(inverse);
    const penaltyGradient = (yield* rows.reduce({
      kind: "leverages",
      ...objective.at(point.model),
      covariance,
    })).slice();

    let [logDeterminant, inversePivots] = [0, 0];
    for (const [unknown, pivot] of information.pivots.entries()) {
      if (!kept[unknown]) continue;
      logDeterminant += workspace.log(pivot * scale) - 2 * workspace.log(information.scales[unknown]);
      inversePivots += 1 / pivot;
    }
    const loss = point.loss * scale;
    const value = loss - logDeterminant / 2;
    point.value = value / scale;
    return {
      model,
      value,
      noise: 1e-14 * (loss + Math.abs(logDeterminant) + inversePivots),
      gradient: penaltyGradient.map(
        (part, unknown) => kept[unknown] * (part + scale * point.gradient[unknown]),
      ),
      penaltyGradient,
      information: information.entries.map((entry) => entry * scale),
      inverse: inverse.map((entry) => entry / scale),
    };
  }
}
