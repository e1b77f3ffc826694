// Mixed fits, aborts and errors in one process. Fails if its memory or its threads grow.

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { uniformCase } from "../cases.js";
import { forms, generate } from "../generate.js";
import { importLibrary } from "../library.js";
import { startTable } from "../table.js";
import { pause, stopwatch } from "../timer.js";

const { LogisticRegression, LogisticRegressionCV, regularizationPath, rocAuc, summarize } =
  await importLibrary();

const SAMPLES = 20;
/** How far the last quarter's least reading may lie above the second's. The first quarter warms up. */
const SLACK = { residentMB: 48, heapMB: 3, buffersMB: 3, workers: 0, threads: 0 };

const times = (length, make) => Array.from({ length }, (_, index) => make(index));

function makeTable(rows, cols, classes) {
  const { X: flat, y: labels } = generate({ ...uniformCase(rows, cols), classes });
  const [X, y, { data }] = [forms["number[][]"](flat), Array.from(labels), flat];
  const indices = Int32Array.from(data, (_, entry) => (entry * 7919) % (50 * cols));
  const indptr = times(rows + 1, (row) => row * cols);
  const records = X.map(([a, b], row) => ({ a, b: row % 9 ? b : null, shop: `shop ${row % 200}` }));
  return {
    X,
    y,
    kinds: [X, flat, { values: data, indices, indptr, rows, cols: 50 * cols }, records],
  };
}

const tables = [makeTable(600, 5, 2), makeTable(3000, 12, 4), makeTable(20_000, 30, 2)];
// Larger than the memory that the kernel keeps, so that it is dropped and made again, with its workers.
const large = generate(uniformCase(200_000, 100));

const create = (options) => new LogisticRegression(options);
const fail = () => assert.fail("on purpose");

function abortMidway(start) {
  const controller = new AbortController();
  const model = create({ solver: "sgd", tol: 0, onProgress: () => controller.abort() });
  return assert.rejects(start(model, { signal: controller.signal }), { name: "AbortError" });
}

function* breakMidway(chunk) {
  yield chunk;
  fail();
}

const JOBS = [
  (X, y) => LogisticRegression.fromJSON(JSON.stringify(create().fit(X, y))).predict(X),
  (X, y) => rocAuc(y, create({ l1Ratio: 1, C: 0.1 }).fit(X, y).predictProba(X)),
  (X, y) => create({ solver: "sgd", optimizer: "adam", epochs: 3, tol: 0 }).fit(X, y),
  (X, y) => Promise.all([create().fitAsync(X, y), create({ classWeight: "balanced" }).fitAsync(X, y)]),
  (X, y) => create().fitStream(() => times(2, () => ({ X, y }))),
  (X, y) => create().partialFit(X, y).partialFit(X, y),
  (X, y) => new LogisticRegressionCV({ Cs: [0.01, 1], folds: 2 }).fit(X, y),
  (X, y) => regularizationPath(X, y, { Cs: [0.01, 1] }),
  (_, y, X) => String(summarize(create({ C: Infinity }).fit(X, y), X, y)),
  (X, y) => abortMidway((model, options) => model.fitAsync(X, y, options)),
  (X, y) => abortMidway((model, options) => model.fitStream(() => [{ X, y }], options)),
  (X, y) =>
    assert.rejects(
      create().fitStream(() => breakMidway({ X, y })),
      /on purpose/,
    ),
  (X, y) => assert.throws(() => create({ solver: "sgd", onProgress: fail }).fit(X, y), /on purpose/),
  (_, y, X) => assert.throws(() => create().fit(X.with(-1, X[0].with(0, Number.NaN)), y), /got NaN/),
];

let workers = 0;
process.on("worker", (worker) => {
  workers++;
  worker.on("exit", () => workers--);
});

async function measure() {
  // Buffers are freed in the background, after the collection that found them.
  globalThis.gc();
  await pause(50);
  globalThis.gc();
  const { rss, heapUsed, arrayBuffers } = process.memoryUsage();
  const [residentMB, heapMB, buffersMB] = [rss, heapUsed, arrayBuffers].map((bytes) => bytes / 2 ** 20);
  const threads = process.platform === "linux" ? readdirSync("/proc/self/task").length : 0;
  return { residentMB, heapMB, buffersMB, workers, threads };
}

export async function run({ minutes }) {
  const columns = ["seconds", "jobs", ...Object.keys(SLACK)].map((name) => [
    name,
    (row) => +row[name].toFixed(1),
  ]);
  const printRow = startTable(`${minutes} minutes of mixed work`, Object.fromEntries(columns));
  const elapsed = stopwatch();
  const seconds = () => elapsed() / 1000;
  const samples = [];
  for (let count = 0; samples.length < SAMPLES; ) {
    create().fit(large.X, large.y);
    do {
      const { X, y, kinds } = tables[count % tables.length];
      await JOBS[count % JOBS.length](kinds[Math.floor(count++ / JOBS.length) % kinds.length], y, X);
      // Timers must run, as they do in a server.
      await new Promise(setImmediate);
    } while (seconds() < (60 * minutes * (samples.length + 1)) / SAMPLES);
    samples.push(printRow({ seconds: seconds(), jobs: count, ...(await measure()) }));
  }

  // A leak lifts the floor. Peaks depend on when the kernel's memory was last collected.
  const floorOf = (quarter, name) =>
    Math.min(
      ...samples.slice((quarter * SAMPLES) / 4, ((quarter + 1) * SAMPLES) / 4).map((one) => one[name]),
    );
  const grown = Object.keys(SLACK).filter((name) => floorOf(3, name) > floorOf(1, name) + SLACK[name]);
  console.log(grown.length > 0 ? `Grew: ${grown.join(", ")}` : "Flat.");
  process.exitCode = Number(grown.length > 0);
  return samples;
}
