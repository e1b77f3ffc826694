// Whole fits of plain gradient descent against a PyTorch loop.
import { availableParallelism } from "node:os";
import { loadCase, prepareCase, remember } from "../cache.js";
import { importLibrary } from "../library.js";
import { warmMedianMs } from "../measure.js";
import { requireModules, runNode, runPython, serve } from "../processes.js";
import { exponential, figure, startTable, times } from "../table.js";

const epochs = 50;
// PyTorch pays by the call on small batches, so fewer rows show the same rate sooner.
const schedules = {
  "batch 32": { name: "descent-small", batchSize: 32, learningRate: 0.01 },
  "full batch": { name: "tall", batchSize: Infinity, learningRate: 1 },
};

await serve(import.meta.url, async ({ schedule, seed }) => {
  const { name, ...options } = schedules[schedule];
  const { X, y } = loadCase(name, seed);
  const { LogisticRegression } = await importLibrary();
  const train = () => new LogisticRegression({ solver: "sgd", epochs, tol: 0, ...options }).fit(X, y);
  const { coef, intercept } = train();
  return { ms: warmMedianMs(train), model: { coef, intercept } };
});

export function raceDescent({ seed, reusePeers }) {
  const timeAndGap = ({ ms, gap, reused }) =>
    `${figure(ms)} (${exponential(gap)})${reused ? ", reused" : ""}`;
  const printRow = startTable(`Gradient descent: ${epochs} epochs, 100 features, float32`, {
    Schedule: ({ schedule }) => schedule,
    Rows: ({ rows }) => figure(rows),
    "PyTorch ms (gap)": ({ peer }) => timeAndGap(peer),
    "Our ms (gap)": ({ ours }) => timeAndGap(ours),
    "Our million rows/s": ({ rows, ours }) => figure((rows * epochs) / ours.ms / 1000),
    Ratio: ({ ratio }) => times(ratio),
  });
  return Object.entries(schedules).map(([schedule, { name, batchSize, learningRate }]) => {
    const { folder, meta } = prepareCase(name, seed);
    const judge = ({ ms, model }) => ({ ms, gap: runPython("gap.py", { folder, ...model }) });
    const peer = remember(folder, "descent", reusePeers, () => {
      requireModules("LOGIT_PYTHON", ["torch"]);
      const request = { folder, epochs, learningRate, batchSize: Math.min(batchSize, meta.rows) };
      return judge(runPython("descent.py", { ...request, cores: availableParallelism() }));
    });
    const ours = judge(runNode("sections/descent.js", { schedule, seed }));
    return printRow({ schedule, rows: meta.rows, peer, ours, ratio: peer.ms / ours.ms });
  });
}
