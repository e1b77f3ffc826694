// The program of each of the command's threads.

import { createRequire } from "node:module";
import { parentPort, workerData } from "node:worker_threads";
import { fileWorker } from "./worker.ts";

process.getBuiltinModule ??= createRequire(import.meta.url);
const work = fileWorker(workerData);
parentPort?.on("message", async ({ id, task }) => parentPort?.postMessage({ id, result: await work(task) }));
parentPort?.postMessage({ id: 0 });
