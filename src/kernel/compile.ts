// Compiles the embedded kernel, or says what stands in the way.

import { kernelBytes } from "./byte-text.ts";

const ENGINES = "Node 20, Chrome 115, Firefox 115, Safari 16.4 or later";

export function compileKernel(): WebAssembly.Module {
  if (typeof WebAssembly === "undefined") {
    throw new Error(
      "logit-wasm: WebAssembly is missing or switched off. Leave jitless or lockdown mode, or use another runtime",
    );
  }
  const bytes = kernelBytes();
  try {
    return new WebAssembly.Module(bytes);
  } catch (cause) {
    throw new Error(`logit-wasm: ${obstacle(bytes, cause)}`, { cause });
  }
}

function obstacle(bytes: Uint8Array<ArrayBuffer>, cause: unknown): string {
  // No policy forbids validating.
  if (!WebAssembly.validate(bytes)) return `this engine lacks WebAssembly SIMD or atomics. Use ${ENGINES}`;
  if (cause instanceof RangeError)
    return `this engine limits what its main thread compiles. Fit in a worker, or use ${ENGINES}`;
  return `a policy forbids compiling WebAssembly. On a page, add 'wasm-unsafe-eval' to script-src in the Content-Security-Policy. On Cloudflare Workers, bundle with the "workerd" export condition`;
}
