// Metrics that are a mean over the rows of some loss on their probabilities.

import type { LabelSource } from "../data/labels.ts";
import { sum } from "../data/numbers.ts";
import { readTruth, type Truth } from "./inputs.ts";
import {
  classMismatch,
  positiveCode,
  readScores,
  type ScoreOptions,
  type Scores,
  type ScoreTable,
} from "./scores.ts";

/** The mean of −ln(probability of the true class). Probabilities below 2⁻⁵² count as 2⁻⁵². */
export function logLoss(yTrue: LabelSource, probabilities: Scores, options: ScoreOptions = {}): number {
  return meanLogLoss(...readInputs(yTrue, probabilities, options));
}

/** The mean squared error of the positive class's probability. With more than two classes, summed over them. */
export function brierScore(yTrue: LabelSource, probabilities: Scores, options: ScoreOptions = {}): number {
  return meanSquaredError(...readInputs(yTrue, probabilities, options));
}

/** The last is the class to measure against the rest, if there is one. */
function readInputs(
  yTrue: LabelSource,
  probabilities: Scores,
  options: ScoreOptions,
): [Truth, ScoreTable, number | undefined] {
  const truth = readTruth(yTrue, options, ["classes", "positive"], probabilities);
  const table = readScores("probabilities", probabilities, truth);
  const isVector = table.columnCount === 1;
  const isPositiveNamed = options.positive !== undefined;
  if (isVector && !isPositiveNamed && truth.classes.length !== 2)
    throw classMismatch("probabilities", 1, truth);
  return [truth, table, isVector || isPositiveNamed ? positiveCode(truth, table, options) : undefined];
}

export function meanLogLoss(
  { codes, weights }: Truth,
  { values, columnCount }: ScoreTable,
  positive?: number,
): number {
  let mean = 0;
  const totalWeight = weights ? sum(weights) : codes.length;
  for (let row = 0; row < codes.length; row++) {
    const given = values[columnCount === 1 ? row : row * columnCount + (positive ?? codes[row])];
    const probability = positive === undefined || codes[row] === positive ? given : 1 - given;
    // Each weight is divided first, so that huge ones cannot overflow the sum.
    mean -= (weights ? weights[row] / totalWeight : 1) * Math.log(Math.max(probability, Number.EPSILON));
  }
  return weights ? mean : mean / totalWeight;
}

export function meanSquaredError(
  { codes, weights }: Truth,
  { values, columnCount }: ScoreTable,
  positive = columnCount === 2 ? 1 : undefined,
): number {
  const [first, end] = positive === undefined ? [0, columnCount] : [positive, positive + 1];
  const stride = columnCount === 1 ? 0 : 1;
  let mean = 0;
  const totalWeight = weights ? sum(weights) : codes.length;
  for (let row = 0; row < codes.length; row++) {
    let squares = 0;
    for (let code = first; code < end; code++) {
      const error = values[row * columnCount + stride * code] - +(codes[row] === code);
      squares += error * error;
    }
    mean += (weights ? weights[row] / totalWeight : 1) * squares;
  }
  return weights ? mean : mean / totalWeight;
}
