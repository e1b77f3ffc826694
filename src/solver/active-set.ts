// A lasso over many classes and sparse rows leaves most columns at 0, and most of its work would go on them.
// So it is solved on a growing set of columns, until no other would enter (Johnson and Guestrin, "Blitz", 2015).

import type { Reducer } from "../kernel/reducer.ts";
import { SumLevel } from "../kernel/requests.ts";
import type { Steps } from "../kernel/steps.ts";
import { hasManyUnknowns } from "./hessian-plan.ts";
import { minimise, type NewtonSettings } from "./newton.ts";
import { Objective } from "./objective.ts";
import type { Observer, Outcome, Status } from "./outcome.ts";
import type { Point, WorkingSet } from "./point.ts";
import { selectTerms } from "./problem.ts";
import { columnsOf, workingSet } from "./working-set.ts";

const MOST_ROUNDS = 40;
/** While columns still enter, each set is solved only this far. */
const ROUGH = { tol: 1e-4, maxIterations: 25, isRough: true };
/** The set has settled once no more than this share of it is new. */
const SETTLED_SHARE = 0.02;

export function suitsActiveSets(objective: Objective): boolean {
  const { problem, shape, rows } = objective;
  // A bound could hold a column outside the set away from 0.
  return (
    problem.penalty.lasso > 0 &&
    !problem.penalty.bounds &&
    shape.isSparse &&
    rows.withColumns !== undefined &&
    hasManyUnknowns(objective)
  );
}

/** As `minimise`. */
export function* minimiseOnActiveSets(
  objective: Objective,
  point: Point,
  settings: NewtonSettings,
  observe: Observer,
): Steps<Outcome> {
  const { workspace, rows, shape, penalty, width } = objective;
  let iterationsLeft = settings.maxIterations;
  const count: Observer = (reached) => {
    iterationsLeft--;
    return observe(reached);
  };
  let last: { columns: Set<number>; status: Status; isRough: boolean } | undefined;

  for (let round = 0; round < MOST_ROUNDS && iterationsLeft > 0; round++) {
    const { entries, isComplete } = workingSet(objective, point, Infinity, 1) as Required<WorkingSet>;
    const columns = columnsOf(entries, width).subarray(0, -1);
    const entering = entries.filter(
      (entry) =>
        entry % width < width - 1 && !last?.columns.has(entry % width) && penalty.pressure(point, entry) > 1,
    ).length;
    // The certificate of the set holds for all columns, if the others' kinks hold them.
    if (last && !last.isRough && isComplete && entering === 0) return { status: last.status, point };
    if (columns.length === 0 || columns.length > shape.columnCount / 2) break;
    const isRough = !isComplete || entering > SETTLED_SHARE * columns.length;
    const own = isRough
      ? { ...ROUGH, maxIterations: Math.min(ROUGH.maxIterations, iterationsLeft) }
      : { ...settings, maxIterations: iterationsLeft };
    const status = yield* workspace.temporarily(() =>
      (rows as Required<Reducer>).withColumns(columns, (narrowed) =>
        solveOn(narrowed, columns, objective, point, own, count),
      ),
    );
    yield* objective.evaluate(point, SumLevel.Diagonal);
    if (status === "stopped") return { status, point };
    last = { columns: new Set(columns), status, isRough };
  }
  return yield* minimise(objective, point, { ...settings, maxIterations: iterationsLeft }, observe);
}

/** Moves the whole model to the minimum over `columns`, which include all that are not 0. */
function* solveOn(
  rows: Reducer,
  columns: Uint32Array,
  whole: Objective,
  { model }: Point,
  settings: NewtonSettings,
  observe: Observer,
): Steps<Status> {
  const { problem, width, outputCount } = whole;
  const objective = new Objective(rows, { ...problem, penalty: selectTerms(problem.penalty, columns) });
  const start = objective.newPoint();
  const entries = Array.from({ length: outputCount }, (_, output) =>
    [...columns, width - 1].map((column) => output * width + column),
  ).flat();
  for (const [index, entry] of entries.entries()) start.model[index] = model[entry];
  yield* objective.evaluate(start, SumLevel.Diagonal);
  const { status, point } = yield* minimise(objective, start, settings, observe);
  for (const [index, entry] of entries.entries()) model[entry] = point.model[index];
  return status;
}
