// Each library's default search for C on few-shot, judged on the rows that few-shot leaves out.
import { availableParallelism } from "node:os";
import { loadCase, prepareCase, remember } from "../cache.js";
import { importLibrary } from "../library.js";
import { runPython } from "../processes.js";
import { crossEntropy } from "../referee.js";
import { figure, startTable, timeCell, times } from "../table.js";
import { medianMs, timeOnce } from "../timer.js";

const LONG_MS = 5000;

export async function run({ reusePeers, oursOnly }) {
  const [{ X, y }, heldOut] = [loadCase("few-shot"), loadCase("few-shot-rest")];
  const { LogisticRegressionCV } = await importLibrary();
  const search = () => new LogisticRegressionCV().fit(X, y);
  const { ms: firstMs, result: model } = await timeOnce(search);
  const ourMs = firstMs > LONG_MS ? firstMs : await medianMs(search, { warmUpMs: 0, leastRounds: 3 });

  const printRow = startTable("Default cross-validation of few-shot", {
    Search: ({ name }) => name,
    ms: timeCell,
    "÷ ours": ({ ms }) => times(ms / ourMs),
    C: ({ C }) => figure(C),
    "Held-out log loss": ({ loss }) => loss.toFixed(4),
  });
  const judge = (name, { ms, reused }, fitted) =>
    printRow({ name, ms, reused, C: fitted.C, loss: crossEntropy(heldOut, fitted) / heldOut.y.length });
  const results = [judge("Ours", { ms: ourMs }, model)];
  const { folder } = prepareCase("few-shot");
  // Accuracy is scikit-learn's default, and log loss is ours.
  for (const scoring of oursOnly ? [] : ["accuracy", "neg_log_loss"]) {
    const request = { folder, scoring, cores: availableParallelism() };
    const peer = remember(folder, scoring, reusePeers, () => runPython("default_search.py", request));
    results.push(judge(`newton-cg, by ${scoring}`, peer, peer));
  }
  return results;
}
