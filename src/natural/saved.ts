// Reads a saved text classifier: ours, or one of natural's.

import { checkList, isRecord, outOfRange, wrongKind } from "../data/checks.ts";
import type { SavedModel } from "../model/format.ts";
import { LogisticRegression } from "../model/logistic-regression.ts";
import { type Document, TextModel } from "./text-model.ts";
import { checkTokens } from "./tokens.ts";

export const FORMAT = "logit-wasm/natural";
export const VERSION = 1;

export interface SavedClassifier<L> {
  format: typeof FORMAT;
  version: number;
  /** False where texts were only split into words. */
  hasStemmer: boolean;
  keepStops: boolean;
  docs: Document<L>[];
  trained?: { tokens: string[]; labels: L[]; models: SavedModel[] };
}

export interface Restored<L> {
  hasStemmer: boolean;
  keepStops: boolean;
  docs: Document<L>[];
  model: TextModel<L> | undefined;
}

export function readSaved<L>(json: unknown): Restored<L> {
  const saved = record("classifier", typeof json === "string" ? JSON.parse(json) : json);
  const isOurs = saved.format === FORMAT;
  if (isOurs && saved.version !== VERSION)
    throw outOfRange("classifier.version", `${VERSION}`, saved.version);
  const docs = Array.from(checkList("classifier.docs", saved.docs), (entry, index) => {
    const { label, text } = record(`classifier.docs, entry ${index}`, entry);
    return { label: label as L, text: checkTokens(`classifier.docs, entry ${index}, text`, text) };
  });
  return {
    hasStemmer: saved.hasStemmer !== false,
    keepStops: Boolean(saved.keepStops),
    docs,
    model: isOurs ? readOurModel(saved.trained) : readNaturalModel(saved, docs),
  };
}

function readOurModel<L>(trained: unknown): TextModel<L> | undefined {
  if (trained === undefined) return undefined;
  const saved = record("classifier.trained", trained);
  const tokens = checkTokens("classifier.trained.tokens", saved.tokens);
  const labels = Array.from(checkList("classifier.trained.labels", saved.labels)) as L[];
  const models = Array.from(checkList("classifier.trained.models", saved.models), (model) =>
    LogisticRegression.fromJSON(model as object),
  );
  const labelCount =
    models.length > 1 || labels.length === 1 ? models.length || 1 : models[0]?.classes.length;
  if (labels.length !== labelCount)
    throw outOfRange("classifier.trained.labels", `${labelCount} entries`, labels.length);
  return new TextModel(tokens, labels, models);
}

/** natural keeps one weight vector for each label, and predicts without an intercept. */
function readNaturalModel<L>(saved: Record<string, unknown>, docs: Document<L>[]): TextModel<L> | undefined {
  const { theta, examples, classifications } = record("classifier.classifier", saved.classifier);
  // A Bayes classifier, which is saved in much the same form, has no examples.
  const rowsByLabel = record("classifier.classifier.examples", examples);
  const keys = Object.keys(rowsByLabel);
  if (theta === undefined) return undefined;
  const tokens = Object.keys(record("classifier.features", saved.features));
  const vectors = Array.from(checkList("classifier.classifier.theta", theta), (vector) =>
    checkList("classifier.classifier.theta", (vector as { elements?: unknown })?.elements),
  );
  // Documents that came or went after training changed the vocabulary under the weights, which are then useless.
  if (vectors.length === 0 || vectors.some(({ length }) => length !== tokens.length)) return undefined;
  const isCurrent = (key: string): boolean =>
    spellsDocuments(
      rowsByLabel[key],
      tokens,
      docs.filter(({ label }) => String(label) === key),
    );
  // Programs empty `docs` to shrink the file, which leaves nothing to compare with.
  if (docs.length > 0 && !keys.every(isCurrent)) return undefined;
  // The vectors follow the keys of `examples`. For whole-number labels that is not the order of `classifications`.
  const known = Array.from(checkList("classifier.classifier.classifications", classifications));
  const labels = keys.map((key) => known.find((label) => String(label) === key) as L);
  if (labels.length !== vectors.length)
    throw outOfRange(
      "classifier.classifier.theta",
      `${labels.length} vectors, one per label`,
      vectors.length,
    );
  const models = vectors.map((coef) =>
    LogisticRegression.fromCoefficients({ coef: coef as number[], classes: [0, 1] }),
  );
  return new TextModel(tokens, labels, models);
}

/** Whether the rows that natural trained on still mean these documents, in a vocabulary that kept its size. */
function spellsDocuments(rows: unknown, tokens: string[], docs: Document<unknown>[]): boolean {
  const argument = "classifier.classifier.examples";
  return Array.from(checkList(argument, rows)).every((row, index) => {
    const own = new Set(docs[index]?.text);
    const cells = checkList(argument, row);
    return tokens.every((token, column) => !cells[column] || own.has(token));
  });
}

function record(argument: string, value: unknown): Record<string, unknown> {
  if (!isRecord(value))
    throw wrongKind(argument, "an object, as saved by a LogisticRegressionClassifier", value);
  return value;
}
