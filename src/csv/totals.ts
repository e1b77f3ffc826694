// Whether the last row of a table holds totals, as a spreadsheet adds them, and not data.

import { type DecimalMark, numberIn } from "./cells.ts";
import type { Row } from "./rows.ts";

export interface TotalsRow {
  line: number;
  /** Otherwise it may be data too. */
  isCertain: boolean;
}

const TOTAL = /^(grand |sub-?)?(total[es]?|totaal|sum|summ?[ae]|somm[ae]|gesamt(summe)?)\s*:?$/i;
/** Cells and their total are often saved rounded. */
const TOLERANCE = 1e-3;

/** Of the numbers in each column, the last row's included. */
export class ColumnSums {
  readonly sums: Float64Array;
  readonly squares: Float64Array;

  constructor(columnCount: number) {
    this.sums = new Float64Array(columnCount);
    this.squares = new Float64Array(columnCount);
  }

  /** NaN stands for a gap or a word. */
  add(column: number, numbers: Float64Array): void {
    let sum = 0;
    let squares = 0;
    for (let row = 0; row < numbers.length; row++) {
      const number = numbers[row];
      if (Number.isNaN(number)) continue;
      sum += number;
      squares += number * number;
    }
    this.sums[column] += sum;
    this.squares[column] += squares;
  }
}

/** Gives undefined for a row of data. `nearbyRows` is called only for a row that is named like a total. */
export function findTotalsRow(
  { cells, line }: Row,
  columns: ColumnSums,
  mark: DecimalMark | undefined,
  nearbyRows: () => readonly Row[],
): TotalsRow | undefined {
  const { matches, misses, standsOut } = compareWithSums(cells, columns, mark);
  const named = cells.findIndex((cell) => TOTAL.test(cell));
  // A level such as "Total", for a kind of knee replacement, also stands in other rows.
  const isNamed =
    named >= 0 && !nearbyRows().some((row) => row.line < line && row.cells[named] === cells[named]);
  if (isNamed) return { line, isCertain: matches > misses };
  return standsOut && matches >= misses ? { line, isCertain: matches > 1 && misses === 0 } : undefined;
}

/** Counts the cells that are the sum of the numbers above them, and those that are not. */
function compareWithSums(cells: string[], columns: ColumnSums, mark: DecimalMark | undefined) {
  let [matches, misses, standsOut] = [0, 0, false];
  for (const [column, total] of columns.sums.entries()) {
    const own = numberIn(cells[column], mark);
    const [sum, squares] = [total - own, columns.squares[column] - own * own];
    // To repeat the only number above is no sign of a sum.
    const hasSeveral = squares > 0 && Math.abs((sum * sum) / squares - 1) > 1e-9;
    if (!hasSeveral) continue;
    if (Math.abs(own - sum) > TOLERANCE * Math.abs(sum) + 1e-9 * Math.sqrt(squares)) misses++;
    else {
      matches++;
      // Data match by chance, as in 1, 2, 3 or in doses that double. A cell this large is a sum of five or more.
      standsOut ||= own * own > 4 * squares;
    }
  }
  return { matches, misses, standsOut };
}

export function unclearTotals(source: string, { line }: TotalsRow): Error {
  return new RangeError(
    `${source}, line ${line}: this last row may hold totals or data. Delete it if it holds totals, or else move it up`,
  );
}
