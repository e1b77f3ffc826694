// The classifier's options: their types, checks and defaults.

import {
  checkBoolean,
  checkChoice,
  checkInteger,
  checkKeys,
  checkNames,
  checkNumber,
  isRecord,
  wrongKind,
} from "../data/checks.ts";
import { type Argument, at, inputError } from "../data/errors.ts";
import { checkLabel, checkTwoClasses, type Label } from "../data/labels.ts";
import { DEFAULT_SEED } from "../data/random.ts";
import { checkFeatures, type Feature, type LearnedFeatures } from "../features/spec.ts";
import { Pace } from "../kernel/pace.ts";
import type { OptimizerName } from "../kernel/requests.ts";
import { type Coefficients, checkCoefficients } from "./coefficients.ts";
import { type ByFeature, checkBounds, checkPenaltyFactor, type Interval } from "./column-penalties.ts";
import { checkShare } from "./linear.ts";

export interface Progress {
  /** The iteration or epoch just finished, from 1. */
  iteration: number;
  /** The objective: summed cross-entropy plus the penalty. */
  loss: number;
  /** The share of the training rows, by weight, that are misclassified. */
  errorRate: number;
}

export type ClassWeight = "balanced" | Readonly<Record<string, number>> | ReadonlyMap<Label, number>;

export interface Options {
  /** Inverse penalty strength. `Infinity` is plain maximum likelihood. Default 1. */
  C?: number;
  /** 0 (the default) is ridge, 1 is lasso, and between is elastic net. */
  l1Ratio?: number;
  /** Penalise each coefficient times its column's standard deviation. `coef` stays in the columns' own units. Default false. */
  standardize?: boolean;
  /** Multiplies the penalty: one number for each feature, or by name, the rest being 1. 0 is unpenalised. */
  penaltyFactor?: ByFeature<number>;
  /** `[lower, upper]`: one for all coefficients, one for each feature, or by name. */
  bounds?: Interval | ByFeature<Interval>;
  /** The positive one of two labels. It becomes `classes[1]`. */
  positive?: Label;
  /** Firth's bias reduction, in place of `C`. Its coefficients are finite even under separation. For two classes. Default false. */
  firth?: boolean;
  /** Default true. */
  fitIntercept?: boolean;
  /** `"balanced"`, or weights by label. Labels left out weigh 1. */
  classWeight?: ClassWeight;
  /** Columns of records or tables whose numbers are codes for categories. */
  categorical?: readonly string[];
  /** What the columns become: names and terms from `logit-wasm/features`, or another model's `features`. */
  features?: readonly Feature[] | LearnedFeatures;
  /** Refuse levels and gaps that training never had. Default false. */
  strict?: boolean;
  /** For two classes: `p ≥ threshold` predicts the second. Default 0.5. */
  threshold?: number;
  /** `"auto"` (the default) finds the optimum. `"sgd"` is gradient descent. */
  solver?: "auto" | "sgd";
  /** The gap to reach: objective / optimum − 1. Default 1e-6. */
  tol?: number;
  /** Default 10,000. */
  maxIterations?: number;
  /** Start from the current coefficients. Default false. */
  warmStart?: boolean;
  /** For `partialFit`: the rows after which a row counts half. By default none is forgotten. */
  halfLife?: number;
  /** The most threads to use. Default: all cores. The result does not depend on it. */
  threads?: number;
  /** Seeds the folds of cross-validation, and the shuffling and uniform start of `"sgd"`. Default 0. */
  seed?: number;
  /** Called after each iteration or epoch. Returning `false` stops the fit. */
  onProgress?: (progress: Progress) => unknown;
  /** For `"sgd"`. Without it, the solver picks its own steps. */
  learningRate?: number;
  /** For `"sgd"`. Default 1000, or 10,000 for full-batch descent. */
  epochs?: number;
  /** For `"sgd"`. `Infinity` is full-batch descent. Default 32. */
  batchSize?: number;
  /** For `"sgd"`. Default true. */
  shuffle?: boolean;
  /** For `"sgd"`: `"zeros"` (the default), `"uniform"` on [0, 1), or coefficients. */
  init?: "zeros" | "uniform" | Coefficients | Coefficients["coef"];
  /** For `"sgd"`. Default `"plain"`. */
  optimizer?: OptimizerName;
}

type Unset =
  | "penaltyFactor"
  | "bounds"
  | "positive"
  | "classWeight"
  | "categorical"
  | "features"
  | "halfLife"
  | "threads"
  | "onProgress"
  | "learningRate";
export type Settings = Required<Omit<Options, Unset>> & Pick<Options, Unset>;

const isPositive = (value: number): boolean => value > 0 && value < Infinity;

