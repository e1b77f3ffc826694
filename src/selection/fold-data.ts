// Each fold as targets over the one design.

import { checkBoolean, checkInteger } from "../data/checks.ts";
import type { LabelSource } from "../data/labels.ts";
import { joinOutcomes, type Outcomes, splitOutcomes } from "../data/outcomes.ts";
import { Random, range } from "../data/random.ts";
import { areCounts } from "../data/weights.ts";
import { type OrderOptions, readFolds, sortByKey } from "../datasets/groups.ts";
import type { Design } from "../kernel/design.ts";
import { MemoryReducer } from "../kernel/reducer.ts";
import { reorder, type Targets } from "../kernel/targets.ts";
import type { Workspace } from "../kernel/workspace.ts";
import type { ClassWeight, Settings } from "../model/options.ts";
import { mixedOrder } from "../model/train.ts";
import type { TrainingSet } from "../model/training-set.ts";
import { type Tally, tally, Weighting } from "../model/weighting.ts";
import { type AssignedFolds, assignFolds, type FoldPlan } from "./assigned-folds.ts";
import { type Folds, type SharedFolds, stratifiedFolds } from "./folds.ts";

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
  /** Where rows stay whole: the end of each fold in that order, and then of those that are never held out. */
  groupEnds: number[];
  /** All of them. */
  rows: MemoryReducer;
}

const BLOCK_ROWS = 128;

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
  folds: Partition,
  settings: Settings,
): Shared {
  const { rowCount } = set.rows;
  const mixed = mixedOrder(rowCount, settings);
  const { order, ends: groupEnds } =
    "ofRow" in folds
      ? sortByKey(folds.ofRow, folds.count + 1, settings.solver === "auto" ? mixBlocks(rowCount) : mixed)
      : { order: mixed, ends: [rowCount] };
  const design = set.design(workspace, { order, groupEnds });
  return { design, order, groupEnds, rows: new MemoryReducer(design, reorder(set.targets, order)) };
}

/** Neighbours stay together, as they are read far faster. Yet any few chunks are a fair sample, even of sorted rows. */
function mixBlocks(rowCount: number): Uint32Array {
  const order = new Uint32Array(rowCount);
  let at = 0;
  for (const block of new Random(0).shuffle(range(Math.ceil(rowCount / BLOCK_ROWS))))
    for (let row = block * BLOCK_ROWS; row < Math.min((block + 1) * BLOCK_ROWS, rowCount); row++)
      order[at++] = row;
  return order;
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
  const folds = stratifiedFolds({ codes, weights }, counts, 2, count, seed, true);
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
      for (const { training, heldOut } of folds as SharedFolds)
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
  { design, order, groupEnds, rows: { precision } }: Shared,
  folds: Partition,
  settings: Settings,
  classWeight?: ClassWeight,
): Generator<LoadedFold> {
  const { classes, scale } = set.weighting;
  const unscaled = {
    ...set.targets,
    weights: set.targets.weights?.map((weight) => weight * scale),
    offsets: set.outcomes.offsets,
  };
  const toPart = (lines: Targets, pieces: Piece[], classWeight?: ClassWeight): Part => {
    const chunks = pieces.flatMap(({ chunks }) => chunks);
    const counted = {
      ...pieces.map(({ counted }) => counted).reduce(addTallies),
      rowCount: design.countRows(chunks),
    };
    const weighting = new Weighting(counted, { ...settings, classWeight }, true);
    const targets = weighting.apply(lines);
    return { rows: new MemoryReducer(design, targets, precision, chunks), targets, weighting };
  };
  /** Chunks that have no weight are not read. */
  const cut = (lines: Targets, ends: number[]): Piece[] => {
    const weighty = lines.weights ? design.chunksWith(lines.weights) : design.chunks;
    return ends.map((end, index) => {
      const first = ends[index - 1] ?? 0;
      const [weights, minority, offsets] = [lines.weights, lines.minority, lines.offsets].map((line) =>
        line?.subarray(first, end),
      );
      return {
        chunks: weighty.filter((chunk) => design.starts[chunk] >= first && design.starts[chunk] < end),
        counted: tally({ classes, codes: lines.codes.subarray(first, end), weights, minority, offsets }),
      };
    });
  };

  if ("ofRow" in folds) {
    const lines = reorder(unscaled, order);
    const pieces = cut(lines, groupEnds);
    for (let fold = 0; fold < folds.count; fold++)
      yield {
        training: toPart(
          lines,
          pieces.toSpliced(fold, folds.isOrdered ? folds.count - fold : 1),
          classWeight,
        ),
        heldOut: toPart(lines, [pieces[fold]]),
      };
    return;
  }
  const share = (weights: Float64Array, classWeight?: ClassWeight): Part => {
    const own = joinOutcomes(
      unscaled.codes,
      weights.map((weight) => weight * scale),
    );
    const lines = reorder({ ...unscaled, ...own }, order);
    return toPart(lines, cut(lines, groupEnds), classWeight);
  };
  for (const { training, heldOut } of folds)
    yield { training: share(training, classWeight), heldOut: share(heldOut) };
}

/** Some adjacent rows of the design. */
interface Piece {
  chunks: number[];
  counted: Tally;
}

function addTallies(left: Tally, right: Tally): Tally {
  const [first, second] = [left.offsets, right.offsets];
  return {
    classes: left.classes,
    totals: left.totals.map((total, code) => total + right.totals[code]),
    counts: left.counts.map((count, code) => count + right.counts[code]),
    rowCount: left.rowCount + right.rowCount,
    offsets: first && second && { centre: first.centre || second.centre, size: first.size + second.size },
  };
}
