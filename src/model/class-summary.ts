// What `partialFit` keeps in case its rows come sorted by label.

import type { Steps } from "../kernel/steps.ts";
import type { ClassMoments } from "../solver/class-prior.ts";
import { addLabels, dominantClass, emptyOrder, judgeOrder, type LabelOrder } from "../solver/label-order.ts";
import type { Batch, ClassSummary } from "../solver/online.ts";
import { emptyClasses, measure, merge } from "./class-moments.ts";
import type { Fitted } from "./fitted.ts";
import type { TrainingSet } from "./training-set.ts";

export interface Summarised {
  order: LabelOrder;
  /** With this batch in it. */
  summary?: ClassSummary;
  sorted?: Batch["sorted"];
}

/** The summary's prior costs classes² × columns at each step. */
const MOST_WORK = 2 ** 25;
/** A batch whose label changes this often is no reason to start a summary. */
const CHANGES_PER_CLASS = 4;
/** The moments of fewer rows would give those rows away. */
const LEAST_ROWS = 3;
/** Until a class has this many, the distance to its mean says more about the stand-in than about the class. */
const SETTLED_ROWS = 8;

/** No column of the batch may have been dropped. `weight` is that of all rows so far, with this batch. */
export function* summarise(set: TrainingSet, before: Fitted | undefined, weight: number): Steps<Summarised> {
  const { columnCount, classes, targets } = set;
  const classCount = classes.length;
  const known = before?.experience?.moments;
  const counts = new Float64Array(classCount);
  let changes = 0;
  for (let row = 0, last = -1; row < targets.codes.length; row++) {
    if (targets.weights?.[row] === 0) continue;
    changes += Number(targets.codes[row] !== last);
    last = targets.codes[row];
    counts[last]++;
  }
  const order = addLabels(known?.order ?? emptyOrder(classCount), counts);
  const verdict = yield* judgeOrder(order);
  // A class's moments say nothing of its rows' offsets or shares.
  if (
    verdict === "mixed" ||
    targets.offsets ||
    targets.minority ||
    classCount * classCount * columnCount > MOST_WORK
  )
    return { order };
  const looksMixed = changes > CHANGES_PER_CLASS * classCount && counts.every(Boolean);
  const isEarly = order.windows === 0 && order.open.reduce((sum, rows) => sum + rows) < 2 * LEAST_ROWS;
  if (!known?.summary && verdict !== "sorted" && (looksMixed || isEarly)) return { order };

  const earlier = known?.summary ?? startSummary(set, before);
  const summary = { ...earlier, classes: addBatch(earlier.classes, set, known?.means) };
  const share = earlier.anchor ? Math.min(1, weightOf(summary.classes) / weight) : 1;
  return { order, summary, sorted: verdict === "sorted" ? { ...earlier, share } : undefined };
}

/** Earlier rows of nearly one class leave the anchor little curvature, so their moments also start that class. */
function startSummary(set: TrainingSet, before: Fitted | undefined): ClassSummary {
  const classes = emptyClasses(set.classes.length, set.columnCount);
  const { moments, weight = 0 } = before?.experience ?? {};
  const dominant = moments?.order && dominantClass(moments.order);
  if (dominant && moments.total > 0) {
    const total = Math.min(dominant.rows, weight);
    const spreads = moments.spreads.map((spread) => (spread / moments.total) * total);
    classes[dominant.code] = { ...classes[dominant.code], total, means: moments.means, spreads };
  }
  return { classes, anchor: before?.weights };
}

/** A class's first row or two are counted, but the mean of other rows stands in for their cells. */
function addBatch(
  classes: ClassMoments[],
  { rows, targets: { codes, weights }, weighting }: TrainingSet,
  earlierMeans: Float64Array | undefined,
): ClassMoments[] {
  const members = classes.map((): number[] => []);
  for (const [row, code] of codes.entries()) if (weights?.[row] !== 0) members[code].push(row);
  const weightScale = weighting.scale;
  return classes.map((known, code) => {
    const { length } = members[code];
    if (length === 0) return known;
    const batch = measure(rows, members[code], weights, weightScale, known.products !== undefined);
    const isFew = length < LEAST_ROWS;
    if (isFew && known.total === 0) {
      const all = members.flat();
      const means =
        all.length < LEAST_ROWS && earlierMeans
          ? earlierMeans
          : measure(rows, all, weights, weightScale, false).means;
      return { ...known, total: batch.total, means };
    }
    return merge(batch, known, !isFew || known.total >= (SETTLED_ROWS * batch.total) / length);
  });
}

function weightOf(classes: ClassMoments[]): number {
  return classes.reduce((sum, { total }) => sum + total, 0);
}
