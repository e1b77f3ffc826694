// The held-out figures of a file, chunk by chunk.

import { drawHeldOut, type Figures, weightsWithout } from "../report/held-out.ts";
import type { Model } from "../report/origin.ts";
import { Scorecard } from "./figures.ts";
import { type FitFlags, fitModel } from "./fit.ts";
import type { Chunk, TrainingData } from "./training-data.ts";

export interface HeldOut extends Figures {
  /** The rows of the second fit. */
  trainingRows: number;
}

// A fit to n rows with d coefficients loses about d / 2n in log loss, so more rows than this would change little.
const ROWS_FOR_A_COEFFICIENT = 500;
const FEWEST_ROWS = 50_000;

/** `full` is the model of all rows. Gives undefined where no row can be spared. */
export async function scoreHeldOut(
  whole: TrainingData,
  flags: FitFlags,
  share: number,
  full: Model,
): Promise<HeldOut | undefined> {
  const enough = Math.max(FEWEST_ROWS, ROWS_FOR_A_COEFFICIENT * full.coef.length * full.coef[0].length);
  // Descent gets further with more rows, so a sample would not stand for it.
  const stride =
    whole.isInMemory || flags.solver === "sgd" ? 1 : Math.max(1, Math.floor(whole.rowCount / enough));
  const data = { ...whole, chunks: () => whole.chunks(stride) };
  const splits: Uint32Array[] = [];
  const heldOut = ({ y }: Chunk, index: number): Uint32Array => {
    splits[index] ??= drawHeldOut(y, share, (flags.seed ?? 0) + index);
    return splits[index];
  };
  // A sampled row stands for those passed over, which keeps the penalty in proportion.
  const weigh = (chunk: Chunk, index: number): Float64Array =>
    weightsWithout(heldOut(chunk, index), chunk.y.length, stride);

  const model = await fitModel("Holding out", data, flags, { weigh });
  const scorecard = new Scorecard(model);
  const classes = new Set(model.classes);
  let [index, trainingRows] = [0, 0];
  for (const chunk of data.chunks()) {
    trainingRows += chunk.y.length - heldOut(chunk, index).length;
    // A class weight of 0 leaves a class out of the model.
    const rows = heldOut(chunk, index++).filter((row) => classes.has(chunk.y[row]));
    scorecard.add(chunk.X, chunk.y, rows);
  }
  return scorecard.truth.length > 0 ? { ...scorecard.figures(), trainingRows } : undefined;
}
