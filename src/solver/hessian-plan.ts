// What a sampled Hessian would read, and what it would cost. Costs are rough counts of processor cycles.
// The unit of sampling is a term: one row's outer product, for one pair of classes.

import type { RowSet } from "../kernel/data.ts";
import { GramKind, gramCount, passCyclesPerRow, triangleLength } from "../kernel/sums.ts";
import type { Objective } from "./objective.ts";
import type { Point } from "./point.ts";
import { workingSet } from "./working-set.ts";

export interface HessianShape {
  kind: GramKind;
  /** Under a lasso, the working set. */
  columns: Uint32Array | undefined;
  /** The columns and the bias, and the unknowns of the whole system. */
  width: number;
  size: number;
  termCycles: number;
}

export interface HessianPlan extends HessianShape {
  rows: RowSet;
  /** Terms with less curvature than this are kept with proportional probability. */
  thinning: number;
  /** The objective's rows for each row that is read. */
  rowRatio: number;
  /** About how far the kept terms alone fall short of the Hessian; 1 where all are kept. */
  shortfall: number;
  terms: number;
  cyclesPerRow: number;
  cycles: number;
}

/** Rows with this much curvature are always kept. No row has more than ¼ for a pair of classes. */
const FULL_CURVATURE = 0.1;
/** Each chunk's matrices are cleared and added up, however few terms they hold. */
const LEAST_TERMS_PER_MATRIX = 48;
/** A lasso factors several parts of its matrix. */
const FACTORS_FOR_LASSO = 3;

/**
 * The kinds of Hessian that fit in memory, roughest first: one pooled matrix for every class, then the whole.
 * The ridge's whole Hessian leaves out one class, as the reference for the others.
 */
export function hessianShapes(objective: Objective, point: Point): HessianShape[] {
  const { data, outputCount, orthant } = objective;
  const columns = orthant && workingSet(objective, point).columns;
  const width = (columns?.length ?? data.columnCount) + 1;
  const termCycles = data.isSparse
    ? 1.5 * Math.min(data.entriesPerRow + 1, width) ** 2 + 8 * data.entriesPerRow + 60
    : triangleLength(width - 1) / 8 + 3 * width + 30;
  const whole = {
    kind: GramKind.Pairs,
    columns,
    width,
    termCycles,
    size: (orthant ? outputCount : data.classCount - 1) * width,
  };
  const shapes =
    outputCount === 1 || orthant ? [whole] : [{ ...whole, kind: GramKind.Pooled, size: width }, whole];
  // With few columns and many classes, the pairs' padded triangles outweigh the matrix.
  const entries = ({ kind, size }: HessianShape): number =>
    Math.max(size * size, 2 * gramCount(kind, data.classCount) * triangleLength(width - 1));
  return shapes.filter((shape) => Math.sqrt(entries(shape)) <= objective.mostUnknowns);
}

/** A plan for about `terms` terms, or for all of them where that is hardly more. */
export function planHessian(
  objective: Objective,
  point: Point,
  shape: HessianShape,
  terms: number,
): HessianPlan {
  const { data, rowCount, outputCount } = objective;
  const { kind, columns, width, size, termCycles } = shape;
  const pairs = gramCount(kind, data.classCount);
  const curvature =
    point.sums.curvatures.reduce((sum, part) => sum + part) / Math.min(outputCount, 2) / rowCount;
  const readCycles = 0.8 * passCyclesPerRow(data) + pairs * data.numberBytes;

  // Keep enough terms of each row that reading it pays, and of each chunk that summing its matrices does.
  const leastDensity = Math.max(
    readCycles / termCycles,
    (pairs * LEAST_TERMS_PER_MATRIX * objective.rows.chunkCount) / rowCount,
  );
  const density = Math.min(pairs, Math.max(curvature / FULL_CURVATURE, leastDensity));
  const isExact = terms >= rowCount * pairs;
  const rows = objective.rows.sample(isExact ? Infinity : terms / density);
  const kept = Math.min(terms, rows.rowCount * pairs);
  const cyclesPerRow = readCycles + (kept / rows.rowCount) * termCycles;
  const assemblyCycles = pairs * width * width * (1.5 * rows.chunkCount + 6);
  const factorCycles = ((size * size * size) / 11) * (columns ? FACTORS_FOR_LASSO : 1);
  return {
    kind,
    columns,
    width,
    size,
    termCycles,
    rows,
    thinning: isExact ? 0 : (curvature * rows.rowCount) / terms,
    rowRatio: rowCount / rows.rowCount,
    shortfall: isExact ? 1 : (2 * rowCount) / rows.rowCount,
    terms,
    cyclesPerRow,
    cycles: rows.rowCount * (cyclesPerRow + rows.fetchCycles) + assemblyCycles + factorCycles,
  };
}
