// One batch of online learning: its checks, its classes and its encoding.

import { checkList, outOfRange } from "../data/checks.ts";
import { inputError } from "../data/errors.ts";
import { OwnTable } from "../data/foreign.ts";
import {
  checkTwoClasses,
  encodeLabels,
  type Label,
  type Labels,
  listLabels,
  putPositiveLast,
} from "../data/labels.ts";
import { sum } from "../data/numbers.ts";
import {
  joinOutcomes,
  type Outcomes,
  type RowOptions,
  readOutcomes,
  readRowWeights,
  splitOutcomes,
} from "../data/outcomes.ts";
import type { Rows } from "../data/rows.ts";
import type { Encoding } from "../features/encoding.ts";
import { extendEncoding, startEncoding } from "../features/extend.ts";
import { Learner } from "../incremental/learner.ts";
import { outputCount } from "../kernel/shape.ts";
import { runToEnd } from "../kernel/steps.ts";
import type { Targets } from "../kernel/targets.ts";
import { reencode, withClasses } from "./carry-over.ts";
import { checkBoundsMatter, readColumnTerms } from "./column-penalties.ts";
import { Fitted, type Report } from "./fitted.ts";
import { checkNeedsNoNames, readRows, readTable } from "./inputs.ts";
import { checkOffsetGiven } from "./linear.ts";
import { checkThreshold, type Options, type Settings } from "./options.ts";
import { descendBatch } from "./partial-descent.ts";
import { blankLabelError, checkSize } from "./training-set.ts";
import { classFactors, refuseContinuous, tally, weighByCode } from "./weighting.ts";

export interface PartialFitOptions<L extends Label = Label> extends RowOptions {
  /** Every label so far, and any that are to come. Needed on the first call if its batch has only one. */
  classes?: Labels<L>;
}

/** A learner, and the model that it last made, whose weights it will change in place. */
interface Run<L extends Label> {
  fitted: Fitted<L>;
  learner: Learner;
  classFactors: number[] | undefined;
}

interface Batch<L extends Label> {
  rows: Rows;
  classes: L[];
  encoding: Encoding | undefined;
  targets: Targets;
  weight: number;
}

/** One model's calls of `partialFit`. */
export class PartialFits<L extends Label> {
  readonly #settings: Settings;
  readonly #tunesRidge: boolean;
  #run: Run<L> | undefined;
  /** Named by a call that had no rows to make a model from. */
  #announced: L[] | undefined;

  constructor(given: Options, settings: Settings) {
    if (settings.classWeight === "balanced")
      throw outOfRange(
        "classWeight",
        "weights by label, since partialFit cannot know the balance",
        "balanced",
      );
    if (settings.standardize)
      throw inputError(
        RangeError,
        "standardize",
        "expected false, since partialFit cannot know the columns' deviations, got true",
      );
    this.#settings = settings;
    this.#tunesRidge = given.C === undefined && !given.l1Ratio && !given.penaltyFactor;
  }

  /** Returns nothing while there have been no rows. */
  take(
    X: unknown,
    y: unknown,
    options: PartialFitOptions<L>,
    fitted: Fitted<L> | undefined,
  ): Fitted<L> | undefined {
    const classes = settleClasses(
      options.classes,
      fitted?.classes ?? this.#announced,
      this.#settings.positive,
    );
    if (!fitted) return this.#takeFirst(X, y, options, classes);
    const before = withClasses(fitted, classes as L[]);
    const { encoding } = before;
    const table = encoding && !encoding.isPlain && readTable("X", X, encoding.columnNames);
    if (!table) return this.#learn(X, y, options, before.classes, encoding, before) ?? before;
    const weights = readRowWeights(options, table.rowCount);
    const extended = extendEncoding({ argument: "X", table, weights }, encoding);
    return (
      this.#learn(new OwnTable(table), y, options, before.classes, extended, reencode(before, extended)) ??
      before
    );
  }

