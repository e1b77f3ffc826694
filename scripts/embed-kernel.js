// Wraps the compiled kernel in a module, so that no bundler or runtime needs to find a .wasm file.
// src/kernel/byte-text.ts explains the spelling, and reads it.
import { readFileSync, writeFileSync } from "node:fs";

const FIRST_DIGIT = 40;
const BASE = 85;
/** Shorter runs are left to gzip, which spends less on them. */
const LEAST_COPY = 8;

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
  return start + digit(distance / BASE) + digit(distance) + digit(length);
}

const keyAt = (place) => bytes.toString("latin1", place, place + LEAST_COPY);

/** The places so far at which each run of `LEAST_COPY` bytes begins. */
const places = new Map();

/** The longest earlier run that repeats at `place` and ends before it. Of equals, the nearest. */
function findCopy(place) {
  let best = { length: 0 };
  for (const from of places.get(keyAt(place)) ?? []) {
    const distance = place - from;
    let length = 0;
    while (length < Math.min(BASE - 1, distance) && bytes[from + length] === bytes[place + length]) length++;
    if (length >= best.length) best = { length, distance };
  }
  return best;
}

let text = "";
for (let place = 0; place < bytes.length; ) {
  const copy = findCopy(place);
  const copies = copy.length >= LEAST_COPY && findCopy(place + 1).length <= copy.length + 1;
  text += copies ? spellCopy(copy) : spellByte(bytes[place]);
  for (const end = place + (copies ? copy.length : 1); place < end; place++)
    places.set(keyAt(place), [...(places.get(keyAt(place)) ?? []), place]);
}
writeFileSync(
  "build/kernel.ts",
  `export const KERNEL_SIZE: number = ${bytes.length};
export const COMMON_BYTES: number[] = [${commonBytes}];
export const KERNEL_TEXT: string = ${JSON.stringify(text)};
`,
);
