// A replacement for natural's LogisticRegressionClassifier, on sparse rows and the default solver.
// No member is a #private one, which a proxy, such as Vue's reactive state, could not reach.

import { EventEmitter } from "eventemitter3";
import { checkCallbackKeys, checkKeys, wrongKind } from "../data/checks.ts";
import { nodeModule } from "../data/node-module.ts";
import { FORMAT, readSaved, type SavedClassifier, VERSION } from "./saved.ts";
import { type Classification, type Document, labelKey, TextModel } from "./text-model.ts";
import {
  checkStemmer,
  checkTokens,
  MISSING_STEMMER,
  type Stemmer,
  type Text,
  WORD_SPLITTER,
} from "./tokens.ts";

export type { Classification, Document, SavedClassifier, Stemmer, Text };

export interface TrainingEvents<L> {
  trainedWithDocument: { index: number; total: number; doc: Document<L> };
  doneTraining: true;
}

type EventArguments<L> = { [Event in keyof TrainingEvents<L>]: [value: TrainingEvents<L>[Event]] };

/** natural's `StorageBackend`, whose own types give `store` a second argument that it does not take. */
export interface Storage {
  store(value: unknown, unused?: unknown): Promise<string>;
  retrieve(key: string): Promise<unknown>;
}

type Callback<L> = (error: Error | null, classifier?: LogisticRegressionClassifier<L> | null) => void;

export class LogisticRegressionClassifier<L = string> extends EventEmitter<EventArguments<L>> {
  docs: Document<L>[] = [];
  stemmer: Stemmer;
  keepStops = false;
  private model: TextModel<L> | undefined;
  /** `features`, until the documents change. */
  private counts: Record<string, number> | undefined;

  /** Without a stemmer, texts are split into lower-case words. */
  constructor(stemmer?: Stemmer | null) {
    super();
    this.stemmer = stemmer ? checkStemmer(stemmer) : WORD_SPLITTER;
  }

  /** Takes what this class or natural's saved, as JSON text or parsed, and the stemmer that it had. */
  static restore<L = string>(
    saved: string | object,
    stemmer?: Stemmer | null,
  ): LogisticRegressionClassifier<L> {
    const { hasStemmer, keepStops, docs, model } = readSaved<L>(
      saved instanceof LogisticRegressionClassifier ? saved.toJSON() : saved,
    );
    const classifier = new LogisticRegressionClassifier<L>(hasStemmer ? (stemmer ?? MISSING_STEMMER) : null);
    classifier.docs = docs;
    classifier.keepStops = keepStops;
    classifier.model = model;
    return classifier;
  }

  static load<L = string>(
    filename: string,
    stemmer: Stemmer | null | undefined,
    callback: Callback<L>,
  ): void {
    if (typeof callback !== "function")
      throw wrongKind("callback", "a function, after the stemmer", callback);
    fileSystem().readFile(filename, "utf8", (readError, text) => {
      if (readError) return callback(readError);
      let classifier: LogisticRegressionClassifier<L>;
      try {
        classifier = LogisticRegressionClassifier.restore<L>(text, stemmer);
      } catch (error) {
        return callback(error as Error);
      }
      callback(null, classifier);
    });
  }

  static async loadFrom<L = string>(
    key: string,
    stemmer: Stemmer | null | undefined,
    storage: Storage,
  ): Promise<LogisticRegressionClassifier<L>> {
    return LogisticRegressionClassifier.restore<L>((await storage.retrieve(key)) as object, stemmer);
  }

  /** How often each token occurs in the documents. */
  get features(): Record<string, number> {
    if (this.counts) return this.counts;
    const counts = new Map<string, number>();
    for (const { text } of this.docs)
      for (const token of text) counts.set(token, (counts.get(token) ?? 0) + 1);
    this.counts = Object.fromEntries(counts);
    return this.counts;
  }

  setOptions(options: { keepStops?: boolean }): void {
    checkKeys("options", options, ["keepStops"]);
    this.keepStops = Boolean(options.keepStops);
  }

  /** As in natural, a document with no label or no tokens is left out. */
  addDocument(text: Text, label: L): void;
  addDocument(text: Text, label: L, options?: unknown): void {
    checkCallbackKeys("addDocument options", options);
    if (label === undefined) return;
    const tokens = this.tokenize(text);
    if (tokens.length > 0) this.docs.push({ label: trim(label), text: tokens });
    this.counts = undefined;
  }

  /** Removes the last document with these tokens and this label, if there is one. */
  removeDocument(text: Text, label: L): void {
    const tokens = this.tokenize(text);
    const key = labelKey(trim(label));
    const index = this.docs.findLastIndex(
      (doc) =>
        doc.text.length === tokens.length &&
        doc.text.every((token, at) => token === tokens[at]) &&
        labelKey(doc.label) === key,
    );
    if (index >= 0) this.docs.splice(index, 1);
    this.counts = undefined;
  }

  /** Trains afresh on all the documents. */
  train(): void;
  train(options?: unknown): void {
    checkCallbackKeys("train options", options);
    const { docs } = this;
    if (docs.length === 0)
      throw new RangeError("train: expected at least one document, got none; call addDocument first");
    for (const [index, doc] of docs.entries())
      this.emit("trainedWithDocument", { index, total: docs.length, doc });
    this.model = TextModel.train(docs);
    this.emit("doneTraining", true);
  }

  retrain(): void;
  retrain(options?: unknown): void {
    checkCallbackKeys("retrain options", options);
    this.train();
  }

  /** Each label and its probability, likeliest first. */
  getClassifications(text: Text): Classification<L>[];
  getClassifications(text: Text, options?: unknown): Classification<L>[] {
    checkCallbackKeys("getClassifications options", options);
    if (!this.model) throw new TypeError("classify: the classifier is not trained; call train() first");
    return this.model.classify(this.tokenize(text));
  }

  classify(text: Text): L;
  classify(text: Text, options?: unknown): L {
    checkCallbackKeys("classify options", options);
    return this.getClassifications(text)[0].label;
  }

  /** 1 for each key of `features` that the text has, else 0. */
  textToFeatures(text: Text): number[] {
    const tokens = new Set(this.tokenize(text));
    return Object.keys(this.features).map((token) => Number(tokens.has(token)));
  }

  save(filename: string, callback?: Callback<L>): void {
    fileSystem().writeFile(filename, JSON.stringify(this), (error) => {
      if (callback) callback(error, error ? null : this);
      else if (error) console.warn(`logit-wasm: the classifier was not saved: ${error.message}`);
    });
  }

  saveTo(storage: Storage): Promise<string> {
    return storage.store(this.toJSON());
  }

  toJSON(): SavedClassifier<L> {
    const model = this.model;
    return {
      format: FORMAT,
      version: VERSION,
      hasStemmer: this.stemmer !== WORD_SPLITTER,
      keepStops: this.keepStops,
      docs: this.docs.map(({ label, text }) => ({ label, text: [...text] })),
      trained: model && {
        tokens: [...model.tokens],
        labels: [...model.labels],
        models: model.models.map((part) => part.toJSON()),
      },
    };
  }

  private tokenize(text: Text): string[] {
    return typeof text === "string"
      ? this.stemmer.tokenizeAndStem(text, this.keepStops)
      : checkTokens("text", text);
  }
}

function trim<L>(label: L): L {
  return typeof label === "string" ? (label.trim() as L) : label;
}

function fileSystem(): typeof import("node:fs") {
  const files = nodeModule("fs");
  if (!files)
    throw new TypeError("save and load need Node 20.16 or later; use JSON.stringify(classifier) and restore");
  return files;
}
