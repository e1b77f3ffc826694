import type { Vector } from "../kernel/workspace.ts";
import type { Objective, Prior } from "./objective.ts";

/** ½·Σ curvature·Δ² over the weights, and for the bias the same of Δ·tie: the change of the typical row's score. */
export function priorAround(objective: Objective, model: Vector, curvatures: Vector, tie: Vector): Prior {
  const { workspace, width } = objective;
  const start = workspace.vector(model.length);
  const change = workspace.vector(width);
  const gradient = workspace.vector(width);
  start.set(model);
  return {
    curvatures,
    addTo(point) {
      const [starts, gradients] = [objective.split(start), objective.split(point.gradient)];
      for (const [output, part] of objective.split(point.model).entries()) {
        workspace.addScaled(change, part, -1, starts[output]);
        workspace.multiply(gradient, 1, change, curvatures);
        gradient[width - 1] = 0;
        workspace.addScaled(gradient, gradient, curvatures[width - 1] * workspace.dot(tie, change), tie);
        workspace.addScaled(gradients[output], gradients[output], 1, gradient);
        point.value += workspace.dot(gradient, change) / 2;
      }
    },
  };
}
