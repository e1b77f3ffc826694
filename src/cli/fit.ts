// From flags and rows to a fitted model.

import { describe } from "../data/checks.ts";
import { inputError } from "../data/errors.ts";
import { partsOf } from "../model/classifier.ts";
import { LogisticRegression } from "../model/logistic-regression.ts";
import { OPTION_NAMES, type Options } from "../model/options.ts";
import { noteTwins } from "../report/hints.ts";
import type { Model } from "../report/origin.ts";
import type { Room } from "../report/store.ts";
import { type Chunk, type Host, readTrainingData, type TrainingData } from "../report/training-data.ts";
import { count } from "../report/wording.ts";
import { type CrossValidationOptions, LogisticRegressionCV } from "../selection/logistic-regression-cv.ts";
import type { Input } from "../table/input.ts";
import { note } from "./output.ts";
import { countParts, type PartFlags } from "./parts/flags.ts";
import { followFit, withBar } from "./progress.ts";
import { openFirst, type ReadingFlags } from "./reading.ts";
import { COMMAND_TERMS } from "./wording.ts";

export interface FitFlags
  extends Omit<Options, "warmStart" | "categorical" | "positive">,
    Pick<CrossValidationOptions, "Cs" | "folds" | "scoring"> {
  cv?: boolean;
}

export interface FitExtras {
  /** For each chunk, what takes the place of its own outcomes. */
  outcomes?: Partial<Chunk>[];
  /** The model to start from. */
  start?: Model;
}

/** Refuses bad flags. `categorical` holds names. */
export function createModel(
  flags: FitFlags,
  { categorical, features, positive, onProgress }: Options = {},
  start?: Model,
): LogisticRegression | LogisticRegressionCV {
  const given = Object.entries(flags).filter(([name]) => OPTION_NAMES.includes(name) && name !== "warmStart");
  const options: Options = { ...Object.fromEntries(given), categorical, features, positive, onProgress };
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
  { outcomes, start }: FitExtras = {},
): Promise<Model> {
  function* chunks() {
    let index = 0;
    for (const chunk of data.chunks()) yield { ...chunk, ...outcomes?.[index++] };
  }
  const fitted = await withBar<Model>(title, (show) => {
    const model = createModel(
      flags,
      {
        categorical: data.categorical,
        features: data.features,
        positive: data.positive,
        onProgress: followFit(flags, show),
      },
      start,
    );
    if (data.elsewhere) return data.elsewhere.fit(model as LogisticRegression);
    if (!data.isInMemory && model instanceof LogisticRegression) return model.fitStream(chunks);
    const [{ X, y, ...rowOptions }] = chunks();
    return model instanceof LogisticRegressionCV
      ? model.fit(X, y, { ...rowOptions, groups: data.clusters() })
      : model.fit(X, y, rowOptions);
  });
  for (const term of partsOf(fitted, "fit").fitted.encoding?.terms ?? [])
    if (term.kind === "category")
      noteTwins(
        term.baseline ? [term.baseline, ...term.levels] : term.levels,
        `levels of ${describe(term.column)}`,
        note,
      );
  return fitted;
}

/** Without a `room`, all rows stay in memory. `use` may ask workers for them until it ends. */
export async function withRowsToFit(
  paths: string[],
  flags: ReadingFlags & PartFlags,
  { room, check }: { room?: Room; check?(input: Input): Promise<void> },
  use: (data: TrainingData) => Promise<void>,
): Promise<void> {
  const first = await openFirst(paths, flags);
  const { input } = first;
  await check?.(input);
  const hostFor = (show: (share: number, status: string) => void): Host => ({
    terms: COMMAND_TERMS,
    room,
    onRead: (share, rowCount) => show(share, count(rowCount, "row")),
  });
  const partCount = await countParts(paths, first, flags);
  if (partCount === 0)
    return use(await withBar("Reading", (show) => readTrainingData(input, flags, hostFor(show))));
  const { startWorkers, readParts } = await import("./parts/read.ts");
  const workers = await startWorkers(flags, partCount);
  try {
    await use(await withBar("Reading", (show) => readParts(paths, first, flags, hostFor(show), workers)));
  } finally {
    await workers.close();
  }
}
