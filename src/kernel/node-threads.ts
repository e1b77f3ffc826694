// Threads in Node, Bun, Deno and Electron's main process.

import { nodeModule } from "../data/node-module.ts";
import { SERVE_SOURCE, type Threads } from "./threads.ts";

/** Where a container sees its CPU quota and then the period, in versions 2 and 1 of Linux's control groups. */
const QUOTA_FILES = [["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]];

export function nodeThreads(): Threads | undefined {
  // Electron's pages and their workers may have the module, but it cannot start a thread there.
  const { type } = (globalThis.process ?? {}) as { type?: string };
  const threads = /renderer|worker/.test(`${type}`) ? undefined : nodeModule("worker_threads");
  return (
    threads && {
      coreCount: () => Math.min(nodeModule("os")?.availableParallelism() ?? 1, coresInQuota()),

      start(workerData) {
        const source = `const { kernel, memory, index } = require("node:worker_threads").workerData;${SERVE_SOURCE}`;
        // The program's own flags and preloads are not for these threads.
        const worker = new threads.Worker(source, { eval: true, workerData, execArgv: [], env: {} });
        // A dead worker only costs speed, unless it held a task, which the task's sweep notices.
        worker.on("error", () => {}).unref();
        return worker;
      },
    }
  );
}

/** Before libuv 1.49, as in Node 20, `availableParallelism` counts the host's cores. Threads past a quota only stall. */
function coresInQuota(): number {
  // Deno would ask the user for permission to read.
  for (const names of "Deno" in globalThis ? [] : QUOTA_FILES) {
    try {
      const texts = names.map((name) => nodeModule("fs")?.readFileSync(`/sys/fs/cgroup/${name}`, "utf8"));
      const [quota, period] = texts.join(" ").split(/\s+/).map(Number);
      if (quota > 0 && period > 0) return Math.max(1, Math.floor(quota / period));
    } catch {
      // There is no such group.
    }
  }
  return Infinity;
}
