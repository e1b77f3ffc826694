// What one call holds in kernel memory, and arithmetic on the vectors in it. Closing it frees everything.

import { CELL } from "../../assembly/protocol.ts";
import { type Heap, type Original, OutOfMemory } from "./heap.ts";
import type { KernelExports } from "./module.ts";
import type { Pace } from "./pace.ts";
import { Runtime, WorkerLost } from "./runtime.ts";
import type { Steps } from "./steps.ts";

/** A view of kernel memory, from `Workspace.vector`. It must not outlive its workspace. */
export type Vector = Float64Array;

const MOST_ATTEMPTS = 4;

export interface Conditions {
  /** The most threads to use; all cores where undefined. */
  threads?: number;
  /** For work that must not block the event loop. */
  pace?: Pace;
}

interface Limits extends Conditions {
  /** Whether the user's rows may stay in kernel memory between passes. */
  keepsRows: boolean;
}

/**
 * Runs `work` in a new workspace. If a worker is lost or the memory runs out, runs it again on one thread and
 * keeping no rows, which gives the same bits.
 */
export function* inWorkspace<Result>(
  conditions: Conditions,
  work: (workspace: Workspace) => Steps<Result>,
): Steps<Result> {
  let limits: Limits = { threads: conditions.threads, pace: conditions.pace, keepsRows: true };
  for (let attempt = 1; ; attempt++) {
    const workspace = new Workspace(limits);
    try {
      return yield* work(workspace);
    } catch (error) {
      if (attempt === MOST_ATTEMPTS) throw error;
      limits = limitsAfter(error, limits);
    } finally {
      workspace.close();
    }
  }
}

/** Tighter limits that would avoid `error`. Throws it if there are none. */
function limitsAfter(error: unknown, limits: Limits): Limits {
  if (error instanceof WorkerLost) return { ...limits, threads: 1 };
  if (error instanceof OutOfMemory && limits.keepsRows) return { ...limits, threads: 1, keepsRows: false };
  throw error;
}

export class Workspace {
  readonly runtime = Runtime.acquire();
  readonly heap: Heap = this.runtime.heap;
  readonly kernel: KernelExports = this.runtime.kernel;
  readonly limits: Limits;
  /** Each block, and the depth of the `temporarily` that frees it. */
  readonly #blocks = new Map<number, number>();
  #depth = 0;
  #highestEnd = 0;

  constructor(limits: Limits) {
    this.limits = limits;
  }

  /** The size that the kernel's memory may grow to. */
  get mostBytes(): number {
    return this.heap.maxBytes;
  }

  allocate(bytes: number, original?: Original): number {
    const ptr = this.tryAllocate(bytes, original);
    if (ptr) return ptr;
    throw new OutOfMemory(
      `out of memory: the runtime would not grant another ${Math.ceil(bytes / 2 ** 20)} MB`,
    );
  }

  /** Returns 0 if there is no room. */
  tryAllocate(bytes: number, original?: Original): number {
    const ptr = this.heap.allocate(bytes, original);
    if (!ptr) return 0;
    this.#blocks.set(ptr, this.#depth);
    this.#highestEnd = Math.max(this.#highestEnd, ptr + bytes);
    return ptr;
  }

  /** For what only adds speed: whether this much can be had, and half as much again for all else. */
  canSpare(bytes: number): boolean {
    const ptr = this.heap.allocate(1.5 * bytes);
    if (ptr) this.heap.free(ptr);
    return ptr !== 0;
  }

  free(block: number | Vector): void {
    const ptr = typeof block === "number" ? block : block.byteOffset;
    if (this.#blocks.delete(ptr)) this.heap.free(ptr);
  }

  /** Runs `work`, then frees what it allocated. */
  *temporarily<Result>(work: () => Steps<Result>): Steps<Result> {
    this.#depth++;
    const result = yield* work();
    for (const [ptr, depth] of this.#blocks) if (depth === this.#depth) this.free(ptr);
    this.#depth--;
    return result;
  }

  /** Keeps a block past any `temporarily`. */
  makeLasting(ptr: number): number {
    this.#blocks.set(ptr, 0);
    return ptr;
  }

  close(): void {
    for (const ptr of this.#blocks.keys()) this.heap.free(ptr);
    this.#blocks.clear();
    this.runtime.release(this.#highestEnd);
  }

  /** Zeros, as are the few numbers past its end, which whole-vector loops may read. */
  vector(length: number): Vector {
    const ptr = this.allocate(length * 8);
    this.kernel.clear(ptr, (length + 4) * 8);
    return new Float64Array(this.heap.buffer, ptr, length);
  }

  /** For a vector that is written before it is read. Only the few numbers past its end are zeros. */
  uncleared(length: number): Vector {
    const ptr = this.allocate(length * 8);
    this.kernel.clear(ptr + length * 8, 32);
    return new Float64Array(this.heap.buffer, ptr, length);
  }

  /** Faster than `fill`, which goes through shared memory one number at a time. Needs a whole vector. */
  clear(vector: Vector): void {
    this.kernel.clear(vector.byteOffset, vector.byteLength);
  }

  dot(a: Vector, b: Vector): number {
    return this.kernel.dot(a.byteOffset, b.byteOffset, a.length);
  }

  /** out = base + factor · x, over the length of `x`. */
  addScaled(out: Vector, base: Vector, factor: number, x: Vector): void {
    this.kernel.axpy(out.byteOffset, base.byteOffset, factor, x.byteOffset, x.length, 8);
  }

  /** out = factor · a ∘ b, or factor · a, over the length of `a`. */
  multiply(out: Vector, factor: number, a: Vector, b?: Vector): void {
    this.kernel.multiplyNumbers(out.byteOffset, factor, a.byteOffset, b?.byteOffset ?? 0, a.length);
  }

  /** The kernel's logarithm, because `Math.log` differs between runtimes in its last bits. */
  log(value: number): number {
    if (value === 0 || value === Infinity) return Math.log(value);
    return value < 1 ? -this.#apply("log1p", (1 - value) / value) : this.#apply("log1p", value - 1);
  }

  exp(value: number): number {
    return value > 0 ? 1 / this.#apply("exp", -value) : this.#apply("exp", value);
  }

  #apply(name: "exp" | "log1p", value: number): number {
    const { reals } = this.heap;
    reals[CELL / 8] = value;
    this.kernel[name](CELL, 1, 8);
    return reals[CELL / 8];
  }
}
