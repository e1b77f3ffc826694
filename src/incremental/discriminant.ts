// The weights for rows that came sorted by label, from their summary: linear discriminant analysis, which is the
// logistic model's optimum if the classes are normal with one covariance Σ. For each output, coordinate descent
// minimises ½·wᵀΣw − wᵀ(its class's mean − the baseline's), times the rows' curvature, plus the penalty.

import { sum } from "../data/numbers.ts";
import { LEAST_VARIANCE, type StepRule } from "../kernel/online.ts";
import { outputCount } from "../kernel/shape.ts";
import { Workspace } from "../kernel/workspace.ts";
import { proximalMove } from "../solver/penalty.ts";
import type { ClassSummary } from "./class-summary.ts";

/** What a class counts for before its first row. */
const UNSEEN_ROWS = 0.5;
const MOST_SWEEPS = 200;
/** Sweeps end when no move changes the scores' variance by more. */
const SETTLED = 1e-8;

/** `allRows` holds each class's rows in the whole stream, of which the summary may have missed the start. */
export function discriminate(summary: ClassSummary, allRows: Float64Array, rule: StepRule): Float64Array {
  const classCount = allRows.length;
  const width = summary.sums.length / classCount;
  const last = width - 1;
  const { means, centre, scatter } = describeClasses(summary, width);
  const rowWeight = summary.products[summary.products.length - 1] / sum(summary.rows);
  const totals = allRows.map((rows, code) =>
    rows > 0 ? (summary.sums[code * width + last] * rows) / summary.rows[code] : UNSEEN_ROWS * rowWeight,
  );
  const total = sum(totals);
  const logs = logarithms(totals);
  const outputs = outputCount(classCount);
  const weights = new Float64Array(outputs * width);
  for (let output = 0; output < outputs; output++) {
    const task =
      outputs === 1
        ? {
            own: means[1],
            baseline: means[0],
            logOdds: logs[1] - logs[0],
            curvature: totals[0] * (totals[1] / total),
          }
        : {
            own: means[output],
            baseline: centre,
            logOdds: logs[output] - sum(logs) / outputs,
            curvature: total / outputs,
          };
    descend(weights.subarray(output * width, (output + 1) * width), scatter, task, rule);
  }
  return weights;
}

/** Each class's means, those of all rows, and the covariance within classes, laid out like `products`. */
function describeClasses(
  { rows, sums, products }: ClassSummary,
  width: number,
): { means: Float64Array[]; centre: Float64Array; scatter: Float64Array } {
  const isPaired = products.length > width;
  const total = products[products.length - 1];
  const centre = new Float64Array(width);
  const scatter = products.map((product) => product / total);
  const means = Array.from(rows, (_, code) => {
    const own = sums.subarray(code * width, (code + 1) * width);
    if (own[width - 1] === 0) return centre;
    const mean = own.map((part) => part / own[width - 1]);
    for (let column = 0; column < width; column++) {
      const part = own[column] / total;
      centre[column] += part;
      if (!isPaired) scatter[column] -= part * mean[column];
      for (let other = 0; isPaired && other < width; other++)
        scatter[column * width + other] -= part * mean[other];
    }
    return mean;
  });
  for (let at = 0; at < products.length; at += isPaired ? width + 1 : 1)
    scatter[at] = Math.max(scatter[at], 0) + (LEAST_VARIANCE * products[at]) / total;
  return { means, centre, scatter };
}

interface Task {
  own: Float64Array;
  baseline: Float64Array;
  /** The score that is due halfway between the two. */
  logOdds: number;
  curvature: number;
}

/** Without an intercept, the weights themselves must make up the score that is due. */
function descend(weights: Float64Array, scatter: Float64Array, task: Task, rule: StepRule): void {
  const { own, baseline, logOdds, curvature } = task;
  const width = weights.length;
  const isPaired = scatter.length > width;
  const tie = Number(!rule.fitIntercept);
  let excess = -logOdds;
  for (let sweep = 0, largest = Infinity; sweep < MOST_SWEEPS && largest > SETTLED; sweep++) {
    largest = 0;
    for (let column = 0; column < width - 1; column++) {
      const factor = (rule.factors?.[column] ?? 1) / curvature;
      const middle = (own[column] + baseline[column]) / 2;
      const variance = scatter[isPaired ? column * (width + 1) : column];
      let gradient =
        baseline[column] - own[column] + tie * excess * middle + rule.ridge * factor * weights[column];
      if (!isPaired) gradient += variance * weights[column];
      for (let other = 0; isPaired && other < width - 1; other++)
        gradient += scatter[column * width + other] * weights[other];
      const steepness = variance + tie * middle * middle + rule.ridge * factor;
      const [lower, upper] = [
        rule.bounds?.lower[column] ?? -Infinity,
        rule.bounds?.upper[column] ?? Infinity,
      ];
      const move =
        steepness > 0
          ? proximalMove(weights[column], gradient, steepness, { l1: rule.lasso * factor, lower, upper })
          : 0;
      weights[column] = Math.min(upper, Math.max(lower, weights[column] + move)) + 0;
      excess += move * middle;
      largest = Math.max(largest, move * move * steepness);
    }
  }
  if (rule.fitIntercept) weights[width - 1] = 0 - excess;
}

function logarithms(values: Float64Array): Float64Array {
  const workspace = new Workspace({ threads: 1, keepsRows: true });
  try {
    return values.map((value) => workspace.log(value));
  } finally {
    workspace.close();
  }
}
