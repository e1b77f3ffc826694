// Platforms that look like Node and are not, and containers. Each is a mock of what its own docs describe.

import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import threads from "node:worker_threads";
import { gzipSync } from "node:zlib";
import { afterEach, beforeEach, expect, it, vi } from "vitest";
import { coreCount, WorkerPool } from "../src/kernel/workers.ts";
import { readTable } from "../src/table/index.ts";
import { makeData } from "./support/generate.ts";

let started;

/** A worker that does no work, and notes its kind. */
const idle = (kind) =>
  class {
    constructor() {
      started.push(kind);
    }
    on = () => this;
    unref() {}
    postMessage() {}
  };

beforeEach(() => {
  started = [];
  vi.spyOn(threads, "Worker").mockImplementation(idle("node"));
});

afterEach(() => {
  delete process.type;
  vi.unstubAllGlobals();
  vi.restoreAllMocks();
});

it("fits on one thread, and reads gzip, where getBuiltinModule throws", async () => {
  const { X, y } = makeData({ rows: 30_000, cols: 40, classes: 3 });
  async function coefficients() {
    vi.resetModules();
    const { LogisticRegression } = await import("../src/index.ts");
    return new LogisticRegression({ threads: 2 }).fit(X, y).coef;
  }
  const expected = await coefficients();
  expect(started.splice(0)).toEqual(["node"]);
  vi.spyOn(process, "getBuiltinModule").mockImplementation(() => {
    throw new Error("A Node.js API is used which is not supported in the Edge Runtime");
  });
  expect(await coefficients()).toEqual(expected);
  expect(started).toEqual([]);
  expect((await readTable(new Blob([gzipSync("x,y\n1,a\n2,b\n")]))).split("y").y).toEqual(["a", "b"]);
});

it.each([
  ["browser", false, ["node"]],
  ["utility", false, ["node"]],
  ["renderer", true, ["web"]],
  ["worker", true, ["web"]],
  ["renderer", false, []],
])("in Electron's process type %s, isolated: %s, starts %j", (type, isIsolated, expected) => {
  process.type = type;
  vi.stubGlobal("crossOriginIsolated", isIsolated);
  vi.stubGlobal("Worker", idle("web"));
  new WorkerPool(new WebAssembly.Memory({ initial: 1, maximum: 1, shared: true })).growTo(1);
  expect(started).toEqual(expected);
});

function inContainer(files) {
  vi.spyOn(os, "availableParallelism").mockReturnValue(64);
  return vi
    .spyOn(fs, "readFileSync")
    .mockImplementation((path) => files[path.replace("/sys/fs/cgroup/", "")] ?? fs.statSync(""));
}

const versionOne = (quota) => ({ "cpu/cpu.cfs_quota_us": `${quota}\n`, "cpu/cpu.cfs_period_us": "100000\n" });

it.each([
  [{ "cpu.max": "250000 100000\n" }, 2],
  [{ "cpu.max": "25000 100000\n" }, 1],
  [{ "cpu.max": "9000000 100000\n" }, 64],
  [{ "cpu.max": "max 100000\n" }, 64],
  [versionOne(400000), 4],
  [versionOne(-1), 64],
  [{}, 64],
])("counts the cores of a host of 64 with %j as %i", (files, expected) => {
  inContainer(files);
  expect(coreCount()).toBe(expected);
});

it("reads no file in Deno, which would ask for permission", () => {
  vi.stubGlobal("Deno", {});
  const read = inContainer({});
  coreCount();
  expect(read).not.toHaveBeenCalled();
});

it.skipIf(process.platform !== "linux" || process.arch !== "x64")(
  "names the flag that lets a fit run under ulimit -v",
  () => {
    const input =
      'console.log(new (require("logit-wasm").LogisticRegression)().fit([[0], [1]], [0, 1]).classes)';
    const run = (...flags) =>
      spawnSync("sh", ["-c", 'ulimit -v 8000000; exec "$@"', "sh", process.execPath, ...flags], {
        input,
        encoding: "utf8",
      });
    const [flag] = /--[\w-]+/.exec(/^RangeError: logit-wasm.*/m.exec(run().stderr)[0]);
    expect(run(flag).stdout).toBe("[ 0, 1 ]\n");
  },
);
