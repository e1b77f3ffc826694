// Folds that follow groups, the order of the rows, or the user's own list. Each row stays whole.

import { describe, outOfRange } from "../data/checks.ts";
import { inputError } from "../data/errors.ts";
import { splitOutcomes } from "../data/outcomes.ts";
import { Random } from "../data/random.ts";
import {
  type GroupOptions,
  type Groups,
  type GroupTallies,
  readFolds,
  readGroups,
  refuseGroupsWithFolds,
  tallyGroups,
} from "../datasets/groups.ts";
import type { TrainingSet } from "../model/training-set.ts";
import type { WholeFolds } from "./folds.ts";

export interface FoldPlan extends GroupOptions {
  /** Their count, or each row's fold. */
  folds: number | Int32Array;
  ordered: boolean;
}

export interface AssignedFolds extends WholeFolds {
  /** The first fold that holds only one class, or −1. */
  unrankable: number;
}

export function assignFolds({ targets, classes }: TrainingSet, plan: FoldPlan, seed: number): AssignedFolds {
  const { folds, ordered } = plan;
  const rowCount = targets.codes.length;
  const { codes, weights } = splitOutcomes(targets);
  const groups = readGroups(plan, rowCount);
  const { ofRow, count } =
    typeof folds !== "number"
      ? renumber(folds, plan, rowCount)
      : ordered
        ? cutInOrder(groups, folds)
        : dealGroups(groups, tallyGroups(groups, codes, weights, classes.length), folds, new Random(seed));

  const argument = typeof folds !== "number" ? "folds" : ordered ? "ordered" : "groups";
  const { sizes, starts, classOf } = tallyGroups({ ofRow, count: count + 1 }, codes, weights, classes.length);
  const held = Array.from(sizes, (_, fold) => new Set(classOf.subarray(starts[fold], starts[fold + 1])));
  for (let fold = 0; fold < count; fold++) {
    if (held[fold].size === 0)
      throw inputError(
        RangeError,
        argument,
        `expected rows with weight in each fold, got none in fold ${fold}`,
      );
    const trains = (other: number): boolean => other === count || (ordered ? other < fold : other !== fold);
    const lacking = classes.findIndex(
      (_, code) => !held.some((present, other) => trains(other) && present.has(code)),
    );
    if (lacking >= 0)
      throw inputError(
        RangeError,
        argument,
        `expected every class in each fold's training rows, got none of ${describe(classes[lacking])} for fold ${fold}`,
        {
          advice:
            "Merge or leave out that class, or give each row's fold, with -1 for rows that always train",
        },
      );
  }
  return {
    count,
    ofRow,
    isOrdered: ordered,
    unrankable: held.slice(0, count).findIndex(({ size }) => size < 2),
  };
}

/** In order, the first fold has nothing before it but any rows that always train. Without those, it only trains. */
function renumber(folds: Int32Array, plan: FoldPlan, rowCount: number): WholeFolds {
  refuseGroupsWithFolds(plan);
  const given = readFolds("folds", folds, rowCount);
  const distinct = [...new Set(given)].sort((left, right) => left - right);
  const heldOut = distinct.slice(plan.ordered || distinct[0] === -1 ? 1 : 0);
  const count = heldOut.length;
  if (count < 2) throw outOfRange("folds", "at least 2 folds to hold out", count);
  const places = new Map(heldOut.map((fold, place) => [fold, place]));
  return { ofRow: Uint32Array.from(given, (fold) => places.get(fold) ?? count), count };
}

/** As scikit-learn's TimeSeriesSplit: `count` equal runs at the end, and the rest before them. */
function cutInOrder(groups: Groups, count: number): WholeFolds {
  const length = Math.floor(groups.count / (count + 1));
  if (length === 0)
    throw outOfRange("folds", `at most ${groups.count - 1}, to leave a past to train on`, count);
  const first = groups.count - count * length;
  return {
    ofRow: groups.ofRow.map((group) => (group < first ? count : Math.floor((group - first) / length))),
    count,
  };
}

/** The largest group first, each to the fold that has the least of its classes. */
function dealGroups(groups: Groups, tallies: GroupTallies, count: number, random: Random): WholeFolds {
  const { present, sizes, starts, classOf, weightOf, totals } = tallies;
  if (present.length < count)
    throw outOfRange("folds", `at most ${present.length}, the number of groups`, count);
  const folds = Array.from({ length: count }, () => ({ size: 0, shares: new Float64Array(totals.length) }));
  const ofGroup = new Uint32Array(groups.count).fill(count);
  for (const group of random.shuffle(present).sort((left, right) => sizes[right] - sizes[left])) {
    let [best, least] = [0, Infinity];
    for (const [index, { size, shares }] of folds.entries()) {
      let overlap = 0;
      for (let at = starts[group]; at < starts[group + 1]; at++)
        overlap += shares[classOf[at]] * (weightOf[at] / totals[classOf[at]]);
      if (overlap < least || (overlap === least && size < folds[best].size)) [best, least] = [index, overlap];
    }
    ofGroup[group] = best;
    folds[best].size += sizes[group];
    for (let at = starts[group]; at < starts[group + 1]; at++)
      folds[best].shares[classOf[at]] += weightOf[at] / totals[classOf[at]];
  }
  return { ofRow: groups.ofRow.map((group) => ofGroup[group]), count };
}
