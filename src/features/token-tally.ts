// Counts the training texts that each token is in.

import { inputError } from "../data/errors.ts";
import { copiesOf } from "../data/weights.ts";
import type { Cells } from "./cells.ts";
import type { Tokenizing } from "./terms.ts";
import { tokenize } from "./tokens.ts";

const MAX_TOKENS = 2 ** 22;

export class TokenTally {
  /** The rows that have a text. */
  textCount = 0;
  readonly #tokenizing: Tokenizing;
  readonly #places = new Map<string, number>();
  readonly #counts: number[] = [];
  /** The last text that had each token. */
  readonly #lastTexts: number[] = [];

  constructor(tokenizing: Tokenizing) {
    this.#tokenizing = tokenizing;
  }

  add(cells: Cells, rowCount: number, weights: Float64Array | undefined): void {
    const [places, counts, lastTexts] = [this.#places, this.#counts, this.#lastTexts];
    for (let row = 0; row < rowCount; row++) {
      const text = cells.text(row, cells.at(row));
      if (text === "") continue;
      const number = ++this.textCount;
      const copies = weights ? copiesOf(weights[row]) : 1;
      if (copies === 0) continue;
      for (const token of tokenize(text, this.#tokenizing)) {
        const place = places.get(token);
        if (place === undefined) {
          if (counts.length === MAX_TOKENS)
            throw inputError(
              RangeError,
              cells.place(row),
              `expected at most ${MAX_TOKENS} distinct tokens, got more`,
            );
          places.set(token, counts.push(copies) - 1);
          lastTexts.push(number);
        } else if (lastTexts[place] !== number) {
          lastTexts[place] = number;
          counts[place] += copies;
        }
      }
    }
  }

  countOf(token: string): number {
    return this.#counts[this.#places.get(token) as number];
  }

  /** The tokens that are in at least so many texts, in the order first met. */
  tokensIn(leastCount: number): string[] {
    return [...this.#places.keys()].filter((_, place) => this.#counts[place] >= leastCount);
  }
}
