// Online learning: microseconds an event, against Vowpal Wabbit and River, and memory over a million events.
import { clickLog, toBatches, withPeers } from "../events.js";
import { importLibrary } from "../library.js";
import { inChild } from "../processes.js";
import { figure, printCells, times } from "../table.js";
import { median, medianMs, stopwatch } from "../timer.js";

const LOG = { events: 500_000, fields: 30, size: 0.2, turn: 0 };
const LONE_EVENTS = 20_000;
const ROUNDS = 5;
const classes = [0, 1];

/** A prediction and an update for each event. */
export async function serve({ bits, seed }) {
  const { LogisticRegression } = await importLibrary();
  const events = toBatches(clickLog({ ...LOG, events: LONE_EVENTS, bits }, seed), 1);
  const model = new LogisticRegression().partialFit(events[0].X, events[0].y, { classes });
  const serveAll = () => {
    for (const { X, y } of events) {
      model.predictProba(X);
      model.partialFit(X, y);
    }
  };
  const ms = await medianMs(serveAll, { warmUpMs: 500, budgetMs: 1000 });
  const megabytes = () => {
    globalThis.gc();
    return process.memoryUsage.rss() / 2 ** 20;
  };
  const before = megabytes();
  for (let served = 0; bits === 20 && served < 1e6; served += LONE_EVENTS) serveAll();
  return { time: (1000 * ms) / LONE_EVENTS, growth: megabytes() - before };
}

export async function run({ seed, oursOnly }) {
  const serveAt = (bits) => inChild(import.meta.url, "serve", { bits, seed }, { execArgv: ["--expose-gc"] });
  const [narrow, wide] = [await serveAt(12), await serveAt(20)];
  const lone = printCells("Microseconds to predict and learn one event of 30 entries", {
    "2¹² columns": figure(narrow.time),
    "2²⁰ columns": figure(wide.time),
    "MB gained over a million": wide.growth.toFixed(1),
  });

  const { LogisticRegression } = await importLibrary();
  const log = clickLog(LOG, seed);
  const batches = toBatches(log, 1000);
  function learnAll() {
    const elapsed = stopwatch();
    const model = new LogisticRegression();
    for (const { X, y } of batches) model.partialFit(X, y, { classes });
    return { "logit-wasm": (1000 * elapsed()) / LOG.events };
  }
  // In turns, so that a slow spell of the machine slows both. The first makes the peer's cache file.
  function race(ask) {
    const rounds = Array.from({ length: ROUNDS + 1 }, () => ({ ...learnAll(), ...ask("wabbit") })).slice(1);
    const medians = Object.keys(rounds[0]).map((name) => [name, median(rounds.map((round) => round[name]))]);
    return { ...Object.fromEntries(medians), ...ask("river") };
  }
  const results = oursOnly ? race(() => ({})) : await withPeers(log, race);
  const cell = (time) => `${figure(time)} (${times(time / results["logit-wasm"])})`;
  const batched = printCells(
    "Microseconds an event, for a new model of 2²⁰ columns in batches of 1,000",
    Object.fromEntries(Object.entries(results).map(([name, time]) => [name, cell(time)])),
  );
  return { lone, batched };
}