  #takeFirst(X: unknown, y: unknown, options: RowOptions, named: L[] | undefined): Fitted<L> | undefined {
    const table = readTable("X", X);
    const { rowCount } = table ?? readRows("X", X);
    const outcomes = readOutcomes(y, options, rowCount, {}, named);
    if (rowCount === 0 || outcomes.weights?.every((weight) => weight === 0)) {
      this.#announced = named;
      return undefined;
    }
    const classes = named ?? putPositiveLast(checkFirstClasses(outcomes), this.#settings.positive);
    if (!table) checkNeedsNoNames("X", X, this.#settings);
    const encoding =
      table && startEncoding({ argument: "X", table, weights: outcomes.weights }, this.#settings);
    const fitted = this.#learn(table ? new OwnTable(table) : X, y, options, classes, encoding, undefined);
    this.#announced = classes;
    return fitted;
  }

  /** Returns nothing if no row has any weight. */
  #learn(
    X: unknown,
    y: unknown,
    options: RowOptions,
    classes: L[],
    encoding: Encoding | undefined,
    before: Fitted<L> | undefined,
  ): Fitted<L> | undefined {
    const settings = this.#settings;
    checkThreshold(settings, classes.length);
    const run = this.#run?.fitted === before ? this.#run : undefined;
    const shape = { classes, encoding, columnCount: before?.columnCount };
    const rows = readRows("X", X, shape);
    const outcomes = readOutcomes(y, options, rows.rowCount, {}, classes);
    if (rows.rowCount === 0) return undefined;
    checkOffsetGiven(before?.needsOffset, options);
    if (outcomes.offsets) checkTwoClasses("offset", classes.length);
    if (outcomes.minority) checkTwoClasses("trials", classes.length);
    checkSize(rows.rowCount, rows.columnCount, classes.length);
    const factors = run
      ? run.classFactors
      : settings.classWeight && classFactors(settings.classWeight, { classes, totals: [] });
    const targets = toTargets(outcomes, factors);
    const weight = targets.weights ? sum(targets.weights) : rows.rowCount;
    if (weight === 0) {
      rows.checkCells();
      return undefined;
    }
    if (settings.learningRate !== undefined)
      return runToEnd(descendBatch(X, y, options, settings, shape, before));
    if (!(weight < Infinity && weight / rows.rowCount > 1e-100))
      throw outOfRange("sampleWeight", "a finite total that is not vanishing", weight);
    const batch = { rows, classes, encoding, targets, weight };
    const learner = run?.learner ?? this.#newLearner(batch, before);
    // `onProgress` may itself call `partialFit`, which must then make a learner of its own.
    this.#run = undefined;
    try {
      const fitted = this.#step(learner, batch, before);
      this.#run = { fitted, learner, classFactors: factors };
      return fitted;
    } finally {
      this.#run ??= run;
    }
  }

  #newLearner(
    { rows: { columnCount }, classes, encoding }: Batch<L>,
    before: Fitted<L> | undefined,
  ): Learner {
    const { C, l1Ratio, fitIntercept, threshold, halfLife = Infinity } = this.#settings;
    const terms = readColumnTerms(this.#settings, { columnCount, encoding, classes });
    checkBoundsMatter(terms, classes.length, C);
    const penalty = {
      ridge: (1 - l1Ratio) / C,
      lasso: l1Ratio / C,
      factors: terms.factors?.l2,
      bounds: terms.bounds,
    };
    return new Learner(
      before?.online() ?? { priorWeight: 0, onlineWeight: 0 },
      before?.weights ?? new Float64Array(outputCount(classes.length) * (columnCount + 1)),
      classes.length,
      { ...penalty, fitIntercept, threshold, halfLife },
      this.#tunesRidge,
    );
  }

  #step(
    learner: Learner,
    { rows, classes, encoding, targets, weight }: Batch<L>,
    before?: Fitted<L>,
  ): Fitted<L> {
    const iteration = learner.state.onlineWeight > 0 ? (before?.report.iterations ?? 0) + 1 : 1;
    const report: Report = { status: "stopped", iterations: iteration, passes: 1, objective: 0, history: [] };
    learner.learn(rows, targets, (loss, errors) => {
      const progress = { iteration, loss, errorRate: Math.min(1, errors / weight) };
      report.objective = loss;
      report.history.push(progress);
      this.#settings.onProgress?.({ ...progress });
    });
    return new Fitted({
      classes,
      columnCount: rows.columnCount,
      weights: learner.weights,
      report,
      online: learner.getState,
      encoding,
      needsOffset: before?.needsOffset || targets.offsets !== undefined,
    });
  }
}

/** The weights stay in the user's units, so that they compare across batches. */
function toTargets(outcomes: Outcomes, factors: number[] | undefined): Targets {
  const { codes, weights, minority, offsets } = outcomes;
  const classCount = outcomes.classes.length;
  if (!factors) return { classCount, codes, weights, minority, offsets };
  const parts = splitOutcomes(outcomes);
  return { classCount, offsets, ...joinOutcomes(codes, weighByCode(parts.codes, parts.weights, factors)) };
}

function checkFirstClasses<L extends Label>(outcomes: Outcomes<L>): L[] {
  const { classes } = outcomes;
  const blank = classes.length > 2 && blankLabelError("y", outcomes);
  if (blank) throw blank;
  refuseContinuous(tally(outcomes));
  if (classes.length > 1) return classes;
  throw inputError(
    RangeError,
    "classes",
    "expected every label that will occur, since the first batch has only one",
  );
}

/** Returns `known` itself unless a class joins. */
function settleClasses<L extends Label>(
  given: Labels<L> | undefined,
  known: L[] | undefined,
  positive: Label | undefined,
): L[] | undefined {
  if (given === undefined) return known;
  const list = checkList("classes", given) as Labels<L>;
  if (known?.length === list.length && known.every((label, code) => label === list[code])) return known;
  const { classes: sorted } = encodeLabels("classes", list);
  if (sorted.length < 2) throw outOfRange("classes", "at least two labels", sorted.length);
  if (known?.some((label) => !sorted.includes(label)))
    throw inputError(
      RangeError,
      "classes",
      `expected ${listLabels(known)}, as before, and any new ones, got ${listLabels(sorted)}`,
    );
  return known?.length === sorted.length ? known : putPositiveLast(sorted, positive);
}
