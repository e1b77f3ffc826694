// Counts the training texts that each token is in.

import type { TokenCounts } from "../data/column.ts";
import { inputError, type Place } from "../data/errors.ts";
import { copiesOf } from "../data/weights.ts";
import type { Steps } from "../kernel/steps.ts";
import type { Cells } from "./cells.ts";
import type { Batch } from "./survey.ts";
import type { Tokenizing } from "./terms.ts";
import { tokenize } from "./tokens.ts";
import { TokenCounter, Vocabulary } from "./vocabulary.ts";

export const MAX_TOKENS = 2 ** 22;

export function tooManyTokens(place: Place): RangeError {
  return inputError(RangeError, place, `expected at most ${MAX_TOKENS} distinct tokens, got more`);
}

export class TokenTally {
  /** The rows that have a text. */
  textCount = 0;
  /** The tokens, in the order first met. */
  readonly vocabulary = new Vocabulary();
  /** For each, the texts that have it. */
  readonly frequencies: number[] = [];

  *add(cells: Cells, { table, weights, pace }: Batch, tokenizing: Tokenizing): Steps<TokenCounts> {
    const { frequencies, vocabulary } = this;
    const counter = new TokenCounter(vocabulary, true);
    for (let row = 0; row < table.rowCount; row++) {
      const text = cells.text(row, cells.at(row));
      if (text !== "") this.textCount++;
      tokenize(text, tokenizing, counter);
      if (vocabulary.tokens.length > MAX_TOKENS) throw tooManyTokens(cells.place(row));
      if (pace?.isDue) yield* pace.giveWay();
    }
    while (frequencies.length < vocabulary.tokens.length) frequencies.push(0);
    const counted = counter.finish();
    addFrequencies(counted, weights, frequencies);
    return counted;
  }
}

function addFrequencies({ starts, codes }: TokenCounts, weights: Batch["weights"], out: number[]): void {
  for (let row = 0; row < starts.length - 1; row++) {
    const copies = weights ? copiesOf(weights[row]) : 1;
    for (let entry = starts[row]; entry < starts[row + 1]; entry++) out[codes[entry]] += copies;
  }
}
