// Import and a first tiny fit, in new processes.
import { importLibrary } from "../library.js";
import { median } from "../measure.js";
import { runNode, serve } from "../processes.js";
import { syntheticData } from "../synthetic.js";
import { figure, startTable } from "../table.js";

await serve(import.meta.url, async () => {
  const { X, y } = syntheticData(100, 4, Float64Array);
  const start = performance.now();
  const { LogisticRegression } = await importLibrary();
  const importMs = performance.now() - start;
  new LogisticRegression().fit(X, y);
  return { importMs, totalMs: performance.now() - start };
});

export function raceStartup() {
  const runs = Array.from({ length: 9 }, () => runNode("sections/startup.js", {}));
  const printRow = startTable("A new process, 100 × 4", {
    "Import ms": ({ importMs }) => figure(importMs),
    "Import and first fit ms": ({ totalMs }) => figure(totalMs),
  });
  return printRow({
    importMs: median(runs.map(({ importMs }) => importMs)),
    totalMs: median(runs.map(({ totalMs }) => totalMs)),
  });
}
