// Turns a table into rows of features.

import { describe, outOfRange, wrongKind } from "../data/checks.ts";
import { isComplete } from "../data/complete.ts";
import { type Argument, inputError } from "../data/errors.ts";
import { findColumns, type NamedTable } from "../data/foreign.ts";
import { listLabels } from "../data/labels.ts";
import type { Rows } from "../data/rows.ts";
import { TableRows } from "../data/table-rows.ts";
import { Cells, isMissingMark, numberOf } from "./cells.ts";
import { type ColumnEncoding, type Encoding, widthOf } from "./encoding.ts";
import { rowsOf, type Slot } from "./slots.ts";

const NO_MEDIANS =
  "The model has no medians to fill gaps with, as it has only the names of its columns. Fill the gap, or fit again";

export function encodeTable(argument: Argument, table: NamedTable, encoding: Encoding): Rows {
  const { rowCount } = table;
  const allCells = cellsOf(argument, table, encoding);
  const isAsStored = ({ levels, filled }: ColumnEncoding, index: number): boolean =>
    !levels && !filled && isComplete(allCells[index].column);
  if (encoding.columns.every(isAsStored)) return new TableRows(argument, table, encoding.columnNames);
  const slots: Slot[] = [];
  let feature = 0;
  for (const [index, cells] of allCells.entries()) {
    const column = encoding.columns[index];
    if (column.levels) {
      const offsets = readLevels(cells, rowCount, encoding, index);
      if (column.levels.length > 0) slots.push({ feature, offsets });
    } else {
      const gaps = column.filled ? new Int32Array(rowCount).fill(-1) : undefined;
      slots.push({ feature, numbers: readNumbers(cells, rowCount, column, gaps) });
      if (gaps) slots.push({ feature: feature + 1, offsets: gaps });
    }
    feature += widthOf(column);
  }
  return rowsOf(argument, slots, rowCount, encoding.featureCount);
}

/** The table's cells for each column of the encoding. */
export function cellsOf(argument: Argument, table: NamedTable, { columns, columnNames }: Encoding): Cells[] {
  const places = findColumns(argument, table.names, columnNames);
  return columns.map(({ name, optional }, index) => {
    // A misspelt key must not pass for a missing value.
    if (table.listedCounts?.[places[index]] === 0 && table.rowCount > 0 && !optional) {
      throw inputError(
        RangeError,
        argument,
        `expected the column ${describe(name)}, as in training, got no record with it`,
        { advice: "Write null for a missing value" },
      );
    }
    return new Cells(argument, table, name, places[index]);
  });
}

function readNumbers(
  cells: Cells,
  rowCount: number,
  { median }: ColumnEncoding,
  gaps: Int32Array | undefined,
): Float64Array {
  const given = cells.numbers;
  if (given && isComplete(cells.column)) return given;
  let numbers = given ?? new Float64Array(rowCount);
  for (let row = 0; row < rowCount; row++) {
    const number = given ? given[row] : numberOf(cells.at(row));
    if (!Number.isNaN(number)) {
      cells.checkSize(row, number);
      if (!given) numbers[row] = number;
      continue;
    }
    const cell = cells.at(row);
    const isGap = isMissingMark(cells.text(row, cell));
    if (median === undefined || !isGap) {
      throw wrongKind(
        cells.place(row),
        "a number, as in training",
        cell,
        isGap ? { advice: NO_MEDIANS } : {},
      );
    }
    if (numbers === given) numbers = given.slice();
    numbers[row] = median;
    if (gaps) gaps[row] = 0;
  }
  return numbers;
}

function readLevels(cells: Cells, rowCount: number, encoding: Encoding, index: number): Int32Array {
  const codes = encoding.codesOf(index);
  const offsets = new Int32Array(rowCount);
  const codeAt = cells.remembering((row) => {
    const cell = cells.at(row);
    return codes.get(cell) ?? codes.get(encoding.levelOf(index, cells.text(row, cell)));
  });
  for (let row = 0; row < rowCount; row++) {
    const code = codeAt(row);
    if (code === undefined && encoding.refusesUnseen) {
      const known = listLabels([...codes.keys()] as string[]);
      throw outOfRange(
        cells.place(row),
        `a level that training saw (${known}), since the model has no penalty`,
        cells.at(row),
      );
    }
    offsets[row] = code ?? -1;
  }
  return offsets;
}
