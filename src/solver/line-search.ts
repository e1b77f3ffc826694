import type { SumLevel } from "../kernel/requests.ts";
import type { Steps } from "../kernel/steps.ts";
import type { Vector } from "../kernel/workspace.ts";
import type { Objective } from "./objective.ts";
import type { Point } from "./point.ts";
import type { ScoreSearch } from "./score-search.ts";

export interface Line {
  direction: Vector;
  /** Of the objective along it, at the start. */
  slope: number;
  stepLength: number;
  /** What to evaluate at each trial. */
  level: SumLevel;
  /** Whether an estimate will do for the first trial. */
  mayEstimate: boolean;
  /** Chooses the first trial, where a trail allows. */
  scoreSearch: ScoreSearch | undefined;
  /** Whether weights stop where an L1 term has its kink. A proximal step has already settled which may cross. */
  stopsAtZero: boolean;
}

/** The objective along the line: how far it has risen at `stepLength`, and its slope there. */
interface Sample {
  stepLength: number;
  rise: number;
  slope: number;
}

/** Wolfe's two conditions (Nocedal and Wright, "Numerical Optimization", §3.1). */
const SUFFICIENT_DECREASE = 1e-4;
const SUFFICIENT_FLATTENING = 0.9;
/** The share of its value by which a run of estimates may have strayed from an exact pass. */
const ESTIMATE_DRIFT = 1e-5;

/**
 * Looks for a lower point at up to `stepLength` times `direction`, and leaves it in `trial`. Returns false if there
 * is none. Each trial is a pass, and the first nearly always serves.
 */
export function* searchLine(
  objective: Objective,
  from: Point,
  { direction, slope, stepLength, level, mayEstimate, scoreSearch, stopsAtZero }: Line,
  trial: Point,
): Steps<boolean> {
  const { program, penalty, precision } = objective;
  const isOnTrail = objective.trail?.point === from;
  const isSearched = isOnTrail && scoreSearch && (yield* scoreSearch.run(from, direction, slope));
  const step = isSearched ? scoreSearch.step : undefined;
  if (isSearched) {
    slope += scoreSearch.addShifts(direction, from);
    stepLength = scoreSearch.step[objective.outputCount];
  } else if (mayEstimate) {
    // Only the first trial can be an estimate, and a step that promises more than the whole value is sure to be too long.
    stepLength = Math.min(stepLength, (2 * from.value) / -slope);
  }
  // A long search on coarse sums is lost in rounding, and giving up brings finer ones.
  const mostTrials = from.isEstimate ? 5 : precision.isFull ? 40 : 10;
  let near: Sample = { stepLength: 0, rise: 0, slope };
  let far: Sample | undefined;
  let haste = 1;

  for (let count = 1; count <= mostTrials && slope < 0 && stepLength > 0; count++) {
    program.addScaled(trial.model, from.model, stepLength, direction);
    penalty.project(trial.model, stopsAtZero ? from.model : undefined);
    yield* program.run();
    penalty.shiftClasses(trial.model);
    const isEstimate = mayEstimate && isOnTrail && count === 1;
    yield* isEstimate ? objective.estimate(trial, from, step) : objective.evaluate(trial, level);
    const noise = from.value * (from.isEstimate && !isEstimate ? ESTIMATE_DRIFT : precision.limits.noise);
    const rise = trial.value - from.value;
    const isSufficient = rise <= SUFFICIENT_DECREASE * stepLength * slope;
    if (isSufficient && -rise > noise && !far) return true;
    const sample = {
      stepLength,
      rise,
      slope: (yield* program.dot(trial.pseudoGradient, direction).run())[0],
    };
    // A change lost in the value's rounding still shows in the slope (Hager and Zhang's approximate condition).
    const isLower = Math.abs(rise) <= noise ? sample.slope <= -SUFFICIENT_FLATTENING * slope : isSufficient;
    // What turned back a longer step is often an outlier, whose curvature shows only from close by. Go up to it.
    if (isLower && (!far || sample.slope >= SUFFICIENT_FLATTENING * slope || count === mostTrials))
      return true;
    if (isLower) near = sample;
    else far = sample;
    haste = isLower || count === 1 ? 1 : 2 * haste;
    stepLength = count === mostTrials - 1 ? near.stepLength : crossTangents(near, far as Sample, haste);
  }
  return false;
}

// Far from its bend the loss is straight, so the tangents cross near the minimum even after a wild step.
// Down an exponential wall they only creep, so each failure in a row adds to the `haste` of the retreat.
function crossTangents(near: Sample, far: Sample, haste: number): number {
  const span = far.stepLength - near.stepLength;
  const share = (far.slope - (far.rise - near.rise) / span) / (far.slope - near.slope);
  if (share > 0 && share < 1)
    return near.stepLength + span * Math.max(Math.min(share, 0.5), 1 - (1 - share) * haste, 1e-3);
  return near.stepLength + span * (Number.isFinite(far.rise) && share !== 0 ? 0.5 : 1e-3);
}
