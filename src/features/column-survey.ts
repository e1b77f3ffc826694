// Counts what one column holds, and decides from that whether it is numbers, categories or an identifier.

import { type TypedArray, wrongKind } from "../data/checks.ts";
import { isComplete } from "../data/complete.ts";
import { inputError, type Place } from "../data/errors.ts";
import { compareLabels } from "../data/labels.ts";
import { copiesOf } from "../data/weights.ts";
import { type Cells, isFormattedNumber, isMissingMark, numberOf, parseNumber } from "./cells.ts";
import type { ColumnEncoding, LeftOut } from "./encoding.ts";
import type { FirstRows } from "./first-rows.ts";
import { medianAt, NumberSample, spreadRows } from "./median.ts";
import { areDates, areQuantities, isQuantity, SAMPLE_WORDS } from "./notations.ts";

export const MAX_LEVELS = 2 ** 20;
/** Fewer values than this say too little to call a column an identifier. */
const LEAST_IDENTIFIERS = 10;
const LEAST_MEASUREMENTS = 10;
/** A few quantities, such as "36 months" and "60 months", serve well as categories. */
const MOST_QUANTITY_LEVELS = 12;

/** `"declared"` columns are categories whatever they hold. `"text"` ones count their numbers as text. */
export type Reading = "open" | "text" | "declared";

/** A number of rows, counted in three ways. */
export class RowCount {
  all = 0;
  /** Those with any weight. */
  weighed = 0;
  /** The rows that they stand for. */
  copies = 0;

  add(weight: number): void {
    this.all++;
    if (weight === 0) return;
    this.weighed++;
    this.copies += copiesOf(weight);
  }

  addAll({ all, weighed, copies }: RowCount): void {
    this.all += all;
    this.weighed += weighed;
    this.copies += copies;
  }
}

/** The rows of one table, which all of its columns share. */
export class BatchRows extends RowCount {
  readonly weights: Float64Array | undefined;
  #spread: Uint32Array | undefined;

  constructor(rowCount: number, weights: Float64Array | undefined) {
    super();
    this.weights = weights;
    if (weights) for (let row = 0; row < rowCount; row++) this.add(weights[row]);
    else this.all = this.weighed = this.copies = rowCount;
  }

  spread(count: number): Uint32Array {
    if (this.#spread?.length !== count) this.#spread = spreadRows(this.all, this.weights, count);
    return this.#spread;
  }
}

/** What bounds the work on one column's median. */
export interface MedianLimits {
  /** The most numbers to hold. Infinity means that there is only one table. */
  held: number;
  /** The most to read where there are no gaps, so that the fit does not depend on the median. */
  read: number;
}

/** Whether a value on one row of weight k has occurred once, or k times. */
type Basis = "weighed" | "copies";

const noCounts = (): Record<Basis | "all", number[]> => ({ all: [], weighed: [], copies: [] });

interface Word {
  place: Place;
  text: string;
}

export function tooManyLevels(place: Place): RangeError {
  return inputError(RangeError, place, `expected at most ${MAX_LEVELS} categories, got more`);
}

export class ColumnSurvey {
  readonly name: string;
  /** The rows that have this column, if only as null. */
  listedCount = 0;
  readonly #reading: Reading;
  readonly #limits: MedianLimits;
  readonly #sample: NumberSample;
  /** Where it was found without a copy of the column. */
  #median: number | undefined;
  /** Each text's place in `#counts`. */
  readonly #texts = new Map<string, number>();
  /** A `RowCount` for each text, as three lists: an object for each would slow a column of identifiers. */
  #counts = noCounts();
  readonly #numbers = new RowCount();
  /** Set where there are too many texts to go on counting. */
  #leftOut: LeftOut | undefined;
  #firstWord: Word | undefined;
  #firstQuantity: Word | undefined;

  constructor(name: string, reading: Reading, limits: MedianLimits) {
    this.name = name;
    this.#reading = reading;
    this.#limits = limits;
    this.#sample = new NumberSample(limits.held);
  }

