// Workers on this machine. A new part goes to one that is free, and its later tasks follow it there.

import { Worker } from "node:worker_threads";
import type { ShardResult, ShardTask } from "../../shards/tasks.ts";
import { type FilePart, fileWorker, type WorkerOptions } from "./worker.ts";

export type Task = ShardTask<FilePart>;

export interface Workers {
  run(task: Task): Promise<ShardResult>;
  close(): Promise<unknown>;
}

interface Lane extends Workers {
  /** To start counts as one. */
  taskCount: number;
}

const MOST_HOMES = 2 ** 20;

/** The same for all tasks of one part, once it has a key. */
export function partOf({ shard }: Task): string | undefined {
  return shard?.key === undefined ? undefined : `${shard.session} ${shard.key}`;
}

/** With `worksHere`, the calling thread is one of the workers. The others start at once, since that takes a while. */
export function startPool(options: WorkerOptions, worksHere: boolean): Workers {
  const lanes: Lane[] = worksHere ? [{ run: fileWorker(options), close: async () => {}, taskCount: 0 }] : [];
  const homes = new Map<string | undefined, Lane>();
  const waiting: ((lane: Lane) => void)[] = [];
  let isClosed = false;

  async function runOn(lane: Lane, task: Task): Promise<ShardResult> {
    if (homes.size > MOST_HOMES) homes.clear();
    if (partOf(task)) homes.set(partOf(task), lane);
    lane.taskCount++;
    try {
      return await lane.run(task);
    } finally {
      release(lane);
    }
  }
  function release(lane: Lane): void {
    if (--lane.taskCount === 0 && !isClosed) waiting.shift()?.(lane);
  }
  while (lanes.length < options.workerCount) lanes.push(startThread(options, release));
  return {
    run(task) {
      const lane = homes.get(partOf(task)) ?? lanes.find(({ taskCount }) => taskCount === 0);
      return lane
        ? runOn(lane, task)
        : new Promise((resolve) => waiting.push((own) => resolve(runOn(own, task))));
    },
    close() {
      isClosed = true;
      return Promise.all(lanes.map((lane) => lane.close()));
    },
  };
}

function startThread(workerData: WorkerOptions, onStart: (lane: Lane) => void): Lane {
  const thread = new Worker(new URL("./cli-thread.js", import.meta.url), { workerData, execArgv: [] });
  // Its first message says that it has started. One that fails to gets tasks too, so that the failure shows.
  const pending = new Map<number, (result: ShardResult) => void>([[0, () => onStart(lane)]]);
  let [sent, failure]: [number, ShardResult?] = [0];
  thread.on("message", ({ id, result }) => {
    pending.get(id)?.(result);
    pending.delete(id);
  });
  thread.on("error", ({ message }) => {
    failure = { error: { name: "Error", message: `a worker's thread failed: ${message}` } };
    for (const settle of pending.values()) settle(failure);
  });
  const lane: Lane = {
    taskCount: 1,
    run: (task) =>
      new Promise((resolve) => {
        if (failure) return resolve(failure);
        pending.set(++sent, resolve);
        thread.postMessage({ id: sent, task });
      }),
    close: () => thread.terminate(),
  };
  return lane;
}
