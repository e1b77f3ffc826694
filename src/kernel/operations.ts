// Answers each request by a pass of kernel tasks, whose results are added in the order of their chunks.

import { Op, Real, STRIP_BYTES, TILE_COLUMNS, Word } from "../../assembly/protocol.ts";
import { emptyMoments, type Moments, mergeMoments } from "../data/moments.ts";
import { sum } from "../data/numbers.ts";
import { runEpoch } from "./descent.ts";
import { roundUp } from "./heap.ts";
import { sumLeverages } from "./leverage.ts";
import { copyForKernel, type Pass, panelWorkBytes, visitAt } from "./pass.ts";
import {
  type GramRequest,
  type Request,
  type Results,
  type StepRequest,
  type StepTest,
  type Sums,
  triangleLength,
} from "./requests.ts";
import { passCyclesPerRow } from "./shape.ts";
import type { Steps } from "./steps.ts";
import { project, sumClassMoments, sumGradient, sumProducts, weighStep } from "./sums.ts";
import type { Vector } from "./workspace.ts";

export function answer(pass: Pass, request: Request, into?: Sums): Steps<Results[Request["kind"]]> {
  switch (request.kind) {
    case "gradient":
      return sumGradient(pass, request, into);
    case "trailStep":
      return weighStep(pass, request);
    case "classMoments":
      return sumClassMoments(pass, request);
    case "product":
      return sumProducts(pass, request);
    case "projection":
      return project(pass, request);
    case "gram":
      return sumGrams(pass, request);
    case "step":
      return testStep(pass, request);
    case "moments":
      return measureColumns(pass, request.peaks);
    case "epoch":
      return runEpoch(pass, request);
    case "local":
      return request.run(pass);
    case "leverages":
      return sumLeverages(pass, request);
  }
}

function* sumGrams(pass: Pass, request: GramRequest): Steps<Vector> {
  const { workspace, shape } = pass;
  const { classCount, isSparse } = shape;
  const { heap, kernel } = workspace;
  const gramBytes = request.isRough && !isSparse ? 4 : 8;
  const widths = request.columns.map(({ length }) => length);
  const total = workspace.vector(sum(widths.map((width) => triangleLength(width - 1))));
  const totalPtr = total.byteOffset;
  const listsPtr = workspace.allocate((sum(widths) + widths.length) * 4);
  let at = listsPtr / 4;
  for (const columns of request.columns) {
    heap.words[at++] = columns.length;
    heap.words.set(columns, at);
    at += columns.length;
  }
  const width = roundUp(
    widths.reduce((most, each) => Math.max(most, each)),
    TILE_COLUMNS,
  );
  const rowWorkBytes = isSparse
    ? (width + 1) * 16 + shape.columnCount * 4
    : ((width * gramBytes) / 32) * STRIP_BYTES;
  yield* visitAt(pass, request, {
    op: Op.Gram,
    scratchBytes: (rowCount) =>
      (classCount + 1) * rowCount * pass.numberBytes + Math.max(rowWorkBytes, panelWorkBytes(classCount)),
    outBytes: () => total.length * gramBytes,
    cyclesPerRow: request.cyclesPerRow,
    prepare(task) {
      heap.words[task + Word.Mode] = request.gram;
      heap.words[task + Word.GramBytes] = gramBytes;
      heap.words[task + Word.GramColumns] = listsPtr;
      heap.words[task + Word.Operand] = request.scales.byteOffset;
      heap.reals[task / 2 + Real.Thinning] = request.thinning;
      heap.reals[task / 2 + Real.KeptCurvature] = request.reweigh ? request.thinning : 0;
    },
    collect: (outPtr) => kernel.axpy(totalPtr, totalPtr, 1, outPtr, total.length, gramBytes),
  });
  workspace.free(listsPtr);
  return total;
}

function* testStep(pass: Pass, request: StepRequest): Steps<StepTest> {
  const { workspace } = pass;
  const stepPtr = copyForKernel(pass, request.step);
  const test = { isDualInfeasible: false, curvature: 0 };
  yield* visitAt(pass, request, {
    op: Op.TestStep,
    scratchBytes: () => panelWorkBytes(pass.shape.classCount),
    outBytes: () => 16,
    cyclesPerRow: passCyclesPerRow(pass.shape, pass.numberBytes),
    prepare(task) {
      workspace.heap.words[task + Word.Operand] = stepPtr;
    },
    collect(outPtr) {
      test.isDualInfeasible ||= workspace.heap.reals[outPtr / 8] > 0;
      test.curvature += workspace.heap.reals[outPtr / 8 + 1];
    },
  });
  workspace.free(stepPtr);
  return test;
}

function* measureColumns({ workspace: { heap }, shape, visit }: Pass, peaks?: Float64Array): Steps<Moments> {
  const { columnCount } = shape;
  const moments = emptyMoments(columnCount);
  yield* visit({
    op: Op.Moments,
    scratchBytes: () => (3 * columnCount + 2) * 8,
    outBytes: () => (3 * columnCount + 3) * 8,
    cyclesPerRow: 2 * shape.entriesPerRow,
    prepare() {},
    collect(outPtr) {
      const part = (index: number): Vector => heap.reals.subarray(outPtr / 8 + 1 + index * columnCount);
      mergeMoments(moments, { total: heap.reals[outPtr / 8], means: part(0), sumsOfSquares: part(1) });
      const largest = part(2);
      if (peaks) for (let at = 0; at < columnCount; at++) peaks[at] = Math.max(peaks[at], largest[at]);
    },
  });
  return moments;
}
