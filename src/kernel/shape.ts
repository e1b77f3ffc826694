// What is known of a fit's rows without reading them.

import type { Vector } from "./workspace.ts";

export interface Shape {
  readonly columnCount: number;
  readonly classCount: number;
  readonly isSparse: boolean;
  readonly entriesPerRow: number;
  /** The size of the user's numbers that are held in memory. */
  readonly byteCount: number;
  /** What is subtracted from each row. */
  readonly centre: Vector | undefined;
}

export function outputCount(classCount: number): number {
  return classCount === 2 ? 1 : classCount;
}

/** A rough count of the cycles that a gradient pass spends on each row: reading, products and exponentials. */
export function passCyclesPerRow(
  { entriesPerRow, classCount, isSparse }: Shape,
  numberBytes: number,
  cellBytes = numberBytes,
): number {
  const readCycles = (cellBytes * entriesPerRow) / 8;
  const productCycles = isSparse ? 4 * entriesPerRow + 30 : readCycles;
  return readCycles + outputCount(classCount) * (productCycles + 3 * numberBytes);
}
