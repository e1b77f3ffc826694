// People fit once: import and the first fits, in new processes.
import { loadCase, prepareCase } from "../cache.js";
import { uniformCase } from "../cases.js";
import { generate } from "../generate.js";
import { importLibrary } from "../library.js";
import { inChild } from "../processes.js";
import { figure, printCells } from "../table.js";
import { median, stopwatch, timeOnce } from "../timer.js";

const [PROCESSES, FIRST_FITS] = [9, 15];

export async function tiny() {
  const { X, y } = generate(uniformCase(100, 4, "float64"));
  const elapsed = stopwatch();
  const { LogisticRegression } = await importLibrary();
  const importMs = elapsed();
  new LogisticRegression().fit(X, y);
  return { importMs, totalMs: elapsed() };
}

export async function small(seed) {
  const { X, y } = loadCase("small", seed);
  const { LogisticRegression } = await importLibrary();
  let bestMs = Infinity;
  for (let count = 0; count < FIRST_FITS; count++) {
    bestMs = Math.min(bestMs, (await timeOnce(() => new LogisticRegression().fit(X, y))).ms);
  }
  return bestMs;
}

export async function run({ seed }) {
  prepareCase("small", seed);
  const runs = [];
  while (runs.length < PROCESSES) {
    runs.push({
      ...(await inChild(import.meta.url, "tiny")),
      bestMs: await inChild(import.meta.url, "small", seed),
    });
  }
  const cell = (key) => figure(median(runs.map((one) => one[key])));
  return printCells("A new process", {
    "Import ms": cell("importMs"),
    "Import and a first fit of 100 × 4, ms": cell("totalMs"),
    [`Best of the first ${FIRST_FITS} fits of small, ms`]: cell("bestMs"),
  });
}
