// Runs a list of kernel tasks on as many threads as pay, and collects their results in order, so that the
// number of threads cannot change a bit. Tasks pass through a small ring of slots, which bounds the memory.
// Each task has a home thread, by its index, so that a later sweep finds the same data in the same cache.

import { TASK_BYTES, Word } from "../../assembly/protocol.ts";
import { roundUp } from "./heap.ts";
import { WorkerLost } from "./runtime.ts";
import type { Steps } from "./steps.ts";
import { waitWhileZero } from "./wait.ts";
import { coreCount } from "./workers.ts";
import type { Workspace } from "./workspace.ts";

export interface Sweep {
  taskCount: number;
  /** Working memory for each task. */
  slotBytes: number;
  /** A rough count of processor cycles for the whole sweep. */
  cycles: number;
  /** Whether each task needs the one before it. They then share one slot, on the calling thread. */
  inSequence?: boolean;
  /** Whether the last task comes first. */
  isReversed?: boolean;
  /** Serial work for the calling thread, while the others begin on the tasks. */
  meanwhile?: Steps<void>;
  /** Fills in the task's record, which starts as zeros. */
  prepare(index: number, taskPtr: number, slotPtr: number): void;
  collect?(index: number, slotPtr: number): void;
}

/** The least work for which a thread is worth starting, and worth using once started. */
const CYCLES_TO_START = 3e6;
const CYCLES_TO_USE = 6e4;
/** Middling sweeps earn a thread too, once this many times its price has been spent on them. */
const REPEATS_TO_START = 10;
const CYCLES_TO_COUNT = 5e5;
/** Longer tasks outgrow the caches anyway, and leave threads idle. */
const LONG_TASK_CYCLES = 3e6;
const SLOTS_PER_THREAD = 3;
const RING_BYTES = 16 * 2 ** 20;
const WAIT_MILLISECONDS = 100;
const LEAST_WAITS = 20;

let cores: number | undefined;

export function* runSweep(
  workspace: Workspace,
  sweep: Sweep,
  threads = threadsFor(workspace, sweep),
): Steps<void> {
  const { heap, kernel } = workspace;
  const { pace } = workspace.limits;
  let { meanwhile } = sweep;
  const stride = roundUp(TASK_BYTES + sweep.slotBytes, 64);
  const affordable = (): number =>
    Math.max(2, Math.floor(Math.min(RING_BYTES * Math.sqrt(threads / 2), heap.largestGapBytes / 4) / stride));
  const slotCount =
    threads === 1
      ? 1
      : Math.min(sweep.taskCount, meanwhile ? Infinity : threads * SLOTS_PER_THREAD, affordable());
  const ringPtr = workspace.allocate(slotCount * stride);
  const indexOf = (turn: number): number => (sweep.isReversed ? sweep.taskCount - 1 - turn : turn);
  const taskPtr = (turn: number): number => ringPtr + (indexOf(turn) % slotCount) * stride;
  const isDone = (turn: number): boolean => Atomics.load(heap.words, taskPtr(turn) / 4 + Word.Done) === 1;
  let started = 0;
  let collected = 0;

  if (threads > 1) kernel.allowWorkers(threads - 1);
  try {
    while (collected < sweep.taskCount) {
      if (pace?.isDue) yield* pace.giveWay();
      workspace.runtime.checkSound();
      if (started < sweep.taskCount && started - collected < slotCount) {
        const ptr = taskPtr(started);
        kernel.clear(ptr, TASK_BYTES);
        sweep.prepare(indexOf(started), ptr, ptr + TASK_BYTES);
        if (threads > 1) kernel.publish(ptr, indexOf(started) % threads);
        else kernel.runTask(ptr);
        started++;
      } else if (meanwhile) {
        yield* meanwhile;
        meanwhile = undefined;
      } else if (threads === 1 || isDone(collected)) {
        sweep.collect?.(indexOf(collected), taskPtr(collected) + TASK_BYTES);
        collected++;
      } else if (!kernel.runNextTask(threads - 1)) {
        waitFor(workspace, sweep, taskPtr(collected));
      }
    }
  } catch (error) {
    // Tasks still under way would write to the slots after they are freed.
    for (; threads > 1 && collected < started && !(error instanceof WorkerLost); collected++) {
      while (!isDone(collected))
        if (!kernel.runNextTask(threads - 1)) waitFor(workspace, sweep, taskPtr(collected));
    }
    throw error;
  } finally {
    workspace.free(ringPtr);
  }
}

export interface Share {
  first: number;
  last: number;
  /** Default: an even number, and as many as make one task for each thread. The result must not depend on it. */
  each?: number;
  cycles: number;
  scratchBytes?(each: number): number;
  /** Sets the operation's own fields, given the record's index in `heap.words`. */
  prepare(task: number): void;
}

/** Runs one operation over a range, `each` at a time. */
export function shareRange(workspace: Workspace, share: Share): Steps<void> {
  const { heap } = workspace;
  const { first, last, cycles, scratchBytes, prepare } = share;
  const countOf = (each = 2): number => Math.ceil((last - first) / each);
  const threads = threadsFor(workspace, { taskCount: countOf(share.each), cycles });
  const { each = 2 * countOf(2 * threads * Math.ceil(cycles / threads / LONG_TASK_CYCLES)) } = share;
  return runSweep(
    workspace,
    {
      taskCount: countOf(each),
      slotBytes: scratchBytes?.(each) ?? 0,
      cycles,
      prepare(index, taskPtr, slotPtr) {
        const task = taskPtr / 4;
        heap.words[task + Word.First] = first + index * each;
        heap.words[task + Word.Last] = Math.min(last, first + (index + 1) * each);
        heap.words[task + Word.Scratch] = slotPtr;
        prepare(task);
      },
    },
    threads,
  );
}

function threadsFor(
  workspace: Workspace,
  { taskCount, cycles, inSequence }: Pick<Sweep, "taskCount" | "cycles" | "inSequence">,
): number {
  if (inSequence || taskCount < 2 || cycles < 2 * CYCLES_TO_USE || workspace.limits.threads === 1) return 1;
  cores ??= coreCount();
  const most = Math.min(workspace.limits.threads ?? cores, taskCount);
  const { workers } = workspace.runtime;
  if (cycles >= CYCLES_TO_COUNT) workers.cyclesOffered += cycles;
  const deserved = Math.max(cycles, cycles >= CYCLES_TO_COUNT ? workers.cyclesOffered / REPEATS_TO_START : 0);
  workers.growTo(
    Math.min(most - 1, Math.floor(Math.sqrt(deserved / CYCLES_TO_START)), Math.floor(cycles / CYCLES_TO_USE)),
  );
  return Math.min(most, workers.size + 1, Math.floor(cycles / CYCLES_TO_USE));
}

// The calling thread cannot hear of a worker's death, so it gives up on a task that takes far too long.
// It counts waits, not time, so that a suspended machine does not look like one.
function waitFor({ heap, kernel, runtime }: Workspace, sweep: Sweep, taskPtr: number): void {
  if (kernel.spinUntilDone(taskPtr)) return;
  const waits = LEAST_WAITS + sweep.cycles / sweep.taskCount / 1e7;
  for (let count = 0; count < waits; count++) {
    waitWhileZero(heap.words, taskPtr / 4 + Word.Done, WAIT_MILLISECONDS);
    if (kernel.spinUntilDone(taskPtr)) return;
  }
  runtime.abandon();
  runtime.checkSound();
}
