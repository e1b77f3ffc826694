// Numbers tokens, and counts them in texts. A token is looked up where it lies among a text's code units:
// to make a string of it, and ask a Map, takes several times as long.

import type { TokenCounts } from "../data/column.ts";
import { mix } from "../data/random.ts";
import { cachedByTerm, type TextTerm } from "./terms.ts";
import { roomForUnits, type TokenSink } from "./tokens.ts";

export class Vocabulary {
  readonly tokens: string[] = [];
  /** For each token, its latest entry in a `TokenCounter`. It may be left over from another. */
  readonly entries: number[] = [];
  /** Open addressing: pairs of a token's hash and its code + 1, of which at most half are in use. */
  #slots = new Int32Array(64);
  /** No text can be made to collide beforehand. Codes do not depend on it. */
  readonly #seed = (Math.random() * 2 ** 30) | 0;

  constructor(tokens: readonly string[] = []) {
    for (const token of tokens) this.#add(token, this.#hash(unitsOf(token), 0, token.length));
  }

  has(token: string): boolean {
    return this.codeOf(unitsOf(token), 0, token.length, false) >= 0;
  }

  /** −1 for an unknown token, unless it `learns`. */
  codeOf(units: Uint16Array, start: number, end: number, learns: boolean): number {
    const hash = this.#hash(units, start, end);
    const slots = this.#slots;
    const mask = slots.length - 2;
    for (let slot = hash & mask; slots[slot + 1] > 0; slot = (slot + 2) & mask) {
      if (slots[slot] !== hash) continue;
      const token = this.tokens[slots[slot + 1] - 1];
      let at = start;
      while (at < end && units[at] === token.charCodeAt(at - start)) at++;
      if (at === end && token.length === end - start) return slots[slot + 1] - 1;
    }
    if (!learns) return -1;
    let token = "";
    for (let at = start; at < end; at += 4096)
      token += Reflect.apply(String.fromCharCode, null, units.subarray(at, Math.min(at + 4096, end)));
    return this.#add(token, hash);
  }

  #hash(units: Uint16Array, start: number, end: number): number {
    let hash = this.#seed;
    for (let at = start; at < end; at++) hash = Math.imul(hash ^ (hash >>> 15) ^ units[at], 0x9e3779b1);
    return mix(hash);
  }

  #add(token: string, hash: number): number {
    const old = this.#slots;
    if (4 * this.entries.push(0) > old.length) {
      this.#slots = new Int32Array(2 * old.length);
      for (let slot = 0; slot < old.length; slot += 2) if (old[slot + 1]) this.#put(old[slot], old[slot + 1]);
    }
    this.#put(hash, this.tokens.push(token));
    return this.tokens.length - 1;
  }

  #put(hash: number, number: number): void {
    const slots = this.#slots;
    const mask = slots.length - 2;
    let slot = hash & mask;
    while (slots[slot + 1] > 0) slot = (slot + 2) & mask;
    slots[slot] = hash;
    slots[slot + 1] = number;
  }
}

export const vocabularyOf = /* @__PURE__ */ cachedByTerm((term: TextTerm) => new Vocabulary(term.tokens));

/** Takes the tokens of one text after another. */
export class TokenCounter implements TokenSink {
  readonly #vocabulary: Vocabulary;
  readonly #learns: boolean;
  readonly #starts = [0];
  #codes = new Int32Array(16);
  #counts = new Int32Array(16);
  #textStart = 0;
  #size = 0;

  /** Unknown tokens are passed over, unless it `learns` them. */
  constructor(vocabulary: Vocabulary, learns = false) {
    this.#vocabulary = vocabulary;
    this.#learns = learns;
  }

  add(units: Uint16Array, start: number, end: number): void {
    const code = this.#vocabulary.codeOf(units, start, end, this.#learns);
    if (code < 0) return;
    const { entries } = this.#vocabulary;
    const entry = entries[code];
    if (entry >= this.#textStart && entry < this.#size && this.#codes[entry] === code) {
      this.#counts[entry]++;
      return;
    }
    if (this.#size === this.#codes.length)
      [this.#codes, this.#counts] = [this.#codes, this.#counts].map(doubled);
    this.#codes[this.#size] = code;
    this.#counts[this.#size] = 1;
    entries[code] = this.#size++;
  }

  endText(): void {
    this.#starts.push(this.#size);
    this.#textStart = this.#size;
  }

  finish(): TokenCounts {
    return {
      starts: new Uint32Array(this.#starts),
      codes: this.#codes.subarray(0, this.#size),
      counts: new Float64Array(this.#counts.subarray(0, this.#size)),
    };
  }
}

function doubled(list: Int32Array): Int32Array<ArrayBuffer> {
  const longer = new Int32Array(2 * list.length);
  longer.set(list);
  return longer;
}

export function unitsOf(token: string): Uint16Array {
  const units = roomForUnits(token.length);
  for (let at = 0; at < token.length; at++) units[at] = token.charCodeAt(at);
  return units;
}
