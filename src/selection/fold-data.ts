// Each fold as targets over the one design.

import { joinOutcomes, splitOutcomes } from "../data/outcomes.ts";
import { areCounts } from "../data/weights.ts";
import type { Design } from "../kernel/design.ts";
import type { Precision } from "../kernel/precision.ts";
import { MemoryReducer } from "../kernel/reducer.ts";
import { reorder, type Targets } from "../kernel/targets.ts";
import type { Settings } from "../model/options.ts";
import type { TrainingSet } from "../model/training-set.ts";
import { tally, Weighting } from "../model/weighting.ts";
import { type Folds, stratifiedFolds } from "./folds.ts";

/** Some of the weight of the rows. */
export interface Part {
  rows: MemoryReducer;
  /** In the design's order. */
  targets: Targets;
  weighting: Weighting;
}

/** Whole numbers of successes and failures are dealt out one by one, as the rows that they stand for would be. */
export function splitIntoFolds(
  { outcomes, targets, weighting }: TrainingSet,
  count: number,
  seed: number,
): Folds {
  const given = splitOutcomes(outcomes);
  if (!outcomes.minority || !areCounts(given.weights as Float64Array))
    return stratifiedFolds(targets, outcomes.weights, targets.classCount, count, seed);
  // Class weights may have swapped a row's commoner outcome.
  const weighted = splitOutcomes(targets);
  const { length } = targets.codes;
  const counts = (given.weights as Float64Array).map((_, entry) => {
    const row = entry % length;
    const isSwapped = targets.codes[row] !== weighting.newCodes[outcomes.codes[row]];
    return (given.weights as Float64Array)[isSwapped ? (entry + length) % (2 * length) : entry];
  });
  return { ...stratifiedFolds(weighted, counts, 2, count, seed), runs: undefined };
}

/** `order` is the design's. */
export function* loadFolds(
  set: TrainingSet,
  { design, order, precision }: { design: Design; order: Uint32Array | undefined; precision: Precision },
  folds: Folds,
  settings: Settings,
): Generator<{ training: Part; heldOut: Part }> {
  const whole = set.weighting;
  const { offsets } = set.outcomes;
  const toPart = (scaled: Targets): Part => {
    const weights = scaled.weights as Float64Array;
    const chunks = design.chunksWith(weights);
    for (let at = 0; at < weights.length; at++) weights[at] *= whole.scale;
    const counted = { ...tally({ ...scaled, classes: whole.classes }), rowCount: design.countRows(chunks) };
    const weighting = new Weighting(counted, { ...settings, classWeight: undefined }, true);
    const targets = weighting.apply(scaled);
    return { rows: new MemoryReducer(design, targets, precision, chunks), targets, weighting };
  };

  if (!folds.runs) {
    const place = (weights: Float64Array): Targets =>
      reorder({ ...set.targets, offsets, ...joinOutcomes(set.targets.codes, weights) }, order);
    for (const { training, heldOut } of folds)
      yield { training: toPart(place(training)), heldOut: toPart(place(heldOut)) };
    return;
  }
  // A fold is a run of chunks, and those that have no weight are not read.
  const ordered = reorder({ ...set.targets, offsets }, order);
  const all = ordered.weights ?? new Float64Array(ordered.codes.length).fill(1);
  for (let fold = 0; fold < folds.count; fold++) {
    const [first, end] = [folds.runs.groupEnds[fold - 1] ?? 0, folds.runs.groupEnds[fold]];
    yield {
      training: toPart({ ...ordered, weights: all.slice().fill(0, first, end) }),
      heldOut: toPart({ ...ordered, weights: all.slice().fill(0, 0, first).fill(0, end) }),
    };
  }
}
