import type { Labels } from "../data/labels.ts";
import { readTruth } from "./inputs.ts";
import { classMismatch, positiveCode, readScores, type ScoreOptions, type Scores } from "./scores.ts";

/** The mean of −ln(probability of the true class). Probabilities below 2⁻⁵² count as 2⁻⁵². */
export function logLoss(yTrue: Labels, probabilities: Scores, options: ScoreOptions = {}): number {
  const truth = readTruth(yTrue, options, ["classes", "positive"], probabilities);
  const { codes, weights } = truth;
  const table = readScores("probabilities", probabilities, truth);
  const { values, columnCount } = table;
  const isVector = columnCount === 1;
  const isPositiveNamed = options.positive !== undefined;
  if (isVector && !isPositiveNamed && truth.classes.length !== 2)
    throw classMismatch("probabilities", 1, truth);
  const positive = isVector || isPositiveNamed ? positiveCode(truth, table, options) : undefined;

  let mean = 0;
  const totalWeight = weights ? weights.reduce((sum, weight) => sum + weight) : codes.length;
  for (let row = 0; row < codes.length; row++) {
    const given = values[isVector ? row : row * columnCount + (positive ?? codes[row])];
    const probability = positive === undefined || codes[row] === positive ? given : 1 - given;
    // Each weight is divided first, so that huge ones cannot overflow the sum.
    mean -= (weights ? weights[row] / totalWeight : 1) * Math.log(Math.max(probability, Number.EPSILON));
  }
  return weights ? mean : mean / totalWeight;
}
