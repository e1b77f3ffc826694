// Finds the level that a cell stands for.

import { canonical, isMissingMark, plainCode } from "./cells.ts";
import { type CategoryTerm, cachedByTerm } from "./terms.ts";

type Spellings = Map<unknown, string | undefined>;

export class LevelIndex {
  /** The place of each level among the indicators. The baseline's is −1. */
  readonly codes: Map<unknown, number>;
  #byCode: Spellings | undefined;
  #byLetters: Spellings | undefined;

  constructor({ levels, baseline }: Pick<CategoryTerm, "levels" | "baseline">) {
    this.codes = new Map(levels.map((level, code) => [level, code]));
    if (baseline !== undefined) this.codes.set(baseline, -1);
  }

  /**
   * The level that a cell's text stands for, or else that text. "NA" is a level where training saw it, as it
   * may be a region.
   */
  levelOf(text: string): string {
    const level = this.trainingLevelOf(text);
    if (this.codes.has(level) || level === "") return level;
    this.#byLetters ??= this.#spellings((known) => canonical(known).toLowerCase());
    const letters = text.toLowerCase();
    // Readers of files, such as DuckDB's, turn "yes" and "no", or "t" and "f", into booleans.
    const word = letters === "true" ? "yes" : letters === "false" && "no";
    return (
      this.#byLetters.get(letters) ??
      this.#byLetters.get(word) ??
      this.#byLetters.get(word && letters[0]) ??
      text
    );
  }

  /** The same for rows that may bring new levels. There case matters, as it does in a first fit. */
  trainingLevelOf(text: string): string {
    if (this.codes.has(text)) return text;
    if (isMissingMark(text)) return "";
    const code = plainCode(text);
    if (!/^-?\d+$/.test(code)) return text;
    this.#byCode ??= this.#spellings(plainCode);
    return this.#byCode.get(code) ?? text;
  }

  /** The level that has each key, or nothing where several have. */
  #spellings(keyOf: (level: string) => string): Spellings {
    const spellings: Spellings = new Map();
    for (const level of this.codes.keys() as Iterable<string>) {
      const key = keyOf(level);
      spellings.set(key, spellings.has(key) ? undefined : level);
    }
    return spellings;
  }
}

export const levelsOf = /* @__PURE__ */ cachedByTerm((term: CategoryTerm) => new LevelIndex(term));
