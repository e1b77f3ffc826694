// Applies a learned term to one row. Nothing here needs the kernel, learns anything, or knows how rows are stored.
// Every row has as many entries as any other, but for text: where no indicator applies, one holds a 0.

import { describe, isList, outOfRange, wrongKind } from "../data/checks.ts";
import { inputError, type Place } from "../data/errors.ts";
import { listLabels } from "../data/labels.ts";
import { isUsable, refuseNumber } from "../data/matrix.ts";
import { cellText, isMissingMark, numberOf, refuseCell } from "./cells.ts";
import { Entries } from "./entries.ts";
import { hashText } from "./hash.ts";
import { levelsOf } from "./levels.ts";
import { countUpTo, splineOf } from "./spline-basis.ts";
import {
  type CategoryTerm,
  type ColumnTerm,
  hasGapIndicator,
  type Term,
  type TextTerm,
  widthOf,
} from "./terms.ts";

/** All that applying an encoding takes. */
export interface Applied {
  terms: Term[];
  /** Without a penalty, a level with no indicator would pass for the baseline. */
  refusesUnseen: boolean;
  /** The model's option: levels and gaps that training never had are errors. */
  strict?: boolean;
}

/** How to reach the cells of one column. */
export interface CellReader<Row> {
  at(row: Row): unknown;
  place(row: Row): Place;
  /** For a text term: adds an entry for each of its tokens that the cell has, with the count. */
  countTokens?: (row: Row, entries: Entries) => void;
}

/** Its result holds until the next call. */
export type Encoder<Row> = (row: Row) => Entries;

const STRICT = "the model is strict";
const NO_MEDIANS = "The model has no medians. Fill the gap, or fit again";

export function encoderOf<Row>(
  term: Term,
  { refusesUnseen, strict }: Applied,
  readerOf: (term: ColumnTerm) => CellReader<Row>,
): Encoder<Row> {
  const hasReference = (term as CategoryTerm).baseline !== undefined;
  const refusal = refusesUnseen
    ? "the model has no penalty"
    : strict
      ? STRICT
      : hasReference && "another would pass for the reference";
  const encoder = (factor: ColumnTerm): Encoder<Row> =>
    columnEncoder(factor, readerOf(factor), strict, refusal);
  if (term.kind !== "interaction") return encoder(term);
  let stride = 1;
  return term.factors.map(encoder).reduce((left, right, index) => {
    stride *= widthOf(term.factors[index - 1]);
    return multiply(left, right, stride);
  });
}

/** A misspelt key must not pass for a missing value. */
export function missingKey(place: Place, column: string): Error {
  return inputError(
    RangeError,
    place,
    `expected the column ${describe(column)}, as in training, got a record without it`,
    { advice: "Write null for a missing value" },
  );
}

/** Each entry of `left` times each of `right`. `stride` is the number of features that `left` has. */
function multiply<Row>(left: Encoder<Row>, right: Encoder<Row>, stride: number): Encoder<Row> {
  const entries = new Entries();
  return (row) => {
    const fast = left(row);
    const slow = right(row);
    entries.count = 0;
    for (let outer = 0; outer < slow.count; outer++)
      for (let inner = 0; inner < fast.count; inner++)
        entries.add(
          fast.indices[inner] + stride * slow.indices[outer],
          fast.values[inner] * slow.values[outer] + 0,
        );
    return entries;
  };
}

/** `refusal` is why an unseen level is an error, if it is. */
function columnEncoder<Row>(
  term: ColumnTerm,
  cells: CellReader<Row>,
  strict: boolean | undefined,
  refusal: string | false,
): Encoder<Row> {
  const entries = new Entries();
  const width = widthOf(term);
  const hasIndicator = hasGapIndicator(term);
  const refusesGaps = strict && !hasIndicator && !(term as TextTerm).hasGaps;

  const textOf = (row: Row, cell: unknown): string => cellText(cell) ?? refuseCell(cells.place(row), cell);
  /** Returns `isGap`, unless the model refuses it. */
  const allowGap = (row: Row, isGap: boolean): boolean => {
    if (isGap && refusesGaps)
      throw wrongKind(cells.place(row), `a value, as in training, since ${STRICT}`, cells.at(row));
    return isGap;
  };
  /** −1 is none. */
  const indicate = (feature: number): void => entries.add(Math.max(feature, 0), +(feature >= 0));

  if (term.kind === "text")
    return (row) => {
      entries.count = 0;
      cells.countTokens?.(row, entries);
      const { count, indices, values } = entries;
      if (count === 0) allowGap(row, !textOf(row, cells.at(row)));
      let squares = 0;
      for (let entry = 0; entry < count; entry++) {
        values[entry] *= term.idf[indices[entry]];
        squares += values[entry] * values[entry];
      }
      const norm = Math.sqrt(squares);
      for (let entry = 0; entry < count; entry++) values[entry] /= norm;
      return entries;
    };

  /** Returns whether the cell is a gap, for a term that may have an indicator of them. */
  let add: (row: Row, cell: unknown) => unknown;
  if (term.kind === "category") {
    const levels = levelsOf(term);
    const { codes } = levels;
    const find = (row: Row, cell: unknown): number => {
      const level = levels.levelOf(textOf(row, cell));
      const code = codes.get(level) ?? (term.hasOther && level ? width - 1 : undefined);
      if (code !== undefined || !(refusal || (term.isClosed && level))) return code ?? -1;
      const listed = listLabels([...codes.keys()] as string[]);
      throw outOfRange(
        cells.place(row),
        term.isClosed
          ? `one of the levels ${listed}`
          : `a level that training saw (${listed}), since ${refusal}`,
        cell,
      );
    };
    add = (row, cell) => {
      const code = codes.get(cell) ?? find(row, cell);
      if (width > 0) indicate(code);
    };
  } else if (term.kind === "hashed") {
    add = (row, cell) => {
      const text = textOf(row, cell);
      indicate(allowGap(row, !text) ? -1 : Math.abs(hashText(text)) & (width - 1));
    };
  } else if (term.kind === "vector") {
    const { length } = term;
    add = (row, cell) => {
      const isVector = isList(cell);
      if (isVector ? cell.length !== length : !allowGap(row, isMissingMark(textOf(row, cell))))
        throw (isVector ? outOfRange : wrongKind)(cells.place(row), `a list of ${length} numbers`, cell);
      for (let index = 0; index < length; index++) {
        const value = isVector ? cell[index] : 0;
        entries.add(
          index,
          isUsable(value) ? value : refuseNumber({ ...cells.place(row), part: `entry ${index}` }, value),
        );
      }
      return !isVector;
    };
  } else {
    const { median } = term;
    const shape =
      term.kind === "spline"
        ? splineOf(term)
        : term.kind === "bins"
          ? (number: number) => indicate(countUpTo(term.edges, number) - +!!term.hasBaseline)
          : (number: number) => entries.add(0, number);
    add = (row, cell) => {
      const number = numberOf(cell);
      if (!Number.isNaN(number))
        return shape(isUsable(number) ? number : refuseNumber(cells.place(row), number), entries);
      const isGap = isMissingMark(textOf(row, cell));
      if (!isGap || median === undefined)
        throw wrongKind(
          cells.place(row),
          "a number, as in training",
          cell,
          isGap ? { advice: NO_MEDIANS } : undefined,
        );
      shape(median, entries);
      return allowGap(row, true);
    };
  }
  return (row) => {
    entries.count = 0;
    const isGap = add(row, cells.at(row));
    if (hasIndicator) entries.add(width - 1, +!!isGap);
    return entries;
  };
}
