// Which value of C has won so far, and where a better one may still lie.

import { roundC } from "../solver/grid.ts";

export interface Trial {
  C: number;
  /** The mean score over the folds, signed so that lower is better. */
  cost: number;
  /** Whether every fold's model gets all of its training rows right. */
  separates: boolean;
}

/** Smaller differences in score are not worth more fits. */
const LEAST_GAIN = 1e-4;
/** Between two values, the gain is at most about a quarter of the rise to the worse neighbour. */
const STEEP_SHARE = 0.01;
const FINEST_RATIO = 1.8;
const EXTENSION_RATIO = 5;

/** Of equal scores, the stronger penalty wins. */
export function bestOf<Entry extends Trial>(trials: Entry[]): Entry {
  return [...trials].sort((left, right) => left.cost - right.cost || left.C - right.C || 0)[0];
}

/**
 * Whether weaker penalties are not worth trying. Until the training rows are separated, a small column may yet come
 * into play. After that, a weaker penalty does little but stretch the weights. `trials` ascend in C.
 */
export function isExhausted(trials: Trial[]): boolean {
  if (trials.length < 3) return false;
  const [second, weakest] = trials.slice(-2);
  return weakest.separates && second.separates && second.cost - weakest.cost <= whatMatters(weakest);
}

function whatMatters({ cost }: Trial): number {
  return Math.max(LEAST_GAIN, STEEP_SHARE * Math.abs(cost));
}

/** Goes past an edge where the score still improves, and closes in on a sharp optimum. `trials` ascend in C. */
export function furtherCs(trials: Trial[]): number[] {
  const best = bestOf(trials);
  const at = trials.indexOf(best);
  const [third, second, weakest] = trials.slice(-3);
  const further: number[] = [];
  if (at === 0 && trials[1].cost - best.cost > LEAST_GAIN) further.push(best.C / EXTENSION_RATIO);
  // Even if it is not yet the best: a small difference between two columns comes into play only late.
  const gain = second.cost - weakest.cost;
  const isQuickening = gain > LEAST_GAIN / 10 && gain > third.cost - second.cost;
  if ((gain > LEAST_GAIN || isQuickening) && !isExhausted(trials)) further.push(weakest.C * EXTENSION_RATIO);
  const neighbours = at > 0 && best !== weakest ? [trials[at - 1], trials[at + 1]] : [];
  const steep = whatMatters(best);
  const rises = neighbours.filter(({ cost }) => cost - best.cost > steep).length;
  // Where the rows are separated the score is smooth, so one near neighbour shows that the optimum is flat.
  if (rises > (best.separates ? 1 : 0)) {
    for (const { C } of neighbours)
      if (Math.max(C / best.C, best.C / C) > FINEST_RATIO) further.push(Math.sqrt(C) * Math.sqrt(best.C));
  }
  return further.map(roundC).filter((C) => !trials.some((trial) => trial.C === C));
}
