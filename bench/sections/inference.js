// The functions of inference at three sizes, each beside its counterpart in python/inference.py.
import { availableParallelism } from "node:os";
import { loadCase, prepareCase, remember } from "../cache.js";
import { widthRows } from "../cases.js";
import { importLibrary } from "../library.js";
import { inChild, requireModules, runPython } from "../processes.js";
import { printSizes } from "../table.js";
import { medianMs } from "../timer.js";

const CLUSTER_COUNT = 500;

export async function measure({ rows, seed }) {
  const logit = await importLibrary();
  const { X, y } = loadCase(`width-${rows}`, seed);
  const fit = (input) => new logit.LogisticRegression({ C: Infinity }).fit(input, y);
  const model = fit(X);
  const summary = logit.summarize(model, X, y);
  const first = { data: X.data.filter((_, at) => at % X.cols === 0), rows, cols: 1 };
  const smaller = logit.summarize(fit(first), first, y);
  const cluster = Int32Array.from(y, (_, row) => row % CLUSTER_COUNT);
  const paths = {
    summarize: () => logit.summarize(model, X, y),
    "summarize, robust": () => logit.summarize(model, X, y, { robust: true }),
    "summarize, clustered": () => logit.summarize(model, X, y, { cluster }),
    marginalEffects: () => logit.marginalEffects(summary, model, X),
    predictInterval: () => logit.predictInterval(summary, model, X),
    compare: () => logit.compare(smaller, summary),
  };
  const results = {};
  for (const [name, path] of Object.entries(paths))
    results[name] = await medianMs(path, { warmUpMs: 200, budgetMs: 200, leastRounds: 3 });
  return results;
}

export async function run({ seed, reusePeers, oursOnly }) {
  if (!oursOnly) requireModules("LOGIT_PYTHON", ["statsmodels"]);
  const sizes = [];
  for (const rows of widthRows) {
    const { folder } = prepareCase(`width-${rows}`, seed);
    const request = { folder, cores: availableParallelism(), clusterCount: CLUSTER_COUNT };
    const peer = oursOnly
      ? {}
      : remember(folder, "inference", reusePeers, () => runPython("inference.py", request));
    sizes.push({ rows, peer, ours: await inChild(import.meta.url, "measure", { rows, seed }) });
  }
  return printSizes("statsmodels", sizes);
}
