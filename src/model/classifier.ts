import { checkCallbackKeys, checkKeys, outOfRange, wrongKind } from "../data/checks.ts";
import { inputError } from "../data/errors.ts";
import {
  checkTwoClasses,
  encodeLabels,
  type Label,
  type LabelSource,
  type Labels,
  listLabels,
  refuseSoftLabels,
} from "../data/labels.ts";
import { readList } from "../data/lists.ts";
import {
  type OffsetOptions,
  ROW_OPTIONS,
  type RowOptions,
  readOutcomes,
  splitOutcomes,
} from "../data/outcomes.ts";
import type { Matrix, MatrixLike, Row } from "../data/rows.ts";
import { readEncoding } from "../features/saved.ts";
import type { LearnedFeatures } from "../features/spec.ts";
import type { Steps } from "../kernel/steps.ts";
import { runToEnd } from "../kernel/steps.ts";
import type { Workspace } from "../kernel/workspace.ts";
import { inWorkspace } from "../kernel/workspace.ts";
import { accuracy } from "../metrics/confusion.ts";
import { lossAndGradient } from "../solver/gradient.ts";
import { Objective } from "../solver/objective.ts";
import {
  type CoefficientArrays,
  type Coefficients,
  checkCoefficients,
  flatten,
  unflatten,
} from "./coefficients.ts";
import type { Fitted, Report } from "./fitted.ts";
import { load, type SavedModel, save } from "./format.ts";
import { checkOffsetGiven, checkShare } from "./linear.ts";
import { notWithFirth, OPTION_NAMES, type Options, type Settings, withDefaults } from "./options.ts";
import {
  type Choice,
  type OnePrediction,
  Prediction,
  predictLabels,
  predictMatrix,
  predictOne,
  predictTop,
} from "./predict.ts";
import { refuseAssignments } from "./read-only.ts";
import { pose } from "./train.ts";
import { TrainingSet } from "./training-set.ts";
import { type EncodedRows, transform } from "./transform.ts";

export type FitOptions = RowOptions;

export interface AsyncOptions {
  /** Aborting rejects the promise, and leaves the model as it was. */
  signal?: AbortSignal;
}

export interface LossAndGradient {
  loss: number;
  gradient: CoefficientArrays;
}

/** The kind that a label belongs to: `0 | 1` is `number`. A model gives its own labels, and takes any of their kind. */
export type Kind<L> = L extends number ? number : L extends boolean ? boolean : L;

/** For the package's own functions that take a model. Not `instanceof`: it may come from `require` and they from `import`. */
export function partsOf(model: unknown, use: string): { fitted: Fitted; settings: Settings } {
  const given = model as Classifier<Label> | undefined;
  if (!given?.internalParts) throw wrongKind("model", "a LogisticRegression from logit-wasm", model);
  return given.internalParts(use);
}

const NO_OPTIONS = {};

/** `map` passes an index where the options go. */
function readPredictOptions(use: string, options: unknown): OffsetOptions {
  if (options === undefined) return NO_OPTIONS;
  checkCallbackKeys(`${use} options`, options, ["offset"], OPTION_NAMES);
  return options as OffsetOptions;
}

/** What every model does once it is fitted. `L` is the type of its labels. */
export abstract class Classifier<L extends Label> {
  #options: Options;
  #settings: Settings;
  #fitted: Fitted<L> | undefined;
  /** Fits are numbered as they begin. */
  #lastBegun = 0;
  #lastAdopted = 0;

  /** `options` have been checked. */
  protected constructor(options: Options) {
    refuseAssignments(Classifier.prototype, OPTION_NAMES);
    this.#options = options;
    this.#settings = withDefaults(options);
  }

  /** Vue leaves tagged objects out of its proxies, which could not reach the private fields. */
  get [Symbol.toStringTag](): string {
    return "LogisticRegression";
  }

  /** The labels, sorted, but with any `positive` one last. With two, the second is the positive class. */
  get classes(): L[] {
    return this.require("classes").classes;
  }

  /** One row for two classes, else one for each class. */
  get coef(): readonly (readonly number[])[] {
    return this.require("coef").arrays.coef;
  }

  get intercept(): readonly number[] {
    return this.require("intercept").arrays.intercept;
  }

