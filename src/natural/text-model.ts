// What training on documents yields. Each document is a sparse row, with a 1 for each distinct token in it.

import type { SparseMatrix } from "../data/sparse.ts";
import { TokenCounter, unitsOf, Vocabulary } from "../features/vocabulary.ts";
import { LogisticRegression } from "../model/logistic-regression.ts";

export interface Document<L> {
  label: L;
  text: string[];
}

export interface Classification<L> {
  label: L;
  value: number;
}

/** The original has no penalty. A weak one keeps the optimum finite, yet lets one rare word outweigh a common class. */
const C = 100;

export class TextModel<L> {
  readonly tokens: string[];
  readonly labels: L[];
  /** One model over all labels; or, from natural, one for each label against the rest; or none, for a lone label. */
  readonly models: LogisticRegression[];
  readonly #vocabulary: Vocabulary;

  constructor(tokens: string[], labels: L[], models: LogisticRegression[]) {
    this.tokens = tokens;
    this.labels = labels;
    this.models = models;
    this.#vocabulary = new Vocabulary(tokens);
    // Reactive state leaves a frozen object unwrapped, so its #private members and those of its models still work.
    Object.freeze(this);
  }

  static train<L>(docs: readonly Document<L>[]): TextModel<L> {
    const texts = docs.map(({ text }) => text);
    const tokens = [...new Set(texts.flat())];
    const keys = docs.map(({ label }) => labelKey(label));
    const labelOf = new Map(keys.map((key, row) => [key, docs[row].label]));
    if (labelOf.size === 1) return new TextModel(tokens, [...labelOf.values()], []);
    const model = new LogisticRegression({ C }).fit(toRows(texts, new Vocabulary(tokens)), keys);
    return new TextModel(
      tokens,
      model.classes.map((key) => labelOf.get(key) as L),
      [model],
    );
  }

  /** Likeliest first. */
  classify(text: string[]): Classification<L>[] {
    const row = toRows([text], this.#vocabulary);
    const results = this.models.map((model) => model.predictProba(row).data);
    const isAgainstRest = results.length === this.labels.length;
    return this.labels
      .map((label, index) => ({
        label,
        value: isAgainstRest ? results[index][1] : (results[0]?.[index] ?? 1),
      }))
      .sort((left, right) => right.value - left.value);
  }
}

/** Labels may be anything that JSON can hold. Equal ones have equal keys, also after saving. */
export function labelKey(label: unknown): string {
  return JSON.stringify(label);
}

function toRows(texts: string[][], vocabulary: Vocabulary): SparseMatrix {
  const counter = new TokenCounter(vocabulary);
  for (const text of texts) {
    for (const token of text) counter.add(unitsOf(token), 0, token.length);
    counter.endText();
  }
  const { starts, codes, counts } = counter.finish();
  return {
    values: counts.fill(1),
    indices: codes,
    indptr: starts,
    rows: texts.length,
    cols: vocabulary.tokens.length,
  };
}
