// Tells a stream that is sorted by label from a mixed one: its recent rows are unlike the whole.

import { sum } from "../data/numbers.ts";

export interface LabelOrder {
  /** Each class's rows so far, and its share of the recent ones. */
  rows: Float64Array;
  recent: Float64Array;
  /** The rows, other than of the commonest class, since the labels last looked uneven. */
  calmRows: number;
}

/** Row t weighs t⁷ among the recent rows, which is as noisy as this share of them weighing 1. */
const RECENT_SHARE = 15 / 64;
/** In standard errors. */
const CHANCE = 3;
/** Factors between a class's recent odds and its odds in all. */
const UNEVEN_ODDS = 1.4;
const SORTED_ODDS = 5;
const MIXED_ROWS = 200;

export function emptyOrder(classCount: number): LabelOrder {
  return { rows: new Float64Array(classCount), recent: new Float64Array(classCount), calmRows: 0 };
}

/** `counts` holds a batch's rows of each class. The order within a batch does no harm. */
export function addLabels(order: LabelOrder, counts: Float64Array): void {
  const { rows, recent } = order;
  const [before, added] = [sum(rows), sum(counts)];
  let kept = before / (before + added);
  for (let power = 1; power < 8; power *= 2) kept *= kept;
  let commonest = 0;
  for (let code = 0; code < rows.length; code++) {
    rows[code] += counts[code];
    recent[code] = kept * recent[code] + ((1 - kept) * counts[code]) / added;
    if (rows[code] > rows[commonest]) commonest = code;
  }
  order.calmRows = isSkewed(order, UNEVEN_ODDS) ? 0 : order.calmRows + added - counts[commonest];
}

export function isSorted(order: LabelOrder): boolean {
  return isSkewed(order, SORTED_ODDS);
}

export function isMixed({ calmRows }: LabelOrder): boolean {
  return calmRows >= MIXED_ROWS;
}

/** Whether the labels have lately looked uneven, as opposed to being too few to tell. */
export function isBunched(order: LabelOrder): boolean {
  return !isMixed(order) && 2 * order.calmRows < sum(order.rows) - Math.max(...order.rows);
}

/** Whether the classes whose odds have changed by `factor` make up most of the labels' variance. */
function isSkewed({ rows, recent }: LabelOrder, factor: number): boolean {
  const rowCount = sum(rows);
  let balance = 0;
  for (let code = 0; code < rows.length; code++) {
    const share = rows[code] / rowCount;
    const variance = share * (1 - share);
    const gap = recent[code] - share;
    const [now, ever] = [recent[code] * (1 - share), share * (1 - recent[code])];
    const isReal =
      rows[code] >= CHANCE * CHANCE && gap * gap * RECENT_SHARE * rowCount > CHANCE * CHANCE * variance;
    balance += isReal && (now > factor * ever || ever > factor * now) ? variance : -variance;
  }
  return balance > 0;
}
