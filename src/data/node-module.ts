interface NodeModules {
  buffer: typeof import("node:buffer");
  fs: typeof import("node:fs");
  os: typeof import("node:os");
  worker_threads: typeof import("node:worker_threads");
  zlib: typeof import("node:zlib");
}

/** One of Node's modules, where the runtime has it. An import would send browser bundlers looking for it. */
export function nodeModule<Name extends keyof NodeModules>(name: Name): NodeModules[Name] | undefined {
  try {
    return globalThis.process?.getBuiltinModule?.(`node:${name}`) as NodeModules[Name] | undefined;
  } catch {
    // Next.js's edge runtime has a stub that throws.
    return undefined;
  }
}
