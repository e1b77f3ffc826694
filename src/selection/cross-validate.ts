// Chooses C on held-out folds, then fits all rows. The rows go into the kernel once, sorted by fold, so that a
// fold is a run of chunks and training on the rest costs no copy.

import { outOfRange } from "../data/checks.ts";
import type { Steps } from "../kernel/steps.ts";
import { type Conditions, inWorkspace } from "../kernel/workspace.ts";
import type { Fitted, Report, Scoring } from "../model/fitted.ts";
import type { Settings } from "../model/options.ts";
import { Monitor, solve, startsAtZero, warnAtLimit } from "../model/train.ts";
import type { TrainingSet } from "../model/training-set.ts";
import { Objective } from "../solver/objective.ts";
import { stratifiedFolds } from "./folds.ts";
import { settleGrid, walkPath } from "./grid.ts";
import { scoreHeldOut } from "./held-out.ts";

export interface Search {
  grid: number | number[];
  folds: number;
  scoring: Scoring;
}

export function crossValidate(
  set: TrainingSet,
  { grid, folds, scoring }: Search,
  settings: Settings,
  conditions: Conditions,
): Steps<{ C: number; fitted: Fitted }> {
  const { weighting, targets } = set;
  const { order, groupEnds, leastClassSize } = stratifiedFolds(
    targets,
    set.classes.length,
    folds,
    settings.seed,
  );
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
    const Cs = yield* settleGrid(grid, data, weighting);
    const scores: number[][] = [];
    const reports: Report[] = [];
    let lastPath: Float64Array[] = [];
    for (let fold = 0; fold < folds; fold++) {
      const [first, end] = [groupEnds[fold - 1] ?? 0, groupEnds[fold]];
      const isHeldOut = (position: number): boolean => position >= first && position < end;
      const rows = data.select((position) => !isHeldOut(position));
      const path = yield* walkPath(Cs, {
        data,
        rows,
        weighting,
        settings,
        monitorFor: () => new Monitor(rows.rowCount),
      });
      const members = order.subarray(first, end);
      const { codes, weights } = targets;
      const heldOut = {
        first,
        codes: Uint16Array.from(members, (row) => codes[row]),
        weights: weights && Float64Array.from(members, (row) => weights[row]),
      };
      scores.push([]);
      for (const { weights: model, report } of path) {
        const score = (): Steps<number> =>
          scoreHeldOut(
            new Objective(data, weighting.problem(Infinity), data.select(isHeldOut)),
            model,
            heldOut,
            scoring,
          );
        scores[fold].push(yield* workspace.temporarily(score));
        reports.push(report);
      }
      lastPath = path.map((trained) => trained.weights);
    }

    // Of equal scores, the stronger penalty wins.
    const costs = Cs.map(
      (_, index) => (scoring === "logLoss" ? 1 : -1) * scores.reduce((sum, row) => sum + row[index], 0),
    );
    const [best] = [...Cs.keys()].sort(
      (left, right) => costs[left] - costs[right] || Cs[left] - Cs[right] || 0,
    );
    // Descent and a fit with no finite optimum depend on where they start.
    const start = settings.solver === "auto" && Cs[best] < Infinity ? lastPath[best] : undefined;
    const { weights, report } = yield* solve(
      new Objective(data, weighting.problem(Cs[best])),
      settings,
      start,
      monitor,
    );
    warnAtLimit([report, ...reports], settings);
    const fitted = set.toFitted(weights, report);
    fitted.selection = { scoring, Cs: [...Cs], scores };
    return { C: Cs[best], fitted };
  });
}
