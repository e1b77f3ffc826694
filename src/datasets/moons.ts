// Two interleaved half circles: (cos t, sin t) for class 0 and (1 − cos t, ½ − sin t) for class 1,
// with t evenly spaced on [0, π]. Math.sin and Math.log differ between runtimes in the last bits,
// so no coordinate is computed from them.

import { checkInteger, checkKeys, checkNumber } from "../data/checks.ts";
import { DEFAULT_SEED, Random, range } from "../data/random.ts";

export interface MoonsOptions {
  /** 100 by default. */
  rows?: number;
  /** The standard deviation of the normal noise on each coordinate. 0 by default. */
  noise?: number;
  seed?: number;
}

export interface Moons {
  X: number[][];
  y: number[];
}

/** A two-class toy data set that no straight line separates, in shuffled order. */
export function makeMoons(options: MoonsOptions = {}): Moons {
  checkKeys("options", options, ["rows", "noise", "seed"]);
  const { rows = 100, noise = 0, seed = DEFAULT_SEED } = options;
  checkInteger("rows", rows, 2);
  checkNumber("noise", noise, "a finite number of at least 0", (value) => value >= 0 && value < Infinity);
  const random = new Random(checkInteger("seed", seed, 0));
  const upperCount = Math.floor(rows / 2);
  const X: number[][] = [];
  const y: number[] = [];
  for (const index of random.shuffle(range(rows))) {
    const isUpper = index < upperCount;
    const step = isUpper ? index : index - upperCount;
    const stepCount = (isUpper ? upperCount : rows - upperCount) - 1;
    const angle = (Math.PI * step) / Math.max(stepCount, 1);
    const cos = sine(Math.PI / 2 - angle);
    const sin = sine(angle);
    X.push([
      (isUpper ? cos : 1 - cos) + noise * normal(random),
      (isUpper ? sin : 0.5 - sin) + noise * normal(random),
    ]);
    y.push(isUpper ? 0 : 1);
  }
  return { X, y };
}

// Taylor's series by Horner's rule, good to about 1e-15 on [−π, π].
function sine(angle: number): number {
  let sum = 1;
  for (let power = 29; power > 1; power -= 2) sum = 1 - (sum * angle * angle) / (power * (power - 1));
  return angle * sum;
}

// The ratio-of-uniforms method, where the logarithm only accepts or rejects a draw.
function normal(random: Random): number {
  for (;;) {
    const denominator = 1 - random.uniform();
    const ratio = (Math.sqrt(8 / Math.E) * (random.uniform() - 0.5)) / denominator;
    if (ratio * ratio <= -4 * Math.log(denominator)) return ratio;
  }
}
