// Chooses C on held-out folds, then fits all rows.

import { outOfRange } from "../data/checks.ts";
import type { Steps } from "../kernel/steps.ts";
import { type Conditions, inWorkspace } from "../kernel/workspace.ts";
import type { Fitted, Scoring } from "../model/fitted.ts";
import type { Settings } from "../model/options.ts";
import { Monitor, pose, solve, startsAtZero, warnAtLimit } from "../model/train.ts";
import type { TrainingSet } from "../model/training-set.ts";
import { Objective } from "../solver/objective.ts";
import type { FoldPlan } from "./assigned-folds.ts";
import { Contest, type Tried } from "./contest.ts";
import { loadFolds, type Partition, shareDesign, splitIntoFolds } from "./fold-data.ts";
import { type Grid, leastC, settleGrid } from "./grid.ts";
import { bestOf, furtherCs, isExhausted } from "./refine.ts";

export interface Search extends FoldPlan {
  grid: Grid;
  scoring: Scoring;
}

const MOST_ROUNDS = 10;

export function chooseC(
  set: TrainingSet,
  { grid, scoring, ...plan }: Search,
  settings: Settings,
  conditions: Conditions,
): Steps<{ C: number; fitted: Fitted }> {
  const { weighting } = set;
  const split = splitIntoFolds(set, plan, settings.seed);
  if (scoring === "auc") checkRankable(split);
  if (startsAtZero(settings)) set.dropUnusedColumns();
  const monitor = new Monitor(settings.onProgress);

  return inWorkspace(conditions, function* (workspace) {
    const shared = shareDesign(workspace, set, split, settings);
    const { rows } = shared;
    const posed = yield* pose(rows, weighting, set.terms, settings);
    const contest = new Contest(() => loadFolds(set, shared, split, settings), set, scoring, settings);
    const floor = leastC(
      settings,
      posed,
      rows.rowCount * (plan.ordered ? 1 / (split.count + 1) : 1 - 1 / split.count),
    );
    const Cs = yield* settleGrid(grid, posed, floor);
    const { trials } = contest;
    for (const C of Cs.toSorted((left, right) => left - right || 0)) {
      yield* contest.enter(C);
      if (grid === undefined && isExhausted(trials)) break;
    }
    for (let round = 0; grid === undefined && round < MOST_ROUNDS; round++) {
      const further = furtherCs(trials).filter((C) => C >= floor);
      if (further.length === 0) break;
      for (const C of further) yield* contest.enter(C);
    }

    const best = bestOf(trials);
    const objective = new Objective(rows, posed.problem(best.C));
    const trained = yield* solve(objective, settings, contest.finalStart(), monitor);
    warnAtLimit([trained.report, ...contest.reports], settings);
    const fitted = set.toFitted(trained);
    const listed =
      grid === undefined ? trials : Cs.map((C) => trials.find((trial) => trial.C === C) as Tried);
    fitted.selection = {
      scoring,
      Cs: listed.map(({ C }) => C),
      scores: best.scores.map((_, fold) => listed.map(({ scores }) => scores[fold])),
    };
    return { C: best.C, fitted };
  });
}

/** AUC needs two classes in every fold. With more, it is the mean over those that the fold has. */
function checkRankable(split: Partition): void {
  if ("unrankable" in split) {
    if (split.unrankable < 0) return;
    throw outOfRange(
      "scoring",
      `"logLoss" or "accuracy", as fold ${split.unrankable} holds one class`,
      "auc",
    );
  }
  const { classSizes, count } = split;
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
