// MurmurHash3, 32 bits, of a text's UTF-8 bytes with seed 0: the hash of scikit-learn's FeatureHasher.
// Saved models rest on it, so it can never change.

import { mix } from "../data/random.ts";

const scratch = /* @__PURE__ */ new Uint8Array(256);

export function hashText(text: string): number {
  const { length } = text;
  let bits = length > scratch.length ? 0x80 : 0;
  for (let at = 0; at < length && bits < 0x80; at++) {
    const code = text.charCodeAt(at);
    scratch[at] = code;
    bits |= code;
  }
  if (bits < 0x80) return hashBytes(scratch, length);
  const bytes = new TextEncoder().encode(text);
  return hashBytes(bytes, bytes.length);
}

function hashBytes(bytes: Uint8Array, length: number): number {
  let hash = 0;
  let at = 0;
  for (; at + 4 <= length; at += 4) {
    hash ^= scramble(bytes[at] | (bytes[at + 1] << 8) | (bytes[at + 2] << 16) | (bytes[at + 3] << 24));
    hash = (Math.imul((hash << 13) | (hash >>> 19), 5) + 0xe6546b64) | 0;
  }
  let tail = 0;
  for (let shift = 0; at < length; at++, shift += 8) tail |= bytes[at] << shift;
  return mix(hash ^ scramble(tail) ^ length);
}

function scramble(word: number): number {
  const product = Math.imul(word, 0xcc9e2d51);
  return Math.imul((product << 15) | (product >>> 17), 0x1b873593);
}
