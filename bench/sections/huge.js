// First fits past 2 GB and 4 GB, each in a new process.
import { uniformCase } from "../cases.js";
import { inChild } from "../processes.js";
import { estimateGap } from "../referee.js";
import { exponential, figure, startTable } from "../table.js";
import { timeOnce } from "../timer.js";
import { setUp } from "./memory.js";

const COLS = 100;

export async function measure(gigabytes) {
  const rows = (gigabytes * 1e9) / (COLS * Float32Array.BYTES_PER_ELEMENT);
  const { X, y, train, peakMB } = await setUp(uniformCase(rows, COLS));
  const { ms, result: model } = await timeOnce(train);
  const { passes, status } = model.report;
  return { gigabytes, ms, passes, status, peak: peakMB(), gap: estimateGap([{ X, y }], rows, model) };
}

export async function run() {
  const printRow = startTable(`A first fit of ${COLS} float32 columns`, {
    GB: ({ gigabytes }) => gigabytes,
    ms: ({ ms }) => figure(ms),
    "ms a GB": ({ ms, gigabytes }) => figure(ms / gigabytes),
    Passes: ({ passes }) => Number(passes.toFixed(1)),
    "Peak MB beyond the data": ({ peak }) => peak,
    Status: ({ status }) => status,
    "Estimated gap": ({ gap }) => exponential(gap),
  });
  for (const gigabytes of [0.75, 3, 6]) printRow(await inChild(import.meta.url, "measure", gigabytes));
}
