// The read-only loop, over a copy of X in WebAssembly memory.

import { readFileSync } from "node:fs";

const PAGE_BYTES = 2 ** 16;
/** A function moves to the optimising compiler only between calls, so there must be many. */
const CALL_BYTES = 2 ** 18;

export function readLoop({ X }) {
  const { byteLength } = X.data;
  const memory = new WebAssembly.Memory({
    initial: Math.ceil(byteLength / PAGE_BYTES),
    maximum: 65536,
    shared: true,
  });
  const module = new WebAssembly.Module(
    readFileSync(new URL("../../build/bench/read-loop.wasm", import.meta.url)),
  );
  const { read } = new WebAssembly.Instance(module, { env: { memory } }).exports;
  new Float32Array(memory.buffer).set(X.data);
  const run = () => {
    for (let ptr = 0; ptr < byteLength; ptr += CALL_BYTES) read(ptr, Math.min(ptr + CALL_BYTES, byteLength));
  };
  return { name: "read-only SIMD loop", rows: X.rows, run };
}
