// Usage: node bench/native/memory.js [repeat] [idle] [huge]. The last needs about 14 GB of memory.
import { runNode } from "./processes.js";
import { exponential, figure, startTable } from "./table.js";

const small = { rows: 1_000, cols: 20 };
const large = { rows: 500_000, cols: 100 };
const measure = (request) => runNode("memory-probes.js", request);

function printSamples(probe, shape, checkpoints, unit) {
  const columns = checkpoints.map((at, index) => [`${at} ${unit}`, ({ samples }) => figure(samples[index])]);
  const title = `Resident MB beyond the data, ${figure(shape.rows)} × ${shape.cols} float32: ${probe}`;
  const printRow = startTable(title, {
    ...Object.fromEntries(columns),
    Peak: ({ peakMB }) => figure(peakMB),
  });
  printRow(measure({ probe, ...shape, checkpoints }));
}

const sections = {
  repeat() {
    printSamples("repeat", small, [1, 100, 1_000, 2_500, 5_000, 10_000], "fits");
    printSamples("repeat", large, [1, 5, 10, 25, 50], "fits");
  },

  idle: () => printSamples("idle", large, [0, 0.5, 1, 2, 5, 10, 20], "s"),

  huge() {
    const printRow = startTable("A first fit of 100 float32 columns, past 2 GB and 4 GB", {
      GB: ({ gigabytes }) => gigabytes,
      ms: ({ ms }) => figure(ms),
      "ms a GB": ({ ms, gigabytes }) => figure(ms / gigabytes),
      Passes: ({ passes }) => Number(passes.toFixed(1)),
      "Peak MB beyond the data": ({ peakMB }) => figure(peakMB),
      Status: ({ status }) => status,
      "Estimated gap": ({ gap }) => exponential(gap ?? Number.NaN),
    });
    for (const gigabytes of [0.75, 3, 6]) {
      const shape = { rows: (gigabytes * 1e9) / (100 * Float32Array.BYTES_PER_ELEMENT), cols: 100 };
      printRow({ gigabytes, ...measure({ probe: "once", ...shape }) });
    }
  },
};

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(sections);
const unknown = names.find((name) => !Object.hasOwn(sections, name));
if (unknown) throw new RangeError(`Expected one of ${Object.keys(sections).join(", ")}, got ${unknown}`);
for (const name of names) sections[name]();
