// Chooses C on held-out folds, then fits all rows.

import { outOfRange } from "../data/checks.ts";
import { MemoryReducer } from "../kernel/reducer.ts";
import type { Steps } from "../kernel/steps.ts";
import { reorder } from "../kernel/targets.ts";
import { type Conditions, inWorkspace } from "../kernel/workspace.ts";
import type { Fitted, Report, Scoring } from "../model/fitted.ts";
import type { Settings } from "../model/options.ts";
import { Monitor, mixedOrder, pose, solve, startsAtZero, warnAtLimit } from "../model/train.ts";
import type { TrainingSet } from "../model/training-set.ts";
import { Objective } from "../solver/objective.ts";
import { loadFolds, splitIntoFolds } from "./fold-data.ts";
import type { Folds } from "./folds.ts";
import { type Grid, leastC, settleGrid, walkPath } from "./grid.ts";
import { scoreHeldOut } from "./held-out.ts";
import { bestOf, furtherCs, type Trial } from "./refine.ts";

export interface Search {
  grid: Grid;
  folds: number;
  scoring: Scoring;
}

/** What every value of C is tried on. */
interface Contest {
  set: TrainingSet;
  shared: Parameters<typeof loadFolds>[1];
  split: Folds;
  scoring: Scoring;
  settings: Settings;
}

interface Tried extends Trial {
  /** One for each fold. */
  scores: number[];
  reports: Report[];
  /** The last fold's. */
  weights?: Float64Array;
}

const MOST_ROUNDS = 10;

export function crossValidate(
  set: TrainingSet,
  { grid, folds, scoring }: Search,
  settings: Settings,
  conditions: Conditions,
): Steps<{ C: number; fitted: Fitted }> {
  const { weighting, targets } = set;
  const split = splitIntoFolds(set, folds, settings.seed);
  if (scoring === "auc") checkRankable(split);
  if (startsAtZero(settings)) set.dropUnusedColumns();
  const monitor = new Monitor(settings.onProgress);

  return inWorkspace(conditions, function* (workspace) {
    const { order, groupEnds } = split.runs ?? { order: mixedOrder(set.rows.rowCount, settings) };
    const design = set.design(workspace, { order, groupEnds });
    const rows = new MemoryReducer(design, reorder(targets, order));
    const posed = yield* pose(rows, weighting, set.terms, settings);
    const contest = { set, shared: { design, order, precision: rows.precision }, split, scoring, settings };
    const floor = leastC(settings, posed, rows.rowCount * (1 - 1 / folds));
    const trials = yield* tryCs(yield* settleGrid(grid, posed, floor), contest);
    // Descent and a fit with no finite optimum depend on where they start.
    const startAt = ({ C, weights }: Tried): Float64Array | undefined =>
      settings.solver === "auto" && C < Infinity ? weights : undefined;
    for (let round = 0; grid === undefined && round < MOST_ROUNDS; round++) {
      const further = furtherCs(trials).filter((C) => C >= floor);
      if (further.length === 0) break;
      trials.push(...(yield* tryCs(further, contest, startAt(bestOf(trials)))));
      trials.sort((left, right) => left.C - right.C);
    }

    const best = bestOf(trials);
    const objective = new Objective(rows, posed.problem(best.C));
    const trained = yield* solve(objective, settings, startAt(best), monitor);
    warnAtLimit([trained.report, ...trials.flatMap(({ reports }) => reports)], settings);
    const fitted = set.toFitted(trained);
    fitted.selection = {
      scoring,
      Cs: trials.map(({ C }) => C),
      scores: best.scores.map((_, fold) => trials.map(({ scores }) => scores[fold])),
    };
    return { C: best.C, fitted };
  });
}

/** AUC needs two classes in every fold. With more, it is the mean over those that the fold has. */
function checkRankable({ classSizes, count }: Folds): void {
  const [, second] = classSizes.toSorted((left, right) => right - left);
  if (second === 1)
    throw outOfRange(
      "scoring",
      '"logLoss" or "accuracy", as AUC needs two classes of two rows or more',
      "auc",
    );
  if (second < count)
    throw outOfRange("folds", `at most ${second}, for each to hold two classes and so have an AUC`, count);
}

/** Fits and scores each value on every fold. */
function* tryCs(
  Cs: number[],
  { set, shared, split, scoring, settings }: Contest,
  start?: Float64Array,
): Steps<Tried[]> {
  const trials = Cs.map((C): Tried => ({ C, cost: 0, scores: [], reports: [] }));
  for (const { training, heldOut } of loadFolds(set, shared, split, settings)) {
    const monitorFor = (): Monitor => new Monitor();
    const posed = yield* pose(training.rows, training.weighting, set.terms, settings);
    const path = yield* walkPath(Cs, posed, { settings, start, monitorFor });
    for (const [index, trial] of trials.entries()) {
      const { weights: model, report } = path[index];
      const score = yield* shared.design.workspace.temporarily(() => scoreHeldOut(heldOut, model, scoring));
      trial.scores.push(score);
      trial.reports.push(report);
      trial.weights = model;
    }
  }
  for (const trial of trials) {
    const mean = trial.scores.reduce((sum, score) => sum + score) / split.count;
    trial.cost = scoring === "logLoss" ? mean : -mean;
  }
  return trials;
}
