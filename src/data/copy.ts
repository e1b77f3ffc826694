// V8 copies to and from shared memory a word at a time. Node's `Buffer.fill` calls memcpy, which is twice as fast.

import { type NumberArray, typeName } from "./checks.ts";
import { nodeModule } from "./node-module.ts";

/** Less does not repay making two views. */
const LEAST_BYTES = 2 ** 14;

let nodeBuffer: typeof Buffer | false | undefined;

/** `out.set(source, at)`, for arrays that do not overlap. */
export function copyInto(out: NumberArray, source: NumberArray, at = 0): void {
  const { byteLength } = source;
  if (byteLength >= LEAST_BYTES && typeName(source) === typeName(out) && at + source.length <= out.length) {
    // Other runtimes' imitations may fill byte by byte. Node 20 has no navigator.
    nodeBuffer ??=
      /^Node/.test(globalThis.navigator?.userAgent ?? "Node") && (nodeModule("buffer")?.Buffer ?? false);
    if (nodeBuffer) {
      nodeBuffer
        .from(out.buffer, out.byteOffset + at * out.BYTES_PER_ELEMENT, byteLength)
        .fill(new Uint8Array(source.buffer, source.byteOffset, byteLength));
      return;
    }
  }
  out.set(source, at);
}
