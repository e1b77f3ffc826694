// A coefficient is a·θ for the centred unknowns θ. Its variance is a·u with u = H⁻¹a, or u·M·u in the sandwich.

import type { Steps } from "../kernel/steps.ts";
import type { SymmetricMatrix } from "../kernel/symmetric.ts";
import type { Vector } from "../kernel/workspace.ts";
import type { Objective } from "../solver/objective.ts";
import type { Information } from "./information.ts";

/** One for each unknown, with the intercept in the bias's place. Those that a flat direction changes mean nothing. */
export function* standardErrors(
  { workspace, width, shape, problem }: Objective,
  information: Information,
  middle?: SymmetricMatrix,
): Steps<number[]> {
  const size = information.scales.length;
  const writeCoefficient = (out: Vector, unknown: number): void => {
    out.fill(0)[unknown] = 1;
    if (shape.centre && unknown % width === width - 1)
      workspace.multiply(out.subarray(unknown + 1 - width), -1, shape.centre);
  };
  const other = workspace.vector(size);
  return (yield* information.solve(size, writeCoefficient)).map((solution, unknown) => {
    if (middle) {
      other.fill(0);
      for (let row = 0; row < size; row++) middle.addRow(other, solution[row], row);
    } else writeCoefficient(other, unknown);
    return Math.sqrt(workspace.dot(other, solution) / problem.weightScale);
  });
}
