// Where the "auto" solver begins: the previous model, a fit to a sample or with a stronger lasso, or the null model, whichever is sound.

import { SumLevel } from "../kernel/requests.ts";
import type { Steps } from "../kernel/steps.ts";
import { suitsActiveSets } from "./active-set.ts";
import { minimise } from "./newton.ts";
import { Objective } from "./objective.ts";
import type { Point } from "./point.ts";
import { priorAround } from "./prior.ts";
import { scalePenalty } from "./problem.ts";

const SAMPLE_SHARE = 1 / 24;
const ROWS_PER_UNKNOWN = 8;
/** The sample's fit may take as long as this many passes over all rows. */
const PASSES_FOR_SAMPLE = 2;

const UNPENALISED_HOLD = 0.003;
const STAGE_RATIO = 5;
const MOST_STAGES = 12;

/** Returns a point that has been evaluated with its moments. `previous` is on the user's own columns. */
export function* findStart(objective: Objective, previous: Float64Array | undefined): Steps<Point> {
  const point = objective.newPoint();
  const guess = previous ?? (yield* objective.workspace.temporarily(() => makeGuess(objective)));
  objective.openTrail();
  if (guess) {
    objective.setStart(point.model, guess);
    yield* objective.penalty.centreClasses(point.model);
    yield* objective.evaluate(point, SumLevel.Diagonal);
  }
  const isUsable = guess && objective.suitsPrecision(point);
  if (isUsable && point.value < objective.nullValue()) return point;
  // Bounds that exclude 0 can make the null model worse than its usual value, and than the guess.
  const origin = isUsable && objective.problem.penalty.bounds ? objective.newPoint() : point;
  objective.setNullModel(origin.model);
  yield* objective.evaluateFirst(origin);
  return point.value < origin.value ? point : origin;
}

/** The best model in which only the intercept, and any column that `isFree`, has a weight. It has been evaluated with its moments. */
export function* fitNullModel(
  objective: Objective,
  isFree: (column: number) => boolean = () => false,
): Steps<Point> {
  const { rows, problem, penalty, shape } = objective;
  const point = objective.newPoint();
  objective.setNullModel(point.model);
  const columns = Array.from({ length: shape.columnCount }, (_, column) => column);
  if (problem.offsets || columns.some(isFree)) {
    const bound = (side: "lower" | "upper"): Float64Array =>
      Float64Array.from(columns, (column) =>
        isFree(column) ? penalty.on(column)[side] : point.model[column],
      );
    const bounds = { lower: bound("lower"), upper: bound("upper") };
    const held = new Objective(rows, { ...problem, penalty: { ridge: 0, lasso: 0, bounds } });
    const end = yield* minimise(held, yield* findStart(held, undefined), { tol: 1e-10, maxIterations: 100 });
    point.model.set(end.point.model);
  }
  yield* objective.evaluateFirst(point);
  return point;
}

/** The factor on the lasso at which it holds every penalised weight at 0, if `point` is the null model. */
export function entryFactor({ penalty: { kinks } }: Objective, { model, gradient }: Point): number {
  const factorFor = (l1: number, entry: number): number => {
    const bound = gradient[entry] > 0 ? kinks?.lower : kinks?.upper;
    return l1 > 0 && model[entry] !== bound?.[entry] ? Math.abs(gradient[entry]) / l1 : 0;
  };
  return kinks?.l1.reduce((most, l1, entry) => Math.max(most, factorFor(l1, entry)), 0) ?? 0;
}

function* makeGuess(objective: Objective): Steps<Float64Array | undefined> {
  if (suitsActiveSets(objective)) return undefined;
  return yield* isWideLasso(objective) ? relaxLasso(objective) : fitSample(objective);
}

function isWideLasso({ problem, length, rows }: Objective): boolean {
  return problem.penalty.lasso > 0 && length > rows.rowCount && rows.fetchCycles === 0;
}

// Under a weak lasso, far more columns press to enter the null model than the rows can hold, and once in they are
// slow to leave. Weakening the penalty in stages lets few in at a time.
function* relaxLasso(objective: Objective): Steps<Float64Array | undefined> {
  const { workspace, problem, rows } = objective;
  const point = objective.newPoint();
  objective.setNullModel(point.model);
  yield* objective.evaluateFirst(point);
  if (point.pseudoGradient.reduce((count, entry) => count + Number(entry !== 0), 0) <= rows.rowCount)
    return undefined;
  const stages = Math.min(
    MOST_STAGES,
    Math.floor(workspace.log(entryFactor(objective, point)) / workspace.log(STAGE_RATIO) - 0.5),
  );
  for (let stage = stages; stage > 0; stage--) {
    const factor = workspace.exp(stage * workspace.log(STAGE_RATIO));
    yield* workspace.temporarily(() =>
      refit(new Objective(rows, scalePenalty(problem, factor)), point.model),
    );
  }
  return stages > 0 ? objective.toUncentred(point.model) : undefined;
}

function* refit(objective: Objective, model: Float64Array): Steps<void> {
  const start = objective.newPoint();
  start.model.set(model);
  yield* objective.evaluate(start, SumLevel.Diagonal);
  const end = yield* minimise(objective, start, { tol: 1e-3, maxIterations: 50, isRough: true });
  model.set(end.point.model);
}

function* fitSample({
  problem,
  rows,
  length,
  passCycles,
  negligible,
}: Objective): Steps<Float64Array | undefined> {
  const wanted = Math.max(rows.rowCount * SAMPLE_SHARE, ROWS_PER_UNKNOWN * length);
  // A stream holds one sample, of whatever size.
  const sample = rows.sample(rows.fetchCycles > 0 ? 1 : wanted);
  if (sample === rows) return undefined;
  // Against the fewer rows, the ridge is stronger, which suits their noise. The lasso grows with the noise alone.
  const share = sample.rowCount / rows.rowCount;
  const objective = new Objective(sample, scalePenalty(problem, 1, Math.sqrt(share)));
  const start = objective.newPoint();
  objective.negligible = negligible * share;
  objective.setNullModel(start.model);
  yield* objective.evaluate(start, SumLevel.Diagonal);
  if (!objective.suitsPrecision(start)) return undefined;
  if (share < 1) holdNearStart(objective, start);

  // Sampling error alone leaves the sample's objective about half a unit for each unknown from where it should be.
  const tol = Math.max((0.5 * Math.min(length, sample.rowCount / 100) * (1 - share)) / start.value, 1e-10);
  const maxIterations = (PASSES_FOR_SAMPLE * passCycles) / objective.passCycles;
  const settings = { tol, maxIterations: share === 1 ? 1000 : Math.min(maxIterations, 100), isRough: true };
  const { point } = yield* minimise(objective, start, settings);
  return objective.toUncentred(point.model);
}

// In a sample, a rare class may be missing and a rare column may seem to decide its rows, and either runs away.
// Hold each bias as a few rows would and, where no penalty does, each weight by a little of its own curvature.
function holdNearStart(objective: Objective, start: Point): void {
  const { workspace, width, penalty } = objective;
  const curvatures = workspace.vector(width).fill(1, -1);
  for (let column = 0; !penalty.isCoercive && column < width - 1; column++)
    if (penalty.letsEscape(column, 0))
      curvatures[column] = UNPENALISED_HOLD * start.sums.secondMoments[column];
  objective.prior = priorAround(objective, start.model, curvatures, workspace.vector(width).fill(1, -1));
}
