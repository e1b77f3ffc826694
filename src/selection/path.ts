import type { Label, LabelSource } from "../data/labels.ts";
import { ROW_OPTIONS } from "../data/outcomes.ts";
import type { Matrix } from "../data/rows.ts";
import { runToEnd, type Steps } from "../kernel/steps.ts";
import { inWorkspace } from "../kernel/workspace.ts";
import type { FitOptions } from "../model/classifier.ts";
import { withEncoding } from "../model/inputs.ts";
import { LogisticRegression } from "../model/logistic-regression.ts";
import { type Options, type Settings, withDefaults } from "../model/options.ts";
import { Monitor, mixedOrder, pose, startsAtZero, warnAtLimit } from "../model/train.ts";
import { TrainingSet } from "../model/training-set.ts";
import { checkGridOptions, type Grid, type GridOptions, leastC, settleGrid, walkPath } from "./grid.ts";

export interface PathPoint<L extends Label = Label> {
  C: number;
  coef: readonly (readonly number[])[];
  intercept: readonly number[];
  model: LogisticRegression<L>;
}

/** One fit for each value of C, each starting from the last. */
export function regularizationPath<L extends Label>(
  X: Matrix,
  y: LabelSource<L>,
  given: GridOptions & FitOptions = {},
): PathPoint<L>[] {
  const { grid, options } = checkGridOptions(given, ROW_OPTIONS);
  const settings = withDefaults(options);
  return runToEnd(
    withEncoding({ X, options: given }, settings, undefined, (rows, encoding) =>
      fitPath(new TrainingSet<L>(rows, y, given, settings, { encoding }), grid, options, settings),
    ),
  );
}

function* fitPath<L extends Label>(
  set: TrainingSet<L>,
  grid: Grid,
  options: Options,
  settings: Settings,
): Steps<PathPoint<L>[]> {
  const { weighting } = set;
  if (startsAtZero(settings)) set.dropUnusedColumns();
  const monitors: Monitor[] = [];
  const monitorFor = (index: number): Monitor => {
    monitors[index] ??= new Monitor(settings.onProgress);
    return monitors[index];
  };
  const { Cs, path } = yield* inWorkspace(settings, function* (workspace) {
    const rows = set.load(workspace, { order: mixedOrder(set.rows.rowCount, settings) });
    const posed = yield* pose(rows, weighting, set.terms, settings);
    const Cs = yield* settleGrid(grid, posed, leastC(settings, posed, rows.rowCount));
    return { Cs, path: yield* walkPath(Cs, posed, { settings, monitorFor }) };
  });
  warnAtLimit(
    path.map(({ report }) => report),
    settings,
  );
  return path.map((trained, index) => {
    const fitted = set.toFitted(trained);
    return {
      C: Cs[index],
      ...fitted.arrays,
      model: LogisticRegression.fromFitted({ ...options, C: Cs[index] }, fitted),
    };
  });
}
