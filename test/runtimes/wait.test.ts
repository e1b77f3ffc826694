import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { afterEach, beforeEach, describe, expect, it, vi } from "vitest";
import { waitWhileZero } from "../../src/kernel/wait.ts";

describe("on a thread that may not sleep", () => {
  const sharedWord = () => new Int32Array(new SharedArrayBuffer(4));

  beforeEach(() => {
    vi.spyOn(Atomics, "wait").mockImplementation(() => {
      throw new TypeError("Atomics.wait cannot be called in this context");
    });
  });

  afterEach(() => vi.restoreAllMocks());

  it("waits until another thread sets the word", async () => {
    const words = sharedWord();
    const source = 'Atomics.store(require("node:worker_threads").workerData, 0, 1)';
    const worker = new Worker(source, { eval: true, workerData: words });
    waitWhileZero(words, 0, 30_000);
    expect(words[0]).toBe(1);
    await once(worker, "exit");
  });

  it("gives up when the time has passed", () => {
    let now = 0;
    vi.spyOn(performance, "now").mockImplementation(() => now++);
    waitWhileZero(sharedWord(), 0, 100);
    expect(now).toBe(101);
  });
});
