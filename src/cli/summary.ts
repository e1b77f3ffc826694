import type { TrainingData } from "../report/training-data.ts";
import { describeEncoding } from "../report/wording.ts";
import { marginalEffects } from "../statistics/marginal-effects.ts";
import { summarizeWith } from "../statistics/summarize.ts";
import type { WeightKind } from "../statistics/summary.ts";
import { formatEffects } from "../statistics/table.ts";
import { createModel, type FitFlags, fitModel, withRowsToFit } from "./fit.ts";
import { note, printResult } from "./output.ts";
import type { ReadingFlags } from "./reading.ts";
import { KEEPING_IDENTIFIERS, SUMMARY_ADVICE } from "./wording.ts";

export interface SummaryFlags extends FitFlags, ReadingFlags {
  robust?: boolean;
  level?: number;
  weightKind?: WeightKind;
  margins?: boolean;
  json?: boolean;
}

export async function summary(paths: string[], given: SummaryFlags): Promise<void> {
  // Standard errors and p-values hold only without a penalty.
  const flags = { C: Infinity, ...given };
  createModel(flags);
  await withRowsToFit(paths, flags, {}, (data) => summarizeRows(data, flags));
}

async function summarizeRows(data: TrainingData, flags: SummaryFlags): Promise<void> {
  const model = await fitModel("Fitting", data, flags);
  for (const line of describeEncoding(model, KEEPING_IDENTIFIERS)) note(line);
  if (data.origin.format === "libsvm")
    note(`The term x0 is index ${data.origin.firstIndex} of the file, and so on.`);
  const [{ X, y, ...rowOptions }] = data.chunks();
  const { robust, level, weightKind } = flags;
  const result = summarizeWith(SUMMARY_ADVICE, model, X, y, {
    ...rowOptions,
    robust,
    level,
    weightKind,
    cluster: data.clusters(),
  });
  const effects = flags.margins ? marginalEffects(result, model, X, rowOptions) : undefined;
  await printResult(flags.json, { ...result, marginalEffects: effects }, () =>
    effects ? `${result}\n\n${formatEffects(result, effects)}` : String(result),
  );
}
