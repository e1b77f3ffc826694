import { checkNumber } from "../data/checks.ts";
import type { LabelSource } from "../data/labels.ts";
import { readTruth } from "./inputs.ts";
import { positiveCode, readScores, type ScoreOptions, type Scores } from "./scores.ts";

export interface CalibrationOptions extends ScoreOptions {
  /** How many bins of equal width to cut [0, 1] into. 10 by default. */
  bins?: number;
}

/** One entry for each bin that is not empty, from low probabilities to high. */
export interface CalibrationCurve {
  meanProbability: number[];
  fractionPositive: number[];
  /** The number, or weight, of rows in the bin. */
  counts: number[];
}

const MAX_BINS = 1e6;

/** Predicted against observed frequency of the positive class. A bin includes its upper edge. */
export function calibrationCurve(
  yTrue: LabelSource,
  probabilities: Scores,
  options: CalibrationOptions = {},
): CalibrationCurve {
  const truth = readTruth(yTrue, options, ["classes", "positive", "bins"], probabilities);
  const { codes, weights } = truth;
  const { bins = 10 } = options;
  const isBinCount = (count: number): boolean => Number.isInteger(count) && count >= 1 && count <= MAX_BINS;
  checkNumber("bins", bins, `a whole number from 1 to ${MAX_BINS}`, isBinCount);
  const table = readScores("probabilities", probabilities, truth);
  const { values, columnCount } = table;
  const positive = positiveCode(truth, table, options);
  const column = columnCount === 1 ? 0 : positive;

  const totals = new Float64Array(bins);
  const predicted = new Float64Array(bins);
  const observed = new Float64Array(bins);
  for (let row = 0; row < codes.length; row++) {
    const probability = values[row * columnCount + column];
    const weight = weights ? weights[row] : 1;
    // The edge itself decides, since the product rounds: 0.07 × 100 is above 7.
    let bin = Math.floor(probability * bins);
    if (bin > 0 && probability <= bin / bins) bin--;
    totals[bin] += weight;
    predicted[bin] += weight * probability;
    observed[bin] += weight * +(codes[row] === positive);
  }
  const filled = [...totals.keys()].filter((bin) => totals[bin] > 0);
  return {
    meanProbability: filled.map((bin) => predicted[bin] / totals[bin]),
    fractionPositive: filled.map((bin) => observed[bin] / totals[bin]),
    counts: filled.map((bin) => totals[bin]),
  };
}
