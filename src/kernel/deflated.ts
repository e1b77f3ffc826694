// The browser build's stand-in for byte-text.ts. Deflated, the kernel keeps a bundle below webpack's size warning.
// Inflating takes some 10 ms, which Node is spared.

import { inflateSync, strToU8 } from "fflate/browser";
import { DEFLATED_KERNEL } from "../../build/deflated-kernel.ts";

export function kernelBytes(): Uint8Array<ArrayBuffer> {
  return inflateSync(strToU8(atob(DEFLATED_KERNEL), true)) as Uint8Array<ArrayBuffer>;
}
