// Chooses C on held-out folds, then fits all rows. The rows go into the kernel once, sorted by fold, so that a
// fold is a run of chunks and training on the rest costs no copy.

import { outOfRange } from "../data/checks.ts";
import type { Chunks } from "../kernel/chunks.ts";
import type { Steps } from "../kernel/steps.ts";
import { type Conditions, inWorkspace } from "../kernel/workspace.ts";
import type { Fitted, Report, Scoring } from "../model/fitted.ts";
import type { Settings } from "../model/options.ts";
import { Monitor, solve, startsAtZero, warnAtLimit } from "../model/train.ts";
import type { TrainingSet } from "../model/training-set.ts";
import { Objective } from "../solver/objective.ts";
import { type Folds, stratifiedFolds } from "./folds.ts";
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
  data: Chunks;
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
  const split = stratifiedFolds(targets, set.classes.length, folds, settings.seed);
  const { order, groupEnds, leastClassSize } = split;
  if (scoring === "auc" && leastClassSize < folds) {
    throw outOfRange(
      "folds",
      `at most ${leastClassSize}, the rows of the rarest class, to score by AUC`,
      folds,
    );
  }
  if (startsAtZero(settings)) set.dropUnusedColumns();
  const monitor = new Monitor(weighting.countedRows, settings.onProgress);

  return inWorkspace(conditions, function* (workspace) {
    const data = set.load(workspace, { order, groupEnds });
    const contest = { set, data, split, scoring, settings };
    const floor = leastC(settings, weighting, data.all.rowCount * (1 - 1 / folds));
    const trials = yield* tryCs(yield* settleGrid(grid, data, weighting, floor), contest);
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
    const objective = new Objective(data, weighting.problem(best.C));
    const { weights, report } = yield* solve(objective, settings, startAt(best), monitor);
    warnAtLimit([report, ...trials.flatMap(({ reports }) => reports)], settings);
    const fitted = set.toFitted(weights, report);
    fitted.selection = {
      scoring,
      Cs: trials.map(({ C }) => C),
      scores: best.scores.map((_, fold) => trials.map(({ scores }) => scores[fold])),
    };
    return { C: best.C, fitted };
  });
}

/** Fits and scores each value on every fold. */
function* tryCs(
  Cs: number[],
  { set, data, split: { order, groupEnds }, scoring, settings }: Contest,
  start?: Float64Array,
): Steps<Tried[]> {
  const { weighting } = set;
  const { codes, weights } = set.targets;
  const folds = groupEnds.length - 1;
  const trials = Cs.map((C): Tried => ({ C, cost: 0, scores: [], reports: [] }));
  for (let fold = 0; fold < folds; fold++) {
    const [first, end] = [groupEnds[fold - 1] ?? 0, groupEnds[fold]];
    const isHeldOut = (position: number): boolean => position >= first && position < end;
    const rows = data.select((position) => !isHeldOut(position));
    const monitorFor = (): Monitor => new Monitor(rows.rowCount);
    const path = yield* walkPath(Cs, { data, rows, weighting, settings, start, monitorFor });
    const members = order.subarray(first, end);
    const heldOut = {
      first,
      codes: Uint16Array.from(members, (row) => codes[row]),
      weights: weights && Float64Array.from(members, (row) => weights[row]),
    };
    for (const [index, trial] of trials.entries()) {
      const { weights: model, report } = path[index];
      const score = yield* data.workspace.temporarily(() =>
        scoreHeldOut(
          new Objective(data, weighting.problem(Infinity), data.select(isHeldOut)),
          model,
          heldOut,
          scoring,
        ),
      );
      trial.scores.push(score);
      trial.reports.push(report);
      trial.weights = model;
    }
  }
  for (const trial of trials) {
    const mean = trial.scores.reduce((sum, score) => sum + score) / folds;
    trial.cost = scoring === "logLoss" ? mean : -mean;
  }
  return trials;
}
