// Vector arithmetic for the part of a penalty that is not smooth. assembly/kinks.ts explains it.

import type { KinkArguments } from "./module.ts";
import type { Kinks } from "./requests.ts";
import type { Vector, Workspace } from "./workspace.ts";

export interface Place {
  model: Vector;
  pseudoGradient: Vector;
}

function argumentsOf({ l1, lower, upper }: Kinks): KinkArguments {
  return [l1.length, l1.byteOffset, lower?.byteOffset ?? 0, upper?.byteOffset ?? 0];
}

/** Writes the place's pseudo-gradient, and returns the L1 penalty there. */
export function writePseudoGradient(
  { kernel }: Workspace,
  kinks: Kinks,
  at: Place,
  gradient: Vector,
): number {
  return kernel.writePseudoGradient(
    at.pseudoGradient.byteOffset,
    gradient.byteOffset,
    at.model.byteOffset,
    ...argumentsOf(kinks),
  );
}

/** Zeros the entries of weights that are held at a kink. With `isStep`, also those that would leave one uphill. */
export function keepFree(
  { kernel }: Workspace,
  kinks: Kinks,
  at: Place,
  vector: Vector,
  isStep: boolean,
): void {
  kernel.keepFree(
    vector.byteOffset,
    at.model.byteOffset,
    at.pseudoGradient.byteOffset,
    isStep,
    ...argumentsOf(kinks),
  );
}

/** Stops each weight at the first kink on its way from `from`. */
export function stopAtKinks({ kernel }: Workspace, kinks: Kinks, model: Vector, from: Vector): void {
  kernel.stopAtKinks(model.byteOffset, from.byteOffset, ...argumentsOf(kinks));
}
