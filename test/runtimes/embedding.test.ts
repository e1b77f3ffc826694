import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import * as spelled from "../../src/kernel/byte-text.ts";
import * as deflated from "../../src/kernel/deflated.ts";

it("embeds the very binary that workerd imports", () => {
  const file = readFileSync(new URL("../../dist/workerd/kernel.wasm", import.meta.url));
  for (const { kernelBytes } of [spelled, deflated]) expect(file.equals(kernelBytes())).toBe(true);
});
