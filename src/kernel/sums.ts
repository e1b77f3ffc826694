// The requests that the kernel's fused pass answers. assembly/sum.ts says what each level writes.

import {
  LINE_BYTES,
  MOST_PANEL_ROWS,
  Op,
  PAIRED_BYTES,
  Real,
  SumLevel,
  Total,
  unitBytes,
  Word,
} from "../../assembly/protocol.ts";
import { runEpoch } from "./descent.ts";
import { roundUp } from "./heap.ts";
import { laneBytes, type Pass, panelWorkBytes, visitAt } from "./pass.ts";
import {
  type AtModel,
  type GradientRequest,
  newSums,
  type ProductRequest,
  type ProjectionRequest,
  type Results,
  type Sums,
  splitClassMoments,
  TRAIL_PARTS,
  type TrailStep,
  type TrailStepRequest,
} from "./requests.ts";
import { outputCount, passCyclesPerRow } from "./shape.ts";
import type { Steps } from "./steps.ts";
import { VectorProgram } from "./vector-program.ts";
import type { Vector } from "./workspace.ts";

/** From this many numbers, the results of a few chunks are kept until the end, and added up on all threads. */
const LARGE_RESULT = 2 ** 15;
const FEW_CHUNKS = 8;

export function* sumGradient(pass: Pass, request: GradientRequest, into: Sums | undefined): Steps<Sums> {
  const { workspace, shape } = pass;
  const { heap } = workspace;
  const { level, cut, isDirection, sumsColumns, keep } = request;
  const sums = into ?? newSums(workspace, outputCount(shape.classCount), shape.columnCount + 1);
  const end = sumsColumns
    ? sums.all.byteOffset + sums.all.byteLength
    : (level === SumLevel.Diagonal ? sums.columnSums : level ? sums.firstMoments : sums.gradient).byteOffset;
  yield* sum(pass, request, level, sums.all, (end - sums.all.byteOffset) / 8, (task, firstKept) => {
    if (sumsColumns) heap.words[task + Word.IsToSumColumns] = 1;
    if (isDirection) heap.words[task + Word.Offsets] = 0;
    heap.reals[task / 2 + Real.Cut] = cut;
    heap.reals[task / 2 + Real.SafeMargin] = 0.5 + Math.min(Math.abs(cut), 20);
    if (!keep) return;
    heap.words[task + Word.Kept] = keep.byteOffset + firstKept * 4;
    heap.words[task + Word.KeptStride] = keep.byteLength / shape.classCount;
  });
  return sums;
}

export function* weighStep(pass: Pass, request: TrailStepRequest): Steps<TrailStep> {
  const { workspace, shape } = pass;
  const all = workspace.vector(Total.Count + 4 * shape.classCount + 2);
  yield* sum(pass, request, SumLevel.Step, all, all.length);
  const biases = Array.from({ length: shape.classCount }, (_, output) => {
    const at = Total.Count + shape.classCount + 3 * output;
    return { slope: all[at], curvature: all[at + 1], across: all[at + 2] };
  });
  const [slope, curvature] = all.subarray(-2);
  const loss = all[Total.Loss];
  workspace.free(all);
  return { loss, slope, curvature, biases };
}

export function* sumClassMoments(pass: Pass, request: AtModel): Steps<Results["classMoments"]> {
  const { length } = request.model;
  const all = pass.workspace.vector(Total.Count + pass.shape.classCount + 2 * length);
  yield* sum(pass, request, SumLevel.ClassMoments, all, all.length);
  return splitClassMoments(all, request.model);
}

export function* sumProducts(
  pass: Pass,
  { directions, every, isRough }: ProductRequest,
): Steps<Results["product"]> {
  const { heap } = pass.workspace;
  const along = withOutputs(pass, directions);
  const all = pass.workspace.vector(Total.Count + along.shape.classCount + directions.length);
  yield* sum(along, { model: directions, isRough }, SumLevel.Product, all, all.length, (task) => {
    heap.words[task + Word.First] = isRough ? 1 : every;
  });
  return { all, products: all.subarray(-directions.length) };
}

