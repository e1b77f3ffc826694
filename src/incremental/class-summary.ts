// Sums over the rows that no order can change: by class, and of the columns' products. A last column is always 1.

import { longestRow, type Rows } from "../data/rows.ts";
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
  const room = longestRow(rows) + 1;
  const [columns, cells] = [new Int32Array(room), new Float64Array(room)];
  const wasEmpty = Array.from(summary.rows, (count) => count === 0);
  for (let row = 0; row < rows.rowCount; row++) {
    const weight = weights ? weights[row] : 1;
    if (weight === 0) continue;
    let count = addUpRepeats(columns, cells, rows.copyEntries(row, 1, columns, 0, cells, 0));
    columns[count] = width - 1;
    cells[count++] = 1;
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

/** Leaves each column once, and no cell of 0. Returns how many entries remain. */
function addUpRepeats(columns: Int32Array, cells: Float64Array, count: number): number {
  const totals = new Map<number, number>();
  for (let entry = 0; entry < count; entry++)
    if (cells[entry] !== 0) totals.set(columns[entry], (totals.get(columns[entry]) ?? 0) + cells[entry]);
  let kept = 0;
  totals.forEach((total, column) => {
    columns[kept] = column;
    cells[kept++] = total;
  });
  return kept;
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
