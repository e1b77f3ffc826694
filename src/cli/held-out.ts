// The held-out figures of a file. Which rows they use depends on the rows alone, never on how they are stored.

import {
  countRows,
  drawHeldOut,
  type Figures,
  type Observations,
  observationsOf,
} from "../report/held-out.ts";
import type { Model } from "../report/origin.ts";
import type { Chunk, TrainingData } from "../report/training-data.ts";
import { concat } from "../table/join.ts";
import { Scorecard } from "./figures.ts";
import { type FitFlags, fitModel } from "./fit.ts";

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
  const used = solver === "sgd" || sampleShare > 0.5 ? 1 : sampleShare;
  const data = used === 1 && !whole.elsewhere ? whole : await whole.sample(used, seed + 1);

  const parts = Array.from(data.chunks(), ({ X: _, y, ...options }) => observationsOf(y, options));
  const all = joinObservations(parts);
  const held = drawHeldOut(all, share, seed, data.clusters());
  const rest = all.weights.map((weight, entry) => weight - held[entry]);
  // A sampled row stands for those passed over, which keeps the penalty in proportion.
  const scale = whole.rowCount / data.rowCount;
  const outcomes = cut(parts, rest).map(({ weights, rowCount }): Partial<Chunk> => {
    const [own, successes] = [weights.subarray(0, rowCount), weights.subarray(rowCount)];
    if (successes.length === 0) return { sampleWeight: own.map((weight) => weight * scale) };
    const trials = own.map((failures, row) => failures + successes[row]);
    return { y: Array.from(successes), trials, sampleWeight: trials.map(() => scale) };
  });

  const model = await fitModel("Holding out", data, flags, { outcomes });
  const scorecard = new Scorecard(model);
  const tested = cut(parts, held);
  let index = 0;
  for (const { X, offset } of data.chunks()) scorecard.add(X, tested[index++], offset);
  const trainingRows = countRows({ ...all, weights: rest });
  if (scorecard.truth.length === 0) return undefined;
  const { logLoss, accuracy, auc } = scorecard.evaluation();
  return { rows: scorecard.rows, logLoss, accuracy, auc, trainingRows };
}

function joinObservations(parts: Observations[]): Observations {
  const halves = [0, 1].flatMap((half) =>
    parts.map(({ labels, weights, rowCount }) => ({
      labels: labels.slice(half * rowCount, (half + 1) * rowCount),
      weights: weights.subarray(half * rowCount, (half + 1) * rowCount),
    })),
  );
  return {
    labels: halves.flatMap(({ labels }) => labels),
    weights: concat(
      Float64Array,
      halves.map(({ weights }) => weights),
    ),
    rowCount: parts.reduce((sum, { rowCount }) => sum + rowCount, 0),
  };
}

/** The parts again, with other weights for the joined observations. */
function cut(parts: Observations[], weights: Float64Array): Observations[] {
  const total = parts.reduce((sum, { rowCount }) => sum + rowCount, 0);
  let end = 0;
  return parts.map((part) => {
    end += part.rowCount;
    const halves = [end, total + end].map((stop) => weights.subarray(stop - part.rowCount, stop));
    return { ...part, weights: concat(Float64Array, halves) };
  });
}

function enoughRows({ rowCount, rarestCount }: TrainingData, { coef }: Model): number {
  return Math.max(
    FEWEST_ROWS,
    ROWS_FOR_A_COEFFICIENT * coef.length * coef[0].length,
    Math.min(MOST_ROWS_FOR_THE_RAREST, (ROWS_OF_THE_RAREST * rowCount) / rarestCount),
  );
}