export function* project(pass: Pass, { directions, keep, isRough }: ProjectionRequest): Steps<number> {
  const { workspace } = pass;
  const along = withOutputs(pass, directions);
  const totals = workspace.vector(Total.Count + along.shape.classCount);
  yield* sum(
    along,
    { model: directions, isRough },
    SumLevel.Projection,
    totals,
    totals.length,
    (task, firstKept) => {
      workspace.heap.words[task + Word.First] = 1;
      workspace.heap.words[task + Word.Kept] = keep.byteOffset + firstKept * along.shape.classCount * 4;
    },
  );
  const squares = totals[Total.Loss];
  workspace.free(totals);
  return squares;
}

function withOutputs(pass: Pass, directions: Vector): Pass {
  return { ...pass, shape: { ...pass.shape, classCount: directions.length / (pass.shape.columnCount + 1) } };
}

/** A task's room for its running sums, or for the lines of a whole chunk and what multiplies them out. */
function lineBytes({ shape, numberBytes }: Pass, isRough: boolean, length: number, rowCount: number): number {
  const { classCount, columnCount, isSparse } = shape;
  const lines = (classCount + 1) * rowCount * numberBytes;
  if (isRough)
    return lines + (classCount + 2) * (2 * rowCount + unitBytes(columnCount) / 2 + 128) + PAIRED_BYTES;
  if (classCount === 2) return laneBytes(shape, length);
  const marks = isSparse ? 0 : ((columnCount + 4) * rowCount * numberBytes) / (4 * LINE_BYTES);
  return lines + laneBytes(shape, 2 * columnCount + 2) + marks;
}

/** Sums the first `length` numbers of `total`. `prepare` is told where a task's rows begin among those that are kept. */
function* sum(
  pass: Pass,
  at: Partial<AtModel> & Pick<GradientRequest, "trail" | "step" | "beside"> & { isRough?: boolean },
  level: SumLevel,
  total: Vector,
  length: number,
  prepare?: (task: number, firstKept: number) => void,
): Steps<void> {
  const { workspace, shape, numberBytes, chunkCount = Infinity } = pass;
  const { heap, kernel } = workspace;
  const { classCount } = shape;
  const totalPtr = total.byteOffset;
  const isDeferred = length >= LARGE_RESULT && chunkCount <= FEW_CHUNKS;
  // A task writes a few numbers past its result, for which a vector has slack. The first sums in place.
  const parts = Array.from({ length: isDeferred ? chunkCount : 0 }, (_, chunk) =>
    (chunk ? workspace.uncleared(length + 6) : total).subarray(0, length),
  );
  const { trail, step } = at;
  const isRough = at.isRough || level === SumLevel.Change || level === SumLevel.Step;
  const isReversed = trail?.isReversed;
  let [started, firstKept] = [0, isReversed ? (pass.paddedRows as number) : 0];
  if (!isDeferred) workspace.clear(total);
  const model = level === SumLevel.Change && step ? undefined : at.model;
  yield* visitAt(
    pass,
    { ...at, model },
    {
      op: Op.Sum,
      scratchBytes: (rowCount) => panelWorkBytes(classCount) + lineBytes(pass, isRough, length, rowCount),
      isQuantised: isRough || trail !== undefined,
      isReversed,
      meanwhile: at.beside && runEpoch(pass, at.beside),
      outBytes: () => (isDeferred ? 0 : (length + 6) * 8),
      cyclesPerRow: passCyclesPerRow(shape, numberBytes),
      prepare(task, rowCount) {
        heap.words[task + Word.Mode] = level;
        heap.words[task + Word.Classes] = classCount;
        if (isDeferred) heap.words[task + Word.Out] = parts[started++].byteOffset;
        const before = firstKept;
        firstKept += (isReversed ? -1 : 1) * roundUp(rowCount, MOST_PANEL_ROWS);
        const first = Math.min(before, firstKept);
        if (step) heap.words[task + Word.Operand] = step.byteOffset;
        if (trail)
          heap.words[task + Word.Trail] =
            trail.rows.byteOffset + TRAIL_PARTS * first * outputCount(classCount) * numberBytes;
        prepare?.(task, first);
      },
      collect: isDeferred ? undefined : (outPtr) => kernel.axpy(totalPtr, totalPtr, 1, outPtr, length, 8),
    },
  );
  if (!isDeferred) return;
  const program = new VectorProgram(workspace, 1, length);
  for (const part of parts.slice(1)) program.addScaled(total, total, 1, part);
  yield* program.run();
  for (const part of parts.slice(1)) workspace.free(part);
  program.free();
}
