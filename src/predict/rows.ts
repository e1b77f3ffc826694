// Reads X a row at a time, as entries.

import {
  checkInteger,
  checkList,
  checkPlain,
  isList,
  isRecord,
  outOfRange,
  wrongKind,
} from "../data/checks.ts";
import { at, type Place } from "../data/errors.ts";
import { isFlatOrSparse, isUsable, refuseNumber } from "../data/matrix.ts";
import { cellText } from "../features/cells.ts";
import { type CellReader, encoderOf, missingKey } from "../features/encode.ts";
import { Entries } from "../features/entries.ts";
import { type ColumnTerm, type TextTerm, widthOf } from "../features/terms.ts";
import { tokenize } from "../features/tokens.ts";
import type { Linear } from "../model/linear.ts";

type Fields = Record<string, unknown>;

/** What `take` makes of each row's entries. They hold only until the next row. */
export type RowMapper = <Result>(
  argument: string,
  X: unknown,
  take: (entries: Entries, row: number) => Result,
) => Result[];

export function rowMapper({ encoding, columnCount }: Linear): RowMapper {
  let argument: string;
  let row: number;
  const place = (column?: string | number): Place => at(argument, { row, column });
  const terms = encoding?.terms.map((term) => ({
    width: widthOf(term),
    column: term.kind === "number" && term.column,
    encode: encoderOf(term, encoding, (factor) => fieldReader(factor, place)),
  }));
  const entries = new Entries();
  const add = (column: number, cell: unknown): void =>
    entries.add(column, isUsable(cell) ? cell : refuseNumber(place(column), cell));

  function addRow(cells: unknown): void {
    if (isList(cells)) {
      checkList(place(), cells, columnCount, ", one per column");
      for (let column = 0; column < columnCount; column++) add(column, cells[column]);
    } else if (terms && isRecord(cells)) {
      let start = 0;
      for (const { width, column, encode } of terms) {
        // A usable number is its own feature, which is quicker than encoding it.
        const cell = column && cells[column];
        if (isUsable(cell)) entries.add(start, cell);
        else {
          const { count, indices, values } = encode(cells);
          for (let entry = 0; entry < count; entry++) entries.add(start + indices[entry], values[entry]);
        }
        start += width;
      }
    } else {
      throw wrongKind(place(), terms ? "a record" : "an array of numbers, as in training", cells);
    }
  }

  return (name, X, take) => {
    argument = name;
    const rowCount = Array.isArray(X) ? X.length : checkShape(name, X, columnCount);
    const { data, indptr, indices, values } = X as Record<string, number[]>;
    const results = [];
    for (row = 0; row < rowCount; row++) {
      entries.count = 0;
      if (indptr) {
        const end = checkInteger(`${name}.indptr`, indptr[row + 1], indptr[row], values.length);
        for (let entry = indptr[row]; entry < end; entry++)
          add(checkInteger(`${name}.indices`, indices[entry], 0, columnCount - 1), values[entry]);
      } else addRow(data?.slice(row * columnCount, (row + 1) * columnCount) ?? (X as unknown[])[row]);
      results.push(take(entries, row));
    }
    return results;
  };
}

/** Returns the number of rows. */
function checkShape(argument: string, X: unknown, columnCount: number): number {
  if (!isFlatOrSparse(X)) throw wrongKind(argument, "an array, or a flat or sparse matrix", X);
  const rows = checkInteger(`${argument}.rows`, X.rows, 0);
  if (X.cols !== columnCount) throw outOfRange(argument, `${columnCount} columns, as in training`, X.cols);
  const indptr = (X.indptr && checkList(`${argument}.indptr`, X.indptr, rows + 1, "")) as
    | number[]
    | undefined;
  if (indptr) checkInteger(`${argument}.indptr`, indptr[0], 0, 0);
  for (const key of indptr ? ["indices", "values"] : ["data"])
    checkList(`${argument}.${key}`, X[key], indptr ? indptr[rows] : rows * columnCount, "");
  return rows;
}

function fieldReader(term: ColumnTerm, place: (column?: string) => Place): CellReader<Fields> {
  const { column } = term;
  // Such as the function that every object has for "constructor".
  const inherited = ({} as Fields)[column];
  return {
    at(record) {
      const cell = record[column];
      if (cell !== inherited || Object.hasOwn(record, column)) return cell;
      checkPlain(place(), record);
      if (!term.optional) throw missingKey(place(), column);
    },
    place: () => place(column),
    countTokens: term.kind === "text" ? tokenCounter(term) : undefined,
  };
}

/** A Map takes far less code than the main entry's table, and is quick enough for one text at a time. */
function tokenCounter(term: TextTerm): (record: Fields, entries: Entries) => void {
  const codes = new Map(term.tokens.map((token, code) => [token, code]));
  return (record, entries) => {
    const counts = new Map<number, number>();
    tokenize(cellText(record[term.column]) ?? "", term, {
      add(units, start, end) {
        let token = "";
        while (start < end) token += String.fromCharCode(units[start++]);
        const code = codes.get(token);
        if (code !== undefined) counts.set(code, (counts.get(code) ?? 0) + 1);
      },
    });
    for (const [code, count] of counts) entries.add(code, count);
  };
}
