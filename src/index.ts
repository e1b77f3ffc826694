// First, because the kernel's text gzips worse in the midst of the code.
import "./kernel/byte-text.ts";

export type { InputError } from "./data/errors.ts";
export type { Label, LabelSource, Labels } from "./data/labels.ts";
export type { FlatMatrix, RowMatrix } from "./data/matrix.ts";
export type { Matrix, MatrixLike, Records, Row } from "./data/rows.ts";
export type { SparseMatrix } from "./data/sparse.ts";
export * from "./datasets/index.ts";
export type { Filled, LeftOut } from "./features/encoding.ts";
export type { Feature, LearnedFeatures } from "./features/spec.ts";
export * from "./metrics/index.ts";
export type { Contribution, Explanation } from "./model/attribution.ts";
export type { AsyncOptions, FitOptions, LossAndGradient } from "./model/classifier.ts";
export type { Coefficients } from "./model/coefficients.ts";
export type { Report, Scoring } from "./model/fitted.ts";
export type { SavedModel } from "./model/format.ts";
export type { TrainedCoefficients } from "./model/from-coefficients.ts";
export { LogisticRegression } from "./model/logistic-regression.ts";
export type { ClassWeight, Options, Progress } from "./model/options.ts";
export type { PartialFitOptions } from "./model/partial-fit.ts";
export type { Choice, OnePrediction } from "./model/predict.ts";
export type { ChunkFactory, StreamChunk } from "./model/stream-reader.ts";
export type { EncodedRows } from "./model/transform.ts";
export {
  type CrossValidateOptions,
  type CrossValidation,
  crossValidate,
} from "./selection/cross-validate.ts";
export { evaluate } from "./selection/evaluate.ts";
export { type ExplainOptions, explain } from "./selection/explain.ts";
export type { GridOptions } from "./selection/grid.ts";
export { type CrossValidationOptions, LogisticRegressionCV } from "./selection/logistic-regression-cv.ts";
export { type PathPoint, regularizationPath } from "./selection/path.ts";
export type { Status } from "./solver/outcome.ts";
export { type Comparison, compare } from "./statistics/compare.ts";
export { marginalEffects } from "./statistics/marginal-effects.ts";
export { type ProbabilityInterval, predictInterval } from "./statistics/predict-interval.ts";
export { type SummaryOptions, summarize } from "./statistics/summarize.ts";
export type { MarginalEffect, Summary, Term, WeightKind } from "./statistics/summary.ts";
