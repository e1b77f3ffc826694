// Worker threads that serve the kernel's task queue. They start on demand, sleep when idle, and never keep
// the process alive. Nothing waits for one to start: whoever is there claims the next task.

import { kernelModule } from "./module.ts";
import { nodeThreads } from "./node-threads.ts";
import type { KernelThread, Threads } from "./threads.ts";
import { webThreads } from "./web-threads.ts";

function platformThreads(): Threads | undefined {
  // Only an isolated page may hand shared memory to a worker.
  return nodeThreads() ?? (globalThis.crossOriginIsolated ? webThreads : undefined);
}

export function coreCount(): number {
  return platformThreads()?.coreCount() ?? 1;
}

export class WorkerPool {
  /** The work so far that workers could have shared. */
  cyclesOffered = 0;
  readonly #memory: WebAssembly.Memory;
  readonly #workers: KernelThread[] = [];
  #canStart = true;

  constructor(memory: WebAssembly.Memory) {
    this.#memory = memory;
  }

  get size(): number {
    return this.#workers.length;
  }

  /** Starts workers until there are `count`, as far as the runtime lets it. */
  growTo(count: number): void {
    while (this.#canStart && this.size < count) {
      const worker = this.#tryStart();
      if (worker) this.#workers.push(worker);
      else this.#canStart = false;
    }
  }

  stop(): void {
    this.#canStart = false;
    const stopped = this.#workers.splice(0);
    for (const worker of stopped) void worker.terminate();
    if (stopped.length > 0) platformThreads()?.expect?.(stopped.length);
  }

  #tryStart(): KernelThread | undefined {
    try {
      return platformThreads()?.start({ kernel: kernelModule(), memory: this.#memory, index: this.size });
    } catch {
      return undefined;
    }
  }
}
