import type { Steps } from "../kernel/steps.ts";
import type { SumLevel } from "../kernel/sums.ts";
import type { Vector } from "../kernel/workspace.ts";
import type { Objective } from "./objective.ts";
import type { Point } from "./point.ts";

export interface Line {
  direction: Vector;
  stride: number;
  /** What to evaluate at each trial. */
  level: SumLevel;
  /** Whether a lasso's weights stop at 0. A proximal step has already settled which may cross. */
  stopsAtZero: boolean;
}

/** The objective along the line: how far it has risen at `stride`, and its slope there. */
interface Sample {
  stride: number;
  rise: number;
  slope: number;
}

/** Wolfe's two conditions (Nocedal and Wright, "Numerical Optimization", §3.1). */
const SUFFICIENT_DECREASE = 1e-4;
const SUFFICIENT_FLATTENING = 0.9;

/**
 * Looks for a lower point at up to `stride` times `direction`, and leaves it in `trial`. Returns false if there
 * is none. Each trial is a pass, and the first nearly always serves.
 */
export function* searchLine(
  objective: Objective,
  from: Point,
  { direction, stride, level, stopsAtZero }: Line,
  trial: Point,
): Steps<boolean> {
  const { workspace } = objective;
  const slope = workspace.dot(from.slope, direction);
  // A long search in float32 is lost in rounding, and giving up moves the fit to float64.
  const [noiseShare, mostTrials] = objective.data.numberBytes === 4 ? [1e-6, 10] : [1e-13, 40];
  const noise = from.value * noiseShare;
  let near: Sample = { stride: 0, rise: 0, slope };
  let far: Sample | undefined;
  let haste = 1;

  for (let count = 1; count <= mostTrials && slope < 0 && stride > 0; count++) {
    workspace.addScaled(trial.model, from.model, stride, direction);
    if (stopsAtZero) objective.orthant?.stopAtZero(trial.model, from.model);
    yield* objective.evaluate(trial, level);
    const sample = {
      stride,
      rise: trial.value - from.value,
      slope: workspace.dot(trial.slope, direction),
    };
    // A change lost in the value's rounding still shows in the slope (Hager and Zhang's approximate condition).
    const isLower =
      Math.abs(sample.rise) <= noise
        ? sample.slope <= -SUFFICIENT_FLATTENING * slope
        : sample.rise <= SUFFICIENT_DECREASE * stride * slope;
    // What turned back a longer step is often an outlier, whose curvature shows only from close by. Go up to it.
    if (isLower && (!far || sample.slope >= SUFFICIENT_FLATTENING * slope || count === mostTrials))
      return true;
    if (isLower) near = sample;
    else far = sample;
    haste = isLower || count === 1 ? 1 : 2 * haste;
    stride = count === mostTrials - 1 ? near.stride : crossTangents(near, far as Sample, haste);
  }
  return false;
}

// Far from its bend the loss is straight, so the tangents cross near the minimum even after a wild step.
// Down an exponential wall they only creep, so each failure in a row adds to the `haste` of the retreat.
function crossTangents(near: Sample, far: Sample, haste: number): number {
  const span = far.stride - near.stride;
  const share = (far.slope - (far.rise - near.rise) / span) / (far.slope - near.slope);
  if (share > 0 && share < 1)
    return near.stride + span * Math.max(Math.min(share, 0.5), 1 - (1 - share) * haste, 1e-3);
  return near.stride + span * (Number.isFinite(far.rise) && share !== 0 ? 0.5 : 1e-3);
}