const CHECKS: { [Name in keyof Options]-?: (name: string, value: unknown) => Options[Name] } = {
  C: checkC,
  l1Ratio: checkShare,
  standardize: checkBoolean,
  penaltyFactor: checkPenaltyFactor,
  bounds: checkBounds,
  positive: checkLabel,
  firth: checkBoolean,
  fitIntercept: checkBoolean,
  classWeight: checkClassWeight,
  categorical: checkNames,
  features: checkFeatures,
  strict: checkBoolean,
  threshold: checkShare,
  solver: (name, value) => checkChoice(name, value, ["auto", "sgd"] as const),
  tol: (name, value) => checkNumber(name, value, "a number from 0 to below 1", (tol) => tol >= 0 && tol < 1),
  maxIterations: (name, value) => checkInteger(name, value, 1),
  warmStart: checkBoolean,
  halfLife: (name, value) =>
    checkNumber(name, value, "a finite number of at least 1", (rows) => rows >= 1 && rows < Infinity),
  threads: (name, value) => checkInteger(name, value, 1),
  seed: (name, value) => checkInteger(name, value, 0),
  onProgress(name, value) {
    if (typeof value !== "function") throw wrongKind(name, "a function", value);
    return value as Options["onProgress"];
  },
  learningRate: (name, value) => checkNumber(name, value, "a finite number above 0", isPositive),
  epochs: (name, value) => checkInteger(name, value, 1),
  batchSize: (name, value) => (value === Infinity ? value : checkInteger(name, value, 1)),
  shuffle: checkBoolean,
  init(name, value) {
    if (typeof value === "string") return checkChoice(name, value, ["zeros", "uniform"] as const);
    return checkCoefficients(name, isRecord(value) ? value : { coef: value });
  },
  optimizer: (name, value) => checkChoice(name, value, ["plain", "momentum", "adam"] as const),
};

export const OPTION_NAMES = /* @__PURE__ */ Object.keys(CHECKS);
const SGD_ONLY = ["learningRate", "epochs", "batchSize", "shuffle", "init", "optimizer"] as const;

/** Returns a copy with only the options that were given. */
export function checkOptions(given: unknown): Options {
  checkKeys("options", given, OPTION_NAMES);
  const options: Record<string, unknown> = {};
  for (const [name, check] of Object.entries(CHECKS)) {
    const value = (given as Record<string, unknown>)[name];
    if (value !== undefined) options[name] = check(name, value);
  }
  const stray = options.solver !== "sgd" && SGD_ONLY.find((name) => name in options);
  if (stray)
    throw inputError(TypeError, stray, 'needs solver: "sgd"; the default solver has no use for it', {
      code: "needs-sgd",
    });
  if (options.firth) checkFirthAlone(options);
  if (options.halfLife && options.learningRate)
    throw inputError(
      TypeError,
      "halfLife",
      "expected no learningRate, since steps at a fixed rate forget at their own pace",
    );
  return options;
}

/** The default, 0.5, is the rule for any number of classes: the likeliest is predicted. */
export function checkThreshold({ threshold = 0.5 }: Options, classCount: number): void {
  if (threshold !== 0.5) checkTwoClasses("threshold", classCount);
}

/** Firth's penalty is the only one, and has its own solver. */
function checkFirthAlone(options: Options): void {
  const neutral: Options = { C: Infinity, l1Ratio: 0, standardize: false, solver: "auto" };
  for (const name of ["C", "l1Ratio", "standardize", "penaltyFactor", "bounds", "solver"] as const)
    if (options[name] !== undefined && options[name] !== neutral[name]) throw notWithFirth(name);
}

export function notWithFirth(name: string): TypeError {
  return inputError(
    TypeError,
    name,
    "cannot be used with Firth's method, which has a penalty and a solver of its own",
  );
}

export function withDefaults(options: Options): Settings {
  return {
    C: options.firth ? Infinity : 1,
    firth: false,
    l1Ratio: 0,
    standardize: false,
    strict: false,
    fitIntercept: true,
    threshold: 0.5,
    solver: "auto",
    tol: 1e-6,
    maxIterations: 10_000,
    warmStart: false,
    seed: DEFAULT_SEED,
    batchSize: 32,
    shuffle: true,
    init: "zeros",
    optimizer: "plain",
    ...options,
    epochs: options.epochs ?? options.maxIterations ?? (options.batchSize === Infinity ? 10_000 : 1000),
  };
}

export function checkC(name: Argument, value: unknown): number {
  return checkNumber(name, value, "a number of at least 1e-100, or Infinity", (C) => C >= 1e-100);
}

/** Checks the options of an asynchronous call, which may hold a signal and the `others`. */
export function startPace(
  argument: string,
  options: { signal?: AbortSignal },
  others: readonly string[],
): Pace {
  checkKeys(argument, options, ["signal", ...others], OPTION_NAMES);
  const { signal } = options;
  if (signal !== undefined && typeof signal?.throwIfAborted !== "function")
    throw wrongKind("signal", "an AbortSignal", signal);
  return new Pace(signal);
}

/** Labels become their text, as object keys do: within one `y` they are of one kind, so nothing collides. */
function checkClassWeight(name: string, value: unknown): ClassWeight {
  if (typeof value === "string") return checkChoice(name, value, ["balanced"] as const);
  if (!isRecord(value)) throw wrongKind(name, '"balanced", or an object or Map of weights by label', value);
  const entries =
    Symbol.iterator in value ? [...(value as unknown as Map<Label, unknown>)] : Object.entries(value);
  const checkWeight = (label: Label, weight: unknown): number =>
    checkNumber(
      at(name, { part: `label ${label}` }),
      weight,
      "a finite number of at least 0",
      (w) => w === 0 || isPositive(w),
    );
  return Object.fromEntries(entries.map(([label, weight]) => [String(label), checkWeight(label, weight)]));
}
