// Fits after the library has given back a large memory and stopped its workers.

import { LogisticRegression } from "./node_modules/logit-wasm/dist/logit-wasm.min.js";
import { report } from "./report.js";
import { isWorkerAsleep, latestMemory, watchMemory } from "./watch.js";

const [rows, cols] = [400_000, 40];
const data = Float32Array.from({ length: rows * cols }, (_, place) => ((place * 7919) % 1009) / 1009);
const y = Uint8Array.from({ length: rows }, (_, row) => data[row * cols] + (row % 7) / 7 > 1);
const fit = () => new LogisticRegression({ threads: 2 }).fit({ data, rows, cols }, y);

report(async () => {
  watchMemory();
  fit();
  const firstMemory = latestMemory();
  await new Promise((resolve) => setTimeout(resolve, 5000));
  fit();
  // Without yielding, so that a worker made just now could not have loaded.
  const end = performance.now() + 10_000;
  while (!isWorkerAsleep() && performance.now() < end);
  return { isNewMemory: latestMemory() !== firstMemory, hasThreads: isWorkerAsleep() };
});
