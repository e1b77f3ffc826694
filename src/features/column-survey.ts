// Counts what one column holds, and decides from that whether it is numbers, vectors, categories or an identifier.

import { type TypedArray, wrongKind } from "../data/checks.ts";
import { isComplete } from "../data/complete.ts";
import { inputError, type Place } from "../data/errors.ts";
import { compareLabels } from "../data/labels.ts";
import { asVector } from "../data/tensors.ts";
import { copiesOf } from "../data/weights.ts";
import { type Cells, isFormattedNumber, isMissingMark, numberOf, parseNumber } from "./cells.ts";
import type { LeftOut } from "./encoding.ts";
import { medianAt, NumberSample } from "./median.ts";
import { areDates, areQuantities, isQuantity, SAMPLE_WORDS } from "./notations.ts";
import { Repeats } from "./repeats.ts";
import { type BatchRows, type MedianLimits, RowCount } from "./survey.ts";
import { type ColumnTerm, MAX_LEVELS } from "./terms.ts";

/** Fewer values than this say too little to call a column an identifier. */
export const LEAST_IDENTIFIERS = 10;
const LEAST_MEASUREMENTS = 10;
/** A few quantities, such as "36 months" and "60 months", serve well as categories. */
const MOST_QUANTITY_LEVELS = 12;

/** `"declared"` columns are categories whatever they hold. `"text"` ones count their numbers as text. */
export type Reading = "open" | "text" | "declared";

type Way = "all" | "weighed" | "copies";

const noCounts = (): Record<Way, number[]> => ({ all: [], weighed: [], copies: [] });

interface Word {
  place: Place;
  text: string;
}

export function tooManyLevels(place: Place): RangeError {
  return inputError(RangeError, place, `expected at most ${MAX_LEVELS} categories, got more`);
}

export class ColumnSurvey {
  readonly name: string;
  readonly #reading: Reading;
  readonly #limits: MedianLimits;
  readonly #sample: NumberSample;
  /** Where it was found without a copy of the column. */
  #median: number | undefined;
  /** Each text's place in `#counts`. */
  readonly #texts = new Map<string, number>();
  /** The rows of each text, as lists: an object for each would slow a column of identifiers. */
  #counts = noCounts();
  readonly #repeats: Repeats;
  /** The rows that hold a number, or a vector. */
  readonly #numbers = new RowCount();
  /** Set where the first value is a vector. Encoding checks that the others are like it. */
  #vectorLength: number | undefined;
  /** Set where there are too many texts to go on counting. */
  #leftOut: LeftOut | undefined;
  #firstWord: Word | undefined;
  #firstQuantity: Word | undefined;

  constructor(name: string, reading: Reading, limits: MedianLimits) {
    this.name = name;
    this.#reading = reading;
    this.#limits = limits;
    this.#repeats = new Repeats(name);
    this.#sample = new NumberSample(limits.held);
  }

