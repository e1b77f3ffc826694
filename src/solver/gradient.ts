import type { Steps } from "../kernel/steps.ts";
import type { Objective } from "./objective.ts";
import { Point } from "./point.ts";

/** The objective and its steepest slope at `weights`, in the user's own columns and sample weights. */
export function* lossAndGradient(
  objective: Objective,
  weights: Float64Array,
): Steps<{ loss: number; gradient: Float64Array }> {
  const { workspace, data, problem } = objective;
  const point = new Point(objective);
  objective.expectValue(0);
  objective.setUncentred(point.model, weights);
  yield* objective.evaluateFirst(point);
  const loss = point.value * problem.weightScale;
  // The centred bias is intercept + centre·weights, so each weight also acts through it.
  for (const part of objective.split(point.gradient)) {
    if (data.centre) workspace.addScaled(part, part, part[objective.width - 1], data.centre);
  }
  objective.orthant?.addTo(point);
  workspace.multiply(point.slope, problem.weightScale, point.slope);
  return { loss, gradient: point.slope.slice() };
}
