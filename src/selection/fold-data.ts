// Each fold as targets over the one design.

import { checkBoolean, checkInteger } from "../data/checks.ts";
import type { LabelSource } from "../data/labels.ts";
import { joinOutcomes, type Outcomes, splitOutcomes } from "../data/outcomes.ts";
import { areCounts } from "../data/weights.ts";
import { type OrderOptions, readFolds } from "../datasets/groups.ts";
import type { Design } from "../kernel/design.ts";
import { MemoryReducer } from "../kernel/reducer.ts";
import { reorder, type Targets } from "../kernel/targets.ts";
import type { Workspace } from "../kernel/workspace.ts";
import type { ClassWeight, Settings } from "../model/options.ts";
import { mixedOrder } from "../model/train.ts";
import type { TrainingSet } from "../model/training-set.ts";
import { tally, Weighting } from "../model/weighting.ts";
import { type AssignedFolds, assignFolds, type FoldPlan } from "./assigned-folds.ts";
import { type Folds, stratifiedFolds } from "./folds.ts";

/** Some of the weight of the rows. */
export interface Part {
  rows: MemoryReducer;
  /** In the design's order. */
  targets: Targets;
  weighting: Weighting;
}

export interface LoadedFold {
  training: Part;
  heldOut: Part;
}

export interface FoldOptions extends OrderOptions {
  /** How many, or each row's fold, where −1 is never held out. Default 5. */
  folds?: number | LabelSource<number>;
}

export type Partition = Folds | AssignedFolds;

/** What all folds read. `order` is the design's. */
export interface Shared {
  design: Design;
  order: Uint32Array | undefined;
  /** All of them. */
  rows: MemoryReducer;
}

export function checkFoldOptions({ folds = 5, ordered = false }: FoldOptions): FoldPlan {
  return {
    folds: typeof folds === "object" ? readFolds("folds", folds) : checkInteger("folds", folds, 2),
    ordered: checkBoolean("ordered", ordered),
  };
}

export function splitIntoFolds(set: TrainingSet, plan: FoldPlan, seed: number): Partition {
  const { folds, groups, ordered } = plan;
  return typeof folds === "number" && groups === undefined && !ordered
    ? stratify(set, folds, seed)
    : assignFolds(set, plan, seed);
}

export function shareDesign(
  workspace: Workspace,
  set: TrainingSet,
  { runs }: Partition,
  settings: Settings,
): Shared {
  const { order, groupEnds } = runs ?? { order: mixedOrder(set.rows.rowCount, settings) };
  const design = set.design(workspace, { order, groupEnds });
  return { design, order, rows: new MemoryReducer(design, reorder(set.targets, order)) };
}

/** Whole numbers of successes and failures are dealt out one by one, as the rows that they stand for would be. */
function stratify({ outcomes, targets, weighting }: TrainingSet, count: number, seed: number): Folds {
  const whole = (): Folds => stratifiedFolds(targets, outcomes.weights, targets.classCount, count, seed);
  if (!outcomes.minority) return whole();
  const { newCodes } = weighting;
  const counts = byOutcome(outcomes, [0, 1]);
  const weights = byOutcome(targets, newCodes);
  const codes = Uint16Array.from(counts, (_, entry) => newCodes[entry % 2]);
  if (!areCounts(counts)) {
    // A row that stays whole holds both classes.
    const classSizes = [0, 0];
    for (const [entry, weight] of weights.entries()) classSizes[codes[entry]] += Math.sign(weight);
    return { ...whole(), classSizes };
  }
  const folds = stratifiedFolds({ codes, weights }, counts, 2, count, seed);
  const { length } = targets.codes;
  const asSplit = (shares: Float64Array): Float64Array =>
    shares.map((_, entry) => {
      const row = entry % length;
      return shares[2 * row + newCodes[entry < length ? targets.codes[row] : 1 - targets.codes[row]]];
    });
  return {
    count,
    classSizes: folds.classSizes,
    *[Symbol.iterator]() {
      for (const { training, heldOut } of folds)
        yield { training: asSplit(training), heldOut: asSplit(heldOut) };
    },
  };
}

/** For each row, the weight of its failures and then that of its successes. `outcomeOf` says which a code is. */
function byOutcome(lines: Omit<Outcomes, "classes">, outcomeOf: number[]): Float64Array {
  const { codes, weights } = splitOutcomes(lines);
  const { length } = lines.codes;
  const paired = new Float64Array(2 * length);
  for (const [entry, code] of codes.entries())
    paired[2 * (entry % length) + outcomeOf[code]] = weights?.[entry] ?? 1;
  return paired;
}

/** `classWeight` is for each fold's training rows, where `set` does not have it already. */
export function* loadFolds(
  set: TrainingSet,
  { design, order, rows: { precision } }: Shared,
  folds: Partition,
  settings: Settings,
  classWeight?: ClassWeight,
): Generator<LoadedFold> {
  const whole = set.weighting;
  const { offsets } = set.outcomes;
  const toPart = (scaled: Targets, classWeight?: ClassWeight): Part => {
    const weights = scaled.weights as Float64Array;
    const chunks = design.chunksWith(weights);
    for (let at = 0; at < weights.length; at++) weights[at] *= whole.scale;
    const counted = { ...tally({ ...scaled, classes: whole.classes }), rowCount: design.countRows(chunks) };
    const weighting = new Weighting(counted, { ...settings, classWeight }, true);
    const targets = weighting.apply(scaled);
    return { rows: new MemoryReducer(design, targets, precision, chunks), targets, weighting };
  };

  if (!folds.runs) {
    const place = (weights: Float64Array): Targets =>
      reorder({ ...set.targets, offsets, ...joinOutcomes(set.targets.codes, weights) }, order);
    for (const { training, heldOut } of folds as Folds)
      yield { training: toPart(place(training), classWeight), heldOut: toPart(place(heldOut)) };
    return;
  }
  // A fold is a run of chunks, and those that have no weight are not read.
  const ordered = reorder({ ...set.targets, offsets }, order);
  const { groupEnds, isOrdered } = folds.runs;
  const all = ordered.weights ?? new Float64Array(ordered.codes.length).fill(1);
  for (let fold = 0; fold < folds.count; fold++) {
    const [first, end] = [groupEnds[fold - 1] ?? 0, groupEnds[fold]];
    yield {
      training: toPart(
        { ...ordered, weights: all.slice().fill(0, first, isOrdered ? groupEnds[folds.count - 1] : end) },
        classWeight,
      ),
      heldOut: toPart({ ...ordered, weights: all.slice().fill(0, 0, first).fill(0, end) }),
    };
  }
}
