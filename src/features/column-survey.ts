// Counts what one column holds, and decides from that whether it is numbers, vectors, categories or an identifier.

import { type TypedArray, wrongKind } from "../data/checks.ts";
import { isComplete } from "../data/complete.ts";
import { inputError, type Place } from "../data/errors.ts";
import { compareLabels } from "../data/labels.ts";
import { sum } from "../data/numbers.ts";
import { asVector } from "../data/tensors.ts";
import { type Cells, isFormattedNumber, isMissingMark, numberOf, parseNumber } from "./cells.ts";
import type { LeftOut } from "./encoding.ts";
import { NumberSample } from "./median.ts";
import { areDates, areQuantities, isQuantity, SAMPLE_WORDS } from "./notations.ts";
import { type BatchRows, type MedianLimits, RowCount } from "./survey.ts";
import { type ColumnTerm, MAX_LEVELS } from "./terms.ts";
import { ValueTally } from "./value-tally.ts";

/** Fewer values than this say too little to call a column an identifier. */
export const LEAST_IDENTIFIERS = 10;
const LEAST_MEASUREMENTS = 10;
/** A few quantities, such as "36 months" and "60 months", serve well as categories. */
const MOST_QUANTITY_LEVELS = 12;

/** `"declared"` columns are categories whatever they hold. `"text"` ones count their numbers as text. */
export type Reading = "open" | "text" | "declared";

interface Word {
  place: Place;
  text: string;
}

export function tooManyLevels(place: Place): RangeError {
  return inputError(RangeError, place, `expected at most ${MAX_LEVELS} categories, got more`);
}

export class ColumnSurvey {
  readonly #name: string;
  readonly #reading: Reading;
  readonly #limits: MedianLimits;
  /** The rows that hold a number, or a vector. */
  readonly numbers = new RowCount();
  // A wide table has many columns of plain numbers, which need neither of these two.
  #sample: NumberSample | undefined;
  #texts: ValueTally | undefined;
  /** Set for a whole column of plain numbers, and where there are too many texts to go on counting. */
  verdict: ColumnTerm | LeftOut | undefined;
  /** Set where the first value is a vector. Encoding checks that the others are like it. */
  vectorLength: number | undefined;
  firstWord: Word | undefined;
  firstQuantity: Word | undefined;

  constructor(name: string, reading: Reading, limits: MedianLimits) {
    this.#name = name;
    this.#reading = reading;
    this.#limits = limits;
  }

  get texts(): ValueTally {
    this.#texts ??= new ValueTally();
    return this.#texts;
  }

  get values(): NumberSample {
    this.#sample ??= new NumberSample(this.#limits.held);
    return this.#sample;
  }

  add(cells: Cells, rows: BatchRows): void {
    if (this.#reading !== "open") this.#addCells(cells, rows);
    else if (this.#holdsVectors(cells, rows.all)) this.#addVectors(cells, rows);
    else if (isComplete(cells.column)) this.#addNumbers(cells.column.buffers as TypedArray[], rows);
    else if (cells.numbers && !rows.weights) this.#addAmongGaps(cells, cells.numbers);
    else this.#addCells(cells, rows);
  }

  #holdsVectors(cells: Cells, rowCount: number): boolean {
    if (this.vectorLength || this.numbers.all > 0 || this.firstWord) return !!this.vectorLength;
    for (let row = 0; row < rowCount; row++) {
      const cell = cells.at(row);
      this.vectorLength = asVector(cell)?.length;
      if (this.vectorLength || Number.isFinite(cell) || !cells.isGap(row)) break;
    }
    return !!this.vectorLength;
  }

  #addVectors(cells: Cells, { all, weights }: BatchRows): void {
    for (let row = 0; row < all; row++)
      if (asVector(cells.at(row))) this.numbers.add(weights ? weights[row] : 1);
  }

