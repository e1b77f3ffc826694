// How a table's named columns become a model's features.

import { isMissingMark, plainCode } from "./cells.ts";

/** A column with `levels` is a category. One with neither those nor a `median` takes numbers only. */
export interface ColumnEncoding {
  name: string;
  /** Stands in for a missing number. */
  median?: number;
  /** How many training rows lacked the number. If any did, an indicator follows it. */
  filled?: number;
  /** One indicator each. The missing level is the empty text. */
  levels?: string[];
  /** The level that has no indicator. */
  baseline?: string;
  /** Training records left this key out, so later ones may too. */
  optional?: boolean;
}

export const LEFT_OUT_REASONS = ["identifier", "date", "empty"] as const;

export interface LeftOut {
  column: string;
  reason: (typeof LEFT_OUT_REASONS)[number];
}

export interface Filled {
  column: string;
  count: number;
  value: number;
}

export interface EncodingParts {
  columns: ColumnEncoding[];
  leftOut: LeftOut[];
  /** Without a penalty, a level with no indicator would pass for the baseline. */
  refusesUnseen: boolean;
}

export class Encoding implements EncodingParts {
  readonly columns: ColumnEncoding[];
  readonly leftOut: LeftOut[];
  readonly refusesUnseen: boolean;
  readonly columnNames: readonly string[];
  readonly featureCount: number;
  /** Whether the columns are the features, as they stand. */
  readonly isPlain: boolean;
  readonly #codes: Map<unknown, number>[] = [];
  /** For each column, the level that has each plain code, or nothing where several have. */
  readonly #spellings: Map<string, string | undefined>[] = [];

  constructor({ columns, leftOut, refusesUnseen }: EncodingParts) {
    this.columns = columns;
    this.leftOut = leftOut;
    this.refusesUnseen = refusesUnseen;
    this.columnNames = Object.freeze(columns.map(({ name }) => name));
    this.featureCount = columns.reduce((count, column) => count + widthOf(column), 0);
    this.isPlain = columns.every(({ median, levels }) => median === undefined && !levels);
  }

  static plain(names: readonly string[] | undefined): Encoding | undefined {
    return (
      names && new Encoding({ columns: names.map((name) => ({ name })), leftOut: [], refusesUnseen: false })
    );
  }

  get filled(): Filled[] {
    return this.columns.flatMap(({ name, filled, median }) =>
      filled ? [{ column: name, count: filled, value: median as number }] : [],
    );
  }

  featureNames(): string[] {
    return this.#eachFeature((name, level) =>
      level === undefined ? name : level === "" ? `${name} (missing)` : `${name}=${level}`,
    );
  }

  /** For each feature, its place in the `other` encoding, or −1. */
  placesIn(other: Encoding): number[] {
    const key = (name: string, level?: string): string => JSON.stringify([name, level]);
    const places = new Map(other.#eachFeature(key).map((feature, place) => [feature, place]));
    return this.#eachFeature((name, level) => places.get(key(name, level)) ?? -1);
  }

  /** The place of each level among its column's indicators. The baseline's is −1. */
  codesOf(index: number): ReadonlyMap<unknown, number> {
    if (!this.#codes[index]) {
      const { levels = [], baseline } = this.columns[index];
      this.#codes[index] = new Map(levels.map((level, code) => [level, code]));
      if (baseline !== undefined) this.#codes[index].set(baseline, -1);
    }
    return this.#codes[index];
  }

  /** The level that a cell's text stands for. "NA" is a level where training saw it, as it may be a region. */
  levelOf(index: number, text: string): string {
    const codes = this.codesOf(index);
    if (codes.has(text)) return text;
    if (isMissingMark(text)) return "";
    if (!this.#spellings[index]) {
      const spellings = new Map<string, string | undefined>();
      for (const level of codes.keys() as Iterable<string>) {
        const code = plainCode(level);
        if (/^-?\d+$/.test(code)) spellings.set(code, spellings.has(code) ? undefined : level);
      }
      this.#spellings[index] = spellings;
    }
    return this.#spellings[index].get(plainCode(text)) ?? text;
  }

  #eachFeature<T>(describe: (name: string, level?: string) => T): T[] {
    return this.columns.flatMap(({ name, levels, filled }) =>
      (levels ?? (filled ? [undefined, ""] : [undefined])).map((level) => describe(name, level)),
    );
  }
}

/** A matrix's columns are x0, x1 and so on. */
export function featureNamesOf(encoding: Encoding | undefined, columnCount: number): string[] {
  return encoding?.featureNames() ?? Array.from({ length: columnCount }, (_, column) => `x${column}`);
}

export function widthOf({ levels, filled }: ColumnEncoding): number {
  return levels ? levels.length : filled ? 2 : 1;
}
