// Times one pass over a large matrix at each thread count, from the epochs of full-batch descent.
import { availableParallelism } from "node:os";
import { uniformCase } from "../cases.js";
import { generate } from "../generate.js";
import { importLibrary } from "../library.js";
import { figure, startTable, times } from "../table.js";
import { median, stopwatch } from "../timer.js";

const [epochs, warmUpEpochs, rounds] = [30, 5, 5];
const { X, y } = generate(uniformCase(500_000, 100));
const { LogisticRegression } = await importLibrary();

function timePasses(threads) {
  const [stamps, elapsed] = [[], stopwatch()];
  const onProgress = () => void stamps.push(elapsed());
  const descent = { solver: "sgd", learningRate: 1, batchSize: Infinity, epochs, tol: 0 };
  const { coef, intercept } = new LogisticRegression({ ...descent, threads, onProgress }).fit(X, y);
  const passes = stamps.slice(warmUpEpochs + 1).map((stamp, i) => stamp - stamps[warmUpEpochs + i]);
  return { ms: median(passes), weights: JSON.stringify([coef, intercept]) };
}

export function run() {
  const cores = availableParallelism();
  const threadCounts = [...new Set([1, 2, cores, 2 * cores])].sort((a, b) => a - b);
  // Interleaved, so that drift in the machine's speed touches every count alike.
  const runs = Array.from({ length: rounds }, () => threadCounts.map(timePasses));
  const passMs = (index) => median(runs.map((run) => run[index].ms));
  const sameBits = (index) => runs.every((run) => run[index].weights === runs[0][0].weights);

  const printRow = startTable(`One pass over ${figure(X.rows)} × ${X.cols} float32, ${cores} cores`, {
    Threads: (index) => threadCounts[index],
    ms: (index) => figure(passMs(index)),
    "GB/s": (index) => figure(X.data.byteLength / passMs(index) / 1e6),
    "Speed-up": (index) => times(passMs(0) / passMs(index)),
    "Same bits": (index) => (sameBits(index) ? "yes" : "NO"),
  });
  for (const index of threadCounts.keys()) {
    printRow(index);
    if (!sameBits(index)) process.exitCode = 1;
  }
}
