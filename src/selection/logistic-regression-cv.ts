import { checkCallbackKeys, checkChoice, checkKeys, type TypedArray } from "../data/checks.ts";
import { inputError } from "../data/errors.ts";
import type { Label, LabelSource } from "../data/labels.ts";
import { ROW_OPTIONS } from "../data/outcomes.ts";
import type { Matrix } from "../data/rows.ts";
import type { GroupOptions } from "../datasets/groups.ts";
import type { Pace } from "../kernel/pace.ts";
import { runAsync, runToEnd, type Steps } from "../kernel/steps.ts";
import { type AsyncOptions, Classifier, type FitOptions, type Kind } from "../model/classifier.ts";
import { type Fitted, SCORINGS, type Scoring, type Selection } from "../model/fitted.ts";
import { load } from "../model/format.ts";
import { withEncoding } from "../model/inputs.ts";
import { LogisticRegression } from "../model/logistic-regression.ts";
import { OPTION_NAMES, startPace } from "../model/options.ts";
import { refuseAssignments } from "../model/read-only.ts";
import { TrainingSet } from "../model/training-set.ts";
import { chooseC, type Search } from "./choose-c.ts";
import { checkFoldOptions, type FoldOptions } from "./fold-data.ts";
import { checkGridOptions, type GridOptions } from "./grid.ts";

export interface CrossValidationOptions extends GridOptions, FoldOptions {
  /** Default `"logLoss"`. */
  scoring?: Scoring;
}

type SearchOptions = FitOptions & GroupOptions;
const SEARCH_OPTIONS = [...ROW_OPTIONS, "groups"];

/** Logistic regression that chooses C by cross-validation, and then fits all rows. */
export class LogisticRegressionCV<L extends Label = Label> extends Classifier<L> {
  readonly #search: Search;

  constructor(given: CrossValidationOptions = {}) {
    const { grid, options } = checkGridOptions(given, ["folds", "ordered", "scoring"]);
    super(options);
    refuseAssignments(LogisticRegressionCV.prototype, ["Cs", "folds", "ordered", "scoring"]);
    const { scoring = "logLoss" } = given;
    this.#search = {
      grid,
      ...checkFoldOptions(given),
      scoring: checkChoice("scoring", scoring, SCORINGS),
    };
  }

  /** Restores a saved cross-validated model. `LogisticRegression.fromJSON` also opens it. */
  static fromJSON<L extends Label = Label>(json: string | object): LogisticRegressionCV<L>;
  static fromJSON<L extends Label>(json: string | object, given?: unknown): LogisticRegressionCV<L> {
    checkCallbackKeys("fromJSON options", given);
    const { options, fitted } = load(json);
    if (!fitted.selection)
      throw inputError(
        TypeError,
        "saved model",
        "it was not cross-validated; open it with LogisticRegression.fromJSON",
      );
    const { Cs, scores, scoring } = fitted.selection;
    const { C, warmStart, ...rest } = options;
    const model = new LogisticRegressionCV<L>({ ...rest, Cs, folds: scores.length, scoring });
    return model.adopt(fitted, model.beginFit(), { C });
  }

  /** The value that scored best. */
  get C(): number {
    this.require("C");
    return this.settings.C;
  }

  /** The values that were tried. */
  get Cs(): number[] {
    return [...this.#selection("Cs").Cs];
  }

  /** One row for each fold, one column for each of `Cs`. Log loss is better when lower; the others when higher. */
  get scores(): number[][] {
    return this.#selection("scores").scores.map((row) => [...row]);
  }

  fit(X: Matrix, y: TypedArray, options?: SearchOptions): LogisticRegressionCV<number>;
  fit<Y extends Kind<L>>(X: Matrix, y: LabelSource<Y>, options?: SearchOptions): LogisticRegressionCV<Y>;
  fit(X: Matrix, y: LabelSource, options: SearchOptions = {}): unknown {
    checkKeys("fit options", options, SEARCH_OPTIONS, [...OPTION_NAMES, "folds", "ordered"]);
    const turn = this.beginFit();
    const { C, fitted } = runToEnd(this.#choose(X, y, options));
    return this.adopt(fitted, turn, { C });
  }

  /** `fit`, with the same result, without blocking the event loop. `X` must not change until it ends. */
  fitAsync(
    X: Matrix,
    y: TypedArray,
    options?: SearchOptions & AsyncOptions,
  ): Promise<LogisticRegressionCV<number>>;
  fitAsync<Y extends Kind<L>>(
    X: Matrix,
    y: LabelSource<Y>,
    options?: SearchOptions & AsyncOptions,
  ): Promise<LogisticRegressionCV<Y>>;
  async fitAsync(X: Matrix, y: LabelSource, options: SearchOptions & AsyncOptions = {}): Promise<unknown> {
    const pace = startPace("fitAsync options", options, SEARCH_OPTIONS);
    const turn = this.beginFit();
    const { C, fitted } = await runAsync(this.#choose(X, y, options, pace), pace);
    return this.adopt(fitted, turn, { C });
  }

  /** A plain model, with the chosen C, that predicts the second of two classes where its probability is at least `threshold`. */
  withThreshold(threshold: number): LogisticRegression<L> {
    return LogisticRegression.fromFitted(...this.partsWithThreshold(threshold));
  }

  #choose(X: unknown, y: unknown, options: SearchOptions, pace?: Pace): Steps<{ C: number; fitted: Fitted }> {
    // The C that an earlier fit chose must not decide anything.
    const settings = { ...this.settings, C: 1 };
    return withEncoding({ X, options }, settings, pace, (rows, encoding) => {
      const set = new TrainingSet(rows, y, options, settings, { encoding });
      return chooseC(set, { ...this.#search, groups: options.groups }, settings, {
        threads: settings.threads,
        pace,
      });
    });
  }

  #selection(use: string): Selection {
    return this.require(use).selection as Selection;
  }
}
