// A split that follows groups, the order of the rows, or given folds. Each row stays whole.

import { describe, outOfRange } from "../data/checks.ts";
import type { Copies } from "../data/copies.ts";
import { inputError } from "../data/errors.ts";
import type { EncodedLabels, LabelSource } from "../data/labels.ts";
import { sum } from "../data/numbers.ts";
import type { Random } from "../data/random.ts";
import {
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
  const { ofRow } = groups;
  // For each group, 1 if it is tested.
  let sides: Uint8Array = new Uint8Array(groups.count);
  if (options.folds !== undefined) {
    refuseGroupsWithFolds(options);
    const folds = readFolds("folds", options.folds, codes.length);
    const last = folds.reduce((most, fold) => Math.max(most, fold), 0);
    sides = sides.map((_, row) => +(folds[row] === last));
  } else if (options.ordered) {
    let first = codes.length;
    for (let taken = 0; taken < testCount; taken += counts?.[first] ?? 1) first--;
    sides.fill(1, ofRow[first]);
  } else sides = drawGroups(groups, labels, counts, testCount, random);

  const sizes = [0, 0];
  for (let row = 0; row < codes.length; row++) if (counts?.[row] !== 0) sizes[sides[ofRow[row]]]++;
  const sets = sizes.map((size) => new Array<number>(size));
  const isTrained = new Uint8Array(classes.length);
  for (let row = codes.length - 1; row >= 0; row--) {
    if (counts?.[row] === 0) continue;
    const side = sides[ofRow[row]];
    sets[side][--sizes[side]] = row;
    isTrained[codes[row]] |= 1 - side;
  }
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
  const { present, starts, classOf, weightOf, totals } = tallyGroups(groups, codes, counts, classes.length);
  const share = testCount / sum(totals);
  const held = new Float64Array(classes.length);
  const drawn = new Uint8Array(groups.count);
  let fallback = { group: -1, change: Infinity };
  for (const group of random.shuffle(present)) {
    // The change in Σ (held − wanted)² / total.
    let change = 0;
    for (let at = starts[group]; at < starts[group + 1]; at++) {
      const [before, total, weight] = [held[classOf[at]], totals[classOf[at]], weightOf[at]];
      change +=
        before + weight < total ? (weight / total) * (2 * (before - share * total) + weight) : Infinity;
    }
    if (change < fallback.change) fallback = { group, change };
    if (change >= 0) continue;
    drawn[group] = 1;
    for (let at = starts[group]; at < starts[group + 1]; at++) held[classOf[at]] += weightOf[at];
  }
  // Every group may be larger than the test set should be.
  if (fallback.group >= 0) drawn[fallback.group] = 1;
  return drawn;
}
