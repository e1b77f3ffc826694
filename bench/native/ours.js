// Our side of one case, in a process of its own.
import { loadCase } from "./cache.js";
import { importLibrary } from "./library.js";
import { peakResidentMB, residentMB, warmMedianMs } from "./measure.js";
import { runNode, runPython, serve } from "./processes.js";

await serve(import.meta.url, async ({ name, seed }) => {
  const { X, y, options } = loadCase(name, seed);
  const beforeMB = residentMB();
  const start = performance.now();
  const { LogisticRegression } = await importLibrary();
  const train = () => new LogisticRegression(options).fit(X, y);
  let model = train();
  const firstMs = performance.now() - start;
  const ms = warmMedianMs(() => {
    model = train();
  });
  const { coef, intercept, report } = model;
  const { passes, status } = report;
  const dataMB = ((X.data ?? X.values).byteLength + (X.indices?.byteLength ?? 0)) / 1e6;
  return { ms, firstMs, peakMB: peakResidentMB() - beforeMB, dataMB, passes, status, coef, intercept };
});

export function raceOurs(name, seed, folder) {
  const { coef, intercept, ...result } = runNode("ours.js", { name, seed });
  return { ...result, gap: runPython("gap.py", { folder, coef, intercept }) };
}
