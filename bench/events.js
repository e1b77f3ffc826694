// Streams of labelled events for the online sections, as sparse rows, and as a file for the peers.
import { appendFileSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createRandom } from "./generate.js";
import { requireModules, runPython } from "./processes.js";

const PEERS = "LOGIT_PYTHON_ONLINE";

/** Fields of 10 to 100,000 Zipf-distributed ids. Their effects, of this `size`, turn by `turn` right angles in all. */
export function clickLog({ events, fields, size, turn, bits = 20 }, seed) {
  const { uniform, normal } = createRandom(seed);
  const cols = 2 ** bits;
  const [early, late] = [0, 1].map(() => new Float64Array(cols).map(() => size * normal()));
  const indices = new Int32Array(events * fields);
  const y = Array.from({ length: events }, (_, event) => {
    const angle = ((turn * Math.PI) / 2) * (event / events);
    const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
    let score = -2;
    for (let field = 0; field < fields; field++) {
      const id = Math.floor(10 ** ((1 + (4 * field) / (fields - 1)) * uniform()));
      const column = Math.imul(id * 64 + field, 2654435761) >>> (32 - bits);
      indices[event * fields + field] = column;
      score += cos * early[column] + sin * late[column];
    }
    return Number(uniform() < 1 / (1 + Math.exp(-score)));
  });
  const indptr = new Int32Array(events + 1).map((_, row) => row * fields);
  return { cols, indptr, indices, values: new Float64Array(indices.length).fill(1), y };
}

/** `parse` turns a line into `{ label, indices, values }`. With a seed, the rows are shuffled. */
export function readEvents(file, parse, { skip = 0, seed } = {}) {
  const lines = readFileSync(join(process.env.LOGIT_DATA, file), "utf8").trim().split(/\r?\n/);
  const { uniform } = createRandom(seed ?? 1);
  const rows = lines.slice(skip).map((line) => ({ ...parse(line), key: seed ? uniform() : 0 }));
  rows.sort((a, b) => a.key - b.key);
  const indptr = new Int32Array(rows.length + 1);
  for (const [row, { indices }] of rows.entries()) indptr[row + 1] = indptr[row] + indices.length;
  const indices = Int32Array.from(rows.flatMap((row) => row.indices));
  const values = Float64Array.from(rows.flatMap((row) => row.values));
  const cols = 1 + indices.reduce((most, index) => Math.max(most, index));
  return { cols, indptr, indices, values, y: rows.map(({ label }) => Number(label)) };
}

export function toBatches({ cols, indptr, indices, values, y }, size, count = y.length) {
  return Array.from({ length: Math.ceil(count / size) }, (_, batch) => {
    const [first, end] = [batch * size, Math.min(count, (batch + 1) * size)];
    const X = {
      rows: end - first,
      cols,
      indptr: indptr.slice(first, end + 1).map((start) => start - indptr[first]),
      indices: indices.slice(indptr[first], indptr[end]),
      values: values.slice(indptr[first], indptr[end]),
    };
    return { X, y: y.slice(first, end) };
  });
}

/** Gives `use` a function that runs a task of python/online.py on these events. */
export async function withPeers({ indptr, indices, values, y }, use) {
  requireModules(PEERS, ["vowpalwabbit", "river"]);
  const folder = mkdtempSync(join(tmpdir(), "logit-online-"));
  const file = join(folder, "events");
  try {
    let text = "";
    for (const [row, label] of y.entries()) {
      text += `${2 * label - 1} |`;
      for (let at = indptr[row]; at < indptr[row + 1]; at++) text += ` ${indices[at]}:${values[at]}`;
      text += "\n";
      if (text.length < 2 ** 16 && row < y.length - 1) continue;
      appendFileSync(file, text);
      text = "";
    }
    return await use((task) => runPython("online.py", { file, task }, PEERS));
  } finally {
    rmSync(folder, { recursive: true });
  }
}