  add(cells: Cells, rows: BatchRows): void {
    if (this.#reading === "open" && isComplete(cells.column))
      this.#addNumbers(cells.column.buffers as TypedArray[], rows);
    else this.#addCells(cells, rows);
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

  #addCells(cells: Cells, { all: rowCount, weights }: BatchRows): void {
    const takesNumbers = this.#reading === "open";
    const numbers = takesNumbers ? cells.numbers : undefined;
    const [sample, texts, counts] = [this.#sample, this.#texts, this.#counts];
    const placeAt = cells.remembering((row) => {
      const cell = cells.at(row);
      return typeof cell === "string" ? texts.get(cell) : undefined;
    });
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

  /**
   * `rows` are all of them, whether or not they have the column.
   * `"text"` asks for another survey, since this one did not count the numbers as levels.
   */
  settle(rows: RowCount, refusesUnseen: boolean, firstRows: FirstRows): ColumnEncoding | LeftOut | "text" {
    const numbers = this.#numbers;
    const seldomRepeats = (test: (basis: Basis) => boolean): boolean =>
      test("copies") || (rows.copies > rows.weighed && test("weighed") && firstRows.areDistinctWithout(name));
    const { name } = this;
    const leftOut = (reason: LeftOut["reason"]): LeftOut => ({ column: name, reason });
    if (this.#leftOut) return this.#leftOut;
    const optional = this.listedCount < rows.all || undefined;
    const words = [...this.#texts.keys()].filter((text) => !isMissingMark(text));
    // A declared column stays, so that the codes of later batches are not taken for numbers.
    if (this.#reading === "declared" && words.length === 0) return { name, levels: [""], optional };
    if (this.#reading !== "declared" && numbers.weighed === 0 && !words.some(this.#isWeighed, this))
      return leftOut("empty");
    if (words.length === 0) {
      const gaps = rows.weighed - numbers.weighed;
      const filled = gaps && Math.min(Math.max(gaps, rows.copies - numbers.copies), Number.MAX_SAFE_INTEGER);
      const median = this.#median ?? this.#sample.median(filled ? Infinity : this.#limits.read);
      return { name, median, filled, optional };
    }
    if (words.length > MOST_QUANTITY_LEVELS) this.#refuseQuantities();
    if (this.#reading === "open" && this.#isMostlyNumbers(words))
      return seldomRepeats((basis) => this.#areCodes(words, basis))
        ? leftOut("identifier")
        : refuseWord(this.#firstWord as Word);
    if (numbers.all > 0) return "text";
    if (this.#reading !== "declared" && seldomRepeats((basis) => this.#identifiesRows(basis, rows)))
      return this.#leaveOut();
    // Among codes, "NA" is missing. They sort by value, as R sorts a factor of numbers.
    const levels = words.some((word) => Number.isNaN(parseNumber(word)))
      ? [...this.#texts.keys()].sort(compareLabels)
      : words.sort((left, right) => +left - +right || compareLabels(left, right));
    return { name, levels: this.#weighLevels(levels, rows, refusesUnseen), optional };
  }

  /**
   * Adds the missing level, and drops those that only rows of weight 0 have. Where that would get those rows
   * refused, their levels come last instead, so that none is the baseline.
   */
  #weighLevels(texts: string[], rows: RowCount, refusesUnseen: boolean): string[] {
    const [weighed, weightless]: string[][] = [[], []];
    for (const text of texts) (this.#isWeighed(text) ? weighed : weightless).push(text);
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
    if (this.#reading === "declared" || !this.#identifiesRows("weighed"))
      throw tooManyLevels(cells.place(row));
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

  #isWeighed(text: string): boolean {
    return this.#counts.weighed[this.#texts.get(text) as number] > 0;
  }

  #countOf(texts: Iterable<string>, way: Basis | "all"): number {
    let count = 0;
    for (const text of texts) count += this.#counts[way][this.#texts.get(text) as number];
    return count;
  }

  /** A value that occurs once can teach nothing about another row. */
  #identifiesRows(basis: Basis, rows?: RowCount): boolean {
    let [singles, textCount] = [0, 0];
    for (const count of this.#counts[basis]) {
      singles += Number(count === 1);
      textCount += count;
    }
    return (
      singles >= LEAST_IDENTIFIERS &&
      (singles > (rows?.[basis] ?? textCount) / 2 || singles > 0.9 * textCount)
    );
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
  #areCodes(words: string[], basis: Basis): boolean {
    const codes = words.filter((word) => /[a-z].*\d/i.test(word.slice(0, 100)));
    const numbers = this.#sample.values.subarray(0, 4096);
    const wordCount = this.#countOf(words, basis);
    const { [basis]: numberCount, all } = this.#numbers;
    return (
      codes.length >= Math.max(3, wordCount / 2) &&
      wordCount > numberCount / 10 &&
      numbers.every(Number.isInteger) &&
      new Set(numbers).size * all >= (numbers.length * numberCount) / 2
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
