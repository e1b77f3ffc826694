// Cuts a text into tokens. Intl.Segmenter would find words in more scripts, but differs between runtimes.

import type { Tokenizing } from "./terms.ts";
import { unicodePattern } from "./unicode-pattern.ts";

export interface TokenSink {
  /** A token is a range of code units, which hold only until the next text. */
  add(units: Uint16Array, start: number, end: number): void;
  endText?(): void;
}

export const BEYOND_ASCII = /[^ -~\t\n\r]/;
const SPACE = 32;
const wordPattern = /* @__PURE__ */ unicodePattern(() => "[\\p{L}\\p{N}_][\\p{L}\\p{M}\\p{N}_]*", "gu");
/** The scripts that put no spaces between words. */
const unspacedPattern = /* @__PURE__ */ unicodePattern(
  () => "([\\p{scx=Han}\\p{scx=Hira}\\p{scx=Kana}\\p{sc=Thai}\\p{sc=Laoo}\\p{sc=Khmr}\\p{sc=Mymr}]+)",
);
const letterPattern = /* @__PURE__ */ unicodePattern(() => "\\P{M}\\p{M}*", "gu");

const spaces = [0];
const scratch = /* @__PURE__ */ new Uint16Array(4096);

/** Room for so many code units, until the next call. */
export function roomForUnits(length: number): Uint16Array {
  return length > scratch.length ? new Uint16Array(length) : scratch;
}

/** Gives `counter` one text. */
export function tokenize(text: string, { ngrams = 1, characters }: Tokenizing, counter: TokenSink): void {
  const lower = text.toLowerCase();
  const isRaw = !characters && !BEYOND_ASCII.test(lower);
  const line = isRaw ? lower : characters ? lower.replace(/\s+/g, " ") : wordsOf(lower).join(" ");
  const units = roomForUnits(line.length + 2);
  const wordCount = layOut(line, isRaw, units);
  for (let word = 0; word < wordCount; word++) {
    if (characters) addCharacterRuns(units, spaces[word], spaces[word + 1] + 1, characters, counter);
    else counter.add(units, spaces[word] + 1, spaces[word + 1]);
  }
  for (let first = 0; ngrams > 1 && first < wordCount; first++)
    for (let end = first + 2; end <= Math.min(first + ngrams, wordCount); end++)
      counter.add(units, spaces[first] + 1, spaces[end]);
  counter.endText?.();
}

/**
 * Writes the words with one space around each, so that every token is a range of `units`, and the places of those
 * `spaces`. Returns the number of words. A raw line is ASCII, and its words are yet to be found.
 */
function layOut(line: string, isRaw: boolean, units: Uint16Array): number {
  let count = 0;
  units[0] = SPACE;
  for (let at = 0, start = 1, end = 1; at <= line.length; at++) {
    const code = at < line.length ? line.charCodeAt(at) : SPACE;
    if (isRaw ? isInWords(code) : code !== SPACE) units[end++] = code;
    else if (end - start < (isRaw ? 2 : 1)) end = start;
    else {
      spaces[++count] = end;
      units[end++] = SPACE;
      start = end;
    }
  }
  return count;
}

/** A digit, a small letter or "_". */
function isInWords(code: number): boolean {
  return (code > 96 && code < 123) || (code > 47 && code < 58) || code === 95;
}

/** Runs of two or more letters, digits and marks. In a script without spaces, each pair of neighbours. */
function wordsOf(text: string): string[] {
  const words: string[] = [];
  const isSpaced = !unspacedPattern().test(text);
  for (const run of text.match(wordPattern()) ?? []) {
    (isSpaced ? [run] : run.split(unspacedPattern())).forEach((part, index) => {
      if (index % 2 === 1) addPairs(part.match(letterPattern()) ?? [], words);
      else if (part.length > 2 || [...part].length === 2) words.push(part);
    });
  }
  return words;
}

function addPairs(letters: string[], words: string[]): void {
  if (letters.length === 1) words.push(letters[0]);
  for (let at = 1; at < letters.length; at++) words.push(letters[at - 1] + letters[at]);
}

/** Within a word that has a space at both ends. A word shorter than a run counts once. */
function addCharacterRuns(
  units: Uint16Array,
  start: number,
  end: number,
  [least, most]: [number, number],
  counter: TokenSink,
): void {
  const points = [start];
  // A pair of surrogates is one character.
  for (let at = start + 1; at <= end; at++)
    if (units[at] >> 10 !== 0x37 || units[at - 1] >> 10 !== 0x36) points.push(at);
  const length = points.length - 1;
  for (let size = Math.min(least, length); size <= Math.min(most, length); size++)
    for (let at = 0; at + size <= length; at++) counter.add(units, points[at], points[at + size]);
}
