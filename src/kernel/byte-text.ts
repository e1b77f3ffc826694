// Bytes as printable ASCII: one character for a small byte, and a mark before it for a larger one. Unlike
// base64, it spells a byte the same way wherever it stands, so the kernel gzips a third smaller.
// scripts/embed-kernel.js writes it.

import { KERNEL_TEXT } from "../../build/kernel.ts";

const FIRST_DIGIT = 40;
const BASE = 85;
/** The marks for 1, 2 and 3 times the base follow this code. */
const BEFORE_MARKS = 34;

export function kernelBytes(): Uint8Array<ArrayBuffer> {
  const text = KERNEL_TEXT;
  const bytes = new Uint8Array(text.length);
  let count = 0;
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    if (code < FIRST_DIGIT) bytes[count] = (code - BEFORE_MARKS) * BASE;
    else bytes[count++] += code - FIRST_DIGIT;
  }
  return bytes.subarray(0, count);
}
