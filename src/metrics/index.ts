export { type CalibrationCurve, type CalibrationOptions, calibrationCurve } from "./calibration.ts";
export { accuracy, type ConfusionMatrix, confusionMatrix, errorRate } from "./confusion.ts";
export type { ClassOptions, MetricOptions } from "./inputs.ts";
export { logLoss } from "./log-loss.ts";
export { type RocCurve, rocAuc, rocCurve } from "./roc.ts";
export type { ScoreOptions, Scores } from "./scores.ts";
