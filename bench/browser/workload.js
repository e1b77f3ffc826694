// The measurements, the same in Node and on the page.

import { uniformCase } from "../cases.js";
import { generate } from "../generate.js";
import { batchName } from "../tensorflow.js";
import { medianMs, pause, stopwatch } from "../timer.js";

const [WIDTH_ROWS, WIDTH_COLS] = [[3001, 30_011, 300_007], 43];
const DESCENT_EPOCHS = 10;
const FOREVER = { solver: "sgd", learningRate: 0.01, epochs: 1e9, tol: 0 };

export const makeData = () => generate(uniformCase(500_000, 100));

// A browser's workers load only while their parent is idle.
export const medianTime = (run) =>
  medianMs(run, { warmUpMs: 1, leastRounds: 7, mostRounds: 7, pauseMs: 100 });

/** The longest time for which `run` kept a timer waiting. */
async function longestStall(run) {
  let [sinceTick, longest] = [stopwatch(), 0];
  const tick = () => {
    longest = Math.max(longest, sinceTick());
    sinceTick = stopwatch();
  };
  const timer = setInterval(tick, 1);
  await run();
  tick();
  clearInterval(timer);
  return longest;
}

/** Counted from when the abort was due, so a stall that holds it back counts too. */
async function longestAbort(start) {
  let longest = 0;
  for (const delay of [5, 20, 50, 100, 200, 400]) {
    const elapsed = stopwatch();
    await start(AbortSignal.timeout(delay)).catch((error) => {
      if (error.name !== "TimeoutError") throw error;
    });
    longest = Math.max(longest, elapsed() - delay);
  }
  return longest;
}

/** Resolves to milliseconds by name. */
export async function measure({ LogisticRegression }, { X, y }, cores) {
  const make = (options) => new LogisticRegression(options);
  // Lets a page finish loading, which would count as a stall.
  await pause(1000);
  const times = {
    "fitAsync, longest stall, first call": await longestStall(() => make().fitAsync(X, y)),
    "fitAsync, longest stall, second call": await longestStall(() => make().fitAsync(X, y)),
    "fitAsync, slowest abort": await longestAbort((signal) => make(FOREVER).fitAsync(X, y, { signal })),
  };
  for (const threads of new Set([1, cores])) {
    for (const method of ["fit", "fitAsync"]) {
      times[`${method}, threads: ${threads}`] = await medianTime(() => make({ threads })[method](X, y));
    }
  }
  for (const batchSize of [Infinity, 32]) {
    const model = make({ ...FOREVER, epochs: DESCENT_EPOCHS, batchSize, shuffle: false, threads: 1 });
    const time = await medianTime(() => model.fit(X, y));
    times[descentName(batchSize)] = (time * 1e6) / (X.rows * DESCENT_EPOCHS);
  }
  for (const rows of WIDTH_ROWS) {
    const { X: part, y: labels } = generate(uniformCase(rows, WIDTH_COLS));
    const model = make().fit(part, labels);
    const calls = Math.ceil(100_000 / rows);
    for (const method of ["fit", "predictProba"]) {
      const inputs = method === "fit" ? [part, labels] : [part];
      const time = await medianTime(() => {
        for (let call = 0; call < calls; call++) model[method](...inputs);
      });
      times[`${method}, ${rows} × ${WIDTH_COLS}`] = time / calls;
    }
  }
  return times;
}

export const descentName = (batchSize) => `descent over a million rows, ${batchName(batchSize)}, threads: 1`;
