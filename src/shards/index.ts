export { fitShards, type RunTask } from "./fit.ts";
export type { ShardResult, ShardTask } from "./tasks.ts";
export { type ShardRows, type ShardWorkerOptions, shardWorker } from "./worker.ts";
