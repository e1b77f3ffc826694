// Cuts a text into tokens. Intl.Segmenter would find words in more scripts, but differs between runtimes.

import type { Tokenizing } from "./terms.ts";
import { unicodePattern } from "./unicode-pattern.ts";

const BEYOND_ASCII = /[^ -~\t\n\r]/;
const ASCII_WORD = /\w\w+/g;
const wordPattern = /* @__PURE__ */ unicodePattern(() => String.raw`[\p{L}\p{N}_][\p{L}\p{M}\p{N}_]*`, "gu");
/** The scripts that put no spaces between words. */
const unspacedPattern = /* @__PURE__ */ unicodePattern(
  () => String.raw`([\p{scx=Han}\p{scx=Hira}\p{scx=Kana}\p{sc=Thai}\p{sc=Laoo}\p{sc=Khmr}\p{sc=Mymr}]+)`,
);
const letterPattern = /* @__PURE__ */ unicodePattern(() => String.raw`\P{M}\p{M}*`, "gu");
const SURROGATE = /[\ud800-\udfff]/;

export function tokenize(text: string, { ngrams = 1, characters }: Tokenizing): string[] {
  const lower = text.toLowerCase();
  if (characters) return characterRuns(lower, characters);
  const tokens = wordsOf(lower);
  const wordCount = tokens.length;
  for (let first = 0; ngrams > 1 && first < wordCount; first++) {
    let run = tokens[first];
    for (let next = first + 1; next < Math.min(first + ngrams, wordCount); next++) {
      run += ` ${tokens[next]}`;
      tokens.push(run);
    }
  }
  return tokens;
}

/** Runs of two or more letters, digits and marks. In a script without spaces, each pair of neighbours. */
function wordsOf(text: string): string[] {
  if (!BEYOND_ASCII.test(text)) return text.match(ASCII_WORD) ?? [];
  const words: string[] = [];
  for (const run of text.match(wordPattern()) ?? []) {
    for (const [index, part] of run.split(unspacedPattern()).entries()) {
      if (index % 2 === 1) addPairs(part.match(letterPattern()) ?? [], words);
      else if (part.length > 2 || [...part].length === 2) words.push(part);
    }
  }
  return words;
}

function addPairs(letters: string[], words: string[]): void {
  if (letters.length === 1) words.push(letters[0]);
  for (let at = 1; at < letters.length; at++) words.push(letters[at - 1] + letters[at]);
}

/** Within each word, with a space at both ends. A word shorter than a run counts once. */
function characterRuns(text: string, [least, most]: [number, number]): string[] {
  const runs: string[] = [];
  for (const word of text.match(/\S+/g) ?? []) {
    const padded = ` ${word} `;
    const points = SURROGATE.test(word) ? [...padded] : undefined;
    const { length } = points ?? padded;
    for (let size = Math.min(least, length); size <= Math.min(most, length); size++)
      for (let at = 0; at + size <= length; at++)
        runs.push(points ? points.slice(at, at + size).join("") : padded.slice(at, at + size));
  }
  return runs;
}
