// Threads in Node, Bun and Deno. getBuiltinModule keeps "node:" imports away from browser bundlers.

import { SERVE_SOURCE, type Threads } from "./threads.ts";

export const nodeThreads: Threads = {
  coreCount: () => globalThis.process.getBuiltinModule("node:os").availableParallelism(),

  start(workerData) {
    const { Worker } = globalThis.process.getBuiltinModule("node:worker_threads");
    const source = `const { kernel, memory, index } = require("node:worker_threads").workerData;${SERVE_SOURCE}`;
    // The program's own flags and preloads are not for these threads.
    const worker = new Worker(source, { eval: true, workerData, execArgv: [], env: {} });
    // A dead worker only costs speed, unless it held a task, which the task's sweep notices.
    worker.on("error", () => {}).unref();
    return worker;
  },
};
