// Each fold's rows as the kernel holds them.

import type { Chunks } from "../kernel/chunks.ts";
import type { RowSet } from "../kernel/data.ts";
import type { Settings } from "../model/options.ts";
import { mixedOrder } from "../model/train.ts";
import type { TrainingSet } from "../model/training-set.ts";
import { tally, Weighting } from "../model/weighting.ts";
import type { Folds } from "./folds.ts";
import type { HeldOut } from "./held-out.ts";

export interface FoldData {
  training: { data: Chunks; rows: RowSet; weighting: Weighting };
  /** To be called once the training is over. */
  holdOut(): HeldOut & { data: Chunks; rows: RowSet };
}

/** `whole` holds all rows, in the order of the folds' runs if they have any. */
export function* loadFolds(
  set: TrainingSet,
  whole: Chunks,
  folds: Folds,
  settings: Settings,
): Generator<FoldData> {
  const { codes, weights } = set.targets;
  if (folds.runs) {
    // A fold is a run of chunks, so training on the rest costs no copy.
    const { order, groupEnds } = folds.runs;
    for (let fold = 0; fold < folds.count; fold++) {
      const [first, end] = [groupEnds[fold - 1] ?? 0, groupEnds[fold]];
      const isHeldOut = (position: number): boolean => position >= first && position < end;
      const members = order.subarray(first, end);
      yield {
        training: {
          data: whole,
          rows: whole.select((position) => !isHeldOut(position)),
          weighting: set.weighting,
        },
        holdOut: () => ({
          data: whole,
          rows: whole.select(isHeldOut),
          first,
          codes: Uint16Array.from(members, (row) => codes[row]),
          weights: weights && Float64Array.from(members, (row) => weights[row]),
        }),
      };
    }
    return;
  }
  // A chunk holds its rows' weights, so other weights need chunks of their own.
  const { weightScale } = set.weighting.problem();
  const order = mixedOrder(codes.length, settings);
  for (const { training, heldOut } of folds) {
    const unscaled = training.map((weight) => weight * weightScale);
    const counted = tally({ classes: set.classes, codes }, unscaled);
    const weighting = new Weighting(counted, { ...settings, classWeight: undefined }, true);
    let data = set.load(whole.workspace, { order, ...weighting.apply(codes, unscaled) });
    yield {
      training: { data, rows: data.all, weighting },
      holdOut() {
        data.free();
        data = set.load(whole.workspace, { weights: heldOut });
        return { data, rows: data.all, first: 0, codes, weights: heldOut };
      },
    };
    data.free();
  }
}
