// Runs the fits before and after any workers have started, and tells whether one did.

import { fitAll } from "./fits.js";
import { hasSleepingWorker, watchMemory } from "./watch.js";

export async function runTrial(library, expectsThreads) {
  watchMemory();
  const first = await fitAll(library, "fit");
  const hasThreads = await hasSleepingWorker(expectsThreads ? 20_000 : 300);
  return { hasThreads, fits: [first, await fitAll(library, "fit"), await fitAll(library, "fitAsync")] };
}
