import type { TypedArray } from "./checks.ts";

/** Cells that may hold anything. Whoever reads them checks them. */
export interface Column {
  at(row: number): unknown;
  /** The library's own buffers, in order, where they hold every cell as a plain number. */
  buffers?: TypedArray[];
  /** Set by `isComplete`. */
  isComplete?: boolean;
  /** Where text is stored once: rows whose code is the same, and above 0, hold the same cell. */
  texts?: { words: readonly string[]; codes: Int32Array };
}
