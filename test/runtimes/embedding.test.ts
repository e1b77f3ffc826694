import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { KERNEL_TEXT } from "../../build/kernel.ts";
import { textToBytes } from "../../src/kernel/byte-text.ts";

it("embeds the very binary that workerd imports", () => {
  const file = readFileSync(new URL("../../dist/workerd/kernel.wasm", import.meta.url));
  expect(file.equals(textToBytes(KERNEL_TEXT))).toBe(true);
});
