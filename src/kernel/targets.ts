// What a fit knows of each row besides its cells. Targets stay outside the kernel, and each task brings its share.

import { MOST_PANEL_ROWS, Word } from "../../assembly/protocol.ts";
import { type Heap, roundUp } from "./heap.ts";

export interface Targets {
  classCount: number;
  /** Each row's class. */
  codes: Uint16Array;
  /** Default 1. */
  weights?: Float64Array;
  /** For counts and soft labels: the share of the row, at most half, that belongs to the other of two classes. */
  minority?: Float64Array;
  /** Known log odds, for two classes. */
  offsets?: Float64Array;
}

const LINES = ["weights", "minority", "offsets"] as const;

/** The targets of the rows that `order` lists. */
export function reorder(targets: Targets, order: Uint32Array | undefined): Targets {
  if (!order) return targets;
  const gather = <Line extends Float64Array | Uint16Array>(from: Line, to: Line): Line => {
    for (let at = 0; at < order.length; at++) to[at] = from[order[at]];
    return to;
  };
  const ordered: Targets = { ...targets, codes: gather(targets.codes, new Uint16Array(order.length)) };
  for (const name of LINES)
    ordered[name] = targets[name] && gather(targets[name], new Float64Array(order.length));
  return ordered;
}

/** Room for three lines and the codes as they are staged, and for four lines as the kernel reads them. */
export function targetBytes(rowCount: number): number {
  return roundUp(rowCount, MOST_PANEL_ROWS) * (3 * 8 + 2 + 4 * 8);
}

/** Copies the targets of the rows from `first` up to `end` to `ptr`, and ends each line in zeros. */
export function stageTargets(
  heap: Heap,
  task: number,
  ptr: number,
  targets: Partial<Targets>,
  first: number,
  end: number,
): void {
  const count = end - first;
  const padded = roundUp(count, MOST_PANEL_ROWS);
  const stage = (line: Float64Array, field: Word): void => {
    heap.reals.set(line.subarray(first, end), ptr / 8);
    if (count < padded) heap.reals.fill(0, ptr / 8 + count, ptr / 8 + padded);
    heap.words[task + field] = ptr;
    ptr += padded * 8;
  };
  if (targets.weights) stage(targets.weights, Word.Weights);
  if (targets.minority) stage(targets.minority, Word.Minority);
  if (targets.offsets) stage(targets.offsets, Word.Offsets);
  if (!targets.codes) return;
  heap.halves.set(targets.codes.subarray(first, end), ptr / 2);
  if (count < padded) heap.halves.fill(0, ptr / 2 + count, ptr / 2 + padded);
  heap.words[task + Word.Codes] = ptr;
  heap.words[task + Word.TargetLines] = ptr + padded * 2;
}
