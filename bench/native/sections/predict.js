// predictProba on a million flat rows, and on one row a call, against scikit-learn.
import { availableParallelism } from "node:os";
import { loadCase, prepareCase, remember } from "../cache.js";
import { importLibrary } from "../library.js";
import { warmMedianMs } from "../measure.js";
import { runNode, runPython, serve } from "../processes.js";
import { figure, startTable, times } from "../table.js";

const [sampleRows, calls] = [1000, 100_000];

await serve(import.meta.url, async ({ name, seed }) => {
  const { X, y } = loadCase(name, seed);
  const { data, cols } = X;
  const { LogisticRegression } = await importLibrary();
  const sample = { data: data.subarray(0, sampleRows * cols), rows: sampleRows, cols };
  const model = new LogisticRegression().fit(sample, y.subarray(0, sampleRows));
  const rows = Array.from({ length: sampleRows }, (_, row) => data.slice(row * cols, (row + 1) * cols));
  // Storing each result keeps the compiler from dropping the work.
  const results = new Array(sampleRows);
  const microsecondsPerCall = (inputs) => {
    const ms = warmMedianMs(() => {
      for (let i = 0; i < calls; i++) results[i % sampleRows] = model.predictProba(inputs[i % sampleRows]);
    });
    return (1000 * ms) / calls;
  };
  return {
    ms: warmMedianMs(() => model.predictProba(X)),
    flatRowMicroseconds: microsecondsPerCall(rows.map((row) => ({ data: row, rows: 1, cols }))),
    arrayRowMicroseconds: microsecondsPerCall(rows.map((row) => [Array.from(row)])),
  };
});

export function racePredict({ seed, reusePeers }) {
  const printRow = startTable("predictProba: 1,000,000 × 30, and one row a call", {
    Type: ({ dtype }) => dtype,
    "scikit-learn ms": ({ peer }) => `${figure(peer.ms)}${peer.reused ? ", reused" : ""}`,
    "Our ms": ({ ours }) => figure(ours.ms),
    Ratio: ({ ratio }) => times(ratio),
    "One row, scikit-learn µs": ({ peer }) => figure(peer.rowMicroseconds),
    "One flat row µs": ({ ours }) => figure(ours.flatRowMicroseconds),
    "One `number[][]` row µs": ({ ours }) => figure(ours.arrayRowMicroseconds),
  });
  return ["float32", "float64"].map((dtype) => {
    const name = `predict-${dtype}`;
    const { folder } = prepareCase(name, seed);
    const request = { folder, cores: availableParallelism() };
    const peer = remember(folder, "predict", reusePeers, () => runPython("predict.py", request));
    const ours = runNode("sections/predict.js", { name, seed });
    return printRow({ dtype, peer, ours, ratio: peer.ms / ours.ms });
  });
}
