// Wraps the compiled kernel in a module, so that no bundler or runtime needs to find a .wasm file.
// src/kernel/byte-text.ts explains the spelling, and reads it.
import { readFileSync, writeFileSync } from "node:fs";

const FIRST_DIGIT = 40;
const BASE = 85;
const MARKS = "#$%&";
const MOST_TOKEN_BYTES = 4;
const LEAST_COPY = 7;
/** Gzip shrinks tokens more than it does copies, so a copy counts as this many characters longer. */
const COPY_PENALTY = 5;

const bytes = readFileSync("build/kernel.wasm");
if (bytes.length >= BASE ** 3) throw new RangeError("the kernel is too large for distances of three digits");

const digit = (number) => String.fromCharCode(FIRST_DIGIT + (Math.floor(number) % BASE));

function byFrequency(values) {
  const counts = new Map();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return [...counts.keys()].sort((left, right) => counts.get(right) - counts.get(left));
}

// Byte-pair encoding (Gage, "A new algorithm for data compression", 1994).
const tokenCount = MARKS.length * BASE;
const sizes = new Array(256).fill(1);
const pairs = [];
let tokens = [...bytes];
while (sizes.length < tokenCount) {
  const neighbours = tokens.slice(1).map((token, at) => tokens[at] * tokenCount + token);
  const [first, second] = byFrequency(neighbours)
    .map((pair) => [Math.floor(pair / tokenCount), pair % tokenCount])
    .find(([left, right]) => sizes[left] + sizes[right] <= MOST_TOKEN_BYTES);
  const merged = [];
  for (let at = 0; at < tokens.length; at++) {
    const isPair = tokens[at] === first && tokens[at + 1] === second;
    merged.push(isPair ? sizes.length : tokens[at]);
    if (isPair) at++;
  }
  tokens = merged;
  pairs.push(first, second);
  sizes.push(sizes[first] + sizes[second]);
}

const commonTokens = byFrequency(tokens).slice(0, BASE);
/** The byte at which each token begins, and then the end. */
const starts = [0];
for (const token of tokens) starts.push(starts.at(-1) + sizes[token]);

function spellToken(token) {
  const rank = commonTokens.indexOf(token);
  return rank >= 0 ? digit(rank) : MARKS[Math.floor(token / BASE)] + digit(token);
}

function spellCopy(distance, length) {
  const start = distance < BASE ** 2 ? " " : `!${digit(distance / BASE ** 2)}`;
  return start + digit(distance / BASE) + digit(distance) + digit(length - LEAST_COPY);
}

/** The places so far at which each run of `LEAST_COPY` tokens begins. */
const places = new Map();

/** For each place, the longest earlier run of tokens that repeats there and ends before it. Of equals, the nearest. */
const copies = tokens.map((_, place) => {
  const key = tokens.slice(place, place + LEAST_COPY).join();
  const earlier = places.get(key) ?? [];
  let best = { count: 0 };
  for (const from of earlier) {
    let count = 0;
    while (
      from + count < place &&
      tokens[from + count] === tokens[place + count] &&
      starts[place + count + 1] - starts[place] < LEAST_COPY + BASE
    )
      count++;
    if (count >= best.count) best = { count, distance: starts[place] - starts[from] };
  }
  places.set(key, [...earlier, place]);
  return best;
});

/** For each place, how the cheapest spelling of the rest begins, and what all of it costs. */
const cheapest = new Array(tokens.length + 1).fill({ cost: 0 });
for (let place = tokens.length - 1; place >= 0; place--) {
  const choose = (text, count, penalty) => {
    const cost = text.length + penalty + cheapest[place + count].cost;
    if (count === 1 || cost <= cheapest[place].cost) cheapest[place] = { text, count, cost };
  };
  choose(spellToken(tokens[place]), 1, 0);
  for (let count = LEAST_COPY; count <= copies[place].count; count++)
    choose(spellCopy(copies[place].distance, starts[place + count] - starts[place]), count, COPY_PENALTY);
}

let text = "";
for (let place = 0; place < tokens.length; place += cheapest[place].count) text += cheapest[place].text;
writeFileSync(
  "build/kernel.ts",
  `export const KERNEL_SIZE: number = ${bytes.length};
export const TOKEN_PAIRS: number[] = [${pairs}];
export const COMMON_TOKENS: number[] = [${commonTokens}];
export const KERNEL_TEXT: string = ${JSON.stringify(text.replaceAll("\\", "~"))};
`,
);
