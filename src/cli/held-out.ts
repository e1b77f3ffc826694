// How a model does on rows that it has not seen: a second fit, in which those rows weigh nothing.
// Their levels still get a column, so none of them is unknown to that fit.

import { trainTestSplit } from "../datasets/split.ts";
import { type Figures, Scorecard } from "./figures.ts";
import { type FitFlags, fitModel } from "./fit.ts";
import type { Chunk, TrainingData } from "./training-data.ts";

/** Gives undefined where no row can be spared. */
export async function scoreHeldOut(
  data: TrainingData,
  flags: FitFlags,
  share: number,
): Promise<Figures | undefined> {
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
    const weights = new Float64Array(chunk.y.length).fill(1);
    for (const row of heldOut(chunk, index)) weights[row] = 0;
    return weights;
  };

  const model = await fitModel("Holding out", data, flags, { weigh });
  const scorecard = new Scorecard(model);
  const classes = new Set(model.classes);
  let index = 0;
  for (const chunk of data.chunks()) {
    // A class weight of 0 leaves a class out of the model.
    const rows = heldOut(chunk, index++).filter((row) => classes.has(chunk.y[row]));
    scorecard.add(chunk.X, chunk.y, rows);
  }
  return scorecard.truth.length > 0 ? scorecard.figures() : undefined;
}
