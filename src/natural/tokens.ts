// From a text to its tokens.

import { wrongKind } from "../data/checks.ts";

/** Any of natural's stemmers, such as `PorterStemmer`. */
export interface Stemmer {
  tokenizeAndStem(text: string, keepStops?: boolean): string[];
}

/** Text, or tokens that are taken as they are. */
export type Text = string | readonly string[];

/** For a classifier that was given no stemmer: lower-case words, all kept. Frozen, to keep its identity in reactive state. */
export const WORD_SPLITTER: Stemmer = Object.freeze({
  tokenizeAndStem: (text: string) => text.toLowerCase().match(/[\p{L}\p{M}\p{N}']+/gu) ?? [],
});

/** For a restored classifier that lacks its stemmer. Unstemmed words would miss its vocabulary in silence. */
export const MISSING_STEMMER: Stemmer = {
  tokenizeAndStem() {
    throw new TypeError(
      "stemmer: expected the one that this classifier was saved with (natural's default is natural.PorterStemmer), got none; pass it to restore or load",
    );
  },
};

export function checkStemmer(stemmer: Stemmer): Stemmer {
  if (typeof stemmer.tokenizeAndStem !== "function")
    throw wrongKind("stemmer", "an object with tokenizeAndStem, such as natural.PorterStemmer", stemmer);
  return stemmer;
}

/** Returns a copy. Numbers become text, as they do in the keys of natural's vocabulary. */
export function checkTokens(argument: string, tokens: unknown): string[] {
  if (!Array.isArray(tokens)) throw wrongKind(argument, "a string or an array of tokens", tokens);
  return Array.from(tokens, (token, index) => {
    if (typeof token !== "string" && typeof token !== "number")
      throw wrongKind(`${argument}, token ${index}`, "a string", token);
    return String(token);
  });
}
