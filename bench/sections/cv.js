// Choosing C by cross-validation, against scikit-learn's fastest way to the same accuracy.
import { availableParallelism } from "node:os";
import { gapOf, loadCase, prepareCase, remember } from "../cache.js";
import { importLibrary } from "../library.js";
import { fastestOf } from "../peers.js";
import { runPython } from "../processes.js";
import { TARGET_GAP } from "../referee.js";
import { figure, printCells, timeAndGap, times } from "../table.js";
import { medianMs } from "../timer.js";

// scikit-learn's default grid.
const search = { Cs: Array.from({ length: 10 }, (_, index) => 10 ** (-4 + (8 * index) / 9)), folds: 5 };

export async function run({ seed, reusePeers, oursOnly, limitSeconds }) {
  const { X, y } = loadCase("folds", seed);
  const { LogisticRegressionCV } = await importLibrary();
  const model = new LogisticRegressionCV(search);
  const ours = { ms: await medianMs(() => model.fit(X, y)), gap: gapOf("folds", seed, model, model.C) };
  const reached = ours.gap <= TARGET_GAP;
  if (!reached) process.exitCode = 1;
  const title = `${search.Cs.length} values of C over ${search.folds} folds, ${figure(X.rows)} × ${X.cols}`;
  const cells = { "Our ms (gap of the refit)": timeAndGap(ours) };
  if (oursOnly) return printCells(title, cells);

  const { folder } = prepareCase("folds", seed);
  const request = { folder, cores: availableParallelism(), limitMs: 1000 * limitSeconds, ...search };
  const { peers, reused } = remember(folder, "search", reusePeers, () => ({
    peers: runPython("cross_validation.py", request),
  }));
  const fastest = fastestOf(peers);
  if (!fastest) throw new Error("cv: no peer reached the gap in time");
  return printCells(title, {
    "Fastest peer (BLAS threads)": `${fastest.name} (${fastest.threads})`,
    "Peer ms (worst gap)": timeAndGap({ ...fastest, reused }),
    ...cells,
    Ratio: reached ? times(fastest.ms / ours.ms) : "missed the gap",
  });
}
