// Wraps the compiled kernel in a module, so that no bundler or runtime needs to find a .wasm file.
// src/kernel/byte-text.ts explains the spelling, and reads it.
import { readFileSync, writeFileSync } from "node:fs";

const FIRST_DIGIT = 40;
const BASE = 85;
const LEAST_COPY = 7;
/** Gzip shrinks bytes more than it does copies, so a copy counts as this many characters longer. */
const COPY_PENALTY = 3;

const bytes = readFileSync("build/kernel.wasm");
if (bytes.length >= BASE ** 3) throw new RangeError("the kernel is too large for distances of three digits");

const digit = (number) => String.fromCharCode(FIRST_DIGIT + (Math.floor(number) % BASE));

const counts = new Array(256).fill(0);
for (const byte of bytes) counts[byte]++;
const commonBytes = [...counts.keys()].sort((left, right) => counts[right] - counts[left]).slice(0, BASE);

function spellByte(byte) {
  const rank = commonBytes.indexOf(byte);
  return rank >= 0 ? digit(rank) : "#$%&"[Math.floor(byte / BASE)] + digit(byte);
}

function spellCopy({ distance, length }) {
  const start = distance < BASE ** 2 ? " " : `!${digit(distance / BASE ** 2)}`;
  return start + digit(distance / BASE) + digit(distance) + digit(length - LEAST_COPY);
}

/** The places so far at which each run of `LEAST_COPY` bytes begins. */
const places = new Map();

/** For each place, the longest earlier run that repeats there and ends before it. Of equals, the nearest. */
const copies = Array.from(bytes, (_, place) => {
  const key = bytes.toString("latin1", place, place + LEAST_COPY);
  const earlier = places.get(key) ?? [];
  let best = { length: 0 };
  for (const from of earlier) {
    const distance = place - from;
    const most = Math.min(LEAST_COPY + BASE - 1, distance);
    let length = 0;
    while (length < most && bytes[from + length] === bytes[place + length]) length++;
    if (length >= best.length) best = { length, distance };
  }
  places.set(key, [...earlier, place]);
  return best;
});

/** For each place, how the cheapest spelling of the rest begins, and what all of it costs. */
const cheapest = new Array(bytes.length + 1).fill({ cost: 0 });
for (let place = bytes.length - 1; place >= 0; place--) {
  const choose = (text, length, penalty) => {
    const cost = text.length + penalty + cheapest[place + length].cost;
    if (length === 1 || cost <= cheapest[place].cost) cheapest[place] = { text, length, cost };
  };
  choose(spellByte(bytes[place]), 1, 0);
  for (let length = LEAST_COPY; length <= copies[place].length; length++)
    choose(spellCopy({ ...copies[place], length }), length, COPY_PENALTY);
}

let text = "";
for (let place = 0; place < bytes.length; place += cheapest[place].length) text += cheapest[place].text;
writeFileSync(
  "build/kernel.ts",
  `export const KERNEL_SIZE: number = ${bytes.length};
export const COMMON_BYTES: number[] = [${commonBytes}];
export const KERNEL_TEXT: string = ${JSON.stringify(text)};
`,
);
