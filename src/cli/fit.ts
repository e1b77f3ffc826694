// From flags and rows to a fitted model.

import { describe } from "../data/checks.ts";
import { inputError } from "../data/errors.ts";
import { partsOf } from "../model/classifier.ts";
import { LogisticRegression } from "../model/logistic-regression.ts";
import { OPTION_NAMES, type Options } from "../model/options.ts";
import type { Model } from "../report/origin.ts";
import { type CrossValidationOptions, LogisticRegressionCV } from "../selection/logistic-regression-cv.ts";
import { noteTwins } from "./hints.ts";
import { followFit, withBar } from "./progress.ts";
import type { TrainingData } from "./training-data.ts";

export interface FitFlags
  extends Omit<Options, "warmStart" | "categorical">,
    Pick<CrossValidationOptions, "Cs" | "folds" | "scoring"> {
  cv?: boolean;
}

export interface FitExtras {
  /** For each chunk, the weights of its rows. */
  weights?: Float64Array[];
  /** The model to start from. */
  start?: Model;
}

/** Refuses bad flags. `categorical` holds names. */
export function createModel(
  flags: FitFlags,
  { categorical, onProgress }: Options = {},
  start?: Model,
): LogisticRegression | LogisticRegressionCV {
  const given = Object.entries(flags).filter(([name]) => OPTION_NAMES.includes(name) && name !== "warmStart");
  const options: Options = { ...Object.fromEntries(given), categorical, onProgress };
  const { cv, Cs, folds, scoring } = flags;
  if (cv) return new LogisticRegressionCV({ ...options, Cs, folds, scoring });
  const stray = Object.entries({ Cs, folds, scoring }).find(([, value]) => value !== undefined);
  if (stray) throw inputError(TypeError, stray[0], "needs --cv");
  return start
    ? LogisticRegression.fromFitted({ ...options, warmStart: true }, partsOf(start, "warm start").fitted)
    : new LogisticRegression(options);
}

export async function fitModel(
  title: string,
  data: TrainingData,
  flags: FitFlags,
  { weights, start }: FitExtras = {},
): Promise<Model> {
  function* chunks() {
    let index = 0;
    for (const chunk of data.chunks()) yield { ...chunk, sampleWeight: weights?.[index++] };
  }
  const fitted = await withBar<Model>(title, (show) => {
    const model = createModel(
      flags,
      { categorical: data.categorical, onProgress: followFit(flags, show) },
      start,
    );
    if (!data.isInMemory && model instanceof LogisticRegression) return model.fitStream(chunks);
    const [{ X, y, sampleWeight }] = chunks();
    return (model as LogisticRegression).fit(X, y, { sampleWeight });
  });
  for (const { name, levels = [], baseline } of partsOf(fitted, "fit").fitted.encoding?.columns ?? [])
    noteTwins(baseline ? [baseline, ...levels] : levels, `levels of ${describe(name)}`);
  return fitted;
}
