// When a pass may be an estimate from the rows' 16-bit copy. The errors of the steps add up, so now and then an
// exact pass clears them, as residual replacement does in conjugate gradients (van der Vorst and Ye, 2000).

import type { CostRule } from "./cost-rule.ts";
import type { Objective } from "./objective.ts";
import type { Point } from "./point.ts";

/** How far the decrement may fall between two exact passes, at first and at the least. */
const MOST_FALL = 1e5;
const LEAST_FALL = 10;
/** With this few passes to go, it may fall this much further. */
const LAST_PASSES = 5;
const LAST_FALL = 100;
/** An exact pass that finds the decrement this much higher shows that the errors had taken over. */
const MOST_RISE = 10;
/** So does one that finds less gained than this share of the last exact decrement. */
const LEAST_GAIN = 0.01;

export class Estimates {
  readonly #objective: Objective;
  readonly #rule: CostRule;
  #fall = MOST_FALL;
  #lastExact = { value: Infinity, decrement: Infinity };
  #lastEstimate = Infinity;

  constructor(objective: Objective, rule: CostRule) {
    this.#objective = objective;
    this.#rule = rule;
  }

  /** Whether an estimate may follow `point`, when its decrement has still to shrink by `factor`. */
  mayFollow(point: Point, decrement: number, factor: number): boolean {
    if (!this.#objective.trail) return false;
    if (!point.isEstimate) {
      const { value, decrement: promised } = this.#lastExact;
      const haveStrayed =
        value - point.value < LEAST_GAIN * promised || decrement > MOST_RISE * this.#lastEstimate;
      // Errors weigh more in some parts of a long fit than in others, so trust can return.
      if (this.#lastEstimate < Infinity) this.scaleTrust(haveStrayed ? 1 / 5 : 3);
      this.#lastExact = { value: point.value, decrement };
    }
    this.#lastEstimate = point.isEstimate ? decrement : Infinity;
    // The last pass must be exact, and when it is near, it can clear the errors too.
    const passesLeft = this.#rule.passesToShrink(factor);
    const fall = this.#fall * (passesLeft < LAST_PASSES ? LAST_FALL : 1);
    return decrement * fall > this.#lastExact.decrement && passesLeft > 1;
  }

  /** Outliers and nearly collinear columns magnify the errors. */
  scaleTrust(factor: number): void {
    this.#fall = Math.min(MOST_FALL, this.#fall * factor);
    if (this.#fall < LEAST_FALL) this.#objective.closeTrail();
  }
}
