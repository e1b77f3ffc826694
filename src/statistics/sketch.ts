// A small linear image of the rows: each is added, times a random factor, to one of a few buckets. A column that is
// a combination of others stays one, and any other almost surely does not become one. So two summaries can show that
// their models are nested, whatever the columns are named, without holding on to the rows.

import { Random } from "../data/random.ts";
import type { Vector, Workspace } from "../kernel/workspace.ts";
import type { TrainingSet } from "../model/training-set.ts";
import { dot } from "../solver/scoring.ts";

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
/** A block's factors are a window on one short list, times a number of its own. The kernel can then apply them. */
const WINDOWS = 256;

interface Factors {
  list: Float64Array;
  /** For each block. */
  windows: Uint8Array;
  scales: Float64Array;
}

export function sketchRows(
  workspace: Workspace,
  set: TrainingSet,
  centre: Float64Array | undefined,
  fitIntercept: boolean,
  parameterCount: number,
): Sketch {
  const { rowCount, columnCount } = set.rows;
  const random = new Random(0);
  // Of either sign, and none near 0.
  const draw = (count: number): Float64Array =>
    new Float64Array(count).map(() => (1 + random.uniform()) * Math.sign(random.uniform() - 0.5));
  const scales = draw(Math.ceil(rowCount / BLOCK_ROWS));
  const windows = new Uint8Array(scales.length).map(() => random.uniform() * WINDOWS);
  const factors = { list: draw(WINDOWS + BLOCK_ROWS), windows, scales };
  const bucketCount = Math.min(scales.length * BLOCK_ROWS, MOST_BUCKETS);
  const { ones, offsets, checksums } = sketchOutcomes(set.outcomes, factors, bucketCount);
  const buckets = workspace.vector(bucketCount * columnCount);
  sumIntoBuckets(workspace, buckets, set, factors, centre ?? new Float64Array(columnCount));

  let kept = BLOCK_ROWS;
  while (kept < columnCount + SPARE_BUCKETS) kept *= 2;
  const folded = workspace.vector(kept * columnCount);
  for (let at = 0; at < buckets.length; at += folded.length)
    workspace.addScaled(folded, folded, 1, buckets.subarray(at, at + folded.length));
  const columns = Array.from({ length: columnCount }, (_, column): Float64Array => {
    const line = new Float64Array(kept);
    for (let bucket = 0; bucket < kept; bucket++) line[bucket] = folded[bucket * columnCount + column];
    return line;
  });
  if (fitIntercept) columns.push(fold(ones, kept));
  const shares = draw(columnCount + 1).map((factor, column) =>
    columns[column] ? factor / (lengthOf(columns[column]) || 1) : 0,
  );
  return { columns, mixture: mix(buckets, ones, shares), offsets, checksums, parameterCount };
}

function factorOf({ list, windows, scales }: Factors, row: number): number {
  const block = (row / BLOCK_ROWS) | 0;
  return scales[block] * list[windows[block] + (row % BLOCK_ROWS)];
}

function sketchOutcomes(
  { codes, weights, minority, offsets: given }: TrainingSet["outcomes"],
  factors: Factors,
  bucketCount: number,
): { ones: Float64Array } & Pick<Sketch, "offsets" | "checksums"> {
  const [ones, offsets] = [new Float64Array(bucketCount), new Float64Array(bucketCount)];
  let [total, labels] = [0, 0];
  for (let row = 0; row < codes.length; row++) {
    const weight = weights ? weights[row] : 1;
    if (weight === 0) continue;
    const factor = factorOf(factors, row);
    ones[row % MOST_BUCKETS] += factor;
    if (given) offsets[row % MOST_BUCKETS] += factor * given[row];
    total += factor * weight;
    labels += factor * weight * (minority ? Math.abs(codes[row] - minority[row]) : codes[row]);
  }
  return { ones, offsets, checksums: [codes.length, total, labels] };
}

/** Bucket by bucket. In sparse rows, a column with a centre has an entry in every row. */
function sumIntoBuckets(
  workspace: Workspace,
  buckets: Vector,
  { rows, outcomes: { weights } }: TrainingSet,
  factors: Factors,
  centre: Float64Array,
): void {
  const { rowCount, columnCount } = rows;
  if (rows.isSparse) {
    const { starts, indices, values } = rows;
    for (let row = 0; row < rowCount; row++) {
      const [first, factor] = [
        (row % MOST_BUCKETS) * columnCount,
        weights?.[row] === 0 ? 0 : factorOf(factors, row),
      ];
      for (let entry = starts[row]; entry < starts[row + 1]; entry++)
        buckets[first + indices[entry]] += factor * (values[entry] - centre[indices[entry]]);
    }
    return;
  }
  const [cells, centres, tiles] = [BLOCK_ROWS, BLOCK_ROWS, factors.list.length].map((count) =>
    workspace.vector(count * columnCount),
  );
  for (let row = 0; row < BLOCK_ROWS; row++) centres.set(centre, row * columnCount);
  for (const [row, factor] of factors.list.entries())
    tiles.fill(factor, row * columnCount, (row + 1) * columnCount);
  for (let block = 0, row = 0; row < rowCount; block++, row += BLOCK_ROWS) {
    const count = Math.min(BLOCK_ROWS, rowCount - row);
    rows.copyRows(row, count, cells, 0);
    for (let at = weights ? 0 : count; at < BLOCK_ROWS; at++)
      if (at >= count || weights?.[row + at] === 0) cells.set(centre, at * columnCount);
    const sums = buckets.subarray((row % MOST_BUCKETS) * columnCount);
    workspace.addScaled(cells, cells, -1, centres);
    workspace.multiply(cells, 1, cells, tiles.subarray(factors.windows[block] * columnCount));
    workspace.addScaled(sums, sums, factors.scales[block], cells);
  }
}

/** The last of the `shares` is the intercept's. */
function mix(buckets: Float64Array, ones: Float64Array, shares: Float64Array): Float64Array {
  const columnCount = shares.length - 1;
  const mixture = new Float64Array(ones.length);
  for (let bucket = 0, from = 0; bucket < ones.length; bucket++) {
    let sum = shares[columnCount] * ones[bucket];
    for (let column = 0; column < columnCount; column++) sum += shares[column] * buckets[from++];
    mixture[bucket] = sum;
  }
  return mixture;
}

export function fold(line: Float64Array, bucketCount: number): Float64Array {
  const folded = new Float64Array(bucketCount);
  for (let bucket = 0; bucket < line.length; bucket++) folded[bucket % bucketCount] += line[bucket];
  return folded;
}

export function lengthOf(line: Float64Array): number {
  return Math.sqrt(dot(line, line));
}
