// Engines that cannot run the kernel. A policy's refusal is tested in the browsers and in workerd.

import { afterEach, beforeEach, expect, it, vi } from "vitest";

let fit;

beforeEach(async () => {
  vi.resetModules();
  const { LogisticRegression } = await import("../../src/index.ts");
  fit = () => new LogisticRegression().fit([[0], [1]], [0, 1]);
});

afterEach(() => {
  vi.unstubAllGlobals();
  vi.restoreAllMocks();
});

function refuseToCompile(error) {
  vi.spyOn(WebAssembly, "Module").mockImplementation(
    class {
      constructor() {
        throw error;
      }
    },
  );
}

it("says so where there is no WebAssembly", () => {
  vi.stubGlobal("WebAssembly", undefined);
  expect(fit).toThrow("WebAssembly is missing or switched off");
});

it("names the engines that have SIMD, and keeps the cause", () => {
  const cause = new WebAssembly.CompileError("invalid value type 'Simd128'");
  refuseToCompile(cause);
  vi.spyOn(WebAssembly, "validate").mockReturnValue(false);
  expect(fit).toThrow(/lacks WebAssembly SIMD.*Safari 16\.4/);
  expect(fit).toThrow(expect.objectContaining({ cause }));
});

it("suggests a worker where the main thread compiles only small modules", () => {
  refuseToCompile(new RangeError("WebAssembly.Compile is disallowed on the main thread"));
  expect(fit).toThrow("Fit in a worker");
});
