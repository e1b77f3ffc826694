import type { Steps } from "../kernel/steps.ts";
import type { Objective } from "./objective.ts";

/** The objective and its pseudo-gradient at `weights`, in the user's own columns and sample weights. */
export function* lossAndGradient(
  objective: Objective,
  weights: Float64Array,
): Steps<{ loss: number; gradient: Float64Array }> {
  const { workspace, shape, problem } = objective;
  const point = objective.newPoint();
  objective.expectValue(0);
  objective.setUncentred(point.model, weights);
  yield* objective.evaluateFirst(point);
  const loss = point.value * problem.weightScale;
  // The centred bias is intercept + centre·weights, so each weight also acts through it.
  for (const part of objective.split(point.gradient)) {
    if (shape.centre) workspace.addScaled(part, part, part[objective.width - 1], shape.centre);
  }
  yield* objective.penalty.writePseudoGradient(point).run();
  workspace.multiply(point.pseudoGradient, problem.weightScale, point.pseudoGradient);
  return { loss, gradient: point.pseudoGradient.slice() };
}
