// What follows a fit, at three sizes, each beside its counterpart in python/deciding.py.
import { availableParallelism } from "node:os";
import { loadCase, prepareCase, remember } from "../cache.js";
import { widthRows } from "../cases.js";
import { importLibrary } from "../library.js";
import { inChild, runPython } from "../processes.js";
import { printSizes } from "../table.js";
import { medianMs } from "../timer.js";

const GROUP_COUNT = 500;
/** The calls that take one row are timed on this many. */
const SINGLE_ROWS = 100;

export async function measure({ rows, seed }) {
  const logit = await importLibrary();
  const { X, y } = loadCase(`width-${rows}`, seed);
  const fit = () => new logit.LogisticRegression().fit(X, y);
  const model = fit();
  const chances = model.predictProba(X).data.filter((_, at) => at % 2 === 1);
  const groups = Int32Array.from(y, (_, row) => row % GROUP_COUNT);
  const singles = Array.from({ length: SINGLE_ROWS }, (_, row) =>
    X.data.subarray(row * X.cols, (row + 1) * X.cols),
  );
  const paths = {
    averagePrecision: () => logit.averagePrecision(y, chances),
    precisionRecallCurve: () => logit.precisionRecallCurve(y, chances),
    brierScore: () => logit.brierScore(y, chances),
    bestThreshold: () => logit.bestThreshold(y, chances),
    evaluate: () => logit.evaluate(model, X, y),
    predictTop: () => model.predictTop(X, 1),
    predictOne: () => singles.map((row) => model.predictOne(row)),
    explain: () => singles.map((row) => logit.explain(model, row)),
    "trainTestSplit, grouped": () => logit.trainTestSplit(X, y, { groups }),
    crossValidate: () => logit.crossValidate(model, X, y),
    "crossValidate, grouped": () => logit.crossValidate(model, X, y, { groups }),
    "one fit, for scale": fit,
  };
  const results = {};
  for (const [name, path] of Object.entries(paths))
    results[name] = await medianMs(path, { warmUpMs: 100, budgetMs: 100, leastRounds: 3 });
  return results;
}

export async function run({ seed, reusePeers, oursOnly }) {
  const sizes = [];
  for (const rows of widthRows) {
    const { folder } = prepareCase(`width-${rows}`, seed);
    const request = {
      folder,
      cores: availableParallelism(),
      groupCount: GROUP_COUNT,
      singleRows: SINGLE_ROWS,
    };
    const peer = oursOnly
      ? {}
      : remember(folder, "deciding", reusePeers, () => runPython("deciding.py", request));
    sizes.push({ rows, peer, ours: await inChild(import.meta.url, "measure", { rows, seed }) });
  }
  return printSizes("scikit-learn", sizes);
}
