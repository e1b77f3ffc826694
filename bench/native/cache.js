// A case lives in one folder that both languages read: meta.json and raw little-endian arrays.
import { closeSync, existsSync, openSync, readFileSync, readSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { cases } from "./cases.js";
import { runPython } from "./processes.js";

export const defaultSeed = 1;
const arrayTypes = { float32: Float32Array, float64: Float64Array };

const readJson = (path) => (existsSync(path) ? JSON.parse(readFileSync(path, "utf8")) : undefined);

/** Writes the case and its optimum unless they are cached. */
export function prepareCase(name, seed = defaultSeed) {
  const spec = cases[name];
  if (!spec) throw new RangeError(`case: expected one of ${Object.keys(cases).join(", ")}, got ${name}`);
  const folder = join(tmpdir(), "logit-wasm-race", `${name}-${seed}`);
  const meta = readJson(join(folder, "meta.json"));
  if (isDeepStrictEqual(meta?.spec, spec)) return { folder, meta };
  const file = spec.file && join(process.env.LOGIT_DATA ?? "", spec.file);
  if (file && !existsSync(file)) throw new Error(`${name}: set LOGIT_DATA to a folder holding ${spec.file}`);
  return { folder, meta: runPython("prepare.py", { folder, spec, seed, file }) };
}

/** Saves a peer's result beside its case, or with `reuse` returns the saved one, marked as such. */
export function remember(folder, key, reuse, measure) {
  const path = join(folder, `${key}.json`);
  const saved = reuse && readJson(path);
  if (saved) return { ...saved, reused: true };
  const result = measure();
  writeFileSync(path, JSON.stringify(result, null, 1));
  return result;
}

// Reads in place: a temporary copy would count towards peak memory.
function readArray(path, Type) {
  const bytes = new Uint8Array(statSync(path).size);
  const descriptor = openSync(path);
  for (let at = 0; at < bytes.length; ) at += readSync(descriptor, bytes, at, bytes.length - at);
  closeSync(descriptor);
  return new Type(bytes.buffer);
}

/** Returns `{ X, y, options, optimum }`, ready for `new LogisticRegression(options).fit(X, y)`. */
export function loadCase(name, seed = defaultSeed) {
  const { folder, meta } = prepareCase(name, seed);
  const { rows, cols, options, optimum } = meta;
  const read = (array, Type = Int32Array) => readArray(join(folder, `${array}.bin`), Type);
  const values = read("X", arrayTypes[meta.spec.dtype]);
  const X = meta.sparse
    ? { values, indices: read("indices"), indptr: read("indptr"), rows, cols }
    : { data: values, rows, cols };
  return { X, y: read("y"), options, optimum };
}
