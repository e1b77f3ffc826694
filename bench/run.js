// Times one thread on float32 rows. Usage: npm run bench -- [--rows 500000] [--rounds 5] [--skip-peers]

import { cpus } from "node:os";
import { parseArgs } from "node:util";
import { Bench } from "tinybench";
import { readLoop } from "./ceiling.js";
import { makeData } from "./data.js";
import { ourCases } from "./ours.js";
import { plainPass } from "./plain.js";

const COLUMNS = 100;
const ROW_BYTES = COLUMNS * Float32Array.BYTES_PER_ELEMENT;

const { values: flags } = parseArgs({
  options: {
    rows: { type: "string", default: "500000" },
    rounds: { type: "string", default: "5" },
    "skip-peers": { type: "boolean", default: false },
  },
});

function count(flag) {
  const value = Number(flags[flag]);
  if (Number.isInteger(value) && value > 0) return value;
  throw new RangeError(`--${flag}: expected a whole number above 0, got ${flags[flag]}`);
}

/** Each case's median milliseconds. The cases take turns, so that a slow spell of the machine slows them all. */
async function measure(cases, rounds) {
  const medians = cases.map(() => []);
  for (let round = 0; round < rounds; round++) {
    const bench = new Bench({
      time: 200,
      iterations: 3,
      warmup: round === 0,
      warmupIterations: 2,
      throws: true,
    });
    for (const { name, run, isAsync = false } of cases) bench.add(name, run, { async: isAsync });
    for (const [index, task] of (await bench.run()).entries()) medians[index].push(task.result.latency.p50);
  }
  return new Map(cases.map((timed, index) => [timed, medians[index].sort((a, b) => a - b)[rounds >> 1]]));
}

async function peerCases(data) {
  const { mlLogisticRegression, tensorFlow } = await import("./peers.js");
  return [mlLogisticRegression(data), ...(await tensorFlow(data))];
}

function printLine(name, ...cells) {
  console.log(name.padEnd(52) + cells.map((cell) => String(cell).padStart(11)).join(""));
}

function printTimes(times) {
  for (const [{ name, rows }, milliseconds] of times) {
    const millionRows = rows / milliseconds / 1e3;
    printLine(
      name,
      rows,
      milliseconds.toFixed(2),
      ((millionRows * ROW_BYTES) / 1e3).toPrecision(3),
      millionRows.toPrecision(3),
    );
  }
}

const [rows, rounds] = [count("rows"), count("rounds")];
console.log(`${rows} × ${COLUMNS} float32, one thread, Node ${process.version}, ${cpus()[0]?.model}\n`);
const data = makeData(rows, COLUMNS);
const ceiling = readLoop(data);
const ours = ourCases(data);

printLine("", "rows", "ms", "GB/s", "M rows/s");
const times = await measure([ceiling, ...Object.values(ours)], rounds);
printTimes(times);
printTimes(await measure([plainPass(data), ...(flags["skip-peers"] ? [] : await peerCases(data))], 1));

const share = times.get(ceiling) / times.get(ours.pass);
const inPasses = (timed) => (times.get(timed) / times.get(ours.pass)).toFixed(2);
console.log(
  `\nA gradient pass reads at ${(100 * share).toFixed(0)}% of the read-only rate (target: at least 50%).`,
);
console.log(
  `A batch-32 epoch costs ${inPasses(ours.epoch)} passes in order, ${inPasses(ours.shuffledEpoch)} shuffled (target: at most 1.3).`,
);
console.log(
  `With the loss that a fit evaluates after it, a shuffled epoch costs ${inPasses(ours.epochWithLoss)} passes.`,
);
