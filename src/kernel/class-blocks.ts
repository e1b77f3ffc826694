// Each class's curvature along a few directions, in kernel memory. assembly/class-blocks.ts explains the parts.

import { BlockWord, Op, STRIP_BYTES, TILE_COLUMNS, Word } from "../../assembly/protocol.ts";
import type { Steps } from "./steps.ts";
import { shareRange } from "./sweep.ts";
import type { Vector, Workspace } from "./workspace.ts";

export interface Blocks {
  rank: number;
  directions: Vector;
  projections: Vector;
  curvatures: Vector;
  ridge: Vector;
  factors: Vector;
  /** One for each column and the bias, and one for each class. */
  inverses: Vector;
  remainders: Vector;
}

const MOST_TASKS = 12;

export function blockCycles(rank: number): number {
  return rank * rank * (rank / 2 + 30);
}

/** For want of each row's own curvature, gives every row the same. */
export function spreadCurvatures({ curvatures }: Blocks, byClass: number[]): void {
  const singles = new Float32Array(curvatures.buffer, curvatures.byteOffset, 2 * curvatures.length);
  const rows = singles.length / byClass.length;
  for (const [output, curvature] of byClass.entries())
    singles.fill(curvature, output * rows, (output + 1) * rows);
}

/** Factors each class's block, from the curvatures as they stand. */
export function buildBlocks(workspace: Workspace, blocks: Blocks): Steps<void> {
  const { rank } = blocks;
  const scratchBytes = (rank / 8) * STRIP_BYTES + rank * (rank + TILE_COLUMNS) * 2;
  return forEachClass(workspace, blocks, Op.BuildBlocks, blockCycles(rank), scratchBytes);
}

export function solveBlocks(workspace: Workspace, blocks: Blocks, out: Vector, vector: Vector): Steps<void> {
  const { rank, inverses } = blocks;
  return forEachClass(
    workspace,
    blocks,
    Op.SolveBlocks,
    rank * (inverses.length + 2 * rank),
    rank * 16,
    out,
    vector,
  );
}

function* forEachClass(
  workspace: Workspace,
  blocks: Blocks,
  op: Op,
  cyclesEach: number,
  scratchBytes: number,
  out?: Vector,
  vector?: Vector,
): Steps<void> {
  const { heap } = workspace;
  const classCount = blocks.remainders.length;
  const recordPtr = workspace.allocate(BlockWord.Count * 4);
  const set = (field: BlockWord, value: number): void => {
    heap.words[recordPtr / 4 + field] = value;
  };
  set(BlockWord.Rank, blocks.rank);
  set(BlockWord.Rows, (2 * blocks.curvatures.length) / classCount);
  set(BlockWord.Width, blocks.inverses.length);
  set(BlockWord.Projections, blocks.projections.byteOffset);
  set(BlockWord.Curvatures, blocks.curvatures.byteOffset);
  set(BlockWord.Directions, blocks.directions.byteOffset);
  set(BlockWord.Ridge, blocks.ridge.byteOffset);
  set(BlockWord.Factors, blocks.factors.byteOffset);
  set(BlockWord.Inverses, blocks.inverses.byteOffset);
  set(BlockWord.Remainders, blocks.remainders.byteOffset);
  yield* shareRange(workspace, {
    first: 0,
    last: classCount,
    each: Math.ceil(classCount / MOST_TASKS),
    cycles: classCount * cyclesEach,
    scratchBytes,
    prepare(task) {
      heap.words[task + Word.Op] = op;
      heap.words[task + Word.Operand] = recordPtr;
      heap.words[task + Word.Out] = out?.byteOffset ?? 0;
      heap.words[task + Word.Model] = vector?.byteOffset ?? 0;
    },
  });
  workspace.free(recordPtr);
}
