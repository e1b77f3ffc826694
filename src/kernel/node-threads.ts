// Threads in Node, Bun, Deno and Electron's main process.

import { nodeModule } from "../data/node-module.ts";
import { SERVE_SOURCE, type Threads } from "./threads.ts";

/** Versions 2 and 1 of Linux's control groups: the process's group, the mount, and the files of quota and period. */
const HIERARCHIES = [
  [/^0::(.*)/m, "", ["cpu.max"]],
  [/[:,]cpu(?:,[^:]*)?:(.*)/, "/cpu", ["cpu.cfs_quota_us", "cpu.cfs_period_us"]],
] as const;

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
  if ("Deno" in globalThis) return Infinity;
  const groups = readOrNothing("/proc/self/cgroup");
  let cores = Infinity;
  for (const [line, mount, files] of HIERARCHIES) {
    // Each group above the process's own limits it too. A container sees its own group at the top.
    for (const path = (line.exec(groups)?.[1] ?? "").split("/"); path.length > 0; path.pop()) {
      const texts = files.map((file) => readOrNothing(`/sys/fs/cgroup${mount}${path.join("/")}/${file}`));
      const [quota, period] = texts.join(" ").split(/\s+/).map(Number);
      if (quota > 0 && period > 0) cores = Math.min(cores, Math.floor(quota / period) || 1);
    }
  }
  return cores;
}

function readOrNothing(path: string): string {
  try {
    return nodeModule("fs")?.readFileSync(path, "utf8") ?? "";
  } catch {
    return "";
  }
}
