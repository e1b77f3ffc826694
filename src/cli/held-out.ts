// The held-out figures of a file. Which rows they use depends on the rows alone, never on how they are stored.

import { drawHeldOut, type Figures, weightsWithout } from "../report/held-out.ts";
import type { Model } from "../report/origin.ts";
import { Scorecard } from "./figures.ts";
import { type FitFlags, fitModel } from "./fit.ts";
import type { TrainingData } from "./training-data.ts";

export interface HeldOut extends Figures {
  /** The rows of the second fit. */
  trainingRows: number;
}

// A fit to n rows with d coefficients loses about d / 2n in log loss, so more rows than this would change little.
const ROWS_FOR_A_COEFFICIENT = 500;
const FEWEST_ROWS = 50_000;
// The rarest class sets the noise of the AUC. The limit keeps a stray label from holding every row in memory.
const ROWS_OF_THE_RAREST = 5000;
const MOST_ROWS_FOR_THE_RAREST = 1_000_000;

/** `full` is the model of all rows. Gives undefined where no row can be spared. */
export async function scoreHeldOut(
  whole: TrainingData,
  flags: FitFlags,
  share: number,
  full: Model,
): Promise<HeldOut | undefined> {
  const { seed = 0, solver } = flags;
  const sampleShare = enoughRows(whole, full) / whole.rowCount;
  // Descent gets further with more rows, so a sample would not stand for it.
  const data = solver === "sgd" || sampleShare > 0.5 ? whole : await whole.sample(sampleShare, seed + 1);

  const labels = Array.from(data.chunks(), ({ y }) => y);
  const heldOut = drawHeldOut(labels.flat(), share, seed);
  // A sampled row stands for those passed over, which keeps the penalty in proportion.
  const allWeights = weightsWithout(heldOut, data.rowCount, whole.rowCount / data.rowCount);
  let end = 0;
  const weights = labels.map(({ length }) => {
    end += length;
    return allWeights.subarray(end - length, end);
  });

  const model = await fitModel("Holding out", data, flags, { weights });
  const scorecard = new Scorecard(model);
  const classes = new Set(model.classes);
  let index = 0;
  for (const { X, y } of data.chunks()) {
    const own = weights[index++];
    // A class weight of 0 leaves a class out of the model.
    const rows = [...y.keys()].filter((row) => own[row] === 0 && classes.has(y[row]));
    scorecard.add(X, y, rows);
  }
  const trainingRows = data.rowCount - heldOut.length;
  return scorecard.truth.length > 0 ? { ...scorecard.figures(), trainingRows } : undefined;
}

function enoughRows({ rowCount, rarestCount }: TrainingData, { coef }: Model): number {
  return Math.max(
    FEWEST_ROWS,
    ROWS_FOR_A_COEFFICIENT * coef.length * coef[0].length,
    Math.min(MOST_ROWS_FOR_THE_RAREST, (ROWS_OF_THE_RAREST * rowCount) / rarestCount),
  );
}
