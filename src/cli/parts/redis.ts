// BullMQ on Redis, as both ends of a queue use it. The two packages are optional, and are loaded only here.

import { deserialize, serialize } from "node:v8";
import type { JobsOptions, Processor, Queue, Worker } from "bullmq";

/** The queue that every worker serves. Each also serves one of its own, and each fit has one for its results. */
export const SHARED_QUEUE = "logit";
export const JOB_OPTIONS: JobsOptions = { removeOnComplete: true, removeOnFail: true };

export interface TaskData {
  task: string;
  replyTo: string;
}

export interface ResultData {
  result: string;
  /** The own queue of the worker that now holds the part. */
  home: string;
}

/** Jobs hold JSON, which has no typed arrays. This form holds only data. */
export const pack = (value: unknown): string => serialize(value).toString("base64");
export const unpack = (text: string): unknown => deserialize(Buffer.from(text, "base64"));

export interface Connection {
  /** Without any password. */
  address: string;
  queue(name: string): Queue;
  serve<Data>(name: string, concurrency: number, run: Processor<Data>): Worker<Data>;
  disconnect(): void;
}

export async function connect(url: string): Promise<Connection> {
  const { protocol, host } = URL.canParse(url) ? new URL(url) : { protocol: "", host: "" };
  if (!/^rediss?:$/.test(protocol) || !host || url.lastIndexOf("@") > url.lastIndexOf(host))
    throw new Error(
      "--queue: expected an address such as redis://host:6379, with any password percent-encoded",
    );
  const address = `${protocol}//${host}`;
  const [bullmq, { Redis }] = await Promise.all([import("bullmq"), import("ioredis")]).catch((cause) => {
    throw new Error("--queue needs two more packages: npm install bullmq ioredis", { cause });
  });
  // Once it has connected, it waits for a server that has gone to come back.
  const connection = new Redis(url, { maxRetriesPerRequest: null, retryStrategy: () => 250 });
  const ignore = (): void => {};
  await new Promise((resolve, reject) => connection.once("ready", resolve).on("error", reject)).catch(
    (error) => {
      connection.disconnect();
      throw new Error(`--queue ${address}: ${error.message || error.code}`);
    },
  );
  return {
    address,
    queue: (name) => new bullmq.Queue(name, { connection, skipMetasUpdate: true }).on("error", ignore),
    serve: (name, concurrency, run) =>
      new bullmq.Worker(name, run, {
        connection,
        concurrency,
        lockDuration: 5000,
        stalledInterval: 2000,
        maxStalledCount: 3,
      }).on("error", ignore),
    disconnect: () => connection.disconnect(),
  };
}
