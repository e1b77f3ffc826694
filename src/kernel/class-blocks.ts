// Each class's curvature along a few directions, in kernel memory. assembly/class-blocks.ts explains the parts.

import {
  BlockWord,
  LINE_BYTES,
  listBytes,
  Op,
  SOLVED_TOGETHER,
  STRIP_BYTES,
  TILE_COLUMNS,
  Word,
} from "../../assembly/protocol.ts";
import { range } from "../data/random.ts";
import type { Steps } from "./steps.ts";
import { shareRange } from "./sweep.ts";
import type { Vector, Workspace } from "./workspace.ts";

export interface Blocks {
  rank: number;
  /** A block is summed from about this many rows. */
  sampledRows?: number;
  /** The first is 0, and the last is the bias, if there is one. `packDirections` makes the panels of them. */
  directions: Vector;
  panels?: Vector;
  projections: Vector;
  curvatures: Vector;
  ridge: Vector;
  /** Without them, a solve gives only what lies beyond the shared directions. */
  factors?: Vector;
  /** One for each column and 0 for the bias, and one for each class. */
  scales: Vector;
  remainders: Vector;
  /** Each class's stand-in for the first direction, the rows' scores along it, and the ridge's curvature there. */
  ownDirections: Vector;
  ownProjections: Vector;
  ownRidges: Vector;
}

const PANEL_ROWS = LINE_BYTES / 4;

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

export function packDirections(workspace: Workspace, { directions, rank, scales }: Blocks): Vector {
  const width = scales.length;
  const listLength = listBytes(width - 1) / 4;
  const panelLength = listLength + (width - 1) * PANEL_ROWS;
  const panels = workspace.vector(((rank / PANEL_ROWS) * panelLength + 3 * PANEL_ROWS) / 2);
  const { words, singles } = workspace.heap;
  const list = [width - 1, ...range(width - 1)];
  for (let row = 0; row < rank; row++) {
    const first = panels.byteOffset / 4 + Math.floor(row / PANEL_ROWS) * panelLength;
    if (row % PANEL_ROWS === 0) words.set(list, first);
    for (let column = 0, at = first + listLength + (row % PANEL_ROWS); column < width - 1; column++)
      singles[at + column * PANEL_ROWS] = directions[row * width + column] / scales[column];
  }
  return panels;
}

/** Factors each class's block, from the curvatures as they stand. */
export function buildBlocks(workspace: Workspace, blocks: Blocks): Steps<void> {
  const { rank } = blocks;
  const scratchBytes = (rank / 8) * STRIP_BYTES + rank * (rank + TILE_COLUMNS) * 2;
  return forEachClass(workspace, blocks, Op.BuildBlocks, blockCycles(rank), () => scratchBytes);
}

export function solveBlocks(workspace: Workspace, blocks: Blocks, out: Vector, vector: Vector): Steps<void> {
  const { rank, scales } = blocks;
  return forEachClass(
    workspace,
    blocks,
    Op.SolveBlocks,
    rank * (scales.length / 4 + 2 * rank),
    (each) => (Math.min(each, SOLVED_TOGETHER) + 1) * (rank + scales.length + 2) * 8 + rank * scales.length,
    out,
    vector,
  );
}

function* forEachClass(
  workspace: Workspace,
  blocks: Blocks,
  op: Op,
  cyclesEach: number,
  scratchBytes: (each: number) => number,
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
  set(BlockWord.SampledRows, blocks.sampledRows ?? 0);
  set(BlockWord.Width, blocks.scales.length);
  set(BlockWord.Projections, blocks.projections.byteOffset);
  set(BlockWord.Curvatures, blocks.curvatures.byteOffset);
  set(BlockWord.Panels, blocks.panels?.byteOffset ?? 0);
  set(BlockWord.HasBias, blocks.directions[blocks.directions.length - 1]);
  set(BlockWord.Ridge, blocks.ridge.byteOffset);
  set(BlockWord.Factors, blocks.factors?.byteOffset ?? 0);
  set(BlockWord.OwnDirections, blocks.ownDirections.byteOffset);
  set(BlockWord.OwnProjections, blocks.ownProjections.byteOffset);
  set(BlockWord.OwnRidges, blocks.ownRidges.byteOffset);
  set(BlockWord.Scales, blocks.scales.byteOffset);
  set(BlockWord.Remainders, blocks.remainders.byteOffset);
  yield* shareRange(workspace, {
    first: 0,
    last: classCount,
    cycles: classCount * cyclesEach,
    scratchBytes,
    prepare(task) {
      heap.words[task + Word.Op] = op;
      heap.words[task + Word.Operand] = recordPtr;
      heap.words[task + Word.Classes] = classCount;
      heap.words[task + Word.Out] = out?.byteOffset ?? 0;
      heap.words[task + Word.Model] = vector?.byteOffset ?? 0;
    },
  });
  workspace.free(recordPtr);
}
