// `logit worker`: takes tasks from Redis, and runs them on all cores.

import { randomUUID } from "node:crypto";
import { realpathSync, statSync } from "node:fs";
import type { Job } from "bullmq";
import { checkInteger } from "../../data/checks.ts";
import { coreCount } from "../../kernel/workers.ts";
import { inFile } from "../errors.ts";
import { warn } from "../output.ts";
import { startPool, type Task } from "./pool.ts";
import { connect, JOB_OPTIONS, pack, SHARED_QUEUE, type TaskData, unpack } from "./redis.ts";

export interface WorkerFlags {
  queue: string;
  root: string;
  threads?: number;
}

export async function serve({ queue, root: given, threads = coreCount() }: WorkerFlags): Promise<void> {
  const workerCount = Math.min(checkInteger("threads", threads, 1), coreCount());
  const root = realFolder(given);
  const redis = await connect(queue);
  // This thread stays free, to renew its jobs' locks.
  const pool = startPool({ root, workerCount }, false);
  const home = `logit-worker-${randomUUID()}`;

  async function run({ name, data: { task, replyTo } }: Job<TaskData>): Promise<void> {
    if (!/^logit-results-[\w-]+$/.test(replyTo)) throw new Error("the job is no task");
    const results = redis.queue(replyTo);
    const isAwaited = async (): Promise<boolean> => (await results.getWorkersCount()) > 0;
    try {
      if (!(await isAwaited())) return;
      const result = pack(await pool.run(unpack(task) as Task));
      if (await isAwaited()) await results.add(name, { result, home }, JOB_OPTIONS);
    } finally {
      await results.close();
    }
  }
  // Its own queue must be served before any result names it.
  await redis.serve(home, 2 * workerCount, run).waitUntilReady();
  await redis.serve(SHARED_QUEUE, workerCount, run).waitUntilReady();
  warn(`Working for ${redis.address}, on the files under ${root}.`);
}

function realFolder(path: string): string {
  try {
    if (!statSync(path).isDirectory()) throw new Error("expected a folder");
    return realpathSync.native(path);
  } catch (error) {
    throw inFile(`--root ${path}`, error);
  }
}
