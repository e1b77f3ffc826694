// A queue of tasks with one producer, the calling thread, and any number of consumers.
// It lies outside the data segments, which each new worker's instance writes again.

import { runTask } from "./dispatch";
import { CLAIMED, MEMORY_PAGES, PUBLISHED, RING, SLEEPERS, WORKERS_ALLOWED, Word } from "./protocol";

const RING_SIZE: u32 = 4096;
const HOME_BITS: u32 = 15;

/** About 0.1 ms: long enough to bridge the solver's work between two passes. */
const SPINS_BEFORE_SLEEP = 200000;
const MOST_FAILURES = 7;

/** Each thread's own: how many busy waits in a row have come to nothing, and how many it will now leave out. */
let failures = 0;
let waitsToSkip = 0;

// Where the system runs two threads on one core, a busy wait only holds up the one that it waits for.
// So each failure in a row doubles the number that are left out.
function spinWhile(at: usize, value: u32): bool {
  if (waitsToSkip > 0) {
    waitsToSkip--;
    return atomic.load<u32>(at) !== value;
  }
  for (let spin = 0; spin < SPINS_BEFORE_SLEEP; spin++) {
    if (atomic.load<u32>(at) === value) continue;
    if (spin > 0) failures = 0;
    return true;
  }
  failures = min(failures + 1, MOST_FAILURES);
  waitsToSkip = (1 << failures) >> 2;
  return false;
}

export function allowWorkers(count: i32): void {
  atomic.store<i32>(MEMORY_PAGES, memory.size());
  if (atomic.xchg<i32>(WORKERS_ALLOWED, count) !== count) atomic.notify(WORKERS_ALLOWED, -1);
}

/** An entry is a task's address, with its `home` thread in the low bits; or 0 once it is claimed. */
function entryAt(count: u32): usize {
  return RING + (count % RING_SIZE) * 4;
}

export function publish(task: usize, home: u32): void {
  const published = atomic.load<u32>(PUBLISHED);
  while (published - atomic.load<u32>(CLAIMED) === RING_SIZE) runNextTask(home);
  atomic.store<i32>(task + Word.Done * 4, 0);
  atomic.store<u32>(entryAt(published), task + (home & HOME_BITS));
  atomic.store<u32>(PUBLISHED, published + 1);
  if (atomic.load<i32>(SLEEPERS) > 0) atomic.notify(PUBLISHED, 1);
}

/** Runs the oldest waiting task whose home is `thread`, or else the oldest of all. Returns false if there is none. */
export function runNextTask(thread: u32): bool {
  while (true) {
    const first = atomic.load<u32>(CLAIMED);
    const waiting = atomic.load<u32>(PUBLISHED) - first;
    if (!waiting) return false;
    let chosen = entryAt(first);
    if (!atomic.load<u32>(chosen)) {
      atomic.cmpxchg<u32>(CLAIMED, first, first + 1);
      continue;
    }
    for (let ahead = min(waiting, HOME_BITS); ahead--; ) {
      const entry = atomic.load<u32>(entryAt(first + ahead));
      if (entry && (entry & HOME_BITS) === thread) chosen = entryAt(first + ahead);
    }
    const task = <usize>(atomic.xchg<u32>(chosen, 0) & ~HOME_BITS);
    if (!task) continue;
    // A thread can lag behind another's growth of the memory. Growing by nothing catches it up.
    if (memory.size() < atomic.load<i32>(MEMORY_PAGES)) memory.grow(0);
    runTask(task);
    atomic.store<i32>(task + Word.Done * 4, 1);
    atomic.notify(task + Word.Done * 4, 1);
    return true;
  }
}

/** Whether the task is done, after a short busy wait. */
export function spinUntilDone(task: usize): bool {
  return spinWhile(task + Word.Done * 4, 0);
}

/** A worker's turn: runs tasks until there are none for a while, then sleeps until there may be more. */
export function serve(workerIndex: i32): void {
  const allowed = atomic.load<i32>(WORKERS_ALLOWED);
  if (workerIndex >= allowed) {
    // Pass on a wake-up that was meant for a worker that may run.
    atomic.notify(PUBLISHED, 1);
    atomic.wait<i32>(WORKERS_ALLOWED, allowed, -1);
    return;
  }
  const published = atomic.load<u32>(PUBLISHED);
  if (runNextTask(workerIndex) || spinWhile(PUBLISHED, published)) return;
  atomic.add<i32>(SLEEPERS, 1);
  atomic.wait<i32>(PUBLISHED, published, -1);
  atomic.sub<i32>(SLEEPERS, 1);
}
