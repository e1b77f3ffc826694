// Our side of a case. Each build fits it in a process of its own, and the builds take turns.
import { gapOf, loadCase, optimumOf } from "./cache.js";
import { importLibrary } from "./library.js";
import { startChild } from "./processes.js";
import { peakResidentMB, residentMB } from "./resident.js";
import { median, medianMs, timeOnce } from "./timer.js";

let train, model, beforeMB;

export async function fitFirst({ name, seed, build, extraOptions }) {
  const { X, matrix, y, options, fitOptions } = loadCase(name, seed);
  beforeMB = residentMB();
  const { ms } = await timeOnce(async () => {
    const { LogisticRegression } = await importLibrary("index", build);
    train = () => {
      model = new LogisticRegression({ ...options, ...extraOptions }).fit(X, y, fitOptions);
    };
    train();
  });
  const dataMB = ((matrix.data ?? matrix.values).byteLength + (matrix.indices?.byteLength ?? 0)) / 1e6;
  return { firstMs: ms, dataMB };
}

export const fitAgain = (plan) => medianMs(train, plan);

export function describe() {
  // Before `coef` makes its nested arrays.
  const peakMB = peakResidentMB() - beforeMB;
  const { coef, intercept, report } = model;
  return {
    peakMB,
    passes: report.passes,
    status: report.status,
    coef,
    intercept,
  };
}

/** A fit this long hides its own warm-up, and gets one warm run unless `rounds` asks for more. */
const LONG_MS = 1500;

/**
 * Times each of `entries`, `{ name, build }`, over `rounds` turns. Resolves to each one's times, report and
 * gap, or to `{ failure }` where its fit threw or passed the limit.
 */
export async function timeFits(entries, { seed, limitSeconds, rounds, extraOptions }) {
  for (const { name } of entries) optimumOf(name, seed);
  const sides = entries.map((entry) => ({
    ...entry,
    child: startChild(import.meta.url, { limitSeconds }),
    times: [],
  }));
  async function eachSide(step) {
    for (const side of sides.filter(({ failure }) => !failure)) {
      await step(side).catch(({ message }) => Object.assign(side, { failure: message }));
    }
  }
  await eachSide(async (side) => {
    const { name, build, child } = side;
    Object.assign(side, await child.call("fitFirst", { name, build, seed, extraOptions }));
  });
  for (let round = 0; round < (rounds ?? 5); round++) {
    await eachSide(async ({ child, times, firstMs }) => {
      const isLong = firstMs > LONG_MS;
      if (isLong && round > 0 && !rounds) return;
      const warmUpMs = round > 0 || isLong ? 0 : 500;
      times.push(await child.call("fitAgain", { warmUpMs, budgetMs: 100, leastRounds: 1 }));
    });
  }
  await eachSide(async (side) => {
    const { coef, intercept, ...report } = await side.child.call("describe");
    await side.child.stop();
    Object.assign(side, report, { ms: median(side.times), gap: gapOf(side.name, seed, { coef, intercept }) });
  });
  return sides.map(({ child, times, ...result }) => result);
}
