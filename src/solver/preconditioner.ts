import type { Steps } from "../kernel/steps.ts";
import type { Vector } from "../kernel/workspace.ts";
import type { Cholesky } from "./cholesky.ts";
import type { Objective } from "./objective.ts";
import type { Point } from "./point.ts";

/** An approximation M of the Hessian. */
export interface Preconditioner {
  /** out = M⁻¹·vector, for the weights that are free to move at `point`, up to a shift of all classes. */
  apply(out: Vector, vector: Vector, point: Point): Steps<void>;
  /** Writes the step to the minimum of the quadratic model at the point it was made for, and returns the decrement. */
  newtonStep(out: Vector, point: Point): Steps<number>;
}

export interface FactoredHessian extends Preconditioner {
  readonly factor: Cholesky;
  /** Whether it hides directions that it could not measure, and so proves nothing. */
  readonly isBlind: boolean;
  /** The part of the decrement that was measured on the data, along null vectors. */
  readonly measured?: number;
  free(): void;
}

/** The Newton step where no kink is in the way. */
export function* stepAgainstGradient(
  { program, penalty }: Objective,
  preconditioner: Preconditioner,
  out: Vector,
  point: Point,
): Steps<number> {
  yield* preconditioner.apply(out, point.pseudoGradient, point);
  yield* penalty.centreClasses(out);
  const [slope] = yield* program.multiply(out, -1, out).dot(out, point.pseudoGradient).run();
  return -slope;
}
