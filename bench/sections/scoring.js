// logit-wasm/predict beside the main entry: a first prediction in a new process, and single records after that.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { importLibrary } from "../library.js";
import { inChild } from "../processes.js";
import { figure, startTable } from "../table.js";
import { median, medianMs, stopwatch } from "../timer.js";

const [PROCESSES, RECORDS, FIELDS] = [15, 2000, 20];

/** Every fourth field is a category, and the others are numbers with some gaps. Parsed, as a server gets them. */
function makeRecords() {
  const cellAt = (row, field) => {
    const draw = (Math.imul(row * FIELDS + field + 1, 0x9e3779b1) >>> 8) % 1000;
    return field % 4 === 0 ? `level ${draw % 6}` : draw < 20 ? null : draw / 7;
  };
  const recordAt = (_, row) =>
    Object.fromEntries(Array.from({ length: FIELDS }, (_, field) => [`field${field}`, cellAt(row, field)]));
  return JSON.parse(JSON.stringify(Array.from({ length: RECORDS }, recordAt)));
}

async function open(entry, json) {
  const { loadModel, LogisticRegression } = await importLibrary(entry);
  return loadModel ? loadModel(json) : LogisticRegression.fromJSON(json);
}

export async function first({ entry, json, record }) {
  const elapsed = stopwatch();
  (await open(entry, json)).predictOne(record);
  return elapsed();
}

/** The floor: what Node itself takes to import a module. */
export async function importEmpty({ folder }) {
  const elapsed = stopwatch();
  await importLibrary("empty", folder);
  return elapsed();
}

async function timeEmptyImport() {
  const folder = mkdtempSync(join(tmpdir(), "logit-empty-"));
  writeFileSync(join(folder, "package.json"), '{ "type": "module" }');
  writeFileSync(join(folder, "empty.js"), "export {};");
  try {
    return await medianOfProcesses("importEmpty", { folder });
  } finally {
    rmSync(folder, { recursive: true });
  }
}

async function medianOfProcesses(name, input) {
  const times = [];
  while (times.length < PROCESSES) times.push(await inChild(import.meta.url, name, input));
  return median(times);
}

export async function later({ entry, json }) {
  const [model, records] = [await open(entry, json), makeRecords()];
  return (1000 * (await medianMs(() => records.map((record) => model.predictOne(record))))) / RECORDS;
}

export async function run() {
  const { LogisticRegression } = await importLibrary();
  const records = makeRecords();
  const labels = records.map(({ field1, field2 }) => field1 > field2);
  const json = JSON.stringify(new LogisticRegression().fit(records, labels));
  const printRow = startTable(`Records of ${FIELDS} fields, by a model of ${json.length} bytes`, {
    Entry: ({ entry }) => entry,
    "Import, load and a first prediction, ms": ({ firstMs }) => figure(firstMs),
    "predictOne µs": ({ microseconds }) => (microseconds ? figure(microseconds) : ""),
  });
  const results = [printRow({ entry: "an empty module", firstMs: await timeEmptyImport() })];
  for (const entry of ["predict", "index"]) {
    const firstMs = await medianOfProcesses("first", { entry, json, record: records[0] });
    const microseconds = await inChild(import.meta.url, "later", { entry, json });
    results.push(printRow({ entry, firstMs, microseconds }));
  }
  return results;
}
