// The kernel as printable ASCII. Unlike base64, it spells a token the same way wherever it stands, so it gzips as well
// as the binary, and it is about half as long. scripts/embed-kernel.js writes it.
// The first 256 tokens are bytes. Each later one joins two earlier ones, and has up to four bytes.
//
//   a digit                  one of the commonest tokens
//   "#" to "&", a digit      any token: 0 to 3 times the base, plus the digit
//   " " or "!", digits       bytes that came before: two or three digits of distance, and one of length past 7
//
// "~" stands for the backslash, which would need an escape.

import { COMMON_TOKENS, KERNEL_SIZE, KERNEL_TEXT, TOKEN_PAIRS } from "../../build/kernel.ts";

const FIRST_DIGIT = 40;
const BASE = 85;
const FIRST_TOKEN_MARK = 35;
const NEAR_MARK = 32;
const LEAST_COPY = 7;

export function kernelBytes(): Uint8Array<ArrayBuffer> {
  const values = Int32Array.from({ length: 4 * BASE }, (_, byte) => byte);
  const sizes = values.map(() => 1);
  for (let token = 256, at = 0; token < values.length; token++) {
    const first = TOKEN_PAIRS[at++];
    const second = TOKEN_PAIRS[at++];
    values[token] = values[first] | (values[second] << (8 * sizes[first]));
    sizes[token] = sizes[first] + sizes[second];
  }
  const bytes = new Uint8Array(KERNEL_SIZE + 3);
  const view = new DataView(bytes.buffer);
  // It runs once, in the interpreter, where a call for each digit would double its time.
  const text = KERNEL_TEXT.replaceAll("~", "\\");
  for (let index = 0, count = 0; count < KERNEL_SIZE; ) {
    const code = text.charCodeAt(index++);
    let number =
      code < FIRST_DIGIT ? text.charCodeAt(index++) - FIRST_DIGIT : COMMON_TOKENS[code - FIRST_DIGIT];
    if (code >= FIRST_TOKEN_MARK) {
      if (code < FIRST_DIGIT) number += (code - FIRST_TOKEN_MARK) * BASE;
      view.setInt32(count, values[number], true);
      count += sizes[number];
      continue;
    }
    if (code !== NEAR_MARK) number = number * BASE + text.charCodeAt(index++) - FIRST_DIGIT;
    const from = count - (number * BASE + text.charCodeAt(index++) - FIRST_DIGIT);
    const length = text.charCodeAt(index++) - FIRST_DIGIT + LEAST_COPY;
    bytes.copyWithin(count, from, from + length);
    count += length;
  }
  return bytes.subarray(0, KERNEL_SIZE);
}
