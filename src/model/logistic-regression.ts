import { checkCallbackKeys, checkKeys, type TypedArray } from "../data/checks.ts";
import type { Label, LabelSource } from "../data/labels.ts";
import { ROW_OPTIONS } from "../data/outcomes.ts";
import type { Matrix } from "../data/rows.ts";
import type { Pace } from "../kernel/pace.ts";
import { runAsync, runToEnd, type Steps } from "../kernel/steps.ts";
import { warmStart } from "./carry-over.ts";
import { type AsyncOptions, Classifier, type FitOptions, type Kind } from "./classifier.ts";
import { trainOnStream } from "./fit-stream.ts";
import type { Fitted } from "./fitted.ts";
import { load } from "./format.ts";
import { fittedFrom, type TrainedCoefficients } from "./from-coefficients.ts";
import { withEncoding } from "./inputs.ts";
import {
  checkOptions,
  notWithFirth,
  OPTION_NAMES,
  type Options,
  type Settings,
  startPace,
} from "./options.ts";
import { type PartialFitOptions, PartialFits } from "./partial-fit.ts";
import type { ChunkFactory } from "./stream-reader.ts";
import { train, warnAtLimit } from "./train.ts";
import { TrainingSet } from "./training-set.ts";

const PARTIAL_FIT_OPTIONS = ["classes", ...ROW_OPTIONS];

/** Logistic regression for two classes or many. After an error in any method, the model is as it was. */
export class LogisticRegression<L extends Label = Label> extends Classifier<L> {
  readonly #given: Options;
  #partialFits: PartialFits<L> | undefined;

  constructor(options: Options = {}) {
    const given = checkOptions(options);
    super(given);
    this.#given = given;
  }

  /** Restores a model from `JSON.stringify(model)`, or from that text parsed. */
  static fromJSON<L extends Label = Label>(json: string | object): LogisticRegression<L>;
  static fromJSON<L extends Label>(json: string | object, given?: unknown): LogisticRegression<L> {
    checkCallbackKeys("fromJSON options", given);
    const { options, fitted } = load(json);
    return new LogisticRegression<L>(options).adopt(fitted);
  }

  /** Serves a model that was trained elsewhere, such as in scikit-learn or R. */
  static fromCoefficients<L extends Label>(
    model: TrainedCoefficients<L>,
    options: Options = {},
  ): LogisticRegression<L> {
    const made = new LogisticRegression<L>(options);
    return made.adopt(fittedFrom(model as TrainedCoefficients, made.settings));
  }

  /** @internal A model for a fit that was made elsewhere. */
  static fromFitted<L extends Label>(options: Options, fitted: Fitted<L>): LogisticRegression<L> {
    return new LogisticRegression<L>(options).adopt(fitted);
  }

  /** Trains on the rows of `X` and the labels `y`, and returns this model. */
  fit(X: Matrix, y: TypedArray, options?: FitOptions): LogisticRegression<number>;
  fit<Y extends Kind<L>>(X: Matrix, y: LabelSource<Y>, options?: FitOptions): LogisticRegression<Y>;
  fit(X: Matrix, y: LabelSource, options: FitOptions = {}): unknown {
    checkKeys("fit options", options, ROW_OPTIONS, OPTION_NAMES);
    return this.#finish(this.beginFit(), runToEnd(this.#train(X, y, options)));
  }

  /** `fit`, with the same result, without blocking the event loop. `X` must not change until it ends. */
  fitAsync(
    X: Matrix,
    y: TypedArray,
    options?: FitOptions & AsyncOptions,
  ): Promise<LogisticRegression<number>>;
  fitAsync<Y extends Kind<L>>(
    X: Matrix,
    y: LabelSource<Y>,
    options?: FitOptions & AsyncOptions,
  ): Promise<LogisticRegression<Y>>;
  async fitAsync(X: Matrix, y: LabelSource, options: FitOptions & AsyncOptions = {}): Promise<unknown> {
    const pace = startPace("fitAsync options", options, ROW_OPTIONS);
    return this.#finish(this.beginFit(), await runAsync(this.#train(X, y, options, pace), pace));
  }

  /** Reaches the same optimum as `fit` on rows that need not fit in memory. `chunks` is called once for each pass. */
  fitStream<Y extends Kind<L>>(
    chunks: ChunkFactory<Y>,
    options: AsyncOptions = {},
  ): Promise<LogisticRegression<Y>> {
    return this.internalFit("fitStream", options, (...given) => trainOnStream(chunks, ...given));
  }

  /** @internal A fit to rows that come from elsewhere. */
  async internalFit<Y extends Label>(
    use: string,
    options: AsyncOptions,
    train: (settings: Settings, pace: Pace, before: Fitted | undefined) => Steps<Fitted>,
  ): Promise<LogisticRegression<Y>> {
    const pace = startPace(`${use} options`, options, []);
    const steps = train(this.settings, pace, this.fitted);
    return this.#finish(this.beginFit(), await runAsync(steps, pace)) as unknown as LogisticRegression<Y>;
  }

  /** A copy that predicts the second of two classes where its probability is at least `threshold`. */
  withThreshold(threshold: number): LogisticRegression<L> {
    return LogisticRegression.fromFitted(...this.partsWithThreshold(threshold));
  }

  /** Learns from one more batch of rows. */
  partialFit<Y extends Kind<L>>(
    X: Matrix,
    y: LabelSource<Y>,
    options: PartialFitOptions<Kind<Y>> = {},
  ): LogisticRegression<Kind<Y>> {
    if (this.settings.firth) throw notWithFirth("partialFit");
    checkKeys("partialFit options", options, PARTIAL_FIT_OPTIONS, OPTION_NAMES);
    const turn = this.beginFit();
    this.#partialFits ??= new PartialFits(this.#given, this.settings);
    const fitted = this.#partialFits.take(X, y, options as PartialFitOptions<L>, this.fitted);
    if (fitted && fitted !== this.fitted) this.adopt(fitted, turn);
    return this as unknown as LogisticRegression<Kind<Y>>;
  }

  #train(X: unknown, y: unknown, options: FitOptions, pace?: Pace): Steps<Fitted> {
    const { settings } = this;
    return withEncoding({ X, options }, settings, pace, (rows, encoding) => {
      const set = new TrainingSet(rows, y, options, settings, { encoding });
      return train(set, settings, { threads: settings.threads, pace }, warmStart(settings, this.fitted, set));
    });
  }

  #finish(turn: number, fitted: Fitted): this {
    warnAtLimit([fitted.report], this.settings);
    return this.adopt(fitted, turn);
  }
}
