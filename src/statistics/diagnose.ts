// Decides what an unpenalised model can honestly say about these rows.
//
// A direction with no curvature at the zero model is a collinearity. One that loses its curvature only at the fit has
// all its rows predicted perfectly: a separation. Coefficients that neither kind changes keep their usual inference,
// from the rows that remain (the limiting conditional model).

import { sum } from "../data/numbers.ts";
import { SumLevel } from "../kernel/requests.ts";
import type { Steps } from "../kernel/steps.ts";
import type { Vector } from "../kernel/workspace.ts";
import { LEAST_TOL } from "../solver/certificate.ts";
import type { HessianShape } from "../solver/hessian-plan.ts";
import { Information } from "../solver/information.ts";
import type { Objective } from "../solver/objective.ts";
import type { Point } from "../solver/point.ts";
import { isCompletelySeparated } from "../solver/separation.ts";
import { findColumnsOnBound, wouldLeaveBound } from "./bounds.ts";

/** Columns by index, with the intercept after the last. */
export interface Redundancy {
  constant: number[];
  /** Sets of columns of which some follow from the others. */
  collinear: number[][];
}

export interface Held {
  /** The columns whose coefficient a bound holds. */
  onBound: number[];
}

export type Finding =
  /** `separated` are the unknowns with no finite estimate. */
  | {
      kind: "optimum";
      information: Information;
      separated: number[];
      parameterCount: number;
      /** 1 for each column and the bias that is among the unknowns. */
      kept: Vector;
      distance: number;
    }
  | { kind: "penalised" | "completely-separated" | "off-optimum" }
  /** Close to the optimum, but with rows whose curvature the last step would still change. */
  | { kind: "unsettled" }
  | { kind: "nearly-collinear"; columns: number[] };

export type Diagnosis = Redundancy & Held & Finding;

/** The farthest that coefficients may be from the optimum, in standard errors. */
export const MOST_DISTANCE = 0.1;
/** Too small a probability to bear on a variance, even from a row that lies 1e9 times farther out than the rest. */
export const NEGLIGIBLE = 1e-30;
/** A fit leaves separated rows somewhere on the tail of the loss. These probabilities are in turn taken for 0. */
const CUTS = [NEGLIGIBLE, 1e-16, 1e-13, 1e-10, 1e-7, 1e-5];
/** Along a separation there is no slope, unless some of its rows are perfectly wrong. */
const LEAST_SLOPE = 1e-8;

/**
 * `point` has been evaluated. `shapes` has one matrix for the columns first, and the whole Hessian last.
 * A row of weight 1 in the objective stands for `observationsPerRow`. `plain` has the same rows without their offsets.
 */
