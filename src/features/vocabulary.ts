// Numbers tokens, and counts them in texts.

export interface TokenCounts {
  /** Text r has the entries from `starts[r]` up to `starts[r + 1]`, one for each distinct token. */
  starts: Uint32Array;
  codes: Int32Array;
  counts: Float64Array;
}

export class Vocabulary {
  readonly #codes: Map<string, number>;
  /** For each token, its place in the text being counted, from 1. All 0 between texts. */
  readonly #places: Int32Array;

  constructor(tokens: readonly string[]) {
    this.#codes = new Map(tokens.map((token, code) => [token, code]));
    this.#places = new Int32Array(tokens.length);
  }

  get size(): number {
    return this.#codes.size;
  }

  has(token: string): boolean {
    return this.#codes.has(token);
  }

  /** Unknown tokens are passed over. */
  count(textCount: number, tokensAt: (text: number) => readonly string[]): TokenCounts {
    const places = this.#places;
    const starts = new Uint32Array(textCount + 1);
    const codes: number[] = [];
    const counts: number[] = [];
    for (let text = 0; text < textCount; text++) {
      for (const token of tokensAt(text)) {
        const code = this.#codes.get(token);
        if (code === undefined) continue;
        if (places[code] > 0) counts[places[code] - 1]++;
        else {
          places[code] = codes.push(code);
          counts.push(1);
        }
      }
      for (let entry = starts[text]; entry < codes.length; entry++) places[codes[entry]] = 0;
      starts[text + 1] = codes.length;
    }
    return { starts, codes: new Int32Array(codes), counts: new Float64Array(counts) };
  }
}
