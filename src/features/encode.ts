// Applies learned terms to a table. Nothing here needs the kernel, or learns anything.

import { describe, outOfRange, wrongKind } from "../data/checks.ts";
import type { TokenCounts } from "../data/column.ts";
import { isComplete } from "../data/complete.ts";
import { type Argument, at, inputError } from "../data/errors.ts";
import { findColumns, type NamedTable } from "../data/foreign.ts";
import { listLabels } from "../data/labels.ts";
import { checkCell, MAX_MAGNITUDE } from "../data/matrix.ts";
import { copyNumbers } from "../data/numbers.ts";
import { asVector } from "../data/tensors.ts";
import { Cells, numberOf } from "./cells.ts";
import type { Encoding } from "./encoding.ts";
import { hashText } from "./hash.ts";
import { levelsOf } from "./levels.ts";
import { checkEntries, multiplySlots, type Slot } from "./slots.ts";
import { countUpTo, splineRows } from "./spline-basis.ts";
import {
  type CategoryTerm,
  type ColumnTerm,
  cachedByTerm,
  type HashedTerm,
  hasGapIndicator,
  type NumericTerm,
  type TextTerm,
  type VectorTerm,
  widthOf,
} from "./terms.ts";
import { tokenize } from "./tokens.ts";
import { TokenCounter, Vocabulary } from "./vocabulary.ts";

export type CellsByName = (column: string) => Cells;

/** One column's cells, and how to treat what training never had. */
interface Source {
  cells: Cells;
  rowCount: number;
  strict: boolean;
  /** Why an unseen level is an error, if it is. */
  refusal: string | undefined;
}

const STRICT = "the model is strict";

/** The table's cells for each column of the encoding. */
export function cellsOf(argument: Argument, table: NamedTable, encoding: Encoding): CellsByName {
  const { columnNames, columnTerms } = encoding;
  const found = findColumns(argument, table.names, columnNames);
  const places = new Map(columnNames.map((name, index) => [name, found[index]]));
  for (const { column, optional } of table.leadingCounts ? columnTerms : []) {
    // A misspelt key must not pass for a missing value.
    const row = table.leadingCounts?.[places.get(column) as number] as number;
    if (row < table.rowCount && !optional) {
      throw inputError(
        RangeError,
        at(argument, { row, ...table.place?.(row) }),
        `expected the column ${describe(column)}, as in training, got a record without it`,
        { advice: "Write null for a missing value" },
      );
    }
  }
  return (name) => new Cells(argument, table, name, places.get(name) as number);
}

export function encodeCells(cellsByName: CellsByName, rowCount: number, encoding: Encoding): Slot[] {
  const { strict, refusesUnseen } = encoding;
  const always = refusesUnseen ? "the model has no penalty" : strict ? STRICT : undefined;
  const encode = (term: ColumnTerm, refusal: string | undefined): Slot[] =>
    encodeColumn(term, { cells: cellsByName(term.column), rowCount, strict, refusal });
  const all: Slot[] = [];
  for (const [index, term] of encoding.terms.entries()) {
    let slots: Slot[];
    if (term.kind === "interaction") {
      let stride = 1;
      slots = [{ feature: 0, width: 1 }];
      for (const factor of term.factors) {
        const lefts = slots;
        slots = encode(factor, always).flatMap((right) =>
          lefts.map((left) => multiplySlots(left, right, stride, rowCount)),
        );
        stride *= widthOf(factor);
      }
    } else {
      const hasReference = term.kind === "category" && term.baseline !== undefined;
      slots = encode(term, always ?? (hasReference ? "another would pass for the reference" : undefined));
    }
    for (const slot of slots) {
      slot.feature += encoding.starts[index];
      all.push(slot);
    }
  }
  return all;
}

/** Its features count from 0. */
function encodeColumn(term: ColumnTerm, source: Source): Slot[] {
  if (term.kind === "text") return [encodeText(term, source)];
  if (term.kind === "hashed") return [{ feature: 0, width: 1, offsets: readHashes(term, source) }];
  if (term.kind === "category") {
    const offsets = readLevels(term, source);
    return widthOf(term) > 0 ? [{ feature: 0, width: 1, offsets }] : [];
  }
  const gaps = hasGapIndicator(term) ? new Int32Array(source.rowCount).fill(-1) : undefined;
  const slot =
    term.kind === "vector" ? encodeVectors(term, source, gaps) : shape(term, readNumbers(term, source, gaps));
  return gaps ? [slot, { feature: widthOf(term) - 1, width: 1, offsets: gaps }] : [slot];
}

function shape(term: NumericTerm, numbers: Float64Array): Slot {
  if (term.kind === "number") return { feature: 0, width: 1, numbers };
  if (term.kind === "spline")
    return { feature: 0, width: term.knots.length - 1, numbers: splineRows(term, numbers) };
  const offsets = new Int32Array(numbers.length);
  for (let row = 0; row < offsets.length; row++)
    offsets[row] = countUpTo(term.edges, numbers[row]) - Number(!!term.hasBaseline);
  return { feature: 0, width: 1, offsets };
}

