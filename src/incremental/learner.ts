// Online learning without a learning rate: the kernel's steps, and beside them a summary for sorted labels.

import { outOfRange } from "../data/checks.ts";
import type { Rows } from "../data/rows.ts";
import { type Approver, Stepper, type StepRule, type StepState } from "../kernel/online.ts";
import { outputCount } from "../kernel/shape.ts";
import type { Targets } from "../kernel/targets.ts";
import { addRows, emptySummary } from "./class-summary.ts";
import { discriminate } from "./discriminant.ts";
import { addLabels, emptyOrder, isBunched, isMixed, isSorted, type LabelOrder } from "./label-order.ts";
import { emptyCurvature, type OnlineState } from "./state.ts";

/** A summary can stand for a class if it has this share of its rows. */
const SUMMARISED_SHARE = 1 / 4;
/** Steps of this share of a batch spread its rows the most evenly. */
const GOLDEN_SHARE = 0.618;

export class Learner {
  /** Its own, and changed in place. Only `getState` brings the lines of its curvature up to date. */
  readonly state: OnlineState & StepState & { order: LabelOrder };
  readonly getState = (): OnlineState => {
    this.#stepper.writeBack();
    return this.state;
  };
  readonly #rule: StepRule;
  readonly #stepper: Stepper;
  readonly #width: number;

  /** With `tunesRidge`, a model that has met no rows finds the ridge that predicts them best. */
  constructor(
    from: OnlineState,
    weights: Float64Array,
    classCount: number,
    rule: StepRule,
    tunesRidge: boolean,
  ) {
    const outputs = outputCount(classCount);
    const width = weights.length / outputs;
    const own = copy({ ...from, weights: from.weights ?? weights });
    const weight = own.priorWeight + own.onlineWeight;
    const unmeasured = own.curvature ? undefined : { priorWeight: weight, onlineWeight: 0 };
    const curvature = own.curvature ?? emptyCurvature(width, new Float64Array(outputs), weight > 0);
    if (tunesRidge && weight === 0) curvature.ridge = { value: rule.ridge, sumOfSquares: 1 };
    this.state = { ...own, ...unmeasured, curvature, order: own.order ?? emptyOrder(classCount) };
    this.#rule = rule;
    this.#width = width;
    this.#keepWithinRule();
    this.#stepper = new Stepper(this.state, rule, classCount);
  }

  /** Some row must have weight. Nothing changes unless `approve` returns. */
  learn(rows: Rows, targets: Targets, approve: Approver): void {
    const { state } = this;
    const forgets = this.#rule.halfLife < Infinity;
    const manner = {
      skip: forgets ? 1 : spreadingSkip(rows.rowCount),
      isBold: !forgets && !isBunched(state.order),
    };
    if (!this.#stepper.learn(rows, targets, manner, approve)) {
      rows.checkCells();
      throw outOfRange("sampleWeight", "weights whose products with X do not overflow", Infinity);
    }
    const { codes, weights, classCount } = targets;
    const counts = new Float64Array(classCount);
    for (let row = 0; row < codes.length; row++) if (!weights || weights[row] > 0) counts[codes[row]]++;
    addLabels(state.order, counts);
    // Sums by class say nothing of offsets or shares, and do not forget.
    if (isMixed(state.order) || forgets || targets.offsets || targets.minority) state.summary = undefined;
    else {
      state.summary ??= emptySummary(classCount, this.#width);
      if (!addRows(state.summary, rows, targets)) state.summary = undefined;
    }
  }

  /** The model's weights, until the next batch. Those from the summary take time, so they wait to be asked for. */
  get weights(): Float64Array | (() => Float64Array) {
    const { summary, order, priorWeight, onlineWeight, weights } = this.state;
    if (!summary || priorWeight > onlineWeight || !isSorted(order)) return weights;
    const leastRows = priorWeight > 0 ? 1 : 0;
    if (order.rows.some((rows, code) => summary.rows[code] < Math.max(leastRows, SUMMARISED_SHARE * rows)))
      return weights;
    return () => {
      const found = discriminate(summary, order.rows, this.#rule);
      return found.every(Number.isFinite) ? found : weights;
    };
  }

  /** Zeros, and coefficients from elsewhere, may not. No row has paid the penalty of the way to a bound, so it is slack. */
  #keepWithinRule(): void {
    const { weights, curvature } = this.state;
    const { bounds, fitIntercept, lasso, ridge, factors } = this.#rule;
    for (let first = 0; first < weights.length; first += this.#width) {
      for (let column = 0; bounds && column < this.#width - 1; column++) {
        const from = weights[first + column];
        const to = Math.min(bounds.upper[column], Math.max(bounds.lower[column], from));
        if (to === from) continue;
        weights[first + column] = to;
        curvature.slack ??= new Float64Array(weights.length);
        curvature.slack[first + column] +=
          (factors?.[column] ?? 1) * (lasso * (Math.sign(from) - Math.sign(to)) + ridge * (from - to));
      }
      if (!fitIntercept) weights[first + this.#width - 1] = 0;
    }
  }
}

/** A skip that visits every row, so that a batch that is sorted within itself is met as a mixed one. */
function spreadingSkip(rowCount: number): number {
  const commonDivisor = (a: number, b: number): number => (b === 0 ? a : commonDivisor(b, a % b));
  let skip = Math.ceil(GOLDEN_SHARE * rowCount);
  while (commonDivisor(rowCount, skip) > 1) skip--;
  return skip;
}

function copy<Value>(value: Value): Value {
  if (value instanceof Float64Array || Array.isArray(value)) return value.slice() as Value;
  if (typeof value !== "object") return value;
  return Object.fromEntries(Object.entries(value as object).map(([key, part]) => [key, copy(part)])) as Value;
}
