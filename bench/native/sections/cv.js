// Choosing C by cross-validation, against scikit-learn's fastest way to the same accuracy.
import { availableParallelism } from "node:os";
import { loadCase, prepareCase, remember } from "../cache.js";
import { importLibrary } from "../library.js";
import { warmMedianMs } from "../measure.js";
import { fastestOf } from "../peers.js";
import { runNode, runPython, serve } from "../processes.js";
import { exponential, figure, startTable, times } from "../table.js";

const targetGap = 1e-6;
// scikit-learn's default grid.
const search = { Cs: Array.from({ length: 10 }, (_, index) => 10 ** (-4 + (8 * index) / 9)), folds: 5 };

await serve(import.meta.url, async ({ seed }) => {
  const { X, y } = loadCase("cv", seed);
  const { LogisticRegressionCV } = await importLibrary();
  const model = new LogisticRegressionCV(search);
  const ms = warmMedianMs(() => model.fit(X, y));
  return { ms, C: model.C, coef: model.coef, intercept: model.intercept };
});

export function raceCrossValidation({ seed, reusePeers }) {
  const { folder, meta } = prepareCase("cv", seed);
  const { peers, reused } = remember(folder, "peers", reusePeers, () => ({
    peers: runPython("cross_validation.py", { folder, cores: availableParallelism(), ...search }),
  }));
  const fastest = fastestOf(peers);
  if (!fastest) throw new Error("cv: no peer reached the gap in time");
  const { ms, ...model } = runNode("sections/cv.js", { seed });
  const gap = runPython("gap.py", { folder, ...model });
  if (!(gap <= targetGap)) process.exitCode = 1;

  const shape = `${figure(meta.rows)} × ${meta.cols} ${meta.spec.dtype}`;
  const printRow = startTable(`${search.Cs.length} values of C over ${search.folds} folds, ${shape}`, {
    "Fastest peer (BLAS threads)": () => `${fastest.name} (${fastest.threads})`,
    "Peer ms (worst gap)": () =>
      `${figure(fastest.ms)}${reused ? ", reused" : ""} (${exponential(fastest.gap)})`,
    "Our ms (gap of the refit)": () => `${figure(ms)} (${exponential(gap)})`,
    Ratio: ({ ratio }) => (gap <= targetGap ? times(ratio) : "missed the gap"),
  });
  return printRow({ peers, fastest, ours: { ms, gap, C: model.C }, ratio: fastest.ms / ms });
}
