// predictProba on all the rows of a case, and on one row a call, against scikit-learn.
import { availableParallelism } from "node:os";
import { loadCase, prepareCase, remember } from "../cache.js";
import { rowsOf, sliceRows } from "../generate.js";
import { importLibrary } from "../library.js";
import { inChild, runPython } from "../processes.js";
import { figure, startTable, timeCell, times } from "../table.js";
import { medianMs } from "../timer.js";

const SAMPLE_ROWS = 1000;

export async function measure({ name, seed }) {
  const { X, y } = loadCase(name, seed);
  const { LogisticRegression } = await importLibrary();
  const model = new LogisticRegression().fit(X, y);
  const ms = await medianMs(() => model.predictProba(X));
  if (!X.data) return { ms };
  const rows = rowsOf(sliceRows({ X, y }, 0, SAMPLE_ROWS).X).map((row) => row.slice());
  // Keeping the results stops the compiler from dropping the work.
  const microsecondsPerCall = async (inputs) =>
    (1000 * (await medianMs(() => inputs.map((input) => model.predictProba(input))))) / inputs.length;
  return {
    ms,
    flatRowMicroseconds: await microsecondsPerCall(rows.map((row) => ({ data: row, rows: 1, cols: X.cols }))),
    arrayRowMicroseconds: await microsecondsPerCall(rows.map((row) => [Array.from(row)])),
  };
}

export async function run({ seed, reusePeers, oursOnly }) {
  const optional = (value) => (value ? figure(value) : "");
  const printRow = startTable("predictProba: all rows, and one row a call", {
    Case: ({ name }) => name,
    Data: ({ meta }) => `${figure(meta.rows)} × ${meta.cols}, ${meta.classes} classes`,
    "Our ms": ({ ours }) => figure(ours.ms),
    "One flat row µs": ({ ours }) => optional(ours.flatRowMicroseconds),
    "One `number[][]` row µs": ({ ours }) => optional(ours.arrayRowMicroseconds),
    ...(!oursOnly && {
      "scikit-learn ms": ({ peer }) => timeCell(peer),
      Ratio: ({ peer, ours }) => times(peer.ms / ours.ms),
      "One row, scikit-learn µs": ({ peer }) => figure(peer.rowMicroseconds),
    }),
  });
  const results = [];
  for (const name of ["predict-float32", "predict-float64", "probe", "sparse", "intents-text"]) {
    const { folder, meta } = prepareCase(name, seed);
    const request = { folder, cores: availableParallelism() };
    const peer = oursOnly
      ? undefined
      : remember(folder, "predict", reusePeers, () => runPython("predict.py", request));
    results.push(
      printRow({ name, meta, peer, ours: await inChild(import.meta.url, "measure", { name, seed }) }),
    );
  }
  return results;
}
