// Whole fits of plain gradient descent against a PyTorch loop.
import { availableParallelism } from "node:os";
import { gapOf, prepareCase, remember } from "../cache.js";
import { timeFits } from "../fitter.js";
import { requireModules, runPython } from "../processes.js";
import { figure, startTable, timeAndGap, times } from "../table.js";

const epochs = 50;
// PyTorch pays by the call on small batches, so fewer rows show the same rate sooner.
const schedules = {
  "batch 32": { name: "descent-small", batchSize: 32, learningRate: 0.01 },
  "full batch": { name: "tall", batchSize: Infinity, learningRate: 1 },
};

function timePeer({ name, batchSize, learningRate }, { seed, reusePeers }) {
  const { folder, meta } = prepareCase(name, seed);
  return remember(folder, "descent", reusePeers, () => {
    requireModules("LOGIT_PYTHON", ["torch"]);
    const request = { folder, epochs, learningRate, batchSize: Math.min(batchSize, meta.rows) };
    const { ms, model } = runPython("descent.py", { ...request, cores: availableParallelism() });
    return { ms, gap: gapOf(name, seed, model) };
  });
}

export async function run(settings) {
  const printRow = startTable(`Gradient descent: ${epochs} epochs, 100 features, float32`, {
    Schedule: ({ schedule }) => schedule,
    Rows: ({ rows }) => figure(rows),
    "Our ms (gap)": ({ ours }) => timeAndGap(ours),
    "Our million rows/s": ({ rows, ours }) => figure((rows * epochs) / ours.ms / 1000),
    ...(!settings.oursOnly && {
      "PyTorch ms (gap)": ({ peer }) => timeAndGap(peer),
      Ratio: ({ peer, ours }) => times(peer.ms / ours.ms),
    }),
  });
  const results = [];
  for (const [schedule, { name, ...options }] of Object.entries(schedules)) {
    const peer = settings.oursOnly ? undefined : timePeer(schedules[schedule], settings);
    const extraOptions = { solver: "sgd", epochs, tol: 0, ...options, ...settings.extraOptions };
    const [ours] = await timeFits([{ name }], { ...settings, extraOptions });
    if (ours.failure) throw new Error(`${schedule}: ${ours.failure}`);
    results.push(printRow({ schedule, rows: prepareCase(name, settings.seed).meta.rows, peer, ours }));
  }
  return results;
}
