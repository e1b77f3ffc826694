// Which columns separate the classes: each that does so alone, or else a few that do so together.

import { runToEnd } from "../kernel/steps.ts";
import { type Settings, withDefaults } from "../model/options.ts";
import { train } from "../model/train.ts";
import { TrainingSet } from "../model/training-set.ts";
import { RowReader } from "./row-reader.ts";

/** A column with a value that has all rows of a class on one side, and all others on the other side or at it. */
export interface LoneSeparator {
  column: number;
  code: number;
}

/** Refits that would cost more than this, in rows × unknowns², are not tried. */
const MOST_REFIT_WORK = 2e8;

export function findLoneSeparators(set: TrainingSet, fitIntercept: boolean): LoneSeparator[] {
  const { columnCount, classes } = set;
  const lows = classes.map(() => new Float64Array(columnCount).fill(Infinity));
  const highs = classes.map(() => new Float64Array(columnCount).fill(-Infinity));
  const { codes, minority } = set.targets;
  const widen = (code: number, cells: Float64Array): void => {
    const [low, high] = [lows[code], highs[code]];
    for (let column = 0; column < columnCount; column++) {
      if (cells[column] < low[column]) low[column] = cells[column];
      if (cells[column] > high[column]) high[column] = cells[column];
    }
  };
  forEachRow(set, (cells, row) => {
    widen(codes[row], cells);
    if (minority?.[row]) widen(1 - codes[row], cells);
  });

  const isBelow = (high: number, low: number): boolean =>
    fitIntercept ? high <= low : high <= 0 && low >= 0;
  const found: LoneSeparator[] = [];
  for (let code = classes.length === 2 ? 1 : 0; code < classes.length; code++) {
    for (let column = 0; column < columnCount; column++) {
      const others = (bounds: Float64Array[]): number[] =>
        bounds.toSpliced(code, 1).map((bound) => bound[column]);
      const [low, high] = [lows[code][column], highs[code][column]];
      const [otherLow, otherHigh] = [Math.min(...others(lows)), Math.max(...others(highs))];
      const varies = Math.min(low, otherLow) < Math.max(high, otherHigh);
      const { lower, upper } = set.allTerms.bounds ?? {};
      const falls = isBelow(high, otherLow) && !Number.isFinite(lower?.[column]);
      const rises = isBelow(otherHigh, low) && !Number.isFinite(upper?.[column]);
      if (varies && (falls || rises)) found.push({ column, code });
    }
  }
  return found;
}

/**
 * Under complete separation: the columns that move the scores most, and only as many as still separate all classes.
 * `weights` are the fitted ones, and `candidates` the columns that vary.
 */
export function findJointSeparators(
  set: TrainingSet,
  { fitIntercept, threads }: Settings,
  weights: Float64Array,
  candidates: number[],
): number[] {
  const { rows, classes, columnCount, targets } = set;
  const unknowns = (classes.length - 1) * columnCount;
  if (rows.rowCount * unknowns * Math.max(unknowns, 100) > MOST_REFIT_WORK) return candidates;
  const [X, y]: [Float64Array[], number[]] = [[], []];
  forEachRow(set, (cells, row) => {
    X.push(cells.slice());
    y.push(targets.codes[row]);
  });
  if (new Set(y).size < 2) return candidates;

  const influences = X[0].map((_, column) => {
    const mean = X.reduce((sum, cells) => sum + cells[column], 0) / X.length;
    let size = 0;
    for (let at = column; at < weights.length; at += columnCount + 1) size += Math.abs(weights[at]);
    return size * X.reduce((sum, cells) => sum + Math.abs(cells[column] - mean), 0);
  });
  const ranked = candidates.toSorted((left, right) => influences[right] - influences[left]);
  const settings = withDefaults({ C: Infinity, fitIntercept, threads, tol: 1e-4, maxIterations: 200 });
  const separates = (columns: number[]): boolean => {
    const part = X.map((cells) => columns.map((column) => cells[column]));
    const { report } = runToEnd(
      train(new TrainingSet(part, y.map(String), {}, settings), settings, settings),
    );
    return report.status === "separable" && report.history.at(-1)?.errorRate === 0;
  };

  let [tooFew, enough] = [0, ranked.length];
  while (enough - tooFew > 1) {
    const count = (tooFew + enough) >> 1;
    if (separates(ranked.slice(0, count))) enough = count;
    else tooFew = count;
  }
  return ranked.slice(0, enough);
}

/** Visits the rows that have any weight. `cells` is reused. */
function forEachRow({ rows, targets }: TrainingSet, visit: (cells: Float64Array, row: number) => void): void {
  const [reader, cells] = [new RowReader(rows), new Float64Array(rows.columnCount)];
  for (let row = 0; row < rows.rowCount; row++) {
    reader.read(row);
    if (targets.weights?.[row] === 0) continue;
    reader.addTo(cells.fill(0), 0, 1);
    visit(cells, row);
  }
}
