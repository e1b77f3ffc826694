// Runs the chosen solver on an objective, and reports on it.

import { type ErrorCode, warn } from "../data/errors.ts";
import type { Label } from "../data/labels.ts";
import { sum } from "../data/numbers.ts";
import { Random, range } from "../data/random.ts";
import type { Reducer } from "../kernel/reducer.ts";
import type { Steps } from "../kernel/steps.ts";
import { type Conditions, inWorkspace } from "../kernel/workspace.ts";
import { minimiseOnActiveSets, suitsActiveSets } from "../solver/active-set.ts";
import { Spread } from "../solver/curvature.ts";
import { descend } from "../solver/descent.ts";
import { minimise } from "../solver/newton.ts";
import { Objective } from "../solver/objective.ts";
import type { Observer } from "../solver/outcome.ts";
import type { Point } from "../solver/point.ts";
import type { Problem } from "../solver/problem.ts";
import { fitFirth } from "../solver/scoring.ts";
import { findStart } from "../solver/start.ts";
import { type CoefficientArrays, flatten } from "./coefficients.ts";
import { type ColumnTerms, checkBoundsMatter, holdConstants, standardize } from "./column-penalties.ts";
import type { Fitted, Report, Trained } from "./fitted.ts";
import type { Progress, Settings } from "./options.ts";
import type { TrainingSet } from "./training-set.ts";
import type { Weighting } from "./weighting.ts";

/** One fit's progress. It outlasts a workspace, so that a fit that has to be run again reports nothing twice. */
export class Monitor {
  readonly history: Progress[] = [];
  readonly #onProgress: Settings["onProgress"];

  constructor(onProgress?: Settings["onProgress"]) {
    this.#onProgress = onProgress;
  }

  /** Returns false to stop. */
  note(iteration: number, { problem }: Objective, { value, errors }: Point): boolean {
    const progress = {
      iteration,
      loss: value * problem.weightScale,
      errorRate: Math.min(1, errors / sum(problem.classTotals)),
    };
    this.history.push(progress);
    return this.#onProgress?.({ ...progress }) !== false;
  }

  observer(objective: Objective): Observer {
    let iteration = 0;
    return (point) => ++iteration <= this.history.length || this.note(iteration, objective, point);
  }
}

/** Rows and all that is to be minimised over them, but for the strength of the penalty. */
export interface Posed {
  rows: Reducer;
  problem(C?: number): Problem;
}

/** `isForFit` is false where the objective is only to be evaluated, at weights that are given. */
export function* pose(
  rows: Reducer,
  weighting: Weighting,
  given: ColumnTerms,
  settings: Settings,
  isForFit = true,
): Steps<Posed> {
  let terms = given;
  if (settings.standardize) {
    const moments = yield* rows.reduce({ kind: "moments" });
    if (!moments.sumsOfSquares.every(Number.isFinite)) yield* rows.checkCells();
    terms = standardize(given, moments);
    if (isForFit) terms = holdConstants(terms, moments, settings);
  }
  const spread = new Spread(rows);
  return {
    rows,
    problem(C = settings.C) {
      checkBoundsMatter(given, rows.shape.classCount, C);
      const problem = weighting.problem(C);
      return { ...problem, penalty: { ...problem.penalty, ...terms }, spread };
    },
  };
}

/** One fit of rows that have not yet been read. `previous` holds the weights of a warm start. */
export function* poseAndSolve(
  rows: Reducer,
  { weighting, terms }: { weighting: Weighting; terms: ColumnTerms },
  settings: Settings,
  previous: Float64Array | undefined,
  monitor: Monitor,
): Steps<Trained> {
  const { problem } = yield* pose(rows, weighting, terms, settings);
  return yield* solve(new Objective(rows, problem()), settings, previous, monitor, 0);
}