  #addNumbers(buffers: TypedArray[], rows: BatchRows): void {
    const { held, read } = this.#limits;
    this.numbers.addAll(rows);
    if (held === Infinity && rows.weighed > 0) {
      this.verdict = { kind: "number", column: this.#name, median: rows.medianOf(buffers, read), filled: 0 };
      return;
    }
    let first = 0;
    for (const buffer of buffers) {
      this.values.addAll(buffer, rows.weights, first);
      first += buffer.length;
    }
  }

  #addAmongGaps(cells: Cells, numbers: Float64Array): void {
    const present = new Float64Array(numbers.length);
    let count = 0;
    for (let row = 0; row < numbers.length; row++) {
      const number = numbers[row];
      cells.checkSize(row, number);
      present[count] = number;
      count += +!Number.isNaN(number);
    }
    this.values.addAll(present.subarray(0, count), undefined, 0);
    this.numbers.addAll({ all: count, weighed: count, copies: count } as RowCount);
  }

  #addCells(cells: Cells, { all: rowCount, weights, hashes }: BatchRows): void {
    const takesNumbers = this.#reading === "open";
    const numbers = takesNumbers ? cells.numbers : undefined;
    const [sample, texts] = [this.values, this.texts];
    const placeAt = cells.remembering((row) => texts.places.get(cells.at(row) as string));
    const ownHashes = this.#reading === "declared" ? undefined : hashes;
    let hasRoom = false;
    for (let row = 0; row < rowCount && !this.verdict; row++) {
      let number = numbers ? numbers[row] : Number.NaN;
      const weight = weights ? weights[row] : 1;
      if (!numbers) {
        let place = placeAt(row);
        if (place === undefined) {
          const cell = cells.at(row);
          if (takesNumbers) number = numberOf(cell);
          if (Number.isNaN(number)) place = this.#addText(cells, row, cells.text(row, cell));
        }
        if (place !== undefined) texts.count(place, weight, cells, row, ownHashes);
      }
      if (Number.isNaN(number)) continue;
      cells.checkSize(row, number);
      if (!hasRoom) sample.reserve(rowCount - row);
      hasRoom = true;
      sample.add(number, weight);
      this.numbers.add(weight);
    }
  }

  /** Returns the text's place. */
  #addText(cells: Cells, row: number, text: string): number | undefined {
    const { places } = this.texts;
    if (text === "" || places.has(text)) return places.get(text);
    if (!this.firstWord && !isMissingMark(text)) this.firstWord = { place: cells.place(row), text };
    if (!this.firstQuantity && places.size < SAMPLE_WORDS && isQuantity(text))
      this.firstQuantity = { place: cells.place(row), text };
    return this.enter(text, () => cells.place(row));
  }

  /** Returns a new text's place, unless it is one too many. */
  enter(text: string, placeOf: () => Place): number | undefined {
    const { places } = this.texts;
    if (places.size < MAX_LEVELS) return this.texts.enter(text);
    if (this.#reading === "declared" || !this.#identifiesRows()) throw tooManyLevels(placeOf());
    this.verdict = this.#leaveOut([...places.keys()]);
    this.#texts = undefined;
    return undefined;
  }

  /** `"text"` asks for another survey, since this one did not count the numbers as levels. */
  settle(rows: RowCount, refusesUnseen: boolean): ColumnTerm | LeftOut | "text" {
    if (this.verdict) return this.verdict;
    const [column, numbers, { texts }] = [this.#name, this.numbers, this];
    const filled = rows.gapsBeside(numbers);
    if (this.vectorLength) return { kind: "vector", column, length: this.vectorLength, filled };
    const all = [...texts.places.keys()];
    const words = all.filter((text) => !isMissingMark(text));
    const isDeclared = this.#reading === "declared";
    if (!isDeclared && numbers.weighed + texts.total(words) === 0) return { column, reason: "empty" };
    // A declared column stays, so that the codes of later batches are not taken for numbers.
    if (words.length === 0)
      return isDeclared
        ? { kind: "category", column, levels: [""] }
        : {
            kind: "number",
            column,
            median: this.values.median(filled ? Infinity : this.#limits.read),
            filled,
          };
    if (words.length > MOST_QUANTITY_LEVELS) this.#refuseQuantities(all);
    if (this.#reading === "open" && this.#isMostlyNumbers(words))
      return this.#areCodes(words) ? { column, reason: "identifier" } : refuseWord(this.firstWord as Word);
    if (numbers.all > 0) return "text";
    if (!isDeclared && this.#identifiesRows(rows)) return this.#leaveOut(all);
    // Among codes, "NA" is missing. They sort by value, as R sorts a factor of numbers.
    const found = words.some((word) => Number.isNaN(parseNumber(word)))
      ? all.sort(compareLabels)
      : words.sort((left, right) => +left - +right || compareLabels(left, right));
    const [levels, weightless]: string[][] = [[], []];
    for (const text of found) (texts.total([text]) > 0 ? levels : weightless).push(text);
    if (rows.all > texts.total(found, texts.all))
      (rows.weighed > texts.total(found, texts.weighed) ? levels : weightless).push("");
    // The levels that only rows of weight 0 have stay if those would else be refused: last, so that none is the baseline.
    return { kind: "category", column, levels: refusesUnseen ? levels.concat(weightless) : levels };
  }

  /** For a column whose values seldom repeat. */
  #leaveOut(all: string[]): LeftOut {
    this.#refuseQuantities(all);
    return { column: this.#name, reason: areDates(all.slice(0, SAMPLE_WORDS)) ? "date" : "identifier" };
  }

  #refuseQuantities(all: string[]): void {
    if (this.#reading === "open" && this.firstQuantity && areQuantities(all.slice(0, SAMPLE_WORDS)))
      refuseWord(this.firstQuantity);
  }

  /** A value that occurs in one row, or only in its copies, can teach nothing about another row. */
  #identifiesRows(rows?: RowCount): boolean {
    const { copies } = this.texts;
    const [singles, textCount] = [
      copies.filter((count) => count === 1).length,
      sum(new Float64Array(copies)),
    ];
    const areMost = (valueCount: number, cellCount: number): boolean =>
      valueCount >= LEAST_IDENTIFIERS &&
      (cellCount > (rows?.copies ?? textCount) / 2 || cellCount > 0.9 * textCount);
    const names = this.texts.rowNames();
    return areMost(singles, singles) || (!!names && areMost(names.count, names.share * textCount));
  }

  /** By rows or by distinct values. Many fractions are measurements, however many words stand among them. */
  #isMostlyNumbers(words: string[]): boolean {
    const formatted = words.filter(isFormattedNumber);
    if (formatted.length + this.numbers.all === 0) return false;
    const distinct = [...new Set(this.values.values.subarray(0, 4096))];
    return (
      this.numbers.copies + 2 * this.texts.total(formatted) >= this.texts.total(words) ||
      distinct.length + 2 * formatted.length > words.length ||
      distinct.filter((number) => !Number.isInteger(number)).length >= LEAST_MEASUREMENTS
    );
  }

  /** Such as ticket numbers: whole numbers that seldom repeat, and a good share of words with digits that do neither. */
  #areCodes(words: string[]): boolean {
    const codes = words.filter((word) => /[a-z].*\d/i.test(word.slice(0, 100)));
    const numbers = this.values.values.subarray(0, 4096);
    const copiesEach = this.texts.rowNames()?.copiesEach ?? 1;
    const wordCount = this.texts.total(words) / copiesEach;
    const numberCount = this.numbers.copies / copiesEach;
    return (
      codes.length >= Math.max(3, wordCount / 2) &&
      wordCount > numberCount / 10 &&
      numbers.every(Number.isInteger) &&
      new Set(numbers).size * this.numbers.all >= (numbers.length * numberCount) / 2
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
    advice:
      "Correct the cell, or write null if it marks a gap. If the column holds categories, name it in categorical; to do without it, remove it",
  });
}
