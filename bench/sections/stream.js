// A fit to a generated stream, against the time that it takes to copy the chunks.
import { uniformCase } from "../cases.js";
import { createRandom, drawLabels, generate } from "../generate.js";
import { importLibrary } from "../library.js";
import { estimateGap } from "../referee.js";
import { peakResidentMB, residentMB } from "../resident.js";
import { exponential, figure, printCells, times } from "../table.js";
import { medianMs, stopwatch, timeOnce } from "../timer.js";

const [rows, cols] = [10_000, 100];
const CHUNKS_IN_POOL = 25;

/**
 * A stream that costs one copy a chunk, as reading a cached file does. Each chunk is a window on a pool of
 * numbers that is larger than the caches. Each lap starts one number later, which gives other rows.
 */
function createStream(chunkCount) {
  const laps = Math.ceil(chunkCount / CHUNKS_IN_POOL);
  const { X: pool, truth } = generate(uniformCase(CHUNKS_IN_POOL * rows + laps, cols));
  const windowOf = (chunk) => {
    const start = (chunk % CHUNKS_IN_POOL) * rows * cols + Math.floor(chunk / CHUNKS_IN_POOL);
    return pool.data.subarray(start, start + rows * cols);
  };
  const random = createRandom(1);
  const labels = Array.from({ length: chunkCount }, (_, chunk) =>
    Uint8Array.from(drawLabels(random, { data: windowOf(chunk), rows, cols }, truth)),
  );
  const X = { data: new Float32Array(rows * cols), rows, cols };
  return function* chunks() {
    for (const [chunk, y] of labels.entries()) {
      X.data.set(windowOf(chunk));
      yield { X, y };
    }
  };
}

export async function run({ gigabytes }) {
  const chunkCount = Math.ceil((gigabytes * 1e9) / (rows * cols * Float32Array.BYTES_PER_ELEMENT));
  const chunks = createStream(chunkCount);
  const copyMs = await medianMs(() => Array.from(chunks()), { warmUpMs: 0, leastRounds: 3 });
  const beforeMB = residentMB();

  let sourceMs = 0;
  function* timedChunks() {
    let elapsed = stopwatch();
    for (const chunk of chunks()) {
      sourceMs += elapsed();
      yield chunk;
      elapsed = stopwatch();
    }
  }

  const { LogisticRegression } = await importLibrary();
  const { ms, result: model } = await timeOnce(() => new LogisticRegression().fitStream(timedChunks));
  const { passes, status } = model.report;
  const ownMs = (ms - sourceMs) / passes;
  return printCells(`A stream of ${gigabytes} GB, in float32 chunks of ${figure(rows)} × ${cols}`, {
    Seconds: figure(ms / 1000),
    Passes: passes,
    "Own ms a pass": figure(ownMs),
    "Copy ms a pass": figure(copyMs),
    "Own ÷ copy": times(ownMs / copyMs),
    "Peak resident MB": figure(peakResidentMB()),
    "MB before the fit": figure(beforeMB),
    Status: status,
    "Estimated gap": exponential(estimateGap(chunks(), chunkCount * rows, model)),
  });
}
