// Each class's curvature along a few directions, in kernel memory. assembly/class-blocks.ts explains the parts.

import {
  BlockWord,
  LINE_BYTES,
  listBytes,
  Op,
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
  /** The last is the bias, if there is one. `packDirections` makes the panels of them. */
  directions: Vector;
  panels?: Vector;
  projections: Vector;
  curvatures: Vector;
  ridge: Vector;
  factors: Vector;
  /** One for each column and the bias, and one for each class. */
  inverses: Vector;
  remainders: Vector;
}

const MOST_TASKS = 12;
const PANEL_ROWS = LINE_BYTES / 8;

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

export function packDirections(workspace: Workspace, { directions, rank }: Blocks): Vector {
  const width = directions.length / rank;
  const listLength = listBytes(width - 1) / 8;
  const panelLength = listLength + (width - 1) * PANEL_ROWS;
  const panels = workspace.vector((rank / PANEL_ROWS) * panelLength + 3 * PANEL_ROWS);
  const list = [width - 1, ...range(width - 1)];
  for (let row = 0; row < rank; row++) {
    const first = Math.floor(row / PANEL_ROWS) * panelLength;
    if (row % PANEL_ROWS === 0) workspace.heap.words.set(list, panels.byteOffset / 4 + 2 * first);
    for (let column = 0, at = first + listLength + (row % PANEL_ROWS); column < width - 1; column++)
      panels[at + column * PANEL_ROWS] = directions[row * width + column];
  }
  return panels;
}

function classesPerTask({ remainders }: Blocks): number {
  return 2 * Math.ceil(remainders.length / MOST_TASKS / 2);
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
    rank * (inverses.length / 2 + 2 * rank),
    (classesPerTask(blocks) + 1) * (rank + inverses.length) * 8 + rank * inverses.length,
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
  set(BlockWord.Panels, blocks.panels?.byteOffset ?? 0);
  set(BlockWord.HasBias, blocks.directions[blocks.directions.length - 1]);
  set(BlockWord.Ridge, blocks.ridge.byteOffset);
  set(BlockWord.Factors, blocks.factors.byteOffset);
  set(BlockWord.Inverses, blocks.inverses.byteOffset);
  set(BlockWord.Remainders, blocks.remainders.byteOffset);
  yield* shareRange(workspace, {
    first: 0,
    last: classCount,
    each: classesPerTask(blocks),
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
