// The one clock of our side, in Node and in a browser.

export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

export const geometricMean = (values) =>
  Math.exp(values.reduce((sum, value) => sum + Math.log(value), 0) / values.length);

export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** Starts a clock, and returns the function that reads it. */
export function stopwatch() {
  const start = performance.now();
  return () => performance.now() - start;
}

/** Resolves to `{ ms, result }`. Work that is not asynchronous is timed without an await. */
export async function timeOnce(run) {
  const elapsed = stopwatch();
  let result = run();
  if (result instanceof Promise) result = await result;
  return { ms: elapsed(), result };
}

/**
 * Each one's median milliseconds, over about `budgetMs` of rounds that follow `warmUpMs` for the compiler.
 * They take turns, so that a slow spell of the machine slows them all. The cap of rounds is the peers' own.
 */
export async function timeInTurns(runs, plan = {}) {
  const { warmUpMs = 1000, budgetMs = 1000, leastRounds = 5, mostRounds = 25, pauseMs = 0 } = plan;
  async function round() {
    const times = [];
    for (const run of runs) {
      times.push((await timeOnce(run)).ms);
      if (pauseMs) await pause(pauseMs);
    }
    return times;
  }
  for (const elapsed = stopwatch(); warmUpMs > 0 && elapsed() < warmUpMs; ) await round();
  const rounds = [];
  const elapsed = stopwatch();
  while (rounds.length < leastRounds || (rounds.length < mostRounds && elapsed() < budgetMs)) {
    rounds.push(await round());
  }
  return runs.map((_, index) => median(rounds.map((times) => times[index])));
}

export const medianMs = async (run, plan) => (await timeInTurns([run], plan))[0];
