// The kernel as printable ASCII. Unlike base64, it spells a byte the same way wherever it stands, so it gzips about
// as well as the binary, and it is little over half as long. scripts/embed-kernel.js writes it.
//
//   a digit                  one of the commonest bytes
//   "#" to "&", a digit      any byte: 0 to 3 times the base, plus the digit
//   " " or "!", digits       a run that came before: two or three digits of distance, and one of length past 7

import { COMMON_BYTES, KERNEL_SIZE, KERNEL_TEXT } from "../../build/kernel.ts";

const FIRST_DIGIT = 40;
const BASE = 85;
const FIRST_BYTE_MARK = 35;
const NEAR_MARK = 32;
const LEAST_COPY = 7;

export function kernelBytes(): Uint8Array<ArrayBuffer> {
  const bytes = new Uint8Array(KERNEL_SIZE);
  // It runs once, in the interpreter, where a call for each digit would double its time.
  const text = KERNEL_TEXT;
  for (let index = 0, count = 0; count < KERNEL_SIZE; ) {
    const code = text.charCodeAt(index++);
    if (code >= FIRST_DIGIT) {
      bytes[count++] = COMMON_BYTES[code - FIRST_DIGIT];
      continue;
    }
    let number = text.charCodeAt(index++) - FIRST_DIGIT;
    if (code >= FIRST_BYTE_MARK) {
      bytes[count++] = (code - FIRST_BYTE_MARK) * BASE + number;
      continue;
    }
    if (code !== NEAR_MARK) number = number * BASE + text.charCodeAt(index++) - FIRST_DIGIT;
    const from = count - (number * BASE + text.charCodeAt(index++) - FIRST_DIGIT);
    const length = text.charCodeAt(index++) - FIRST_DIGIT + LEAST_COPY;
    bytes.copyWithin(count, from, from + length);
    count += length;
  }
  return bytes;
}