/** `previous` holds the weights of a warm start. */
export function* solve(
  objective: Objective,
  settings: Settings,
  previous: Float64Array | undefined,
  monitor: Monitor,
  passesBefore = objective.rows.passes,
): Steps<Trained> {
  const { rows, problem } = objective;
  const observe = monitor.observer(objective);
  const { status, point } = settings.firth
    ? yield* fitFirth(objective, previous, settings, observe)
    : settings.solver === "sgd"
      ? yield* descend(objective, previous ?? initialWeights(objective, settings), settings, observe)
      : yield* (suitsActiveSets(objective) ? minimiseOnActiveSets : minimise)(
          objective,
          yield* findStart(objective, previous),
          settings,
          observe,
        );
  const { history } = monitor;
  // Steps at a given rate have no use for the curvature.
  const spread = settings.learningRate === undefined ? problem.spread : undefined;
  const passes = Math.ceil(rows.passes - passesBefore - 1e-9);
  return {
    weights: objective.toUncentred(point.model),
    curvature: spread && (yield* spread.curvatureAt(point, problem.weightScale)),
    means: problem.spread?.rowMeans,
    report: {
      status,
      iterations: history.length,
      passes,
      objective: point.value * problem.weightScale,
      history,
    },
  };
}

export function* train<L extends Label>(
  set: TrainingSet<L>,
  settings: Settings,
  conditions: Conditions,
  previous?: Float64Array,
): Steps<Fitted<L>> {
  // Checking the labels has used up the first turn.
  if (conditions.pace) yield* conditions.pace.giveWay();
  if (startsAtZero(settings, previous)) set.dropUnusedColumns();
  const order = mixedOrder(set.rows.rowCount, settings);
  const monitor = new Monitor(settings.onProgress);
  const trained = yield* inWorkspace(conditions, (workspace) =>
    poseAndSolve(set.load(workspace, { order }), set, settings, previous && set.narrow(previous), monitor),
  );
  return set.toFitted(trained);
}

/** Whether a column with no entries keeps the weight 0, or is given it. */
export function startsAtZero({ solver, init }: Settings, previous?: Float64Array): boolean {
  return solver === "auto" || (!previous && init === "zeros");
}

/** Panels hold neighbouring rows together, so for shuffled descent the rows are mixed as they are copied in. */
export function mixedOrder(
  rowCount: number,
  { solver, shuffle, batchSize, seed }: Settings,
): Uint32Array | undefined {
  return solver === "sgd" && shuffle && batchSize < rowCount
    ? new Random(seed).shuffle(range(rowCount))
    : undefined;
}

export function initialWeights({ shape, length }: Objective, { init, seed }: Settings): Float64Array {
  if (typeof init !== "string")
    return flatten("init", init as CoefficientArrays, shape.classCount, shape.columnCount);
  const random = new Random(seed + 2);
  return new Float64Array(length).map(() => (init === "uniform" ? random.uniform() : 0));
}

/** Warns once, however many of the fits ended at the limit. */
export function warnAtLimit(reports: Report[], { solver, tol, epochs, maxIterations }: Settings): void {
  const iterations = reports.find(({ status }) => status === "iteration-limit")?.iterations;
  // With tol 0, descent was asked to run every epoch.
  if (iterations === undefined || (solver === "sgd" && tol === 0)) return;
  const explain = (code: ErrorCode, cause: string, advice: string): void =>
    warn({ code, problem: `the fit has not reached tol ${tol}: it ${cause}`, advice });
  if (solver === "sgd")
    explain("epoch-limit", `ended at its limit, epoch ${epochs}`, 'Raise epochs, or use solver "auto"');
  else if (iterations >= maxIterations)
    explain("iteration-limit", `ended at its limit, iteration ${iterations}`, "Raise maxIterations or tol");
  else
    explain(
      "precision-limit",
      `reached the limit of float64 at iteration ${iterations}`,
      "Raise tol, or replace columns that are nearly equal by their difference",
    );
}
