// Where the "auto" solver begins: the previous model, a fit to a sample or with a stronger lasso, or the null model, whichever is sound.

import type { Steps } from "../kernel/steps.ts";
import { SumLevel } from "../kernel/sums.ts";
import { minimise } from "./newton.ts";
import { Objective } from "./objective.ts";
import { Point } from "./point.ts";
import { priorAround } from "./prior.ts";

const SAMPLE_SHARE = 1 / 24;
const ROWS_PER_UNKNOWN = 8;
/** The sample's fit may take as long as this many passes over all rows. */
const PASSES_FOR_SAMPLE = 2;

const UNPENALISED_HOLD = 0.003;
const STAGE_RATIO = 5;
const MOST_STAGES = 12;

/** Returns a point that has been evaluated with its moments. `previous` is on the user's own columns. */
export function* findStart(objective: Objective, previous: Float64Array | undefined): Steps<Point> {
  const point = new Point(objective);
  const guess =
    previous ??
    (yield* objective.workspace.temporarily(() =>
      isWideLasso(objective) ? relaxLasso(objective) : fitSample(objective),
    ));
  if (guess) {
    objective.setUncentred(point.model, guess);
    objective.centreClasses(point.model);
    yield* objective.evaluate(point, SumLevel.Diagonal);
    if (point.value < objective.nullValue() && objective.suitsPrecision(point)) return point;
  }
  objective.setNullModel(point.model);
  yield* objective.evaluateFirst(point);
  return point;
}

function isWideLasso({ orthant, length, rows }: Objective): boolean {
  return orthant !== undefined && length > rows.rowCount && rows.fetchCycles === 0;
}

// Under a weak lasso, far more columns press to enter the null model than the rows can hold, and once in they are
// slow to leave. Weakening the penalty in stages lets few in at a time.
function* relaxLasso(objective: Objective): Steps<Float64Array | undefined> {
  const { workspace, data, problem, rows } = objective;
  const point = new Point(objective);
  objective.setNullModel(point.model);
  yield* objective.evaluateFirst(point);
  if (point.slope.reduce((count, slope) => count + Number(slope !== 0), 0) <= rows.rowCount) return undefined;
  const { steepest } = point;
  const stages = Math.min(
    MOST_STAGES,
    Math.floor(workspace.log(steepest / problem.lasso) / workspace.log(STAGE_RATIO) - 0.5),
  );
  for (let stage = stages; stage > 0; stage--) {
    const factor = workspace.exp(stage * workspace.log(STAGE_RATIO));
    yield* workspace.temporarily(function* () {
      const stricter = new Objective(
        data,
        { ...problem, lasso: problem.lasso * factor, ridge: problem.ridge * factor },
        rows,
      );
      const start = new Point(stricter);
      start.model.set(point.model);
      yield* stricter.evaluate(start, SumLevel.Diagonal);
      const end = yield* minimise(
        stricter,
        start,
        { tol: 1e-3, maxIterations: 50, isRough: true },
        () => true,
      );
      point.model.set(end.point.model);
    });
  }
  return stages > 0 ? objective.toUncentred(point.model) : undefined;
}

function* fitSample({ data, problem, rows, length, passCycles }: Objective): Steps<Float64Array | undefined> {
  const wanted = Math.max(rows.rowCount * SAMPLE_SHARE, ROWS_PER_UNKNOWN * length);
  // A stream holds one sample, of whatever size.
  const sample = rows.sample(rows.fetchCycles > 0 ? 1 : wanted);
  if (sample === rows) return undefined;
  // Against the fewer rows, the ridge is stronger, which suits their noise. The lasso grows with the noise alone.
  const share = sample.rowCount / rows.rowCount;
  const objective = new Objective(data, { ...problem, lasso: problem.lasso * Math.sqrt(share) }, sample);
  const start = new Point(objective);
  objective.setNullModel(start.model);
  yield* objective.evaluate(start, SumLevel.Diagonal);
  if (!objective.suitsPrecision(start)) return undefined;
  if (share < 1) holdNearStart(objective, start);

  // Sampling error alone leaves the sample's objective about half a unit for each unknown from where it should be.
  const tol = Math.max((0.5 * Math.min(length, sample.rowCount / 100) * (1 - share)) / start.value, 1e-10);
  const maxIterations = (PASSES_FOR_SAMPLE * passCycles) / objective.passCycles;
  const settings = { tol, maxIterations: share === 1 ? 1000 : Math.min(maxIterations, 100), isRough: true };
  const { point } = yield* minimise(objective, start, settings, () => true);
  return objective.toUncentred(point.model);
}

// In a sample, a rare class may be missing and a rare column may seem to decide its rows, and either runs away.
// Hold each bias as a few rows would and, where no penalty does, each weight by a little of its own curvature.
function holdNearStart(objective: Objective, start: Point): void {
  const { workspace, width } = objective;
  const curvatures = workspace.vector(width);
  workspace.multiply(curvatures, objective.isPenalised ? 0 : UNPENALISED_HOLD, start.sums.secondMoments);
  objective.prior = priorAround(
    objective,
    start.model,
    curvatures.fill(1, -1),
    workspace.vector(width).fill(1, -1),
  );
}
