// The one kernel instance that all models share, with its memory and workers.
// WebAssembly memory cannot shrink, so after a large job the whole runtime is dropped and made again on demand.

import { Heap } from "./heap.ts";
import { instantiateKernel, type KernelExports, kernelModule } from "./module.ts";
import { WorkerPool } from "./workers.ts";

const KEPT_BYTES = 48 * 2 ** 20;
/** Long enough that a loop of fits reuses its pages: touching fresh ones takes longer than a fit. */
const IDLE_MILLISECONDS = 1500;

/** A worker took a task and never finished it. It might yet write to the memory, so no work there can go on. */
export class WorkerLost extends Error {}

let current: Runtime | undefined;

export class Runtime {
  readonly heap = new Heap();
  readonly kernel: KernelExports = instantiateKernel(this.heap.memory);
  readonly workers = new WorkerPool(this.heap.memory);
  /** Keeps a block between calls, and gives it up when asked. */
  tenant: { bytes: number; leave(): void } | undefined;
  #users = 0;
  #isAbandoned = false;
  #idleTimer: ReturnType<typeof setTimeout> | undefined;

  static acquire(): Runtime {
    // Before the memory is made, because compiling can say why an engine is unfit.
    kernelModule();
    current ??= new Runtime();
    current.#users++;
    return current;
  }

  /** `usedBytes` is how far the caller reached. Small calls do not put off the return of a large memory. */
  release(usedBytes: number): void {
    this.#users--;
    const keptBytes = KEPT_BYTES + (this.tenant?.bytes ?? 0);
    if (this.heap.buffer.byteLength <= keptBytes || (this.#idleTimer && usedBytes <= keptBytes)) return;
    clearTimeout(this.#idleTimer);
    this.#idleTimer = setTimeout(() => {
      this.#idleTimer = undefined;
      if (this.#users === 0) this.#retire();
    }, IDLE_MILLISECONDS);
    this.#idleTimer.unref?.();
  }

  abandon(): void {
    this.#isAbandoned = true;
    this.#retire();
  }

  checkSound(): void {
    if (this.#isAbandoned) throw new WorkerLost("a worker thread stopped answering");
  }

  /** Stops the workers and leaves later calls to a new runtime. */
  #retire(): void {
    if (current === this) current = undefined;
    this.tenant?.leave();
    this.workers.stop();
    collectSoon();
  }
}

// V8 does not count shared memory, so an idle program would never collect it. It does count plain buffers:
// a large one, never touched and so never resident, makes it start a collection.
function collectSoon(): void {
  for (const delay of [200, 1000]) {
    setTimeout(() => {
      try {
        return new ArrayBuffer(2 ** 28);
      } catch {
        // A refused allocation collects too.
      }
    }, delay).unref?.();
  }
}
