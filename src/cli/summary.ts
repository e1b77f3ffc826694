import { describeEncoding } from "../report/wording.ts";
import { summarizeWith } from "../statistics/summarize.ts";
import { createModel, type FitFlags, fitModel } from "./fit.ts";
import { openInput } from "./input.ts";
import { note, printResult } from "./output.ts";
import type { ReadingFlags } from "./reading.ts";
import { readTrainingData } from "./training-data.ts";
import { SUMMARY_ADVICE } from "./wording.ts";

export interface SummaryFlags extends FitFlags, ReadingFlags {
  robust?: boolean;
  level?: number;
  json?: boolean;
}

export async function summary(path: string, given: SummaryFlags): Promise<void> {
  // Standard errors and p-values hold only without a penalty.
  const flags = { C: Infinity, ...given };
  createModel(flags);
  const data = await readTrainingData(await openInput(path), flags, Infinity);
  const model = await fitModel("Fitting", data, flags);
  for (const line of describeEncoding(model.report)) note(line);
  if (data.origin.format === "libsvm")
    note(`The term x0 is index ${data.origin.firstIndex} of the file, and so on.`);
  const [{ X, y }] = data.chunks();
  const result = summarizeWith(SUMMARY_ADVICE, model, X, y, { robust: flags.robust, level: flags.level });
  await printResult(flags.json, result, () => String(result));
}
