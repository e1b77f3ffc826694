// What a sampled Hessian would read, and what it would cost. Costs are rough counts of processor cycles.
// The unit of sampling is a term: one row's outer product, for one pair of classes.

import { sum } from "../data/numbers.ts";
import type { Reducer } from "../kernel/reducer.ts";
import { GramKind, gramCount, triangleLength } from "../kernel/requests.ts";
import type { Objective } from "./objective.ts";
import type { Point } from "./point.ts";
import { workingSet } from "./working-set.ts";

export interface HessianShape {
  kind: GramKind;
  /** The entries of a model that it covers, in order and with every bias. Default: all. */
  entries: Uint32Array | undefined;
  /** About how many columns a Gram matrix takes, the bias among them, and the unknowns of the whole system. */
  width: number;
  size: number;
  termCycles: number;
}

export interface HessianPlan extends HessianShape {
  rows: Reducer;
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
/** To list a pair's columns and put its matrix in place, however small. */
const PAIR_CYCLES = 1.5e4;
/** Among very many classes, even a Hessian of few weights is dear. Past this, it waits until a fit has proved slow. */
const FREE_PAIR_CYCLES = 1e7;
const PASSES_FOR_PAIRS = 5;
/** A proximal step factors several parts of its matrix. */
const FACTORS_WITH_KINKS = 3;
/** More would often stay in the model after a step that was not solved to the end, and outgrow the memory. */
const NEWCOMER_SHARE = 0.5;
/** A fit is confident below this share of the null model's loss. */
const CONFIDENT_SHARE = 0.5;
const VERY_CONFIDENT_SHARE = 0.2;
/** With this many rows for each column, a sampled Hessian costs no more than the blocks' directions. */
const ROWS_FOR_CHEAP_HESSIAN = 8;
/** The matrix, its summed triangle, and the triangles of tasks under way. */
const BYTES_PER_ENTRY = 20;
const USUAL_BYTES = 48 * 2 ** 20;
/** A slow fit may never end without a Hessian, so the room for one grows with its passes. */
const BYTES_PER_PASS = 2 ** 16;
/** A working set has the room at once of the passes that its columns' closeness foretells. */
const PASSES_PER_INFLATION = 3;
/** Without kinks, plain steps go on gaining, and a larger Hessian would cost more than it saves. */
const MOST_SMOOTH_BYTES = 192 * 2 ** 20;

/** The size of the largest Hessian that the memory allows, of all the weights or of some. */
export function mostUnknowns(
  { shape, workspace, passes, precision: { inflation } }: Objective,
  isOfSome = false,
): number {
  const foretold = inflation < Infinity ? PASSES_PER_INFLATION * inflation : 0;
  const earned = isOfSome
    ? BYTES_PER_PASS * Math.max(passes, foretold)
    : Math.min(BYTES_PER_PASS * passes, MOST_SMOOTH_BYTES);
  const allowance = Math.max(USUAL_BYTES, earned);
  return Math.sqrt(Math.min(allowance + 0.2 * shape.byteCount, workspace.mostBytes / 4) / BYTES_PER_ENTRY);
}

/** A Hessian with this many diagonal blocks, if it fits in memory. */
export function hessianShape(
  objective: Objective,
  kind: GramKind,
  blocks: number,
  entries?: Uint32Array,
): HessianShape | undefined {
  const { classCount, isSparse, entriesPerRow } = objective.shape;
  const size = entries ? (blocks * entries.length) / objective.outputCount : blocks * objective.width;
  const width = entries ? pairWidth(objective, entries) : objective.width;
  // With few columns and many classes, the pairs' padded triangles outweigh the matrix.
  const numbers = Math.max(size * size, 2 * gramCount(kind, classCount) * triangleLength(width - 1));
  if (Math.sqrt(numbers) > mostUnknowns(objective, !!entries)) return undefined;
  const termCycles = isSparse
    ? 1.5 * Math.min(entriesPerRow + 1, width) ** 2 + 8 * entriesPerRow + 60
    : triangleLength(width - 1) / 8 + 3 * width + 30;
  return { kind, entries, width, size, termCycles };
}

/** At least the root mean square, over the pairs of classes, of how many columns either has. */
function pairWidth({ width, outputCount }: Objective, entries: Uint32Array): number {
  const counts = new Array<number>(outputCount).fill(0);
  for (const entry of entries) counts[Math.floor(entry / width)]++;
  const squares =
    sum(counts.map((count) => count * count)) / outputCount + (entries.length / outputCount) ** 2;
  return Math.min(width, entries.length, Math.ceil(Math.sqrt(2 * squares)));
}

/** Whether there are several outputs, and too many unknowns for a whole Hessian. */
export function hasManyUnknowns(objective: Objective): boolean {
  return objective.outputCount > 1 && !hessianShape(objective, GramKind.Pairs, objective.outputCount - 1);
}

/**
 * In a confident fit, each class's curvature lies in its own few rows, and one pooled matrix suits no class.
 * With few rows for each unknown, a fit is sure to become so. Where a whole Hessian fits, it must be very much so.
 */
function isConfident(objective: Objective, { value }: Point): boolean {
  const { rows, length, outputCount, shape, isWide } = objective;
  const rowsEach = rows.rowCount / length;
  if (hasManyUnknowns(objective)) return rowsEach < 2 || value < CONFIDENT_SHARE * objective.nullValue();
  const isDear = outputCount > 1 && isWide && !shape.isSparse && rowsEach < ROWS_FOR_CHEAP_HESSIAN;
  return isDear && value < VERY_CONFIDENT_SHARE * objective.nullValue();
}

/** Class blocks keep a model, two float32 for each row and class, and one for each row and direction, which take a few copies to find. */
export function classBlockBytes({ rows, outputCount, width }: Objective): number {
  return 8 * rows.rowCount * (outputCount + 64) + 8 * width * (outputCount + 512);
}

/** A fit `isStiff` if its columns go together and hold it up. */
export function suitsClassBlocks(objective: Objective, point: Point, isStiff = false): boolean {
  const { shape, rows, penalty, workspace, width, isWide } = objective;
  const isSmoothRidge = !penalty.kinks && !penalty.isZero && !objective.prior;
  const canKeep = rows.fetchCycles === 0 && classBlockBytes(objective) <= workspace.mostBytes / 4;
  const isHessianDear =
    isWide && width > Math.min(mostUnknowns(objective), rows.rowCount / ROWS_FOR_CHEAP_HESSIAN);
  return (
    isSmoothRidge &&
    !shape.isSparse &&
    canKeep &&
    (isConfident(objective, point) || (isStiff && isHessianDear))
  );
}

/**
 * The kinds of Hessian that fit in memory, roughest first: one pooled matrix for every class, then the whole.
 * Without kinks, the whole leaves out one class, as the reference for the others.
 */
export function hessianShapes(objective: Objective, point: Point): HessianShape[] {
  const { shape, outputCount, penalty } = objective;
  const shapes = penalty.kinks
    ? [workingShape(objective, point)]
    : [
        outputCount > 1 && !(shape.isSparse ? isConfident : suitsClassBlocks)(objective, point)
          ? hessianShape(objective, GramKind.Pooled, 1)
          : undefined,
        hessianShape(objective, GramKind.Pairs, shape.classCount - 1),
      ];
  return shapes.filter((found) => found !== undefined);
}

function workingShape(objective: Objective, point: Point): HessianShape | undefined {
  const { outputCount, rows, passes, passCycles } = objective;
  let room = mostUnknowns(objective, true);
  if (hasManyUnknowns(objective)) {
    const pairCycles = gramCount(GramKind.Pairs, outputCount) * (PAIR_CYCLES + 8 * rows.rowCount);
    if (pairCycles > FREE_PAIR_CYCLES + (PASSES_FOR_PAIRS + passes / 2) * passCycles) return undefined;
    // Where classes differ in their columns, the pairs' triangles fill the memory first. Each has two classes' weights,
    // and about twelve columns of padding.
    room = room * Math.SQRT1_2 - 6 * outputCount;
  }
  point.workingSet ??= workingSet(objective, point, room, NEWCOMER_SHARE);
  const { entries } = point.workingSet;
  return entries && hessianShape(objective, GramKind.Pairs, outputCount, entries);
}

/** A plan for about `terms` terms, or for all of them where that is hardly more. */
export function planHessian(
  objective: Objective,
  point: Point,
  shape: HessianShape,
  terms: number,
): HessianPlan {
  const { rowCount, rowCycles, chunkCount } = objective.rows;
  const { kind, entries, width, size, termCycles } = shape;
  const pairs = gramCount(kind, objective.shape.classCount);
  const curvature = point.totalCurvature / Math.min(objective.outputCount, 2) / rowCount;
  const readCycles = 0.8 * rowCycles + pairs * (objective.precision.isFull ? 8 : 4);

  // Keep enough terms of each row that reading it pays, and of each chunk that summing its matrices does.
  const leastDensity = Math.max(
    readCycles / termCycles,
    (pairs * LEAST_TERMS_PER_MATRIX * chunkCount) / rowCount,
  );
  const density = Math.min(pairs, Math.max(curvature / FULL_CURVATURE, leastDensity));
  const isExact = terms >= rowCount * pairs;
  const rows = objective.rows.sample(isExact ? Infinity : terms / density);
  const kept = Math.min(terms, rows.rowCount * pairs);
  const cyclesPerRow = readCycles + (kept / rows.rowCount) * termCycles;
  const assemblyCycles = pairs * (width * width * (1.5 * rows.chunkCount + 6) + (entries ? PAIR_CYCLES : 0));
  const factorCycles = ((size * size * size) / 11) * (entries ? FACTORS_WITH_KINKS : 1);
  return {
    kind,
    entries,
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
