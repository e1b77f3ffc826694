// The middle of the sandwich estimator: see assembly/scores.ts.

import { Op, STRIP_BYTES, TILE_COLUMNS, Word } from "../../assembly/protocol.ts";
import { range } from "../data/random.ts";
import { roundUp } from "./heap.ts";
import { type Pass, panelWorkBytes, visitAt } from "./pass.ts";
import { type ScoresRequest, triangleLength } from "./requests.ts";
import { passCyclesPerRow } from "./shape.ts";
import type { Steps } from "./steps.ts";
import { SymmetricMatrix } from "./symmetric.ts";

/** Σ u·uᵀ of the scores u, row by row. */
export function* sumScoreProducts(pass: Pass, request: ScoresRequest): Steps<Float64Array> {
  const { workspace, shape } = pass;
  const { heap, kernel } = workspace;
  const { classCount, columnCount, entriesPerRow } = shape;
  const { ends } = request;
  const size = (classCount - 1) * (columnCount + 1);
  const padded = roundUp(size, TILE_COLUMNS);
  const triangle = workspace.vector(triangleLength(size - 1));
  const matrix = new SymmetricMatrix(workspace, size);
  // The score so far of the cluster that the last chunk left open.
  const open = new Float64Array(size);
  const addToOpen = (ptr: number): void => {
    for (let index = 0; index < size; index++) open[index] += heap.reals[ptr / 8 + index];
  };
  let [prepared, collected] = [0, 0];
  const endsPtr = ends ? workspace.allocate(ends.length) : 0;
  if (ends) new Uint8Array(heap.buffer, endsPtr, ends.length).set(ends);

  yield* visitAt(pass, request, {
    op: Op.Scores,
    scratchBytes: () => panelWorkBytes(classCount) + classCount * 16 + (padded / 4) * STRIP_BYTES,
    outBytes: () => (triangle.length + 2 * padded) * 8,
    cyclesPerRow: passCyclesPerRow(shape, 8) + ((classCount - 1) * (entriesPerRow + 8)) ** 2 / 8,
    prepare(task, rowCount) {
      heap.words[task + Word.Operand] = endsPtr && endsPtr + prepared;
      prepared += rowCount;
    },
    collect(outPtr, _, rowCount) {
      kernel.axpy(triangle.byteOffset, triangle.byteOffset, 1, outPtr, triangle.length, 8);
      const headPtr = outPtr + triangle.byteLength;
      if (ends?.subarray(collected, collected + rowCount).includes(1)) {
        addToOpen(headPtr);
        for (let row = 0; row < size; row++)
          for (let column = row; open[row] && column < size; column++)
            matrix.add(row, column, open[row] * open[column]);
        open.fill(0);
      }
      addToOpen(headPtr + padded * 8);
      collected += rowCount;
    },
  });
  matrix.addGram(triangle, 1, [...range(size)]);
  const products = matrix.toArray(size);
  matrix.free();
  for (const block of [triangle, endsPtr]) workspace.free(block);
  return products;
}
