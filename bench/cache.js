// A case lives in one folder that both languages read: meta.json, raw little-endian arrays, and results.
import { createHash } from "node:crypto";
import {
  closeSync,
  existsSync,
  mkdirSync,
  openSync,
  readFileSync,
  readSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { cases } from "./cases.js";
import { arrayTypes, forms, generate } from "./generate.js";
import { runPython } from "./processes.js";
import { objective } from "./referee.js";

export const defaultSeed = 1;

const readJson = (path) => (existsSync(path) ? JSON.parse(readFileSync(path, "utf8")) : undefined);

/** A place in the cache, named after its inputs. A change to a law or a reader needs an empty cache. */
export function cachePath(name, ...inputs) {
  const root = process.env.LOGIT_CACHE ?? join(tmpdir(), "logit-wasm-bench");
  mkdirSync(root, { recursive: true });
  return join(
    root,
    `${name}-${createHash("sha256").update(JSON.stringify(inputs)).digest("hex").slice(0, 10)}`,
  );
}

export function realFile(file) {
  const path = join(process.env.LOGIT_DATA ?? "", file);
  if (!existsSync(path)) throw new Error(`Set LOGIT_DATA to a folder that holds ${file}`);
  return path;
}

function writeGenerated(folder, spec, seed) {
  const { X, y, fitOptions } = generate(spec, seed);
  const { data, values, indices, indptr, rows, cols } = X;
  for (const [name, array] of Object.entries({ X: data ?? values, indices, indptr, y, ...fitOptions })) {
    if (array) writeFileSync(join(folder, `${name}.bin`), array);
  }
  return { rows, cols, classes: spec.classes ?? 2, sparse: !data, lines: Object.keys(fitOptions) };
}

/** Writes the case's data unless it is cached. */
export function prepareCase(name, seed = defaultSeed) {
  const spec = cases[name];
  if (!spec) throw new RangeError(`case: expected one of ${Object.keys(cases).join(", ")}, got ${name}`);
  const folder = cachePath(name, spec, spec.file ? 0 : seed);
  // meta.json is written last, so that an interrupted run leaves no valid case.
  const meta = remember(folder, "meta", true, () => {
    mkdirSync(folder, { recursive: true });
    const shape = spec.file
      ? runPython("datasets.py", { folder, spec, path: realFile(spec.file) })
      : writeGenerated(folder, spec, seed);
    return { ...shape, spec, options: spec.options ?? {} };
  });
  return { folder, meta };
}

/** Saves a result beside its case, or with `reuse` returns the saved one, marked as such. */
export function remember(folder, key, reuse, measure) {
  const path = join(folder, `${key}.json`);
  const saved = reuse && readJson(path);
  if (saved) return { ...saved, reused: true };
  const result = measure();
  writeFileSync(path, JSON.stringify(result));
  return result;
}

// Reads in place: a temporary copy would count towards peak memory.
function readArray(folder, name, Type) {
  const path = join(folder, `${name}.bin`);
  const bytes = new Uint8Array(statSync(path).size);
  const descriptor = openSync(path);
  for (let at = 0; at < bytes.length; ) at += readSync(descriptor, bytes, at, bytes.length - at);
  closeSync(descriptor);
  return new Type(bytes.buffer);
}

/** For `new LogisticRegression(options).fit(X, y, fitOptions)`. `matrix` is X as flat or sparse arrays. */
export function loadCase(name, seed) {
  const { folder, meta } = prepareCase(name, seed);
  const { rows, cols, options, spec, lines } = meta;
  const integers = (array) => readArray(folder, array, Int32Array);
  const values = readArray(folder, "X", arrayTypes[spec.dtype]);
  const matrix = meta.sparse
    ? { values, indices: integers("indices"), indptr: integers("indptr"), rows, cols }
    : { data: values, rows, cols };
  const fitOptions = Object.fromEntries(lines.map((line) => [line, readArray(folder, line, Float64Array)]));
  return { X: spec.form ? forms[spec.form](matrix) : matrix, matrix, y: integers("y"), options, fitOptions };
}

/** The least objective, at the case's own C or at the one given. Python finds it once. */
export function optimumOf(name, seed, C) {
  const { folder, meta } = prepareCase(name, seed);
  const options = C === undefined ? meta.options : { ...meta.options, C };
  return remember(folder, `optimum${C ?? ""}`, true, () => {
    const { value, ...model } = runPython("optimum.py", { folder, options });
    // Our fits are judged in JavaScript and the peers' in Python, so the two must agree.
    const own = objective({ ...loadCase(name, seed), options }, model);
    if (!(Math.abs(own / value - 1) < 1e-10))
      throw new Error(`${name}: the referees give ${own} and ${value}`);
    return { value };
  }).value;
}

/** How far a model's objective lies above the optimum, as a share of it. */
export function gapOf(name, seed, model, C) {
  const problem = loadCase(name, seed);
  const options = C === undefined ? problem.options : { ...problem.options, C };
  return objective({ ...problem, options }, model) / optimumOf(name, seed, C) - 1;
}