  /** The columns of the table that it was trained on, if they had names. Later tables are read by these. */
  get columnNames(): readonly string[] | undefined {
    return this.require("columnNames").encoding?.columnNames;
  }

  /** What it learned about those columns. As another model's `features`, it is used as it is. */
  get features(): LearnedFeatures | undefined {
    const { encoding } = this.require("features");
    return encoding && readEncoding("features", encoding);
  }

  /** One for each column of `coef`. */
  get featureNames(): readonly string[] {
    return this.require("featureNames").featureNames;
  }

  get report(): Report {
    return this.require("report").report;
  }

  /** The label of each row. */
  predict(X: Matrix, options?: OffsetOptions): L[];
  predict(X: Matrix): L[];
  predict(X: Matrix, options?: unknown): L[] {
    const given = readPredictOptions("predict", options);
    return predictLabels(this.require("predict"), this.#settings, X, given);
  }

  /** The label that `predict` gives one row, its probability, and that of each of `classes`. */
  predictOne(row: Row, options?: OffsetOptions): OnePrediction<L>;
  predictOne(row: Row): OnePrediction<L>;
  predictOne(row: Row, options?: unknown): OnePrediction<L> {
    const given = readPredictOptions("predictOne", options);
    return predictOne(this.require("predictOne"), this.#settings, row, given);
  }

  /** For each row, its `k` likeliest labels, or all if there are fewer. The likeliest is first. */
  predictTop(X: Matrix, k: number, options?: OffsetOptions): Choice<L>[][] {
    const given = readPredictOptions("predictTop", options);
    return predictTop(this.require("predictTop"), this.#settings, X, k, given);
  }

  /** One column for each of `classes`. */
  predictProba<X extends Matrix>(X: X, options?: OffsetOptions): MatrixLike<X>;
  predictProba<X extends Matrix>(X: X): MatrixLike<X>;
  predictProba<X extends Matrix>(X: X, options?: unknown): MatrixLike<X> {
    return this.#predictMatrix("predictProba", X, options, Prediction.Probabilities);
  }

  /** The logarithms of `predictProba`, accurate also where a probability rounds to 0 or 1. */
  predictLogProba<X extends Matrix>(X: X, options?: OffsetOptions): MatrixLike<X>;
  predictLogProba<X extends Matrix>(X: X): MatrixLike<X>;
  predictLogProba<X extends Matrix>(X: X, options?: unknown): MatrixLike<X> {
    return this.#predictMatrix("predictLogProba", X, options, Prediction.LogProbabilities);
  }

  /** X·coefᵀ + intercept: one column for each row of `coef`. */
  decisionFunction<X extends Matrix>(X: X, options?: OffsetOptions): MatrixLike<X>;
  decisionFunction<X extends Matrix>(X: X): MatrixLike<X>;
  decisionFunction<X extends Matrix>(X: X, options?: unknown): MatrixLike<X> {
    return this.#predictMatrix("decisionFunction", X, options, Prediction.Scores);
  }

  /** The rows as `coef` meets them, with the columns `featureNames`. They are sparse where most are 0. */
  transform(X: Matrix): EncodedRows;
  transform(X: Matrix, options?: unknown): EncodedRows {
    checkCallbackKeys("transform options", options);
    return transform(this.require("transform"), X);
  }

  /** The share of rows whose label is predicted. */
  score(X: Matrix, y: LabelSource<Kind<L>>, options: FitOptions = {}): number {
    checkKeys("score options", options, ROW_OPTIONS, OPTION_NAMES);
    const predicted = predictLabels(this.require("score"), this.#settings, X, options);
    if (options.trials !== undefined) {
      const { codes, weights } = splitOutcomes(readOutcomes(y, options, predicted.length, {}, this.classes));
      const labels = Array.from(codes, (code) => this.classes[code]);
      return accuracy(labels, codes.length > predicted.length ? predicted.concat(predicted) : predicted, {
        sampleWeight: weights,
      });
    }
    const labels = readList("y", y) as Labels;
    const { classes } = encodeLabels("y", labels, predicted.length);
    if (classes.length === 0) throw outOfRange("X", "at least one row", 0);
    if (typeof classes[0] !== typeof predicted[0])
      throw wrongKind("y", `labels such as ${listLabels(this.classes)}`, classes[0]);
    if (this.classes.every(Number.isInteger)) refuseSoftLabels(classes);
    return accuracy(labels, predicted, { sampleWeight: options.sampleWeight });
  }

  /**
   * The objective and its gradient, at the model's coefficients or at those given, which need no fit.
   * `classes` is for rows that may lack some.
   */
  lossAndGradient(
    X: Matrix,
    y: LabelSource<Kind<L>>,
    options: FitOptions & Partial<Coefficients> & { classes?: Labels<Kind<L>> } = {},
  ): LossAndGradient {
    checkKeys(
      "lossAndGradient options",
      options,
      [...ROW_OPTIONS, "coef", "intercept", "classes"],
      OPTION_NAMES,
    );
    if (this.#settings.firth) throw notWithFirth("lossAndGradient");
    const { coef, intercept } = options;
    if (!coef) checkOffsetGiven(this.#fitted?.needsOffset, options);
    const own = coef ? undefined : this.require("lossAndGradient without coef").arrays;
    const shape = options.classes
      ? { classes: encodeLabels("classes", options.classes).classes, encoding: this.#fitted?.encoding }
      : this.#fitted;
    const set = new TrainingSet<Label>(X, y, options, this.#settings, shape);
    const at = checkCoefficients("options", {
      coef: coef ?? own?.coef,
      intercept: intercept ?? own?.intercept,
    });
    const weights = flatten("coef", at, set.classes.length, set.columnCount);
    const { loss, gradient } = runToEnd(
      inWorkspace(this.#settings, (workspace) => evaluateAt(workspace, set, this.#settings, weights)),
    );
    return { loss, gradient: unflatten(gradient, set.columnCount) };
  }

  toJSON(): SavedModel<L>;
  toJSON(key?: unknown): SavedModel<L> {
    // JSON.stringify passes the key that the model stands under.
    if (typeof key !== "string") checkCallbackKeys("toJSON options", key, [], OPTION_NAMES);
    return save(this.#options, this.require("toJSON"));
  }

  /** @internal */
  internalParts(use: string): ReturnType<typeof partsOf> {
    return { fitted: this.require(use), settings: this.#settings };
  }

  /** @internal */
  internalSettings(): Settings {
    return this.#settings;
  }

  /** What a copy with another threshold is made from. It shares nothing that `partialFit` could change. */
  protected partsWithThreshold(threshold: number): [Options, Fitted<L>] {
    checkTwoClasses("threshold", this.require("withThreshold").classes.length);
    checkShare("threshold", threshold);
    return [{ ...this.#options, threshold }, load(this.toJSON()).fitted as Fitted<L>];
  }

  protected get settings(): Settings {
    return this.#settings;
  }

  protected get fitted(): Fitted<L> | undefined {
    return this.#fitted;
  }

  /** The number of a fit that begins now. */
  protected beginFit(): number {
    return ++this.#lastBegun;
  }

  /**
   * The one place where a model changes. A fit never replaces one that began after it.
   * `changes` are options that the fit settled.
   */
  protected adopt(fitted: Fitted, turn: number = this.beginFit(), changes?: Options): this {
    if (turn < this.#lastAdopted) return this;
    this.#lastAdopted = turn;
    this.#fitted = fitted as Fitted<L>;
    if (changes) {
      this.#options = { ...this.#options, ...changes };
      this.#settings = withDefaults(this.#options);
    }
    return this;
  }

  protected require(use: string): Fitted<L> {
    if (!this.#fitted) throw inputError(TypeError, use, "the model is not fitted; call fit(X, y) first");
    return this.#fitted;
  }

  #predictMatrix<X extends Matrix>(use: string, X: X, options: unknown, kind: Prediction): MatrixLike<X> {
    const given = readPredictOptions(use, options);
    return predictMatrix(this.require(use), this.#settings, X, given, kind) as MatrixLike<X>;
  }
}

function* evaluateAt(
  workspace: Workspace,
  set: TrainingSet,
  settings: Settings,
  weights: Float64Array,
): Steps<{ loss: number; gradient: Float64Array }> {
  const { rows, problem } = yield* pose(
    set.load(workspace, { residentBytes: 0 }),
    set.weighting,
    set.terms,
    settings,
    false,
  );
  return yield* lossAndGradient(new Objective(rows, problem()), weights);
}
