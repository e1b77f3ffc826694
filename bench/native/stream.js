// Usage: node bench/native/stream.js [gigabytes]. Fits a generated stream, of 20 GB by default.
import { estimateGap } from "./decrement.js";
import { importLibrary } from "./library.js";
import { median, peakResidentMB, residentMB, timeMs } from "./measure.js";
import { syntheticStream } from "./synthetic.js";
import { exponential, figure, startTable, times } from "./table.js";

const [rows, cols] = [10_000, 100];
const gigabytes = Number(process.argv[2] ?? 20);
if (!(gigabytes > 0)) throw new RangeError(`gigabytes: expected a number above 0, got ${process.argv[2]}`);
const chunkCount = Math.ceil((gigabytes * 1e9) / (rows * cols * Float32Array.BYTES_PER_ELEMENT));
const chunks = syntheticStream(chunkCount, rows, cols);

const copyMs = median(Array.from({ length: 3 }, () => timeMs(() => Array.from(chunks()))));
const beforeMB = residentMB();

let sourceMs = 0;
function* timedChunks() {
  let start = performance.now();
  for (const chunk of chunks()) {
    sourceMs += performance.now() - start;
    yield chunk;
    start = performance.now();
  }
}

const { LogisticRegression } = await importLibrary();
const start = performance.now();
const model = await new LogisticRegression().fitStream(timedChunks);
const totalMs = performance.now() - start;
const { passes, status } = model.report;
const ownMs = (totalMs - sourceMs) / passes;

const cells = {
  Seconds: figure(totalMs / 1000),
  Passes: passes,
  "Own ms a pass": figure(ownMs),
  "Copy ms a pass": figure(copyMs),
  "Own ÷ copy": times(ownMs / copyMs),
  "Peak resident MB": figure(peakResidentMB()),
  "MB before the fit": figure(beforeMB),
  Status: status,
  "Estimated gap": exponential(estimateGap(chunks(), chunkCount * rows, model)),
};
const columns = Object.fromEntries(Object.keys(cells).map((name) => [name, (row) => row[name]]));
startTable(`A stream of ${gigabytes} GB, in float32 chunks of ${figure(rows)} × ${cols}`, columns)(cells);
