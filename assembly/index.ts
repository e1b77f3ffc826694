// The module's exports. src/kernel/module.ts gives their types.

import { expNonPositive, log1pNonNegative } from "./math";
import { addScaled, convert } from "./vector";

export { dropUnknown, factorBlock } from "./cholesky";
export { runTask } from "./dispatch";
export { clear } from "./lanes";
export { learnRows } from "./online";
export { placeRows } from "./online-place";
export { addTriangle } from "./outer";
export { remedian } from "./pack";
export { allowWorkers, publish, runNextTask, serve, spinUntilDone } from "./queue";
export { step } from "./update";
export { dot, multiply as multiplyNumbers } from "./vector";

export function axpy(out: usize, base: usize, factor: f64, x: usize, length: usize, xBytes: usize): void {
  if (xBytes === 4) addScaled<f32>(out, base, factor, x, length);
  else addScaled<f64>(out, base, factor, x, length);
}

export function convertNumbers(out: usize, x: usize, length: usize, outBytes: usize): void {
  if (outBytes === 4) convert<f32>(out, x, length);
  else convert<f64>(out, x, length);
}

export function exp(x: usize, length: usize, numberBytes: usize): void {
  if (numberBytes === 4) expNonPositive<f32>(x, x, length * 4, 0);
  else expNonPositive<f64>(x, x, length * 8, 0);
}

export function log1p(x: usize, length: usize, numberBytes: usize): void {
  if (numberBytes === 4) log1pNonNegative<f32>(x, x, length * 4);
  else log1pNonNegative<f64>(x, x, length * 8);
}
