export { type CalibrationCurve, type CalibrationOptions, calibrationCurve } from "./calibration.ts";
export { accuracy, type ConfusionMatrix, confusionMatrix, errorRate } from "./confusion.ts";
export type { ClassFigures, Evaluation, Figures } from "./evaluation.ts";
export type { ClassOptions, MetricOptions } from "./inputs.ts";
export { brierScore, logLoss } from "./log-loss.ts";
export { averagePrecision, type PrecisionRecallCurve, precisionRecallCurve } from "./precision-recall.ts";
export { type RocCurve, rocAuc, rocCurve } from "./roc.ts";
export type { ScoreOptions, Scores } from "./scores.ts";
export { bestThreshold, type Costs, type ThresholdOptions } from "./threshold.ts";
