// The real packages, which `npm ci --prefix test/adapters` installs, and the real data.

import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { dataFolder } from "../support/reference.ts";

export const isInstalled = existsSync(new URL("node_modules/.package-lock.json", import.meta.url));
export const hasData = Boolean(dataFolder);

/** A package, or an empty object where its tests are skipped. */
export const original = (name) => (isInstalled ? createRequire(import.meta.url)(name) : {});

/** A suite's title, which says why it is skipped. */
export const titled = (title) => (isInstalled ? title : `${title} (needs npm ci --prefix test/adapters)`);

export function readTable(file, separator = ",") {
  const lines = readFileSync(join(dataFolder, file), "utf8").trim().split(/\r?\n/);
  return lines.map((line) => line.split(separator));
}

export const throughJSON = (value) => JSON.parse(JSON.stringify(value));

/** Wraps as Vue's `reactive` does: deeply, but for frozen objects and typed arrays. */
export function reactive(value) {
  if (typeof value !== "object" || !Object.isExtensible(value) || ArrayBuffer.isView(value)) return value;
  return new Proxy(value, { get: (...access) => reactive(Reflect.get(...access)) });
}

export const toRows = ({ data, rows, cols }) =>
  Array.from({ length: rows }, (_, row) => Array.from(data.subarray(row * cols, (row + 1) * cols)));
