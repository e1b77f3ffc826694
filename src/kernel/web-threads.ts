// Threads in a cross-origin isolated page or worker. Their source is a blob, so no bundler has a file to find.

import { SERVE_SOURCE, type Threads } from "./threads.ts";

let sourceUrl: string | undefined;
let isRefused = false;
/**
 * A new worker loads only once its parent yields, which a synchronous fit never does. These have loaded ahead,
 * and hold no memory until they get an assignment.
 */
const spares: Worker[] = [];

export const webThreads: Threads = {
  coreCount: () => navigator.hardwareConcurrency || 1,

  start(assignment) {
    if (isRefused) throw new Error("the page's policy forbids workers");
    const worker = spares.pop() ?? load();
    worker.postMessage(assignment);
    return worker;
  },

  expect(count) {
    while (!isRefused && spares.length < count) spares.push(load());
  },
};

function load(): Worker {
  const source = `onmessage = ({ data: { kernel, memory, index } }) => {${SERVE_SOURCE}};`;
  sourceUrl ??= URL.createObjectURL(new Blob([source], { type: "text/javascript" }));
  const worker = new Worker(sourceUrl, { name: "logit-wasm" });
  // A policy's refusal arrives here, late. It only costs speed, so the page's own handlers need not see it.
  worker.onerror = (event) => {
    event.preventDefault();
    isRefused = true;
  };
  return worker;
}
