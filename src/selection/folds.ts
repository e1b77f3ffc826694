import { outOfRange } from "../data/checks.ts";
import { Random, range } from "../data/random.ts";
import type { Targets } from "../model/weighting.ts";

export interface Folds {
  /** The rows fold by fold, shuffled within each, and then those that are never held out. */
  order: Uint32Array;
  /** Where each fold ends in `order`, and then the row count. */
  groupEnds: number[];
  /** The fewest rows with any weight that a class has. */
  leastClassSize: number;
}

/** Deals each class's rows out in turn. The only row of a class always stays in training, as do rows of no weight. */
export function stratifiedFolds(
  { codes, weights }: Targets,
  classCount: number,
  foldCount: number,
  seed: number,
): Folds {
  const rowCount = codes.length;
  const sizes = new Array<number>(classCount).fill(0);
  for (let row = 0; row < rowCount; row++) if (weights?.[row] !== 0) sizes[codes[row]]++;
  // Each class takes up the deal where the last left off, so that the folds' sizes differ by one at most.
  let dealt = 0;
  const turns = sizes.map((size) => {
    dealt += size > 1 ? size : 0;
    return dealt - size;
  });
  if (dealt < foldCount)
    throw outOfRange("folds", `at most ${dealt}, the rows that can be held out`, foldCount);

  const shuffled = new Random(seed).shuffle(range(rowCount));
  const groups = shuffled.map((row) =>
    weights?.[row] === 0 || sizes[codes[row]] === 1 ? foldCount : turns[codes[row]]++ % foldCount,
  );
  const next = new Array<number>(foldCount + 2).fill(0);
  for (const group of groups) next[group + 1]++;
  for (let group = 1; group < next.length; group++) next[group] += next[group - 1];
  const groupEnds = next.slice(1);
  const order = new Uint32Array(rowCount);
  for (let index = 0; index < rowCount; index++) order[next[groups[index]]++] = shuffled[index];
  return { order, groupEnds, leastClassSize: Math.min(...sizes) };
}
