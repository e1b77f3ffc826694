import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { kernelBytes } from "../../src/kernel/byte-text.ts";

it("embeds the very binary that workerd imports", () => {
  const file = readFileSync(new URL("../../dist/workerd/kernel.wasm", import.meta.url));
  expect(file.equals(kernelBytes())).toBe(true);
});
