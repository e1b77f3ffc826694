// Sums over the rows that no order can change: by class, and of the columns' products. A last column is always 1.

import type { Rows } from "../data/rows.ts";
import type { Targets } from "../kernel/targets.ts";

export interface ClassSummary {
  /** Each class's rows. */
  rows: Float64Array;
  /** For each class, Σ weight·x. */
  sums: Float64Array;
  /** Σ weight·x·xᵀ by rows, or for many columns its diagonal. */
  products: Float64Array;
}

const MOST_PAIRED_COLUMNS = 181;
/** The sums of fewer rows would give those rows away. */
const LEAST_ROWS = 3;

export function productCount(width: number): number {
  return width - 1 <= MOST_PAIRED_COLUMNS ? width * width : width;
}

export function emptySummary(classCount: number, width: number): ClassSummary {
  return {
    rows: new Float64Array(classCount),
    sums: new Float64Array(classCount * width),
    products: new Float64Array(productCount(width)),
  };
}

/** Returns false if a sum has overflowed. */
export function addRows(summary: ClassSummary, rows: Rows, { codes, weights, classCount }: Targets): boolean {
  const { sums, products } = summary;
  const width = rows.columnCount + 1;
  const isPaired = products.length > width;
  const dense = new Float64Array(rows.isSparse ? 0 : width - 1);
  const [columns, cells]: number[][] = [[], []];
  const wasEmpty = Array.from(summary.rows, (count) => count === 0);
  for (let row = 0; row < rows.rowCount; row++) {
    const weight = weights ? weights[row] : 1;
    if (weight === 0) continue;
    const count = readRow(rows, row, dense, columns, cells);
    summary.rows[codes[row]]++;
    for (let entry = 0; entry < count; entry++) {
      const column = columns[entry];
      const weighted = weight * cells[entry];
      sums[codes[row] * width + column] += weighted;
      if (!isPaired) products[column] += weighted * cells[entry];
      for (let other = 0; isPaired && other < count; other++)
        products[column * width + columns[other]] += weighted * cells[other];
      if (products[isPaired ? column * (width + 1) : column] === Infinity) return false;
    }
  }
  for (let code = 0; code < classCount; code++)
    if (wasEmpty[code] && summary.rows[code] > 0 && summary.rows[code] < LEAST_ROWS)
      disguise(summary, code, width);
  return true;
}

/** A class that starts with a row or two trades half of them for a like share of the largest other class. */
function disguise({ rows, sums }: ClassSummary, code: number, width: number): void {
  const others = rows.with(code, 0);
  const most = Math.max(...others);
  if (most === 0) return;
  const [own, other] = [code, others.indexOf(most)].map((at) => sums.subarray(at * width, (at + 1) * width));
  const [ownWeight, otherWeight] = [own[width - 1], other[width - 1]];
  const traded = Math.min(ownWeight, otherWeight) / 2;
  for (let column = 0; column < width - 1; column++) {
    const change = traded * (other[column] / otherWeight - own[column] / ownWeight);
    own[column] += change;
    other[column] -= change;
  }
}

/** Lists a row's non-zero cells, each column once, and the last column's 1. Returns how many there are. */
function readRow(rows: Rows, row: number, dense: Float64Array, columns: number[], cells: number[]): number {
  let count = 0;
  if (rows.isSparse) {
    for (let entry = rows.starts[row], highest = -1; entry < rows.starts[row + 1]; entry++) {
      const column = rows.indices[entry];
      const earlier = column > highest ? -1 : columns.lastIndexOf(column, count - 1);
      highest = Math.max(highest, column);
      if (earlier >= 0) cells[earlier] += rows.values[entry];
      else {
        columns[count] = column;
        cells[count++] = rows.values[entry];
      }
    }
  } else {
    rows.copyRows(row, 1, dense, 0);
    for (let column = 0; column < dense.length; column++) {
      if (dense[column] === 0) continue;
      columns[count] = column;
      cells[count++] = dense[column];
    }
  }
  [columns[count], cells[count]] = [rows.columnCount, 1];
  return count + 1;
}
