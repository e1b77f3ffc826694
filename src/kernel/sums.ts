// Sums over chunks of rows: all that a solver learns about the data.

import {
  GramKind,
  LINE_BYTES,
  Op,
  Real,
  STRIP_BYTES,
  SumLevel,
  TILE_COLUMNS,
  Total,
  Word,
} from "../../assembly/protocol.ts";
import { type ChunkJob, type Data, outputCount, type RowSet } from "./data.ts";
import { roundUp } from "./heap.ts";
import type { Steps } from "./steps.ts";
import type { Vector, Workspace } from "./workspace.ts";

export { GramKind, SumLevel };

/** Where and how to evaluate. */
export interface Probe {
  /** For each output, its weights on the centred columns and then its bias. */
  model: Vector;
  /** Probabilities below this count as zero. */
  negligible: number;
  rows: RowSet;
}

export interface GramRequest {
  kind: GramKind;
  numberBytes: 4 | 8;
  /** The columns to take, in order. Default: all. */
  columns?: Uint32Array;
  /** A factor for each column that is taken, and one for the bias. */
  scales: Vector;
  /** Rows with less curvature than this are kept with proportional probability. */
  thinning: number;
  /** Whether the kept rows stand in for the dropped. If not, the result is at most the true matrix. */
  reweigh: boolean;
  cyclesPerRow: number;
}

/** The results of a pass, as views of one vector. */
export class Sums {
  readonly all: Vector;
  /** Σ s·p·(1 − p) for each output. */
  readonly curvatures: Vector;
  readonly gradient: Vector;
  /** Σ h·x and Σ h·x² for each column and the bias, where h is the row's curvature. */
  readonly firstMoments: Vector;
  readonly secondMoments: Vector;

  constructor(workspace: Workspace, outputCount: number, width: number) {
    const gradientAt = Total.Count + outputCount;
    const momentsAt = gradientAt + outputCount * width;
    this.all = workspace.vector(momentsAt + 2 * width);
    this.curvatures = this.all.subarray(Total.Count, gradientAt);
    this.gradient = this.all.subarray(gradientAt, momentsAt);
    this.firstMoments = this.all.subarray(momentsAt, momentsAt + width);
    this.secondMoments = this.all.subarray(momentsAt + width);
  }

  get loss(): number {
    return this.all[Total.Loss];
  }

  get errors(): number {
    return this.all[Total.Errors];
  }

  get unseparated(): number {
    return this.all[Total.Unseparated];
  }
}

/** Scratch memory for one panel's scores, probabilities and derivatives. */
export function panelWorkBytes(classCount: number): number {
  return (8 + 3 * classCount) * LINE_BYTES;
}

/** The memory for `count` running sums. Sparse rows add straight into the result. */
export function laneBytes(data: Data, count: number): number {
  return (data.classCount + 4 + (data.isSparse ? 0 : count)) * 16;
}

/** A rough count of the cycles that a gradient pass spends on each row: reading, products and exponentials. */
export function passCyclesPerRow({ entriesPerRow, classCount, numberBytes, isSparse }: Data): number {
  const productCycles = isSparse ? 4 * entriesPerRow + 30 : (numberBytes * entriesPerRow) / 8;
  return (numberBytes * entriesPerRow) / 8 + outputCount(classCount) * (productCycles + 3 * numberBytes);
}

/** `cut` is the score from which the second of two classes is predicted. */
export function* sumPass(data: Data, probe: Probe, level: SumLevel, cut: number, sums: Sums): Steps<void> {
  const { heap, kernel } = data.workspace;
  const end =
    [sums.gradient, sums.firstMoments][level]?.byteOffset ?? sums.all.byteOffset + sums.all.byteLength;
  const totalPtr = sums.all.byteOffset;
  const length = (end - totalPtr) / 8;
  kernel.clear(totalPtr, sums.all.byteLength);
  yield* visitAt(data, probe, {
    op: Op.Sum,
    scratchBytes: () => panelWorkBytes(data.classCount) + laneBytes(data, length),
    outBytes: () => (length + 6) * 8,
    cyclesPerRow: passCyclesPerRow(data),
    prepare(task) {
      heap.words[task + Word.Mode] = level;
      heap.reals[task / 2 + Real.Cut] = cut;
      heap.reals[task / 2 + Real.SafeMargin] = 0.5 + Math.min(Math.abs(cut), 20);
    },
    collect: (outPtr) => kernel.addScaledNumbers(totalPtr, totalPtr, 1, outPtr, length, 8),
  });
}

