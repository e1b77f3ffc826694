// Takes the place of compile.ts in the build for workerd, which compiles only .wasm files that are imported.

// @ts-expect-error The build puts the file beside this module.
import kernel from "./kernel.wasm";

export function compileKernel(): WebAssembly.Module {
  return kernel;
}
