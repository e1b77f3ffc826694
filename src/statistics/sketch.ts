// A small linear image of the rows: each is added, times a random factor, to one of a few buckets. A column that is
// a combination of others stays one, and any other almost surely does not become one. So two summaries can show that
// their models are nested, whatever the columns are named, without holding on to the rows.

import { Random } from "../data/random.ts";
import type { Rows } from "../data/rows.ts";
import type { TrainingSet } from "../model/training-set.ts";

export interface Sketch {
  /** The image of each column, and of the intercept's. */
  columns: Float64Array[];
  /** In more buckets, to fold into those of any other sketch: a random combination of the columns, and the offsets. */
  mixture: Float64Array;
  offsets: Float64Array;
  /** Equal for equal labels, weights and trials. */
  checksums: number[];
  parameterCount: number;
}

const MOST_BUCKETS = 4096;
const SPARE_BUCKETS = 32;
/** It divides the buckets. */
const BLOCK_ROWS = 64;

export function sketchRows(
  set: TrainingSet,
  centre: Float64Array | undefined,
  fitIntercept: boolean,
  parameterCount: number,
): Sketch {
  const { rowCount, columnCount } = set.rows;
  const { codes, weights, minority, offsets: given } = set.outcomes;
  const bucketCount = Math.min(rowCount, MOST_BUCKETS);
  const random = new Random(0);
  const factors = new Float64Array(rowCount);
  const [ones, offsets, mixture] = [0, 1, 2].map(() => new Float64Array(bucketCount));
  let [total, labels] = [0, 0];
  for (let row = 0; row < rowCount; row++) {
    const factor = 2 * random.uniform() - 1;
    const weight = weights ? weights[row] : 1;
    if (weight === 0) continue;
    factors[row] = factor;
    ones[row % MOST_BUCKETS] += factor;
    if (given) offsets[row % MOST_BUCKETS] += factor * given[row];
    total += factor * weight;
    labels += factor * weight * (minority ? Math.abs(codes[row] - minority[row]) : codes[row]);
  }

  const buckets = sumIntoBuckets(set.rows, factors, centre ?? new Float64Array(columnCount), bucketCount);
  let kept = 1;
  while (kept < columnCount + SPARE_BUCKETS) kept *= 2;
  const line = new Float64Array(bucketCount);
  const columns = Array.from({ length: columnCount + Number(fitIntercept) }, (_, column) => {
    if (column === columnCount) line.set(ones);
    else
      for (let bucket = 0; bucket < bucketCount; bucket++)
        line[bucket] = buckets[bucket * columnCount + column];
    const share = (1 + random.uniform()) / (lengthOf(line) || 1);
    for (let bucket = 0; bucket < bucketCount; bucket++) mixture[bucket] += share * line[bucket];
    return fold(line, Math.min(kept, bucketCount));
  });
  return { columns, mixture, offsets, checksums: [rowCount, total, labels], parameterCount };
}

/** Bucket by bucket. In sparse rows, a column with a centre has an entry in every row. */
function sumIntoBuckets(
  rows: Rows,
  factors: Float64Array,
  centre: Float64Array,
  bucketCount: number,
): Float64Array {
  const { rowCount, columnCount } = rows;
  const buckets = new Float64Array(bucketCount * columnCount);
  if (rows.isSparse) {
    const { starts, indices, values } = rows;
    for (let row = 0; row < rowCount; row++) {
      const first = (row % MOST_BUCKETS) * columnCount;
      for (let entry = starts[row]; entry < starts[row + 1]; entry++)
        buckets[first + indices[entry]] += factors[row] * (values[entry] - centre[indices[entry]]);
    }
    return buckets;
  }
  const block = new Float64Array(BLOCK_ROWS * columnCount);
  for (let row = 0; row < rowCount; row += BLOCK_ROWS) {
    const own = factors.subarray(row, row + BLOCK_ROWS);
    rows.copyRows(row, own.length, block, 0);
    addBlock(buckets.subarray((row % MOST_BUCKETS) * columnCount), block, own, centre);
  }
  return buckets;
}

function addBlock(out: Float64Array, block: Float64Array, factors: Float64Array, centre: Float64Array): void {
  for (let row = 0, at = 0; row < factors.length; row++) {
    const factor = factors[row];
    for (let column = 0; column < centre.length; column++, at++)
      out[at] += factor * (block[at] - centre[column]);
  }
}

export function fold(line: Float64Array, bucketCount: number): Float64Array {
  const folded = new Float64Array(bucketCount);
  for (let bucket = 0; bucket < line.length; bucket++) folded[bucket % bucketCount] += line[bucket];
  return folded;
}

export function lengthOf(line: Float64Array): number {
  let squares = 0;
  for (let bucket = 0; bucket < line.length; bucket++) squares += line[bucket] * line[bucket];
  return Math.sqrt(squares);
}
