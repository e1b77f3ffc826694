// Looks into the kernel's memory, where only a worker that serves the queue can count itself as asleep.

import { SLEEPERS } from "./protocol.js";

const POLL_MILLISECONDS = 20;
let memory;

export function watchMemory() {
  WebAssembly.Memory = new Proxy(WebAssembly.Memory, {
    construct(Memory, [limits]) {
      memory = new Memory(limits);
      return memory;
    },
  });
}

export const latestMemory = () => memory;

export const isWorkerAsleep = () => Atomics.load(new Int32Array(memory.buffer), SLEEPERS / 4) > 0;

export async function hasSleepingWorker(patienceMilliseconds) {
  for (let waited = 0; waited < patienceMilliseconds && !isWorkerAsleep(); waited += POLL_MILLISECONDS) {
    await new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));
  }
  return isWorkerAsleep();
}
