// Wald's interval for the log odds of a class against the rest, turned into one for its probability.

import { checkKeys } from "../data/checks.ts";
import type { Label } from "../data/labels.ts";
import { findOutside } from "../data/numbers.ts";
import { type OffsetOptions, readOffsets } from "../data/outcomes.ts";
import type { Matrix, Rows } from "../data/rows.ts";
import { findCentre } from "../kernel/centre.ts";
import { Design } from "../kernel/design.ts";
import { listVariances, type Variances } from "../kernel/leverage.ts";
import { Precision } from "../kernel/precision.ts";
import { MemoryReducer, reduceBy } from "../kernel/reducer.ts";
import { runToEnd, type Steps } from "../kernel/steps.ts";
import { inWorkspace, type Workspace } from "../kernel/workspace.ts";
import { type Classifier, partsOf } from "../model/classifier.ts";
import { readRows } from "../model/inputs.ts";
import { checkOffsetGiven } from "../model/linear.ts";
import { uncentre } from "./covariance.ts";
import { criticalValue } from "./distributions.ts";
import { covarianceFor } from "./evidence.ts";
import { logProbabilitiesOf } from "./probabilities.ts";
import type { Summary } from "./summary.ts";

export interface ProbabilityInterval<L extends Label = Label> {
  /** With more than two classes. With two, the probability is of the second. */
  class?: L;
  probability: number;
  low: number | null;
  high: number | null;
  /** Why the interval would not be valid, where it is null. */
  reason?: string;
}

/** A confidence interval at the summary's level for each row's probability; with more than two classes, for each class of each row. */
export function predictInterval<L extends Label>(
  summary: Summary<L>,
  model: Classifier<L>,
  X: Matrix,
  options: OffsetOptions = {},
): ProbabilityInterval<L>[] {
  const { fitted, settings } = partsOf(model, "predictInterval");
  checkKeys("predictInterval options", options, ["offset"]);
  const { centre, covariance, reason } = covarianceFor(summary, fitted);
  const rows = readRows("X", X, fitted);
  const classes = [...fitted.classes] as L[];
  const count = classes.length;
  if (!covariance || rows.rowCount === 0) {
    const reported = logProbabilitiesOf(fitted, settings, rows, options).filter(
      (_, at) => count > 2 || at % 2 === 1,
    );
    return Array.from(reported, (log, at) => ({
      probability: Math.exp(log),
      low: null,
      high: null,
      reason,
      ...(count > 2 && { class: classes[at % count] }),
    }));
  }
  const reach = criticalValue(summary.level);
  const measure = (scored?: Scored): Variances[] =>
    runToEnd(
      inWorkspace(settings, (workspace) => covariancesOfScores(workspace, rows, covariance, centre, scored)),
    );
  if (count > 2)
    return ofEachClass(logProbabilitiesOf(fitted, settings, rows, options), measure(), reach, classes);
  checkOffsetGiven(fitted.needsOffset, options);
  const [forms] = measure({ weights: fitted.weights, offsets: readOffsets(options, rows.rowCount) });
  if (findOutside(forms.scores, -Number.MAX_VALUE, Number.MAX_VALUE) >= 0) rows.refuse();
  return ofSecondClass(forms, reach);
}

/** For two classes, the pass that gives the variances gives the scores too. */
interface Scored {
  weights: Float64Array;
  offsets: Float64Array | undefined;
}

function ofSecondClass({ scores, variances }: Variances, reach: number): ProbabilityInterval<never>[] {
  const intervals = new Array<ProbabilityInterval<never>>(scores.length);
  for (let row = 0; row < scores.length; row++)
    intervals[row] = toInterval(scores[row], variances[row], reach);
  return intervals;
}

function ofEachClass<L extends Label>(
  logs: Float64Array,
  covariances: Variances[],
  reach: number,
  classes: L[],
): ProbabilityInterval<L>[] {
  const count = classes.length;
  const slopes = new Float64Array(count);
  return Array.from(logs, (_, at) => {
    const code = at % count;
    const logOdds = differentiateLogOdds(logs, at - code, code, slopes);
    let variance = 0;
    for (let first = 1, pair = 0; first < count; first++)
      for (let second = first; second < count; second++)
        variance += slopes[first] * slopes[second] * covariances[pair++].variances[(at - code) / count];
    const { probability, low, high } = toInterval(logOdds, variance, reach);
    return { probability, low, high, class: classes[code] };
  });
}

function toInterval(logOdds: number, variance: number, reach: number): ProbabilityInterval<never> {
  const margin = reach * Math.sqrt(Math.max(0, variance));
  return { probability: sigmoid(logOdds), low: sigmoid(logOdds - margin), high: sigmoid(logOdds + margin) };
}

/** Returns the log odds of one class against the rest, and writes their derivative by each class's score. */
function differentiateLogOdds(logs: Float64Array, at: number, code: number, slopes: Float64Array): number {
  let highest = -Infinity;
  let sum = 0;
  for (let other = 0; other < slopes.length; other++)
    if (other !== code) highest = Math.max(highest, logs[at + other]);
  for (let other = 0; other < slopes.length; other++) {
    slopes[other] = other === code ? 0 : Math.exp(logs[at + other] - highest);
    sum += slopes[other];
  }
  for (let other = 0; other < slopes.length; other++)
    slopes[other] = other === code ? 1 : -slopes[other] / sum;
  return logs[at + code] - highest - Math.log(sum);
}

/** For each pair of classes but the first, in order: each row's covariance of their scores, counted twice if they differ. */
function* covariancesOfScores(
  workspace: Workspace,
  rows: Rows,
  centred: Float64Array,
  centre: Float64Array | undefined,
  scored: Scored | undefined,
): Steps<Variances[]> {
  const width = rows.columnCount + 1;
  const size = Math.sqrt(centred.length);
  // Sparse rows can lose only the centres of their full columns. The covariance takes up the rest.
  const own = rows.isSparse ? centre && findCentre(workspace, rows, undefined) : workspace.vector(width - 1);
  if (centre && !rows.isSparse) own?.set(rows.isFloat32 ? centre.map(Math.fround) : centre);
  const covariance = uncentre(
    centred,
    centre?.map((value, column) => value - (own?.[column] ?? 0)),
    width,
  );
  const design = new Design(workspace, rows, 2, {
    centre: own,
    residentBytes: size === width ? 0 : undefined,
  });
  const reducer = new MemoryReducer(
    design,
    { classCount: 2, codes: new Uint16Array(rows.rowCount), offsets: scored?.offsets },
    new Precision(false),
  );
  const model = scored && workspace.vector(width);
  model?.set((scored as Scored).weights);
  if (model && own) model[width - 1] += workspace.dot(own, model);
  const block = workspace.vector(width * width);
  const results: Variances[] = [];
  for (let first = 0; first < size; first += width) {
    for (let second = first; second < size; second += width) {
      for (let row = 0; row < width; row++) {
        for (let column = 0; column < width; column++) {
          const both =
            covariance[(first + row) * size + second + column] +
            covariance[(first + column) * size + second + row];
          block[row * width + column] = first === second ? both / 2 : both;
        }
      }
      results.push(yield* reduceBy(reducer, listVariances, { covariance: block, model }));
    }
  }
  return results;
}

function sigmoid(logOdds: number): number {
  return 1 / (1 + Math.exp(-logOdds));
}