function unseenGap({ cells }: Source, row: number): Error {
  return wrongKind(cells.place(row), `a value, since training had no gaps here and ${STRICT}`, cells.at(row));
}

function readNumbers({ median }: NumericTerm, source: Source, gaps: Int32Array | undefined): Float64Array {
  const { cells, rowCount } = source;
  const given = cells.numbers;
  if (given && isComplete(cells.column)) return given;
  const numbers = new Float64Array(rowCount);
  for (let row = 0; row < rowCount; row++) {
    const number = given ? given[row] : numberOf(cells.at(row));
    if (!Number.isNaN(number)) {
      cells.checkSize(row, number);
      numbers[row] = number;
      continue;
    }
    const isGap = cells.isGap(row);
    if (median === undefined || !isGap) {
      const advice =
        "The model has no medians to fill gaps with, as it has only the names of its columns. Fill the gap, or fit again";
      throw wrongKind(cells.place(row), "a number, as in training", cells.at(row), isGap ? { advice } : {});
    }
    numbers[row] = median;
    if (gaps) gaps[row] = 0;
    else if (source.strict) throw unseenGap(source, row);
  }
  return numbers;
}

function encodeVectors({ length }: VectorTerm, source: Source, gaps: Int32Array | undefined): Slot {
  const { cells, rowCount } = source;
  const numbers = new Float64Array(checkEntries(rowCount * length));
  for (let row = 0; row < rowCount; row++) {
    const cell = cells.at(row);
    const vector = asVector(cell);
    if (vector?.length === length) {
      const isCopied = copyNumbers(vector, 0, length, numbers, row * length);
      for (let index = 0; index < length; index++) {
        if (isCopied && Math.abs(numbers[row * length + index]) <= MAX_MAGNITUDE) continue;
        checkCell({ ...cells.place(row), part: `entry ${index}` }, row, cells.name, vector[index]);
      }
    } else if (vector || !cells.isGap(row))
      throw (vector ? outOfRange : wrongKind)(
        cells.place(row),
        `a list of ${length} numbers`,
        vector ?? cell,
      );
    else if (gaps) gaps[row] = 0;
    else if (source.strict) throw unseenGap(source, row);
  }
  return { feature: 0, width: length, numbers };
}

function readLevels(term: CategoryTerm, { cells, rowCount, refusal }: Source): Int32Array {
  const index = levelsOf(term);
  const { codes } = index;
  const offsets = new Int32Array(rowCount);
  const codeAt = cells.remembering((row) => {
    const cell = cells.at(row);
    const known = codes.get(cell);
    if (known !== undefined) return known;
    const level = index.levelOf(cells.text(row, cell));
    const code = codes.get(level) ?? (term.hasOther && level !== "" ? term.levels.length : undefined);
    if (code !== undefined || !(refusal || (term.isClosed && level !== ""))) return code ?? -1;
    const listed = listLabels([...codes.keys()] as string[]);
    throw outOfRange(
      cells.place(row),
      term.isClosed
        ? `one of the levels ${listed}`
        : `a level that training saw (${listed}), since ${refusal}`,
      cell,
    );
  });
  for (let row = 0; row < rowCount; row++) offsets[row] = codeAt(row) as number;
  return offsets;
}

function textAt(term: TextTerm | HashedTerm, source: Source, row: number): string {
  const text = source.cells.text(row, source.cells.at(row));
  if (text === "" && source.strict && !term.hasGaps) throw unseenGap(source, row);
  return text;
}

function readHashes(term: HashedTerm, source: Source): Int32Array {
  const offsets = new Int32Array(source.rowCount);
  const mask = 2 ** term.bits - 1;
  const offsetAt = source.cells.remembering((row) => {
    const text = textAt(term, source, row);
    return text === "" ? -1 : Math.abs(hashText(text)) & mask;
  });
  for (let row = 0; row < offsets.length; row++) offsets[row] = offsetAt(row) as number;
  return offsets;
}

export const vocabularyOf = /* @__PURE__ */ cachedByTerm((term: TextTerm) => new Vocabulary(term.tokens));

function countTokens(term: TextTerm, source: Source): TokenCounts {
  const { tokenCounts } = source.cells.column;
  const learned = tokenCounts?.get(term.tokens);
  tokenCounts?.delete(term.tokens);
  if (learned) return learned;
  const counter = new TokenCounter(vocabularyOf(term));
  for (let row = 0; row < source.rowCount; row++) tokenize(textAt(term, source, row), term, counter);
  return counter.finish();
}

function encodeText(term: TextTerm, source: Source): Slot {
  const { idf } = term;
  const { starts, codes, counts } = countTokens(term, source);
  for (let row = 0; row < source.rowCount; row++) {
    let squares = 0;
    for (let entry = starts[row]; entry < starts[row + 1]; entry++) {
      counts[entry] *= idf[codes[entry]];
      squares += counts[entry] * counts[entry];
    }
    const norm = Math.sqrt(squares);
    for (let entry = starts[row]; entry < starts[row + 1]; entry++) counts[entry] /= norm;
  }
  return { feature: 0, width: 0, starts, numbers: counts, offsets: codes };
}
