// The "auto" solver: a direction, a line search and a certificate, until the certificate holds.

import { SumLevel } from "../kernel/requests.ts";
import type { Steps } from "../kernel/steps.ts";
import { Certificate, LEAST_TOL, type Tolerance } from "./certificate.ts";
import { searchLine } from "./line-search.ts";
import type { Objective } from "./objective.ts";
import type { Observer, Outcome, Status } from "./outcome.ts";
import type { Point } from "./point.ts";
import { MOST_POLISH_STEPS, planPolish } from "./polish.ts";
import { QuasiNewton } from "./quasi-newton.ts";

export interface NewtonSettings extends Tolerance {
  maxIterations: number;
}

const MOST_IDLE_ITERATIONS = 8;
/** Each failed step brings a remedy, and there are fewer than this. */
const MOST_FAILURES = 30;
/** A step of last resort must gain this share of the tolerance. */
const LEAST_GAIN_SHARE = 0.01;

/** Moves `point`, which must have been evaluated with its moments, to the minimum. */
export function* minimise(
  objective: Objective,
  point: Point,
  settings: NewtonSettings,
  observe: Observer = () => true,
): Steps<Outcome> {
  const search = new QuasiNewton(objective);
  const certificate = new Certificate(objective, search, settings, true);
  const walk = new Walk(objective, search, point);
  const stall = new Stall();
  let status: Status | undefined;
  yield* search.start(point);

  while (!status) {
    status = yield* certificate.check(walk.point);
    if (status && !settings.isRough) status = yield* polish(walk, status, settings, observe);
    if (status || walk.iterations >= settings.maxIterations || walk.failures > MOST_FAILURES) break;

    const { stepLength } = certificate;
    if (stepLength === 1) yield* search.improve(walk.point, certificate.shrinkageLeft(walk.point));
    if (search.needsPrecision(walk.point) && (yield* search.escalate(walk.point, false)))
      certificate.restart();

    const hasMoved = yield* walk.step(stepLength);
    yield* certificate.noteStep(walk.point, hasMoved);
    if (hasMoved && !observe(walk.point)) status = "stopped";
    else if (stall.isStuck(hasMoved, walk.point.value, search.decrement)) {
      const isSpent = stall.isRepeated && search.rule.isExact && !walk.point.isEstimate;
      if (!isSpent && (yield* search.escalate(walk.point, true))) certificate.restart();
      else {
        status = yield* certificate.prove(walk.point, true);
        if (!status) status = yield* stepByDiagonal(walk, settings, observe);
      }
    }
  }
  // The rows may serve another fit.
  objective.keptCurvatures = undefined;
  objective.closeTrail();
  if (walk.point.isEstimate && !settings.isRough) yield* objective.evaluate(walk.point, SumLevel.Gradient);
  return { status: status ?? "iteration-limit", point: walk.point };
}

/** The current point, and room for a trial. */
class Walk {
  readonly objective: Objective;
  readonly search: QuasiNewton;
  point: Point;
  /** The steps that moved, and the failed ones since the last of them. */
  iterations = 0;
  failures = 0;
  #trial: Point;

  constructor(objective: Objective, search: QuasiNewton, start: Point) {
    this.objective = objective;
    this.search = search;
    this.point = start;
    this.#trial = objective.newPoint();
  }

  /** Searches along the direction. Returns false if no lower point lies there. */
  *step(stepLength = 1): Steps<boolean> {
    const [from, to] = [this.point, this.#trial];
    this.failures++;
    if (!(yield* searchLine(this.objective, from, this.search.line(stepLength), to))) return false;
    this.failures = 0;
    this.iterations++;
    [this.point, this.#trial] = [to, from];
    yield* this.search.update(from, to);
    return true;
  }
}

/** Notices when neither the value nor the decrement has fallen for a while. */
class Stall {
  /** Whether the search last stuck at the very value at which it stuck before. */
  isRepeated = false;
  #best = { value: Infinity, decrement: Infinity };
  #idle = 0;
  #valueWhenStuck = Infinity;

  isStuck(hasMoved: boolean, value: number, decrement: number): boolean {
    const best = this.#best;
    this.#idle = value < best.value || decrement < best.decrement / 2 ? 0 : this.#idle + 1;
    this.#best = { value: Math.min(best.value, value), decrement: Math.min(best.decrement, decrement) };
    if (hasMoved && this.#idle < MOST_IDLE_ITERATIONS) return false;
    this.isRepeated = value === this.#valueWhenStuck;
    this.#valueWhenStuck = value;
    this.#best = { value: Infinity, decrement: Infinity };
    return true;
  }
}

/**
 * The last resort. Rows far on the wrong side have slope but no curvature, so even an exact Hessian can point nowhere.
 * The diagonal gives them some. Returns no status if that gained enough to go on.
 */
function* stepByDiagonal(
  walk: Walk,
  { tol, maxIterations }: NewtonSettings,
  observe: Observer,
): Steps<Status | undefined> {
  if (walk.iterations >= maxIterations) return "iteration-limit";
  const { value } = walk.point;
  yield* walk.search.startAfresh(walk.point, false);
  if (!(yield* walk.step())) return "iteration-limit";
  if (!observe(walk.point)) return "stopped";
  return value - walk.point.value > Math.max(tol * LEAST_GAIN_SHARE, LEAST_TOL) * value
    ? undefined
    : "iteration-limit";
}

/** Goes on for as long as `planPolish` asks. Where only some rows are separable, the rest still have an optimum. */
function* polish(
  walk: Walk,
  status: Status,
  { tol, maxIterations }: NewtonSettings,
  observe: Observer,
): Steps<Status> {
  const { objective, search } = walk;
  const plan = planPolish(objective, walk.point, tol);
  if (!plan || (status === "separable" && walk.point.separatesAll)) return status;
  const steps = Math.min(MOST_POLISH_STEPS, maxIterations - walk.iterations);
  for (let step = 0; step < steps && search.decrement > plan.decrement; step++) {
    if (plan.hessian) yield* search.renew(walk.point, plan.hessian);
    if (!(yield* walk.step())) break;
    if (!observe(walk.point)) return "stopped";
  }
  return status;
}
