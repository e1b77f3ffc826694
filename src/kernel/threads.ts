export interface KernelThread {
  terminate(): unknown;
}

/** What a thread needs to serve the task queue. */
export interface Assignment {
  /** Not named `module`, which Bun and Deno already declare in a thread. */
  kernel: WebAssembly.Module;
  memory: WebAssembly.Memory;
  index: number;
}

/** One platform's way to run threads. */
export interface Threads {
  coreCount(): number;
  /** Throws where threads are not allowed. */
  start(assignment: Assignment): KernelThread;
  /** Hears that `count` threads have been stopped, whose like may be wanted again. */
  expect?(count: number): void;
}

/** A thread's whole program, with the fields of its assignment in scope. */
export const SERVE_SOURCE = `
const { serve } = new WebAssembly.Instance(kernel, { env: { memory } }).exports;
for (;;) serve(index);`;
