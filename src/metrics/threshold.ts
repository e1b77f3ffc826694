import { checkChoice, checkKeys, checkNumber, isRecord, outOfRange } from "../data/checks.ts";
import type { LabelSource } from "../data/labels.ts";
import { readTruth } from "./inputs.ts";
import { rank } from "./ranking.ts";
import { checkTwoPresent } from "./roc.ts";
import { positiveCode, readScores, type ScoreOptions, type Scores } from "./scores.ts";

/** What one error of each kind costs. */
export interface Costs {
  falsePositive: number;
  falseNegative: number;
}

export interface ThresholdOptions extends ScoreOptions {
  /** What to make best: `"f1"` (the default), Youden's J, or the total cost. */
  metric?: "f1" | "youden" | { costs: Costs };
  /** Short for `metric: { costs }`. */
  costs?: Costs;
}

/** Higher is better. All four are weights. */
type Merit = (truePositives: number, falsePositives: number, positives: number, negatives: number) => number;

/** The best `t` at which to predict positive where `probability ≥ t`. Of equals, the highest. */
export function bestThreshold(
  yTrue: LabelSource,
  probabilities: Scores,
  options: ThresholdOptions = {},
): number {
  const truth = checkTwoPresent(
    readTruth(yTrue, options, ["classes", "positive", "metric", "costs"], probabilities),
  );
  const merit = readMerit(options);
  const table = readScores("probabilities", probabilities, truth);
  const { truePositives, falsePositives, thresholds } = rank(
    truth,
    table,
    positiveCode(truth, table, options),
  );
  const last = thresholds.length - 1;
  let best = 0;
  let most = -Infinity;
  // The threshold 1 predicts no row positive, unless a row has that very probability.
  for (let point = thresholds[1] === 1 ? 1 : 0; point <= last; point++) {
    const value = merit(
      truePositives[point],
      falsePositives[point],
      truePositives[last],
      falsePositives[last],
    );
    if (value > most) [best, most] = [point, value];
  }
  return Math.min(thresholds[best], 1);
}

function readMerit({ metric, costs }: ThresholdOptions): Merit {
  if (costs !== undefined && metric !== undefined) throw outOfRange("metric", "none beside costs", metric);
  const choice = costs === undefined ? (metric === undefined ? "f1" : metric) : { costs };
  if (!isRecord(choice))
    return checkChoice("metric", choice, ["f1", "youden"]) === "f1"
      ? (found, raised, positives) => found / (found + raised + positives)
      : // Without a quotient, equal values from whole counts stay equal.
        (found, raised, positives, negatives) => found * negatives - raised * positives;
  checkKeys("metric", choice, ["costs"]);
  const names = ["falsePositive", "falseNegative"] as const;
  checkKeys("costs", choice.costs, names);
  const [ofRaised, ofMissed] = names.map((name) =>
    checkNumber(
      `costs.${name}`,
      choice.costs[name],
      "a finite number of at least 0",
      (cost) => cost >= 0 && cost < Infinity,
    ),
  );
  if (ofRaised + ofMissed === 0) throw outOfRange("costs", "one above 0", 0);
  return (found, raised) => ofMissed * found - ofRaised * raised;
}
