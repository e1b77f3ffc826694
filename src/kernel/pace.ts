// Lets asynchronous work give the event loop a turn every few milliseconds, and end when it is aborted.

import type { Steps } from "./steps.ts";

const SLICE_MILLISECONDS = 8;

export class Pace {
  readonly #signal: AbortSignal | undefined;
  #sliceEnd = performance.now() + SLICE_MILLISECONDS;

  constructor(signal?: AbortSignal) {
    this.#signal = signal;
    this.check();
  }

  get isDue(): boolean {
    return performance.now() >= this.#sliceEnd || this.#signal?.aborted === true;
  }

  check(): void {
    this.#signal?.throwIfAborted();
  }

  *giveWay(): Steps<void> {
    yield nextTurn();
    this.check();
    this.#sliceEnd = performance.now() + SLICE_MILLISECONDS;
  }

  /** Waits for the user's own promise, but not past an abort. */
  *waitFor<Value>(promise: Value | PromiseLike<Value>): Steps<Value> {
    const signal = this.#signal;
    this.check();
    let onAbort = (): void => {};
    try {
      return (yield new Promise((resolve, reject) => {
        onAbort = () => reject(signal?.reason);
        signal?.addEventListener("abort", onAbort);
        Promise.resolve(promise).then(resolve, reject);
      })) as Value;
    } finally {
      signal?.removeEventListener("abort", onAbort);
    }
  }
}

// Not a timer, which browsers hold back by 4 ms, and by a second in a hidden tab.
function nextTurn(): Promise<unknown> {
  return new Promise((resolve) => {
    if (globalThis.setImmediate) return void globalThis.setImmediate(resolve);
    if (!globalThis.MessageChannel) return void setTimeout(resolve);
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => resolve(port1.close());
    port2.postMessage(0);
  });
}
