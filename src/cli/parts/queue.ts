// Workers on other machines. A new part goes to whichever takes it, and its later tasks to that worker's own
// queue. BullMQ hands on a job whose worker stalls. Here, a task is sent again if its queue has lost it or has no worker.

import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { Queue } from "bullmq";
import type { ShardResult } from "../../shards/tasks.ts";
import { warn } from "../output.ts";
import { partOf, type Task, type Workers } from "./pool.ts";
import { connect, JOB_OPTIONS, pack, type ResultData, SHARED_QUEUE, unpack } from "./redis.ts";

const WATCH_MILLISECONDS = 500;
const MOST_SENDS = 8;
/** For clearing up, since Redis may be down. */
const CLOSING_MILLISECONDS = 5000;

interface Pending {
  task: Task;
  queue: string;
  sends: number;
  /** Whether its queue was empty at the last look. Its result may only be on the way. */
  isMissed?: boolean;
  settle(result: ShardResult): void;
}

export async function openQueue(url: string): Promise<Workers> {
  const redis = await connect(url);
  const replyTo = `logit-results-${randomUUID()}`;
  const [pending, homes, queues] = [
    new Map<string, Pending>(),
    new Map<string | undefined, string>(),
    new Map<string, Queue>(),
  ];
  const queueOf = (name: string): Queue =>
    queues.get(name) ?? (queues.set(name, redis.queue(name)).get(name) as Queue);
  let [taskCount, isWaiting] = [0, false];
  let closing: Promise<void> | undefined;

  const results = redis.serve<ResultData>(replyTo, 4, async ({ name: id, data }) => {
    const entry = pending.get(id);
    if (!entry) return;
    const result = unpack(data.result) as ShardResult;
    if (partOf(entry.task)) homes.set(partOf(entry.task), data.home);
    pending.delete(id);
    entry.settle(result);
  });
  await results.waitUntilReady();

  function send(id: string, entry: Pending, queue: string): void {
    Object.assign(entry, { queue, isMissed: false });
    if (closing) return;
    if (++entry.sends > MOST_SENDS) {
      pending.delete(id);
      entry.settle({
        error: { name: "Error", message: `${entry.task.shard.name}: its task was lost ${MOST_SENDS} times` },
      });
      return;
    }
    // One that fails to arrive will be missed.
    queueOf(queue)
      .add(id, { task: pack(entry.task), replyTo }, { ...JOB_OPTIONS, jobId: id })
      .catch(() => {});
  }

  async function look(name: string): Promise<void> {
    const asked = [...pending].filter(([, { queue }]) => queue === name);
    const queue = queueOf(name);
    const hasWorker = (await queue.getWorkersCount()) > 0;
    const isEmpty = (await queue.getJobCountByTypes("waiting", "active")) === 0;
    const isLost = isEmpty && (await queueOf(replyTo).getJobCountByTypes("waiting", "active")) === 0;
    if (name === SHARED_QUEUE) {
      if (!hasWorker && !isWaiting)
        warn(`Waiting for a worker on ${redis.address}. Start one with logit worker.`);
      isWaiting = !hasWorker;
    }
    const isAbandoned = name !== SHARED_QUEUE && !hasWorker;
    if (isAbandoned) await queue.obliterate({ force: true });
    for (const [id, entry] of asked.filter(([own]) => pending.has(own))) {
      if (isAbandoned || (isLost && entry.isMissed)) send(id, entry, isAbandoned ? SHARED_QUEUE : name);
      else entry.isMissed = isLost;
    }
  }
  async function watch(): Promise<void> {
    while (!closing) {
      await sleep(WATCH_MILLISECONDS, undefined, { ref: false });
      for (const name of new Set([...pending.values()].map(({ queue }) => queue)))
        if (!closing) await look(name).catch(() => {});
    }
  }

  // A job under way cannot be removed. It removes itself, and sends no result to a queue that nobody serves.
  async function clear(): Promise<void> {
    await results.close();
    await Promise.all([...pending].map(([id, { queue }]) => queueOf(queue).remove(id)));
    await queueOf(replyTo).obliterate({ force: true });
  }
  function close(): Promise<void> {
    closing ??= Promise.race([clear(), sleep(CLOSING_MILLISECONDS, undefined, { ref: false })])
      .catch(() => {})
      .then(redis.disconnect);
    return closing;
  }
  for (const signal of ["SIGINT", "SIGTERM"] as const)
    process.once(signal, () => close().then(() => process.kill(process.pid, signal)));
  void watch();
  return {
    run: (task) =>
      new Promise((settle) => {
        const [id, entry] = [`${replyTo}-${++taskCount}`, { task, queue: "", sends: 0, settle }];
        pending.set(id, entry);
        send(id, entry, homes.get(partOf(task)) ?? SHARED_QUEUE);
      }),
    close,
  };
}
