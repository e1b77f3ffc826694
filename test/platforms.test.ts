// Platforms that look like Node and are not, and containers. Most are mocks of what their own docs describe.

import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import threads from "node:worker_threads";
import { gzipSync } from "node:zlib";
import { afterEach, beforeAll, beforeEach, describe, expect, it, vi } from "vitest";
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
  ["service-worker", false, []],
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

const versionOne = (quota, group = "cpu") => ({
  [`${group}/cpu.cfs_quota_us`]: `${quota}\n`,
  [`${group}/cpu.cfs_period_us`]: "100000\n",
});
const service = { "/proc/self/cgroup": "0::/system.slice/a.service\n" };
const docker = { "/proc/self/cgroup": "5:cpuset:/other\n4:cpu,cpuacct:/docker/1f\n0::/\n" };

it.each([
  [{ "cpu.max": "250000 100000\n" }, 2],
  [{ "cpu.max": "25000 100000\n" }, 1],
  [{ "cpu.max": "9000000 100000\n" }, 64],
  [{ "cpu.max": "max 100000\n" }, 64],
  [versionOne(400000), 4],
  [versionOne(-1), 64],
  [{}, 64],
  [{ ...service, "system.slice/a.service/cpu.max": "300000 100000\n" }, 3],
  [{ ...service, "system.slice/a.service/cpu.max": "max 100000\n", "system.slice/cpu.max": "4 2\n" }, 2],
  [{ ...service, "system.slice/b.service/cpu.max": "300000 100000\n" }, 64],
  [{ ...docker, ...versionOne(400000) }, 4],
  [{ ...docker, ...versionOne(-1), ...versionOne(500000, "cpu/docker/1f") }, 5],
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

describe.skipIf(process.platform !== "linux" || os.availableParallelism() < 2)("a real process", () => {
  const input = `
    const threads = require("node:worker_threads");
    let started = 0;
    threads.Worker = new Proxy(threads.Worker, {
      construct: (Worker, given) => [new Worker(...given), started++][0],
    });
    const data = new Float32Array(4e6).map((_, at) => Math.sin(at * at));
    const y = new Int32Array(1e5).map((_, row) => (row + (data[row * 40] > 0)) % 3);
    const { LogisticRegression } = require("./dist/index.cjs");
    const { coef } = new LogisticRegression().fit({ data, rows: 1e5, cols: 40 }, y);
    console.log(JSON.stringify({ hasWorkers: started > 0, coef }));`;
  const fitBy = (command, ...args) => JSON.parse(execFileSync(command, args, { input, stdio: "pipe" }));
  let alone;

  beforeAll(() => {
    const { hasWorkers, coef } = fitBy(process.execPath);
    expect(hasWorkers).toBe(true);
    alone = { hasWorkers: false, coef };
  });

  it("starts no worker when it is pinned to one core", () => {
    const [, core] = /Cpus_allowed_list:\s*(\d+)/.exec(fs.readFileSync("/proc/self/status", "utf8"));
    expect(fitBy("taskset", "-c", core, process.execPath)).toEqual(alone);
  });

  it("fits alone where Node's permissions forbid workers and system files", () => {
    const flag = process.allowedNodeEnvironmentFlags.has("--permission")
      ? "--permission"
      : "--experimental-permission";
    expect(fitBy(process.execPath, flag, `--allow-fs-read=${process.cwd()}/*`)).toEqual(alone);
  });

  // In a private mount namespace, an empty folder stands in for the control groups.
  it.skipIf(spawnSync("unshare", ["-Urm", "true"]).status !== 0)("keeps to a container's quota", () => {
    const script =
      'mount -t tmpfs none /sys/fs/cgroup && echo 150000 100000 > /sys/fs/cgroup/cpu.max && exec "$0"';
    expect(fitBy("unshare", "-Urm", "sh", "-c", script, process.execPath)).toEqual(alone);
  });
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