export function gramCount(kind: GramKind, classCount: number): number {
  return kind === GramKind.Pooled ? 1 : (classCount * (classCount - 1)) / 2;
}

export function triangleLength(columnCount: number): number {
  const width = roundUp(columnCount + 1, TILE_COLUMNS);
  return (width * (width + TILE_COLUMNS)) / 2;
}

/** Returns a new vector of packed triangles: one, or one for each pair of classes in order. */
export function* sumGrams(data: Data, probe: Probe, request: GramRequest): Steps<Vector> {
  const { workspace, classCount } = data;
  const { heap, kernel } = workspace;
  const columnCount = request.columns?.length ?? data.columnCount;
  const numberBytes = data.isSparse ? 8 : request.numberBytes;
  const count = gramCount(request.kind, classCount);
  const total = workspace.vector(count * triangleLength(columnCount));
  const totalPtr = total.byteOffset;
  const subsetPtr = request.columns ? writeSubset(data, request.columns) : 0;
  const width = roundUp(columnCount + 1, TILE_COLUMNS);
  const rowWorkBytes = data.isSparse ? width * 16 : ((width * numberBytes) / 32) * STRIP_BYTES;
  yield* visitAt(data, probe, {
    op: Op.Gram,
    scratchBytes: (rowCount) =>
      (classCount + 1) * rowCount * data.numberBytes + Math.max(rowWorkBytes, panelWorkBytes(classCount)),
    outBytes: () => total.length * numberBytes,
    cyclesPerRow: request.cyclesPerRow,
    prepare(task) {
      heap.words[task + Word.Mode] = request.kind;
      heap.words[task + Word.GramBytes] = numberBytes;
      heap.words[task + Word.GramColumns] = columnCount;
      heap.words[task + Word.Subset] = subsetPtr;
      heap.words[task + Word.Operand] = request.scales.byteOffset;
      heap.reals[task / 2 + Real.Thinning] = request.thinning;
      heap.reals[task / 2 + Real.KeptCurvature] = request.reweigh ? request.thinning : 0;
    },
    collect: (outPtr) => kernel.addScaledNumbers(totalPtr, totalPtr, 1, outPtr, total.length, numberBytes),
  });
  workspace.free(subsetPtr);
  return total;
}

function writeSubset({ workspace, isSparse, columnCount }: Data, columns: Uint32Array): number {
  const ptr = workspace.allocate((isSparse ? columnCount : columns.length) * 4);
  const { words } = workspace.heap;
  if (isSparse) words.fill(-1, ptr / 4, ptr / 4 + columnCount);
  for (const [place, column] of columns.entries())
    words[ptr / 4 + (isSparse ? column : place)] = isSparse ? place : column;
  return ptr;
}

export interface StepTest {
  /** Whether the step would, to first order, more than halve any probability that is not negligible. */
  overreaches: boolean;
  /** stepᵀ·H·step for the loss. It comes from the scores, and so keeps digits that a Gram matrix has lost. */
  curvature: number;
}

export function* testStep(data: Data, probe: Probe, step: Vector): Steps<StepTest> {
  const { workspace } = data;
  const stepPtr = copyForKernel(data, step);
  const test = { overreaches: false, curvature: 0 };
  yield* visitAt(data, probe, {
    op: Op.TestStep,
    scratchBytes: () => panelWorkBytes(data.classCount),
    outBytes: () => 16,
    cyclesPerRow: passCyclesPerRow(data),
    prepare(task) {
      workspace.heap.words[task + Word.Operand] = stepPtr;
    },
    collect(outPtr) {
      test.overreaches ||= workspace.heap.reals[outPtr / 8] > 0;
      test.curvature += workspace.heap.reals[outPtr / 8 + 1];
    },
  });
  workspace.free(stepPtr);
  return test;
}

/** Visits the probe's rows with its model. */
export function* visitAt(data: Data, probe: Probe, job: ChunkJob): Steps<void> {
  const { heap } = data.workspace;
  const modelPtr = copyForKernel(data, probe.model);
  yield* probe.rows.visit({
    ...job,
    prepare(task, rowCount) {
      heap.words[task + Word.Model] = modelPtr;
      heap.reals[task / 2 + Real.Negligible] = probe.negligible;
      job.prepare(task, rowCount);
    },
  });
  data.workspace.free(modelPtr);
}

/** Returns the address of a new copy in the data's precision. */
export function copyForKernel({ workspace, numberBytes }: Data, vector: Vector): number {
  const ptr = workspace.allocate(vector.length * numberBytes);
  workspace.kernel.convertNumbers(ptr, vector.byteOffset, vector.length, numberBytes);
  return ptr;
}