  add(cells: Cells, rows: BatchRows): void {
    if (this.#reading !== "open") this.#addCells(cells, rows);
    else if (this.#holdsVectors(cells, rows.all)) this.#addVectors(cells, rows);
    else if (isComplete(cells.column)) this.#addNumbers(cells.column.buffers as TypedArray[], rows);
    else this.#addCells(cells, rows);
  }

  #holdsVectors(cells: Cells, rowCount: number): boolean {
    if (this.#vectorLength || this.#numbers.all > 0 || this.#firstWord) return !!this.#vectorLength;
    for (let row = 0; row < rowCount; row++) {
      this.#vectorLength = asVector(cells.at(row))?.length;
      if (this.#vectorLength || !cells.isGap(row)) break;
    }
    return !!this.#vectorLength;
  }

  #addVectors(cells: Cells, { all, weights }: BatchRows): void {
    for (let row = 0; row < all; row++)
      if (asVector(cells.at(row))) this.#numbers.add(weights ? weights[row] : 1);
  }

  #addNumbers(buffers: TypedArray[], rows: BatchRows): void {
    const { held, read } = this.#limits;
    this.#numbers.addAll(rows);
    if (held === Infinity && rows.all > read) {
      this.#median = medianAt(buffers, rows.spread(read));
      return;
    }
    let first = 0;
    for (const buffer of buffers) {
      this.#sample.addAll(buffer, rows.weights, first);
      first += buffer.length;
    }
  }

  #addCells(cells: Cells, { all: rowCount, weights, hashes }: BatchRows): void {
    const takesNumbers = this.#reading === "open";
    const numbers = takesNumbers ? cells.numbers : undefined;
    const [sample, texts, counts] = [this.#sample, this.#texts, this.#counts];
    const placeAt = cells.remembering((row) => {
      const cell = cells.at(row);
      return typeof cell === "string" ? texts.get(cell) : undefined;
    });
    const repeats = this.#reading === "declared" ? undefined : this.#repeats;
    let hasRoom = false;
    for (let row = 0; row < rowCount && !this.#leftOut; row++) {
      let number = numbers ? numbers[row] : Number.NaN;
      const weight = weights ? weights[row] : 1;
      if (!numbers) {
        let place = placeAt(row);
        if (place === undefined) {
          const cell = cells.at(row);
          if (takesNumbers) number = numberOf(cell);
          if (Number.isNaN(number)) place = this.#addText(cells, row, cells.text(row, cell));
        }
        if (place !== undefined) {
          counts.all[place]++;
          counts.weighed[place] += Number(weight > 0);
          counts.copies[place] += copiesOf(weight);
          if (repeats?.isOpen(place) && weight > 0) repeats.add(place, hashes, row, cells.at(row));
        }
      }
      if (Number.isNaN(number)) continue;
      cells.checkSize(row, number);
      if (!hasRoom) sample.reserve(rowCount - row);
      hasRoom = true;
      sample.add(number, weight);
      this.#numbers.add(weight);
    }
  }

  /** `"text"` asks for another survey, since this one did not count the numbers as levels. */
  settle(rows: RowCount, refusesUnseen: boolean): ColumnTerm | LeftOut | "text" {
    const numbers = this.#numbers;
    const column = this.name;
    if (this.#leftOut) return this.#leftOut;
    const filled = rows.gapsBeside(numbers);
    if (this.#vectorLength) return { kind: "vector", column, length: this.#vectorLength, filled };
    const words = [...this.#texts.keys()].filter((text) => !isMissingMark(text));
    // A declared column stays, so that the codes of later batches are not taken for numbers.
    if (this.#reading === "declared" && words.length === 0) return { kind: "category", column, levels: [""] };
    if (this.#reading !== "declared" && numbers.weighed === 0 && !words.some(this.copiesOf, this))
      return { column, reason: "empty" };
    if (words.length === 0) {
      const median = this.#median ?? this.#sample.median(filled ? Infinity : this.#limits.read);
      return { kind: "number", column, median, filled };
    }
    if (words.length > MOST_QUANTITY_LEVELS) this.#refuseQuantities();
    if (this.#reading === "open" && this.#isMostlyNumbers(words))
      return this.#areCodes(words) ? { column, reason: "identifier" } : refuseWord(this.#firstWord as Word);
    if (numbers.all > 0) return "text";
    if (this.#reading !== "declared" && this.#identifiesRows(rows)) return this.#leaveOut();
    // Among codes, "NA" is missing. They sort by value, as R sorts a factor of numbers.
    const levels = words.some((word) => Number.isNaN(parseNumber(word)))
      ? [...this.#texts.keys()].sort(compareLabels)
      : words.sort((left, right) => +left - +right || compareLabels(left, right));
    return { kind: "category", column, levels: this.#weighLevels(levels, rows, refusesUnseen) };
  }

  /** The rows that hold this text, with their copies. */
  copiesOf(text: string): number {
    return this.#counts.copies[this.#texts.get(text) as number];
  }

  /**
   * Adds the missing level, and drops those that only rows of weight 0 have. Where that would get those rows
   * refused, their levels come last instead, so that none is the baseline.
   */
  #weighLevels(texts: string[], rows: RowCount, refusesUnseen: boolean): string[] {
    const [weighed, weightless]: string[][] = [[], []];
    for (const text of texts) (this.copiesOf(text) > 0 ? weighed : weightless).push(text);
    if (rows.all > this.#countOf(texts, "all"))
      (rows.weighed > this.#countOf(texts, "weighed") ? weighed : weightless).push("");
    return refusesUnseen ? [...weighed, ...weightless] : weighed;
  }

  /** Returns the text's place in `#counts`. */
  #addText(cells: Cells, row: number, text: string): number | undefined {
    if (text === "") return undefined;
    const texts = this.#texts;
    const known = texts.get(text);
    if (known !== undefined) return known;
    if (!this.#firstWord && !isMissingMark(text)) this.#firstWord = { place: cells.place(row), text };
    if (!this.#firstQuantity && texts.size < SAMPLE_WORDS && isQuantity(text))
      this.#firstQuantity = { place: cells.place(row), text };
    const { all, weighed, copies } = this.#counts;
    texts.set(text, all.push(0) - 1);
    weighed.push(0);
    copies.push(0);
    if (texts.size <= MAX_LEVELS) return texts.size - 1;
    if (this.#reading === "declared" || !this.#identifiesRows()) throw tooManyLevels(cells.place(row));
    this.#leftOut = this.#leaveOut();
    texts.clear();
    this.#counts = noCounts();
    return undefined;
  }

  /** For a column whose values seldom repeat. */
  #leaveOut(): LeftOut {
    this.#refuseQuantities();
    return { column: this.name, reason: areDates(this.#firstTexts) ? "date" : "identifier" };
  }

  #refuseQuantities(): void {
    if (this.#reading === "open" && this.#firstQuantity && areQuantities(this.#firstTexts))
      refuseWord(this.#firstQuantity);
  }

  get #firstTexts(): string[] {
    const texts: string[] = [];
    for (const text of this.#texts.keys()) if (texts.push(text) === SAMPLE_WORDS) break;
    return texts;
  }

  #countOf(texts: Iterable<string>, way: Way): number {
    let count = 0;
    for (const text of texts) count += this.#counts[way][this.#texts.get(text) as number];
    return count;
  }

  /** A value that occurs in one row, or only in its copies, can teach nothing about another row. */
  #identifiesRows(rows?: RowCount): boolean {
    let [singles, textCount] = [0, 0];
    for (const count of this.#counts.copies) {
      singles += Number(count === 1);
      textCount += count;
    }
    const areMost = (valueCount: number, cellCount: number): boolean =>
      valueCount >= LEAST_IDENTIFIERS &&
      (cellCount > (rows?.copies ?? textCount) / 2 || cellCount > 0.9 * textCount);
    const names = this.#repeats.rowNames(this.#counts);
    return areMost(singles, singles) || (!!names && areMost(names.count, names.share * textCount));
  }

  /** By rows or by distinct values. Many fractions are measurements, however many words stand among them. */
  #isMostlyNumbers(words: string[]): boolean {
    const formatted = words.filter(isFormattedNumber);
    if (formatted.length + this.#numbers.all === 0) return false;
    const distinct = [...new Set(this.#sample.values.subarray(0, 4096))];
    return (
      this.#numbers.copies + 2 * this.#countOf(formatted, "copies") >= this.#countOf(words, "copies") ||
      distinct.length + 2 * formatted.length > words.length ||
      distinct.filter((number) => !Number.isInteger(number)).length >= LEAST_MEASUREMENTS
    );
  }

  /** Such as ticket numbers: whole numbers that seldom repeat, and a good share of words with digits that do neither. */
  #areCodes(words: string[]): boolean {
    const codes = words.filter((word) => /[a-z].*\d/i.test(word.slice(0, 100)));
    const numbers = this.#sample.values.subarray(0, 4096);
    const copiesEach = this.#repeats.rowNames(this.#counts)?.copiesEach ?? 1;
    const wordCount = this.#countOf(words, "copies") / copiesEach;
    const numberCount = this.#numbers.copies / copiesEach;
    return (
      codes.length >= Math.max(3, wordCount / 2) &&
      wordCount > numberCount / 10 &&
      numbers.every(Number.isInteger) &&
      new Set(numbers).size * this.#numbers.all >= (numbers.length * numberCount) / 2
    );
  }
}

function refuseWord({ place, text }: Word): never {
  const expected =
    isFormattedNumber(text) || isQuantity(text)
      ? "a plain number, such as 1234.5"
      : "a number, like the others";
  throw wrongKind(place, expected, text, {
    code: "not-a-number",
    advice: "If the column holds categories, name it in categorical; to do without it, remove it",
  });
}
