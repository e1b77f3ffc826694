// How a model does on rows that it has not seen: a second fit, in which those rows weigh nothing.
// Their levels still get a column, so none of them is unknown to that fit.

import { trainTestSplit } from "../datasets/split.ts";
import { type Figures, Scorecard } from "./figures.ts";
import { type FitFlags, fitModel } from "./fit.ts";
import type { Model } from "./model-file.ts";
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
    if (!splits[index]) {
      // Every class keeps a row to train on.
      const testSize = Math.min(Math.round(share * y.length), y.length - new Set(y).size);
      const seed = (flags.seed ?? 0) + index;
      splits[index] = Uint32Array.from(
        testSize > 0 ? trainTestSplit(y, y, { testSize, seed }).testIndices : [],
      );
    }
    return splits[index];
  };
  const weigh = (chunk: Chunk, index: number): Float64Array => {
    // A sampled row stands for those passed over, which keeps the penalty in proportion.
    const weights = new Float64Array(chunk.y.length).fill(stride);
    for (const row of heldOut(chunk, index)) weights[row] = 0;
    return weights;
  };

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
