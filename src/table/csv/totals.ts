// Whether the last row of a table holds totals, as a spreadsheet adds them, and not data.

import { inputError } from "../../data/errors.ts";
import { amountIn, isGap, looksNumeric } from "../cells.ts";
import type { DecimalMark } from "../options.ts";
import type { Row } from "./rows.ts";

export interface TotalsRow {
  line: number;
  /** Otherwise it may be data too. */
  isCertain: boolean;
  /** A cell says "Total" or the like. */
  isNamed: boolean;
}

const TOTAL = /^(grand |sub-?)?(total[es]?|totaal|sum|summ?[ae]|somm[ae]|gesamt(summe)?)\s*:?$/i;
/** Cells and their total are often saved rounded. */
const TOLERANCE = 1e-3;
/** Below this, whole numbers are the sum of a column of rare counts by chance. */
const LEAST_LARGE = 20;

const orZero = (number: number): number => (Number.isNaN(number) ? 0 : number);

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
    // Two rows at a time, so that an addition need not wait for the one before.
    let sum = 0;
    let squares = 0;
    for (let row = 0; row < numbers.length; row += 2) {
      const upper = orZero(numbers[row]);
      const lower = row + 1 < numbers.length ? orZero(numbers[row + 1]) : 0;
      sum += upper + lower;
      squares += upper * upper + lower * lower;
    }
    this.sums[column] += sum;
    this.squares[column] += squares;
  }
}

/** Gives undefined for a row of data. `nearbyRows` is called only for a row with a name, or mostly of sums. */
export function findTotalsRow(
  { cells, line }: Row,
  columns: ColumnSums,
  mark: DecimalMark | undefined,
  nearbyRows: () => readonly Row[],
): TotalsRow | undefined {
  const { isSum, matches, misses, largeMatches, hasLarge } = compareWithSums(cells, columns, mark);
  const named = cells.findIndex((cell) => TOTAL.test(cell));
  if (named < 0 && matches < Math.max(misses, 1)) return undefined;
  const above = nearbyRows().filter((row) => row.line < line);
  const recurs = (column: number): boolean => above.some((row) => row.cells[column] === cells[column]);
  // Data repeat the labels and values of other rows. Totals have no reason to.
  const isLikeData = cells.some((cell, column) => !isSum[column] && !isGap(cell) && recurs(column));

  // A level such as "Total", for a kind of knee replacement, also stands in other rows.
  if (named >= 0 && !recurs(named)) {
    if (matches > misses) return { line, isNamed: true, isCertain: largeMatches > 0 || !isLikeData };
    const isAmongNumbers =
      2 * above.filter((row) => looksNumeric(row.cells[named] ?? "")).length > above.length;
    return hasLarge || isAmongNumbers || !isLikeData ? { line, isNamed: true, isCertain: false } : undefined;
  }
  const areAllSums = matches > 1 && misses === 0 && !isLikeData;
  const areLargeSums = matches >= misses && largeMatches > (isLikeData ? 1 : 0);
  if (!areAllSums && !areLargeSums) return undefined;
  return { line, isNamed: false, isCertain: areAllSums && areLargeSums };
}

/** Counts the cells that are the sum of the numbers above them, and those that are not. */
function compareWithSums(cells: string[], columns: ColumnSums, mark: DecimalMark | undefined) {
  const isSum: boolean[] = [];
  let [matches, misses, largeMatches, hasLarge] = [0, 0, 0, false];
  for (const [column, total] of columns.sums.entries()) {
    const own = amountIn(cells[column] ?? "", mark);
    const [sum, squares] = [total - own, columns.squares[column] - own * own];
    isSum[column] = Math.abs(own - sum) <= TOLERANCE * Math.abs(sum) + 1e-9 * Math.sqrt(Math.abs(squares));
    // To repeat the only number above is no sign of a sum.
    const hasSeveral = squares > 0 && Math.abs((sum * sum) / squares - 1) > 1e-9;
    if (!hasSeveral) continue;
    // Data match by chance, as in 1, 2, 3 or in doses that double. A cell this large is a sum of five or more.
    const isLarge = own * own > 4 * squares && (Math.abs(own) >= LEAST_LARGE || !Number.isInteger(own));
    hasLarge ||= isLarge;
    if (isSum[column]) matches++;
    else misses++;
    if (isSum[column] && isLarge) largeMatches++;
  }
  return { isSum, matches, misses, largeMatches, hasLarge };
}

export function unclearTotals(source: string, line: number): Error {
  return inputError(RangeError, { source, line }, "this last row may hold totals or data", {
    advice: "Delete it if it holds totals, or else move it up",
  });
}
