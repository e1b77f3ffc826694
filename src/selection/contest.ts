// Tries one value of C at a time on all folds, so that a search can stop as soon as it has seen enough.

import { sum } from "../data/numbers.ts";
import { outputCount } from "../kernel/shape.ts";
import type { Steps } from "../kernel/steps.ts";
import type { Report, Scoring } from "../model/fitted.ts";
import type { Settings } from "../model/options.ts";
import { Monitor, type Posed, pose, solve } from "../model/train.ts";
import type { TrainingSet } from "../model/training-set.ts";
import { Objective } from "../solver/objective.ts";
import type { LoadedFold } from "./fold-data.ts";
import { scoreHeldOut } from "./held-out.ts";
import { bestOf, type Trial } from "./refine.ts";

export interface Tried extends Trial {
  /** One for each fold. */
  scores: number[];
  /** Each fold's weights, for as long as a later fit may start from them. */
  models?: Float64Array[];
}

/**
 * With more unknowns than rows, the last digits take much of a fit and hardly move a score. The usual tests must
 * still end it: from a warm start on correlated columns, the search's own estimate can be far too low.
 */
const LOOSENING = 100;
/** A fold holds a few numbers for each row, so any past this many are made again for each value. */
const KEPT_FOLDS = 10;

export class Contest {
  /** They ascend in C. */
  readonly trials: Tried[] = [];
  readonly reports: Report[] = [];
  readonly #load: () => Iterable<LoadedFold>;
  readonly #set: TrainingSet;
  readonly #scoring: Scoring;
  readonly #settings: Settings;
  #kept: (LoadedFold & { posed: Posed })[] | undefined;

  constructor(load: () => Iterable<LoadedFold>, set: TrainingSet, scoring: Scoring, settings: Settings) {
    this.#load = load;
    this.#set = set;
    this.#scoring = scoring;
    this.#settings = settings;
  }

  *enter(C: number): Steps<void> {
    const { trials } = this;
    const weakest = trials.at(-1);
    const from = weakest && (C >= weakest.C ? weakest : bestOf(trials));
    const trial: Tried = { C, cost: 0, separates: true, scores: [], models: [] };
    const loaded = [];
    for (const fold of this.#kept ?? this.#load()) {
      const { rows, weighting } = fold.training;
      const posed =
        "posed" in fold
          ? (fold.posed as Posed)
          : yield* pose(rows, weighting, this.#set.terms, this.#settings);
      if (loaded.length <= KEPT_FOLDS) loaded.push({ ...fold, posed });
      const start = from?.models?.[trial.scores.length];
      const { weights, report } = yield* rows.workspace.temporarily(() =>
        solve(new Objective(rows, posed.problem(C)), this.#settingsFor(posed), start, new Monitor()),
      );
      trial.scores.push(
        yield* rows.workspace.temporarily(() => scoreHeldOut(fold.heldOut, weights, this.#scoring)),
      );
      trial.models?.push(weights);
      const last = report.history.at(-1);
      trial.separates &&= last ? last.errorRate === 0 : from?.separates === true;
      this.reports.push(report);
    }
    if (loaded.length <= KEPT_FOLDS) this.#kept = loaded;
    const mean = sum(trial.scores) / trial.scores.length;
    trial.cost = this.#scoring === "logLoss" ? mean : -mean;
    trials.push(trial);
    trials.sort((left, right) => left.C - right.C || 0);
    const best = bestOf(trials);
    for (const other of trials.slice(0, -1)) if (other !== best) other.models = undefined;
  }

  /** For the fit to all rows. Descent and a fit with no finite optimum depend on where they start. */
  finalStart(): Float64Array | undefined {
    const { C, models } = bestOf(this.trials);
    return this.#settings.solver === "auto" && C < Infinity ? models?.at(-1) : undefined;
  }

  #settingsFor({ rows }: Posed): Settings {
    const settings = this.#settings;
    const { classCount, columnCount } = rows.shape;
    if (settings.solver !== "auto" || outputCount(classCount) * columnCount <= rows.rowCount) return settings;
    return {
      ...settings,
      tol: Math.max(settings.tol, Math.min(settings.tol * LOOSENING, 1e-2)),
    };
  }
}
