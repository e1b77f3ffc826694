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
  /** For a text term's tokens, their counts in this column, as learning found them. Encoding takes them away. */
  tokenCounts?: Map<readonly string[], TokenCounts>;
}

export interface TokenCounts {
  /** Text r has the entries from `starts[r]` up to `starts[r + 1]`, one for each distinct token. */
  starts: Uint32Array;
  codes: Int32Array;
  counts: Float64Array;
}
