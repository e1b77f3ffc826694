// Online learning: progressive log loss and events a second, against Vowpal Wabbit and River.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createRandom } from "../generate.js";
import { importLibrary } from "../library.js";
import { inChild, requireModules, runPython } from "../processes.js";
import { figure, printCells, startTable, times } from "../table.js";
import { medianMs } from "../timer.js";

const PEERS = "LOGIT_PYTHON_ONLINE";
const BATCH_ROWS = 1000;
const TIMED = { events: 100_000, fields: 30, size: 0.2, turn: 0 };
const LONE_EVENTS = 20_000;
const classes = [0, 1];

/** Fields of 10 to 100,000 Zipf-distributed ids. Their effects, of this `size`, turn by `turn` right angles in all. */
function clickLog({ events, fields, size, turn, bits = 20 }, seed) {
  const { uniform, normal } = createRandom(seed);
  const cols = 2 ** bits;
  const [early, late] = [0, 1].map(() => new Float64Array(cols).map(() => size * normal()));
  const rows = Array.from({ length: events }, (_, event) => {
    const angle = ((turn * Math.PI) / 2) * (event / events);
    const indices = Array.from({ length: fields }, (_, field) => {
      const id = Math.floor(10 ** ((1 + (4 * field) / (fields - 1)) * uniform()));
      return Math.imul(id * 64 + field, 2654435761) >>> (32 - bits);
    });
    const score = indices.reduce(
      (sum, at) => sum + Math.cos(angle) * early[at] + Math.sin(angle) * late[at],
      -2,
    );
    return { label: Number(uniform() < 1 / (1 + Math.exp(-score))), indices, values: indices.map(() => 1) };
  });
  return { cols, rows };
}

const linesOf = (file) => readFileSync(join(process.env.LOGIT_DATA, file), "utf8").trim().split(/\r?\n/);

function readSparse(file) {
  const rows = linesOf(file).map((line) => {
    const entries = Array.from(line.matchAll(/(\d+):(\S+)/g));
    const [indices, values] = [1, 2].map((part) => entries.map((entry) => Number(entry[part])));
    return { label: Number(Number.parseFloat(line) > 0), indices, values };
  });
  return { cols: 1 + rows.reduce((most, { indices }) => Math.max(most, ...indices), 0), rows };
}

function shuffledSpambase(seed) {
  const { uniform } = createRandom(seed);
  const rows = linesOf("spambase.data").map((line) => {
    const cells = line.split(",").map(Number);
    const label = cells.pop();
    return {
      label,
      indices: [...cells.keys()].filter((at) => cells[at]),
      values: cells.filter(Boolean),
      key: uniform(),
    };
  });
  return { cols: 57, rows: rows.sort((a, b) => a.key - b.key) };
}

const streams = {
  a9a: () => readSparse("a9a"),
  "rcv1, 1,000 rows": () => readSparse("rcv1_small.dat"),
  "Spambase, shuffled": shuffledSpambase,
  "Clicks, drifting": (seed) => clickLog({ events: 100_000, fields: 15, size: 0.3, turn: 1 }, seed),
  "Clicks, effects reversing": (seed) => clickLog({ events: 100_000, fields: 8, size: 0.6, turn: 2 }, seed),
};

function toBatches({ cols, rows }, size) {
  return Array.from({ length: Math.ceil(rows.length / size) }, (_, batch) => {
    const own = rows.slice(batch * size, (batch + 1) * size);
    const indptr = new Int32Array(own.length + 1);
    for (const [row, { indices }] of own.entries()) indptr[row + 1] = indptr[row] + indices.length;
    const indices = Int32Array.from(own.flatMap((row) => row.indices));
    const values = Float64Array.from(own.flatMap((row) => row.values));
    return { X: { rows: own.length, cols, indptr, indices, values }, y: own.map(({ label }) => label) };
  });
}

function askPeers({ rows }, task) {
  const folder = mkdtempSync(join(tmpdir(), "logit-online-"));
  const toLine = ({ label, indices, values }) =>
    `${2 * label - 1} | ${indices.map((index, entry) => `${index}:${values[entry]}`).join(" ")}\n`;
  try {
    writeFileSync(join(folder, "events"), rows.map(toLine).join(""));
    return runPython("online.py", { file: join(folder, "events"), task }, PEERS);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** Microseconds an event. */
export async function measure({ bits, seed }) {
  const { LogisticRegression } = await importLibrary();
  const log = clickLog({ ...TIMED, bits }, seed);
  const [batches, events] = [
    toBatches(log, BATCH_ROWS),
    toBatches({ ...log, rows: log.rows.slice(0, LONE_EVENTS) }, 1),
  ];
  let model;
  const plan = { warmUpMs: 300, budgetMs: 500, leastRounds: 3 };
  const batchMs = await medianMs(() => {
    model = new LogisticRegression();
    for (const { X, y } of batches) model.partialFit(X, y, { classes });
  }, plan);
  const serve = () => {
    for (const { X, y } of events) {
      model.predictProba(X);
      model.partialFit(X, y);
    }
  };
  const loneMs = await medianMs(serve, plan);
  const megabytes = () => {
    globalThis.gc();
    return process.memoryUsage.rss() / 2 ** 20;
  };
  const before = megabytes();
  for (let served = 0; bits === 20 && served < 1e6; served += LONE_EVENTS) serve();
  return {
    batch: (1000 * batchMs) / TIMED.events,
    lone: (1000 * loneMs) / LONE_EVENTS,
    growth: megabytes() - before,
  };
}

export async function run({ seed, oursOnly: ours }) {
  if (!process.env.LOGIT_DATA) throw new Error("LOGIT_DATA must name the folder of real data");
  if (!ours) requireModules(PEERS, ["vowpalwabbit", "river"]);
  const { LogisticRegression } = await importLibrary();
  const columns = ["logit-wasm", ...(ours ? [] : ["Vowpal Wabbit", "Its FTRL"])];
  const printRow = startTable("Progressive log loss, with default options", {
    Stream: ({ name }) => name,
    ...Object.fromEntries(columns.map((column) => [column, (row) => row[column].toFixed(4)])),
  });
  const losses = Object.entries(streams).map(([name, read]) => {
    const stream = read(seed);
    const model = new LogisticRegression();
    let loss = 0;
    for (const [event, { X, y }] of toBatches(stream, 1).entries()) {
      loss += event === 0 ? Math.LN2 : -model.predictLogProba(X).data[y[0]];
      model.partialFit(X, y, { classes });
    }
    return printRow({
      name,
      "logit-wasm": loss / stream.rows.length,
      ...(!ours && askPeers(stream, "loss")),
    });
  });

  const [narrow, wide] = [
    await inChild(import.meta.url, "measure", { bits: 12, seed }, { execArgv: ["--expose-gc"] }),
    await inChild(import.meta.url, "measure", { bits: 20, seed }, { execArgv: ["--expose-gc"] }),
  ];
  const peers = ours ? {} : askPeers(clickLog(TIMED, seed), "speed");
  const speed = printCells("Microseconds for an event of 30 entries", {
    "Predict and learn, 2¹² columns": figure(narrow.lone),
    "The same, 2²⁰": figure(wide.lone),
    "In batches, 2¹²": figure(narrow.batch),
    "In batches, 2²⁰": figure(wide.batch),
    ...Object.fromEntries(
      Object.entries(peers).map(([name, time]) => [name, `${figure(time)} (${times(time / wide.batch)})`]),
    ),
    "MB gained over a million": wide.growth.toFixed(1),
  });
  return { speed, losses };
}
