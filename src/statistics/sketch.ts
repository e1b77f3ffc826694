// A small linear image of the rows: each is added, times a random factor, to one of a few buckets. A column that is
// a combination of others stays one, and any other almost surely does not become one. So two summaries can show that
// their models are nested, whatever the columns are named, without holding on to the rows.
//
// Rows go round the buckets in laps. A row's factor is its lap's times its bucket's, so that the kernel can add many at once.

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

export function sketchRows(
  workspace: Workspace,
  set: TrainingSet,
  centre: Float64Array | undefined,
  fitIntercept: boolean,
  parameterCount: number,
): Sketch {
  const { rowCount, columnCount } = set.rows;
  const random = new Random(0);
  const [ofLap, ofBucket] = [Math.ceil(rowCount / MOST_BUCKETS), Math.min(rowCount, MOST_BUCKETS)].map(
    (count) => drawFactors(count, random),
  );
  const { ones, offsets, checksums } = sketchOutcomes(set.outcomes, ofLap, ofBucket);
  const buckets = sumLaps(workspace, set, ofLap, centre ?? new Float64Array(columnCount));
  let kept = 1;
  while (kept < columnCount + SPARE_BUCKETS) kept *= 2;
  kept = Math.min(kept, ofBucket.length);

  const folded = foldRows(buckets, ofBucket, kept);
  const columns = Array.from({ length: columnCount }, (_, column): Float64Array => {
    const line = new Float64Array(kept);
    for (let bucket = 0; bucket < kept; bucket++) line[bucket] = folded[bucket * columnCount + column];
    return line;
  });
  if (fitIntercept) columns.push(fold(ones, kept));
  const shares = drawFactors(columnCount + 1, random).map((factor, column) =>
    columns[column] ? factor / (lengthOf(columns[column]) || 1) : 0,
  );
  return { columns, mixture: mix(buckets, ones, ofBucket, shares), offsets, checksums, parameterCount };
}

/** Of either sign, and none near 0. */
function drawFactors(count: number, random: Random): Float64Array {
  const factors = new Float64Array(count);
  for (let at = 0; at < count; at++) {
    const centred = random.uniform() - 0.5;
    factors[at] = centred + Math.sign(centred) / 2;
  }
  return factors;
}

function sketchOutcomes(
  { codes, weights, minority, offsets: given }: TrainingSet["outcomes"],
  ofLap: Float64Array,
  ofBucket: Float64Array,
): { ones: Float64Array } & Pick<Sketch, "offsets" | "checksums"> {
  const [ones, offsets] = [new Float64Array(ofBucket.length), new Float64Array(ofBucket.length)];
  let [total, labels] = [0, 0];
  for (let row = 0; row < codes.length; row++) {
    const weight = weights ? weights[row] : 1;
    if (weight === 0) continue;
    const bucket = row % MOST_BUCKETS;
    const factor = ofLap[(row - bucket) / MOST_BUCKETS] * ofBucket[bucket];
    ones[bucket] += factor;
    if (given) offsets[bucket] += factor * given[row];
    total += factor * weight;
    labels += factor * weight * (minority ? Math.abs(codes[row] - minority[row]) : codes[row]);
  }
  return { ones, offsets, checksums: [codes.length, total, labels] };
}

/** Bucket by bucket, as yet without their own factors. In sparse rows, a column with a centre has an entry in every row. */
function sumLaps(
  workspace: Workspace,
  { rows, outcomes: { weights } }: TrainingSet,
  ofLap: Float64Array,
  centre: Float64Array,
): Vector {
  const { rowCount, columnCount } = rows;
  const buckets = workspace.vector(Math.min(rowCount, MOST_BUCKETS) * columnCount);
  const [block, centres] = [0, 1].map(() => workspace.vector(BLOCK_ROWS * columnCount));
  for (let row = 0; row < BLOCK_ROWS; row++) centres.set(centre, row * columnCount);
  for (let row = 0; row < rowCount; row += rows.isSparse ? 1 : BLOCK_ROWS) {
    const factor = ofLap[Math.floor(row / MOST_BUCKETS)];
    const first = (row % MOST_BUCKETS) * columnCount;
    if (rows.isSparse) {
      const { starts, indices, values } = rows;
      for (let entry = starts[row]; weights?.[row] !== 0 && entry < starts[row + 1]; entry++)
        buckets[first + indices[entry]] += factor * (values[entry] - centre[indices[entry]]);
      continue;
    }
    const count = Math.min(BLOCK_ROWS, rowCount - row);
    rows.copyRows(row, count, block, 0);
    for (let at = 0; weights && at < count; at++)
      if (weights[row + at] === 0) block.set(centre, at * columnCount);
    const sums = buckets.subarray(first);
    workspace.addScaled(block, block, -1, centres);
    workspace.addScaled(sums, sums, factor, block.subarray(0, count * columnCount));
  }
  return buckets;
}

function foldRows(buckets: Float64Array, ofBucket: Float64Array, kept: number): Float64Array {
  const columnCount = buckets.length / ofBucket.length;
  const folded = new Float64Array(kept * columnCount);
  for (let bucket = 0, from = 0; bucket < ofBucket.length; bucket++) {
    const factor = ofBucket[bucket];
    for (let to = (bucket % kept) * columnCount, end = to + columnCount; to < end; to++)
      folded[to] += factor * buckets[from++];
  }
  return folded;
}

/** The last of the `shares` is the intercept's. */
function mix(
  buckets: Float64Array,
  ones: Float64Array,
  ofBucket: Float64Array,
  shares: Float64Array,
): Float64Array {
  const columnCount = shares.length - 1;
  const mixture = new Float64Array(ones.length);
  for (let bucket = 0, from = 0; bucket < ones.length; bucket++) {
    let sum = 0;
    for (let column = 0; column < columnCount; column++) sum += shares[column] * buckets[from++];
    mixture[bucket] = ofBucket[bucket] * sum + shares[columnCount] * ones[bucket];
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
