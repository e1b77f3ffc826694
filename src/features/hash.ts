// MurmurHash3, 32 bits, of a text's UTF-8 bytes with seed 0: the hash of scikit-learn's FeatureHasher.
// Saved models rest on it, so it can never change.

import { mix } from "../data/random.ts";
import { BEYOND_ASCII } from "./tokens.ts";

export function hashText(text: string): number {
  const bytes = BEYOND_ASCII.test(text) ? new TextEncoder().encode(text) : undefined;
  const { length } = bytes ?? text;
  let hash = 0;
  let word = 0;
  for (let at = 0; at < length; at++) {
    // A shift counts modulo 32.
    word |= (bytes ? bytes[at] : text.charCodeAt(at)) << (8 * at);
    if (at % 4 < 3) continue;
    hash ^= scramble(word);
    hash = (Math.imul((hash << 13) | (hash >>> 19), 5) + 0xe6546b64) | 0;
    word = 0;
  }
  return mix(hash ^ scramble(word) ^ length);
}

function scramble(word: number): number {
  const product = Math.imul(word, 0xcc9e2d51);
  return Math.imul((product << 15) | (product >>> 17), 0x1b873593);
}
