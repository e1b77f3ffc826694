// Upper tails are computed as such, never as 1 − cdf, so that a p of 1e-300 keeps its digits.

import { loadSpecial, type Special } from "./special.ts";

let loaded: Special | undefined;

function special(): Special {
  loaded ??= loadSpecial();
  return loaded;
}

/** P(χ² > statistic). With one degree of freedom, it is the two-sided p of z = √statistic. */
export function chiSquareTail(statistic: number, df: number): number {
  return statistic === Infinity ? 0 : special().gammainc(statistic / 2, df / 2, true, true);
}

/** The z for which P(|Z| < z) = level. */
export function criticalValue(level: number): number {
  return Math.SQRT2 * special().erfcinv(1 - level);
}

/** The logarithm of the binomial coefficient. */
export function logChoose(count: number, chosen: number): number {
  const { gammaln } = special();
  return gammaln(count + 1) - gammaln(chosen + 1) - gammaln(count - chosen + 1);
}
