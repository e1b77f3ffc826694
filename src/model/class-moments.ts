// Each class's mean and covariance, brought up to date batch by batch.

import { range } from "../data/random.ts";
import type { Rows } from "../data/rows.ts";
import type { Targets } from "../kernel/targets.ts";
import { type ClassMoments, pairAt } from "../solver/class-prior.ts";

/** Past this many pairs of columns in all classes, only the variances are kept. */
const MOST_PRODUCTS = 2 ** 15;

export function emptyClasses(classCount: number, columnCount: number): ClassMoments[] {
  return Array.from({ length: classCount }, () => ({
    total: 0,
    means: new Float64Array(columnCount),
    spreads: new Float64Array(columnCount),
    products: keepsProducts(classCount, columnCount) ? new Float64Array(pairAt(columnCount, 0)) : undefined,
  }));
}

function keepsProducts(classCount: number, columnCount: number): boolean {
  return classCount * pairAt(columnCount, 0) <= MOST_PRODUCTS;
}

/** `places` holds each column's earlier place, or −1 for one that was 0 in every earlier row. */
export function moveColumns(classes: ClassMoments[], places: number[]): ClassMoments[] {
  const pick = (values: Float64Array): Float64Array => Float64Array.from(places, (at) => values[at] ?? 0);
  return classes.map(({ total, means, spreads, products }) => {
    const moved: ClassMoments = { total, means: pick(means), spreads: pick(spreads) };
    if (!products || !keepsProducts(classes.length, places.length)) return moved;
    moved.products = new Float64Array(pairAt(places.length, 0));
    for (let column = 1; column < places.length; column++) {
      for (let other = 0; other < column; other++) {
        const [low, high] = [
          Math.min(places[column], places[other]),
          Math.max(places[column], places[other]),
        ];
        if (low >= 0) moved.products[pairAt(column, other)] = products[pairAt(high, low)];
      }
    }
    return moved;
  });
}

/** The moments of the rows of one class, which are `members`. Each weight is multiplied by `scale`. */
export function measure(
  rows: Rows,
  members: number[],
  weights: Targets["weights"],
  scale: number,
  hasProducts: boolean,
): ClassMoments {
  const { columnCount } = rows;
  const [cells, means, spreads, covered] = [0, 1, 2, 3].map(() => new Float64Array(columnCount));
  const products = hasProducts ? new Float64Array(pairAt(columnCount, 0)) : undefined;
  const everyColumn = rows.isSparse ? [] : range(columnCount);
  /** Writes a row into `cells`, which must be 0, and returns the columns that it has. */
  const read = (row: number): Iterable<number> => {
    if (!rows.isSparse) {
      rows.copyRows(row, 1, cells, 0);
      return everyColumn;
    }
    const [first, end] = [rows.starts[row], rows.starts[row + 1]];
    for (let entry = first; entry < end; entry++) cells[rows.indices[entry]] += rows.values[entry];
    return new Set(rows.indices.subarray(first, end));
  };

  let total = 0;
  for (const row of members) {
    const weight = (weights?.[row] ?? 1) * scale;
    total += weight;
    for (const column of read(row)) {
      means[column] += weight * cells[column];
      covered[column] += weight;
      cells[column] = 0;
    }
  }
  for (let column = 0; column < columnCount; column++) {
    means[column] /= total;
    spreads[column] = (total - covered[column]) * means[column] * means[column];
  }
  for (const row of members) {
    const weight = (weights?.[row] ?? 1) * scale;
    const columns = read(row);
    if (products) addProducts(products, weight, cells, means);
    for (const column of columns) {
      const shift = cells[column] - means[column];
      spreads[column] += weight * shift * shift;
      cells[column] = 0;
    }
  }
  return { total, means, spreads, products };
}

/** Adds `known` into `batch`, and returns that. The gap between their means adds to the spreads if `countsShift`. */
export function merge(batch: ClassMoments, known: ClassMoments, countsShift: boolean): ClassMoments {
  const { means, spreads, products } = batch;
  const total = batch.total + known.total;
  const between = countsShift ? batch.total * (known.total / total) : 0;
  if (products && known.products) {
    for (let pair = 0; pair < products.length; pair++) products[pair] += known.products[pair];
    addProducts(products, between, means, known.means);
  }
  for (let column = 0; column < means.length; column++) {
    const shift = known.means[column] - means[column];
    spreads[column] += known.spreads[column] + between * shift * shift;
    means[column] += shift * (known.total / total);
  }
  batch.total = total;
  return batch;
}

function addProducts(products: Float64Array, weight: number, x: Float64Array, centre: Float64Array): void {
  for (let column = 1, pair = 0; column < x.length; column++) {
    const factor = weight * (x[column] - centre[column]);
    for (let other = 0; other < column; other++) products[pair++] += factor * (x[other] - centre[other]);
  }
}