export function* diagnose(
  objective: Objective,
  point: Point,
  shapes: HessianShape[],
  observationsPerRow: number,
  plain: Objective,
): Steps<Diagnosis> {
  const { workspace, width, shape, problem } = objective;
  const whole = shapes[shapes.length - 1];
  const kept = workspace.vector(width).fill(1);
  kept[width - 1] = Number(problem.fitIntercept);
  const onBound = findColumnsOnBound(objective, point);
  const isComplete = yield* isCompletelySeparated(objective, point);
  const distanceOf = (decrement: number): number =>
    decrement > LEAST_TOL * point.value ? Math.sqrt(decrement * observationsPerRow) : 0;

  // The unknowns are contrasts against the first class.
  const gradient = point.gradient.subarray(objective.outputCount === 1 ? 0 : width);
  /** The Newton step's squared length in standard errors, and whether it more than halves a probability. */
  function* testNewtonStep(
    information: Information,
  ): Steps<{ decrement: number; isDualInfeasible: boolean }> {
    const [step] = yield* information.solve(1, (out) => workspace.multiply(out, -1, gradient));
    const { isDualInfeasible } = yield* information.testStep(step);
    return { decrement: -workspace.dot(step, gradient), isDualInfeasible };
  }

  // At the optimum, nothing is gained by freeing the coefficients that press inwards from their bounds.
  const leaving = onBound.filter((column) => wouldLeaveBound(objective, point, column));
  for (const column of onBound) kept[column] = Number(leaving.includes(column));
  if (leaving.length > 0 && !isComplete) {
    const freed = yield* Information.at(objective, point, whole, kept);
    if (distanceOf((yield* testNewtonStep(freed)).decrement) > MOST_DISTANCE)
      return { constant: [], collinear: [], onBound: [], kind: "off-optimum" };
    freed.free();
  }
  for (const column of leaving) kept[column] = 0;

  /** Undefined where the step shows that some rows are still running away. */
  function* judge(information: Information, separated: number[]): Steps<Finding | undefined> {
    const { decrement, isDualInfeasible } = yield* testNewtonStep(information);
    const distance = distanceOf(decrement);
    if (distance > MOST_DISTANCE) return { kind: "off-optimum" };
    const parameterCount = (shape.classCount - 1) * sum(kept);
    return isDualInfeasible
      ? undefined
      : { kind: "optimum", information, separated, parameterCount, kept, distance };
  }

  // Most fits are sound, and need only this one matrix.
  if (!isComplete) {
    const information = yield* Information.at(objective, point, whole, kept);
    const finding = information.lost.length === 0 ? yield* judge(information, []) : undefined;
    if (finding?.kind === "optimum") return { constant: [], collinear: [], onBound, ...finding };
    information.free();
  }

  const design = yield* Information.at(plain, plain.newPoint(), shapes[0], kept);
  const redundancy = { ...findRedundancy(design), onBound };
  if (isComplete) return { ...redundancy, kind: "completely-separated" };
  if (!(yield* design.isExactlyFlat()))
    return { ...redundancy, collinear: [], kind: "nearly-collinear", columns: redundancy.collinear.flat() };
  for (const column of design.lost) kept[column] = 0;

  let finding: Finding | undefined;
  for (const cut of CUTS) {
    objective.negligible = cut;
    yield* objective.evaluate(point, SumLevel.Gradient);
    const information = yield* Information.at(objective, point, whole, kept);
    const changed = sortedDistinct(
      information.flatDirections.flatMap((direction) => information.changedBy(direction)),
    );
    finding = yield* judge(information, changed);
    if (finding?.kind === "off-optimum") break;
    if (finding && !(yield* information.isExactlyFlat())) {
      finding = {
        kind: "nearly-collinear",
        columns: sortedDistinct(changed.map((unknown) => unknown % width)),
      };
    } else if (finding) {
      const hasSlope = (direction: Vector): boolean =>
        Math.abs(workspace.dot(direction, gradient)) > LEAST_SLOPE * lengthIn(design, direction);
      if (information.flatDirections.some(hasSlope)) finding = { kind: "off-optimum" };
      break;
    }
    information.free();
  }
  return { ...redundancy, ...(finding ?? { kind: "unsettled" }) };
}

export function findRedundancy(design: Information): Redundancy {
  const constant = design.lost.filter((column) => design.scales[column] === 0);
  let collinear: number[][] = [];
  for (const [index, direction] of design.flatDirections.entries()) {
    if (design.scales[design.lost[index]] === 0) continue;
    const columns = design.changedBy(direction);
    const overlaps = (group: number[]): boolean => group.some((column) => columns.includes(column));
    collinear = [
      ...collinear.filter((group) => !overlaps(group)),
      sortedDistinct([columns, ...collinear.filter(overlaps)].flat()),
    ];
  }
  return { constant, collinear };
}

/** A direction's length, where each column counts by its spread over all rows. */
function lengthIn({ scales }: Information, direction: Vector): number {
  const squares = direction.reduce((sum, part, unknown) => {
    const scaled = part && part / scales[unknown % scales.length];
    return sum + scaled * scaled;
  }, 0);
  return Math.sqrt(squares);
}

export function sortedDistinct(indices: number[]): number[] {
  return [...new Set(indices)].sort((left, right) => left - right);
}
