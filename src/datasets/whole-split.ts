// A split that follows groups, the order of the rows, or given folds. Each row stays whole.

import { describe, outOfRange } from "../data/checks.ts";
import type { Copies } from "../data/copies.ts";
import { inputError } from "../data/errors.ts";
import type { EncodedLabels, LabelSource } from "../data/labels.ts";
import type { Random } from "../data/random.ts";
import {
  classTotals,
  type GroupOptions,
  type Groups,
  type OrderOptions,
  readFolds,
  readGroups,
  refuseGroupsWithFolds,
  tallyGroups,
} from "./groups.ts";

export interface WholeSplitOptions extends GroupOptions, OrderOptions {
  /** Each row's fold, as `crossValidate` takes them. The highest is the test set. */
  folds?: LabelSource<number>;
}

/** The training rows and the test rows, each in their given order. `testCount` counts copies. */
export function splitWhole(
  labels: EncodedLabels,
  { counts }: Copies,
  testCount: number,
  options: WholeSplitOptions,
  random: Random,
): number[][] {
  const { classes, codes } = labels;
  const groups = readGroups(options, codes.length);
  let isTested: (row: number) => boolean;
  if (options.folds !== undefined) {
    refuseGroupsWithFolds(options);
    const folds = readFolds("folds", options.folds, codes.length);
    const last = folds.reduce((most, fold) => Math.max(most, fold), 0);
    isTested = (row) => folds[row] === last;
  } else if (options.ordered) {
    let first = codes.length;
    for (let taken = 0; taken < testCount; taken += counts?.[first] ?? 1) first--;
    isTested = (row) => groups.ofRow[row] >= groups.ofRow[first];
  } else {
    const drawn = drawGroups(groups, labels, counts, testCount, random);
    isTested = (row) => drawn[groups.ofRow[row]] === 1;
  }

  const sets: number[][] = [[], []];
  const isTrained = new Uint8Array(classes.length);
  for (let row = 0; row < codes.length; row++) if (counts?.[row] !== 0) sets[+isTested(row)].push(row);
  for (const row of sets[0]) isTrained[codes[row]] = 1;
  const argument = options.folds !== undefined ? "folds" : options.ordered ? "ordered" : "groups";
  if (sets[1].length === 0)
    throw outOfRange(argument, "a split with rows to test on, and every class in training", 0);
  const stray = sets[1].find((row) => !isTrained[codes[row]]);
  if (stray === undefined) return sets;
  throw inputError(
    RangeError,
    argument,
    `expected every class among the training rows, got none of ${describe(classes[codes[stray]])}`,
  );
}

/** Takes groups at random, wherever one brings the test set nearer to its share of each class. */
function drawGroups(
  groups: Groups,
  { classes, codes }: EncodedLabels,
  counts: Float64Array | undefined,
  testCount: number,
  random: Random,
): Uint8Array {
  const tallies = tallyGroups(groups, codes, counts);
  const totals = classTotals(tallies, classes.length);
  const share = testCount / totals.reduce((sum, total) => sum + total);
  const held = new Float64Array(classes.length);
  const drawn = new Uint8Array(groups.count);
  let fallback = { group: -1, change: Infinity };
  for (const index of random.shuffle([...tallies.keys()])) {
    const { group, byClass } = tallies[index];
    // The change in Σ (held − wanted)² / total.
    let change = 0;
    for (const [code, weight] of byClass) {
      const [before, total] = [held[code], totals[code]];
      change +=
        before + weight < total ? (weight / total) * (2 * (before - share * total) + weight) : Infinity;
    }
    if (change < fallback.change) fallback = { group, change };
    if (change >= 0) continue;
    drawn[group] = 1;
    for (const [code, weight] of byClass) held[code] += weight;
  }
  // Every group may be larger than the test set should be.
  if (fallback.group >= 0) drawn[fallback.group] = 1;
  return drawn;
}
