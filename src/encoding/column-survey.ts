// Counts what one column holds, and decides from that whether it is numbers, categories or an identifier.

import { describe } from "../data/checks.ts";
import { compareLabels } from "../data/labels.ts";
import { type Cells, isFormattedNumber, isMissingMark, numberOf, parseNumber } from "./cells.ts";
import type { ColumnEncoding, LeftOut } from "./encoding.ts";
import { NumberSample } from "./median.ts";

export const MAX_LEVELS = 2 ** 20;
/** Fewer values than this say too little to call a column an identifier. */
const LEAST_IDENTIFIERS = 10;
const LEAST_MEASUREMENTS = 10;

/** `"declared"` columns are categories whatever they hold. `"text"` ones count their numbers as text. */
export type Reading = "open" | "text" | "declared";

export function tooManyLevels(place: string): RangeError {
  return new RangeError(`${place}: expected at most ${MAX_LEVELS} categories, got more`);
}

export class ColumnSurvey {
  readonly name: string;
  /** The rows that have this column, if only as null. */
  listedCount = 0;
  readonly #reading: Reading;
  readonly #sample: NumberSample;
  /** Each text's place in `#counts`. */
  readonly #texts = new Map<string, number>();
  readonly #counts: number[] = [];
  #numberCount = 0;
  #isIdentifier = false;
  #firstWord: { place: string; text: string } | undefined;

  constructor(name: string, reading: Reading, mostNumbers: number) {
    this.name = name;
    this.#reading = reading;
    this.#sample = new NumberSample(mostNumbers);
  }

  add(cells: Cells, rowCount: number, weights: Float64Array | undefined): void {
    const takesNumbers = this.#reading === "open";
    const numbers = takesNumbers ? cells.numbers : undefined;
    const [sample, texts] = [this.#sample, this.#texts];
    const placeAt = cells.remembering((row) => {
      const cell = cells.at(row);
      return typeof cell === "string" ? texts.get(cell) : undefined;
    });
    let hasRoom = false;
    for (let row = 0; row < rowCount && !this.#isIdentifier; row++) {
      let number = numbers ? numbers[row] : Number.NaN;
      if (!numbers) {
        const known = placeAt(row);
        if (known !== undefined) this.#counts[known]++;
        else {
          const cell = cells.at(row);
          if (takesNumbers) number = numberOf(cell);
          if (Number.isNaN(number)) this.#addText(cells, row, cells.text(row, cell));
        }
      }
      if (Number.isNaN(number)) continue;
      cells.checkSize(row, number);
      if (!hasRoom) sample.reserve(rowCount - row);
      hasRoom = true;
      sample.add(number, weights ? weights[row] : 1);
      this.#numberCount++;
    }
  }

  /** `"text"` asks for another survey, since this one did not count the numbers as levels. */
  settle(rowCount: number): ColumnEncoding | LeftOut | "text" {
    const { name } = this;
    const leftOut = (reason: LeftOut["reason"]): LeftOut => ({ column: name, reason });
    if (this.#isIdentifier) return leftOut("identifier");
    const optional = this.listedCount < rowCount || undefined;
    const words = [...this.#texts.keys()].filter((text) => !isMissingMark(text));
    if (words.length === 0 && this.#numberCount === 0) return leftOut("empty");
    if (words.length === 0)
      return { name, median: this.#sample.median(), filled: rowCount - this.#numberCount, optional };
    if (this.#reading === "open" && this.#isMostlyNumbers(words))
      return this.#areCodes(words) ? leftOut("identifier") : this.#refuseWord();
    if (this.#numberCount > 0) return "text";
    if (this.#reading !== "declared" && this.#identifiesRows(rowCount)) return leftOut("identifier");
    // Among codes, "NA" is missing. They sort by value, as R sorts a factor of numbers.
    const levels = words.some((word) => Number.isNaN(parseNumber(word)))
      ? [...this.#texts.keys()].sort(compareLabels)
      : words.sort((left, right) => +left - +right || compareLabels(left, right));
    return { name, levels: this.#countOf(levels) < rowCount ? [...levels, ""] : levels, optional };
  }

  #addText(cells: Cells, row: number, text: string): void {
    if (text === "") return;
    const texts = this.#texts;
    const known = texts.get(text);
    if (known !== undefined) {
      this.#counts[known]++;
      return;
    }
    if (!this.#firstWord && !isMissingMark(text)) this.#firstWord = { place: cells.place(row), text };
    texts.set(text, this.#counts.push(1) - 1);
    if (texts.size <= MAX_LEVELS) return;
    if (this.#reading === "declared" || !this.#identifiesRows(this.#textCount))
      throw tooManyLevels(cells.place(row));
    this.#isIdentifier = true;
    texts.clear();
    this.#counts.length = 0;
  }

  get #textCount(): number {
    return this.#counts.reduce((sum, count) => sum + count, 0);
  }

  #countOf(texts: Iterable<string>): number {
    let count = 0;
    for (const text of texts) count += this.#counts[this.#texts.get(text) as number];
    return count;
  }

  /** A value that occurs once can teach nothing about another row. */
  #identifiesRows(rowCount: number): boolean {
    const singles = this.#counts.reduce((sum, count) => sum + Number(count === 1), 0);
    return singles >= LEAST_IDENTIFIERS && (singles > rowCount / 2 || singles > 0.9 * this.#textCount);
  }

  /** By rows or by distinct values. Many fractions are measurements, however many words stand among them. */
  #isMostlyNumbers(words: string[]): boolean {
    const formatted = words.filter(isFormattedNumber);
    if (formatted.length + this.#numberCount === 0) return false;
    const distinct = [...new Set(this.#sample.values.subarray(0, 4096))];
    return (
      this.#numberCount + 2 * this.#countOf(formatted) >= this.#countOf(words) ||
      distinct.length + 2 * formatted.length > words.length ||
      distinct.filter((number) => !Number.isInteger(number)).length >= LEAST_MEASUREMENTS
    );
  }

  /** Such as ticket numbers: whole numbers that seldom repeat, and a good share of words with digits that do neither. */
  #areCodes(words: string[]): boolean {
    const codes = words.filter((word) => /[a-z].*\d/i.test(word.slice(0, 100)));
    const numbers = this.#sample.values.subarray(0, 4096);
    const wordCount = this.#countOf(words);
    return (
      codes.length >= Math.max(3, wordCount / 2) &&
      wordCount > this.#numberCount / 10 &&
      numbers.every(Number.isInteger) &&
      new Set(numbers).size >= numbers.length / 2
    );
  }

  #refuseWord(): never {
    const { place, text } = this.#firstWord as { place: string; text: string };
    const expected = isFormattedNumber(text) ? "a plain number, such as 1234.5" : "a number, like the others";
    throw new TypeError(
      `${place}: expected ${expected}, got ${describe(text)}. If the column holds categories, name it in categorical`,
    );
  }
}
